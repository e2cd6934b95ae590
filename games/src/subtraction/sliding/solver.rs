//! Computing one range from the running counts.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::options::Options;
use crate::integrity::{Inspection, Sealed};
use crate::recurrence::{Purpose, Solver};
use crate::table::SolverCache;
use crate::table::snapshot::Snapshot;
use crate::{Error, Slice};

/// The options of a heap that the table has reached, from which the next range goes on.
#[derive(Debug, Default)]
struct LastOptions(Mutex<Sealed<Option<Box<Options>>>>);

impl SolverCache for LastOptions {
    fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).inspect("running counts of options", inspection)
    }
}

pub(super) struct SlidingSolver {
    pub range: Range<u64>,
    pub purpose: Purpose,
}

impl Solver for SlidingSolver {
    fn absorb(&mut self, _: Snapshot, _: &dyn Fn() -> bool) {}

    fn resolve(self: Box<Self>, table: Snapshot) -> Slice {
        let (start, end) = (self.range.start as usize, self.range.end as usize);
        let known = &table.values()[..start];
        let runs = table.spec().moves.runs().unwrap_or_default();
        let shared = || table.solver_cache::<LastOptions>().0.lock().unwrap_or_else(PoisonError::into_inner);
        // Verifying counts afresh, so that it does not inherit a wrong count.
        let is_computing = matches!(self.purpose, Purpose::Compute);
        let kept =
            is_computing.then(|| shared().change(|kept| kept.take_if(|options| options.heap <= start))).flatten();
        let mut options = kept.unwrap_or_else(|| Box::new(Options::of_heap(start, runs, known)));
        while options.heap < start {
            options.advance(runs, |heap| known[heap]);
        }
        // Only counts of the table's own entries are kept, since it may never take this range's.
        if is_computing {
            shared().change(|kept| *kept = Some(options.clone()));
        }
        let mut later = Vec::with_capacity(end - start);
        while options.heap < end
            && let Some(value) = options.mex()
        {
            later.push(value);
            options.advance(runs, |heap| known.get(heap).copied().unwrap_or_else(|| later[heap - start]));
        }
        Slice::of_values(self.range.start, later)
    }
}
