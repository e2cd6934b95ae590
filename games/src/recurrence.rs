//! The one place that picks a table's game.
//!
//! To add a game, give it a folder with a type that implements [`Recurrence`], and an arm in [`of`].

use std::ops::Range;

use crate::{Cost, Kernel, MoveSet, Slice, Table, TableKind, TableSpec, flipping, subtraction};

/// The rule that gives this table's entries.
pub(crate) fn of(spec: &TableSpec) -> &'static dyn Recurrence {
    match spec.kind {
        TableKind::Strip => &flipping::StripValues,
        TableKind::Nim => &subtraction::NimValues,
        TableKind::Cold => &subtraction::ColdHeaps,
    }
}

/// The rule by which a table's entry follows from those before it, with all that the rest of mexwave asks of a game.
pub(crate) trait Recurrence {
    /// The fast way to compute a range.
    fn solver(&self, kernel: Kernel, range: Range<u64>, opinion: Opinion) -> Box<dyn Solver>;

    /// The plain way to compute one entry, as [`reference::entry`](crate::reference::entry) describes it.
    fn reference_entry(&self, table: &Table, position: u64) -> Option<u16>;

    /// The work in the first `len` entries, and how much of it must wait for the frontier.
    fn cost(&self, moves: &MoveSet, len: u64) -> Cost;

    /// Roughly how much memory a table of `len` entries takes while it is being computed.
    fn about_bytes(&self, moves: &MoveSet, len: u64) -> f64 {
        2.0 * len as f64 + 8.0 * moves.about_how_many(len)
    }

    /// Roughly how many bytes `len` entries take when they are encoded.
    fn about_stored_bytes(&self, _moves: &MoveSet, len: u64) -> f64 {
        2.0 * len as f64
    }
}

/// Whether a range is computed for the first time, or checked. A check goes another way where the solver has one, so
/// that a fault does not repeat itself.
#[derive(Clone, Copy)]
pub(crate) enum Opinion {
    First,
    Second,
}

/// Computes one range of a table. [`RangeSolver`](crate::RangeSolver) describes the two steps.
pub(crate) trait Solver: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe {
    /// Takes in the entries that the table has so far, until `interrupted` says to stop.
    fn absorb(&mut self, table: &Table, interrupted: &dyn Fn() -> bool);

    /// The range's entries, or those before the first that outgrows 16 bits. The table must have reached the range.
    fn resolve(self: Box<Self>, table: &Table) -> Slice;
}

impl TableSpec {
    /// Roughly how much memory a table of `len` entries takes while it is being computed.
    pub fn about_bytes(&self, len: u64) -> f64 {
        of(self).about_bytes(&self.moves, len)
    }

    /// Roughly how many bytes the first `len` entries take when they are encoded, as on disk.
    pub fn about_stored_bytes(&self, len: u64) -> f64 {
        of(self).about_stored_bytes(&self.moves, len)
    }
}

impl Cost {
    /// The cost of filling the first `len` entries of a table.
    pub fn of_table(spec: &TableSpec, len: u64) -> Cost {
        of(spec).cost(&spec.moves, len)
    }
}
