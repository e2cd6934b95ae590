//! The Flipping Game: a move turns over a rectangle of disks whose upper right disk is white.
//!
//! The board is the product of two one-dimensional coin-turning games, called *strips*, one for each axis. A strip
//! table holds the nim-value of an all-white strip of each length. Flipping `L` disks that end at position `x` XORs a
//! strip's value with `table[x] ^ table[x - L]`, which is called the move's *change*. A move on the board wins if the
//! nim-product (⊗) of its two changes equals the board's value, so winning moves are counted by counting the changes on
//! each axis.

pub(crate) mod board;
pub(crate) mod contradiction;
pub(crate) mod count;
pub(crate) mod factors;
pub(crate) mod merge;
pub(crate) mod openings;
pub(crate) mod position;
pub(crate) mod reference;
pub(crate) mod series;
pub(crate) mod subtotals;

use std::ops::Range;

use crate::mex::{self, SearchStart};
use crate::recurrence::{Purpose, Recurrence, Solver};
use crate::table::snapshot::Snapshot;
use crate::{Cost, Kernel, MoveSet};

/// A strip's value is the one nearest by XOR to the value before it, among those that no move leads to.
pub(crate) struct StripValues;

impl Recurrence for StripValues {
    fn solver(&self, kernel: Kernel, range: Range<u64>, purpose: Purpose) -> Box<dyn Solver> {
        mex::solver(kernel, SearchStart::Previous, range, purpose)
    }

    fn reference_entry(&self, table: Snapshot, position: u64) -> Option<u16> {
        mex::reference::next_value(SearchStart::Previous, table.values().get(..position as usize)?, table.moves())
    }

    fn about_bytes(&self, moves: &MoveSet, len: u64) -> f64 {
        mex::about_bytes(moves, len)
    }

    fn cost(&self, moves: &MoveSet, len: u64) -> Cost {
        Cost::sample(moves, len, mex::COST_PARAMETERS, |_, moves| 30.0 + 0.04 * moves)
    }
}

impl Cost {
    /// The cost of [`count_pairs`](crate::count_pairs) over the first `len` positions of one axis of a board.
    pub fn of_counting(moves: &MoveSet, len: u64) -> Cost {
        // More moves make larger values, and with them more changes to count.
        let position = |_, moves: f64| 0.2 + (0.02 + 4e-6 * moves).min(0.12) * moves;
        Cost::sample(moves, len, mex::COST_PARAMETERS, position).with_range_limits(200_000, u64::MAX)
    }
}
