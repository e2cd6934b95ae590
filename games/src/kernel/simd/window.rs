//! The test for 16 values at a time that the searches of all games use.

use super::{Simd, WINDOW_BITS};

/// Collects which of the bytes below 16 occur in some vectors.
#[derive(Clone, Copy)]
pub(crate) struct Window<S: Simd> {
    simd: S,
    bits: [S::Vector; 2],
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Window { simd, bits: [simd.splat(0); 2] }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, bytes: S::Vector) {
        let (simd, indices) = (self.simd, self.simd.below_16(bytes));
        self.bits[0] = simd.or(self.bits[0], simd.lookup(simd.repeat(WINDOW_BITS[0]), indices));
        self.bits[1] = simd.or(self.bits[1], simd.lookup(simd.repeat(WINDOW_BITS[1]), indices));
    }

    /// A bit for each byte below 16 that has occurred.
    #[inline(always)]
    pub(crate) fn seen(&self) -> u16 {
        self.simd.or_across(self.bits[0], self.bits[1])
    }

    /// What two windows have [`seen`](Window::seen), from the lowest bits up.
    #[inline(always)]
    pub(crate) fn seen_by_two([a, b]: [Self; 2]) -> u32 {
        let simd = a.simd;
        let two = simd.or_of_words(simd.fold::<2>([simd.fold::<1>(a.bits), simd.fold::<1>(b.bits)]));
        (two | two >> 32) as u32
    }

    /// What four windows have [`seen`](Window::seen), from the lowest bits up.
    #[inline(always)]
    pub(crate) fn seen_by_four([a, b, c, d]: [Self; 4]) -> u64 {
        let simd = a.simd;
        let low = simd.fold::<2>([simd.fold::<1>(a.bits), simd.fold::<1>(b.bits)]);
        let high = simd.fold::<2>([simd.fold::<1>(c.bits), simd.fold::<1>(d.bits)]);
        simd.or_of_words(simd.fold::<4>([low, high]))
    }
}
