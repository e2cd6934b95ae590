//! Searching for one entry at a time, in runs that are transposed into a row of bytes for each position.
//!
//! A search usually ends a few dozen values from its origin, so marking whole pages wastes most of the work. Instead,
//! each position's options are stored as a row of bytes, relative to a *span* of up to 240 values. One pass over the
//! row tests just the 16 values, a *window*, that the search has reached.
//!
//! ```text
//! for each run:                 one byte for each entry: its distance above the span's first value
//!     rows[position].push(that byte)
//! for each window of a search:  two table lookups turn a vector of bytes into the window's bits
//!     seen = OR of the bits of rows[position]
//! ```

use std::hint::black_box;
use std::ops::Range;

use super::block::{BLOCK, prefetch};
use super::runs::{Group, Runs};
use crate::kernel::simd::{AlignedBytes, LANE, Simd, WIDEST, WINDOW_BITS};

/// The number of values that one pass over a row tests for.
pub(super) const WINDOW: usize = 16;

/// The most values that a row can tell apart, in whole windows. The bytes 0 and 255 stand for all other values.
pub(super) const LONGEST_SPAN: usize = 240;

/// The bytes of a row read between two checks for whether every value of the window has been seen. A smaller number
/// lets a pass stop sooner, but spends more on checks.
const BYTES_BETWEEN_CHECKS: usize = 2048;

/// Runs that are transposed together, while the next as many are prefetched.
const AT_ONCE: usize = 32;

/// What the long moves lead to from the positions of one block, as far as it lies in one span of values.
#[derive(Default)]
pub(super) struct Rows {
    /// The first value of the span. It is stored as the byte 1.
    pub first_value: usize,
    buffer: AlignedBytes,
    /// The bytes from one row to the next: an odd number of cache lines, so that the rows use all sets of the cache.
    stride: usize,
    /// The bytes in each row.
    len: usize,
}

impl Rows {
    /// Empties the rows, and makes room for `runs` runs that come in at most `batches` calls of [`Rows::append`].
    #[inline(always)]
    pub(super) fn reset(&mut self, first_value: usize, runs: usize, batches: usize) {
        let stride = ((runs + batches * LANE).div_ceil(WIDEST) | 1) * WIDEST;
        (self.first_value, self.stride, self.len) = (first_value, stride, 0);
        self.buffer.reserve(BLOCK * stride);
    }

    /// Adds runs to the rows of the positions from `first_position` on.
    #[inline(always)]
    pub(super) fn append<S: Simd>(&mut self, simd: S, runs: Runs, first_position: usize) {
        let (stride, base, at_once) = (self.stride, (self.first_value as u16).wrapping_sub(1), S::BYTES / 2);
        assert!(self.len + runs.len().next_multiple_of(LANE) <= stride);
        let rows = self.buffer.bytes_mut()[..BLOCK * stride].as_mut_ptr();
        // `black_box` hides the constant. Otherwise the compiler merges each of these shuffles with the next step, and
        // emits three shuffles for the two.
        let pair_up = black_box(simd.repeat([0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15]));
        for first in (0..runs.len()).step_by(AT_ONCE) {
            let groups = (runs.len() - first).min(AT_ONCE).div_ceil(LANE);
            let mut ahead = first + AT_ONCE;
            for part in first_position / at_once..BLOCK / at_once {
                for group in 0..groups {
                    let later = runs.group::<LANE>(ahead.min(runs.len()));
                    ahead += LANE * at_once / BLOCK;
                    for index in 0..LANE * at_once / BLOCK {
                        prefetch(later.get(index));
                    }
                    let vectors = transpose(simd, runs.group(first + group * LANE), part * at_once, base, pair_up);
                    let column = self.len + group * LANE;
                    // SAFETY: lane `l` of vector `i` goes to row `part * at_once + 8l + i`, which is below `BLOCK`, and
                    // the assertion above keeps it within that row.
                    unsafe {
                        let mut place = black_box(rows.add(part * at_once * stride + column));
                        for vector in vectors {
                            simd.store_lanes(vector, place, 8 * stride);
                            place = place.wrapping_add(stride);
                        }
                    }
                }
            }
            self.len += groups * LANE;
        }
    }

    /// Pads the rows to whole vectors, with bytes that stand for no value of the span.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(&mut self) {
        while !self.len.is_multiple_of(S::BYTES) {
            for row in self.buffer.bytes_mut().chunks_exact_mut(self.stride).take(BLOCK) {
                row[self.len..][..LANE].fill(0);
            }
            self.len += LANE;
        }
    }

    /// A bit for each value of the window from `first_value` on that the position's row holds, or that is in `known`.
    ///
    /// If `likely_full`, it checks periodically whether all 16 bits are set, and if so skips the rest of the row.
    #[inline(always)]
    pub(super) fn seen<S: Simd>(
        &self,
        simd: S,
        position: usize,
        first_value: usize,
        known: u16,
        likely_full: bool,
    ) -> u16 {
        let row = &self.buffer.bytes()[position * self.stride..][..self.len];
        let first = simd.splat((first_value - self.first_value + 1) as u8);
        let mut bits = [simd.splat(0); 2];
        let mut unread: Range<usize> = 0..row.len();
        loop {
            let start = if likely_full { unread.end.saturating_sub(BYTES_BETWEEN_CHECKS) } else { 0 };
            for bytes in row[start..unread.end].chunks_exact(S::BYTES) {
                let indices = simd.window(simd.load(bytes), first);
                bits[0] = simd.or(bits[0], simd.lookup(simd.repeat(WINDOW_BITS[0]), indices));
                bits[1] = simd.or(bits[1], simd.lookup(simd.repeat(WINDOW_BITS[1]), indices));
            }
            unread.end = start;
            let seen = known | simd.or_across(bits[0], bits[1]);
            if unread.is_empty() || seen == u16::MAX {
                return seen;
            }
        }
    }
}

/// The entries of 16 runs at the positions from `first` on, as bytes above `base`. Lane `l` of vector `i` has those of
/// position `first + 8l + i`.
#[inline(always)]
fn transpose<S: Simd>(simd: S, runs: Group<LANE>, first: usize, base: u16, pair_up: S::Vector) -> [S::Vector; 8] {
    let mut pairs = [pair_up; 8];
    for (index, pair) in pairs.iter_mut().enumerate() {
        let (a, b) = (runs.get(2 * index), runs.get(2 * index + 1));
        *pair = simd.lookup(simd.narrow(&a[first..], &b[first..], base), pair_up);
    }
    let [a, b, c, d, e, f, g, h] = pairs;
    let ([a, b], [c, d]) = (simd.interleave::<2>(a, b), simd.interleave::<2>(c, d));
    let ([e, f], [g, h]) = (simd.interleave::<2>(e, f), simd.interleave::<2>(g, h));
    let ([a, c], [b, d]) = (simd.interleave::<4>(a, c), simd.interleave::<4>(b, d));
    let ([e, g], [f, h]) = (simd.interleave::<4>(e, g), simd.interleave::<4>(f, h));
    let ([p0, p1], [p2, p3]) = (simd.interleave::<8>(a, e), simd.interleave::<8>(c, g));
    let ([p4, p5], [p6, p7]) = (simd.interleave::<8>(b, f), simd.interleave::<8>(d, h));
    [p0, p1, p2, p3, p4, p5, p6, p7]
}
