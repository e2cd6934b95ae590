//! Computing and checking one range of any table.

use std::ops::Range;

use crate::recurrence::{Purpose, Solver};
use crate::{Kernel, Slice, Table, catalog};

/// Computes one range of a table, and can begin before the table has reached that range.
///
/// While it waits, [`absorb`](RangeSolver::absorb) processes the moves that lead to entries already in the table. Once
/// the table has reached the range, [`resolve`](RangeSolver::resolve) processes the rest and returns the entries.
pub struct RangeSolver {
    table: Table,
    range: Range<u64>,
    solver: Box<dyn Solver>,
}

impl RangeSolver {
    /// A solver for the part of `range` that lies below the table's capacity.
    pub fn new(kernel: Kernel, table: &Table, range: Range<u64>) -> RangeSolver {
        let end = range.end.min(table.capacity());
        let range = range.start.min(end)..end;
        let solver = catalog::recurrence(table.spec()).solver(kernel, range.clone(), Purpose::Compute);
        RangeSolver { table: table.clone(), range, solver }
    }

    /// How many entries the table still lacks before the range can be resolved.
    pub fn gap(&self) -> u64 {
        self.range.start.saturating_sub(self.table.len())
    }

    /// Does the work that needs only the entries already in the table. Returns early if the table reaches the range, or
    /// if `interrupted` returns true.
    pub fn absorb(&mut self, interrupted: &dyn Fn() -> bool) {
        let stop = || self.table.len() >= self.range.start || interrupted();
        self.solver.absorb(self.table.snapshot(), &stop);
    }

    /// The entries of the range. The slice ends early, before the first value that does not fit in 16 bits.
    ///
    /// # Panics
    /// If the [`gap`](RangeSolver::gap) is not 0.
    pub fn resolve(self) -> Slice {
        assert_eq!(self.gap(), 0, "the table has not reached the range");
        self.solver.resolve(self.table.snapshot())
    }
}

/// Recomputes the table's entries in `range`, and returns the first position at which the table disagrees.
///
/// It starts a little before the range, so that the solver's block boundaries differ from those of the original
/// computation and from powers of two. The position returned may therefore lie just before the range.
pub fn first_wrong_entry(kernel: Kernel, table: &Table, range: Range<u64>) -> Option<u64> {
    let start = (range.start.saturating_sub(14) | 1).min(range.start);
    first_difference(kernel, table, start..range.end, Purpose::Verify)
}

/// The same by the method that computed the entries, which is faster. It finds what a flipped bit has caused, but no
/// bug.
pub fn first_unrepeatable_entry(kernel: Kernel, table: &Table, range: Range<u64>) -> Option<u64> {
    first_difference(kernel, table, range, Purpose::Compute)
}

fn first_difference(kernel: Kernel, table: &Table, range: Range<u64>, purpose: Purpose) -> Option<u64> {
    let end = range.end.min(table.len());
    let mut start = range.start;
    while start < end {
        let piece = start..end.min(start + table.kind().longest_slice());
        let again = catalog::recurrence(table.spec()).solver(kernel, piece.clone(), purpose).resolve(table.snapshot());
        let overflow = Some(again.range().end).filter(|&reached| reached < piece.end);
        if let Some(position) = table.slice(piece.clone()).first_difference(&again).or(overflow) {
            return Some(position);
        }
        start = piece.end;
    }
    None
}
