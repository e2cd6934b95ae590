//! Searching all splits of one heap, in the order of their smaller parts.
//!
//! The splits of a heap are a rising run of heaps XOR a falling one. The small parts are stored reversed within each
//! *chunk* of 256, so that both runs can be loaded forwards. A row is built only as far as a search needs it.

use std::ops::Range;

use super::planes::{Planes, WindowScan, hidden_bit, row_bytes};
use crate::kernel::simd::{AlignedBytes, Simd};
use crate::splitting::Code;
use crate::splitting::history::History;
use crate::splitting::mask::Mask;

/// Chunk c has the splits whose smaller part is `CHUNK * c + 1..=CHUNK * (c + 1)`.
pub(super) const CHUNK: usize = 256;

pub(super) struct Splits {
    code: Code,
    mask: Mask,
    takes: Vec<usize>,
    /// How many chunks go through rows. Deeper splits are compared with one value at a time.
    depth: usize,
    small: Planes,
    /// The keys of the heaps from `first_recent` on.
    pub recent: Planes,
    pub first_recent: usize,
    /// For each chunk in turn, the options of each take.
    row: AlignedBytes,
    /// The heap and the page that the row is of, and where its filled part ends.
    row_is_of: (usize, u8),
    row_end: usize,
}

impl Splits {
    /// A search of the heaps from `first_heap` on, which keeps the keys of at least the `reach` heaps before that one.
    #[inline(always)]
    pub fn new(code: Code, mask: Mask, history: &History, first_heap: usize, depth: usize, reach: usize) -> Splits {
        let takes: Vec<usize> = code.splitting_takes().collect();
        let deepest = (depth * CHUNK).min(first_heap / 2 + CHUNK) + code.longest_take();
        let first_recent = first_heap.saturating_sub(deepest.max(reach));
        let (small, recent, row) = Default::default();
        let mut splits =
            Splits { code, mask, takes, depth, small, recent, first_recent, row, row_is_of: (0, 0), row_end: 0 };
        for run in history.runs(first_recent..history.len()) {
            splits.recent.extend(mask, run);
        }
        splits.add_small_chunk(history);
        splits
    }

    fn add_small_chunk(&mut self, history: &History) {
        let start = self.small.low.len();
        history.runs(start + 1..start + 1 + CHUNK).iter().for_each(|run| self.small.extend(self.mask, run));
        self.small.low[start..].reverse();
        self.small.high[start..].reverse();
    }

    /// How many chunks hold all splits of a heap. The last may repeat some with their parts swapped.
    #[inline(always)]
    pub fn chunks_of(&self, heap: usize) -> usize {
        if self.takes.is_empty() { 0 } else { (heap / 2).div_ceil(CHUNK) }
    }

    /// Adds the splits whose smaller part is at most the length of a vector.
    #[inline(always)]
    pub fn scan_shallow<S: Simd>(&self, simd: S, heap: usize, page: u8, scan: &mut WindowScan<S>) {
        let small = self.small.part(CHUNK - S::BYTES, S::BYTES);
        let (small_low, wanted_high) = (simd.load(small[0]), simd.xor(simd.load(small[1]), simd.splat(page)));
        for take in &self.takes {
            let large = self.recent.part(heap - take - S::BYTES - self.first_recent, S::BYTES);
            scan.add(simd, row_bytes(simd, [small_low, simd.load(large[0])], [wanted_high, simd.load(large[1])]));
        }
    }

    /// Those of the `wanted` keys of a window that no split in these chunks has. For one heap, `chunks` must always
    /// start at the same one.
    #[inline(always)]
    pub fn missing<S: Simd>(
        &mut self,
        simd: S,
        history: &History,
        heap: usize,
        chunks: Range<usize>,
        first_key: u16,
        wanted: u16,
    ) -> u16 {
        let deep = chunks.end.min(self.depth).max(chunks.start);
        // A row that reaches the middle holds the split into equal parts, whose value is 0.
        let has_illegal_zero = self.code.unequal && first_key == 0 && deep * CHUNK >= heap / 2;
        let hidden = wanted & (hidden_bit(first_key) | u16::from(has_illegal_zero));
        let (page, stride) = ((first_key >> 8) as u8, self.takes.len() * CHUNK);
        if self.row_is_of != (heap, page) {
            (self.row_is_of, self.row_end) = ((heap, page), chunks.start);
            self.row.reserve(self.chunks_of(heap).min(self.depth) * stride);
        }
        let (mut missing, mut scan) = (wanted & !hidden, WindowScan::new(simd, first_key));
        for chunk in chunks.start..deep {
            if missing == 0 {
                break;
            }
            if chunk == self.row_end {
                self.fill_chunk(simd, history, heap, page);
            }
            for bytes in self.row.bytes()[chunk * stride..][..stride].as_chunks::<CHUNK>().0 {
                scan.add_all(simd, bytes);
            }
            missing &= !scan.seen(simd);
        }
        let mut unsettled = hidden | if deep < chunks.end { missing } else { 0 };
        missing |= hidden;
        while unsettled != 0 {
            let bit = unsettled.trailing_zeros() as u16;
            unsettled &= unsettled - 1;
            let first = if hidden >> bit & 1 == 1 { chunks.start } else { deep };
            let parts = first * CHUNK + 1..chunks.end * CHUNK + 1;
            missing &= !(u16::from(history.has_split(self.code, heap, parts, self.mask.value(first_key + bit))) << bit);
        }
        missing
    }

    #[inline(always)]
    fn fill_chunk<S: Simd>(&mut self, simd: S, history: &History, heap: usize, page: u8) {
        let chunk = self.row_end;
        while self.small.low.len() <= chunk * CHUNK {
            self.add_small_chunk(history);
        }
        let (small, page) = (self.small.part(chunk * CHUNK, CHUNK), simd.splat(page));
        let rows = self.row.bytes_mut()[chunk * self.takes.len() * CHUNK..].as_chunks_mut::<CHUNK>().0;
        for (take, row) in self.takes.iter().zip(rows) {
            let large = self.recent.part(heap - take - (chunk + 1) * CHUNK - self.first_recent, CHUNK);
            for at in (0..CHUNK / S::BYTES).map(|vector| vector * S::BYTES) {
                let low = [simd.load(&small[0][at..]), simd.load(&large[0][at..])];
                let high = [simd.xor(simd.load(&small[1][at..]), page), simd.load(&large[1][at..])];
                simd.store(row_bytes(simd, low, high), &mut row[at..]);
            }
        }
        self.row_end += 1;
    }
}
