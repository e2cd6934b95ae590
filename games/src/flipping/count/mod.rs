//! Counts the *pairs* of a position `x` and a move `L` whose change, `values[x] ^ values[x - L]`, is one of some
//! *targets*.
//!
//! There are three methods with the same result. `hashed` needs AVX-512 with GFNI, `vector` runs on any vector kernel,
//! and `portable` uses no vector intrinsics. In all of them, `upper` holds the entries at `x`, and `lower` those at
//! `x - L`.

mod banks;
#[cfg(target_arch = "x86_64")]
mod hashed;
mod linear;
mod low_bytes;
mod planes;
mod plateaus;
mod portable;
#[cfg(target_arch = "x86_64")]
mod slots;
#[cfg(target_arch = "x86_64")]
mod tally;
mod vector;

use std::ops::Range;

use crate::Kernel;
use crate::kernel::simd::{Routine, Simd, dispatch};
use banks::Banks;
use planes::Pairs;

/// The number of targets from which `hashed` is faster than `vector`.
#[cfg(target_arch = "x86_64")]
const HASHED_FROM: usize = 7;
/// The same in a table with long plateaus, where `vector` compares only a few of the targets.
#[cfg(target_arch = "x86_64")]
const HASHED_IN_PLATEAUS_FROM: usize = 17;

/// The changes of a strip's value to count, with the lookup tables that the kernels need. Build it once per job.
#[derive(Clone, Debug)]
pub struct Targets {
    values: Vec<u16>,
    #[cfg(target_arch = "x86_64")]
    passes: Option<Vec<slots::Pass>>,
    banks: Option<Banks>,
}

impl Targets {
    /// The distinct members of `values`, other than 0.
    pub fn new(mut values: Vec<u16>) -> Targets {
        values.retain(|&value| value != 0);
        values.sort_unstable();
        values.dedup();
        Targets {
            #[cfg(target_arch = "x86_64")]
            passes: (values.len() >= HASHED_FROM).then(|| slots::Pass::plan(&values, hashed::MAX_PASSES)).flatten(),
            banks: Banks::plan(&values),
            values,
        }
    }

    /// The targets, ascending. Counts come in this order.
    pub fn values(&self) -> &[u16] {
        &self.values
    }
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
) -> Vec<u64> {
    let end = positions.end.min(values.len() as u64);
    let positions = positions.start.min(end) as usize..end as usize;
    let moves: Vec<usize> = moves.iter().take_while(|&&length| length < end).map(|&length| length as usize).collect();
    let len = targets.values.len();
    if positions.is_empty() || moves.is_empty() || len == 0 {
        return vec![0; len];
    }
    let pairs = Pairs { values, positions, moves: &moves };
    #[cfg(target_arch = "x86_64")]
    if let Some(passes) = targets.passes.as_ref().filter(|_| kernel.has_gfni())
        && (len >= HASHED_IN_PLATEAUS_FROM || !plateaus::are_long(&values[..pairs.positions.end]))
        // SAFETY: the kernel says that the CPU has the instructions.
        && let Some(counts) = unsafe { hashed::count(pairs.clone(), passes, len) }
    {
        return counts;
    }
    dispatch(kernel, Counting { pairs, targets })
}

struct Counting<'a> {
    pairs: Pairs<'a>,
    targets: &'a Targets,
}

impl Routine for Counting<'_> {
    type Output = Vec<u64>;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Vec<u64> {
        vector::count(simd, self.pairs, &self.targets.values, self.targets.banks.as_ref())
    }

    fn run_portable(self) -> Vec<u64> {
        let Pairs { values, positions, moves } = self.pairs;
        portable::count(values, positions, moves, &self.targets.values)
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
            let expected = reference::count_pairs(&values, 5..30_000, &[1, 99, 9000], targets.values());
            for kernel in Kernel::with_variants() {
                assert_eq!(count_pairs(kernel, &values, 5..30_000, &[1, 99, 9000], &targets), expected, "{kernel:?}");
            }
        }
    }
}
