//! The nim-values of a board's columns and rows, from which its own value follows.

use mexwave_games::{Axis, Board};
use serde::{Deserialize, Serialize};

/// The longest side of a board whose columns and rows are listed.
const LONGEST_LISTED: u64 = 32;

/// A white disk is worth the nim-product of its column's value and its row's, and a position the XOR of its white disks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BoardValues {
    /// P(W): the XOR of all columns' values, which is the nim-value of a white strip as long as the board is wide.
    pub width_value: u16,
    /// Q(H): the same for the rows.
    pub height_value: u16,
    /// The value of each column from the left, if no side is above 32.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub column_values: Vec<u16>,
    /// The same for each row from the bottom.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub row_values: Vec<u16>,
}

impl BoardValues {
    /// `strip` gives the nim-value of a white strip of some length, along an axis.
    pub(crate) fn new<E>(board: &Board, mut strip: impl FnMut(Axis, u64) -> Result<u16, E>) -> Result<BoardValues, E> {
        let is_small = board.width.max(board.height) <= LONGEST_LISTED;
        let mut lone_disks = |axis| -> Result<Vec<u16>, E> {
            let last = if is_small { board.side(axis) } else { 0 };
            (1..=last).map(|place| Ok(strip(axis, place)? ^ strip(axis, place - 1)?)).collect()
        };
        Ok(BoardValues {
            column_values: lone_disks(Axis::Width)?,
            row_values: lone_disks(Axis::Height)?,
            width_value: strip(Axis::Width, board.width)?,
            height_value: strip(Axis::Height, board.height)?,
        })
    }
}
