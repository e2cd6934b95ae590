//! Decides which worker does which shard, and when. It sees lengths and times but never a table entry, so a simulation
//! can drive it at any scale.
//!
//! A shard is either a range of a table or a *chore*. A chore only reads finished entries: it is a count of winning
//! moves, or a check of earlier results. Ranges must finish in order, at the table's *frontier* (the end of its
//! finished prefix), while chores can be done in any order.
//!
//! A thread gets, in this order of preference: an urgent chore, the frontier range of a table, another chore, or a range
//! ahead of a frontier. A frontier that finds no free thread takes one from the last two.

mod assign;
mod axes;
mod chores;
mod watch;
mod wavefront;
mod worker_state;

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use mexwave_games::TableSpec;
use mexwave_proto::{LeaseId, WorkerId};

use chores::ChoreQueue;
pub use chores::{Chore, ChoreId};
use wavefront::Wavefront;
use worker_state::WorkerState;

/// The run fails once this many workers in a row have crashed, stalled or failed on one shard, with no progress
/// between.
pub(crate) const MOST_LOSSES: u32 = 8;

/// A piece of work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shard {
    /// A range of a table.
    Range {
        /// Which table.
        table: usize,
        /// The positions.
        range: Range<u64>,
    },
    /// A count or a check.
    Chore(ChoreId),
}

/// Tells a worker to begin or to give up a lease.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    /// The worker to tell.
    pub worker: WorkerId,
    /// The lease that begins or ends.
    pub lease: LeaseId,
    /// The shard to take on, or `None` to give the lease up.
    pub shard: Option<Shard>,
}

/// How many workers have crashed, stalled or failed on a shard since it last made progress.
#[derive(Clone, Copy, Debug, Default)]
struct Losses {
    count: u32,
    /// When the shard may be leased again. The delay grows with each loss, so that a cluster that is killed all at once
    /// does not use up the shard's tries.
    retry_at: Duration,
}

impl Losses {
    fn add(&mut self, now: Duration) {
        self.retry_at = now + Duration::from_millis(25) * ((1 << self.count) - 1);
        self.count = MOST_LOSSES.min(self.count + 1);
    }

    fn may_retry(self, now: Duration) -> bool {
        now >= self.retry_at
    }
}

/// A lease that has been granted and has not ended.
#[derive(Debug)]
struct ActiveLease {
    worker: WorkerId,
    shard: Shard,
    work: f64,
    /// The progress that the worker last reported in a heartbeat.
    steps: u64,
    /// `None` while the lease waits for a frontier.
    timer: Option<LeaseTimer>,
}

/// When a running lease becomes late, and when it last made progress.
#[derive(Clone, Copy, Debug)]
struct LeaseTimer {
    late_at: Duration,
    progressed_at: Duration,
}

/// Leases out ranges and chores. Times are measured from any fixed moment, on a clock that never goes back.
///
/// Invariant: each lease is in `leases`, in its worker's set, and among the holders of its range or chore.
#[derive(Debug)]
pub struct Scheduler {
    wavefronts: Vec<Wavefront>,
    /// Set while each worker has only one axis.
    axes: Option<axes::Axes>,
    chores: ChoreQueue,
    workers: BTreeMap<WorkerId, WorkerState>,
    leases: BTreeMap<LeaseId, ActiveLease>,
    last_lease: LeaseId,
    orders: Vec<Order>,
    next_watch: Duration,
    /// For each worker that vanished, the shards that were charged a loss for it. The losses are taken back if the same
    /// process rejoins.
    charged: BTreeMap<WorkerId, Vec<Shard>>,
    /// A shard that has reached [`MOST_LOSSES`].
    deadly: Option<Shard>,
}

impl Scheduler {
    /// A scheduler for empty tables that must reach these lengths.
    pub fn new(tables: &[(TableSpec, u64)]) -> Scheduler {
        Scheduler {
            wavefronts: tables.iter().map(|(spec, len)| Wavefront::new(spec.clone(), *len)).collect(),
            axes: None,
            chores: ChoreQueue::default(),
            workers: BTreeMap::new(),
            leases: BTreeMap::new(),
            last_lease: 0,
            orders: Vec::new(),
            next_watch: Duration::ZERO,
            charged: BTreeMap::new(),
            deadly: None,
        }
    }

    /// Adds a worker that is ready for work. If it is the `same_process` that left, only its connection was lost, and
    /// the losses charged to its shards are taken back.
    pub fn join(&mut self, now: Duration, worker: WorkerId, threads: u32, same_process: bool) {
        self.leave(now, worker, false);
        for shard in self.charged.remove(&worker).unwrap_or_default() {
            if same_process && let Some(losses) = self.losses_of(&shard) {
                *losses = Losses { count: losses.count.saturating_sub(1), retry_at: now };
            }
        }
        self.workers.insert(worker, WorkerState::new(now, threads.max(1) as usize, self.wavefronts.len()));
    }

    /// Removes a worker and frees its leases. If it `crashed`, each shard that it was running is charged a loss.
    pub fn leave(&mut self, now: Duration, worker: WorkerId, crashed: bool) {
        let Some(state) = self.workers.remove(&worker) else { return };
        self.orders.retain(|order| order.worker != worker);
        let running =
            state.leases.iter().filter_map(|&lease| self.release(lease)).filter(|active| active.timer.is_some());
        let shards: Vec<Shard> = running.map(|active| active.shard).collect();
        if crashed {
            for shard in shards.iter() {
                self.charge(now, shard);
            }
            self.charged.insert(worker, shards);
        }
    }

    /// Records that a worker has sent a message, and so is alive.
    pub fn hear(&mut self, now: Duration, worker: WorkerId) {
        if let Some(state) = self.workers.get_mut(&worker) {
            state.hear(now);
        }
    }

    /// A worker has done this many steps of a lease.
    pub(crate) fn note_steps(&mut self, now: Duration, worker: WorkerId, lease: LeaseId, steps: u64) {
        if let Some(active) =
            self.leases.get_mut(&lease).filter(|active| active.worker == worker && steps > active.steps)
        {
            active.steps = steps;
            if let Some(timer) = &mut active.timer {
                timer.progressed_at = now;
            }
        }
    }

    /// Whether a worker has sent nothing for so long that it has lost its leases.
    pub(crate) fn is_silent(&self, worker: WorkerId) -> bool {
        self.workers.get(&worker).is_some_and(|state| state.silent)
    }

    /// Whether a lease is still this worker's.
    pub(crate) fn is_held(&self, worker: WorkerId, lease: LeaseId) -> bool {
        self.leases.get(&lease).is_some_and(|active| active.worker == worker)
    }

    /// How many steps of a lease have been reported.
    pub(crate) fn steps_of(&self, lease: LeaseId) -> Option<u64> {
        self.leases.get(&lease).map(|active| active.steps)
    }

    /// A worker has been sent the first `len` entries of a table.
    pub fn set_replica(&mut self, worker: WorkerId, table: usize, len: u64) {
        if let Some(state) = self.workers.get_mut(&worker) {
            state.replicas[table] = len;
        }
    }

    /// How long a message to a worker and its answer take.
    pub fn set_round_trip(&mut self, worker: WorkerId, round_trip: Duration) {
        if let Some(state) = self.workers.get_mut(&worker) {
            state.round_trip = round_trip;
        }
    }

    /// A worker has reported on a lease after working on it for `busy`. The shard is leased again unless
    /// [`Scheduler::advance`] or [`Scheduler::remove_chore`] follows.
    pub fn finish(&mut self, now: Duration, worker: WorkerId, lease: LeaseId, busy: Duration) {
        if !self.is_held(worker, lease) {
            return;
        }
        let outrun = self.outrun_by(lease);
        let Some((active, state)) = self.release(lease).zip(self.workers.get_mut(&worker)) else { return };
        if !state.has_free_thread() {
            // It has more leases than threads, so the others may have been waiting for this one, not stalled.
            for other in &state.leases {
                if let Some(active) = self.leases.get_mut(other)
                    && let Some(timer) = &mut active.timer
                {
                    timer.progressed_at = now;
                }
            }
        }
        match active.shard {
            Shard::Range { table, .. } => {
                state.record_result(table, active.work, busy);
                self.wavefronts[table].deadline_factor = (0.8 * self.wavefronts[table].deadline_factor).max(1.0);
            }
            Shard::Chore(_) => state.record_result(self.wavefronts.len(), active.work, busy),
        }
        if let Some(laggard) = outrun {
            self.suspend_worker(now, laggard);
        }
    }

    /// A worker could not do a lease.
    pub fn fail(&mut self, now: Duration, worker: WorkerId, lease: LeaseId) {
        if self.is_held(worker, lease)
            && let Some(active) = self.release(lease)
        {
            self.charge(now, &active.shard);
            if let Some(state) = self.workers.get_mut(&worker) {
                state.suspend(now);
            }
        }
    }

    /// A table now has `frontier` entries. If that is fewer than before, all its ranges are revoked.
    pub fn advance(&mut self, now: Duration, table: usize, frontier: u64) {
        let wavefront = &mut self.wavefronts[table];
        let was_cut = frontier < std::mem::replace(&mut wavefront.frontier, frontier);
        wavefront.losses = Losses::default();
        let to_revoke = wavefront.leased.values().take_while(|leased_range| was_cut || leased_range.end <= frontier);
        to_revoke
            .flat_map(|leased_range| leased_range.holders.clone())
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|lease| self.revoke(lease));
        for lease in
            self.wavefronts[table].front().map(|(_, leased_range)| leased_range.holders.clone()).unwrap_or_default()
        {
            self.start_timer(now, lease);
        }
    }

    /// Queues a chore.
    pub fn add_chore(&mut self, chore: Chore) -> ChoreId {
        self.chores.add(chore)
    }

    /// A chore is done or no longer wanted. Any leases on it are revoked.
    pub fn remove_chore(&mut self, chore: ChoreId) {
        for lease in self.chores.remove(chore) {
            self.revoke(lease);
        }
    }

    /// Leases a chore again to a worker that has begun it, unless another worker holds it.
    pub(crate) fn reclaim(&mut self, now: Duration, worker: WorkerId, chore: ChoreId) {
        let free = self.chores.all.get(&chore).filter(|entry| entry.holders.is_empty());
        if free.zip(self.workers.get(&worker)).is_some_and(|(entry, state)| entry.suits(worker, state, true)) {
            self.grant(now, worker, Shard::Chore(chore));
        }
    }

    /// Revokes and grants leases, and returns what to tell the workers. Call it after events, and at least ten times a
    /// second.
    pub fn poll(&mut self, now: Duration) -> Vec<Order> {
        if now >= self.next_watch {
            self.next_watch = now + watch::INTERVAL;
            self.watch(now);
        }
        self.assign(now);
        std::mem::take(&mut self.orders)
    }

    /// The workers that hold ranges of a table, in the order in which they will resolve them. Some come up twice.
    pub fn resolvers(&self, table: usize) -> impl Iterator<Item = WorkerId> + '_ {
        self.wavefronts[table]
            .leased
            .values()
            .flat_map(|leased_range| &leased_range.holders)
            .map(|lease| self.leases[lease].worker)
    }

    /// A worker's recent speed with all its threads, in nominal cores.
    pub fn rate(&self, worker: WorkerId) -> Option<f64> {
        self.workers.get(&worker).map(|state| state.overall_rate.get() * state.threads as f64)
    }

    /// A shard that has killed or stalled every worker that it was given to, many times over.
    pub(crate) fn deadly_shard(&self) -> Option<&Shard> {
        self.deadly.as_ref()
    }

    fn losses_of(&mut self, shard: &Shard) -> Option<&mut Losses> {
        match shard {
            Shard::Range { table, range } => Some(&mut self.wavefronts[*table])
                .filter(|wavefront| range.end > wavefront.frontier)
                .map(|wavefront| &mut wavefront.losses),
            Shard::Chore(chore) => self.chores.all.get_mut(chore).map(|entry| &mut entry.losses),
        }
    }

    fn charge(&mut self, now: Duration, shard: &Shard) {
        if let Some(losses) = self.losses_of(shard) {
            losses.add(now);
            if losses.count == MOST_LOSSES {
                self.deadly = Some(shard.clone());
            }
        }
    }

    fn release(&mut self, lease: LeaseId) -> Option<ActiveLease> {
        let active = self.leases.remove(&lease)?;
        if let Some(state) = self.workers.get_mut(&active.worker) {
            state.leases.remove(&lease);
        }
        match &active.shard {
            Shard::Range { table, range } => {
                let leased = &mut self.wavefronts[*table].leased;
                if let Some(leased_range) = leased.get_mut(&range.start) {
                    leased_range.holders.retain(|&holder| holder != lease);
                }
                if leased.get(&range.start).is_some_and(|leased_range| leased_range.holders.is_empty()) {
                    leased.remove(&range.start);
                }
            }
            Shard::Chore(chore) => self.chores.release(*chore, lease),
        }
        Some(active)
    }

    fn revoke(&mut self, lease: LeaseId) {
        if let Some(active) = self.release(lease) {
            self.orders.push(Order { worker: active.worker, lease, shard: None });
        }
    }
}
