//! Gives each worker of a large cluster one axis of the board: it computes, counts and holds only that table. That
//! halves what each is sent, and its memory.

use mexwave_games::{Cost, TableKind};
use mexwave_proto::WorkerId;

use super::{Scheduler, Shard};

/// The axes are shared out from this many workers on. With fewer, whole workers divide too unevenly.
const SHARED_FROM: usize = 8;
/// An axis keeps at least this many, so that one can confirm another's results. With too few for that, all workers get
/// both axes again.
const LEAST_PER_AXIS: usize = 2;
/// The axes are shared only if neither has more than this many times the other's work left. A worker changes its axis,
/// which costs a whole table, only if the threads of one have this many times as much to do as those of the other.
const MOST_IMBALANCE: f64 = 2.5;

/// The two strip tables, each with the work that it had left when they were shared out.
pub(super) type Axes = [(usize, f64); 2];

impl Scheduler {
    /// Whether a worker needs a replica of this table.
    pub fn needs(&self, worker: WorkerId, table: usize) -> bool {
        self.workers.get(&worker).is_none_or(|state| state.excluded_table != Some(table))
    }

    /// Gives each new worker an axis, if there are enough workers, and keeps the two sides in balance.
    pub(crate) fn share_axes(&mut self) {
        let mut heard: Vec<WorkerId> =
            self.workers.iter().filter(|(_, state)| !state.silent).map(|(&id, _)| id).collect();
        if heard.len() < 2 * LEAST_PER_AXIS {
            self.axes = None;
            return self.workers.values_mut().for_each(|state| state.excluded_table = None);
        }
        if self.axes.is_none() && heard.len() >= SHARED_FROM {
            self.axes = self.axes_worth_sharing();
        }
        let Some(axes) = self.axes else { return };
        // Those that have most of the first table, compared with the second, are the first to be given it.
        let lead = |id: &WorkerId| axes.map(|(table, _)| i128::from(self.workers[id].replicas[table]));
        heard.sort_by_key(|id| lead(id)[1] - lead(id)[0]);
        loop {
            let is_on = |side: usize, id: &WorkerId| self.workers[id].excluded_table == Some(axes[1 - side].0);
            let on = |side: usize| heard.iter().filter(move |id| is_on(side, id));
            let threads = [0, 1].map(|side| on(side).map(|id| self.workers[id].threads as f64).sum::<f64>());
            let load = |side: usize, added: f64| axes[side].1 / (threads[side] + added);
            let short = (0..2).find(|&side| on(side).count() < LEAST_PER_AXIS);
            let side = short.unwrap_or(usize::from(load(1, 0.0) > load(0, 0.0)));
            let nearest = |test: &dyn Fn(&&WorkerId) -> bool| {
                if side == 0 { heard.iter().find(test) } else { heard.iter().rfind(test) }
            };
            let is_worth_moving = |id: &&WorkerId| {
                let moved = self.workers[*id].threads as f64;
                let helps =
                    load(side, 0.0) > MOST_IMBALANCE * load(1 - side, 0.0) && load(1 - side, -moved) < load(side, 0.0);
                is_on(1 - side, id) && on(1 - side).count() > LEAST_PER_AXIS && (short.is_some() || helps)
            };
            let Some(&worker) =
                nearest(&|id| self.workers[*id].excluded_table.is_none()).or_else(|| nearest(&is_worth_moving))
            else {
                return;
            };
            self.exclude(worker, axes[1 - side].0);
        }
    }

    fn axes_worth_sharing(&self) -> Option<Axes> {
        let strips =
            self.wavefronts.iter().enumerate().filter(|(_, wavefront)| wavefront.spec.kind == TableKind::Strip);
        let work = strips.map(|(table, wavefront)| {
            (
                table,
                wavefront.remaining() + Cost::of_counting(&wavefront.spec.moves, wavefront.len).work(0..wavefront.len),
            )
        });
        let axes: Axes = work.collect::<Vec<_>>().try_into().ok()?;
        (axes[0].1.max(axes[1].1) <= MOST_IMBALANCE * axes[0].1.min(axes[1].1)).then_some(axes)
    }

    /// Relieves a worker of one table, in place of any other, and revokes its leases on it.
    fn exclude(&mut self, worker: WorkerId, excluded: usize) {
        let Some(state) = self.workers.get_mut(&worker) else { return };
        state.excluded_table = Some(excluded);
        let reads_it = |shard: &Shard| match shard {
            Shard::Range { table, .. } => *table == excluded,
            Shard::Chore(chore) => self.chores.all.get(chore).is_some_and(|entry| entry.chore.table == excluded),
        };
        let leases: Vec<_> = state.leases.iter().copied().filter(|lease| reads_it(&self.leases[lease].shard)).collect();
        for lease in leases {
            self.revoke(lease);
        }
    }
}
