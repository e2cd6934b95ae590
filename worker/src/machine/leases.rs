//! Which lease each thread works on.
//!
//! A range that can be resolved comes first, since everyone is waiting for it; then counts and checks; then absorbing.

use std::time::Duration;

use mexwave_games::{Inspection, RangeSolver, Table};
use mexwave_proto::{CountTask, Finding, FromWorker, Lease, LeaseId, Report, Task};

use super::{Action, Worker};
use crate::store::Count;
use crate::task_run::{TaskStep, Work};
use crate::{TaskOutput, TaskRun, TaskRunId};

/// A count is interrupted this often, so that its subtotals can be checkpointed.
const LONGEST_COUNTING: Duration = Duration::from_millis(200);
/// Each pass of absorbing visits every position of the range, so another begins only once the gap has shrunk to this
/// share of what it was.
const GAP_WORTH_A_PASS: f64 = 0.6;

/// A lease that this worker holds, and its progress.
pub(super) struct ActiveLease {
    lease: Lease,
    /// The replica as it was when the lease came. After a cut this is the old one, and the report will say so.
    entries: Table,
    solver: Option<RangeSolver>,
    /// The gap at the last whole pass of absorbing.
    absorbed_at: u64,
    task_run: Option<TaskRunId>,
    busy: Duration,
    /// How many of its task runs have returned. Heartbeats report this as progress.
    pub(super) steps: u64,
}

/// A task run that is on a thread.
pub(super) struct Running {
    /// `None` if the lease has ended since the run began.
    lease: Option<LeaseId>,
    /// The replica that it reads, and the boot in which it began.
    entries: Table,
    boot: u64,
    since: Duration,
    is_interrupted: bool,
}

impl ActiveLease {
    /// Its place in the queue for a thread, or `None` if there is nothing to do for it now.
    fn rank(&self) -> Option<(u8, u64)> {
        let Task::Table { range, .. } = &self.lease.task else { return Some((1, self.lease.id)) };
        match range.start.saturating_sub(self.entries.len()) {
            0 => Some((0, self.lease.id)),
            gap if self.task_run.is_some() || gap as f64 <= GAP_WORTH_A_PASS * self.absorbed_at as f64 => {
                Some((2, gap))
            }
            _ => None,
        }
    }
}

impl Worker {
    pub(super) fn accept_lease(&mut self, lease: Lease) {
        let id = lease.id;
        let entries = self.replica_for(&lease.task).cloned();
        let Some(entries) = entries else {
            self.suspect_memory();
            return self.send(FromWorker::Failed { lease: id, reason: "its replica does not fit the task".to_owned() });
        };
        if let Task::Count(task) = &lease.task
            && !self.counts.iter().any(|count| count.task == *task)
        {
            self.counts.push(Count::new(task.clone()));
        }
        let active = ActiveLease {
            lease,
            entries,
            solver: None,
            absorbed_at: u64::MAX,
            task_run: None,
            busy: Duration::ZERO,
            steps: 0,
        };
        self.leases.entry(id).or_insert(active);
    }

    fn replica_for(&self, task: &Task) -> Option<&Table> {
        let (start, prefix) = match task {
            Task::Table { table, range } => {
                let fits = |table: &&Table| {
                    range.end <= table.capacity() && range.end - range.start <= table.kind().longest_slice()
                };
                return if range.is_empty() { None } else { self.tables.get(*table).filter(fits) };
            }
            Task::Count(task) => (task.start, task.prefix),
            Task::Check(task) => (task.start, task.prefix),
        };
        if start < prefix.len && prefix.is_in(&self.tables) { self.tables.get(prefix.table) } else { None }
    }

    /// Ends a lease, and interrupts its task run if it has one.
    pub(super) fn release(&mut self, lease: LeaseId) -> Option<ActiveLease> {
        let active = self.leases.remove(&lease)?;
        if let Some(task_run) = active.task_run {
            self.interrupt(task_run);
            if let Some(running) = self.running.get_mut(&task_run) {
                running.lease = None;
            }
        }
        Some(active)
    }

    pub(super) fn release_all(&mut self) {
        while let Some(&lease) = self.leases.keys().next() {
            self.release(lease);
        }
    }

    pub(super) fn give_up(&mut self, lease: LeaseId) {
        if let Some(Task::Count(task)) = self.release(lease).map(|active| active.lease.task) {
            self.forget_count(&task);
        }
    }

    pub(super) fn forget_count(&mut self, task: &CountTask) {
        if !self.leases.values().any(|active| matches!(&active.lease.task, Task::Count(other) if other == task)) {
            self.counts.retain(|count| count.task != *task);
            self.counts_changed = true;
        }
    }

    fn interrupt(&mut self, task_run: TaskRunId) {
        if self.running.get_mut(&task_run).is_some_and(|running| !std::mem::replace(&mut running.is_interrupted, true))
        {
            self.actions.push(Action::Interrupt(task_run));
        }
    }

    /// Starts the most urgent leases on free threads, and interrupts the runs that should make way for them.
    pub(super) fn fill_threads(&mut self) {
        let threads = self.settings.threads as usize;
        let mut queue: Vec<_> = self.leases.iter().filter_map(|(&id, active)| Some((active.rank()?, id))).collect();
        queue.sort_unstable();
        for (place, (_, lease)) in queue.into_iter().enumerate() {
            let active = &self.leases[&lease];
            match active.task_run {
                Some(task_run) => {
                    let is_count = matches!(active.lease.task, Task::Count(_));
                    if place >= threads || (is_count && self.now >= self.running[&task_run].since + LONGEST_COUNTING) {
                        self.interrupt(task_run);
                    }
                }
                None if place < threads && self.running.len() < threads => self.start(lease),
                None => {}
            }
        }
    }

    fn start(&mut self, lease: LeaseId) {
        let Some(active) = self.leases.get_mut(&lease) else { return };
        let work = match active.lease.task.clone() {
            Task::Table { table, range } => Work::Range { table, range, solver: active.solver.take() },
            Task::Count(task) => {
                let first_block = self.counts.iter().find(|count| count.task == task).map_or(0, Count::blocks_done);
                Work::Count { task, first_block }
            }
            Task::Check(task) => Work::Check(task),
        };
        self.last_task_run += 1;
        let id = *active.task_run.insert(self.last_task_run);
        let entries = active.entries.clone();
        let boot = self.settings.boot;
        self.running.insert(id, Running { lease: Some(lease), entries, boot, since: self.now, is_interrupted: false });
        self.actions.push(Action::Run(TaskRun {
            id,
            kernel: self.settings.kernel,
            packs: !self.is_local,
            entries: active.entries.clone(),
            work,
        }));
    }

    pub(super) fn ran(&mut self, TaskOutput { id, step, processor_time }: TaskOutput) {
        self.unreported_processor_time += processor_time;
        let Some(Running { lease, entries, boot, since, .. }) = self.running.remove(&id) else { return };
        // A run of an earlier boot has read faulty memory.
        if boot != self.settings.boot || self.is_stopping {
            return;
        }
        self.inspections.include(&entries);
        let busy = self.now.saturating_sub(since);
        // Subtotals are worth keeping even if their lease has gone.
        let mut count = None;
        if let TaskStep::Counted { task, first_block, subtotals } = &step {
            count = self.counts.iter().position(|count| count.task == *task);
            if let Some(count) =
                count.map(|index| &mut self.counts[index]).filter(|count| count.blocks_done() == *first_block)
            {
                count.subtotals.append(subtotals);
                count.busy += busy;
            }
        }
        let Some((lease, active)) = lease.and_then(|lease| Some((lease, self.leases.get_mut(&lease)?))) else { return };
        active.task_run = None;
        active.busy += busy;
        active.steps += 1;
        let epoch = active.lease.epoch;
        let busy = active.busy;
        match step {
            TaskStep::Absorbed { solver, gap } => {
                active.solver = Some(solver);
                active.absorbed_at = gap.unwrap_or(active.absorbed_at);
                return;
            }
            TaskStep::Counted { task, .. } => {
                let blocks = task.blocks(&active.entries).len();
                match count.map(|index| &mut self.counts[index]) {
                    Some(count) if count.blocks_done() < blocks => return,
                    Some(count) => {
                        count.is_finished = true;
                        let count = count.clone();
                        if let Err(error) = count.subtotals.inspect(&mut Inspection::default()) {
                            return self.take_table_error(error);
                        }
                        self.report_count(lease, epoch, count);
                    }
                    None => self.send(FromWorker::Failed { lease, reason: "its task changed in memory".to_owned() }),
                }
            }
            TaskStep::Found(finding @ Finding::Contradiction { .. }) => {
                self.suspect_memory();
                self.report(lease, epoch, busy, finding);
                return self.give_up(lease);
            }
            TaskStep::Found(finding) => self.report(lease, epoch, busy, finding),
            TaskStep::Failed(reason) => {
                self.suspect_memory();
                self.send(FromWorker::Failed { lease, reason });
            }
        }
        self.release(lease);
    }

    pub(super) fn report_count(&mut self, lease: LeaseId, epoch: u64, Count { task, subtotals, busy, .. }: Count) {
        self.report(lease, epoch, busy, Finding::Counts { task, subtotals });
    }

    fn report(&mut self, lease: LeaseId, epoch: u64, busy: Duration, finding: Finding) {
        if let Finding::Entries { prefix, end, entries, .. } = &finding
            && !self.is_local
        {
            self.reported.insert((prefix.table, prefix.len, *end), entries.clone());
        }
        let job = self.job.unwrap_or_default();
        let processor_time = std::mem::take(&mut self.unreported_processor_time);
        let stamp = self.stamp();
        self.send(FromWorker::Report(Report { job, lease, epoch, busy, processor_time, stamp, finding }));
    }
}
