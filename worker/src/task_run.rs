//! Computes tasks, in runs that can be interrupted and continued later.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use mexwave_games::{
    Kernel, RangeSolver, Subtotals, Table, Targets, count_checked_pairs, first_unrepeatable_entry, first_wrong_entry,
};
use mexwave_proto::{CheckTask, CountTask, Finding, Prefix, pack};

use crate::Error;
use crate::self_test::tested_other_than;

/// Identifies a [`TaskRun`].
pub type TaskRunId = u64;

/// One stretch of work by one thread on one task. A task may take several runs to finish.
pub struct TaskRun {
    pub(crate) id: TaskRunId,
    pub(crate) kernel: Kernel,
    /// Whether the entries will cross a network, and so are worth packing.
    pub(crate) packs: bool,
    pub(crate) entries: Table,
    pub(crate) work: Work,
}

pub(crate) enum Work {
    Range { table: usize, range: Range<u64>, solver: Option<RangeSolver> },
    Count { task: CountTask, first_block: usize },
    Check(CheckTask),
}

/// The result of a [`TaskRun`]: finished, partly done or failed.
pub struct TaskOutput {
    pub(crate) id: TaskRunId,
    pub(crate) step: TaskStep,
    /// The processor time that the run took, if it was measured.
    pub(crate) processor_time: Duration,
}

/// What one run of a task has achieved.
pub(crate) enum TaskStep {
    /// The range must wait for more entries. `gap` is the gap when this pass of absorbing began, or `None` if the pass
    /// was interrupted.
    Absorbed {
        solver: RangeSolver,
        gap: Option<u64>,
    },
    /// The subtotals of some more blocks.
    Counted {
        task: CountTask,
        first_block: usize,
        subtotals: Subtotals,
    },
    Found(Finding),
    Failed(String),
}

impl TaskRun {
    /// The id that an [`Action::Interrupt`](crate::Action::Interrupt) refers to.
    pub fn id(&self) -> TaskRunId {
        self.id
    }

    /// The positions of its task.
    pub fn range(&self) -> Range<u64> {
        match &self.work {
            Work::Range { range, .. } => range.clone(),
            Work::Count { task, .. } => task.range(),
            Work::Check(task) => task.start..task.prefix.len,
        }
    }

    /// Computes until the task is done, must wait for entries, or is `interrupted`. Resolving a range and checking one
    /// are short, and always run to their end.
    pub fn run(self, interrupted: &dyn Fn() -> bool) -> TaskOutput {
        let id = self.id;
        let compute = || self.compute(interrupted).unwrap_or_else(|error| TaskStep::Failed(error.to_string()));
        let step = catch_unwind(AssertUnwindSafe(compute)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            TaskStep::Failed(format!("its kernel crashed: {}", text.unwrap_or("no reason given")))
        });
        TaskOutput { id, step, processor_time: Duration::ZERO }
    }

    fn compute(self, interrupted: &dyn Fn() -> bool) -> Result<TaskStep, Error> {
        let TaskRun { kernel, packs, entries, work, .. } = self;
        Ok(match work {
            Work::Range { table, range, solver } => {
                let mut solver = solver.unwrap_or_else(|| RangeSolver::new(kernel, &entries, range.clone()));
                let gap = solver.gap();
                if gap > 0 {
                    solver.absorb(interrupted);
                }
                if solver.gap() > 0 {
                    return Ok(TaskStep::Absorbed { solver, gap: (!interrupted()).then_some(gap) });
                }
                let slice = solver.resolve();
                let prefix = Prefix::of(table, &entries, range.start).expect("the gap has closed");
                let end = slice.range().end;
                let entries = if packs { pack(entries.kind(), &slice) } else { slice.encode() };
                TaskStep::Found(Finding::Entries { prefix, end, entries, overflowed: end < range.end })
            }
            Work::Count { task, first_block } => {
                let kernel = task.recheck_of.as_deref().map_or(Ok(kernel), tested_other_than)?;
                let targets = Targets::new(task.targets.clone());
                let mut subtotals = Subtotals::default();
                // A recount also splits the range, so that a bug at a boundary cannot repeat itself.
                let Range { start, end } = task.range();
                let middle = if task.recheck_of.is_some() { (start + (end - start) * 3 / 7) | 1 } else { end };
                let parts = [start..middle, middle..end];
                for moves in task.blocks(&entries).skip(first_block) {
                    let count = |part| count_checked_pairs(kernel, entries.values(), part, moves, &targets);
                    let (low, high) = match parts.clone().map(count) {
                        [Ok(low), Ok(high)] => (low, high),
                        [Err(found), _] | [_, Err(found)] => {
                            return Ok(TaskStep::Found(Finding::Contradiction { task, found }));
                        }
                    };
                    subtotals.append(&Subtotals::new(low.iter().zip(high).map(|(low, high)| low + high).collect()));
                    if interrupted() {
                        break;
                    }
                }
                TaskStep::Counted { task, first_block, subtotals }
            }
            Work::Check(task) => {
                let range = task.start..task.prefix.len;
                let first_wrong = match &task.recheck_of {
                    Some(first_kernel) => first_wrong_entry(tested_other_than(first_kernel)?, &entries, range),
                    None => first_unrepeatable_entry(kernel, &entries, range),
                };
                TaskStep::Found(Finding::Checked { task, first_wrong })
            }
        })
    }
}
