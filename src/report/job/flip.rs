//! The number of winning first moves, and how the shards' counts were merged into it.

use std::fmt;

use mexwave_games::{Axis, Board};
use serde::{Deserialize, Serialize};

use super::board_values::BoardValues;
use super::small_board::SmallBoard;
use mexwave_coordinator::FlipOutcome;

/// A record run has many shards and many targets. Past this many counts in all, each shard shows only its sums.
const MOST_LISTED_COUNTS: usize = 100_000;

/// A number that JSON holds as a decimal string, since readers round numbers past 2^53.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub struct Count(pub u128);

impl From<Count> for String {
    fn from(count: Count) -> String {
        count.to_string()
    }
}

impl TryFrom<String> for Count {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Count, Self::Error> {
        digits.parse().map(Count)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The results of a board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FlipReport {
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
    /// The widths that may be flipped, as a label.
    pub width_set: String,
    /// The heights that may be flipped, as a label.
    pub height_set: String,
    /// The answer.
    pub winning_move_count: Count,
    /// Whether any first move wins.
    pub first_player_wins: bool,
    /// The nim-value of the all-white board.
    pub board_value: u16,
    /// Where that value comes from. Release 0.1.2 did not store it.
    #[serde(flatten)]
    pub values: Option<BoardValues>,
    /// How the answer is made up.
    pub factors: Vec<Factor>,
    /// The width's shards in order, then the height's.
    pub count_shards: Vec<ShardReport>,
    /// A board with the same rules that is small enough to draw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub small_board: Option<SmallBoard>,
}

/// One way to write the board's value as a ⊗ b, and the winning moves that come of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Factor {
    /// The change of the width table.
    pub a: u16,
    /// The change of the height table.
    pub b: u16,
    /// How many pairs of a column and a width change it by `a`.
    pub width_pairs: Count,
    /// How many pairs of a row and a height change it by `b`.
    pub height_pairs: Count,
    /// The product of the two.
    pub winning_moves: Count,
}

/// What one count shard adds to the answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShardReport {
    /// The side of the board.
    #[serde(with = "AxisName")]
    pub axis: Axis,
    /// The first position.
    pub first: u64,
    /// The last position.
    pub last: u64,
    /// Who counted them.
    pub worker: String,
    /// Its partial count for each factor, in their order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Vec<Count>>,
    /// The sum of those.
    pub pairs: Count,
    /// The winning moves whose corner lies in these columns or rows. Either axis's shards add up to the answer.
    pub winning_moves: Count,
}

impl FlipReport {
    pub(super) fn new(board: &Board, outcome: &FlipOutcome, values: BoardValues) -> FlipReport {
        let merge = outcome.merge();
        let listed = outcome.shards.len() * outcome.pairs.len() <= MOST_LISTED_COUNTS;
        let count_shards = outcome.shards.iter().map(|shard| {
            let counts = merge.by_pair(shard.axis, &shard.counts);
            ShardReport {
                axis: shard.axis,
                first: shard.range.start,
                last: shard.range.end.saturating_sub(1),
                worker: shard.worker.clone(),
                pairs: Count(counts.iter().sum()),
                winning_moves: Count(merge.moves_with(shard.axis, &counts)),
                counts: listed.then(|| counts.into_iter().map(Count).collect()),
            }
        });
        let totals = merge.totals(Axis::Width).iter().zip(merge.totals(Axis::Height));
        let factors = outcome.pairs.iter().zip(totals).map(|(&(a, b), (&across, &up))| Factor {
            a,
            b,
            width_pairs: Count(across),
            height_pairs: Count(up),
            winning_moves: Count(across.saturating_mul(up)),
        });
        FlipReport {
            width: board.width,
            height: board.height,
            width_set: board.widths.label(),
            height_set: board.heights.label(),
            winning_move_count: Count(outcome.winning_move_count),
            first_player_wins: outcome.board_value != 0,
            board_value: outcome.board_value,
            values: Some(values),
            factors: factors.collect(),
            count_shards: count_shards.collect(),
            small_board: SmallBoard::like(board),
        }
    }
}

/// In a report an axis is written in lower case.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Axis", rename_all = "lowercase")]
enum AxisName {
    Width,
    Height,
}
