//! Timing each kind of work in the upper half of a real table.

use std::ops::Range;

use anyhow::{Result, ensure};
use mexwave_games::{Kernel, RangeSolver, Table, TableKind, Targets, count_pairs};

use crate::timing::{Lease, timed};

/// Each figure is a mean over this many places, since the values wander, and the costs with them.
const PLACES: u64 = 16;
/// The positions in a count shard, or in a stream.
const COUNTED: u64 = 1 << 17;
/// The moves in a block of a count shard.
const MOVES_IN_A_BLOCK: usize = 64;

/// All its results are in nanoseconds for each position.
pub struct Probe {
    pub kernel: Kernel,
    pub table: Table,
    /// The positions in a range.
    pub step: u64,
}

impl Probe {
    /// The moves that are legal at the places, on average.
    pub fn moves(&self) -> f64 {
        self.places().map(|place| self.table.moves().partition_point(|&length| length <= place)).sum::<usize>() as f64
            / PLACES as f64
    }

    fn places(&self) -> impl Iterator<Item = u64> {
        (PLACES..2 * PLACES).map(|index| index * self.table.len() / (2 * PLACES))
    }

    /// A range of `step` positions that nobody has absorbed.
    pub fn resolve(&self, step: u64) -> Result<f64> {
        Ok(Probe { step, table: self.table.clone(), ..*self }.wavefront(0)?.1)
    }

    /// A range that is leased `ahead` ranges before the frontier reaches it: the absorbing, and the resolving that is
    /// left. The table grows as if by other workers.
    pub fn wavefront(&self, ahead: u64) -> Result<(f64, f64)> {
        let growing = self.table.truncated(0)?;
        let catch_up = |len: u64| growing.append(&self.table.slice(growing.len()..len));
        let mut absorbing = 0.0;
        let mut resolving = 0.0;
        for first in self.places() {
            catch_up(first)?;
            // An untimed range brings the kernel's indexes up to date, as a worker's last range would have.
            growing.append(&RangeSolver::new(self.kernel, &growing, first..first + self.step).resolve())?;
            let lease = Lease::time(self.kernel, &growing, self.step, ahead, catch_up)?;
            let range = lease.slice.range();
            ensure!(lease.slice == self.table.slice(range.clone()), "the range {range:?} came out differently");
            absorbing += lease.absorbing;
            resolving += lease.resolving;
        }
        Ok((absorbing / PLACES as f64, resolving / PLACES as f64))
    }

    /// Counting, if this table is ever counted. At most an eighth of the values are targets, as on the largest boards.
    pub fn count(&self, targets: u32) -> Option<f64> {
        let bound = u32::from(self.table.largest()).next_power_of_two().max(8 * targets);
        let targets = Targets::new((1..=targets).map(|index| (index * 2_654_435 % bound) as u16).collect());
        // A worker counts a shard's moves in blocks. Every fourth of them is timed.
        let count = |positions: Range<u64>| {
            let blocks = self.table.moves().chunks(MOVES_IN_A_BLOCK).step_by(4);
            let count = |moves| count_pairs(self.kernel, self.table.values(), positions.clone(), moves, &targets);
            blocks.map(count).collect::<Vec<_>>()
        };
        (self.table.kind() == TableKind::Strip)
            .then(|| self.over_shards(|positions| 4.0 * timed(|| count(positions)).1))
    }

    /// Reading the two bytes of each pair's source and computing nothing, `block` positions at a time.
    pub fn stream(&self, block: usize) -> f64 {
        self.over_shards(|positions| {
            let blocks = (positions.start as usize..positions.end as usize).step_by(block);
            timed(|| {
                blocks.fold(0, |all, start| all | stream(self.table.values(), start..start + block, self.table.moves()))
            })
            .1
        })
    }

    fn over_shards(&self, nanoseconds: impl Fn(Range<u64>) -> f64) -> f64 {
        self.places().map(|start| nanoseconds(start..start + COUNTED)).sum::<f64>() / (PLACES * COUNTED) as f64
    }
}

fn stream(values: &[u16], positions: Range<usize>, moves: &[u64]) -> u16 {
    #[inline(always)]
    fn read(values: &[u16], positions: Range<usize>, moves: &[u64]) -> u16 {
        let mut lanes = [0; 128];
        for length in moves.iter().map(|&length| length as usize).take_while(|&length| length <= positions.start) {
            for run in values[positions.start - length..positions.end - length].as_chunks::<128>().0 {
                lanes = std::array::from_fn(|lane| lanes[lane] | run[lane]);
            }
        }
        lanes.into_iter().fold(0, |all, lane| all | lane)
    }
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512bw")]
        fn avx512(values: &[u16], positions: Range<usize>, moves: &[u64]) -> u16 {
            read(values, positions, moves)
        }
        #[target_feature(enable = "avx2")]
        fn avx2(values: &[u16], positions: Range<usize>, moves: &[u64]) -> u16 {
            read(values, positions, moves)
        }
        if is_x86_feature_detected!("avx512bw") {
            // SAFETY: the CPU has the feature.
            return unsafe { avx512(values, positions, moves) };
        } else if is_x86_feature_detected!("avx2") {
            // SAFETY: as above.
            return unsafe { avx2(values, positions, moves) };
        }
    }
    read(values, positions, moves)
}
