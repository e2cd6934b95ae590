//! Searches byte rows for nim-values.
//!
//! These searches all start at 0, so they depend on one another only through the short moves. A group of positions
//! therefore first finds its *candidates*: for each position, the least value that is in neither its row nor its
//! absorbed seen-set. The short and the partial moves are then tried in order, and may send a search on.
//!
//! A search goes in *steps* of 32 or 64 values. The positions take each step side by side, with masks of those that go
//! on, so that few branches depend on the values.
//!
//! A search passes over many values, and most of them are options several times over. So a step takes a cheap pass that
//! may overlook some options, and then looks for the values that are left, one by one, until one is missing.
//!
//! With AVX2, half of the time goes to these passes, near the limit of the vector units, and a third to transposing.

use std::ops::Range;

use crate::kernel::simd::Simd;
use crate::mex::block::BLOCK;
use crate::mex::resolve::{Block, Resolver};
use crate::mex::rows::LONGEST_SPAN;
use crate::table::bits;

/// The positions that are searched side by side. With more, fewer of their rows stay in the L1 cache.
const GROUP: usize = 32;

/// While all values are below this, a cheap pass would overlook too many. Steps then take exact passes of 32 values.
const MERGING_FROM: usize = 64;

impl Resolver<'_> {
    /// Appends up to `len` entries, and returns how many.
    #[inline(always)]
    pub(super) fn resolve_nim_values<S: Simd>(&mut self, simd: S, block: &mut Block, len: usize) -> usize {
        // The positions before `searched` have candidates.
        let (mut candidates, mut position, mut searched) = ([0; BLOCK], 0, 0);
        while position < len {
            let (positions, from) = if position == searched {
                searched = len.min(position + GROUP);
                (position..searched, 0)
            } else if self.reaches_without_rows(block, position, candidates[position]) {
                (position..position + 1, usize::from(candidates[position]) + 1)
            } else {
                self.push(candidates[position]);
                position += 1;
                continue;
            };
            if self.find_candidates(simd, block, positions, from, &mut candidates).is_none() {
                break;
            }
        }
        position
    }

    /// For each of the positions, finds the least value from `from` on that is neither in its rows nor absorbed. `None`
    /// if that takes too many spans.
    #[inline(always)]
    fn find_candidates<S: Simd>(
        &mut self,
        simd: S,
        block: &mut Block,
        positions: Range<usize>,
        mut from: usize,
        candidates: &mut [u16; BLOCK],
    ) -> Option<()> {
        let largest = usize::from(self.sources.largest());
        let is_exact = largest < MERGING_FROM;
        let mut searching = u64::MAX >> (64 - positions.len()) << positions.start;
        // For each position, the values of the step that are not known to be options.
        let mut unseen = [0; BLOCK];
        while searching != 0 {
            let span_start = from - from % LONGEST_SPAN;
            let span = span_start..span_start + LONGEST_SPAN;
            let step_len = (span.end - from).min(if is_exact { 32 } else { 64 });
            let index = self.rows_for(simd, block, positions.start, span)?;
            let (rows, absorbed) = (&self.byte_rows[index], block.absorbed.words_from(from));

            let mut checking = 0;
            for position in bits::ones_in_word(searching) {
                let (row, first) = (rows.row(simd, position), from as u8);
                let seen = match largest {
                    ..16 => u64::from(row.smallest()) >> from,
                    16..MERGING_FROM => row.all_of(first).into(),
                    MERGING_FROM..128 => row.most_of::<2>(first),
                    _ => row.most_of::<4>(first),
                };
                unseen[position] = !(seen | absorbed(position)) & (u64::MAX >> (64 - step_len));
                checking |= u64::from(unseen[position] != 0) << position;
            }
            while checking != 0 {
                for position in bits::ones_in_word(std::mem::take(&mut checking)) {
                    let unseen = &mut unseen[position];
                    candidates[position] = from as u16 + unseen.trailing_zeros() as u16;
                    *unseen &= *unseen - 1;
                    let was_overlooked = !is_exact && rows.row(simd, position).holds(candidates[position] as u8);
                    checking |= u64::from(was_overlooked & (*unseen != 0)) << position;
                    searching ^= u64::from(!was_overlooked) << position;
                }
            }
            from += step_len;
        }
        Some(())
    }
}
