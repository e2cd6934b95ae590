//! Decides which chores (counts and checks) the job still needs, and keeps the task to send for each.

use std::collections::BTreeMap;

use mexwave_games::{Axis, Error, Inspection, Sealed};
use mexwave_proto::{CheckTask, CountTask, Prefix, Task};

use super::Coordinator;
use crate::ledger::{Provenance, Segment};
use crate::scheduler::{Chore, ChoreId, Shard};

/// How many times as much it costs to confirm a result as to compute it, since a slower kernel does it.
pub(super) const RECHECK_COST: f64 = 2.0;

/// What a chore is about: a count shard, by axis and start, or a segment to check, by table and start. A key has at
/// most one chore at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ChoreKey {
    Count(Axis, u64),
    Segment(usize, u64),
}

/// The chores given to the scheduler, which knows only their costs, with the task that each stands for.
#[derive(Debug, Default)]
pub(super) struct ChoreTasks {
    ids: BTreeMap<ChoreKey, ChoreId>,
    tasks: BTreeMap<ChoreId, Sealed<Task>>,
}

impl ChoreTasks {
    pub(super) fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub(super) fn task(&self, chore: ChoreId) -> Option<&Task> {
        self.tasks.get(&chore).map(|task| &**task)
    }

    /// Fails if a bit has flipped in a task. No report would match it, so it would be leased for ever.
    pub(super) fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.tasks.values().try_for_each(|task| task.inspect("task of a shard", inspection))
    }

    /// The chore that asks for exactly this count.
    pub(super) fn asking_for(&self, count: &CountTask) -> Option<ChoreId> {
        let &chore = self.ids.get(&ChoreKey::Count(count.axis, count.start))?;
        matches!(self.task(chore), Some(Task::Count(task)) if task == count).then_some(chore)
    }
}

impl Coordinator {
    fn add_chore(&mut self, key: ChoreKey, task: Task, chore: Chore) {
        self.remove_chore(key);
        let id = self.scheduler.add_chore(chore);
        self.chores.ids.insert(key, id);
        self.chores.tasks.insert(id, Sealed::new(task));
    }

    pub(super) fn remove_chore(&mut self, key: ChoreKey) {
        if let Some(id) = self.chores.ids.remove(&key) {
            self.chores.tasks.remove(&id);
            self.scheduler.remove_chore(id);
        }
    }

    /// Queues a count for a shard with no result, or a recount for one whose result needs confirming. Otherwise removes
    /// its chore. `origin` is that of its result, if it has one.
    pub(super) fn plan_count(&mut self, mut task: CountTask, work: f64, origin: Option<&Provenance>) {
        let key = ChoreKey::Count(task.axis, task.start);
        if origin.is_some_and(|origin| origin.checker.is_some() || !self.settings.double_check) {
            return self.remove_chore(key);
        }
        task.recheck_of = origin.map(|origin| origin.kernel.clone());
        let work = if origin.is_some() { RECHECK_COST * work } else { work };
        let chore = Chore {
            table: task.prefix.table,
            needs: task.prefix.len,
            work,
            avoid: origin.and_then(|o| o.author),
            is_urgent: false,
        };
        self.add_chore(key, Task::Count(task), chore);
    }

    /// Queues a check of the segment that starts at `start`, if it needs a second opinion or nobody can vouch for it.
    /// Otherwise removes its chore.
    pub(super) fn plan_check(&mut self, table: usize, start: u64) {
        let key = ChoreKey::Segment(table, start);
        let segments = &self.segments[table];
        let Some(Segment { range, digest, origin }) = segments.holding(start) else { return };
        let is_urgent = segments.doubts.get(&start).is_some_and(|doubt| doubt.needs_check);
        let needs_second_opinion = self.settings.double_check && origin.checker.is_none();
        if !is_urgent && !needs_second_opinion {
            return self.remove_chore(key);
        }
        let prefix = Prefix { table, len: range.end, digest: *digest };
        let mut task = CheckTask { start, prefix, recheck_of: None };
        let mut chore =
            Chore { table, needs: range.end, work: segments.cost.work(range.clone()), avoid: None, is_urgent };
        if needs_second_opinion {
            task.recheck_of = Some(origin.kernel.clone());
            chore.work *= RECHECK_COST;
            chore.avoid = origin.author;
        }
        self.add_chore(key, Task::Check(task), chore);
    }

    /// Plans the count chores if the board's tables have just become complete, or in any case if `again` is set.
    pub(super) fn plan_counts(&mut self, again: bool) {
        let Some(tally) = &mut self.tally else { return };
        if tally.plan(&self.tables) || again {
            let shards = tally
                .shards()
                .map(|(shard, counted)| (CountTask::clone(&shard.task), shard.work, counted.map(|c| c.origin.clone())));
            for (task, work, origin) in shards.collect::<Vec<_>>() {
                self.plan_count(task, work, origin.as_ref());
            }
        }
    }

    /// Derives all chores afresh from the ledger.
    pub(super) fn replan(&mut self) {
        for key in self.chores.ids.keys().copied().collect::<Vec<_>>() {
            self.remove_chore(key);
        }
        for table in 0..self.tables.len() {
            let starts: Vec<u64> = self.segments[table].iter().map(|segment| segment.range.start).collect();
            for start in starts {
                self.plan_check(table, start);
            }
        }
        self.plan_counts(true);
    }

    pub(super) fn describe(&self, shard: &Shard) -> String {
        let entries = |table: usize, start: u64| format!("the {} from position {start}", self.tables[table].spec());
        match shard {
            Shard::Range { table, range } => format!("the shard of {}", entries(*table, range.start)),
            Shard::Chore(chore) => match self.chores.task(*chore) {
                Some(Task::Count(task)) => format!("the {} count of positions {:?}", task.axis.name(), task.range()),
                Some(Task::Check(task)) => format!("the check of {}", entries(task.prefix.table, task.start)),
                _ => "a shard".to_owned(),
            },
        }
    }
}
