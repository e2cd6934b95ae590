//! Games whose moves may split a heap in two: the octal games, such as Kayles, and Grundy's game.
//!
//! A split into heaps of a and b stones is worth G(a) ^ G(b), so a heap has about half as many options as stones. In a
//! *sparse* game a `mask` makes nearly all of them needless. Other games are *dense*. The `census` decides which a
//! table is, and no value depends on that choice.

mod census;
mod cost;
pub(crate) mod figures;
mod guesses;
mod history;
mod mask;
mod period;
mod reference;
mod repeat;
mod scalar;
pub mod scan;
mod solver;
mod statistics;
mod vector;
mod witnesses;

use std::ops::Range;

use crate::moves::Code;
use crate::period::{Period, Proof, growing_prefixes};
use crate::recurrence::{HeapGame, Purpose, Recurrence, Solver};
use crate::table::snapshot::Snapshot;
use crate::{Cost, Error, Kernel, MoveSet, TableKind, Take};
use solver::SplitSolver;

/// A heap's nim-value is the mex of the values of what its moves leave.
impl Recurrence for Code {
    fn solver(&self, kernel: Kernel, range: Range<u64>, purpose: Purpose) -> Box<dyn Solver> {
        Box::new(SplitSolver::new(kernel, *self, range, purpose))
    }

    fn reference_entry(&self, table: Snapshot, position: u64) -> Option<u16> {
        reference::next_value(*self, table.values().get(..position as usize)?)
    }

    fn cost(&self, moves: &MoveSet, len: u64) -> Cost {
        cost::of_solving(*self, moves, len)
    }

    fn about_bytes(&self, _: &MoveSet, len: u64) -> f64 {
        2.0 * len as f64
    }

    /// A period is looked for only between ranges, and without one a periodic game can be quadratic. A sparse
    /// game is guessed only as far ahead as its last rare heap lies behind.
    fn longest_range(&self, len: u64) -> u64 {
        (len / 2).max(1 << 10)
    }
}

impl HeapGame for Code {
    /// The misère theory of subtraction games holds for no others.
    fn misere_moves(&self) -> Result<MoveSet, Error> {
        if self.only_subtracts() {
            return MoveSet::from_moves(self.takes().map(|take| take as u64));
        }
        let why = if self.splitting_takes().next().is_some() { "splits heaps" } else { "has a digit 1 or 2" };
        Err(Error::InvalidMoves(format!(
            "misère play cannot be solved from nim-values in {self}, which {why}; only codes of the digits 0 and 3 can be \
             played so"
        )))
    }

    fn proof(&self) -> Result<Proof, Error> {
        let no_theorem = || {
            Error::InvalidMoves(
                "no theorem proves a period of Grundy's game from its table; a scan looks for one".into(),
            )
        };
        (!self.unequal).then_some(Proof::Table).ok_or_else(no_theorem)
    }

    fn period_in(&self, table: Snapshot) -> Option<Period> {
        growing_prefixes(table.values().len()).find_map(|len| period::in_values(*self, &table.values()[..len]))
    }

    fn reference_values(&self, _: TableKind, len: u64) -> Vec<u16> {
        reference::values(*self, len)
    }

    fn search_game_tree(&self, heaps: &[u64]) -> Vec<(Take, Vec<u64>)> {
        reference::winning_moves(*self, heaps)
    }
}
