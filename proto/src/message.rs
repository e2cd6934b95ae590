//! The messages of a session, as checked types.
//!
//! A session opens with `Hello`, `Welcome` and `Ready`. Then the coordinator feeds entries to the worker's replicas
//! (its copies of the tables) and leases it tasks, and the worker reports. Tables are numbered as in [`Job::tables`].
//!
//! | worker | coordinator |
//! |---|---|
//! | `Hello` | `Welcome`, with the job |
//! | `Ready`, with prefixes of its replicas and the counts that it has begun | `Cut`, to the longest shared prefix |
//! | `Fed`, once for each `Feed` | `Feed`, with at most 1 MiB unanswered: all that a slow reader can cost |
//! | `Heartbeat` every 0.3 s, `Report`, `Failed` | `Lease`, `Revoke`; `Settled` once a count is on its disk |
//! | `Intact` or `MemoryFault`, after each inspection of its memory | `Inspect`, if it cannot wait for the next |
//! | `Goodbye` | `Done`, `Refused` or `Banned` |
//!
//! The coordinator forwards a reported slice as it came, and sends its author a `Feed` with no bytes, on which the worker
//! appends its own copy. The *epoch* rises at each restart and each time a table is cut back, so that older leases are
//! known to be void.
//!
//! A result names, by digest, the table prefix that it was computed from. So it can be judged whenever it arrives:
//! late, twice, or after either side has restarted. Its [`Stamp`] names the inspection that will vouch for it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::slice::Chunks;
use std::time::Duration;

use mexwave_games::{Axis, Contradiction, Digest, Job, Subtotals, Table};
use serde::{Deserialize, Serialize};

/// Identifies a worker across its restarts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WorkerId(pub u64);

/// Identifies a lease within one run of a coordinator.
pub type LeaseId = u64;

/// A worker's introduction, which opens its session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hello {
    /// The worker's id, which is the same after a restart.
    pub id: WorkerId,
    /// A random number that is new with each process, so that a restart can be told from a broken connection. A worker
    /// that finds a fault in its memory starts over, with a new one.
    pub boot: u64,
    /// The name shown in logs and reports.
    pub name: String,
    /// How many tasks it works on at once.
    pub threads: u32,
    /// The name of its kernel.
    pub kernel: String,
}

/// Names one inspection of a worker's memory. If that finds no fault, it vouches for each result with this stamp, or
/// with an earlier one of the same boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// See [`Hello::boot`].
    pub boot: u64,
    /// Its number within that boot, from 1.
    pub inspection: u64,
}

/// Names the first `len` entries of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prefix {
    /// Which table.
    pub table: usize,
    /// How many entries.
    pub len: u64,
    /// Their digest.
    pub digest: Digest,
}

impl Prefix {
    /// The name of the first `len` entries of `entries`, which is table number `table`, if it has that many.
    pub fn of(table: usize, entries: &Table, len: u64) -> Option<Prefix> {
        Some(Prefix { table, len, digest: entries.digest(len)? })
    }

    /// Whether that table, among these, begins with this prefix.
    pub fn is_in(&self, tables: &[Table]) -> bool {
        tables.get(self.table).and_then(|table| table.digest(self.len)) == Some(self.digest)
    }
}

/// Count the pairs of positions, one legal move apart, whose values differ (by XOR) by each of the `targets`. Only
/// pairs that end between `start` and the end of `prefix` count.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CountTask {
    /// The side of the board.
    pub axis: Axis,
    /// The first position.
    pub start: u64,
    /// That side's table, up to the last position.
    pub prefix: Prefix,
    /// The changes of value to count, ascending.
    pub targets: Vec<u16>,
    /// For a recount that confirms an earlier result: the kernel that computed that result, and so should be avoided.
    pub recheck_of: Option<String>,
}

impl CountTask {
    /// The positions.
    pub fn range(&self) -> Range<u64> {
        self.start..self.prefix.len
    }

    /// The legal moves in blocks. Each block has its own subtotals, so that it can be checkpointed and checked alone.
    pub fn blocks<'a>(&self, table: &'a Table) -> Chunks<'a, u64> {
        /// Shorter blocks slow the kernel down; longer ones make each spot check cost more.
        const SHORTEST_BLOCK: usize = 64;
        /// Keeps a report well inside a message.
        const MOST_SUBTOTALS: usize = 1 << 16;
        let moves = &table.moves()[..table.moves().partition_point(|&length| length < self.prefix.len)];
        let most_blocks = (MOST_SUBTOTALS / self.targets.len().max(1)).max(1);
        moves.chunks(moves.len().div_ceil(most_blocks).max(SHORTEST_BLOCK))
    }
}

/// Derive the entries between `start` and the end of `prefix` again, and compare.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CheckTask {
    /// The first position.
    pub start: u64,
    /// The table, up to the last position.
    pub prefix: Prefix,
    /// For a second opinion: the kernel that derived them first, and so should be avoided. With none, only a flipped bit
    /// is suspected, and the fastest method will do.
    pub recheck_of: Option<String>,
}

/// One shard of work.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    /// Compute a range of a table: prepare from the known entries (absorb) until the replica reaches its start, then
    /// compute its entries (resolve).
    Table {
        /// Which table.
        table: usize,
        /// The positions.
        range: Range<u64>,
    },
    /// Count pairs.
    Count(CountTask),
    /// Check table entries.
    Check(CheckTask),
}

/// A task, given to one worker until it reports, the lease is revoked or the session ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lease {
    /// Names the lease in later messages.
    pub id: LeaseId,
    /// The coordinator's epoch, which rises whenever it starts or cuts a table.
    pub epoch: u64,
    /// The work.
    pub task: Task,
}

/// What a task found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The entries that follow a prefix.
    Entries {
        /// The prefix that they were computed from, which ends where they start.
        prefix: Prefix,
        /// Where they end.
        end: u64,
        /// As [`Slice::encode`](mexwave_games::Slice::encode) writes them, or [`pack`](crate::pack).
        entries: Vec<u8>,
        /// Whether the value at `end` does not fit in 16 bits.
        overflowed: bool,
    },
    /// The answer to a count task.
    Counts {
        /// The task that was done.
        task: CountTask,
        /// For each of its blocks in turn, the count of each target.
        subtotals: Subtotals,
    },
    /// A count task has shown that its table is wrong.
    Contradiction {
        /// The task that was given up.
        task: CountTask,
        /// The entries that cannot both be right.
        found: Contradiction,
    },
    /// The answer to a check task.
    Checked {
        /// The task that was done.
        task: CheckTask,
        /// The first position where the worker got something else.
        first_wrong: Option<u64>,
    },
}

/// A finished task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// The [`Job::id`].
    pub job: u64,
    /// The lease, or 0 for a count that was finished in an earlier session.
    pub lease: LeaseId,
    /// The lease's epoch.
    pub epoch: u64,
    /// How long a thread worked on it.
    pub busy: Duration,
    /// The processor time that the worker has used since its last report.
    pub processor_time: Duration,
    /// The first inspection to begin after the result was made.
    pub stamp: Stamp,
    /// The result.
    pub finding: Finding,
}

/// What a worker says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FromWorker {
    /// Opens a session.
    Hello(Hello),
    /// Answers `Welcome` with what the worker already has of the job.
    Ready {
        /// Some prefixes of each replica, so that the coordinator can find the longest that it agrees with.
        prefixes: Vec<Prefix>,
        /// Counts that it has begun and would like to be leased again.
        begun: Vec<CountTask>,
    },
    /// Acknowledges one `Feed`. The coordinator limits how many bytes are unacknowledged.
    Fed,
    /// The worker is alive, and has done this many steps of each lease.
    Heartbeat(BTreeMap<LeaseId, u64>),
    /// A task is finished.
    Report(Report),
    /// A task could not be done.
    Failed {
        /// Its lease.
        lease: LeaseId,
        /// Why.
        reason: String,
    },
    /// The inspection with this number has found no fault in the worker's memory.
    Intact(u64),
    /// The worker has found a flipped bit in this part of its memory. No inspection of its present boot will follow.
    MemoryFault(String),
    /// The worker is leaving on purpose, so its shards are not suspected of having crashed it.
    Goodbye,
}

/// What a coordinator says.
#[derive(Clone, Debug)]
pub enum ToWorker {
    /// Answers `Hello`.
    Welcome {
        /// The job.
        job: Job,
        /// The present epoch.
        epoch: u64,
    },
    /// Keep only the first `len` entries of a replica. Feeding goes on from there.
    Cut {
        /// Which table.
        table: usize,
        /// How many entries stay.
        len: u64,
        /// The epoch from now on.
        epoch: u64,
    },
    /// More entries for a replica.
    Feed {
        /// Where they start.
        start: u64,
        /// The prefix that the replica must match once they are appended.
        prefix: Prefix,
        /// As [`Slice::encode`](mexwave_games::Slice::encode) writes them, or [`pack`](crate::pack). There are none
        /// if the worker has reported just these in this session.
        entries: Vec<u8>,
    },
    /// Stands in for `Cut` and `Feed` for a worker in the coordinator's own process, which needs no replica.
    Share {
        /// Which table has grown or been replaced.
        table: usize,
        /// The coordinator's own table, shared and not copied.
        entries: Table,
    },
    /// Work to do.
    Lease(Lease),
    /// Stop working on a lease.
    Revoke(LeaseId),
    /// The coordinator has this count on disk or has no use for it, so the worker may forget it.
    Settled(CountTask),
    /// Begin the inspection with this number now, unless it has begun.
    Inspect(u64),
    /// The job is finished.
    Done,
    /// The worker is not wanted for this job, for this reason.
    Refused(String),
    /// The worker has returned a wrong result, and is not wanted for any job.
    Banned,
}
