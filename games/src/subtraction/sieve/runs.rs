//! The sieve for a set with few runs of consecutive moves, such as `1,2`, `fibonacci`, `1-1000000` or `all`.
//!
//! A run of one move is applied by shifting whole words of the cold bitmap onto the hot bitmap. A longer run marks an
//! interval for each cold heap. The moves are never listed one by one, and no index is kept.

use std::ops::Range;

use crate::table::bits;
use crate::table::cold::ColdSet;
use crate::{Family, MoveSet};

/// Each run costs a few cycles for every 64 heaps. Beyond this many, sieving by classes is faster.
const MOST_RUNS: usize = 128;
/// How many cold heaps are processed between two checks for an interruption.
const POLL_EVERY: usize = 1 << 16;

pub(super) struct RunSieve {
    range: Range<u64>,
    /// The heap of bit 0, at or a little below the range.
    origin: u64,
    /// Bits outside the range are set.
    hot: Vec<u64>,
    runs: Vec<MoveRun>,
}

struct MoveRun {
    first: u64,
    last: u64,
    /// This run has been applied to the cold heaps below this.
    absorbed: u64,
    /// The bit of `hot` at which the last interval marked by this run ended.
    reach: u64,
}

/// The first and last move of each run below `end`, if they are few.
pub(super) fn few_runs(moves: &MoveSet, end: u64) -> Option<Vec<(u64, u64)>> {
    let runs: Vec<_> = match moves.runs() {
        Some(runs) => runs.iter().copied().take_while(|run| run.0 < end).take(MOST_RUNS + 1).collect(),
        None if moves.family() == Some(Family::All) => vec![(1, end)],
        None => moves.up_to(end).map(|length| (length, length)).take(MOST_RUNS + 1).collect(),
    };
    (runs.len() <= MOST_RUNS).then_some(runs)
}

impl RunSieve {
    /// The bitmap starts up to `skew` heaps before the range, which lets verification use different word boundaries.
    pub(super) fn new(runs: &[(u64, u64)], range: Range<u64>, skew: u64) -> RunSieve {
        let origin = range.start.saturating_sub(skew);
        let mut hot = vec![0; (range.end - origin).div_ceil(64) as usize];
        bits::fill(&mut hot, 0..range.start - origin);
        bits::fill(&mut hot, range.end - origin..u64::MAX);
        let run = |&(first, last): &(u64, u64)| MoveRun {
            first,
            last: last.min(range.end),
            absorbed: range.start.saturating_sub(last),
            reach: 0,
        };
        RunSieve { runs: runs.iter().map(run).collect(), range, origin, hot }
    }

    /// Marks the heaps that have a move to a cold heap below `known`, which is at most the start of the range.
    pub(super) fn absorb(&mut self, set: &ColdSet, known: u64, interrupted: &dyn Fn() -> bool) {
        for run in &mut self.runs {
            let sources = run.absorbed..known.min(self.range.end.saturating_sub(run.first));
            if sources.is_empty() {
                continue;
            }
            if interrupted() {
                return;
            }
            if run.first == run.last && set.is_dense() {
                let landing = sources.start + run.first - self.origin..sources.end + run.first - self.origin;
                shift_onto(&mut self.hot, landing, set, sources.start);
            } else {
                for (count, heap) in set.within(sources.clone()).enumerate() {
                    run.mark(&mut self.hot, self.origin, heap);
                    run.absorbed = heap + 1;
                    if self.origin + run.reach >= self.range.end {
                        break;
                    }
                    if (count + 1).is_multiple_of(POLL_EVERY) && interrupted() {
                        return;
                    }
                }
            }
            run.absorbed = sources.end;
        }
    }

    /// The cold heaps of the range, once all those before it are absorbed.
    pub(super) fn resolve(self) -> Vec<u64> {
        let RunSieve { range, origin, mut hot, mut runs } = self;
        // A move below 64 can connect two heaps in the same word, so such moves are applied one cold heap at a time.
        let mut short = [0];
        for run in &mut runs {
            bits::fill(&mut short, run.first..run.last + 1);
            (run.first, run.reach) = (run.first.max(64), 0);
        }
        runs.retain(|run| run.first <= run.last && run.first < range.end - range.start);
        let lone: Vec<u64> = runs.extract_if(.., |run| run.first == run.last).map(|run| run.first).collect();
        let mut carried = 0;
        for index in 0..hot.len() {
            let mut undecided = !(hot[index] | std::mem::take(&mut carried));
            let mut cold = 0;
            while undecided != 0 {
                let bit = undecided.trailing_zeros();
                cold |= 1 << bit;
                undecided &= !((short[0] | 1) << bit);
                carried |= short[0] >> 1 >> (63 - bit);
                for run in &mut runs {
                    run.mark(&mut hot, origin, origin + 64 * index as u64 + u64::from(bit));
                }
            }
            hot[index] = !cold;
            for &length in lone.iter().take_while(|_| cold != 0) {
                let marks = u128::from(cold) << (length % 64);
                for (word, marks) in hot.iter_mut().skip(index + (length / 64) as usize).zip([marks, marks >> 64]) {
                    *word |= marks as u64;
                }
            }
        }
        let mut found = Vec::with_capacity(bits::count_zeros(&hot));
        bits::zeros(&hot).for_each(|bit| found.push(origin + bit));
        found
    }
}

impl MoveRun {
    /// Marks the heaps that have a move of this run to `heap`. Calls must come in ascending order of `heap`.
    fn mark(&mut self, hot: &mut [u64], origin: u64, heap: u64) {
        let end = heap + self.last + 1 - origin;
        bits::fill(hot, (heap + self.first).saturating_sub(origin).max(self.reach)..end);
        self.reach = end;
    }
}

/// ORs the bits of a dense set, from heap `source` on, onto the bits `landing` of `hot`.
fn shift_onto(hot: &mut [u64], landing: Range<u64>, set: &ColdSet, source: u64) {
    // The heap of `set` that lines up with bit 0 of the first word written, plus 64 so that it is never negative.
    let under = source + 64 - landing.start % 64;
    let mut low = (under / 64).checked_sub(1).map_or(0, |index| set.word(index));
    for (index, next) in (landing.start / 64..landing.end.div_ceil(64)).zip(under / 64..) {
        let high = set.word(next);
        hot[index as usize] |= bits::straddle(low, high, (under % 64) as u32) & bits::part_of_word(index, &landing);
        low = high;
    }
}
