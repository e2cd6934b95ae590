//! What a finished job found.

use std::collections::BTreeSet;
use std::ops::Range;

use mexwave_games::{Axis, Digest, Merge};
use mexwave_proto::{Timeline, WorkerStatus};
use serde::{Deserialize, Serialize};

/// The merged results of a job, apart from the tables' entries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
#[non_exhaustive]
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
}

/// The counts of one range of one side of the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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
