//! Chooses how to record the values of runs in seen-sets, and how wide a band that takes.
//!
//! | way | what a run costs | when it is chosen |
//! |---|---|---|
//! | bit matrices (`gfni`) | a little more for every two pages | whenever the kernel has them, but for the widest bands |
//! | byte `shuffles` | the same for each page | for up to three pages |
//! | `flags` | the same for any band | for wider bands, and in the portable kernel |
//! | one by one | most, but nothing is set up | for a few runs |

use super::block::{Run, SeenPage, mark_one, page_of, pages_held};
#[cfg(target_arch = "x86_64")]
use super::gfni;
use super::runs::Runs;
use super::{flags, shuffles};
use crate::Kernel;
use crate::kernel::simd::{Routine, Simd, WIDEST, dispatch};
use crate::recurrence::Purpose;

/// Past this many pages, flags are faster than shuffles.
const fn most_shuffled_pages<S: Simd>(purpose: Purpose) -> usize {
    let when_computing = if S::BYTES == WIDEST { 2 } else { 1 };
    match purpose {
        Purpose::Compute => when_computing,
        // Its flags are slower.
        Purpose::Verify => when_computing + 1,
    }
}

/// Marking a run with flags costs about as much as marking this many pages of it with shuffles.
const MOST_SINGLE_PAGES: f32 = 2.0;

/// Below this many runs per page, setting bits one by one is cheapest.
const FEW_RUNS: usize = 6;

/// The number of pages per band: the least power of two for which `percentage` percent of the sampled runs each lie
/// within one band, unless the kernel marks another width faster.
///
/// With wider bands, each run costs more to mark and fewer can be skipped. With narrower ones, runs are read
/// repeatedly.
pub(super) fn band_width<'a>(
    kernel: Kernel,
    samples: impl Iterator<Item = &'a Run> + Clone,
    percentage: usize,
) -> usize {
    let mut widths: Vec<_> = samples.clone().map(narrowest_band).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() * percentage / 100).copied().unwrap_or(1);
    #[cfg(target_arch = "x86_64")]
    if kernel.has_gfni() && width <= gfni::MOST_PAGES {
        // Bit matrices mark two pages at the cost of one. A band of several passes would only skip fewer runs.
        return width.clamp(2, gfni::PAGES_IN_A_PASS);
    }
    if kernel == Kernel::PORTABLE || width == 1 {
        return width;
    }
    // Shuffles take a pass over a run for each page of its band, even for those that it does not hold. So single pages
    // are faster if runs leave out a quarter of their band, unless they hold so many that flags are faster still.
    let pages_near_start = |run: &Run| pages_held(run, page_of(run[0]) & !31).count_ones();
    let mean_pages = samples.map(pages_near_start).sum::<u32>() as f32 / widths.len() as f32;
    if mean_pages <= (0.75 * width as f32).min(MOST_SINGLE_PAGES) { 1 } else { width }
}

/// The number of pages in the narrowest band that holds a whole run.
fn narrowest_band(run: &Run) -> usize {
    let differing_bits = run.iter().fold(0, |differing, entry| differing | entry ^ run[0]);
    (page_of(differing_bits) + 1).next_power_of_two()
}

/// Marks the values of `runs`, none above `largest`, that lie in `seen`: consecutive pages from `first_page` on.
pub(super) fn mark(
    kernel: Kernel,
    purpose: Purpose,
    runs: Runs,
    first_page: usize,
    largest: u16,
    seen: &mut [SeenPage],
) {
    #[cfg(target_arch = "x86_64")]
    if kernel.has_gfni() && seen.len() <= gfni::MOST_PAGES {
        // SAFETY: the kernel says that the CPU has the instructions.
        return unsafe { gfni::mark(runs, first_page, seen) };
    }
    if runs.len() < FEW_RUNS * seen.len() {
        return mark_one_by_one(runs, first_page, seen);
    }
    dispatch(kernel, Marking { purpose, runs, first_page, largest, seen });
}

fn mark_one_by_one(runs: Runs, first_page: usize, seen: &mut [SeenPage]) {
    for index in 0..runs.len() {
        for (position, &value) in runs.get(index).iter().enumerate() {
            mark_one(value, position, first_page, seen);
        }
    }
}

struct Marking<'a> {
    purpose: Purpose,
    runs: Runs<'a>,
    first_page: usize,
    largest: u16,
    seen: &'a mut [SeenPage],
}

impl Routine for Marking<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        if self.seen.len() > most_shuffled_pages::<S>(self.purpose) {
            return match self.purpose {
                Purpose::Compute => flags::transposed::mark(simd, self.runs, self.first_page, self.seen),
                Purpose::Verify => flags::direct::mark(self.runs, self.first_page, self.seen),
            };
        }
        for (page, seen) in (self.first_page..).zip(self.seen) {
            shuffles::mark(simd, self.runs, page, self.largest, seen);
        }
    }

    fn run_portable(self) {
        flags::direct::mark(self.runs, self.first_page, self.seen);
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::super::block::{BLOCK, NOTHING_SEEN, PAGE};
    use super::super::runs::RunList;
    use super::*;

    /// A table's entries depend on few of the bits of a seen-set; this compares them all.
    #[test]
    fn every_kernel_marks_exactly_the_values_of_the_runs() {
        for seed in 0..400 {
            let rng = &mut StdRng::seed_from_u64(seed);
            let pages = *[1, 1, 1, 2, 2, 3, 4, 5, 8, 17, 33].choose(rng).unwrap();
            let first_page = *[0, 1, 2, 255, 256, 512 - pages].choose(rng).unwrap();
            // Few distinct values make repeats, and the margin makes values outside the pages.
            let reach = rng.random_range(1..=pages + 4) * PAGE - rng.random_range(0..PAGE);
            let value = |rng: &mut StdRng| (first_page * PAGE + rng.random_range(0..reach)) as u16;
            let mut pool: Vec<u16> = (0..1 << rng.random_range(1..12)).map(|_| value(rng).wrapping_sub(200)).collect();
            pool.extend((0..seed % 3).map(|_| value(rng) ^ 1 << 15));
            let count = rng.random_range(1..=1 << (seed % 10));
            let entries: Vec<u16> = (0..count * BLOCK).map(|_| *pool.choose(rng).unwrap()).collect();
            let mut list = RunList::new(count);
            // SAFETY: one length is sorted.
            (0..count).for_each(|index| unsafe { list.add(index * BLOCK, &[0], 1) });
            let runs = list.take(&entries).unwrap();

            let mut before = vec![NOTHING_SEEN; pages];
            (0..BLOCK).for_each(|position| mark_one(value(rng), position, first_page, &mut before));
            let mut expected = before.clone();
            for (index, &value) in entries.iter().enumerate() {
                mark_one(value, index % BLOCK, first_page, &mut expected);
            }
            for kernel in Kernel::with_variants() {
                for purpose in [Purpose::Compute, Purpose::Verify] {
                    let mut seen = before.clone();
                    mark(kernel, purpose, runs, first_page, *entries.iter().max().unwrap(), &mut seen);
                    assert!(seen == expected, "seed {seed}, {kernel:?}");
                }
            }
        }
    }
}
