//! Keeping every result in doubt until an inspection has vouched for the memory that it came from.
//!
//! Work goes on meanwhile, and builds on such results. Only the end of the job waits. If a worker can no longer vouch for
//! a segment, that is derived again as a check, and a count is simply counted again.

use std::collections::BTreeMap;
use std::time::Duration;

use mexwave_games::{Inspection, Table, inspection_interval};
use mexwave_proto::{CountTask, Stamp, ToWorker};

use super::{Coordinator, Ending};
use crate::ledger::{CountLedger, Doubt, Reporter, Standing};

/// How often to look for workers that have fallen silent.
const REVIEW_EVERY: Duration = Duration::from_millis(100);
/// A worker that was asked for an inspection, and has not finished it after this long, is no longer waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// How long a run that is asked to stop waits for inspections, besides the time that they should take.
const STOP_GRACE: Duration = Duration::from_secs(1);

/// What is known of the workers' inspections, and when this process's own are due.
#[derive(Debug, Default)]
pub(super) struct Inspections {
    /// For each boot of a worker, its last inspection that has passed.
    passed: BTreeMap<u64, u64>,
    /// The reporters of wrong results, each with the result in words. They are banned if their memory was intact.
    pub(super) suspects: Vec<(Reporter, String)>,
    next_review: Duration,
    /// From when on a checkpoint inspects the tables.
    own_due: Duration,
}

/// What a session's results need of its worker's inspections.
#[derive(Debug, Default)]
pub(super) struct Awaited {
    /// The last that a report was stamped with.
    needed: u64,
    /// The last that the worker was asked to hurry, and when.
    asked: u64,
    asked_at: Duration,
}

impl Awaited {
    pub(super) fn add(&mut self, inspection: u64) {
        self.needed = self.needed.max(inspection);
    }
}

impl Coordinator {
    fn last_passed(&self, boot: u64) -> u64 {
        self.inspections.passed.get(&boot).copied().unwrap_or(0)
    }

    pub(super) fn standing(&self, Reporter { worker, stamp }: Reporter) -> Standing {
        let passed = self.last_passed(stamp.boot);
        if stamp.inspection <= passed {
            return Standing::Vouched;
        }
        let session = self.contacts.get(&worker).and_then(|contact| self.sessions.get(&contact.session?));
        let Some(session) = session.filter(|session| session.boot == stamp.boot) else { return Standing::Abandoned };
        let is_overdue = passed < session.awaited.asked && self.now > session.awaited.asked_at + LONGEST_WAIT;
        if is_overdue || self.scheduler.is_silent(worker) { Standing::Abandoned } else { Standing::Awaited }
    }

    pub(super) fn take_passed_inspection(&mut self, Stamp { boot, inspection }: Stamp) {
        self.inspections.passed.insert(boot, inspection.max(self.last_passed(boot)));
        self.review_soon();
    }

    pub(super) fn review_soon(&mut self) {
        self.inspections.next_review = Duration::ZERO;
    }

    /// Acts on what has become of the inspections that results are waiting for.
    pub(super) fn review_doubts(&mut self) {
        if self.now < self.inspections.next_review {
            return;
        }
        self.inspections.next_review = self.now + REVIEW_EVERY;
        // First, so that a worker which is banned vouches for nothing more.
        self.review_suspects();
        for table in 0..self.tables.len() {
            self.review_segments(table);
        }
        self.review_counts();
    }

    fn review_suspects(&mut self) {
        let mut has_banned = false;
        for (reporter, what) in std::mem::take(&mut self.inspections.suspects) {
            match self.standing(reporter) {
                Standing::Vouched => has_banned |= self.ban(reporter.worker, &what),
                // A worker that was cut off may come back, and vouch after all.
                Standing::Awaited | Standing::Abandoned => self.inspections.suspects.push((reporter, what)),
            }
        }
        if has_banned {
            self.repair(None);
        }
    }

    fn review_segments(&mut self, table: usize) {
        for (start, doubt) in self.segments[table].doubts.clone() {
            let Some(reporter) = doubt.reporter else { continue };
            match self.standing(reporter) {
                Standing::Vouched => {
                    self.segments[table].doubts.remove(&start);
                    if doubt.needs_check {
                        self.plan_check(table, start);
                    }
                }
                Standing::Abandoned if !doubt.needs_check => {
                    self.segments[table].doubts.insert(start, Doubt { needs_check: true, ..doubt });
                    self.plan_check(table, start);
                }
                Standing::Abandoned | Standing::Awaited => {}
            }
        }
    }

    fn review_counts(&mut self) {
        let doubts: Vec<_> = self.tally.iter().flat_map(CountLedger::doubts).collect();
        for ((axis, start), reporter) in doubts {
            let standing = self.standing(reporter);
            let Some(tally) = &mut self.tally else { return };
            match standing {
                Standing::Vouched => self.unsaved.counts.extend(tally.vouch(axis, start).cloned()),
                Standing::Awaited => {}
                Standing::Abandoned => {
                    tally.forget(axis, start);
                    if let Some(shard) = tally.shard(axis, start) {
                        let task = CountTask::clone(&shard.task);
                        let work = shard.work;
                        self.plan_count(task, work, None);
                    }
                }
            }
        }
    }

    /// Whether any worker's ban depends on an inspection that is still expected.
    pub(super) fn awaits_a_suspect(&self) -> bool {
        self.inspections.suspects.iter().any(|(reporter, _)| !matches!(self.standing(*reporter), Standing::Abandoned))
    }

    /// Whether any result is in doubt, or any worker under suspicion.
    pub(super) fn has_doubts(&self) -> bool {
        self.segments.iter().any(|segments| !segments.doubts.is_empty())
            || self.tally.iter().any(|tally| tally.doubts().next().is_some())
            || self.awaits_a_suspect()
    }

    /// Asks each worker to vouch for its results now, and returns whether any has yet to.
    pub(super) fn hurry_inspections(&mut self) -> bool {
        let mut is_waiting = false;
        for id in self.sessions.keys().copied().collect::<Vec<_>>() {
            let passed = self.last_passed(self.sessions[&id].boot);
            let Some(awaited) = self.sessions.get_mut(&id).map(|session| &mut session.awaited) else { continue };
            is_waiting |= passed < awaited.needed;
            // One request at a time, so that the wait for a worker that never answers has an end.
            if passed < awaited.needed && awaited.asked <= passed {
                awaited.asked = awaited.needed;
                awaited.asked_at = self.now;
                let request = ToWorker::Inspect(awaited.needed);
                self.send(id, request);
            }
        }
        is_waiting
    }

    fn bytes_to_inspect(&self) -> u64 {
        self.tables.iter().map(Table::bytes_to_inspect).sum()
    }

    /// How long a run that is asked to stop waits for its workers to vouch for their last results.
    pub(super) fn stop_grace(&self) -> Duration {
        // The interval of one thread is a hundred inspections long.
        STOP_GRACE + inspection_interval(self.bytes_to_inspect(), 1) / 20
    }

    /// Has the next checkpoint inspect the tables, and takes it at once.
    pub(super) fn suspect_own_memory(&mut self) {
        self.inspections.own_due = Duration::ZERO;
        self.next_save = Duration::ZERO;
        self.packed = Default::default();
    }

    /// Fails if a bit has flipped in the counts that it holds, or in what it counts them for.
    pub fn inspect_counts(&self, inspection: &mut Inspection) -> Result<(), mexwave_games::Error> {
        self.chores.inspect(inspection)?;
        self.tally.iter().try_for_each(|tally| tally.inspect(inspection))
    }

    /// If the checkpoint that is being taken should inspect the tables, how much of each is out of doubt.
    pub(super) fn begin_own_inspection(&mut self) -> Option<Vec<u64>> {
        if self.now < self.inspections.own_due && self.ending.is_none() && self.unsaved.cuts.is_empty() {
            return None;
        }
        if self.ending.is_none()
            && let Err(fault) = self.inspect_counts(&mut Inspection::default())
        {
            self.end(Ending::Failed(fault.into()));
        }
        // A kill costs the whole cluster what it has done since, so the interval is that of all its threads.
        let threads = self.sessions.values().map(|session| session.threads).fold(0, u32::saturating_add);
        self.inspections.own_due = self.now + inspection_interval(self.bytes_to_inspect(), threads);
        let vouched_len =
            |table: usize| self.segments[table].first_doubt().unwrap_or(u64::MAX).min(self.storable_len(table));
        Some((0..self.tables.len()).map(vouched_len).collect())
    }
}
