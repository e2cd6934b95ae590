//! Searches byte rows for the entries of a strip. Each search starts at the result of the one before, and is short, so it
//! takes exact passes.

use crate::kernel::simd::Simd;
use crate::mex::block::{BLOCK, PAGE};
use crate::mex::resolve::nearest::by_distance;
use crate::mex::resolve::{Block, Resolver};

/// A search goes in *steps*: aligned ranges of this many values, each of which one pass tests.
const STEP: usize = 32;

impl Resolver<'_> {
    /// Appends up to `len` entries, and returns how many.
    ///
    /// A search by XOR distance covers aligned ranges of values, so a strip's spans are pages.
    #[inline(always)]
    pub(super) fn resolve_strip<S: Simd>(&mut self, simd: S, block: &mut Block, len: usize) -> usize {
        let (mut position, mut origin) = (0, usize::from(self.origin_of(block.start)));
        // `first` is the first value of the step being searched. The next search starts in the step where this one
        // ends, so its pass does not depend on the result of this pass, and the processor can start on it early.
        let (mut first, mut distance) = (origin - origin % STEP, 0);
        while position < len {
            let page = first / PAGE;
            let Some(index) = self.rows_for(simd, block, position, page * PAGE..(page + 1) * PAGE) else { break };
            let (rows, absorbed) = (&self.byte_rows[index], block.absorbed.seen(page));
            // Most searches, and most runs of searches, stay in one page.
            'steps: while position < len && first / PAGE == page {
                let known = absorbed[position % BLOCK][first % PAGE / 64] >> (first % 64);
                let seen = rows.row(simd, position).all_of(first as u8) | known as u32;
                let mut unseen = !by_distance(seen, origin);
                while unseen != 0 {
                    let value = (first + origin % STEP) as u16 ^ unseen.trailing_zeros() as u16;
                    if !self.reaches_without_rows(block, position, value) {
                        self.sources.push(value);
                        self.recent.push(value);
                        (position, origin, distance) = (position + 1, value.into(), 0);
                        continue 'steps;
                    }
                    unseen &= unseen - 1;
                }
                first ^= distance ^ (distance + STEP);
                distance += STEP;
            }
        }
        position
    }
}
