//! Searching the splits of a heap that have a rare part, which hold all of its common options.
//!
//! A rare heap and a take make a *pairing*, which leads from each heap to the one that is a fixed distance smaller.
//! For a *block* of consecutive heaps, one vector long, that is a single load. Sixteen such loads are transposed into
//! sixteen bytes of each heap's row.

use super::planes::{ELSEWHERE, Planes, WindowScan, hidden_bit, row_bytes};
use super::splits::Splits;
use crate::kernel::simd::{AlignedBytes, LANE, Simd, WIDEST};
use crate::splitting::Code;
use crate::splitting::history::History;
use crate::splitting::mask::Mask;

/// The bytes of a row that are read between two checks for whether the whole window has been seen.
const BYTES_BETWEEN_CHECKS: usize = 512;

#[derive(Clone, Copy)]
struct Pairing {
    distance: usize,
    /// The key of the rare heap.
    key: u16,
}

pub(super) struct Pairings {
    code: Code,
    mask: Mask,
    /// Those whose loads lie wholly between heap 1 and the block. Any other has a part that is shorter than a vector,
    /// and is left to [`Splits::scan_shallow`].
    usable: Vec<Pairing>,
    /// Those that become usable in a later block.
    waiting: Vec<Pairing>,
    /// The first heap of the block.
    block: usize,
    /// For each page, the block that its rows were last built for, and those rows.
    rows: Vec<(usize, AlignedBytes)>,
}

impl Pairings {
    pub fn new(code: Code, mask: Mask) -> Pairings {
        let rows = (0..256).map(|_| Default::default()).collect();
        Pairings { code, mask, usable: Vec::new(), waiting: Vec::new(), block: 0, rows }
    }

    pub fn add_rare(&mut self, heap: usize, value: u16) {
        let key = self.mask.key(value);
        self.waiting.extend(self.code.splitting_takes().map(|take| Pairing { distance: heap + take, key }));
    }

    /// Makes the block hold this heap. Heaps must come in ascending order.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, heap: usize) {
        if heap >= self.block + S::BYTES {
            self.block = heap;
            let due = self.waiting.extract_if(.., |pairing| pairing.distance < heap);
            self.usable.extend(due.filter(|pairing| pairing.distance >= S::BYTES));
        }
    }

    /// Those of the `wanted` keys of a window of common values that no split of the heap has.
    #[inline(always)]
    pub fn missing<S: Simd>(
        &mut self,
        simd: S,
        (history, splits): (&History, &Splits),
        heap: usize,
        first_key: u16,
        wanted: u16,
    ) -> u16 {
        let (page, len) = ((first_key >> 8) as u8, self.usable.len().next_multiple_of(S::BYTES));
        // An odd number of cache lines, so that the rows use all sets of the cache.
        let stride = (len.div_ceil(WIDEST) | 1) * WIDEST;
        if self.rows[usize::from(page)].0 != self.block {
            self.build_rows(simd, (history, splits), page, len, stride);
        }
        let row = &self.rows[usize::from(page)].1.bytes()[(heap - self.block) * stride..][..len];
        let (hidden, mut scan) = (wanted & hidden_bit(first_key), WindowScan::new(simd, first_key));
        splits.scan_shallow(simd, heap, page, &mut scan);
        let (whole, rest) = row.as_chunks::<BYTES_BETWEEN_CHECKS>();
        scan.add_all(simd, rest);
        let mut missing = wanted & !hidden & !scan.seen(simd);
        for bytes in whole {
            if missing == 0 {
                break;
            }
            scan.add_all(simd, bytes);
            missing &= !scan.seen(simd);
        }
        if hidden != 0 && missing == 0 && !self.has_option(history, heap, first_key + 15, S::BYTES) {
            return hidden;
        }
        missing
    }

    /// Whether a split has this common key, without rows.
    fn has_option(&self, history: &History, heap: usize, key: u16, block_len: usize) -> bool {
        self.usable.iter().any(|pairing| pairing.key ^ self.mask.key(history.get(heap - pairing.distance)) == key)
            || history.has_split(self.code, heap, 1..block_len + 1, self.mask.value(key))
    }

    #[inline(always)]
    fn build_rows<S: Simd>(
        &mut self,
        simd: S,
        (history, splits): (&History, &Splits),
        page: u8,
        len: usize,
        stride: usize,
    ) {
        let (built_for, rows) = &mut self.rows[usize::from(page)];
        *built_for = self.block;
        rows.reserve(S::BYTES * stride);
        let rows = rows.bytes_mut()[..S::BYTES * stride].as_mut_ptr();
        let mut distant = Planes::default();
        for column in (0..len).step_by(LANE) {
            let mut vectors = [simd.splat(ELSEWHERE); LANE];
            for (vector, pairing) in vectors.iter_mut().zip(self.usable.get(column..).unwrap_or_default()) {
                let first = self.block - pairing.distance;
                let [low, high] = match first.checked_sub(splits.first_recent) {
                    Some(at) => splits.recent.part(at, S::BYTES),
                    None => {
                        distant.low.clear();
                        distant.high.clear();
                        for run in history.runs(first..first + S::BYTES) {
                            distant.extend(self.mask, run);
                        }
                        distant.part(0, S::BYTES)
                    }
                };
                let [rare_low, rare_high] = pairing.key.to_le_bytes();
                let high = [simd.load(high), simd.splat(rare_high ^ page)];
                *vector = row_bytes(simd, [simd.load(low), simd.splat(rare_low)], high);
            }
            for (index, vector) in transpose(simd, vectors).into_iter().enumerate() {
                // SAFETY: lane `l` goes to row `LANE * l + index`, which is below `S::BYTES`, and `column + LANE` is at
                // most `len`, which is at most `stride`.
                unsafe { simd.store_lanes(vector, rows.add(index * stride + column), LANE * stride) };
            }
        }
    }
}

/// In each lane, byte j of vector i goes to byte i of vector j.
#[inline(always)]
fn transpose<S: Simd>(simd: S, vectors: [S::Vector; LANE]) -> [S::Vector; LANE] {
    let vectors = interleave_groups::<S, 2>(simd, interleave_groups::<S, 1>(simd, vectors));
    interleave_groups::<S, 8>(simd, interleave_groups::<S, 4>(simd, vectors))
}

/// One round of [`transpose`]: interleaves each group of `WIDTH` vectors with the next, in items of `WIDTH` bytes.
#[inline(always)]
fn interleave_groups<S: Simd, const WIDTH: usize>(simd: S, vectors: [S::Vector; LANE]) -> [S::Vector; LANE] {
    let mut next = vectors;
    for pair in 0..LANE / 2 {
        let first = pair / WIDTH * 2 * WIDTH + pair % WIDTH;
        [next[2 * pair], next[2 * pair + 1]] = simd.interleave::<WIDTH>(vectors[first], vectors[first + WIDTH]);
    }
    next
}
