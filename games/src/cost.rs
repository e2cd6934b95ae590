//! A model of how long work takes. It is used to size the ranges given to workers, and for time estimates. No result
//! depends on it.

use std::ops::Range;

use crate::MoveSet;

/// Sample points for each doubling of the position. The cost per position is taken as constant between two samples.
const SAMPLES_PER_DOUBLING: u64 = 8;
/// A short range is lengthened to amortise its set-up, but only to its start position divided by this.
const MIN_RANGE_DIVISOR: u64 = 128;
/// The fixed cost of resolving a position, as an equivalent number of moves. This work cannot be done ahead of time.
const FIXED_COST_IN_MOVES: f64 = 150.0;

/// The estimated work in any range of a table, in nominal seconds: seconds on one recent core with AVX-512.
///
/// The work at a position grows with the number of legal moves there, so for squares the total grows as N^1.5.
#[derive(Clone, Debug)]
pub struct Cost {
    /// Sampled positions, each with the total work of all the positions before it.
    curve: Vec<(u64, f64)>,
    /// The shortest efficient range. Every range visits every move once, and in a shorter range that set-up dominates.
    efficient_len: u64,
    /// A longer range would take too much memory.
    max_len: u64,
    moves: MoveSet,
    parameters: CostParameters,
}

/// The constants of the cost model that differ from one solver to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CostParameters {
    /// The seconds that the reference code takes for one move from one position.
    pub reference_pair_seconds: f64,
    /// The bytes per position and legal move that a solver holds while it waits for the table to reach its range.
    pub waiting_bytes_per_move: f64,
    /// The shortest range that is worth handing to another worker.
    pub shortest_shared_range: u64,
    /// What the moves shorter than two ranges cost late in a table, as a fraction of what they cost near the table's
    /// start. [`Cost::serial_work_by_range`] scales its estimate by this.
    pub short_move_cost_factor: f64,
    /// The share of any range's work that is serial, however short the range is.
    pub least_serial_share: f64,
}

impl Cost {
    /// The cost of the first `len` positions. `nanoseconds(position, number of legal moves)` is the cost of one.
    pub(crate) fn sample(
        moves: &MoveSet,
        len: u64,
        parameters: CostParameters,
        nanoseconds: impl Fn(f64, f64) -> f64,
    ) -> Cost {
        let mut curve = vec![(0, 0.0)];
        let mut start = 0;
        let mut work = 0.0;
        while start < len {
            let step = (start / SAMPLES_PER_DOUBLING).clamp(1, len - start);
            let middle = start + step / 2;
            work += step as f64 * nanoseconds(middle as f64, moves.about_how_many(middle)) * 1e-9;
            start += step;
            curve.push((start, work));
        }
        Cost { curve, efficient_len: 1, max_len: u64::MAX, moves: moves.clone(), parameters }
    }

    /// Sets the bounds on the length of the ranges that [`Cost::end_of`] chooses.
    pub(crate) fn with_range_limits(self, efficient_len: u64, max_len: u64) -> Cost {
        Cost { efficient_len, max_len, ..self }
    }

    /// The seconds that [`reference::entry`](crate::reference::entry) takes at a position.
    pub fn reference_seconds(&self, position: u64) -> f64 {
        self.parameters.reference_pair_seconds * self.moves.about_how_many(position)
    }

    /// The bytes per position that a solver for a range from `start` holds while it waits for the table to reach that
    /// range. It is 0 if they are negligible.
    pub fn waiting_bytes(&self, start: u64) -> f64 {
        let each = self.parameters.waiting_bytes_per_move;
        if each > 0.0 { (each * self.moves.about_how_many(start)).clamp(1.0, 8192.0) } else { 0.0 }
    }

    /// The fraction of a range's work that cannot be done in parallel with the range before it: the moves that lead
    /// into either of the two.
    pub fn serial_share(&self, range: Range<u64>) -> f64 {
        let effort = |reach: u64| self.moves.about_how_many(reach.min(range.end)) + FIXED_COST_IN_MOVES;
        let share = effort(range.end.saturating_sub(range.start).saturating_mul(2)) / effort(range.end);
        share.max(self.parameters.least_serial_share)
    }

    /// Candidate range lengths for a large cluster, each with the serial work in one such range: the work that must
    /// wait for the range before it.
    ///
    /// The serial work is in the moves shorter than two ranges, so it is estimated from the table's second range.
    pub fn serial_work_by_range(&self) -> impl Iterator<Item = (u64, f64)> + '_ {
        let lengths = (0..7).map(|doublings| self.parameters.shortest_shared_range << doublings);
        let len = self.curve.last().map_or(0, |point| point.0);
        let with_work = move |range: u64| {
            let least = self.parameters.least_serial_share * self.work(len - range..len);
            (range, least.max(self.parameters.short_move_cost_factor * self.work(range..2 * range)))
        };
        lengths.filter(move |range| 2 * range <= len).map(with_work)
    }

    /// The work in a range. Positions past the end cost nothing.
    pub fn work(&self, range: Range<u64>) -> f64 {
        (self.work_before(range.end) - self.work_before(range.start)).max(0.0)
    }

    /// The end of the range from `start` that takes `work` seconds. The range is not empty, unless no position is left.
    ///
    /// The range is lengthened if it would be mostly set-up, and shortened if it would take too much memory.
    pub fn end_of(&self, start: u64, work: f64) -> u64 {
        let len = self.curve.last().map_or(0, |point| point.0);
        let goal = self.work_before(start) + work;
        let after = self.curve.partition_point(|point| point.1 <= goal).max(1);
        let end = match self.curve.get(after - 1..=after) {
            Some(&[(left, low), (right, high)]) => left + ((right - left) as f64 * (goal - low) / (high - low)) as u64,
            _ => len,
        };
        let shortest = (start / MIN_RANGE_DIVISOR).clamp(1, self.efficient_len);
        start.saturating_add(end.saturating_sub(start).max(shortest).min(self.max_len)).min(len)
    }

    fn work_before(&self, position: u64) -> f64 {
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
