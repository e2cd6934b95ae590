//! Noticing workers that are silent, stuck or late.

use std::time::Duration;

use mexwave_proto::{LeaseId, WorkerId};

use super::{Scheduler, Shard};

/// How often the leases are looked over.
pub(super) const INTERVAL: Duration = Duration::from_millis(50);
/// A lease that could run and has made no progress for this long is revoked. The limit doubles with each loss that its
/// shard is charged.
const STALL: Duration = Duration::from_secs(20);
const MOST_DEADLINE_FACTOR: f64 = 64.0;

impl Scheduler {
    pub(super) fn watch(&mut self, now: Duration) {
        let mut to_revoke = Vec::new();
        for state in self.workers.values_mut().filter(|state| state.is_overdue(now)) {
            state.silent = true;
            to_revoke.extend(state.leases.iter().copied());
        }
        for lease in to_revoke {
            self.revoke(lease);
        }
        self.share_axes();

        let running = self.leases.iter().filter_map(|(&lease, active)| Some((lease, active, active.timer?)));
        let suspects = running.filter(|(_, _, timer)| now > timer.late_at || now > timer.progressed_at + STALL);
        let suspects: Vec<_> =
            suspects.map(|(lease, active, timer)| (lease, active.worker, active.shard.clone(), timer)).collect();
        for (lease, worker, shard, timer) in suspects {
            let losses = self.losses_of(&shard).map_or(0, |losses| losses.count);
            if now > timer.progressed_at + STALL * (1 << losses) {
                self.revoke(lease);
                self.charge(now, &shard);
                self.suspend_worker(now, worker);
            } else if now > timer.late_at && self.holders(&shard) == [lease] {
                self.race(now, worker, shard);
            }
        }
    }

    fn holders(&self, shard: &Shard) -> &[LeaseId] {
        match shard {
            Shard::Range { table, range } => {
                self.wavefronts[*table].leased.get(&range.start).map_or(&[], |leased_range| &leased_range.holders)
            }
            Shard::Chore(chore) => self.chores.all.get(chore).map_or(&[], |entry| &entry.holders),
        }
    }

    /// Gives a late shard to one more worker: any, for a frontier, but only an idle one for a chore.
    fn race(&mut self, now: Duration, laggard: WorkerId, shard: Shard) {
        let mut others = self.usable(now).into_iter().filter(|&worker| worker != laggard);
        let rival = match shard {
            Shard::Range { table, .. } => self.best_resolver(table, others).inspect(|_| {
                self.wavefronts[table].deadline_factor =
                    MOST_DEADLINE_FACTOR.min(2.0 * self.wavefronts[table].deadline_factor);
            }),
            Shard::Chore(chore) => others.find(|worker| {
                let state = &self.workers[worker];
                state.has_free_thread() && self.chores.all[&chore].suits(*worker, state, false)
            }),
        };
        if let Some(rival) = rival {
            self.grant(now, rival, shard);
        }
    }

    /// If this is the second lease on a late shard, the worker that holds the first.
    pub(super) fn outrun_by(&self, lease: LeaseId) -> Option<WorkerId> {
        let first = self.holders(&self.leases.get(&lease)?.shard).first().filter(|&&first| first != lease)?;
        Some(self.leases[first].worker)
    }

    /// Suspends a worker for a while, and revokes its ranges, each of which would hold up the frontier in turn.
    pub(super) fn suspend_worker(&mut self, now: Duration, worker: WorkerId) {
        let Some(state) = self.workers.get_mut(&worker) else { return };
        state.suspend(now);
        let ranges = state.leases.iter().filter(|lease| matches!(self.leases[lease].shard, Shard::Range { .. }));
        for lease in ranges.copied().collect::<Vec<_>>() {
            self.revoke(lease);
        }
    }
}
