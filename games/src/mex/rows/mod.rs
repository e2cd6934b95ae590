//! A block's options as a *row* of bytes for each position, so that a search can test only the values that it reaches.
//!
//! A search usually ends a few dozen values from its origin, so marking whole pages wastes most of the work. Rows are
//! made for one *span* of consecutive values. An option in the span is stored as its low byte, and any other as a byte
//! that no value of the span has.
//!
//! ```text
//! for each run:                 see `transpose`
//!     rows[position].push(the byte of its entry at that position)
//! for each step of a search:    see `row`
//!     seen = OR of the step's bits of rows[position]
//! ```
//!
//! The rows are stored in *tiles*, each with one vector of every row, so that transposing writes to few cache lines.

mod row;
mod transpose;

use std::ops::Range;

use self::row::Tiles;
use self::transpose::{Entry, transpose};
use super::block::{BLOCK, prefetch};
use super::runs::Runs;
use crate::kernel::simd::{AlignedBytes, LANE, Simd, WIDEST};

/// The most values in a span. The two other bytes stand for all smaller and all larger values.
pub(super) const LONGEST_SPAN: usize = 254;

/// How many runs ahead to prefetch.
const PREFETCH_DISTANCE: usize = 32;

/// What the long moves lead to from the positions of one block, as far as it lies in one span of values.
#[derive(Default)]
pub(super) struct Rows {
    span: Range<usize>,
    buffer: AlignedBytes,
    /// The bytes in each row: a multiple of [`LANE`].
    len: usize,
}

/// The bytes from one tile to the next: an odd number of cache lines, so that a row uses all sets of the cache.
const fn tile_stride<S: Simd>() -> usize {
    BLOCK * S::BYTES + WIDEST
}

impl Rows {
    #[inline(always)]
    pub(super) fn span(&self) -> &Range<usize> {
        &self.span
    }

    /// Empties the rows, and makes room for `runs` runs that come in at most `batches` calls of [`Rows::append`].
    #[inline(always)]
    pub(super) fn reset<S: Simd>(&mut self, span: Range<usize>, runs: usize, batches: usize) {
        assert!(span.len() <= LONGEST_SPAN);
        (self.span, self.len) = (span, 0);
        self.buffer.reserve((runs + batches * LANE).div_ceil(S::BYTES) * tile_stride::<S>());
    }

    /// Adds runs to the rows of the positions from `first_position` on.
    ///
    /// Runs of bytes are taken as they are, so none of their entries may share a low byte with another value of the
    /// span.
    #[inline(always)]
    pub(super) fn append<S: Simd, T: Entry>(&mut self, simd: S, runs: Runs<T>, first_position: usize) {
        let below_span = (self.span.start as u16).wrapping_sub(1);
        for first in (0..runs.len()).step_by(LANE) {
            let later = runs.group::<LANE>((first + PREFETCH_DISTANCE).min(runs.len()));
            for index in 0..LANE {
                prefetch(later.get(index));
            }
            let (column, tile) = self.next_column::<S>();
            for part in first_position / S::BYTES..BLOCK / S::BYTES {
                let rows = &mut tile[part * S::BYTES * S::BYTES + column..];
                transpose(simd, runs.group(first), part * S::BYTES, below_span, rows);
            }
        }
    }

    /// Pads the rows to whole vectors, with a byte that no value of the span has.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(&mut self) {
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

    /// The finished rows, for reading.
    #[inline(always)]
    pub(super) fn tiles<S: Simd>(&self, simd: S) -> Tiles<'_, S> {
        Tiles::new(simd, self.buffer.bytes(), self.len / S::BYTES)
    }
}
