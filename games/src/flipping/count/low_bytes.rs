//! Counting pairs whose changes share a high byte, by comparing their low bytes with those of the targets that have it.

use std::ops::Range;

use crate::kernel::simd::{Simd, WIDEST};

/// Pairs are taken in multiples of this.
pub(super) const UNIT: usize = 128;

/// Targets compared in one pass over the pairs. Each takes two registers.
const TARGETS_AT_ONCE: usize = 6;

pub(super) struct LowBytes<'a, S: Simd> {
    simd: S,
    /// Ascending.
    targets: &'a [u16],
    /// For each high byte, the index of its first target. The last item is the number of targets.
    starts: [u32; 257],
    /// For each target, 64-bit words that add up to its count.
    sums: Vec<S::Vector>,
}

impl<'a, S: Simd> LowBytes<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, targets: &'a [u16]) -> Self {
        let start = |high| targets.partition_point(|&target| usize::from(target >> 8) < high) as u32;
        LowBytes { simd, targets, starts: std::array::from_fn(start), sums: vec![simd.splat(0); targets.len()] }
    }

    /// The indices of the targets with this high byte.
    #[inline(always)]
    pub fn places(&self, high_byte: u8) -> Range<usize> {
        self.starts[usize::from(high_byte)] as usize..self.starts[usize::from(high_byte) + 1] as usize
    }

    /// Counts the targets at `places` among the XORs of two slices of low bytes, whose length is a multiple of
    /// [`UNIT`].
    #[inline(always)]
    pub fn add(&mut self, bytes: [&[u8]; 2], places: Range<usize>) {
        let (simd, targets) = (self.simd, self.targets[places.clone()].chunks(TARGETS_AT_ONCE));
        for (targets, sums) in targets.zip(self.sums[places].chunks_mut(TARGETS_AT_ONCE)) {
            match targets.len() {
                1 => compare::<S, 1>(simd, bytes, targets, sums),
                2 => compare::<S, 2>(simd, bytes, targets, sums),
                3 => compare::<S, 3>(simd, bytes, targets, sums),
                4 => compare::<S, 4>(simd, bytes, targets, sums),
                5 => compare::<S, 5>(simd, bytes, targets, sums),
                _ => compare::<S, TARGETS_AT_ONCE>(simd, bytes, targets, sums),
            }
        }
    }

    /// The count of each target so far.
    #[inline(always)]
    pub fn counts(&self) -> Vec<u64> {
        let mut counts = Vec::with_capacity(self.sums.len());
        for &sums in &self.sums {
            let mut bytes = [0; WIDEST];
            self.simd.store(sums, &mut bytes);
            counts.push(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).sum());
        }
        counts
    }
}

/// Adds to the sums of each of `N` targets how many XORs of the two slices' bytes are its low byte.
#[inline(always)]
fn compare<S: Simd, const N: usize>(simd: S, bytes: [&[u8]; 2], targets: &[u16], sums: &mut [S::Vector]) {
    let mut wanted = [simd.splat(0); N];
    for (wanted, &target) in wanted.iter_mut().zip(&targets[..N]) {
        *wanted = simd.splat(target as u8);
    }
    // A byte counts the hits of 128 vectors without overflowing.
    for (upper, lower) in bytes[0].chunks(128 * S::BYTES).zip(bytes[1].chunks(128 * S::BYTES)) {
        let mut hits = [simd.splat(0); N];
        for (upper, lower) in upper.as_chunks::<UNIT>().0.iter().zip(lower.as_chunks::<UNIT>().0) {
            for at in 0..UNIT / S::BYTES {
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
