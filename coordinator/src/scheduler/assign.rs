//! Assigns shards to workers: first urgent chores, then each table's frontier range, then other work for the threads
//! that are still free.

use std::time::Duration;

use mexwave_proto::{LeaseId, WorkerId};

use super::wavefront::{LeasedRange, PoolStats};
use super::worker_state::WorkerState;
use super::{ActiveLease, LeaseTimer, Order, Scheduler, Shard};

/// A lease is late once it has taken this long plus twice its expected time.
const GRACE_SECONDS: f64 = 0.5;

impl Scheduler {
    pub(super) fn assign(&mut self, now: Duration) {
        let usable = self.usable(now);
        let pools: Vec<PoolStats> = (0..self.wavefronts.len()).map(|table| self.pool(table, &usable)).collect();
        let is_alone_on = |table: usize| pools[table].workers == 1;
        for &worker in &usable {
            while let Some(state) = self.workers.get(&worker).filter(|state| state.has_free_thread())
                && let Some(chore) = self.chores.next_for(now, worker, state, true, is_alone_on)
            {
                self.grant(now, worker, Shard::Chore(chore));
            }
        }
        let mut tables: Vec<usize> =
            (0..self.wavefronts.len()).filter(|&table| self.wavefronts[table].needs_resolver(now)).collect();
        tables.sort_by(|&a, &b| self.wavefronts[b].remaining().total_cmp(&self.wavefronts[a].remaining()));
        for table in tables {
            let can_spare = |worker: &WorkerId| {
                self.frontiers_held(*worker) + self.urgent_chores_held(*worker) < self.workers[worker].threads
            };
            if let Some(worker) = self.best_resolver(table, usable.iter().copied().filter(can_spare)) {
                let state = &self.workers[&worker];
                let range = self.wavefronts[table].next_range(state, state.rates[table].get(), pools[table]);
                self.grant(now, worker, Shard::Range { table, range });
            }
        }
        for &worker in &usable {
            while let Some(state) = self.workers.get(&worker).filter(|state| state.has_free_thread())
                && let Some(shard) = (self.chores.next_for(now, worker, state, false, is_alone_on).map(Shard::Chore))
                    .or_else(|| self.range_ahead(state, &pools))
            {
                self.grant(now, worker, shard);
            }
        }
    }

    /// The workers that are neither silent nor suspended, or if there are none, all that are not silent.
    pub(super) fn usable(&self, now: Duration) -> Vec<WorkerId> {
        let those = |test: &dyn Fn(&WorkerState) -> bool| -> Vec<WorkerId> {
            self.workers.iter().filter(|(_, state)| test(state)).map(|(&worker, _)| worker).collect()
        };
        let good = those(&|state| state.is_available(now));
        if good.is_empty() { those(&|state| !state.silent) } else { good }
    }

    fn pool(&self, table: usize, workers: &[WorkerId]) -> PoolStats {
        let workers =
            workers.iter().map(|worker| &self.workers[worker]).filter(|state| state.excluded_table != Some(table));
        let count = workers.clone().count();
        let threads: usize = workers.clone().map(|state| state.threads).sum();
        let leases: usize = workers.clone().map(|state| state.leases.len()).sum();
        let rate: f64 = workers.map(|state| state.leases.len() as f64 * state.rates[table].get()).sum();
        PoolStats { workers: count, threads, rate: rate / leases.max(1) as f64 }
    }

    fn frontiers_held(&self, worker: WorkerId) -> usize {
        let holders = self
            .wavefronts
            .iter()
            .filter_map(|wavefront| wavefront.front())
            .flat_map(|(_, leased_range)| &leased_range.holders);
        holders.filter(|lease| self.leases[lease].worker == worker).count()
    }

    fn urgent_chores_held(&self, worker: WorkerId) -> usize {
        let is_urgent = |lease: &&LeaseId| match self.leases[*lease].shard {
            Shard::Chore(chore) => self.chores.all[&chore].chore.is_urgent,
            Shard::Range { .. } => false,
        };
        self.workers[&worker].leases.iter().filter(is_urgent).count()
    }

    /// Picks a worker for a table's frontier range, among those whose replica has caught up. It prefers one with a free
    /// thread, then one with a range that is still waiting for a frontier, then the fastest.
    pub(super) fn best_resolver(&self, table: usize, among: impl Iterator<Item = WorkerId>) -> Option<WorkerId> {
        let merit = |worker: &WorkerId| {
            let state = &self.workers[worker];
            let is_waiting = state.leases.iter().any(|lease| self.leases[lease].timer.is_none());
            (state.has_free_thread(), is_waiting, state.rates[table].get().to_bits())
        };
        among.filter(|worker| self.wavefronts[table].is_caught_up(table, &self.workers[worker])).max_by_key(merit)
    }

    /// Picks a range beyond a frontier, from the table with the most work left per leased range.
    fn range_ahead(&self, state: &WorkerState, pools: &[PoolStats]) -> Option<Shard> {
        let offers =
            self.wavefronts.iter().enumerate().filter(|(table, wavefront)| wavefront.is_caught_up(*table, state));
        let offers = offers.filter_map(|(table, wavefront)| {
            let range = wavefront.range_ahead(state, state.rates[table].get(), pools[table])?;
            Some((wavefront.remaining() / wavefront.leased.len() as f64, Shard::Range { table, range }))
        });
        offers.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, shard)| shard)
    }

    pub(super) fn grant(&mut self, now: Duration, worker: WorkerId, shard: Shard) {
        self.last_lease += 1;
        let lease = self.last_lease;
        let (work, can_run) = match &shard {
            Shard::Range { table, range } => {
                let wavefront = &mut self.wavefronts[*table];
                wavefront
                    .leased
                    .entry(range.start)
                    .or_insert(LeasedRange { end: range.end, holders: Vec::new() })
                    .holders
                    .push(lease);
                (wavefront.cost.work(range.clone()), range.start <= wavefront.frontier)
            }
            Shard::Chore(chore) => {
                self.chores.hold(*chore, lease);
                (self.chores.all[chore].chore.work, true)
            }
        };
        if let Some(state) = self.workers.get_mut(&worker) {
            state.leases.insert(lease);
        }
        self.leases.insert(lease, ActiveLease { worker, shard: shard.clone(), work, steps: 0, timer: None });
        self.orders.push(Order { worker, lease, shard: Some(shard) });
        if can_run {
            self.start_timer(now, lease);
        }
    }

    pub(super) fn start_timer(&mut self, now: Duration, lease: LeaseId) {
        let Some(active) = self.leases.get_mut(&lease) else { return };
        let state = &self.workers[&active.worker];
        let (rate, deadline_factor) = match active.shard {
            Shard::Range { table, .. } => (state.rates[table], self.wavefronts[table].deadline_factor),
            Shard::Chore(_) => (state.rates[self.wavefronts.len()], 1.0),
        };
        let allowed =
            Duration::from_secs_f64(((GRACE_SECONDS + 2.0 * active.work / rate.get()) * deadline_factor).min(1e6));
        active.timer.get_or_insert(LeaseTimer { late_at: now + allowed + 2 * state.round_trip, progressed_at: now });
    }
}
