//! What a finished job found.

use std::collections::BTreeSet;
use std::ops::Range;

use mexwave_games::{Axis, Board, Digest, Job, Merge};
use mexwave_proto::{Timeline, WorkerStatus};
use serde::{Deserialize, Serialize};

/// The merged results of a job, apart from the tables' entries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The digest of each of [`Job::tables`](mexwave_games::Job::tables), at the length that the job needs.
    pub digests: Vec<Digest>,
    /// For a job with a board, its counts.
    pub flip: Option<FlipOutcome>,
    /// Whether a second computation confirmed every entry and count.
    pub double_checked: bool,
    /// The kernels that first computed the entries and counts, in this job or an earlier one, as far as is known.
    #[serde(default)]
    pub kernels: BTreeSet<String>,
    /// How many entries and blocks of counts the reference code confirmed.
    pub spot_checks: u64,
    /// The time spent, over all resumptions.
    pub seconds: f64,
    /// Everyone who took part.
    pub workers: Vec<WorkerStatus>,
    /// Its dates and effort, unless it was begun by release 0.1.0.
    #[serde(default)]
    pub timeline: Option<Timeline>,
    /// The release that merged it, unless that was 0.1.0.
    #[serde(default)]
    pub(crate) version: Option<String>,
}

impl Outcome {
    /// What is wrong with the way in which the counts of its job's board add up, if anything.
    pub fn inconsistency(&self, job: &Job) -> Option<&'static str> {
        self.flip.as_ref()?.inconsistency(job.board.as_ref()?)
    }

    /// Whether it may rest on a false zero, for which see `Counted::may_be_skipped`. Later releases count such a shard
    /// again before they merge.
    pub(crate) fn may_have_skipped_counts(&self) -> bool {
        let may_be_skipped = |flip: &FlipOutcome| {
            flip.shards.iter().any(|shard| {
                let target = |&(width, height): &(u16, u16)| [width, height][shard.axis as usize];
                flip.pairs.iter().all(|pair| target(pair) >= 1 << 14) && shard.counts.iter().all(|&count| count == 0)
            })
        };
        let is_unconfirmed_avx512 = self.kernels.contains("avx512") && !self.double_checked;
        self.version.is_none() && is_unconfirmed_avx512 && self.flip.as_ref().is_some_and(may_be_skipped)
    }
}

/// How the number of winning first moves was put together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlipOutcome {
    /// The answer.
    pub winning_move_count: u128,
    /// The nim-value of the all-white board.
    pub board_value: u16,
    /// The pairs of changes that win, as [`Factors::pairs`](mexwave_games::Factors::pairs) gives them.
    pub pairs: Vec<(u16, u16)>,
    /// The width's shards in order, then the height's. With no pairs there are none.
    pub shards: Vec<CountShard>,
}

impl FlipOutcome {
    /// The shards' counts, added up.
    pub fn merge(&self) -> Merge {
        Merge::new(&self.pairs, self.shards.iter().map(|shard| (shard.axis, shard.counts.as_slice())))
    }

    /// The first position of a side that its shards do not cover exactly once, if anything needed counting.
    pub fn first_gap(&self, board: &Board, axis: Axis) -> Option<u64> {
        let ranges = self.shards.iter().filter(|shard| shard.axis == axis).map(|shard| shard.range.clone());
        if self.pairs.is_empty() { None } else { first_gap(ranges, board.side(axis) + 1) }
    }

    /// What is wrong with the way in which the counts add up, if anything.
    fn inconsistency(&self, board: &Board) -> Option<&'static str> {
        let merge = self.merge();
        let total_along = |axis: Axis| {
            let shards = self.shards.iter().filter(|shard| shard.axis == axis);
            shards
                .map(|shard| merge.moves_with(axis, &merge.by_pair(axis, &shard.counts)))
                .fold(0, u128::saturating_add)
        };
        if Axis::BOTH.iter().any(|&axis| self.first_gap(board, axis).is_some()) {
            Some("the count shards do not cover each position once")
        } else if Axis::BOTH.map(total_along) != [self.winning_move_count; 2] {
            Some("the two axes do not add up to the same number of winning moves")
        } else {
            ((self.board_value == 0) != (self.winning_move_count == 0))
                .then_some("the board's nim-value and its counts disagree on whether a move wins")
        }
    }
}

/// The counts of one range of one side of the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CountShard {
    /// The side.
    pub axis: Axis,
    /// The positions at which the pairs end.
    pub range: Range<u64>,
    /// The name of the worker that counted them.
    pub worker: String,
    /// A count for each of that side's [`Factors::targets`](mexwave_games::Factors::targets).
    pub counts: Vec<u64>,
}

/// The first position at which `ranges` fail to tile `1..len`. No pair ends at 0, so they may include it or not.
fn first_gap(ranges: impl Iterator<Item = Range<u64>>, len: u64) -> Option<u64> {
    let mut reached = 1;
    for range in ranges {
        if range.start.max(1) != reached || range.is_empty() {
            return Some(reached.min(range.start));
        }
        reached = range.end;
    }
    (reached != len).then_some(reached.min(len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_must_cover_each_position_once() {
        let gap = |ranges: [Range<u64>; 2]| first_gap(ranges.into_iter(), 10);
        assert_eq!([gap([0..4, 4..10]), gap([1..4, 4..10])], [None, None]);
        assert_eq!([gap([0..4, 5..10]), gap([0..4, 3..10])], [Some(4), Some(3)]);
        assert_eq!([gap([0..4, 4..9]), gap([0..4, 4..11])], [Some(9), Some(10)]);
    }

    #[test]
    fn counts_that_do_not_add_up_are_named() {
        let shard = |axis, end, count| CountShard { axis, range: 0..end, worker: String::new(), counts: vec![count] };
        let fault = |end, count, winning_move_count| {
            let shards = vec![shard(Axis::Width, 6, 2), shard(Axis::Height, end, count)];
            FlipOutcome { winning_move_count, board_value: 1, pairs: vec![(1, 1)], shards }
                .inconsistency(&Board::square(5))
        };
        assert_eq!(fault(6, 4, 8), None);
        for (found, words) in [(fault(5, 4, 8), "cover"), (fault(6, 4, 9), "axes"), (fault(6, 0, 0), "a move wins")] {
            assert!(found.is_some_and(|found| found.contains(words)), "{found:?}");
        }
    }
}
