//! Picks each game's solver.
//!
//! A game implements the traits of `recurrence.rs`: `Recurrence` fills a table, and `HeapGame` proves periods and
//! searches. No game imports another, and what all heap games share is in `heaps/`.
//!
//! For a new heap game:
//!
//! 1. Give its rules a variant of `Rules`, of `Game`, and at the end of `StoredRules`, all in `moves/mod.rs`. The
//!    compiler then lists the matches to extend; file names derive from `key`. `Job` and `TableKind` are stored with
//!    bincode, so they cannot grow.
//! 2. Search the workspace for `.code()`, `is_code` and `.splitting`. Those places take any other rules for a subtraction
//!    game, whose moves (`MoveSet::up_to`) are the same from every heap and whose values `plausibility.rs` checks.
//! 3. Make a folder with a type that implements `Recurrence`, its `Solver` and `HeapGame`, and pick it here. Add it to
//!    `self_test.rs`, `games/tests/all/{workers,inspections}.rs` and `.ci/kernel_coverage.py`.
//! 4. Let `proto/src/convert.rs` read it from a `wire::MoveSet`, and raise `PROTOCOL_VERSION`, so that workers which lack
//!    it are turned away.
//! 5. If neither `--take` nor `--code` can spell it, add a flag in `src/cli/args/game.rs`, and an argument to `heap_game`
//!    in Python. Figures of its own go in `heaps/figures.rs`, and its rules in words in `src/report/sections/rules.rs`.
//!
//! A move may leave at most two heaps. More would need a new field in `Solution`, and new code where that is printed.
//!
//! The scheduler and the checkpoints see only tables and costs. If a stored record must change, raise the format version,
//! and read the older layouts through `FromPayload`, as `Migrated` in `checkpoint/src/frame.rs` does for format 1.

use crate::recurrence::{HeapGame, Recurrence};
pub use crate::splitting::figures::{Distribution, Splitting};
pub use crate::splitting::scan::ScanFigures;
use crate::{Cost, MoveSet, TableKind, TableSpec, flipping, subtraction};

/// The recurrence that computes this table's entries.
pub(crate) fn recurrence(spec: &TableSpec) -> Box<dyn Recurrence> {
    match (spec.moves.code(), spec.kind) {
        (Some(code), _) => Box::new(code),
        (None, TableKind::Strip) => Box::new(flipping::StripValues),
        (None, TableKind::Nim) if spec.moves.is_endless() => Box::new(subtraction::SlidingNimValues),
        (None, TableKind::Nim) => Box::new(subtraction::NimValues),
        (None, TableKind::Cold) => Box::new(subtraction::ColdHeaps),
    }
}

/// The heap game with these moves.
pub(crate) fn heap_game(moves: &MoveSet) -> Box<dyn HeapGame + '_> {
    match moves.code() {
        Some(code) => Box::new(code),
        None => Box::new(subtraction::Subtraction(moves)),
    }
}

/// The figures that only a game which splits heaps has.
pub(crate) fn splitting_figures(moves: &MoveSet, values: &[u16]) -> Option<Splitting> {
    moves.code().map(|code| Splitting::of_table(code, values))
}

impl TableSpec {
    /// Roughly how much memory a table of `len` entries takes while it is being computed.
    pub fn about_bytes(&self, len: u64) -> f64 {
        recurrence(self).about_bytes(&self.moves, len)
    }

    /// Roughly how much address space such a table reserves beyond [`TableSpec::about_bytes`].
    pub fn about_spare_bytes(&self, len: u64) -> f64 {
        recurrence(self).about_spare_bytes(&self.moves, len)
    }

    /// The first position whose value is known, from the moves alone, to need more than 16 bits.
    pub fn first_overflow(&self) -> Option<u64> {
        recurrence(self).first_overflow(&self.moves)
    }

    /// Roughly how many bytes the first `len` entries take when they are encoded, as on disk.
    pub fn about_stored_bytes(&self, len: u64) -> f64 {
        recurrence(self).about_stored_bytes(&self.moves, len)
    }
}

impl Cost {
    /// The cost of filling the first `len` entries of a table.
    pub fn of_table(spec: &TableSpec, len: u64) -> Cost {
        recurrence(spec).cost(&spec.moves, len)
    }
}
