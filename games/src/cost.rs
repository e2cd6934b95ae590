//! A model of how long work takes, for sizing shards and for estimates. No result depends on it.

use std::ops::Range;

use crate::MoveSet;

/// Sample points for each doubling of the position. The cost of a position is taken as constant between two.
const SAMPLES_PER_DOUBLING: u64 = 8;
/// A range is lengthened to spread its set-up, but to no more than this fraction of the positions before it.
const SHORTEST_SHARE: u64 = 128;
/// Resolving a position has a fixed cost, about that of this many moves, which absorbing cannot take over.
const FIXED_COST_IN_MOVES: f64 = 150.0;

/// The work in any range of a table, in nominal seconds: those of one recent core with AVX-512.
///
/// The work at a position grows with the number of legal moves there, so for squares the total grows as N^1.5.
#[derive(Clone, Debug)]
pub struct Cost {
    /// Positions, each with the work that lies before it.
    curve: Vec<(u64, f64)>,
    /// Every range visits every move once. In a range shorter than this, that outweighs the work on the curve.
    efficient: u64,
    /// A longer range would take too much memory.
    longest: u64,
    moves: MoveSet,
    sharing: Sharing,
}

/// What a game's tables cost to share among workers and to spot-check.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sharing {
    /// What the reference code takes for one pair of a position and a move.
    pub reference_pair_seconds: f64,
    /// The memory that a position takes for each legal move, while its range waits for the frontier.
    pub waiting_bytes_per_move: f64,
    /// The shortest range that is worth handing to another worker.
    pub shortest_shared_range: u64,
    /// Late in a table, the shortest moves cost this share of what they do at its start.
    pub nearest_moves_discount: f64,
}

impl Cost {
    /// The cost of the first `len` positions, given the nanoseconds that one takes by its place and its legal moves.
    pub(crate) fn sample(moves: &MoveSet, len: u64, sharing: Sharing, nanoseconds: impl Fn(f64, f64) -> f64) -> Cost {
        let mut curve = vec![(0, 0.0)];
        let (mut start, mut work) = (0, 0.0);
        while start < len {
            let step = (start / SAMPLES_PER_DOUBLING).clamp(1, len - start);
            let middle = start + step / 2;
            work += step as f64 * nanoseconds(middle as f64, moves.about_how_many(middle)) * 1e-9;
            start += step;
            curve.push((start, work));
        }
        Cost { curve, efficient: 1, longest: u64::MAX, moves: moves.clone(), sharing }
    }

    /// Keeps ranges at least `efficient` long where the table is long enough, and at most `longest`.
    pub(crate) fn with_ranges(self, efficient: u64, longest: u64) -> Cost {
        Cost { efficient, longest, ..self }
    }

    /// The seconds that [`reference::entry`](crate::reference::entry) takes at a position.
    pub fn reference_seconds(&self, position: u64) -> f64 {
        self.sharing.reference_pair_seconds * self.moves.about_how_many(position)
    }

    /// The bytes that each position of a range from `start` takes while it waits for the frontier; 0 if they are few.
    pub fn waiting_bytes(&self, start: u64) -> f64 {
        let each = self.sharing.waiting_bytes_per_move;
        if each > 0.0 { (each * self.moves.about_how_many(start)).clamp(1.0, 8192.0) } else { 0.0 }
    }

    /// The share of a range's work that must wait for the frontier: the pairs that start in it or in the range before.
    pub fn serial_share(&self, range: Range<u64>) -> f64 {
        let effort = |reach: u64| self.moves.about_how_many(reach.min(range.end)) + FIXED_COST_IN_MOVES;
        effort(range.end.saturating_sub(range.start).saturating_mul(2)) / effort(range.end)
    }

    /// Some lengths that ranges could have on a large cluster, each with the work that the frontier then waits for.
    ///
    /// That work is in the moves that start in a range or the one before, so it is about that of the table's second range.
    pub fn serial_work_by_range(&self) -> impl Iterator<Item = (u64, f64)> + '_ {
        let lengths = (0..7).map(|doublings| self.sharing.shortest_shared_range << doublings);
        let len = self.curve.last().map_or(0, |point| point.0);
        let with_work = |range| (range, self.sharing.nearest_moves_discount * self.work(range..2 * range));
        lengths.filter(move |range| 2 * range <= len).map(with_work)
    }

    /// The work in a range. Positions past the end cost nothing.
    pub fn work(&self, range: Range<u64>) -> f64 {
        (self.before(range.end) - self.before(range.start)).max(0.0)
    }

    /// The end of the range from `start` that holds `work`. It has at least one position, unless none is left.
    ///
    /// It holds more where so short a range would be mostly set-up, and less where its cold heaps would crowd memory.
    pub fn end_of(&self, start: u64, work: f64) -> u64 {
        let len = self.curve.last().map_or(0, |point| point.0);
        let goal = self.before(start) + work;
        let after = self.curve.partition_point(|point| point.1 <= goal).max(1);
        let end = match self.curve.get(after - 1..=after) {
            Some(&[(left, low), (right, high)]) => left + ((right - left) as f64 * (goal - low) / (high - low)) as u64,
            _ => len,
        };
        let shortest = (start / SHORTEST_SHARE).clamp(1, self.efficient);
        start.saturating_add(end.saturating_sub(start).max(shortest).min(self.longest)).min(len)
    }

    fn before(&self, position: u64) -> f64 {
        let after = self.curve.partition_point(|point| point.0 <= position);
        let (left, low) = self.curve[after - 1];
        let Some(&(right, high)) = self.curve.get(after) else { return low };
        low + (high - low) * (position - left) as f64 / (right - left) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{TableKind, TableSpec};

    #[test]
    fn work_grows_as_the_power_one_and_a_half_and_can_be_cut_to_size() {
        let cost = Cost::of_table(&TableSpec { kind: TableKind::Strip, moves: MoveSet::SQUARES }, 4_000_000_000);
        assert!((7.8..8.1).contains(&(cost.work(0..4_000_000_000) / cost.work(0..1_000_000_000))));
        let end = cost.end_of(1_000_000, 0.25);
        assert!((0.249..0.251).contains(&cost.work(1_000_000..end)));
        assert_eq!(cost.end_of(7, 0.0), 8);
        assert_eq!(cost.end_of(7, f64::INFINITY), 4_000_000_000);
    }
}
