//! Solving a range of a strip table or of a table of nim-values.
//!
//! Entry `i` is the value nearest by XOR to an *origin* (entry `i - 1` of a strip, or 0) that no move leads to.
//! Following each move from each position costs a cache miss and a store a pair, so the work is turned around:
//!
//! - Positions go in blocks of 64. A move of 64 or more reads one *run* of adjacent entries for the whole block.
//!   Shorter moves are answered by `recent`.
//! - Values go in *pages* of 128. A search seldom leaves its origin's page, so `resolve` reads runs for a page only once
//!   a search enters it, and only those runs that, by the table's `outline`, may hold one of its values.
//! - The vector kernels transpose those runs into `rows`, which a search reads 16 values at a time. Where searches go
//!   far, and in the portable kernel, `marking` records whole *bands* of pages in each position's *seen-set* instead.
//! - Before the origins are known, `absorb` marks the bands that the table has lately been in, from the runs that are
//!   known. It is only a head start: `resolve` marks whatever is missing.

mod absorb;
mod block;
mod flags;
#[cfg(target_arch = "x86_64")]
mod gfni;
mod marking;
mod outline;
mod recent;
mod resolve;
mod rows;
mod runs;
mod shuffles;
mod sources;
mod sweep;

use std::ops::Range;

use self::absorb::Absorbed;
pub(crate) use self::outline::SharedOutline;
use self::resolve::Resolver;
use super::simd::dispatch;
use crate::{Kernel, Table};

/// Computes one range of a table of values.
pub(crate) struct RangeSolver {
    kernel: Kernel,
    range: Range<usize>,
    absorbed: Absorbed,
}

impl RangeSolver {
    pub(crate) fn new(kernel: Kernel, range: Range<u64>) -> Self {
        Self { kernel, range: range.start as usize..range.end as usize, absorbed: Absorbed::default() }
    }

    /// Folds in pairs whose source is in the table and before the range, until interrupted.
    pub(crate) fn absorb(&mut self, table: &Table, interrupted: &dyn Fn() -> bool) {
        let _ = self.absorbed.extend(self.kernel, table, self.range.clone(), interrupted);
    }

    /// The range's entries, or those before the first that outgrows 16 bits. The table must reach the range.
    pub(crate) fn resolve(self, table: &Table) -> Vec<u16> {
        // Rows are transposed lane by lane, which vectors of four lanes make slower.
        dispatch(self.kernel.at_most_256_bits(), Resolver::new(self.kernel, table, self.range, &self.absorbed))
    }
}
