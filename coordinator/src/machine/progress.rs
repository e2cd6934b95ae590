//! How far a run has come, measured in work and not in positions.

use std::collections::VecDeque;
use std::time::Duration;

use mexwave_games::Axis;
use mexwave_proto::{Phase, State, Status, WorkerStatus};

use super::Coordinator;
use super::chores::RECHECK_COST;
use crate::ledger::CountLedger;

/// The ETA uses the progress made over this long, so that it adapts as workers come and go.
const PACE_WINDOW: Duration = Duration::from_secs(60);
const SHORTEST_WINDOW: Duration = Duration::from_millis(500);

/// Which results count as done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Accepted,
    /// Those that a checkpoint would hold, which leaves out the counts that are in doubt.
    Storable,
}

/// Recent moments, each with the share of the work that was done by then.
#[derive(Debug, Default)]
pub(super) struct ProgressHistory(VecDeque<(Duration, f64)>);

impl ProgressHistory {
    fn seconds_left(&mut self, now: Duration, done: f64, has_workers: bool) -> Option<f64> {
        self.0.retain(|&(then, earlier)| has_workers && now <= then + PACE_WINDOW && earlier <= done);
        if has_workers && self.0.back().is_none_or(|&(then, _)| now >= then + SHORTEST_WINDOW) {
            self.0.push_back((now, done));
        }
        let &(then, earlier) =
            self.0.front().filter(|&&(then, earlier)| now >= then + SHORTEST_WINDOW && done > earlier)?;
        Some((1.0 - done) * (now - then).as_secs_f64() / (done - earlier))
    }
}

fn share(done: f64, total: f64) -> f64 {
    if total > 0.0 { (done / total).clamp(0.0, 1.0) } else { 1.0 }
}

impl Coordinator {
    /// The work done and the total work of each phase, in nominal seconds: each table, then counting and checking if
    /// the job has them.
    fn work_by_phase(&self, scope: Scope) -> Vec<(f64, f64)> {
        let tables = self.tables.iter().zip(&self.segments);
        let mut phases: Vec<(f64, f64)> = tables
            .map(|(table, segments)| (segments.cost.work(0..table.len()), segments.cost.work(0..table.capacity())))
            .collect();
        let mut confirmed: f64 = self.segments.iter().map(|segments| segments.confirmed_work()).sum();
        if let Some(work) = self.tally.as_ref().map(CountLedger::work) {
            phases.push((if scope == Scope::Storable { work.counted - work.doubted } else { work.counted }, work.all));
            confirmed += work.confirmed;
        }
        if self.settings.double_check {
            phases.push((RECHECK_COST * confirmed, RECHECK_COST * phases.iter().map(|phase| phase.1).sum::<f64>()));
        }
        phases
    }

    pub(super) fn work(&self, scope: Scope) -> (f64, f64) {
        self.work_by_phase(scope).iter().fold((0.0, 0.0), |sum, phase| (sum.0 + phase.0, sum.1 + phase.1))
    }

    pub(super) fn computed(&self, scope: Scope) -> f64 {
        let (done, total) = self.work(scope);
        if self.state == State::Finished { 1.0 } else { share(done, total) }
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
        let phases = names.zip(self.work_by_phase(scope)).enumerate().map(|(index, (name, (done, total)))| {
            let mut phase = Phase::default();
            (phase.name, phase.progress) = (name, if self.state == State::Finished { 1.0 } else { share(done, total) });
            (phase.frontier, phase.entries) =
                self.tables.get(index).map(|table| (table.len(), table.capacity())).unzip();
            phase
        });
        phases.collect()
    }

    fn workers(&mut self) -> Vec<WorkerStatus> {
        let total: f64 = self.roster.workers.values().map(|worker| worker.work).sum();
        let workers = self.roster.workers.iter_mut().map(|(id, worker)| {
            let contact = self.contacts.get(id);
            worker.rate = self.scheduler.rate(*id).filter(|_| worker.work > 0.0).unwrap_or(worker.rate);
            let mut status = WorkerStatus::default();
            (status.name, status.kernel, status.threads) = (worker.name.clone(), worker.kernel.clone(), worker.threads);
            status.connected = self.state == State::Running && contact.is_some_and(|contact| contact.session.is_some());
            status.lost = contact.is_some_and(|contact| contact.was_lost);
            status.banned = self.banned.contains(id);
            status.last_contact_seconds = contact.map(|contact| self.now.saturating_sub(contact.heard).as_secs_f64());
            (status.rate, status.share) = (worker.rate, if total > 0.0 { worker.work / total } else { 0.0 });
            (status.table_shards, status.count_shards) = (worker.table_shards, worker.count_shards);
            status.check_shards = worker.check_shards;
            status
        });
        let mut workers: Vec<WorkerStatus> = workers.collect();
        workers.sort_by(|a, b| a.name.cmp(&b.name));
        workers
    }

    /// The status as of the last event or poll. The ETA is estimated from the progress between calls.
    pub fn status(&mut self) -> Status {
        let is_running = self.state == State::Running;
        let mut status = Status::default();
        (status.job, status.state, status.failure) = (self.job.to_string(), self.state, self.failure.clone());
        self.clocks.fill_in(self.now, &mut status);
        status.computed = self.computed(Scope::Accepted);
        status.progress = self.saved_progress.min(status.computed);
        status.seconds = self.roster.seconds + self.now.as_secs_f64();
        (status.phases, status.workers) = (self.phases(Scope::Accepted), self.workers());
        let has_workers = status.workers.iter().any(|worker| worker.connected && !worker.is_silent());
        status.waiting_for_workers = is_running && !has_workers;
        status.eta_seconds =
            self.history.seconds_left(self.now, status.computed, has_workers).filter(|_| !status.stalled);
        status
    }
}
