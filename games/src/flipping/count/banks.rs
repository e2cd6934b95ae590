//! Counting pairs whose changes have any high bytes: a vector filter finds the few that may hit a target, and scalar
//! code counts those.
//!
//! A value's check (see `planes`) is its low byte. Its index is its high byte, mixed with the low byte so that the
//! targets spread evenly over the index's low nibble. A *bank* is a 16-byte shuffle table that maps that nibble to the
//! check of one target.

use std::ops::Range;

use super::linear::{VACANT, linear_maps};
use super::planes::{BLOCK, OVERRUN, Planes};
use super::plateaus::SHORTEST;
use crate::kernel::simd::{LANE, Simd};

/// With more banks than this, a histogram is faster.
const MAX_BANKS: usize = 14;

/// If more than one in this many values is a target, too many pairs pass the filter for it to be worthwhile.
const SPARSITY: usize = 6;

/// Pairs that are filtered at once.
const STEP: usize = OVERRUN;

/// What the low and the high nibble of a value's low byte add to its index.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mix([[u8; LANE]; 2]);

impl Mix {
    fn index(&self, value: u16) -> u8 {
        let [low, high] = value.to_le_bytes();
        high ^ self.0[0][usize::from(low % 16)] ^ self.0[1][usize::from(low / 16)]
    }

    /// Splits `values` into two planes of the same length.
    #[inline(always)]
    pub fn split<S: Simd>(&self, simd: S, values: &[u16], index: &mut [u8], check: &mut [u8]) {
        let planes = index.chunks_exact_mut(S::BYTES).zip(check.chunks_exact_mut(S::BYTES));
        for (values, (index, check)) in values.chunks_exact(S::BYTES).zip(planes) {
            let ([low, high], nibble) = (simd.split(values), simd.splat(15));
            let first = simd.lookup(simd.repeat(self.0[0]), simd.and(low, nibble));
            let second = simd.lookup(simd.repeat(self.0[1]), simd.and(simd.straddle(low, low, 4), nibble));
            simd.store(simd.xor(high, simd.xor(first, second)), index);
            simd.store(low, check);
        }
        for at in values.len() / S::BYTES * S::BYTES..values.len() {
            (index[at], check[at]) = (self.index(values[at]), values[at] as u8);
        }
    }
}

/// The targets, arranged for byte shuffles.
#[derive(Clone, Debug)]
pub(super) struct Banks {
    mix: Mix,
    /// Each bank holds, for each low nibble of the index, the check of one target.
    checks: Vec<[u8; LANE]>,
    /// For each index and check, one more than the target's place in the list, or 0.
    places: Box<[u8; 1 << 16]>,
}

impl Banks {
    /// `None` if the ascending targets are too many, or too dense, for a filter to pay.
    pub fn plan(targets: &[u16]) -> Option<Self> {
        if targets.len() > (usize::from(*targets.last()?) / SPARSITY).clamp(LANE, LANE * MAX_BANKS) {
            return None;
        }
        let depth = |mix: &Mix| {
            let mut depths = [0; LANE];
            targets.iter().for_each(|&target| depths[usize::from(mix.index(target)) % LANE] += 1);
            depths.into_iter().fold(0, usize::max)
        };
        let to_mix = |map: [u8; 256]| Mix([1, 16].map(|step| std::array::from_fn(|nibble| map[step * nibble])));
        let mixes = || linear_maps(LANE as u8).map(to_mix);
        let perfect = mixes().find(|mix| depth(mix) == targets.len().div_ceil(LANE));
        let mix = perfect.or_else(|| mixes().min_by_key(depth)).filter(|mix| depth(mix) <= MAX_BANKS)?;

        let (mut checks, mut depths) = (vec![[VACANT; LANE]; depth(&mix)], [0; LANE]);
        let mut places = Box::new([0; 1 << 16]);
        for (place, &target) in (1..).zip(targets) {
            let (index, check) = (mix.index(target), target as u8);
            let nibble = usize::from(index) % LANE;
            checks[depths[nibble]][nibble] = check;
            depths[nibble] += 1;
            places[key(index, check)] = place;
        }
        Some(Self { mix, checks, places })
    }

    pub fn mix(&self) -> Mix {
        self.mix
    }

    /// A bit for each pair that may hit a target, given the index bytes of both sides and then their check bytes.
    #[inline(always)]
    fn filter<S: Simd>(&self, simd: S, [a, b, c, d]: [&[u8; STEP]; 4]) -> u128 {
        let vectors = STEP / S::BYTES;
        let [mut nibbles, mut checks, mut hits] = [[simd.splat(0); STEP / LANE]; 3];
        let (&first, others) = self.checks.split_first().expect("there is a target");
        for (index, at) in (0..STEP).step_by(S::BYTES).enumerate() {
            nibbles[index] = simd.and(simd.xor(simd.load(&a[at..]), simd.load(&b[at..])), simd.splat(15));
            checks[index] = simd.xor(simd.load(&c[at..]), simd.load(&d[at..]));
            hits[index] = simd.equal(simd.lookup(simd.repeat(first), nibbles[index]), checks[index]);
        }
        for &bank in others {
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
}

fn key(index: u8, check: u8) -> usize {
    usize::from(index) << 8 | usize::from(check)
}

/// The pairs of a scan that have passed the filter, and the counts of the scans before it.
pub(super) struct Candidates<'a> {
    banks: &'a Banks,
    /// The count of each target, indexed by its entry in `Banks::places`. Item 0 counts false positives.
    counts: [u64; 256],
    /// The groups of up to 64 pairs that hold candidates: which pairs, and where in the scan the group starts.
    masks: [u64; 256],
    starts: [u32; 256],
    groups: u8,
}

// A scan's groups can be indexed by a `u8`, which avoids bounds checks. Each part of a scan may end in a short group,
// and there is a plateau between any two parts.
const _: () = assert!(BLOCK / 64 + BLOCK / SHORTEST + 1 < 256);

impl<'a> Candidates<'a> {
    pub fn new(banks: &'a Banks) -> Self {
        Candidates { banks, counts: [0; 256], masks: [0; 256], starts: [0; 256], groups: 0 }
    }

    /// The count of the target at this place in the list.
    pub fn count(&self, place: usize) -> u64 {
        self.counts[place + 1]
    }

    /// Notes the candidates in a part of a scan.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, upper: Planes, lower: Planes, part: Range<usize>) {
        let (at, whole, mut groups) = (part.start, part.len() / STEP, self.groups);
        let planes = [upper.index(at), lower.index(at), upper.check(at), lower.check(at)];
        // The planes can be read a step past their end.
        let steps = |plane: usize| &planes[plane].as_chunks::<STEP>().0[..=whole];
        let (a, b, c, d) = (steps(0), steps(1), steps(2), steps(3));
        for step in 0..whole {
            let bits = self.banks.filter(simd, [&a[step], &b[step], &c[step], &d[step]]);
            groups = self.note(groups, at + STEP * step, bits);
        }
        if !part.len().is_multiple_of(STEP) {
            let bits = self.banks.filter(simd, [&a[whole], &b[whole], &c[whole], &d[whole]]);
            groups = self.note(groups, at + STEP * whole, bits & !(u128::MAX << (part.len() % STEP)));
        }
        self.groups = groups;
    }

    /// Adds the candidates of the step at `start` to the first `groups` groups. Returns how many there are then.
    #[inline(always)]
    fn note(&mut self, mut groups: u8, start: usize, bits: u128) -> u8 {
        for (start, mask) in [(start, bits as u64), (start + 64, (bits >> 64) as u64)] {
            self.masks[usize::from(groups)] = mask;
            self.starts[usize::from(groups)] = start as u32;
            groups += u8::from(mask != 0);
        }
        groups
    }

    /// Counts the candidates that were found in this scan.
    #[inline(always)]
    pub fn settle(&mut self, upper: Planes, lower: Planes) {
        let Self { banks, counts, masks, starts, groups } = self;
        let (mut groups, len) = (std::mem::take(groups), upper.len());
        let [a, b, c, d] =
            [&upper.index(0)[..len], &lower.index(0)[..len], &upper.check(0)[..len], &lower.check(0)[..len]];
        // Take one candidate from each group in turn. An inner loop over one group's candidates would cause branch
        // mispredictions.
        while groups > 0 {
            for group in 0..usize::from(std::mem::take(&mut groups)) {
                let (mask, start) = (masks[group], starts[group]);
                let at = (start + mask.trailing_zeros()) as usize;
                counts[usize::from(banks.places[key(a[at] ^ b[at], c[at] ^ d[at])])] += 1;
                let rest = mask & (mask - 1);
                masks[usize::from(groups)] = rest;
                starts[usize::from(groups)] = start;
                groups += u8::from(rest != 0);
            }
        }
    }
}
