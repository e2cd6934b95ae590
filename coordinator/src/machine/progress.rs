//! How far a run has come, measured in work and not in positions.

use mexwave_games::{Axis, Table};
use mexwave_proto::{Phase, State, Status, WorkerStatus};

use super::Coordinator;
use super::chores::RECHECK_COST;
use super::eta::Conditions;
use crate::ledger::CountLedger;

/// Which results count as done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Accepted,
    /// Those that a checkpoint would hold, which leaves out the counts that are in doubt.
    Storable,
}

/// An amount of work and the part of it that is done, in nominal seconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub done: f64,
    pub total: f64,
}

impl Work {
    fn share_done(self) -> f64 {
        if self.total > 0.0 { (self.done / self.total).clamp(0.0, 1.0) } else { 1.0 }
    }
}

impl Coordinator {
    /// The work of each table, and then of counting and of checking, if the job has those.
    fn work_by_phase(&self, scope: Scope) -> Vec<Work> {
        let mut phases = Vec::new();
        let mut confirmed = 0.0;
        for (table, segments) in self.tables.iter().zip(&self.segments) {
            let cost = &segments.cost;
            phases.push(Work { done: cost.work(0..table.len()), total: cost.work(0..table.capacity()) });
            confirmed += segments.confirmed_work();
        }
        if let Some(counting) = self.tally.as_ref().map(CountLedger::work) {
            let left_out = if scope == Scope::Storable { counting.doubted } else { 0.0 };
            phases.push(Work { done: counting.counted - left_out, total: counting.all });
            confirmed += counting.confirmed;
        }
        if self.settings.double_check {
            let to_confirm: f64 = phases.iter().map(|phase| phase.total).sum();
            phases.push(Work { done: RECHECK_COST * confirmed, total: RECHECK_COST * to_confirm });
        }
        phases
    }

    /// The work of the whole job.
    pub(super) fn work(&self, scope: Scope) -> Work {
        let mut sum = Work::default();
        for phase in self.work_by_phase(scope) {
            sum.done += phase.done;
            sum.total += phase.total;
        }
        sum
    }

    pub(super) fn computed(&self, scope: Scope) -> f64 {
        if self.state == State::Finished { 1.0 } else { self.work(scope).share_done() }
    }

    pub(super) fn phases(&self, scope: Scope) -> Vec<Phase> {
        let table_name = |index: usize| {
            let is_side = |axis: &Axis| self.job.board.is_some() && self.job.table_index(*axis) == index;
            let sides: Vec<&str> = Axis::BOTH.into_iter().filter(is_side).map(Axis::name).collect();
            if sides.is_empty() {
                self.tables[index].spec().to_string()
            } else {
                format!("{} table", sides.join(" and "))
            }
        };
        let others = self.tally.iter().map(|_| "counting").chain(["double-checking"]).map(str::to_owned);
        let names = (0..self.tables.len()).map(table_name).chain(others);
        let phases = names.zip(self.work_by_phase(scope)).enumerate().map(|(index, (name, work))| {
            let table = self.tables.get(index);
            Phase {
                name,
                progress: if self.state == State::Finished { 1.0 } else { work.share_done() },
                frontier: table.map(Table::len),
                entries: table.map(Table::capacity),
            }
        });
        phases.collect()
    }

    fn workers(&mut self) -> Vec<WorkerStatus> {
        let total: f64 = self.roster.workers.values().map(|worker| worker.work).sum();
        let workers = self.roster.workers.iter_mut().map(|(id, worker)| {
            let contact = self.contacts.get(id);
            if worker.work > 0.0 {
                worker.rate = self.scheduler.rate(*id).unwrap_or(worker.rate);
            }
            WorkerStatus {
                name: worker.name.clone(),
                kernel: worker.kernel.clone(),
                threads: worker.threads,
                connected: self.state == State::Running && contact.is_some_and(|contact| contact.session.is_some()),
                lost: contact.is_some_and(|contact| contact.was_lost),
                banned: self.banned.contains(id),
                rate: worker.rate,
                share: if total > 0.0 { worker.work / total } else { 0.0 },
                table_shards: worker.table_shards,
                count_shards: worker.count_shards,
                check_shards: worker.check_shards,
                last_contact_seconds: contact.map(|contact| self.now.saturating_sub(contact.heard).as_secs_f64()),
            }
        });
        let mut workers: Vec<WorkerStatus> = workers.collect();
        workers.sort_by(|a, b| a.name.cmp(&b.name));
        workers
    }

    /// The status as of the last event or poll. The ETA is estimated from the progress between calls.
    pub fn status(&mut self) -> Status {
        let computed = self.computed(Scope::Accepted);
        let workers = self.workers();
        let working = workers.iter().filter(|worker| worker.connected && !worker.is_silent());
        let has_workers = working.clone().next().is_some();
        let conditions = Conditions {
            threads: working.map(|worker| u64::from(worker.threads)).sum(),
            tables_are_complete: self.tables.iter().all(|table| table.len() >= table.capacity()),
        };
        let mut status = Status {
            job: self.job.to_string(),
            state: self.state,
            failure: self.failure.clone(),
            computed,
            progress: self.saved_progress.min(computed),
            seconds: self.roster.seconds + self.now.as_secs_f64(),
            phases: self.phases(Scope::Accepted),
            workers,
            waiting_for_workers: self.state == State::Running && !has_workers,
            ..Status::default()
        };
        self.clocks.fill_in(self.now, &mut status);
        let seconds_left = self.eta.update(self.now, computed, conditions);
        if !status.stalled {
            status.eta_seconds = seconds_left;
        }
        status
    }
}
