//! Rows with a byte for each option.
//!
//! They are made for one *span* of consecutive values. An option in the span is stored as its low byte, and any other
//! as a byte that no value of the span has.
//!
//! The rows are stored in *tiles*, each with one vector of every row, so that transposing writes to few cache lines.

use std::ops::Range;

use super::Row;
use super::transpose::{Entry, transpose_to_bytes};
use crate::kernel::simd::{AlignedBytes, LANE, Simd, WIDEST};
use crate::mex::block::{BLOCK, prefetch};
use crate::mex::runs::Runs;

/// The most values in a span. The two other bytes stand for all smaller and all larger values.
pub(in crate::mex) const LONGEST_SPAN: usize = 254;

/// How many runs ahead to prefetch. Few runs reach a span, and the first so many of them are not prefetched at all.
const PREFETCH_DISTANCE: usize = 32;

/// What the long moves lead to from the positions of one block, as far as it lies in one span of values.
#[derive(Default)]
pub(in crate::mex) struct ByteRows {
    span: Range<usize>,
    buffer: AlignedBytes,
    /// The bytes in each row: a multiple of [`LANE`].
    len: usize,
}

/// The bytes from one tile to the next: an odd number of cache lines, so that a row uses all sets of the cache.
const fn tile_stride<S: Simd>() -> usize {
    BLOCK * S::BYTES + WIDEST
}

impl ByteRows {
    #[inline(always)]
    pub fn span(&self) -> &Range<usize> {
        &self.span
    }

    /// Empties the rows, and makes room for `runs` runs that come in at most `batches` calls of [`ByteRows::append`].
    #[inline(always)]
    pub fn reset<S: Simd>(&mut self, span: Range<usize>, runs: usize, batches: usize) {
        assert!(span.len() <= LONGEST_SPAN);
        (self.span, self.len) = (span, 0);
        self.buffer.reserve((runs + batches * LANE).div_ceil(S::BYTES) * tile_stride::<S>());
    }

    /// Adds runs to the rows of the positions from `first_position` on.
    ///
    /// Runs of bytes are taken as they are, so none of their entries may share a low byte with another value of the
    /// span.
    #[inline(always)]
    pub fn append<S: Simd, T: Entry>(&mut self, simd: S, runs: Runs<T>, first_position: usize) {
        let below_span = (self.span.start as u16).wrapping_sub(1);
        for first in (0..runs.len()).step_by(LANE) {
            let later = runs.later::<LANE>(first + PREFETCH_DISTANCE);
            for index in 0..LANE {
                prefetch(later.get(index));
            }
            let (column, tile) = self.next_column::<S>();
            for part in first_position / S::BYTES..BLOCK / S::BYTES {
                let rows = &mut tile[part * S::BYTES * S::BYTES + column..];
                transpose_to_bytes(simd, runs.group(first), part * S::BYTES, below_span, rows);
            }
        }
    }

    /// Pads the rows to whole vectors, with a byte that no value of the span has.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self) {
        let below_span = (self.span.start as u8).wrapping_sub(1);
        while !self.len.is_multiple_of(S::BYTES) {
            let (column, tile) = self.next_column::<S>();
            for row in tile.chunks_exact_mut(S::BYTES).take(BLOCK) {
                row[column..][..LANE].fill(below_span);
            }
        }
    }

    /// Lengthens the rows by a lane. Returns where that lane starts within a vector, and its tile.
    #[inline(always)]
    fn next_column<S: Simd>(&mut self) -> (usize, &mut [u8]) {
        let (tile, column) = (self.len / S::BYTES, self.len % S::BYTES);
        self.len += LANE;
        (column, &mut self.buffer.bytes_mut()[tile * tile_stride::<S>()..][..tile_stride::<S>()])
    }

    /// The finished row of one position.
    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, position: usize) -> Row<'_, S> {
        Row::strided(simd, self.buffer.bytes(), position % BLOCK, tile_stride::<S>(), self.len / S::BYTES)
    }
}
