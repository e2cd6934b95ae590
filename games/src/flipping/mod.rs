//! The Flipping Game: a table of strip values for each side of the board, and counts of the changes in each.

pub(crate) mod count;
pub(crate) mod factors;
pub(crate) mod merge;
pub(crate) mod openings;
pub(crate) mod position;
pub(crate) mod reference;
pub(crate) mod series;

use std::ops::Range;

use crate::mex::{self, Origin};
use crate::recurrence::{Opinion, Recurrence, Solver};
use crate::{Cost, Kernel, MoveSet, Table};

/// A strip's value is the one nearest by XOR to the value before it, among those that no move leads to.
pub(crate) struct StripValues;

impl Recurrence for StripValues {
    fn solver(&self, kernel: Kernel, range: Range<u64>, _: Opinion) -> Box<dyn Solver> {
        mex::solver(kernel, Origin::Previous, range)
    }

    fn reference_entry(&self, table: &Table, position: u64) -> Option<u16> {
        mex::reference::next_value(Origin::Previous, table.values().get(..position as usize)?, table.moves())
    }

    fn cost(&self, moves: &MoveSet, len: u64) -> Cost {
        Cost::sample(moves, len, mex::SHARING, |_, moves| 30.0 + 0.04 * moves)
    }
}

impl Cost {
    /// The cost of counting the pairs that end at the first `len` positions of one side of a board.
    pub fn of_counting(moves: &MoveSet, len: u64) -> Cost {
        // More moves make larger values, and with them more changes to count.
        let position = |_, moves: f64| 0.2 + (0.035 + 3e-6 * moves).min(0.5) * moves;
        Cost::sample(moves, len, mex::SHARING, position).with_ranges(200_000, u64::MAX)
    }
}
