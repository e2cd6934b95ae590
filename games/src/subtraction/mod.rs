//! Subtraction games, such as Stone Game IV: a move takes from one heap a number of stones that is in the move set.

pub(crate) mod period;
mod reference;
mod sieve;
mod sliding;

use std::ops::Range;

use crate::mex::{self, SearchStart};
use crate::period::{Measure, Period, Proof};
use crate::recurrence::{HeapGame, Purpose, Recurrence, Solver};
use crate::table::cold::ColdSet;
use crate::table::snapshot::Snapshot;
use crate::{Cost, Error, Kernel, MoveSet, TableKind, Take};
use sieve::cost::about_how_many_cold;
use sieve::{Indexes, SieveSolver};
pub(crate) use sliding::SlidingNimValues;

/// The subtraction game with these moves.
pub(crate) struct Subtraction<'a>(pub &'a MoveSet);

impl HeapGame for Subtraction<'_> {
    fn misere_moves(&self) -> Result<MoveSet, Error> {
        Ok(self.0.clone())
    }

    fn proof(&self) -> Result<Proof, Error> {
        period::proof(self.0)
    }

    fn period_in(&self, table: Snapshot) -> Option<Period> {
        period::in_table(table)
    }

    fn search_period(
        &self,
        measure: Measure,
        up_to: u64,
        carry_on: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Option<Period>, Error> {
        period::search_set(self.0, measure, up_to, carry_on)
    }

    fn first_entries(&self, measure: Measure, len: u64) -> Result<Vec<u16>, Error> {
        period::first_entries(self.0, measure, len)
    }

    fn reference_values(&self, kind: TableKind, len: u64) -> Vec<u16> {
        mex::reference::values(kind.into(), self.0, len)
    }

    fn reference_cold_heaps(&self, len: u64) -> Vec<u64> {
        reference::cold_heaps(self.0, len)
    }

    fn search_game_tree(&self, heaps: &[u64]) -> Vec<(Take, Vec<u64>)> {
        reference::winning_moves(heaps, self.0)
    }
}

/// A heap's nim-value is the mex (the least excluded number) of the values of the heaps that its moves lead to.
pub(crate) struct NimValues;

impl Recurrence for NimValues {
    fn solver(&self, kernel: Kernel, range: Range<u64>, purpose: Purpose) -> Box<dyn Solver> {
        mex::solver(kernel, SearchStart::Zero, range, purpose)
    }

    fn reference_entry(&self, table: Snapshot, position: u64) -> Option<u16> {
        mex::reference::next_value(SearchStart::Zero, table.values().get(..position as usize)?, table.moves())
    }

    fn about_bytes(&self, moves: &MoveSet, len: u64) -> f64 {
        mex::about_bytes(moves, len)
    }

    fn cost(&self, moves: &MoveSet, len: u64) -> Cost {
        // More moves give larger values, and the search for a mex must step over every smaller value.
        Cost::sample(moves, len, mex::COST_PARAMETERS, |_, moves| 20.0 + (0.04 + moves / 55e3).min(0.28) * moves)
    }
}

/// A heap is cold if no move leads to a cold heap.
pub(crate) struct ColdHeaps;

impl Recurrence for ColdHeaps {
    fn solver(&self, kernel: Kernel, range: Range<u64>, purpose: Purpose) -> Box<dyn Solver> {
        Box::new(SieveSolver::new(kernel, range, purpose))
    }

    fn reference_entry(&self, table: Snapshot, position: u64) -> Option<u16> {
        Some(table.spec().moves.up_to(position).any(|take| table.entry(position - take) == Some(0)).into())
    }

    fn cost(&self, moves: &MoveSet, len: u64) -> Cost {
        sieve::cost::of_sieving(moves, len)
    }

    fn about_bytes(&self, moves: &MoveSet, len: u64) -> f64 {
        let count = about_how_many_cold(moves, len);
        ColdSet::about_bytes(count, len) + Indexes::about_bytes(moves, len, count)
    }

    fn about_spare_bytes(&self, moves: &MoveSet, len: u64) -> f64 {
        ColdSet::about_spare_bytes(about_how_many_cold(moves, len), len)
    }

    fn first_overflow(&self, _: &MoveSet) -> Option<u64> {
        None
    }

    fn about_stored_bytes(&self, moves: &MoveSet, len: u64) -> f64 {
        let share = about_how_many_cold(moves, len) / len.max(1) as f64;
        // A cold heap is stored as the gap before it, 7 bits to a byte, unless a bitmap of all heaps is smaller.
        (share * (0.5 - share.log2() / 7.0).max(1.0)).min(0.125) * len as f64
    }
}
