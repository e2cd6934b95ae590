//! Searches rows for the entries of a strip. Each search starts at the result of the one before, and is short, so it
//! takes one exact pass for each 16 values.

use crate::kernel::simd::Simd;
use crate::mex::block::{BLOCK, PAGE, WINDOW};
use crate::mex::resolve::{Block, Resolver};

impl Resolver<'_> {
    /// Appends up to `len` entries, and returns how many.
    ///
    /// A search by XOR distance covers aligned ranges of values, so a strip's spans are pages.
    #[inline(always)]
    pub(super) fn resolve_strip<S: Simd>(&mut self, simd: S, block: &mut Block, len: usize) -> usize {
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
                        self.sweep.prefetch_following(BLOCK);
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
