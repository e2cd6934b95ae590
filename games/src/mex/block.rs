//! The unit of work: 64 adjacent positions, and the values that their moves lead to.

use crate::Kernel;
use crate::kernel::simd;

/// Positions that are handled together. Each move reads one [`Run`] for all of them.
pub(super) const BLOCK: usize = 64;

/// Values that differ only in their low seven bits form a page.
pub(super) const PAGE: usize = 128;

/// Marking a run with flags costs about as much as marking this many pages of it with shuffles.
const MOST_SINGLE_PAGES: f32 = 2.5;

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

/// How many of the sorted `moves` are no longer than `length`.
pub(super) fn moves_up_to(moves: &[u64], length: usize) -> usize {
    moves.partition_point(|&other| other <= length as u64)
}

/// The number of pages per band: the smallest power of two for which `percentage` percent of the sampled runs each lie
/// within one band.
///
/// With wider bands, each run costs more to mark and fewer can be skipped. With narrower ones, runs are read
/// repeatedly.
pub(super) fn band_width<'a>(
    kernel: Kernel,
    samples: impl Iterator<Item = &'a Run> + Clone,
    percentage: usize,
) -> usize {
    let mut widths: Vec<_> =
        samples.clone().map(|run| (page_of(differing_bits(run)) + 1).next_power_of_two()).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() * percentage / 100).copied().unwrap_or(1);
    if kernel.has_gfni() {
        // Bit matrices mark two pages at the cost of one.
        return width.max(2);
    }
    if kernel == Kernel::PORTABLE || width == 1 {
        return width;
    }
    // Shuffles take a pass over a run for each page of its band, even for those that it does not hold. So single pages
    // are faster if runs leave out a quarter of their band, unless they hold so many that flags are faster still.
    let pages_held =
        |run: &Run| run.iter().fold(0_u64, |pages, &entry| pages | 1 << (page_of(entry) % 64)).count_ones();
    let mean_pages = samples.map(pages_held).sum::<u32>() as f32 / widths.len() as f32;
    if mean_pages <= (0.75 * width as f32).min(MOST_SINGLE_PAGES) { 1 } else { width }
}

/// The bits in which not all entries of a run agree.
pub(super) fn differing_bits(run: &Run) -> u16 {
    run.iter().fold(0, |differing, entry| differing | entry ^ run[0])
}
