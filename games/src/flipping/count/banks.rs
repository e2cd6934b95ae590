//! Counting dozens of targets: a vector filter finds the few pairs that may hit one, and scalar code counts those.
//!
//! Each value is split into two bytes (see `planes`). Bits 4 to 11 are its check. The low nibble of its index is the
//! value's own, mixed with the check so that the targets spread evenly; the high nibble is the value's top four bits. A
//! *bank* is a 16-byte shuffle table that maps the index's low nibble to the check of one target.

use super::linear::{VACANT, linear_maps};
use super::planes::{self, BLOCK, Pairs, Planes, Scanner};
use crate::kernel::simd::{LANE, Simd};

/// With more banks than this, comparing by high byte, or a histogram, is faster.
const MAX_BANKS: usize = 14;

/// If more than one in this many values is a target, too many pairs pass the filter for it to be worthwhile.
const SPARSITY: usize = 6;

/// The targets, arranged for byte shuffles.
#[derive(Clone, Debug)]
pub(super) struct Banks {
    /// What the low and the high nibble of the check add to the index.
    mix: [[u8; 16]; 2],
    /// Each bank holds, for each low nibble of the index, the check of one target.
    checks: Vec<[u8; 16]>,
    /// For each index and check, one more than the target's place in the list, or 0.
    places: Box<[u8; 1 << 16]>,
}

impl Banks {
    /// `None` if the ascending targets are too many, or too dense, for a filter to pay.
    pub fn plan(targets: &[u16]) -> Option<Self> {
        if targets.len() > (16 * MAX_BANKS).min(usize::from(*targets.last()?) / SPARSITY) {
            return None;
        }
        let depth = |map: &[u8; 256]| {
            let mut depths = [0; 16];
            for &target in targets {
                let nibble = (target as u8 % 16) ^ map[usize::from(target >> 4) % 256];
                depths[usize::from(nibble)] += 1;
            }
            depths.into_iter().fold(0, usize::max)
        };
        let map = linear_maps(16).min_by_key(depth).filter(|map| depth(map) <= MAX_BANKS)?;
        let mix = [1, 16].map(|step| std::array::from_fn(|nibble| map[step * nibble]));
        let mut checks = vec![[VACANT; 16]; depth(&map)];
        let mut places = Box::new([0; 1 << 16]);
        let mut depths = [0; 16];
        for (place, &target) in (1..).zip(targets) {
            let (index, check) = split_one(&mix, target);
            let nibble = usize::from(index % 16);
            checks[depths[nibble]][nibble] = check;
            depths[nibble] += 1;
            places[key(index, check)] = place;
        }
        Some(Self { mix, checks, places })
    }
}

fn split_one(mix: &[[u8; 16]; 2], value: u16) -> (u8, u8) {
    let nibble = |at: u16| usize::from(value >> (4 * at)) % 16;
    let index = (nibble(3) << 4 | nibble(0)) as u8 ^ mix[0][nibble(1)] ^ mix[1][nibble(2)];
    (index, (value >> 4) as u8)
}

fn key(index: u8, check: u8) -> usize {
    usize::from(check) << 8 | usize::from(index)
}

/// Counts the `targets` targets in `banks`.
#[inline(always)]
pub(super) fn count<S: Simd>(simd: S, pairs: Pairs, banks: &Banks, targets: usize) -> Vec<u64> {
    let mut filter = Filter { simd, banks, counts: [0; 256], masks: [0; 256], starts: [0; 256] };
    planes::sweep(&mut filter, pairs);
    filter.counts[1..=targets].to_vec()
}

/// Pairs that are filtered at once.
const STEP: usize = 128;

struct Filter<'a, S> {
    simd: S,
    banks: &'a Banks,
    /// The count of each target, indexed by its entry in `Banks::places`. Item 0 counts false positives.
    counts: [u64; 256],
    /// The groups of 64 pairs that still hold candidates: which pairs, and where the group starts.
    masks: [u64; 256],
    starts: [u32; 256],
}

impl<S: Simd> Scanner for Filter<'_, S> {
    const USES_HIGH_BYTES: bool = false;

    /// Does for each value what [`split_one`] does.
    #[inline(always)]
    fn split(&self, values: &[u16], index: &mut [u8], check: &mut [u8]) -> bool {
        for (value, (index, check)) in values.iter().zip(index.iter_mut().zip(&mut *check)) {
            (*index, *check) = ((value >> 8 & 0xf0 | value & 15) as u8, (value >> 4) as u8);
        }
        let (simd, mix) = (self.simd, &self.banks.mix);
        for (index, check) in index.chunks_exact_mut(S::BYTES).zip(check.chunks_exact(S::BYTES)) {
            let (check, nibble) = (simd.load(check), simd.splat(15));
            let low = simd.lookup(simd.repeat(mix[0]), simd.and(check, nibble));
            let high = simd.lookup(simd.repeat(mix[1]), simd.and(simd.straddle(check, check, 4), nibble));
            simd.store(simd.xor(simd.load(index), simd.xor(low, high)), index);
        }
        for at in values.len() / S::BYTES * S::BYTES..values.len() {
            index[at] = split_one(mix, values[at]).0;
        }
        true
    }

    #[inline(always)]
    fn scan(&mut self, upper: Planes, lower: Planes) {
        // The groups of a block can be indexed by a `u8`, which avoids bounds checks.
        const { assert!(BLOCK / 64 < 256) };
        let (len, padded) = (upper.len(), upper.len().next_multiple_of(STEP));
        let planes = [
            &upper.index(0)[..padded],
            &lower.index(0)[..padded],
            &upper.check(0)[..padded],
            &lower.check(0)[..padded],
        ];
        let Self { simd, banks, counts, masks, starts } = self;
        let mut groups = 0_u8;
        for step in 0..padded / STEP {
            let bytes = planes.map(|plane| &plane.as_chunks().0[step]);
            let bits = candidates(*simd, banks, bytes) & u128::MAX >> (STEP * step + STEP).saturating_sub(len);
            for (start, mask) in [(STEP * step, bits as u64), (STEP * step + 64, (bits >> 64) as u64)] {
                masks[usize::from(groups)] = mask;
                starts[usize::from(groups)] = start as u32;
                groups += u8::from(mask != 0);
            }
        }
        let mut count = |at: usize| {
            // SAFETY: `at` is a pair of this scan, so it is below the length of every plane.
            let [a, b, c, d] = planes.map(|plane| unsafe { *plane.get_unchecked(at) });
            counts[usize::from(banks.places[key(a ^ b, c ^ d)])] += 1;
        };
        // Take one candidate from each group in turn. An inner loop over one group's candidates would cause branch
        // mispredictions.
        while groups > 0 {
            for group in 0..usize::from(std::mem::take(&mut groups)) {
                let (mask, start) = (masks[group], starts[group]);
                count((start + mask.trailing_zeros()) as usize);
                let rest = mask & (mask - 1);
                masks[usize::from(groups)] = rest;
                starts[usize::from(groups)] = start;
                groups += u8::from(rest != 0);
            }
        }
    }
}

/// A bit for each pair that may hit a target, given the index bytes of both sides and then their check bytes.
#[inline(always)]
fn candidates<S: Simd>(simd: S, banks: &Banks, [a, b, c, d]: [&[u8; STEP]; 4]) -> u128 {
    let vectors = STEP / S::BYTES;
    let [mut nibbles, mut checks, mut hits] = [[simd.splat(0); STEP / LANE]; 3];
    for (index, at) in (0..STEP).step_by(S::BYTES).enumerate() {
        nibbles[index] = simd.and(simd.xor(simd.load(&a[at..]), simd.load(&b[at..])), simd.splat(15));
        checks[index] = simd.xor(simd.load(&c[at..]), simd.load(&d[at..]));
    }
    for &bank in &banks.checks {
        let bank = simd.repeat(bank);
        for index in 0..vectors {
            hits[index] = simd.or(hits[index], simd.equal(simd.lookup(bank, nibbles[index]), checks[index]));
        }
    }
    let mut bits = 0;
    for (index, &hits) in hits[..vectors].iter().enumerate() {
        bits |= u128::from(simd.to_bits(hits)) << (index * S::BYTES);
    }
    bits
}
