//! Wrong results found by `mexwave verify`. Each stays on record until a run has repaired it, and until then readers
//! refuse the data that depends on it.

use mexwave_games::{Axis, Job, TableSpec};
use serde::{Deserialize, Serialize};

/// A stored result that a second computation contradicts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refutation {
    /// A wrong table entry. It invalidates every job that needs the table up to that position.
    Entry {
        /// The [`TableSpec::key`].
        table: String,
        /// The entry's position.
        position: u64,
    },
    /// A count shard.
    Count {
        /// The [`Job::id`].
        job: u64,
        /// Its side of the board.
        axis: Axis,
        /// Its first position.
        start: u64,
    },
    /// Anything else in what a job found: a digest, the factors, the merged answer or the report.
    Outcome {
        /// The [`Job::id`].
        job: u64,
    },
}

impl Refutation {
    /// The wrong position, if it is in this table.
    pub(crate) fn position_in(&self, spec: &TableSpec) -> Option<u64> {
        match self {
            Refutation::Entry { table, position } if *table == spec.key() => Some(*position),
            _ => None,
        }
    }

    /// Whether a job's results depend on this wrong result.
    pub fn spoils(&self, job: &Job) -> bool {
        match self {
            Refutation::Count { job: id, .. } | Refutation::Outcome { job: id } => *id == job.id(),
            Refutation::Entry { .. } => {
                job.tables().iter().any(|(spec, len)| self.position_in(spec).is_some_and(|position| position < *len))
            }
        }
    }
}
