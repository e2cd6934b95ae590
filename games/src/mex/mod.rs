//! The mex solver, which computes a range of a table of strip values or of nim-values. Both games use it.
//!
//! The *options* of position `i` are the entries `i - L`, for each legal move `L`. Entry `i` is the value `v` that is
//! not an option and has the smallest `v ^ origin`. For nim-values the *origin* is 0, which gives the usual mex (least
//! excluded value). For a strip it is entry `i - 1`. A *search* tries the values in that order.
//!
//! Following each move from each position would cost a cache miss and a store every time, so the work is batched:
//!
//! - Positions are grouped in *blocks* of 64, and blocks in *stretches* of 64. From the positions of a block, a *long*
//!   move (64 or more) leads to 64 adjacent entries, called a *run*. Shorter moves are handled by `recent`.
//! - Values are grouped in *pages* of 128, and consecutive pages in *bands*. A search seldom leaves its origin's band,
//!   so `resolve` reads the runs for a band only when a search enters it. The `sweep` skips the runs that hold no value
//!   of that band according to the `outline`, an index of which pages occur where in the table.
//!
//! The runs that are left are searched in one of three ways, which `resolve/method.rs` chooses for each stretch:
//!
//! | way | what it does with the runs | what it is for |
//! |---|---|---|
//! | byte `rows` | transposes them, a byte for each option, and tests a few dozen values at a time | short searches |
//! | wide `rows` | transposes them whole, and tests 64 values at a time | long searches |
//! | *seen-sets* | `marking` records the whole band in a bitmap of each position's options | verifying, the portable kernel, very large nim-values, and most searches where GFNI makes marking fast |
//!
//! Before the table reaches the range, `absorb` marks the runs that are already known in seen-sets, for the bands that
//! searches are likely to enter. This is only a head start: each way reads the runs that are not marked yet.

mod absorb;
mod block;
mod byte_copy;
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
use self::byte_copy::ByteCopy;
use self::outline::SharedOutline;
use self::resolve::Resolver;
use crate::cost::CostParameters;
use crate::integrity::Inspection;
use crate::kernel::simd::dispatch_narrow;
use crate::recurrence::{Purpose, Solver};
use crate::table::SolverCache;
use crate::table::snapshot::Snapshot;
use crate::{Error, Kernel, MoveSet, Slice, TableKind};

/// Where the search for an entry starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchStart {
    /// At 0, so that the entry is a mex.
    Zero,
    /// At the previous entry, as in a strip table.
    Previous,
}

/// Cold heaps have the origin of the nim-values, which are 0 exactly at them.
impl From<TableKind> for SearchStart {
    fn from(kind: TableKind) -> SearchStart {
        if kind == TableKind::Strip { SearchStart::Previous } else { SearchStart::Zero }
    }
}

impl SearchStart {
    /// The origin of the entry that follows this one.
    #[inline(always)]
    fn after(self, entry: u16) -> u16 {
        if self == SearchStart::Previous { entry } else { 0 }
    }
}

/// What the solvers of a table's ranges share.
#[derive(Debug, Default)]
struct SearchCache {
    outline: SharedOutline,
    bytes: ByteCopy,
}

impl SearchCache {
    fn of(table: Snapshot<'_>) -> &SearchCache {
        table.solver_cache()
    }
}

impl SolverCache for SearchCache {
    fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.bytes.inspect(inspection)?;
        self.outline.read().inspect(inspection)
    }
}

/// Roughly how much memory a table of `len` entries takes with its list of moves and its byte copy.
pub(crate) fn about_bytes(moves: &MoveSet, len: u64) -> f64 {
    2.0 * len as f64 + 8.0 * moves.about_how_many(len) + len.min(byte_copy::MOST_ENTRIES) as f64
}

/// The constants of the cost model for this solver.
pub(crate) const COST_PARAMETERS: CostParameters = CostParameters {
    reference_pair_seconds: 4e-9,
    // A seen-set has a bit for each value, and values reach about half the number of moves.
    waiting_bytes_per_move: 1.0 / 16.0,
    shortest_shared_range: 1 << 12,
    short_move_cost_factor: 1.0,
    least_serial_share: 0.0,
};

pub(crate) fn solver(kernel: Kernel, origin: SearchStart, range: Range<u64>, purpose: Purpose) -> Box<dyn Solver> {
    Box::new(MexSolver {
        kernel,
        origin,
        purpose,
        range: range.start as usize..range.end as usize,
        absorbed: Absorbed::default(),
    })
}

struct MexSolver {
    kernel: Kernel,
    origin: SearchStart,
    purpose: Purpose,
    range: Range<usize>,
    absorbed: Absorbed,
}

impl Solver for MexSolver {
    fn absorb(&mut self, table: Snapshot, interrupted: &dyn Fn() -> bool) {
        let _ = self.absorbed.extend(self.kernel, table, self.origin, self.range.clone(), interrupted);
    }

    fn resolve(self: Box<Self>, table: Snapshot) -> Slice {
        let resolver = Resolver::new(self.kernel, table, self.origin, self.purpose, self.range.clone(), &self.absorbed);
        // Byte rows are slower with 512-bit vectors than with 256-bit ones. The other ways dispatch for themselves.
        Slice::of_values(self.range.start as u64, dispatch_narrow(self.kernel, resolver))
    }
}
