//! Counting by comparing each pair's low byte with the targets that its high byte allows.
//!
//! Neighbouring entries of a strip mostly share their high byte, so the changes of a group of pairs have only one high
//! byte, or a few. That leaves few targets to compare with, and often none.
//!
//! ```text
//! for each group of pairs:
//!     for each high byte that the group may have:
//!         for each target with that high byte:
//!             count the pairs that have its low byte (and that high byte, if the group may have others)
//! ```

use std::ops::Range;

use super::planes::{self, GROUP, HighBytes, Pairs, Planes, Scanner};
use super::portable;
use crate::kernel::simd::{LANE, Simd, WIDEST};

/// With more targets to compare than this for each byte of a vector, a histogram of the group is faster.
const MOST_TARGETS_PER_BYTE: usize = 2;

/// Targets compared in one pass over the pairs. Each takes two registers.
const TARGETS_AT_ONCE: usize = 6;

/// Ascending targets, by their high bytes.
#[derive(Clone, Debug)]
pub(super) struct ByHighByte {
    /// For each high byte, the index of its first target. The last item is the number of targets.
    starts: [u32; 257],
    /// For each high byte, a low byte that does not form a target with it, or 0 if all 256 do.
    misses: [u8; 256],
}

impl ByHighByte {
    pub(super) fn new(targets: &[u16]) -> ByHighByte {
        let starts =
            std::array::from_fn(|high| targets.partition_point(|&target| usize::from(target >> 8) < high) as u32);
        let is_miss = |high: usize, low: u8| targets.binary_search(&u16::from_be_bytes([high as u8, low])).is_err();
        let misses = std::array::from_fn(|high| (0..=u8::MAX).find(|&low| is_miss(high, low)).unwrap_or(0));
        ByHighByte { starts, misses }
    }

    #[inline(always)]
    fn places(&self, high: u8) -> Range<usize> {
        self.starts[usize::from(high)] as usize..self.starts[usize::from(high) + 1] as usize
    }

    /// How many targets a group of pairs may hit.
    #[inline(always)]
    fn within(&self, high_set: HighBytes) -> usize {
        high_set.high_bytes().map(|high| self.places(high).len()).sum()
    }
}

#[inline(always)]
pub(super) fn count<S: Simd>(simd: S, pairs: Pairs, targets: &[u16], by_high_byte: &ByHighByte) -> Vec<u64> {
    let sums = vec![simd.splat(0); targets.len()];
    let mut counter = Counter { simd, targets, by_high_byte, sums, histogram: Vec::new() };
    planes::sweep(&mut counter, pairs);
    let mut counts = Vec::with_capacity(targets.len());
    for (&target, sums) in targets.iter().zip(counter.sums) {
        let mut bytes = [0; WIDEST];
        simd.store(sums, &mut bytes);
        let compared: u64 = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).sum();
        counts.push(compared + counter.histogram.get(usize::from(target)).unwrap_or(&0));
    }
    counts
}

struct Counter<'a, S: Simd> {
    simd: S,
    targets: &'a [u16],
    by_high_byte: &'a ByHighByte,
    /// For each target, 64-bit words that add up to what comparing has found.
    sums: Vec<S::Vector>,
    /// The changes of the groups that had too many targets. Empty until there is one.
    histogram: Vec<u64>,
}

/// The bytes of a group, in the first `GROUP / S::BYTES` vectors.
type Vectors<S> = [<S as Simd>::Vector; GROUP / LANE];

impl<S: Simd> Scanner for Counter<'_, S> {
    const USES_HIGH_BYTES: bool = true;

    #[inline(always)]
    fn split(&self, values: &[u16], low: &mut [u8], high: &mut [u8]) -> bool {
        for (value, (low, high)) in values.iter().zip(low.iter_mut().zip(high)) {
            (*low, *high) = (*value as u8, (value >> 8) as u8);
        }
        true
    }

    #[inline(always)]
    fn scan(&mut self, upper: Planes, lower: Planes) {
        let (len, mut at) = (upper.len(), 0);
        let most_targets = MOST_TARGETS_PER_BYTE * S::BYTES;
        while at < len {
            let high_set = upper.high_set(at).xor(lower.high_set(at));
            let uniform = upper.uniform_len(at).min(lower.uniform_len(at)).min(len - at) / GROUP * GROUP;
            let high = high_set.only().filter(|_| uniform > 0);
            let part = at..if high.is_some() { at + uniform } else { len.min(at + GROUP) };
            at = part.end;
            let (upper, lower) = (upper.part(part.clone()), lower.part(part));
            if self.targets.len() > most_targets && self.by_high_byte.within(high_set) > most_targets {
                self.tally(upper, lower);
            } else if let Some(high) = high {
                self.scan_uniform(upper, lower, high);
            } else {
                self.scan_mixed(upper, lower, high_set);
            }
        }
    }
}

impl<S: Simd> Counter<'_, S> {
    /// Counts whole groups whose changes all have this high byte.
    #[inline(always)]
    fn scan_uniform(&mut self, upper: Planes, lower: Planes, high: u8) {
        let places = self.by_high_byte.places(high);
        let bytes = [&upper.index(0)[..upper.len()], &lower.index(0)[..upper.len()]];
        let targets = self.targets[places.clone()].chunks(TARGETS_AT_ONCE);
        for (targets, sums) in targets.zip(self.sums[places].chunks_mut(TARGETS_AT_ONCE)) {
            match targets.len() {
                1 => count_low_bytes::<S, 1>(self.simd, bytes, targets, sums),
                2 => count_low_bytes::<S, 2>(self.simd, bytes, targets, sums),
                3 => count_low_bytes::<S, 3>(self.simd, bytes, targets, sums),
                4 => count_low_bytes::<S, 4>(self.simd, bytes, targets, sums),
                5 => count_low_bytes::<S, 5>(self.simd, bytes, targets, sums),
                _ => count_low_bytes::<S, TARGETS_AT_ONCE>(self.simd, bytes, targets, sums),
            }
        }
    }

    /// Counts at most one group, whose changes may have any high byte of `high_set`.
    #[inline(always)]
    fn scan_mixed(&mut self, upper: Planes, lower: Planes, high_set: HighBytes) {
        let (simd, by_high_byte) = (self.simd, self.by_high_byte);
        let mut low = xor_group(simd, upper.index(0), lower.index(0));
        let mut highs = xor_group(simd, upper.check(0), lower.check(0));
        if upper.len() < GROUP {
            // Zero the padding. 0 is never a target, so it is not counted.
            keep_first(simd, &mut low, upper.len());
            keep_first(simd, &mut highs, upper.len());
        }
        for high in high_set.high_bytes().filter(|&high| !by_high_byte.places(high).is_empty()) {
            // Pairs with another high byte become 0. The low bytes are XORed with `miss`, so that no target is 0.
            let (miss, mut kept) = (by_high_byte.misses[usize::from(high)], highs);
            for (kept, &low) in kept.iter_mut().zip(&low).take(GROUP / S::BYTES) {
                *kept = simd.and(simd.equal(*kept, simd.splat(high)), simd.xor(low, simd.splat(miss)));
            }
            self.compare(&kept, high, miss);
        }
    }

    /// For each target with this high byte, counts the bytes that equal its low byte XOR `flipped`.
    #[inline(always)]
    fn compare(&mut self, bytes: &Vectors<S>, high: u8, flipped: u8) {
        let (simd, places) = (self.simd, self.by_high_byte.places(high));
        for (&target, sums) in self.targets[places.clone()].iter().zip(&mut self.sums[places]) {
            let (wanted, mut hits) = (simd.splat(target as u8 ^ flipped), simd.splat(0));
            for &bytes in &bytes[..GROUP / S::BYTES] {
                hits = simd.sub(hits, simd.equal(bytes, wanted));
            }
            *sums = simd.add_bytes_to_words(*sums, hits);
        }
    }

    #[inline(always)]
    fn tally(&mut self, upper: Planes, lower: Planes) {
        self.histogram.resize(1 << 16, 0);
        portable::tally(upper.values(), lower.values(), &mut self.histogram);
    }
}

/// Adds to the sums of each of `N` targets how many XORs of the two slices' bytes are its low byte.
#[inline(always)]
fn count_low_bytes<S: Simd, const N: usize>(simd: S, bytes: [&[u8]; 2], targets: &[u16], sums: &mut [S::Vector]) {
    let mut wanted = [simd.splat(0); N];
    for (wanted, &target) in wanted.iter_mut().zip(&targets[..N]) {
        *wanted = simd.splat(target as u8);
    }
    // A byte counts the hits of 128 vectors without overflowing.
    for (upper, lower) in bytes[0].chunks(128 * S::BYTES).zip(bytes[1].chunks(128 * S::BYTES)) {
        let mut hits = [simd.splat(0); N];
        for (upper, lower) in upper.as_chunks::<GROUP>().0.iter().zip(lower.as_chunks::<GROUP>().0) {
            for at in 0..GROUP / S::BYTES {
                let changes = simd.xor(simd.load(&upper[at * S::BYTES..]), simd.load(&lower[at * S::BYTES..]));
                for (hits, &wanted) in hits.iter_mut().zip(&wanted) {
                    *hits = simd.sub(*hits, simd.equal(changes, wanted));
                }
            }
        }
        for (sums, hits) in sums[..N].iter_mut().zip(hits) {
            *sums = simd.add_bytes_to_words(*sums, hits);
        }
    }
}

#[inline(always)]
fn xor_group<S: Simd>(simd: S, a: &[u8], b: &[u8]) -> Vectors<S> {
    let (a, b, mut vectors) = (&a[..GROUP], &b[..GROUP], [simd.splat(0); GROUP / LANE]);
    for (index, vector) in vectors[..GROUP / S::BYTES].iter_mut().enumerate() {
        *vector = simd.xor(simd.load(&a[index * S::BYTES..]), simd.load(&b[index * S::BYTES..]));
    }
    vectors
}

/// Clears all but the first `len` bytes of a group.
#[inline(always)]
fn keep_first<S: Simd>(simd: S, vectors: &mut Vectors<S>, len: usize) {
    static ONES_THEN_ZEROS: [[u8; GROUP]; 2] = [[u8::MAX; GROUP], [0; GROUP]];
    let mask = &ONES_THEN_ZEROS.as_flattened()[GROUP - len..][..GROUP];
    for (index, vector) in vectors[..GROUP / S::BYTES].iter_mut().enumerate() {
        *vector = simd.and(*vector, simd.load(&mask[index * S::BYTES..]));
    }
}
