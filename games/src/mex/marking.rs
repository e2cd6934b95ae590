//! Chooses how to record the values of runs in seen-sets: by bit matrices (`gfni`), by byte `shuffles` or by `flags`.

use super::block::SeenPage;
use super::runs::Runs;
use super::{flags, shuffles};
use crate::Kernel;
use crate::kernel::simd::{Routine, Simd, WIDEST, dispatch};

/// The cost of a run grows with the pages for shuffles, but not for flags. Past this many, flags are faster.
const fn most_shuffled_pages<S: Simd>() -> usize {
    if S::BYTES == WIDEST { 3 } else { 2 }
}

/// With fewer runs, setting bits one by one is cheaper than turning vectors into seen-sets.
const FEWEST_SHUFFLED_RUNS: usize = 12;

/// Marks the values of `runs`, none above `largest`, that lie in `seen`: consecutive pages from `first_page` on.
pub(super) fn mark(kernel: Kernel, runs: Runs, first_page: usize, largest: u16, seen: &mut [SeenPage]) {
    #[cfg(target_arch = "x86_64")]
    if kernel.has_gfni() && seen.len() <= super::gfni::MOST_PAGES {
        // SAFETY: the kernel says that the CPU has the instructions.
        return unsafe { super::gfni::mark(runs, first_page, seen) };
    }
    dispatch(kernel, Marking { runs, first_page, largest, seen });
}

struct Marking<'a> {
    runs: Runs<'a>,
    first_page: usize,
    largest: u16,
    seen: &'a mut [SeenPage],
}

impl Routine for Marking<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        if self.seen.len() > most_shuffled_pages::<S>() || self.runs.len() < FEWEST_SHUFFLED_RUNS {
            return self.run_portable();
        }
        for (page, seen) in (self.first_page..).zip(self.seen) {
            shuffles::mark(simd, self.runs, page, self.largest, seen);
        }
    }

    #[inline(always)]
    fn run_portable(self) {
        flags::mark(self.runs, self.first_page, self.seen);
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::super::block::{BLOCK, NOTHING_SEEN, PAGE, mark_one};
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
                let mut seen = before.clone();
                mark(kernel, runs, first_page, *entries.iter().max().unwrap(), &mut seen);
                assert!(seen == expected, "seed {seed}, {kernel:?}");
            }
        }
    }
}
