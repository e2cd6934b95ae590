//! The keys of heaps as two planes of bytes, and the vector operations on them.
//!
//! The 256 keys with one high byte are a *page*, and 16 consecutive keys are a *window*. A *row* holds options of one
//! heap that lie in one page, as their low bytes.

use crate::kernel::simd::{Simd, WINDOW_BITS};
use crate::splitting::mask::Mask;

/// The byte in a row that stands for an option in another page. The key with this low byte is looked for without rows.
pub(super) const ELSEWHERE: u8 = 255;

#[derive(Default)]
pub(super) struct Planes {
    pub low: Vec<u8>,
    pub high: Vec<u8>,
}

impl Planes {
    #[inline(always)]
    pub fn extend(&mut self, mask: Mask, values: &[u16]) {
        let start = self.low.len();
        self.low.resize(start + values.len(), 0);
        self.high.resize(start + values.len(), 0);
        for ((low, high), &value) in self.low[start..].iter_mut().zip(&mut self.high[start..]).zip(values) {
            let key = mask.key(value);
            (*low, *high) = (key as u8, (key >> 8) as u8);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, key: u16) {
        self.low.push(key as u8);
        self.high.push((key >> 8) as u8);
    }

    /// The low and the high bytes of `len` keys.
    #[inline(always)]
    pub fn part(&self, start: usize, len: usize) -> [&[u8]; 2] {
        [&self.low[start..][..len], &self.high[start..][..len]]
    }
}

/// The bytes for a row: the XOR of the low bytes where the two high vectors are equal, and [`ELSEWHERE`] in the rest.
#[inline(always)]
pub(super) fn row_bytes<S: Simd>(simd: S, low: [S::Vector; 2], high: [S::Vector; 2]) -> S::Vector {
    let in_page = simd.equal(high[0], high[1]);
    simd.or(simd.xor(low[0], low[1]), simd.xor(in_page, simd.splat(ELSEWHERE)))
}

/// Collects which keys of one window occur in some bytes of a row.
pub(super) struct WindowScan<S: Simd> {
    first: S::Vector,
    bits: [S::Vector; 2],
}

impl<S: Simd> WindowScan<S> {
    #[inline(always)]
    pub fn new(simd: S, first_key: u16) -> WindowScan<S> {
        WindowScan { first: simd.splat(first_key as u8), bits: [simd.splat(0); 2] }
    }

    #[inline(always)]
    pub fn add(&mut self, simd: S, bytes: S::Vector) {
        let indices = simd.window(bytes, self.first);
        self.bits[0] = simd.or(self.bits[0], simd.lookup(simd.repeat(WINDOW_BITS[0]), indices));
        self.bits[1] = simd.or(self.bits[1], simd.lookup(simd.repeat(WINDOW_BITS[1]), indices));
    }

    #[inline(always)]
    pub fn add_all(&mut self, simd: S, bytes: &[u8]) {
        for bytes in bytes.chunks_exact(S::BYTES) {
            self.add(simd, simd.load(bytes));
        }
    }

    /// A bit for each key of the window that has occurred.
    #[inline(always)]
    pub fn seen(&self, simd: S) -> u16 {
        simd.or_across(self.bits[0], self.bits[1])
    }
}

/// The bit of the key in this window that rows cannot hold, if it has that key.
#[inline(always)]
pub(super) fn hidden_bit(first_key: u16) -> u16 {
    u16::from(first_key as u8 | 15 == ELSEWHERE) << 15
}
