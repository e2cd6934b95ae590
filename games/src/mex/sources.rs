//! The entries that a range may read: those of the table before it, and its own.

use std::hint::black_box;
use std::ops::Range;

use super::block::{BLOCK, Run, moves_up_to, page_of};
use super::outline::{Outline, STRETCH, SharedOutline};

/// The entries known so far, by their position in the table.
pub(super) struct Sources<'a> {
    table: &'a [u16],
    table_outline: &'a SharedOutline,
    /// The last [`BLOCK`] entries of `table`, then the range's own. The overlap means that every run lies entirely in
    /// `table` or entirely in `own`.
    own: Vec<u16>,
    own_start: usize,
    /// The wrapping sum of `own` as it was written. It has no other checksum until it is in the table.
    own_sum: u16,
    own_outline: Outline,
    largest: u16,
}

fn wrapping_sum(entries: &[u16]) -> u16 {
    entries.iter().fold(0, |sum, &entry| sum.wrapping_add(entry))
}

impl<'a> Sources<'a> {
    pub(super) fn new(table: &'a [u16], table_outline: &'a SharedOutline, largest: u16, room: usize) -> Self {
        let own_start = table.len().saturating_sub(BLOCK);
        let mut own = Vec::with_capacity(BLOCK + room);
        own.extend(&table[own_start..]);
        let own_sum = wrapping_sum(&own);
        Self { table, table_outline, own, own_start, own_sum, own_outline: Outline::default(), largest }
    }

    /// An upper bound on the entries.
    pub(super) fn largest(&self) -> u16 {
        self.largest
    }

    /// The number of pages that the entries may lie in.
    pub(super) fn pages(&self) -> usize {
        page_of(self.largest) + 1
    }

    pub(super) fn entry(&self, position: usize) -> u16 {
        self.table.get(position).copied().unwrap_or_else(|| self.own[position - self.own_start])
    }

    /// Splits the moves with the indices `some` into those whose runs, for the block at `start`, lie in `own` and those
    /// whose runs lie in `table`. Each part is (the entries, `start` as an index into them, the indices of the moves).
    pub(super) fn split(&self, start: usize, moves: &[u64], some: Range<usize>) -> [(&[u16], usize, Range<usize>); 2] {
        let own_end = some.start + moves_up_to(&moves[some.clone()], start - self.own_start);
        [(&self.own, start - self.own_start, some.start..own_end), (self.table, start, own_end..some.end)]
    }

    /// How many of the sorted `moves` may lead from the block at `start` to an entry of at least `value`. They are the
    /// shortest.
    pub(super) fn moves_reaching(&self, value: usize, start: usize, moves: &[u64]) -> usize {
        let first = self.table_outline.read().first_reaching(value).min(self.table.len());
        moves_up_to(moves, start + BLOCK - 1 - first)
    }

    pub(super) fn run(&self, start: usize) -> &Run {
        let entries = if start < self.own_start { &self.table[start..] } else { &self.own[start - self.own_start..] };
        entries.first_chunk().expect("only runs of known entries are read")
    }

    #[inline]
    pub(super) fn push(&mut self, entry: u16) {
        self.own.push(entry);
        self.own_sum = self.own_sum.wrapping_add(entry);
        self.largest = self.largest.max(entry);
    }

    /// Brings the outline of the range's own entries up to date.
    pub(super) fn outline_own(&mut self) {
        self.own_outline.cover(&self.own);
    }

    /// Sets `blocks[i]` to a mask of the blocks of the stretch at `stretch_start` for which the run of `moves[i]` may
    /// hold a value in `pages`.
    #[inline(always)]
    pub(super) fn blocks_reaching(&self, pages: Range<usize>, stretch_start: usize, moves: &[u64], blocks: &mut [u64]) {
        let table_outline = self.table_outline.read();
        let (own, table) = (self.own_outline.band(pages.clone()), table_outline.band(pages));
        for (blocks, &length) in blocks.iter_mut().zip(moves) {
            *blocks = match stretch_start.checked_sub(length as usize) {
                Some(start) if start >= self.own_start => own.runs_with(start - self.own_start),
                // When verifying, the shared outline also covers the entries being recomputed. Do not use that part.
                Some(start) if start + STRETCH * BLOCK <= self.table.len() => table.runs_with(start),
                _ => !0,
            };
        }
    }

    /// # Panics
    /// If a bit has flipped in them. The range then fails as after any crash of a kernel, and is computed again.
    pub(super) fn into_own(mut self) -> Vec<u16> {
        assert!(wrapping_sum(black_box(&self.own)) == self.own_sum, "a bit has flipped in the entries of a range");
        self.own.drain(..self.table.len() - self.own_start);
        self.own
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "a bit has flipped"]
    fn a_range_with_a_flipped_bit_is_not_handed_over() {
        let outline = SharedOutline::default();
        let mut sources = Sources::new(&[0, 1], &outline, 1, 2);
        sources.push(0);
        sources.push(1);
        sources.own[2] ^= 1 << 15;
        sources.into_own();
    }
}
