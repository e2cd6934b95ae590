//! Rows that keep each option whole, in 16 bits.

use super::transpose::{SIDE, transpose_to_entries};
use crate::kernel::simd::{AlignedBytes, Simd, WIDEST};
use crate::mex::block::{BLOCK, prefetch};
use crate::mex::runs::Runs;

/// The runs that are transposed together. They fill one cache line of each row.
const GROUP: usize = WIDEST / 2;

/// How many runs ahead to prefetch. Half as many lose a fifth of the speed, and twice as many crowd the L1 cache.
const PREFETCH_DISTANCE: usize = 64;

/// What some moves lead to from the positions of one block. A row may have an option more often than the runs do.
#[derive(Default)]
pub(in crate::mex) struct WideRows {
    buffer: AlignedBytes,
    /// The entries from one row to the next: an odd number of cache lines, so that the rows use all sets of the cache.
    stride: usize,
    /// The entries in each row: a multiple of [`GROUP`].
    len: usize,
}

impl WideRows {
    /// Empties the rows, and makes room for `runs` runs that come in at most `batches` calls of [`WideRows::append`].
    #[inline(always)]
    pub fn reset(&mut self, runs: usize, batches: usize) {
        // Each batch may end in a part of a group, and `finish` may add one more.
        let lines = runs / GROUP + batches + 1;
        self.stride = (lines | 1) * GROUP;
        self.len = 0;
        self.buffer.reserve(BLOCK * self.stride * size_of::<u16>());
    }

    /// Adds runs to the rows of the positions from `first_position` on.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, simd: S, runs: Runs, first_position: usize) {
        let stride = self.stride;
        for first in (0..runs.len()).step_by(GROUP) {
            let group = runs.group::<GROUP>(first);
            let later = runs.later::<GROUP>(first + PREFETCH_DISTANCE);
            let column = self.next_column();
            for square in first_position / SIDE..BLOCK / SIDE {
                // Each square prefetches its share of the later runs, so that the loads come at an even pace.
                for run in 0..GROUP * SIDE / BLOCK {
                    prefetch(later.get(square * GROUP * SIDE / BLOCK + run));
                }
                let rows = &mut column[square * SIDE * stride..][..(SIDE - 1) * stride + GROUP];
                for first_run in (0..GROUP).step_by(S::BYTES / 2) {
                    for (row, vector) in transpose_to_entries(simd, group, first_run, square).into_iter().enumerate() {
                        let first = row * stride + first_run;
                        // SAFETY: `rows` has a whole group at each of `SIDE` strides, and this vector lies in one.
                        let place = unsafe { rows.get_unchecked_mut(first..first + S::BYTES / 2) };
                        simd.store(vector, bytemuck::cast_slice_mut(place));
                    }
                }
            }
        }
    }

    /// Pads the rows to a multiple of [`WIDEST`] entries, by repeating some.
    #[inline(always)]
    pub fn finish(&mut self) {
        if !self.len.is_multiple_of(WIDEST) {
            let (stride, len) = (self.stride, self.len);
            for row in self.entries_mut().chunks_exact_mut(stride) {
                row.copy_within(len - GROUP..len, len);
            }
            self.len += GROUP;
        }
    }

    /// The options of one position.
    #[inline(always)]
    pub fn row(&self, position: usize) -> &[u16] {
        bytemuck::cast_slice(&self.buffer.bytes()[2 * position * self.stride..][..2 * self.len])
    }

    /// Lengthens the rows by a group. Returns the entries from the first row's new group on.
    #[inline(always)]
    fn next_column(&mut self) -> &mut [u16] {
        let column = self.len;
        self.len += GROUP;
        assert!(self.len <= self.stride, "the rows have room for every run");
        &mut self.entries_mut()[column..]
    }

    #[inline(always)]
    fn entries_mut(&mut self) -> &mut [u16] {
        bytemuck::cast_slice_mut(&mut self.buffer.bytes_mut()[..2 * BLOCK * self.stride])
    }
}
