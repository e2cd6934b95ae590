//! All that a scan knows of the heaps that are proved, but for their values.

use serde::{Deserialize, Serialize};

use super::folded::Folded;
use super::recurrence::State;
use crate::integrity::{Inspection, Sealed, require_intact};
use crate::moves::Code;
use crate::splitting::statistics::Statistics;
use crate::table::RunningDigest;
use crate::{Error, MoveSet, TableKind, TableSpec};

pub(super) const PART: &str = "figures of a scan";

/// Its encoding with bincode is part of a storage format.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Summary {
    pub statistics: Statistics,
    pub digest: RunningDigest,
    /// The state at the last power of two, unless the rare heaps have changed since then.
    pub reference: Option<State>,
    /// The distance at which that state has recurred.
    pub recurs_after: Option<u64>,
    /// How many heaps the portable kernel has derived again.
    pub spot_checks: u64,
}

impl Summary {
    /// The summary of no heaps.
    pub fn new(code: Code) -> Summary {
        let digest = RunningDigest::new(&TableSpec { kind: TableKind::Nim, moves: MoveSet::of_code(code) });
        Summary { statistics: Statistics::default(), digest, reference: None, recurs_after: None, spot_checks: 0 }
    }

    /// A copy that has taken in the next heaps up to `end`. It fails if a bit has flipped in either.
    pub fn extended(before: &Sealed<Summary>, values: &Folded, end: u64) -> Result<Sealed<Summary>, Error> {
        let mut summary = Summary::clone(before);
        summary.extend(values, end);
        let summary = Sealed::new(summary);
        // The copy had no checksum while it grew, which is a good part of a scan's time.
        require_intact(PART, summary.continues(before))?;
        before.inspect(PART, &mut Inspection::default())?;
        Ok(summary)
    }

    fn extend(&mut self, values: &Folded, end: u64) {
        let heaps = self.statistics.len..end;
        // In pieces, so that each is read from memory only once.
        for piece in values.get(heaps.clone()).chunks(1 << 16) {
            self.statistics.extend(piece);
            self.digest.extend(piece);
        }
        if let (Some(reference), None) = (&self.reference, self.recurs_after) {
            let found = reference.recurrence_in(values, heaps.start + 1..heaps.end + 1);
            self.recurs_after = found.map(|heap| heap - reference.heap);
        }
    }

    fn continues(&self, earlier: &Summary) -> bool {
        self.statistics.continues(&earlier.statistics)
            && self.digest.starts_with(&earlier.digest)
            && self.reference == earlier.reference
    }
}
