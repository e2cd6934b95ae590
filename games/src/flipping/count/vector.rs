//! Counting with any vector kernel: chooses a method for each part of a scan.
//!
//! Neighbouring entries of a strip mostly share their high byte. Where both sides of a scan lie in such a plateau, the
//! changes share a high byte too, which leaves few targets or none. Those are counted by comparing `low_bytes`. The
//! other pairs go through the filter of the `banks`. Where there are too many targets for either, every change is
//! counted in a histogram.

use std::ops::Range;

use super::banks::{Banks, Candidates, Mix};
use super::low_bytes::{LowBytes, UNIT};
use super::planes::{self, Pairs, Planes, Scanner};
use super::plateaus::{Plateaus, SHORTEST};
use super::portable;
use crate::kernel::simd::Simd;

/// With more targets to compare than this for each byte of a vector, a histogram is faster.
const MOST_TARGETS_PER_BYTE: usize = 2;

/// Counts the ascending `targets`. `banks` hold them all, if they fit.
#[inline(always)]
pub(super) fn count<S: Simd>(simd: S, pairs: Pairs, targets: &[u16], banks: Option<&Banks>) -> Vec<u64> {
    let mut counter = Counter {
        simd,
        mix: banks.map(Banks::mix).unwrap_or_default(),
        low_bytes: LowBytes::new(simd, targets),
        candidates: banks.map(Candidates::new),
        histogram: Vec::new(),
    };
    planes::sweep(&mut counter, pairs);
    let mut counts = counter.low_bytes.counts();
    for (place, (count, &target)) in counts.iter_mut().zip(targets).enumerate() {
        *count += counter.candidates.as_ref().map_or(0, |candidates| candidates.count(place));
        *count += counter.histogram.get(usize::from(target)).unwrap_or(&0);
    }
    counts
}

struct Counter<'a, S: Simd> {
    simd: S,
    mix: Mix,
    low_bytes: LowBytes<'a, S>,
    candidates: Option<Candidates<'a>>,
    /// Empty until it is needed.
    histogram: Vec<u64>,
}

impl<S: Simd> Scanner for Counter<'_, S> {
    #[inline(always)]
    fn split(&self, values: &[u16], index: &mut [u8], check: &mut [u8]) -> bool {
        self.mix.split(self.simd, values, index, check);
        true
    }

    #[inline(always)]
    fn find_plateaus(&self, values: &[u16], plateaus: &mut Plateaus) {
        plateaus.find(self.simd, values);
    }

    #[inline(always)]
    fn scan(&mut self, upper: Planes, lower: Planes) {
        // The pairs before `counted` are done, and those from there to `at` lie in no long plateau of both sides.
        let (len, mut counted, mut at) = (upper.len(), 0, 0);
        while at < len
            && let (Some(above), Some(below)) = (upper.plateau_from(at), lower.plateau_from(at))
        {
            let both = above.range.start.max(below.range.start)..above.range.end.min(below.range.end).min(len);
            at = both.end;
            let places = self.low_bytes.places(above.high_byte ^ below.high_byte);
            if both.len() >= SHORTEST && places.len() <= MOST_TARGETS_PER_BYTE * S::BYTES {
                self.scan_any(upper, lower, counted..both.start);
                counted = if places.is_empty() { both.end } else { both.end - both.len() % UNIT };
                self.low_bytes.add([upper, lower].map(|side| &side.check(0)[both.start..counted]), places);
            }
        }
        self.scan_any(upper, lower, counted..len);
        if let Some(candidates) = &mut self.candidates {
            candidates.settle(upper, lower);
        }
    }
}

impl<S: Simd> Counter<'_, S> {
    /// Counts a part of a scan, whatever its high bytes are.
    #[inline(always)]
    fn scan_any(&mut self, upper: Planes, lower: Planes, part: Range<usize>) {
        if let Some(candidates) = &mut self.candidates {
            candidates.find(self.simd, upper, lower, part);
        } else if !part.is_empty() {
            self.histogram.resize(1 << 16, 0);
            portable::tally(upper.part(part.clone()).values(), lower.part(part).values(), &mut self.histogram);
        }
    }
}
