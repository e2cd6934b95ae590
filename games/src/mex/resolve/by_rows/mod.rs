//! Resolves a block by searching its [`Rows`].
//!
//! A strip's search is short, and takes one exact pass for each 16 values. A search from 0 passes over most values, so
//! in a long row it first takes a cheap pass that may overlook some, and then looks for each value that is left.

use std::ops::Range;

use super::{Block, Resolver};
use crate::kernel::simd::{Simd, Subroutine};
use crate::mex::block::{BLOCK, PAGE, WINDOW};
use crate::mex::rows::{LONGEST_SPAN, Rows};
use crate::mex::sweep::BATCH;
use crate::mex::{Origin, Shared};

/// The most spans per block. Searches that need more use seen-sets.
pub(super) const MOST_SPANS: usize = 8;

/// The values that a search from 0 tests in one pass.
const STEP: usize = 32;

/// The distance between the spans of a search from 0: the whole steps in a span.
const SPAN_SPACING: usize = LONGEST_SPAN / STEP * STEP;

/// How many calls spread the prefetching for the next block: about as many as a block makes, or fewer.
const STRIP_PREFETCHES: usize = BLOCK;
const NIM_PREFETCHES: usize = 3 * BLOCK;

impl Resolver<'_> {
    /// Appends the block's entries until one needs more than [`MOST_SPANS`] spans. Returns how many it appended.
    #[inline(always)]
    pub(super) fn resolve_by_rows<S: Simd>(&mut self, simd: S, block: &mut Block) -> usize {
        let len = BLOCK.min(self.range.end - block.start);
        if self.origin == Origin::Previous {
            return self.resolve_strip(simd, block, len);
        }
        for position in 0..len {
            let Some(entry) = self.search_from_zero(simd, block, position) else { return position };
            self.push(entry);
        }
        len
    }

    /// A search by XOR distance covers aligned ranges of values, so a strip's spans are pages.
    #[inline(always)]
    fn resolve_strip<S: Simd>(&mut self, simd: S, block: &mut Block, len: usize) -> usize {
        let (mut position, mut origin, mut distance) = (0, usize::from(self.origin_of(block.start)), 0);
        while position < len {
            let page = (origin ^ distance) / PAGE;
            let Some(index) = self.rows_for(simd, block, position, page * PAGE..(page + 1) * PAGE) else { break };
            let (rows, absorbed) = (self.rows[index].tiles(simd), block.absorbed.seen(page));
            // Most searches, and most runs of searches, stay in one page.
            'windows: while position < len && (origin ^ distance) / PAGE == page {
                let nearest = origin ^ distance;
                let known = absorbed[position % BLOCK][nearest % PAGE / 64] >> (nearest % 64 / WINDOW * WINDOW);
                let seen = rows.row(position).around(nearest as u8) | by_distance(known as u16, nearest);
                let mut unseen = !seen;
                while unseen != 0 {
                    let value = nearest as u16 ^ unseen.trailing_zeros() as u16;
                    if !self.reaches_without_rows(block, position, value) {
                        self.sources.push(value);
                        self.recent.push(value);
                        self.sweep.prefetch_following(STRIP_PREFETCHES);
                        (position, origin, distance) = (position + 1, value.into(), 0);
                        continue 'windows;
                    }
                    unseen &= unseen - 1;
                }
                distance += WINDOW;
            }
        }
        position
    }

    /// The least value that is not an option of this position of the block.
    #[inline(always)]
    fn search_from_zero<S: Simd>(&mut self, simd: S, block: &mut Block, position: usize) -> Option<u16> {
        let mut first = 0;
        loop {
            self.sweep.prefetch_following(NIM_PREFETCHES);
            let span = span_from_zero(first);
            // The first span ends within a step, and its rows say nothing about the rest of that step.
            let outside = u32::MAX.unbounded_shl((span.end - first) as u32);
            let index = self.rows_for(simd, block, position, span)?;
            let known = (block.absorbed.seen(first / PAGE)[position][first % PAGE / 64] >> (first % 64)) as u32;
            let row = self.rows[index].tiles(simd).row(position);
            // The values of `unsure` may be options even if they are not seen.
            let (seen, unsure) = if row.is_short() {
                (row.all_of(first as u8), outside)
            } else {
                (row.most_of(first as u8, known | outside), u32::MAX)
            };
            let mut unseen = !(seen & !outside | known);
            while unseen != 0 {
                let (value, bit) = (first + unseen.trailing_zeros() as usize, unseen & unseen.wrapping_neg());
                unseen ^= bit;
                if self.reaches_without_rows(block, position, value as u16) {
                    continue;
                }
                if unsure & bit != 0 {
                    let index = self.rows_for(simd, block, position, span_from_zero(value))?;
                    if self.rows[index].tiles(simd).row(position).holds(value as u8) {
                        continue;
                    }
                }
                return Some(value as u16);
            }
            first += STEP;
        }
    }

    /// Whether a short or a partial move leads to a value.
    #[inline(always)]
    fn reaches_without_rows(&self, block: &Block, position: usize, value: u16) -> bool {
        self.recent.reaches(value) || !block.partial.is_empty() && self.partial_move_reaches(block, position, value)
    }

    #[cold]
    fn partial_move_reaches(&self, block: &Block, position: usize, value: u16) -> bool {
        let lengths = self.moves[block.partial.clone()].iter();
        let mut sources = lengths.map_while(|&length| (block.start + position).checked_sub(length as usize));
        sources.any(|source| self.sources.entry(source) == value)
    }

    /// The index of the block's rows for a span, which are built if they are new. `None` if it has too many spans.
    #[inline(always)]
    fn rows_for<S: Simd>(&mut self, simd: S, block: &mut Block, position: usize, span: Range<usize>) -> Option<usize> {
        let is_for_span = |rows: &Rows| rows.span().start == span.start;
        if let Some(index) = self.rows[..block.spans_in_rows].iter().position(is_for_span) {
            return Some(index);
        }
        if block.spans_in_rows == MOST_SPANS {
            return None;
        }
        simd.call(Building { resolver: self, block, position, span });
        block.spans_in_rows += 1;
        Some(block.spans_in_rows - 1)
    }
}

/// Transposes a block's long moves into its next rows, for the positions from `position` on.
struct Building<'a, 'b, 'c> {
    resolver: &'a mut Resolver<'b>,
    block: &'a Block<'c>,
    position: usize,
    span: Range<usize>,
}

impl Subroutine for Building<'_, '_, '_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Building { resolver, block, position, span } = self;
        let Resolver { table, range, origin, sources, sweep, bytes, rows, .. } = resolver;
        let rows = &mut rows[block.spans_in_rows];
        let pages = span.start / PAGE..span.end.div_ceil(PAGE).min(sources.pages());
        let left = block.whole.start..block.whole.end - block.absorbed.moves(pages.clone());
        // Each of the four parts below may end in a short batch.
        rows.reset::<S>(span.clone(), left.len(), left.len() / BATCH + 4);
        if span.start > usize::from(sources.largest()) {
            return;
        }

        let is_strip = *origin == Origin::Previous;
        let copy = || Shared::of(table).bytes.of(&table.values()[..range.start], table.capacity());
        // Neighbouring nim-values do not share a high byte. So the copy serves only their first span, and only while
        // all values lie in it: in a later span, the byte of a small value would pass for that of a large one.
        let has_copy = is_strip || span.start == 0 && usize::from(sources.largest()) < span.end;
        let bytes = if has_copy { *bytes.get_or_insert_with(copy) } else { &[] };
        let band = (is_strip && sources.pages() > 1).then_some(pages);
        let high_byte = (is_strip && sources.largest() >> 8 > 0).then_some(span.start >> 8);
        let [own, in_table] = sweep.unlisted(sources, block.start, left, band);
        let ([beyond_copy, mixed], mut copied) = sweep.divide(sources, in_table, bytes, high_byte);
        for mut unlisted in [own, mixed, beyond_copy] {
            while let Some(runs) = sweep.next_batch(&mut unlisted) {
                rows.append(simd, runs, position);
            }
        }
        while let Some(runs) = sweep.next_batch(&mut copied) {
            rows.append(simd, runs, position);
        }
        rows.finish::<S>();
    }
}

/// The span in which a search from 0 looks for a value. Spans overlap, and the first is used as far as it goes.
#[inline(always)]
fn span_from_zero(value: usize) -> Range<usize> {
    let start = if value < LONGEST_SPAN { 0 } else { value / SPAN_SPACING * SPAN_SPACING };
    start..start + LONGEST_SPAN
}

/// Reorders the bits of a window, so that bit `d` is that of the value `nearest ^ d`.
#[inline(always)]
fn by_distance(bits: u16, nearest: usize) -> u16 {
    /// The same for the bits of a byte, for each `nearest` below 8.
    static REORDERED: [[u8; 256]; 8] = {
        let mut table = [[0; 256]; 8];
        let mut cell = 0;
        while cell < 8 * 256 * 8 {
            let (nearest, byte, distance) = (cell / (256 * 8), cell / 8 % 256, cell % 8);
            table[nearest][byte] |= (byte as u8 >> (nearest ^ distance) & 1) << distance;
            cell += 1;
        }
        table
    };
    let bytes = bits.to_le_bytes().map(|byte| REORDERED[nearest % 8][usize::from(byte)]);
    u16::from_le_bytes(bytes).rotate_left(nearest as u32 & 8)
}
