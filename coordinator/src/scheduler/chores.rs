//! The queue of chores: shards that add no entries to a table, and so need not wait for a frontier.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use mexwave_proto::{LeaseId, WorkerId};

use super::Losses;
use super::worker_state::WorkerState;

/// How far down each queue to look for a chore that a worker can do. Those near the front need the fewest entries.
const LOOK_AHEAD: usize = 4;

/// Identifies a chore.
pub type ChoreId = u64;

/// A shard that only reads finished table entries: a count of winning moves, or a check of earlier results. Unlike the
/// ranges of a table, chores can be done in any order.
#[derive(Clone, Copy, Debug)]
pub struct Chore {
    /// The table that it reads.
    pub table: usize,
    /// How many entries of that table it needs.
    pub needs: u64,
    /// Its cost, in nominal seconds.
    pub work: f64,
    /// A worker that may do it only when there is no other.
    pub avoid: Option<WorkerId>,
    /// Whether it comes before even a frontier, since all further work on its table is lost if it finds a fault.
    pub is_urgent: bool,
}

/// What the chores of one queue have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Queue {
    is_urgent: bool,
    table: usize,
    avoid: Option<WorkerId>,
}

impl Chore {
    /// Chores that suit different workers wait in different queues, so that none is hidden behind another's.
    fn queue(&self) -> Queue {
        Queue { is_urgent: self.is_urgent, table: self.table, avoid: self.avoid }
    }
}

#[derive(Debug)]
pub(super) struct QueuedChore {
    pub(super) chore: Chore,
    pub(super) holders: Vec<LeaseId>,
    pub(super) losses: Losses,
}

impl QueuedChore {
    pub(super) fn suits(&self, worker: WorkerId, state: &WorkerState, alone: bool) -> bool {
        let Chore { table, needs, .. } = self.chore;
        state.excluded_table != Some(table)
            && state.replicas[table] >= needs
            && (alone || self.chore.avoid != Some(worker))
    }
}

#[derive(Debug, Default)]
pub(super) struct ChoreQueue {
    pub(super) all: BTreeMap<ChoreId, QueuedChore>,
    /// The chores that are not leased, oldest first, in one queue for each [`Chore::queue`]. No queue is empty.
    waiting: BTreeMap<Queue, BTreeSet<ChoreId>>,
    next_id: ChoreId,
}

impl ChoreQueue {
    pub(super) fn add(&mut self, chore: Chore) -> ChoreId {
        self.next_id += 1;
        self.all.insert(self.next_id, QueuedChore { chore, holders: Vec::new(), losses: Losses::default() });
        self.waiting.entry(chore.queue()).or_default().insert(self.next_id);
        self.next_id
    }

    /// Removes a chore, and returns the leases on it.
    pub(super) fn remove(&mut self, id: ChoreId) -> Vec<LeaseId> {
        self.stop_waiting(id);
        self.all.remove(&id).map(|entry| entry.holders).unwrap_or_default()
    }

    pub(super) fn hold(&mut self, id: ChoreId, lease: LeaseId) {
        self.stop_waiting(id);
        if let Some(entry) = self.all.get_mut(&id) {
            entry.holders.push(lease);
        }
    }

    pub(super) fn release(&mut self, id: ChoreId, lease: LeaseId) {
        let Some(entry) = self.all.get_mut(&id) else { return };
        entry.holders.retain(|&holder| holder != lease);
        if entry.holders.is_empty() {
            self.waiting.entry(entry.chore.queue()).or_default().insert(id);
        }
    }

    fn stop_waiting(&mut self, id: ChoreId) {
        if let Some(key) = self.all.get(&id).map(|entry| entry.chore.queue())
            && let Some(queue) = self.waiting.get_mut(&key)
            && queue.remove(&id)
            && queue.is_empty()
        {
            self.waiting.remove(&key);
        }
    }

    /// The oldest chore of this urgency that suits a worker.
    pub(super) fn next_for(
        &self,
        now: Duration,
        worker: WorkerId,
        state: &WorkerState,
        is_urgent: bool,
        is_alone_on: impl Fn(usize) -> bool,
    ) -> Option<ChoreId> {
        let fits = |id: &ChoreId| {
            self.all[id].suits(worker, state, is_alone_on(self.all[id].chore.table))
                && self.all[id].losses.may_retry(now)
        };
        let queues = self.waiting.iter().filter(|(queue, _)| queue.is_urgent == is_urgent);
        queues.filter_map(|(_, chores)| chores.iter().copied().take(LOOK_AHEAD).find(fits)).min()
    }
}
