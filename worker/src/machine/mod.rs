//! The worker's logic, as a state machine: events and the time go in, and actions come out.

mod inspections;
mod leases;
mod session;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use mexwave_games::{Inspection, Job, Kernel, Table, TableSpec};
use mexwave_proto::{FromWorker, Hello, LeaseId, ToWorker, WorkerId};
use mexwave_text::{Note, NoteLevel};

use crate::store::Count;
use crate::{Checkpoint, Error, InspectionOutput, InspectionRun, Restored, TaskOutput, TaskRun, TaskRunId};
use inspections::Inspections;
use leases::{ActiveLease, Running};

/// Short enough that several heartbeats fit in the silence after which a coordinator revokes a worker's leases.
const HEARTBEAT_EVERY: Duration = Duration::from_millis(300);

/// Given a job and the threads, fails if this machine cannot hold the job.
type RoomCheck = Arc<dyn Fn(&Job, u32) -> Result<(), Error> + Send + Sync>;

/// Who a worker is, and how it works.
#[derive(Clone)]
pub struct Settings {
    /// The worker's id, which is the same after a restart.
    pub id: WorkerId,
    /// A random number that is new with each process.
    pub boot: u64,
    /// The name shown in logs and reports.
    pub name: String,
    /// How many tasks run at once.
    pub threads: u32,
    /// The kernel that computes results. Checks and recounts choose their own.
    pub kernel: Kernel,
    /// The most finished work that a crash may lose.
    pub checkpoint_every: Duration,
    /// Whether it keeps its replicas when a job is done, and waits for the next.
    pub stays: bool,
    /// It is asked before each job.
    pub check_room: RoomCheck,
}

impl Settings {
    /// One thread of the best kernel.
    pub fn new(id: WorkerId, name: String) -> Settings {
        let checkpoint_every = Duration::from_secs(5);
        Settings {
            id,
            boot: rand::random(),
            name,
            threads: 1,
            kernel: Kernel::best(),
            checkpoint_every,
            stays: false,
            check_room: Arc::new(|_, _| Ok(())),
        }
    }
}

/// An input to the [`Worker`].
pub enum Event {
    /// A session is open.
    Connected,
    /// The coordinator said something.
    Message(ToWorker),
    /// The session has ended.
    Disconnected,
    /// The answer to an [`Action::Load`].
    Loaded(Restored),
    /// The answer to an [`Action::Run`].
    Ran(TaskOutput),
    /// The answer to an [`Action::Inspect`].
    Inspected(InspectionOutput),
    /// The last [`Action::Save`] is on disk.
    Saved,
    /// Save what there is, and end like this.
    End(Ending),
}

/// Something that the [`Worker`] asks its caller to do.
pub enum Action {
    /// Send a message. They must arrive in order.
    Send(FromWorker),
    /// End the session, after what was sent, and open another.
    HangUp,
    /// Hand this to [`WorkerStore::load`](crate::WorkerStore::load), after earlier saves, and answer with
    /// [`Event::Loaded`].
    Load(Job),
    /// Hand this to [`WorkerStore::save`](crate::WorkerStore::save), and answer with [`Event::Saved`].
    Save(Checkpoint),
    /// Run this on a thread, and answer with [`Event::Ran`]. One of the [`Settings::threads`] is always free for it.
    Run(TaskRun),
    /// Run this on a thread of its own, and answer with [`Event::Inspected`].
    Inspect(InspectionRun),
    /// Ask a task run to return soon.
    Interrupt(TaskRunId),
    /// Tell the user.
    Note(Note),
    /// Nothing more will happen.
    End(Ending),
}

/// How a worker ended.
#[derive(Debug)]
pub enum Ending {
    /// The job is finished, and its stored state can be deleted.
    Done,
    /// On request.
    Stopped,
    /// With an error.
    Failed(Error),
}

/// How far a session has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SessionState {
    Down,
    Greeting,
    /// Waiting for the job with this id to be loaded from disk.
    Loading(u64),
    Ready,
}

/// One worker. Times are measured from any fixed moment, on a clock that never goes back.
///
/// Invariants: there are leases only while the session is ready; each leased count has its entry in `counts`; and at
/// most `threads` task runs are in progress, including those whose lease has ended.
pub struct Worker {
    settings: Settings,
    session: SessionState,
    /// The entries that it has reported in this session and its replicas still lack, by table, start and end.
    reported: BTreeMap<(usize, u64, u64), Vec<u8>>,
    /// Whether it has been handed the coordinator's own tables.
    is_local: bool,
    /// The job that `tables` and `counts` belong to.
    job: Option<u64>,
    epoch: u64,
    tables: Vec<Table>,
    counts: Vec<Count>,
    leases: BTreeMap<LeaseId, ActiveLease>,
    running: BTreeMap<TaskRunId, Running>,
    last_task_run: TaskRunId,
    unsaved_cuts: Vec<(TableSpec, u64)>,
    counts_changed: bool,
    /// Whether a checkpoint is on its way to the disk.
    is_saving: bool,
    next_save: Duration,
    next_heartbeat: Duration,
    /// The processor time of the task runs since the last report.
    unreported_processor_time: Duration,
    inspections: Inspections,
    /// How many flipped bits this process has found.
    memory_faults: u32,
    /// Whether it has been asked to stop, and waits only for an inspection to vouch for its last results.
    is_stopping: bool,
    /// Set once the worker has ended and only its last checkpoint remains to be written.
    ending: Option<Ending>,
    has_ended: bool,
    now: Duration,
    actions: Vec<Action>,
}

impl Worker {
    /// A worker with no session.
    pub fn new(settings: Settings) -> Worker {
        Worker {
            next_save: Duration::ZERO,
            settings,
            session: SessionState::Down,
            reported: BTreeMap::new(),
            is_local: false,
            job: None,
            epoch: 0,
            tables: Vec::new(),
            counts: Vec::new(),
            leases: BTreeMap::new(),
            running: BTreeMap::new(),
            last_task_run: 0,
            unsaved_cuts: Vec::new(),
            counts_changed: false,
            is_saving: false,
            next_heartbeat: Duration::ZERO,
            unreported_processor_time: Duration::ZERO,
            inspections: Inspections::default(),
            memory_faults: 0,
            is_stopping: false,
            ending: None,
            has_ended: false,
            now: Duration::ZERO,
            actions: Vec::new(),
        }
    }

    /// Takes in an event. What follows from it comes out of the next [`Worker::poll`].
    pub fn handle(&mut self, now: Duration, event: Event) {
        self.now = now;
        match event {
            Event::Saved => self.is_saving = false,
            _ if self.has_ended => {}
            Event::Connected => {
                self.drop_session();
                // Drop the messages queued for the previous session, so that this one starts with `Hello`.
                self.actions.retain(|action| !matches!(action, Action::Send(_) | Action::HangUp));
                self.session = SessionState::Greeting;
                self.next_heartbeat = now + HEARTBEAT_EVERY;
                let Settings { id, boot, ref name, threads, kernel, .. } = self.settings;
                self.send(FromWorker::Hello(Hello {
                    id,
                    boot,
                    name: name.clone(),
                    threads,
                    kernel: kernel.to_string(),
                }));
            }
            Event::Message(message) => self.receive(message),
            Event::Disconnected => self.drop_session(),
            Event::Loaded(restored) => self.loaded(restored),
            Event::Ran(result) => self.ran(result),
            Event::Inspected(output) => self.inspected(output),
            Event::End(Ending::Stopped) => self.begin_to_stop(),
            Event::End(ending) => self.end(ending),
        }
    }

    /// What to do now. Call it after events, and at least ten times a second.
    pub fn poll(&mut self, now: Duration) -> Vec<Action> {
        self.now = now;
        if self.session == SessionState::Ready && !self.is_stopping {
            self.fill_threads();
        }
        if !self.has_ended {
            self.begin_inspection_if_due();
        }
        if self.is_stopping && !self.has_ended && self.inspections.have_vouched_for_all() {
            self.end(Ending::Stopped);
        }
        // Also while a long job is arriving: a coordinator that heard nothing would send a ping, which would wait behind
        // the job and time out.
        if self.session != SessionState::Down && now >= self.next_heartbeat {
            self.next_heartbeat = now + HEARTBEAT_EVERY;
            self.send(FromWorker::Heartbeat(self.leases.iter().map(|(&id, active)| (id, active.steps)).collect()));
        }
        if !self.is_saving && now >= self.next_save {
            self.save();
        }
        if let Some(ending) = self.ending.take_if(|_| !self.is_saving) {
            self.actions.push(Action::End(ending));
        }
        std::mem::take(&mut self.actions)
    }

    /// Whether the worker has stopped working. Its last checkpoint may still be being written.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Its replicas, in the order of [`Job::tables`].
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    fn begin_to_stop(&mut self) {
        self.is_stopping = true;
        self.release_all();
        self.inspections.hurry();
    }

    /// Ends the session in order, if there is one.
    fn hang_up(&mut self) {
        if self.session != SessionState::Down {
            self.send(FromWorker::Goodbye);
            self.actions.push(Action::HangUp);
        }
        self.drop_session();
    }

    fn end(&mut self, ending: Ending) {
        self.hang_up();
        self.next_save = if matches!(ending, Ending::Done) { Duration::MAX } else { Duration::ZERO };
        self.ending = Some(ending);
        self.has_ended = true;
    }

    fn save(&mut self) {
        if let Err(error) = self.inspect_counts(&mut Inspection::default()) {
            self.take_table_error(error);
        }
        // Save a little before the interval is up, to allow for the write and for counting that is still in progress.
        let every = self.settings.checkpoint_every;
        let pause = if self.has_ended { Duration::MAX } else { every - (every / 5).min(Duration::from_secs(1)) };
        self.next_save = self.now.saturating_add(pause);
        let Some(job) = self.job else { return };
        let counts = std::mem::take(&mut self.counts_changed).then(|| self.counts.clone());
        let cuts = std::mem::take(&mut self.unsaved_cuts);
        self.is_saving = true;
        self.actions.push(Action::Save(Checkpoint { job, cuts, tables: self.tables.clone(), counts }));
    }

    fn send(&mut self, message: FromWorker) {
        self.actions.push(Action::Send(message));
    }

    fn note(&mut self, level: NoteLevel, text: impl std::fmt::Display) {
        self.actions.push(Action::Note(Note::new(level, text)));
    }
}
