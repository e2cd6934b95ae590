//! What each game implements to fill its tables, and the `match` that picks the implementation for a [`TableSpec`].
//!
//! To add a game:
//!
//! - Give it a folder beside `flipping`, `subtraction` and `splitting`, with a type that implements [`Recurrence`].
//! - Make its rules a kind of [`MoveSet`], as a code is. [`TableKind`] is released, and cannot gain a variant.
//! - Add an arm to [`of`], and to the functions of `reference.rs` that take a move set.

use std::ops::Range;

use crate::{Cost, Kernel, MoveSet, Slice, Table, TableKind, TableSpec, flipping, subtraction};

/// The recurrence that computes this table's entries.
pub(crate) fn of(spec: &TableSpec) -> Box<dyn Recurrence> {
    match (spec.moves.code(), spec.kind) {
        (Some(code), _) => Box::new(code),
        (None, TableKind::Strip) => Box::new(flipping::StripValues),
        (None, TableKind::Nim) => Box::new(subtraction::NimValues),
        (None, TableKind::Cold) => Box::new(subtraction::ColdHeaps),
    }
}

/// How a table's entry is computed from the entries before it, with estimates of the time and space that takes.
pub(crate) trait Recurrence {
    /// An optimised solver for one range of the table.
    fn solver(&self, kernel: Kernel, range: Range<u64>, purpose: Purpose) -> Box<dyn Solver>;

    /// Computes one entry from the definition. See [`reference::entry`](crate::reference::entry).
    fn reference_entry(&self, table: &Table, position: u64) -> Option<u16>;

    /// The estimated cost of computing the first `len` entries.
    fn cost(&self, moves: &MoveSet, len: u64) -> Cost;

    /// Roughly how much memory a table of `len` entries takes while it is being computed.
    fn about_bytes(&self, moves: &MoveSet, len: u64) -> f64;

    /// Roughly how much address space such a table reserves beyond that.
    fn about_spare_bytes(&self, _moves: &MoveSet, _len: u64) -> f64 {
        0.0
    }

    /// The first position whose value is known, from the moves alone, to need more than 16 bits.
    fn first_overflow(&self, moves: &MoveSet) -> Option<u64> {
        // With every move, a heap's nim-value is its size, and a strip's value is the Gray code of its length.
        moves.has_all_up_to(1 << 16).then_some(1 << 16)
    }

    /// Roughly how many bytes `len` entries take when they are encoded.
    fn about_stored_bytes(&self, _moves: &MoveSet, len: u64) -> f64 {
        2.0 * len as f64
    }
}

/// Whether a range is being computed for the first time, or recomputed to verify it. A solver that can vary its method
/// does so when verifying, so that a bug is unlikely to give the same wrong answer twice.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Compute,
    Verify,
}

/// Computes one range of a table. [`RangeSolver`](crate::RangeSolver) describes the two steps.
pub(crate) trait Solver: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe {
    /// Does the work that needs only the entries already in the table. Returns early if `interrupted` returns true.
    fn absorb(&mut self, table: &Table, interrupted: &dyn Fn() -> bool);

    /// The range's entries, or those before the first that outgrows 16 bits. The table must have reached the range.
    fn resolve(self: Box<Self>, table: &Table) -> Slice;
}

impl TableSpec {
    /// Roughly how much memory a table of `len` entries takes while it is being computed.
    pub fn about_bytes(&self, len: u64) -> f64 {
        of(self).about_bytes(&self.moves, len)
    }

    /// Roughly how much address space such a table reserves beyond [`TableSpec::about_bytes`].
    pub fn about_spare_bytes(&self, len: u64) -> f64 {
        of(self).about_spare_bytes(&self.moves, len)
    }

    /// The first position whose value is known, from the moves alone, to need more than 16 bits.
    pub fn first_overflow(&self) -> Option<u64> {
        of(self).first_overflow(&self.moves)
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
