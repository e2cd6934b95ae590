//! The sieve for cold heaps. Each cold heap marks as hot the heaps that have a move to it; what stays unmarked is cold.
//!
//! [`runs`] handles move sets that have few runs of consecutive moves, and [`classes`] all others. Both are exact for
//! any set: cost estimates affect only the order and the method of the work.

mod chunk;
mod classes;
pub(super) mod cost;
mod index;
mod modulus;
mod overlay;
mod registry;
mod row;
mod runs;
mod tile;

use std::ops::Range;

use crate::recurrence::{Purpose, Solver};
use crate::table::snapshot::Snapshot;
use crate::{Error, Kernel, Slice};
use classes::ClassSieve;
pub(super) use index::Indexes;
use runs::RunSieve;

/// The heaps below this are sieved in one stage, with no earlier entries to choose a modulus from.
const FIRST_STAGE: u64 = 1 << 16;
/// The factor by which the table may grow in one stage. The modulus is chosen from the entries before the stage.
const STAGE_GROWTH: u64 = 4;

pub(super) struct SieveSolver {
    kernel: Kernel,
    range: Range<u64>,
    purpose: Purpose,
    /// Created on first use.
    sieve: Option<Sieve>,
}

enum Sieve {
    Runs(RunSieve),
    Classes(ClassSieve),
}

impl Solver for SieveSolver {
    fn absorb(&mut self, table: Snapshot, interrupted: &dyn Fn() -> bool) {
        if self.range.end <= stage_end(table.len()) && !interrupted() {
            self.mark_from_table(table, interrupted);
        }
    }

    fn resolve(self: Box<Self>, table: Snapshot) -> Slice {
        if self.range.end > stage_end(table.len())
            && let Ok(slice) = self.resolve_in_stages(table)
        {
            return slice;
        }
        self.resolve_at_once(table)
    }
}

impl SieveSolver {
    /// When verifying, the sieve uses a different modulus or different word boundaries.
    pub(super) fn new(kernel: Kernel, range: Range<u64>, purpose: Purpose) -> SieveSolver {
        SieveSolver { kernel, range, purpose, sieve: None }
    }

    /// Solves a range that is much longer than the table so far. It works in stages on a private copy of the table, so
    /// that each stage can choose its modulus from the results of the earlier ones.
    fn resolve_in_stages(&self, table: Snapshot) -> Result<Slice, Error> {
        let copy = table.before(self.range.start).to_table()?;
        let mut found = Vec::new();
        while copy.len() < self.range.end {
            let range = copy.len()..stage_end(copy.len()).min(self.range.end);
            let stage = SieveSolver { range, sieve: None, ..*self }.resolve_at_once(copy.snapshot());
            copy.append(&stage)?;
            found.extend(stage.cold_heaps());
        }
        Ok(Slice::of_cold(self.range.clone(), found))
    }

    fn resolve_at_once(mut self, table: Snapshot) -> Slice {
        self.mark_from_table(table, &|| false);
        let found = match self.sieve {
            Some(Sieve::Runs(sieve)) => sieve.resolve(),
            Some(Sieve::Classes(sieve)) => sieve.resolve(),
            None => Vec::new(),
        };
        Slice::of_cold(self.range, found)
    }

    /// Marks the heaps of the range that have a move to a cold heap already in the table.
    fn mark_from_table(&mut self, table: Snapshot, interrupted: &dyn Fn() -> bool) {
        if self.range.is_empty() {
            return;
        }
        let Some(set) = table.cold_set() else { return };
        let known = table.len().min(self.range.start);
        let sieve = self.sieve.get_or_insert_with(|| match runs::few_runs(&table.spec().moves, self.range.end) {
            Some(runs) => Sieve::Runs(RunSieve::new(&runs, self.range.clone(), 37 * self.purpose as u64)),
            None => Sieve::Classes(ClassSieve::new(self.kernel, table, self.range.clone(), self.purpose)),
        });
        match sieve {
            Sieve::Runs(sieve) => sieve.absorb(set, known, interrupted),
            Sieve::Classes(sieve) => sieve.absorb(set, known, interrupted),
        }
    }
}

/// How far one stage may extend a table that has `known` entries.
fn stage_end(known: u64) -> u64 {
    known.saturating_mul(STAGE_GROWTH).max(FIRST_STAGE)
}
