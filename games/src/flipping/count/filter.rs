//! The general way to count: a bitmap filters the pairs, and a histogram counts the changes of those that pass.
//!
//! A wide window has more pages than the bitmap. Changes then share bits, and some pass that are no targets. That
//! costs only time, since each change has a counter of its own.
//!
//! ```text
//! for each vector of pairs:            store the changes, and a bit for each that passes
//! for each octet of pairs with a bit:  append the changes that have one to a list, with one shuffle
//! for each change in the list:         add one to its counter
//! ```
//!
//! The steps are separate loops so that no branch depends on a pair, and no load has to wait for a store's address.
//! A processor that can compress a whole vector appends the changes in the first step, and needs no second.
//!
//! Where most pairs hit, the one increment of a counter for each hit bounds the speed.

use super::planes::{BLOCK, Planes};
use super::scalar::Histogram;
pub(super) use crate::kernel::simd::bitmap::MOST_PAGES;
use crate::kernel::simd::bitmap::{Lookup, Page, place_of};
use crate::kernel::simd::{LANE, Simd, WIDEST};

/// The vector instructions that a filter takes for each vector of pairs: in any case, and for each of its pages.
const FIXED_COST: f32 = 24.0;
const PAGE_COST: f32 = 5.0;
/// The cost of counting a pair that passes, in the same unit.
const PASSING_COST: f32 = 6.0;

/// The changes that may be targets, by their low byte and the lowest bits of their high byte.
#[derive(Clone, Debug)]
pub(super) struct Filter {
    /// The bits of the changes that pass are clear.
    pages: Vec<Page>,
}

impl Filter {
    /// A filter that passes the targets. `pages` is a power of two, up to [`MOST_PAGES`].
    pub fn new(targets: &[u16], pages: usize) -> Filter {
        let mut bits = vec![[[u8::MAX; LANE]; 2]; pages];
        for &target in targets {
            let (byte, bit) = place_of(&mut bits, target);
            *byte &= !bit;
        }
        Filter { pages: bits }
    }

    /// The vector instructions that it takes for each vector of 32 pairs, if all changes are as likely.
    pub fn cost(&self) -> f32 {
        let passing: u32 = self.pages.as_flattened().as_flattened().iter().map(|bits| bits.count_zeros()).sum();
        let pages = self.pages.len() as f32;
        FIXED_COST + PAGE_COST * pages + PASSING_COST * 32.0 * passing as f32 / (256.0 * pages)
    }
}

/// The octets of pairs that are held at most. They are filtered in groups of eight.
const OCTETS: usize = BLOCK / 8;

/// The pairs of one scan that have been filtered, and are not counted yet. Each array has room for padding.
#[repr(C, align(64))]
pub(super) struct Candidates {
    /// The low bytes of their changes, and the high bytes.
    changes: [[[u8; 8]; OCTETS + 8]; 2],
    /// For each octet, which of its pairs have passed.
    masks: [u8; OCTETS + WIDEST],
    octets: usize,
    /// The indices of the octets in which a pair has passed.
    occupied: [u16; OCTETS + 16],
    /// The changes that have passed, as far as they are listed.
    passed: [u16; BLOCK + WIDEST],
    listed: usize,
}

impl Default for Candidates {
    fn default() -> Candidates {
        Candidates { changes: [[[0; 8]; _]; 2], masks: [0; _], octets: 0, occupied: [0; _], passed: [0; _], listed: 0 }
    }
}

impl Candidates {
    /// Filters a part of a scan. Only the scan's last part may end within a group of 64 pairs.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, filter: &Filter, upper: Planes, lower: Planes) {
        match filter.pages.len() {
            1 => self.find_with::<S, 1>(simd, filter, upper, lower),
            2 => self.find_with::<S, 2>(simd, filter, upper, lower),
            4 => self.find_with::<S, 4>(simd, filter, upper, lower),
            _ => self.find_with::<S, MOST_PAGES>(simd, filter, upper, lower),
        }
    }

    #[inline(always)]
    fn find_with<S: Simd, const PAGES: usize>(&mut self, simd: S, filter: &Filter, upper: Planes, lower: Planes) {
        let lookup = Lookup::<S, PAGES>::new(simd, &filter.pages);
        let groups = upper.len().div_ceil(64);
        let last_group = u64::MAX >> (64 * groups - upper.len());
        let [upper_low, upper_high] = upper.chunks::<64>(groups);
        let [lower_low, lower_high] = lower.chunks::<64>(groups);
        let [lows, highs] =
            self.changes.each_mut().map(|plane| &mut plane[self.octets..].as_chunks_mut::<8>().0[..groups]);
        let masks = &mut self.masks[self.octets..].as_chunks_mut::<8>().0[..groups];
        let (mut listed, mut is_held) = (self.listed, false);
        for group in 0..groups {
            let real = if group + 1 < groups { u64::MAX } else { last_group };
            for at in (0..64 / S::BYTES).map(|vector| vector * S::BYTES) {
                let low = simd.xor(simd.load(&upper_low[group][at..]), simd.load(&lower_low[group][at..]));
                let high = simd.xor(simd.load(&upper_high[group][at..]), simd.load(&lower_high[group][at..]));
                let passing = simd.to_bits(lookup.is_clear(simd, [low, high]));
                let room = self.passed[listed..].first_chunk_mut().expect("a scan has at most a block of pairs");
                let chosen = passing & (real >> at);
                if simd.try_compress([low, high], chosen, room) {
                    listed += chosen.count_ones() as usize;
                } else {
                    is_held = true;
                    masks[group][at / 8..][..S::BYTES / 8].copy_from_slice(&passing.to_le_bytes()[..S::BYTES / 8]);
                    simd.store(low, &mut lows[group].as_flattened_mut()[at..]);
                    simd.store(high, &mut highs[group].as_flattened_mut()[at..]);
                }
            }
        }
        self.listed = listed;
        if let Some(last) = masks.last_mut().filter(|_| is_held) {
            *last = (u64::from_le_bytes(*last) & last_group).to_le_bytes();
            self.octets += 8 * groups;
        }
    }

    /// Counts the pairs that have passed, and forgets them all.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, histogram: &mut Histogram) {
        let len = if self.octets > 0 { self.list(simd) } else { std::mem::take(&mut self.listed) };
        self.passed[len..][..8].fill(0);
        histogram.add(&self.passed.as_chunks().0[..len.div_ceil(8)], len);
    }

    /// Lists the changes that have passed in the octets held, forgets those octets, and returns the list's length.
    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S) -> usize {
        let Candidates { changes: [lows, highs], masks, octets, occupied, passed, .. } = self;
        let octets = std::mem::take(octets);
        masks[octets..][..WIDEST].fill(0);

        let (mut len, mut indices) = (0, [0, 1, 2, 3, 4, 5, 6, 7]);
        for masks in &masks.as_chunks::<64>().0[..octets.div_ceil(64)] {
            let mut empty = 0;
            for at in (0..64 / S::BYTES).map(|vector| vector * S::BYTES) {
                empty |= simd.to_bits(simd.equal(simd.load(&masks[at..]), simd.splat(0))) << at;
            }
            for chosen in (!empty).to_le_bytes() {
                // SAFETY: the masks from `octets` on are 0, so `len` is at most that, which is at most `OCTETS`.
                unsafe { append(simd, indices, chosen, occupied, &mut len) };
                indices = indices.map(|index| index + 8);
            }
        }
        // The padding names an octet in which nothing has passed.
        occupied[len..][..8].fill(octets as u16);

        for indices in &occupied.as_chunks::<8>().0[..std::mem::take(&mut len).div_ceil(8)] {
            let mut batch = [([0; 8], 0); 8];
            for (octet, &index) in batch.iter_mut().zip(indices) {
                let index = usize::from(index);
                // SAFETY: no index is above `octets`, which is at most `OCTETS`.
                *octet = unsafe {
                    (simd.join(*lows.get_unchecked(index), *highs.get_unchecked(index)), *masks.get_unchecked(index))
                };
            }
            for (changes, chosen) in batch {
                // SAFETY: each octet with a bit is listed once, so `len` is at most `8 * OCTETS`.
                unsafe { append(simd, changes, chosen, passed, &mut len) };
            }
        }
        len
    }
}

/// Appends the `chosen` ones of eight items to the first `len` of `list`.
///
/// # Safety
/// `list` must have room for eight more items.
#[inline(always)]
unsafe fn append<S: Simd>(simd: S, items: [u16; 8], chosen: u8, list: &mut [u16], len: &mut usize) {
    /// For each choice, the shuffle that moves the chosen items to the front.
    static SHUFFLES: [[u8; LANE]; 256] = {
        let mut shuffles = [[0; LANE]; 256];
        let mut cell = 0;
        while cell < 256 * LANE {
            let (chosen, byte) = (cell / LANE, cell % LANE);
            let chosen_before = (chosen & !(usize::MAX << (byte / 2))).count_ones() as usize;
            shuffles[chosen][2 * chosen_before + byte % 2] = byte as u8;
            cell += 1;
        }
        shuffles
    };
    debug_assert!(*len + 8 <= list.len());
    let front = simd.lookup_lane(bytemuck::cast(items), SHUFFLES[usize::from(chosen)]);
    // SAFETY: the caller guarantees the room.
    unsafe { list.as_mut_ptr().add(*len).cast::<[u8; LANE]>().write(front) };
    *len += chosen.count_ones() as usize;
}
