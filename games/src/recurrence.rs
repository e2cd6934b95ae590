//! The traits that a game implements. `catalog` picks the implementation.

use std::ops::Range;

use crate::period::{Measure, Period, Proof};
use crate::table::snapshot::Snapshot;
use crate::{Cost, Error, Kernel, MoveSet, Slice, Table, TableKind, TableSpec, Take};

/// How a table's entry is computed from the entries before it, with estimates of the time and space that takes.
pub(crate) trait Recurrence {
    /// An optimised solver for one range of the table.
    fn solver(&self, kernel: Kernel, range: Range<u64>, purpose: Purpose) -> Box<dyn Solver>;

    /// Computes one entry from the definition. See [`reference::entry`](crate::reference::entry).
    fn reference_entry(&self, table: Snapshot, position: u64) -> Option<u16>;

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

    /// The most positions that one thread should resolve at once, when the table has `len` entries.
    fn longest_range(&self, _len: u64) -> u64 {
        u64::MAX
    }

    /// Fills a table up to `len` entries, which must be within its capacity, on the calling thread.
    fn extend(&self, kernel: Kernel, table: &Table, len: u64) -> Result<(), Error> {
        while table.len() < len {
            let known = table.snapshot();
            let end = len.min(known.len() + table.kind().longest_slice().min(self.longest_range(known.len())));
            table.append(&self.solver(kernel, known.len()..end, Purpose::Compute).resolve(known))?;
            if table.len() < end {
                return Err(Error::ValueOverflow { position: table.len() });
            }
        }
        Ok(())
    }

    /// A new table with its first `len` entries.
    fn solve(&self, kernel: Kernel, spec: TableSpec, len: u64) -> Result<Table, Error> {
        let table = Table::new(spec, len)?;
        let extended = self.extend(kernel, &table, len);
        // A flipped bit comes first, since it may be why a value overflowed.
        table.inspect()?;
        extended.map(|()| table)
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
    fn absorb(&mut self, table: Snapshot, interrupted: &dyn Fn() -> bool);

    /// The range's entries, or those before the first that outgrows 16 bits. The table must have reached the range.
    fn resolve(self: Box<Self>, table: Snapshot) -> Slice;
}

/// What differs between the games that are played with heaps. `heaps` builds all that they share on it.
pub(crate) trait HeapGame {
    /// The set of moves with which misère play is solved, or why it cannot be.
    fn misere_moves(&self) -> Result<MoveSet, Error>;

    /// How a period of the game is proved, or why none can be.
    fn proof(&self) -> Result<Proof, Error>;

    /// The least period and preperiod that these entries of one of its tables prove.
    fn period_in(&self, table: Snapshot) -> Option<Period>;

    /// The period that the heaps `0..=up_to` prove, unless that needs a table. See [`Period::find`].
    fn search_period(
        &self,
        _: Measure,
        _up_to: u64,
        _carry_on: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Option<Period>, Error> {
        Ok(None)
    }

    /// The first `len` entries, by the method of [`HeapGame::search_period`].
    fn first_entries(&self, _: Measure, _len: u64) -> Result<Vec<u16>, Error> {
        Ok(Vec::new())
    }

    /// See [`reference::values`](crate::reference::values).
    fn reference_values(&self, kind: TableKind, len: u64) -> Vec<u16>;

    /// See [`reference::cold_heaps`](crate::reference::cold_heaps).
    fn reference_cold_heaps(&self, len: u64) -> Vec<u64> {
        (0..)
            .zip(self.reference_values(TableKind::Nim, len))
            .filter(|&(_, value)| value == 0)
            .map(|(heap, _)| heap)
            .collect()
    }

    /// See [`search::winning_moves`](crate::search::winning_moves).
    fn search_game_tree(&self, heaps: &[u64]) -> Vec<(Take, Vec<u64>)>;
}
