//! Finds the *plateaus* of a strip table: the long ranges in which all entries have the same high byte.

use std::ops::Range;

use crate::kernel::simd::Simd;

/// Plateaus begin and end at multiples of this.
const CELL: usize = 64;

/// The shortest plateau. Pairs within plateaus are counted faster, but each plateau takes some setting up.
pub(super) const SHORTEST: usize = 384;

#[derive(Clone)]
pub(super) struct Plateau {
    pub range: Range<usize>,
    pub high_byte: u8,
}

#[derive(Default)]
pub(super) struct Plateaus {
    list: Vec<Plateau>,
    /// For each cell before the end of the last plateau, the index of the first plateau that ends after its start.
    next: Vec<u32>,
    /// For each whole cell, the high byte that its entries share. It is a field to keep its memory.
    cells: Vec<Option<u8>>,
}

impl Plateaus {
    /// Replaces the plateaus with those of `values`.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, values: &[u16]) {
        let cells = values.as_chunks::<CELL>().0;
        self.cells.resize(cells.len(), None);
        for (shared, cell) in self.cells.iter_mut().zip(cells) {
            let (first, mut same) = ((cell[0] >> 8) as u8, simd.splat(u8::MAX));
            for part in cell.chunks_exact(S::BYTES) {
                same = simd.and(same, simd.equal(simd.split(part)[1], simd.splat(first)));
            }
            *shared = (simd.to_bits(same) == u64::MAX >> (64 - S::BYTES)).then_some(first);
        }
        self.list_long_ones();
    }

    fn list_long_ones(&mut self) {
        self.list.clear();
        self.next.clear();
        let mut end = 0;
        for alike in self.cells.chunk_by(|a, b| a == b) {
            let range = end..end + alike.len() * CELL;
            end = range.end;
            if let Some(high_byte) = alike[0].filter(|_| range.len() >= SHORTEST) {
                self.next.resize(end / CELL, self.list.len() as u32);
                self.list.push(Plateau { range, high_byte });
            }
        }
    }

    #[inline(always)]
    pub fn first_ending_after(&self, at: usize) -> Option<Plateau> {
        Some(self.list[*self.next.get(at / CELL)? as usize].clone())
    }
}

/// Whether three quarters of a table lie in very long plateaus, going by a sample.
#[cfg(target_arch = "x86_64")]
pub(super) fn are_long(values: &[u16]) -> bool {
    const LONG: usize = 2048;
    const SAMPLES: usize = 32;
    let pieces = values.as_chunks::<LONG>().0;
    let samples = pieces.iter().step_by(pieces.len() / SAMPLES + 1);
    let is_level = |piece: &&[u16; LONG]| piece.iter().fold(0, |differing, value| differing | (value ^ piece[0])) < 256;
    4 * samples.clone().filter(is_level).count() > 3 * samples.len()
}
