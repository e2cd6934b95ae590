//! An all-white board, and its two sides.

use serde::{Deserialize, Serialize};

use crate::{MoveSet, TableKind, TableSpec};

/// One of the two directions of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Axis {
    /// Left to right.
    Width,
    /// Bottom to top.
    Height,
}

impl Axis {
    /// Width, then height.
    pub const BOTH: [Axis; 2] = [Axis::Width, Axis::Height];

    /// `width` or `height`.
    pub fn name(self) -> &'static str {
        match self {
            Axis::Width => "width",
            Axis::Height => "height",
        }
    }
}

/// An all-white board of the Flipping Game.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Board {
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
    /// The widths that a flipped rectangle may have.
    pub widths: MoveSet,
    /// The heights that a flipped rectangle may have.
    pub heights: MoveSet,
}

impl Board {
    /// A board with the moves of Project Euler 459: square widths and triangular heights.
    pub fn new(width: u64, height: u64) -> Board {
        Board { width, height, widths: MoveSet::SQUARES, heights: MoveSet::TRIANGULAR }
    }

    /// The board of W(`side`).
    pub fn square(side: u64) -> Board {
        Board::new(side, side)
    }

    /// The length of one side.
    pub fn side(&self, axis: Axis) -> u64 {
        match axis {
            Axis::Width => self.width,
            Axis::Height => self.height,
        }
    }

    /// The table for one side, of which the board needs the entries `0..=side`.
    pub fn table(&self, axis: Axis) -> TableSpec {
        let moves = match axis {
            Axis::Width => &self.widths,
            Axis::Height => &self.heights,
        };
        TableSpec { kind: TableKind::Strip, moves: moves.clone() }
    }

    /// The power of two that is likely to be the first above the strip values of one side. It is fitted to the squares
    /// and the triangular numbers, up to 43,000 moves.
    pub fn about_value_bound(&self, axis: Axis) -> u32 {
        let moves = self.table(axis).moves.about_how_many(self.side(axis));
        ((0.27 * moves.powf(0.955)).min(65_536.0) as u32).next_power_of_two()
    }

    /// How many targets a board usually has, given the bounds on its two sides' values: two changes multiply to the
    /// board's value about once in 2^16 times.
    pub fn about_targets([width_bound, height_bound]: [u32; 2]) -> u32 {
        (u64::from(width_bound) * u64::from(height_bound)).div_ceil(1 << 16) as u32
    }
}
