//! The coordinator's logic, as a state machine: events and the time go in, and actions come out.

mod audit;
mod chores;
mod clocks;
mod counts;
mod doubts;
mod eta;
mod feed;
mod notice;
mod progress;
mod reports;
mod sessions;
mod verdicts;

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use mexwave_games::{Inspection, Job, Table};
use mexwave_proto::{CountTask, FromWorker, Prefix, State, ToWorker, WorkerId};

use crate::ledger::{Banned, CountLedger, Roster, Segments};
use crate::scheduler::{MOST_LOSSES, Scheduler};
use crate::{Checkpoint, Error, Outcome, Restored};
use audit::Sampler;
pub use audit::{Audit, Verdict};
use chores::ChoreTasks;
use clocks::Clocks;
use doubts::Inspections;
use eta::Eta;
use feed::PackedSlices;
pub use notice::{Notice, NoticeKind};
use progress::Scope;
use sessions::{Contact, Parting, Session};

/// Identifies one connection of a worker.
pub type SessionId = u64;
/// The session of the worker in the coordinator's own process, which shares its tables.
pub const LOCAL_SESSION: SessionId = 0;

/// How to run a job.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most finished work that a crash may lose.
    pub checkpoint_every: Duration,
    /// Whether every result must be confirmed by a second computation.
    pub double_check: bool,
    /// Seeds the random choice of spot checks.
    pub seed: u64,
    /// The date at which the coordinator's clock is 0.
    pub launched: SystemTime,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            checkpoint_every: Duration::from_secs(5),
            double_check: false,
            seed: rand::random(),
            launched: SystemTime::now(),
        }
    }
}

/// An input to the [`Coordinator`].
#[derive(Debug)]
pub enum Event {
    /// A message from a worker. A session begins with its first message.
    Message(SessionId, FromWorker),
    /// A worker has been turned away, since it speaks an earlier version of the protocol.
    Outdated {
        /// The worker's name.
        name: String,
        /// What it was told.
        reason: String,
    },
    /// A session has ended.
    Closed(SessionId),
    /// A session has ended, for this reason.
    Broken(SessionId, String),
    /// The answer to an [`Action::Audit`].
    Audited(Verdict),
    /// The last [`Action::Save`] is on disk.
    Saved,
    /// Save what there is, and end.
    Stop,
}

/// Something that the [`Coordinator`] asks its caller to do.
#[derive(Debug)]
pub enum Action {
    /// Send a message. Those to one session must arrive in order.
    Send(SessionId, ToWorker),
    /// End a session, after what was sent to it.
    Close(SessionId),
    /// Run an audit, and answer with [`Event::Audited`].
    Audit(Audit),
    /// Hand this to [`Journal::save`](crate::Journal::save), and answer with [`Event::Saved`].
    Save(Box<Checkpoint>),
    /// Tell the user.
    Note(Notice),
    /// All is saved, and nothing more will happen.
    End(Ending),
}

/// How a run ended.
#[derive(Debug)]
pub enum Ending {
    /// With the answer.
    Finished(Box<Outcome>),
    /// On request. It can be resumed.
    Stopped,
    /// With an error. What was finished is kept.
    Failed(Error),
}

/// A checkpoint that is being written, and what to do once it is on disk.
#[derive(Debug)]
struct PendingSave {
    taken_at: Duration,
    progress: f64,
    settled: Vec<(SessionId, CountTask)>,
    is_last: bool,
}

/// One run of one job. Times are measured from its start, on a clock that never goes back.
///
/// Invariants: `segments` cover `tables` exactly; the scheduler's frontiers are the tables' lengths; and `chores` holds
/// a task for each count without a result, for each segment that nobody can vouch for and, under double-checking, for
/// each result that is not confirmed. The exception is a shard that is in dispute.
#[derive(Debug)]
pub struct Coordinator {
    job: Job,
    job_id: u64,
    settings: Settings,
    tables: Vec<Table>,
    segments: Vec<Segments>,
    tally: Option<CountLedger>,
    banned: Banned,
    roster: Roster,
    scheduler: Scheduler,
    chores: ChoreTasks,
    sampler: Sampler,
    open_audits: usize,
    inspections: Inspections,
    /// A prefix whose next entry does not fit in 16 bits. The run fails once nothing is in doubt.
    overflow: Option<Prefix>,
    /// How many wrong results the worker in this process has returned.
    local_faults: u32,
    sessions: BTreeMap<SessionId, Session>,
    contacts: BTreeMap<WorkerId, Contact>,
    /// The changes that the next checkpoint will hold.
    unsaved: Checkpoint,
    /// The cuts that could not be made in memory, by table and length. The last checkpoint still makes them on disk.
    failed_cuts: Vec<(usize, u64)>,
    /// Counts to acknowledge with `Settled` once they are out of doubt and on disk.
    unsettled: Vec<(SessionId, CountTask)>,
    saving: Option<PendingSave>,
    next_save: Duration,
    saved_progress: f64,
    eta: Eta,
    clocks: Clocks,
    packed: PackedSlices,
    /// Set once it is asked to stop. Until then it waits for workers to vouch for their last results.
    stop_by: Option<Duration>,
    /// Set once the run is over and only its last checkpoint remains to be written.
    ending: Option<Ending>,
    state: State,
    failure: Option<String>,
    now: Duration,
    actions: Vec<Action>,
}

impl Coordinator {
    /// Starts or resumes a job from what a [`Journal`](crate::Journal) read back.
    pub fn new(restored: Restored, mut settings: Settings) -> Coordinator {
        let Restored { job, tables, segments, doubted_from, counts, banned, mut roster, refutations, status, notes } =
            restored;
        roster.epoch += 1;
        // If `verify` found an error that the spot checks missed, there may be more, so check everything.
        settings.double_check |= !refutations.is_empty();
        let stored = tables.iter().zip(segments).zip(doubted_from);
        let (segments, matching_lens): (Vec<_>, Vec<_>) =
            stored.map(|((table, log), doubted_from)| Segments::restore(table, log, doubted_from)).unzip();
        let mut coordinator = Coordinator {
            job_id: job.id(),
            clocks: Clocks::new(settings.launched, status),
            packed: PackedSlices::default(),
            segments,
            tally: CountLedger::restore(&job, counts),
            scheduler: Scheduler::new(&job.tables()),
            sampler: Sampler::new(settings.seed, 0.0),
            job,
            settings,
            tables,
            banned,
            roster,
            chores: ChoreTasks::default(),
            open_audits: 0,
            inspections: Inspections::default(),
            overflow: None,
            local_faults: 0,
            sessions: BTreeMap::new(),
            contacts: BTreeMap::new(),
            unsaved: Checkpoint::default(),
            failed_cuts: Vec::new(),
            unsettled: Vec::new(),
            saving: None,
            next_save: Duration::ZERO,
            saved_progress: 0.0,
            eta: Eta::new(),
            stop_by: None,
            ending: None,
            state: State::Running,
            failure: None,
            now: Duration::ZERO,
            actions: Vec::new(),
        };
        for note in notes {
            coordinator.note(Notice::new(NoticeKind::Damage, note));
        }
        for (index, table) in coordinator.tables.iter().enumerate() {
            coordinator.scheduler.advance(Duration::ZERO, index, table.len());
        }
        coordinator.repair_at_start(&matching_lens, &refutations);
        let work = coordinator.work(Scope::Accepted);
        coordinator.sampler = Sampler::new(coordinator.settings.seed, work.total - work.done);
        coordinator.saved_progress = coordinator.computed(Scope::Storable);
        coordinator
    }

    /// The tables as they are now, in the order of [`Job::tables`]. One that is cut is replaced.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// Takes in an event. What follows from it comes out of the next [`Coordinator::poll`].
    pub fn handle(&mut self, now: Duration, event: Event) {
        self.now = now;
        match event {
            Event::Saved => self.saved(),
            _ if self.state != State::Running => {}
            Event::Message(session, message) => self.receive(session, message),
            Event::Outdated { name, reason } => {
                let message = format!("worker {name} was turned away: {reason}");
                self.note(Notice::new(NoticeKind::WorkerRefused, message).about(&name));
            }
            Event::Closed(session) => self.remove_session(session, Parting::Lost("its connection closed")),
            Event::Broken(session, cause) => self.remove_session(session, Parting::Lost(&cause)),
            Event::Audited(verdict) => self.apply_verdict(verdict),
            Event::Stop => self.stop_by = self.stop_by.or(Some(now + self.stop_grace())),
        }
    }

    /// What to do now. Call it after events, and at least ten times a second.
    pub fn poll(&mut self, now: Duration) -> Vec<Action> {
        self.now = now;
        if self.state == State::Running {
            self.review_doubts();
        }
        if self.state == State::Running {
            self.go_on();
        }
        if self.saving.is_none() && (self.ending.is_some() || (self.state == State::Running && now >= self.next_save)) {
            self.save();
        }
        std::mem::take(&mut self.actions)
    }

    /// Ends the run if it is over, and otherwise gives out work.
    fn go_on(&mut self) {
        if let Some(deadline) = self.stop_by {
            if !self.hurry_inspections() || self.now >= deadline {
                self.end(Ending::Stopped);
            }
            return;
        }
        if let Some(shard) = self.scheduler.deadly_shard() {
            return self.end(Ending::Failed(Error::DeadlyShard { shard: self.describe(shard), losses: MOST_LOSSES }));
        }
        self.overflow.take_if(|prefix| !prefix.is_in(&self.tables));
        if let Some(prefix) = self.overflow
            && self.segments[prefix.table].first_doubt().is_none()
        {
            let table = self.tables[prefix.table].spec().to_string();
            return self.end(Ending::Failed(Error::Overflow { table, position: prefix.len }));
        }
        if let Some(outcome) = self.outcome() {
            return self.finish(outcome);
        }
        if self.has_all_results() || self.overflow.is_some() || self.awaits_a_suspect() {
            self.hurry_inspections();
        }
        self.dispatch();
    }

    /// The last checkpoint inspects the tables before it stores the outcome.
    fn finish(&mut self, outcome: Outcome) {
        if let Err(fault) = self.inspect_counts(&mut Inspection::default()) {
            return self.end(Ending::Failed(fault.into()));
        }
        self.end(match outcome.inconsistency(&self.job) {
            Some(fault) => Ending::Failed(Error::Inconsistent { fault }),
            None => Ending::Finished(Box::new(outcome)),
        });
    }

    fn has_all_results(&self) -> bool {
        self.chores.is_empty() && self.tables.iter().all(|table| table.len() == table.capacity())
    }

    fn outcome(&mut self) -> Option<Outcome> {
        if !self.has_all_results() || self.open_audits > 0 || self.has_doubts() {
            return None;
        }
        let flip = match &self.tally {
            Some(tally) => Some(tally.merge()?),
            None => None,
        };
        let segments = self.segments.iter().flat_map(Segments::iter).map(|segment| &segment.origin);
        let counts = self.tally.iter().flat_map(CountLedger::shards).filter_map(|(_, counted)| Some(&counted?.origin));
        let origins: Vec<_> = segments.chain(counts).collect();
        let double_checked = origins.iter().all(|origin| origin.checker.is_some());
        let kernels = origins.iter().map(|origin| origin.kernel.clone()).filter(|name| !name.is_empty()).collect();
        self.clocks.finish(self.now);
        let status = self.status();
        Some(Outcome {
            digests: self.tables.iter().map(|table| table.digest(table.len())).collect::<Option<_>>()?,
            flip,
            double_checked,
            kernels,
            spot_checks: self.roster.spot_checks,
            seconds: status.seconds,
            workers: status.workers,
            timeline: status.timeline,
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        })
    }

    fn end(&mut self, ending: Ending) {
        (self.state, self.failure) = match &ending {
            Ending::Finished(_) => (State::Finished, None),
            Ending::Stopped => (State::Stopped, None),
            Ending::Failed(error) => (State::Failed, Some(error.for_a_status())),
        };
        self.ending = Some(ending);
    }

    fn save(&mut self) {
        // Save a little before the interval is up, so that the write finishes within it. Save more often at first, so
        // that a process which is killed again and again still makes progress.
        let every = self.settings.checkpoint_every;
        let pause = (self.now / 2).clamp(every / 10, every - (every / 5).min(Duration::from_secs(1)));
        self.next_save = self.now.saturating_add(pause);
        let vouched_lens = self.begin_own_inspection();
        let mut status = self.status();
        status.progress = self.computed(Scope::Storable);
        status.computed = status.progress;
        status.phases = self.phases(Scope::Storable);
        let is_in_doubt = |task: &CountTask| self.tally.as_ref().is_some_and(|tally| tally.is_in_doubt(task));
        let settled = self.unsettled.extract_if(.., |(_, task)| !is_in_doubt(task)).collect();
        self.saving = Some(PendingSave {
            taken_at: self.now,
            progress: status.progress,
            settled,
            is_last: self.ending.is_some(),
        });
        self.actions.push(Action::Save(Box::new(Checkpoint {
            tables: (0..self.tables.len())
                .map(|table| (self.tables[table].clone(), self.storable_len(table)))
                .collect(),
            vouched_lens,
            roster: Roster { seconds: status.seconds, ..self.roster.clone() },
            outcome: match &self.ending {
                Some(Ending::Finished(outcome)) => Some(Outcome::clone(outcome)),
                _ => None,
            },
            status,
            ..std::mem::take(&mut self.unsaved)
        })));
    }

    fn storable_len(&self, table: usize) -> u64 {
        let cuts = self.failed_cuts.iter().filter(|cut| cut.0 == table);
        cuts.map(|cut| cut.1).fold(self.tables[table].len(), u64::min)
    }

    fn saved(&mut self) {
        let Some(PendingSave { taken_at, progress, settled, is_last }) = self.saving.take() else { return };
        self.saved_progress = progress;
        self.clocks.saved(taken_at, self.now);
        for (session, task) in settled {
            self.send(session, ToWorker::Settled(task));
        }
        if let Some(ending) = self.ending.take_if(|_| is_last) {
            // After any other ending the workers are told nothing, and wait for the run to be resumed.
            let last_message = match &ending {
                Ending::Finished(_) => Some(ToWorker::Done),
                Ending::Failed(error @ Error::Overflow { .. }) => Some(ToWorker::Refused(error.to_string())),
                _ => None,
            };
            for &session in self.sessions.keys() {
                self.actions.extend(last_message.clone().map(|last_message| Action::Send(session, last_message)));
            }
            self.actions.push(Action::End(ending));
        }
    }

    fn send(&mut self, session: SessionId, message: ToWorker) {
        if self.sessions.contains_key(&session) {
            self.actions.push(Action::Send(session, message));
        }
    }

    fn note(&mut self, notice: Notice) {
        self.actions.push(Action::Note(notice));
    }
}
