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
pub(crate) mod reference;
mod resolve;
mod rows;
mod runs;
mod shuffles;
mod sources;
mod sweep;

use std::ops::Range;

use self::absorb::Absorbed;
use self::resolve::Resolver;
use crate::cost::Sharing;
use crate::kernel::simd::dispatch;
use crate::recurrence::Solver;
use crate::{Kernel, Slice, Table};

/// Where the search for an entry starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// At 0, so that the entry is a mex.
    Zero,
    /// At the entry before.
    Previous,
}

/// How a table of values can be shared among workers.
pub(crate) const SHARING: Sharing = Sharing {
    reference_pair_seconds: 4e-9,
    // A seen-set has a bit for each value, and values reach about half the number of moves.
    waiting_bytes_per_move: 1.0 / 16.0,
    shortest_shared_range: 1 << 12,
    nearest_moves_discount: 1.0,
};

pub(crate) fn solver(kernel: Kernel, origin: Origin, range: Range<u64>) -> Box<dyn Solver> {
    Box::new(MexSolver {
        kernel,
        origin,
        range: range.start as usize..range.end as usize,
        absorbed: Absorbed::default(),
    })
}

struct MexSolver {
    kernel: Kernel,
    origin: Origin,
    range: Range<usize>,
    absorbed: Absorbed,
}

impl Solver for MexSolver {
    fn absorb(&mut self, table: &Table, interrupted: &dyn Fn() -> bool) {
        let _ = self.absorbed.extend(self.kernel, table, self.origin, self.range.clone(), interrupted);
    }

    fn resolve(self: Box<Self>, table: &Table) -> Slice {
        let resolver = Resolver::new(self.kernel, table, self.origin, self.range.clone(), &self.absorbed);
        // Rows are transposed lane by lane, which vectors of four lanes make slower.
        Slice::of_values(self.range.start as u64, dispatch(self.kernel.at_most_256_bits(), resolver))
    }
}
