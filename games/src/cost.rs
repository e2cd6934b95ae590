//! A model of how long work takes, for sizing shards and for estimates. No result depends on it.

use std::ops::Range;

use crate::{Kernel, MoveSet, TableKind, TableSpec, solve_table};

/// Sample points for each doubling of the position. The cost of a position is taken as constant between two.
const SAMPLES_PER_DOUBLING: u64 = 8;
/// A range is lengthened to spread its set-up, but to no more than this fraction of the positions before it.
const SHORTEST_SHARE: u64 = 128;
/// A move set is dense if it has this many times as many moves as there are squares.
const DENSE: f64 = 30.0;
/// The cold heaps that one range should hold at most, since a slice lists each in 8 bytes.
const MOST_COLD_HEAPS: f64 = (1 << 20) as f64;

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
}

impl Cost {
    /// The cost of filling the first `len` entries of a table.
    pub fn of_table(spec: &TableSpec, len: u64) -> Cost {
        let moves = &spec.moves;
        match spec.kind {
            TableKind::Strip => Cost::sample(moves, len, 1, |_, moves| 30.0 + 0.04 * moves),
            // More moves make larger values, and a search from 0 marks every page below its value.
            TableKind::Nim => Cost::sample(moves, len, 1, |_, moves| 20.0 + (moves / 17e3).clamp(0.06, 0.28) * moves),
            TableKind::Cold => {
                let share = Census::take(moves, len).share();
                // Sets much denser than the squares have few cold heaps, or are ORed as bitmaps, so there a heap costs the
                // same however far the table goes.
                let is_dense = moves.about_how_many(len) > DENSE * (len as f64).sqrt();
                let marks = |position: f64, moves: f64| if is_dense { 0.0 } else { moves.min(position.sqrt()) };
                let heap = |position: f64, moves: f64| 2.0 + 6.0 * share + 8e-5 * marks(position, moves);
                let cost = Cost::sample(moves, len, spec.kind.longest_slice(), heap);
                Cost { longest: (MOST_COLD_HEAPS / share) as u64, ..cost }
            }
        }
    }

    /// The cost of counting the pairs that end at the first `len` positions of one side of a board.
    pub fn of_counting(moves: &MoveSet, len: u64) -> Cost {
        // More moves make larger values, and with them more changes to count.
        Cost::sample(moves, len, 200_000, |_, moves| 0.2 + (0.035 + 3e-6 * moves).min(0.5) * moves)
    }

    fn sample(moves: &MoveSet, len: u64, efficient: u64, nanoseconds: impl Fn(f64, f64) -> f64) -> Cost {
        let mut curve = vec![(0, 0.0)];
        let (mut start, mut work) = (0, 0.0);
        while start < len {
            let step = (start / SAMPLES_PER_DOUBLING).clamp(1, len - start);
            let middle = start + step / 2;
            work += step as f64 * nanoseconds(middle as f64, moves.about_how_many(middle)) * 1e-9;
            start += step;
            curve.push((start, work));
        }
        Cost { curve, efficient, longest: u64::MAX }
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

impl TableSpec {
    /// Roughly how many bytes the first `len` entries take when they are encoded, as on disk.
    pub fn about_stored_bytes(&self, len: u64) -> f64 {
        if self.kind != TableKind::Cold {
            return 2.0 * len as f64;
        }
        let share = about_how_many_cold(&self.moves, len) / len.max(1) as f64;
        // A cold heap is the gap before it, in digits of 7 bits; but never more than a bit for each heap is needed.
        (share * (0.5 - share.log2() / 7.0).max(1.0)).min(0.125) * len as f64
    }
}

/// Roughly how many of the first `len` heaps are cold; at least one.
pub(crate) fn about_how_many_cold(moves: &MoveSet, len: u64) -> f64 {
    let Census { heaps, cold, power } = Census::take(moves, len);
    // Past the longest move the cold heaps thin out no further.
    let longest = moves.runs().and_then(<[_]>::last).map_or(u64::MAX, |run| run.1);
    let thinning = (longest.min(len) as f64).max(heaps);
    (cold * (thinning / heaps).powf(power) * len as f64 / thinning).max(1.0)
}

/// The cold heaps at the start of a table. The number of moves does not foretell them: a sixth of all heaps are cold
/// for the primes, and almost none for the primes less one.
struct Census {
    heaps: f64,
    cold: f64,
    /// Their number grows as this power of the heaps.
    power: f64,
}

impl Census {
    /// Solves a small part of a table of `len` heaps, in about a millisecond at most.
    fn take(moves: &MoveSet, len: u64) -> Census {
        let heaps = (len / 256).clamp(1 << 10, 1 << 16);
        let table = solve_table(Kernel::best(), TableSpec { kind: TableKind::Cold, moves: moves.clone() }, heaps);
        let count = |end: u64| table.as_ref().map_or(end, |table| table.cold_heaps(0..end).count() as u64) as f64;
        let cold = count(heaps);
        Census { heaps: heaps as f64, cold, power: (cold / count(heaps / 16)).log(16.0).min(1.0) }
    }

    fn share(&self) -> f64 {
        self.cold / self.heaps
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Family;

    #[test]
    fn work_grows_as_the_power_one_and_a_half_and_can_be_cut_to_size() {
        let cost = Cost::of_table(&TableSpec { kind: TableKind::Strip, moves: MoveSet::SQUARES }, 4_000_000_000);
        assert!((7.8..8.1).contains(&(cost.work(0..4_000_000_000) / cost.work(0..1_000_000_000))));
        let end = cost.end_of(1_000_000, 0.25);
        assert!((0.249..0.251).contains(&cost.work(1_000_000..end)));
        assert_eq!(cost.end_of(7, 0.0), 8);
        assert_eq!(cost.end_of(7, f64::INFINITY), 4_000_000_000);
    }

    #[test]
    fn a_range_of_heaps_is_neither_mostly_set_up_nor_too_full() {
        let cost = |moves| Cost::of_table(&TableSpec { kind: TableKind::Cold, moves }, 1 << 40);
        assert_eq!(cost(MoveSet::SQUARES).end_of(1 << 36, 0.001), (1 << 36) + (1 << 24));
        assert_eq!(cost(MoveSet::SQUARES).end_of((1 << 40) - 5, 0.001), 1 << 40);
        let no_legal_move = MoveSet::from_moves([1 << 50]).unwrap();
        assert_eq!(cost(no_legal_move).end_of(1 << 36, 100.0), (1 << 36) + (1 << 20));
    }

    #[test]
    fn cold_heaps_are_foretold_within_a_factor_of_two() {
        let families = [Family::Squares, Family::Triangular, Family::Cubes, Family::Fibonacci, Family::All];
        let lists = [1..=2, 1..=100_000, 1 << 50..=1 << 50].map(|run| MoveSet::from_runs([run]).unwrap());
        for moves in families.map(MoveSet::from).into_iter().chain(lists) {
            let (len, spec) = (1 << 22, TableSpec { kind: TableKind::Cold, moves: moves.clone() });
            let cold = solve_table(Kernel::best(), spec, len).unwrap().cold_heaps(0..len).count();
            let ratio = about_how_many_cold(&moves, len) / cold as f64;
            assert!((0.5..2.0).contains(&ratio), "{moves}: {ratio}");
        }
    }
}
