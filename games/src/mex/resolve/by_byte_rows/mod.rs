//! Resolves a block by searching its [`ByteRows`].

mod nim;
mod strip;

use std::ops::Range;

use super::{Block, Resolver};
use crate::kernel::simd::{Simd, Subroutine};
use crate::mex::block::{BLOCK, PAGE};
use crate::mex::rows::{ByteRows, LONGEST_SPAN};
use crate::mex::sweep::BATCH;
use crate::mex::{SearchCache, SearchStart};

/// The most spans per block. Searches that need more use seen-sets.
pub(super) const MOST_SPANS: usize = 4;

impl Resolver<'_> {
    /// Appends the block's entries, but may stop early once it has [`MOST_SPANS`] spans. Returns how many it appended.
    #[inline(always)]
    pub(super) fn resolve_by_byte_rows<S: Simd>(&mut self, simd: S, block: &mut Block) -> usize {
        let len = BLOCK.min(self.range.end - block.start);
        match self.origin {
            SearchStart::Previous => self.resolve_strip(simd, block, len),
            SearchStart::Zero => self.resolve_nim_values(simd, block, len),
        }
    }

    /// The index of the block's rows for a span, which are built if they are new. `None` if it has too many spans.
    #[inline(always)]
    fn rows_for<S: Simd>(&mut self, simd: S, block: &mut Block, position: usize, span: Range<usize>) -> Option<usize> {
        let is_for_span = |rows: &ByteRows| rows.span().start == span.start;
        if let Some(index) = self.byte_rows[..block.spans_in_rows].iter().position(is_for_span) {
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
        let Resolver { table, range, origin, sources, sweep, bytes, byte_rows, moves, .. } = resolver;
        let rows = &mut byte_rows[block.spans_in_rows];
        let pages = span.start / PAGE..span.end.div_ceil(PAGE).min(sources.pages());
        let mut left = block.moves_left(pages.clone());
        let mut band = pages;
        let is_nim = *origin == SearchStart::Zero;
        if is_nim {
            // Nearly every run of nim-values reaches every page. But large values first occur late in a table, so the
            // longest moves cannot lead to them.
            band = 0..sources.pages();
            left.end = left.start + sources.moves_reaching(span.start, block.start, &moves[left.clone()]);
        }
        // `own`, `beyond_copy` and `copied` below may each end in a short batch.
        rows.reset::<S>(span.clone(), left.len(), left.len() / BATCH + 3);
        if span.start > usize::from(sources.largest()) {
            return;
        }

        let mut copy: &[u8] = &[];
        if usize::from(sources.largest()) < LONGEST_SPAN || is_nim && span.start == 0 {
            let before = &table.values()[..range.start];
            copy = bytes.get_or_insert_with(|| SearchCache::of(*table).bytes.of(before, table.capacity()));
        }
        let [own, in_table] = sweep.unlisted(sources, block.start, left, band);
        let (beyond_copy, mut copied) = sweep.divide(in_table, copy);
        for mut unlisted in [own, beyond_copy] {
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
