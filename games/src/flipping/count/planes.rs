//! Walks the pairs in an order that suits the caches, handing them to a vector kernel as bytes.
//!
//! A vector holds twice as many bytes as entries, so each entry is split into two bytes: an *index*, and a *check* that
//! holds the rest of its bits. An array of either is a *plane*. Both are linear under XOR, so the bytes of a pair's
//! change are the XORs of its two entries' bytes.
//!
//! ```text
//! for each tile of positions:                  split once, stays in L2
//!     for each block of the entries below it:  split once, stays in L1
//!         for each move from block to tile:    scan the overlap
//! ```

use std::ops::Range;

use super::plateaus::{Plateau, Plateaus};
use crate::kernel::simd::{AlignedBytes, WIDEST};

/// Positions in a tile. More lets more moves share each split block, until the tile outgrows L2.
const TILE: usize = 3 << 16;
/// Entries in a block. More makes longer scans, until the block outgrows L1.
pub(super) const BLOCK: usize = 1 << 13;
/// The bytes that can be read past the end of a plane.
pub(super) const OVERRUN: usize = 128;

/// The pairs to count: each of `positions` with each of the ascending `moves` that is legal there.
#[derive(Clone)]
pub(super) struct Pairs<'a> {
    pub values: &'a [u16],
    pub positions: Range<usize>,
    pub moves: &'a [usize],
}

/// Consecutive entries, split into an index plane and a check plane.
#[derive(Clone, Copy)]
pub(super) struct Planes<'a> {
    values: &'a [u16],
    index: &'a [u8],
    check: &'a [u8],
    plateaus: &'a Plateaus,
    /// Where the run lies in all of the above.
    start: usize,
    len: usize,
}

impl<'a> Planes<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Planes<'a> {
        Planes { start: self.start + range.start, len: range.len(), ..self }
    }

    /// The entries as they were before they were split.
    #[inline(always)]
    pub fn values(self) -> &'a [u16] {
        &self.values[self.start..][..self.len]
    }

    /// The index bytes from `at` on. At least [`OVERRUN`] more bytes can be read past the end, with arbitrary contents.
    #[inline(always)]
    pub fn index(self, at: usize) -> &'a [u8] {
        &self.index[self.start + at..]
    }

    /// The check bytes, likewise.
    #[inline(always)]
    pub fn check(self, at: usize) -> &'a [u8] {
        &self.check[self.start + at..]
    }

    /// The first [`Plateau`] that ends after `at`, with positions counted from the start of the run.
    #[inline(always)]
    pub fn plateau_from(self, at: usize) -> Option<Plateau> {
        let Plateau { range, high_byte } = self.plateaus.first_ending_after(self.start + at)?;
        Some(Plateau { range: range.start.saturating_sub(self.start)..range.end - self.start, high_byte })
    }
}

/// A kernel that looks for targets among split entries.
pub(super) trait Scanner {
    /// Splits `values` into two planes of the same length. False if they are too wide for it.
    fn split(&self, values: &[u16], index: &mut [u8], check: &mut [u8]) -> bool;

    /// Finds the plateaus of `values`, if the scanner calls [`Planes::plateau_from`].
    fn find_plateaus(&self, _values: &[u16], _plateaus: &mut Plateaus) {}

    /// Counts the targets among the XORs of two runs of one length, at most [`BLOCK`].
    fn scan(&mut self, upper: Planes, lower: Planes);
}

/// Scans every pair once. `None` if the scanner met a value that it cannot split.
#[inline(always)]
pub(super) fn sweep(scanner: &mut impl Scanner, pairs: Pairs) -> Option<()> {
    thread_local! {
        /// Reused between calls. A count is made of many short calls, and each would otherwise map and zero new memory.
        static BUFFERS: std::cell::Cell<[Buffer; 2]> = Default::default();
    }
    let mut buffers = BUFFERS.take();
    let result = sweep_with(scanner, pairs, &mut buffers);
    BUFFERS.set(buffers);
    result
}

#[inline(always)]
fn sweep_with(scanner: &mut impl Scanner, pairs: Pairs, [tile, block]: &mut [Buffer; 2]) -> Option<()> {
    let Pairs { values, positions, moves } = pairs;
    let tile_len = positions.len().div_ceil(positions.len().div_ceil(TILE));
    for start in positions.clone().step_by(tile_len) {
        let end = positions.end.min(start + tile_len);
        let tile = tile.fill(scanner, &values[start..end])?;
        let mut pending = &moves[..moves.partition_point(|&length| length < end)];
        let mut from = 0;
        while let (Some(&shortest), Some(&longest)) = (pending.first(), pending.last()) {
            from = from.max(start.saturating_sub(longest));
            let to = (from + BLOCK).min(end - shortest);
            let block = block.fill(scanner, &values[from..to])?;
            for &length in &pending[pending.partition_point(|&length| to + length <= start)..] {
                let upper = (from + length).max(start)..(to + length).min(end);
                let lower = upper.start - length - from..upper.end - length - from;
                scanner.scan(tile.part(upper.start - start..upper.end - start), block.part(lower));
            }
            from = to;
            pending = &pending[..pending.partition_point(|&length| from + length < end)];
        }
    }
    Some(())
}

/// Room for split entries.
#[derive(Default)]
struct Buffer {
    /// The index plane, and then the check plane.
    bytes: AlignedBytes,
    plateaus: Plateaus,
}

impl Buffer {
    #[inline(always)]
    fn fill<'a, S: Scanner>(&'a mut self, scanner: &S, values: &'a [u16]) -> Option<Planes<'a>> {
        let (len, stride) = (values.len(), (values.len() + OVERRUN).next_multiple_of(WIDEST));
        self.bytes.reserve(2 * stride);
        let (index, check) = self.bytes.bytes_mut().split_at_mut(stride);
        let is_split = scanner.split(values, &mut index[..len], &mut check[..len]);
        scanner.find_plateaus(values, &mut self.plateaus);
        is_split.then_some(Planes { values, index, check, plateaus: &self.plateaus, start: 0, len })
    }
}
