//! Counts the *pairs* of a position `x` and a move `L` whose change, `values[x] ^ values[x - L]`, is one of some
//! *targets*. The change 0 is always counted too, as a check of the table.
//!
//! There are three kernels with the same result, and each takes one pass over the pairs. `vector` runs with any vector
//! instructions and for any targets. `hashed` needs AVX-512 with GFNI, and takes a moderate number of targets. `scalar`
//! uses no vector intrinsics. In all of them, `upper` holds the entries at `x`, and `lower` those at `x - L`.

mod compare;
mod filter;
#[cfg(target_arch = "x86_64")]
mod hashed;
mod planes;
mod scalar;
#[cfg(target_arch = "x86_64")]
mod slots;
#[cfg(target_arch = "x86_64")]
mod tally;
mod vector;
mod windows;

use std::ops::Range;

use super::contradiction::Contradiction;
use crate::Kernel;
use crate::kernel::simd::{Routine, Simd, dispatch_with_gfni};
use planes::Pairs;
use vector::Plan;

/// The number of targets from which `hashed` is used. With fewer, `vector` compares with only a few in each window.
#[cfg(target_arch = "x86_64")]
const HASHED_FROM: usize = 17;

/// The changes of a strip's value to count, with the lookup tables that the kernels need. Build it once per job.
#[derive(Clone, Debug)]
pub struct Targets {
    /// 0, and then the targets, ascending. To the kernels, 0 is one more target.
    counted: Vec<u16>,
    #[cfg(target_arch = "x86_64")]
    slots: Option<slots::Slots>,
    plans: Vec<Option<Plan>>,
}

impl Targets {
    /// The distinct members of `values`, other than 0.
    pub fn new(mut values: Vec<u16>) -> Targets {
        values.push(0);
        values.sort_unstable();
        values.dedup();
        Targets {
            #[cfg(target_arch = "x86_64")]
            slots: (values.len() >= HASHED_FROM).then(|| slots::Slots::plan(&values)).flatten(),
            plans: Plan::for_each_window(&values),
            counted: values,
        }
    }

    /// The targets, ascending. Counts come in this order.
    pub fn values(&self) -> &[u16] {
        &self.counted[1..]
    }
}

/// What [`count_pairs`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PairCounts {
    /// In the order of [`Targets::values`].
    pub by_target: Vec<u64>,
    /// How many pairs have the change 0. In a right table, none has.
    pub unchanged: u64,
}

/// The same as [`count_pairs`] for a table that is taken to be right. It fails if the pairs show that it is not.
///
/// # Panics
/// If the kernel counts a change of 0 that is not there.
pub fn count_checked_pairs(
    kernel: Kernel,
    values: &[u16],
    positions: Range<u64>,
    moves: &[u64],
    targets: &Targets,
) -> Result<Vec<u64>, Contradiction> {
    let counts = count_pairs(kernel, values, positions.clone(), moves, targets);
    if counts.unchanged == 0 {
        return Ok(counts.by_target);
    }
    let found = Contradiction::find(values, positions, moves);
    Err(found.unwrap_or_else(|| panic!("the {kernel} kernel counted a change of 0 that no pair has")))
}

/// For each target a, how many pairs of a position x and a move L ≤ x have `values[x] ^ values[x - L] == a`.
///
/// The moves must ascend. Positions past the end of `values` are left out. It runs fastest on at least 200,000
/// positions and 64 consecutive moves at a time.
pub fn count_pairs(
    kernel: Kernel,
    values: &[u16],
    positions: Range<u64>,
    moves: &[u64],
    targets: &Targets,
) -> PairCounts {
    // After a flipped bit in the list, the kernels might never end.
    assert!(moves.is_sorted(), "the moves do not ascend");
    let end = positions.end.min(values.len() as u64);
    let positions = positions.start.min(end) as usize..end as usize;
    let moves: Vec<usize> = moves.iter().take_while(|&&length| length < end).map(|&length| length as usize).collect();
    if positions.is_empty() || moves.is_empty() {
        return PairCounts { by_target: vec![0; targets.values().len()], unchanged: 0 };
    }
    let pairs = Pairs { values, positions, moves: &moves };
    let (mut counts, visited) = Counting { pairs: pairs.clone(), targets }.with(kernel);
    assert_eq!(visited, pairs.count(), "the {kernel} kernel did not visit each pair once");
    let unchanged = counts.remove(0);
    PairCounts { by_target: counts, unchanged }
}

struct Counting<'a> {
    pairs: Pairs<'a>,
    targets: &'a Targets,
}

impl Counting<'_> {
    fn with(self, kernel: Kernel) -> (Vec<u64>, u64) {
        #[cfg(target_arch = "x86_64")]
        if let Some(slots) = &self.targets.slots && kernel.has_gfni()
            // SAFETY: the kernel says that the CPU has the instructions.
            && let Some(counted) = unsafe { hashed::count(self.pairs.clone(), slots, self.targets.counted.len()) }
        {
            return counted;
        }
        dispatch_with_gfni(kernel, self)
    }
}

/// Its output is the count of each target, and the number of pairs visited.
impl Routine for Counting<'_> {
    type Output = (Vec<u64>, u64);

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Self::Output {
        vector::count(simd, self.pairs, &self.targets.counted, &self.targets.plans)
    }

    fn run_portable(self) -> Self::Output {
        scalar::count(self.pairs, &self.targets.counted)
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::reference;

    /// The tests of the public interface cannot reach `avx512` as a processor without GFNI runs it.
    #[test]
    fn every_variant_counts_few_targets_and_many() {
        for (seed, wanted) in (0..).zip([1, 9, 16, 40, 200, 900]) {
            let rng = &mut StdRng::seed_from_u64(seed);
            let values: Vec<u16> = (0..30_000).map(|at| rng.random_range(0..256) | (at / 700 % 3) << 14).collect();
            let targets = Targets::new((0..wanted).map(|_| rng.random::<u16>() & 0xc0ff).collect());
            let count = |targets| reference::count_pairs(&values, 5..30_000, &[1, 99, 9000], targets);
            let expected = PairCounts { by_target: count(targets.values()), unchanged: count(&[0])[0] };
            for kernel in Kernel::with_variants() {
                assert_eq!(count_pairs(kernel, &values, 5..30_000, &[1, 99, 9000], &targets), expected, "{kernel:?}");
            }
        }
    }
}
