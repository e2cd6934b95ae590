//! The unit of work: 64 adjacent positions, and the values that their moves lead to.

use crate::kernel::simd;

/// Positions that are handled together. Each move reads one [`Run`] for all of them.
pub(super) const BLOCK: usize = 64;

/// Values that differ only in their low seven bits form a page.
pub(super) const PAGE: usize = 128;

/// The values that one word of a seen-set stands for.
pub(super) const WORD: usize = 64;

/// The entries that one move leads to, from each position of a block.
pub(super) type Run<T = u16> = [T; BLOCK];

/// For each position of a block, a bit for each value of one page.
pub(super) type SeenPage = [[u64; PAGE / 64]; BLOCK];

pub(super) const NOTHING_SEEN: SeenPage = [[0; PAGE / 64]; BLOCK];

pub(super) fn page_of(value: u16) -> usize {
    usize::from(value) / PAGE
}

/// Marks `value` at `position`, if it lies in `seen`: consecutive pages from `first_page` on.
#[inline]
pub(super) fn mark_one(value: u16, position: usize, first_page: usize, seen: &mut [SeenPage]) {
    if let Some(page) = seen.get_mut(page_of(value).wrapping_sub(first_page)) {
        page[position][usize::from(value) % PAGE / 64] |= 1 << (value % 64);
    }
}

/// Starts to load the cache lines that a run may touch: three, or two for a run of bytes.
#[inline(always)]
pub(super) fn prefetch<T>(run: &Run<T>) {
    simd::prefetch(&run[0], true);
    if size_of::<T>() > 1 {
        simd::prefetch(&run[BLOCK / 2 - 1], true);
    }
    simd::prefetch(&run[BLOCK - 1], true);
}

/// Starts to load the entries that follow a run, which the same move leads to from the next block.
#[inline(always)]
pub(super) fn prefetch_following(run: &Run) {
    simd::prefetch(run.as_ptr().wrapping_add(BLOCK + BLOCK / 2 - 1), false);
    simd::prefetch(run.as_ptr().wrapping_add(2 * BLOCK - 1), false);
}

/// How many of the sorted `moves` are no longer than `length`.
pub(super) fn moves_up_to(moves: &[u64], length: usize) -> usize {
    moves.partition_point(|&other| other <= length as u64)
}

/// A bit for each of the 32 pages from `first_page` on, which is set if the run holds a value of that page.
pub(super) fn pages_held(run: &Run, first_page: usize) -> u32 {
    let bit = |entry: u16| 1_u32.checked_shl(page_of(entry).wrapping_sub(first_page) as u32).unwrap_or(0);
    run.iter().fold(0, |pages, &entry| pages | bit(entry))
}
