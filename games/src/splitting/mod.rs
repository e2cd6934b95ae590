//! Games whose moves may split a heap in two: the octal games, such as Kayles, and Grundy's game.
//!
//! A split into heaps of a and b stones is worth G(a) ^ G(b), so a heap has about half as many options as stones. In a
//! *sparse* game a `mask` makes nearly all of them needless. Other games are *dense*. The `census` decides which a
//! table is, and no value depends on that choice.

mod census;
mod code;
mod cost;
pub(crate) mod figures;
mod guesses;
mod history;
mod mask;
pub(crate) mod period;
pub(crate) mod play;
pub(crate) mod reference;
mod repeat;
mod scalar;
mod solver;
mod vector;

use std::ops::Range;

use crate::recurrence::{Purpose, Recurrence, Solver};
use crate::{Cost, Kernel, MoveSet, Table};
pub(crate) use code::Code;
use solver::SplitSolver;

/// A heap's nim-value is the mex of the values of what its moves leave.
impl Recurrence for Code {
    fn solver(&self, kernel: Kernel, range: Range<u64>, purpose: Purpose) -> Box<dyn Solver> {
        Box::new(SplitSolver::new(kernel, *self, range, purpose))
    }

    fn reference_entry(&self, table: &Table, position: u64) -> Option<u16> {
        reference::next_value(*self, table.values().get(..position as usize)?)
    }

    fn cost(&self, moves: &MoveSet, len: u64) -> Cost {
        cost::of_solving(*self, moves, len)
    }

    fn about_bytes(&self, _: &MoveSet, len: u64) -> f64 {
        2.0 * len as f64
    }
}
