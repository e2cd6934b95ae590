//! The passes over one position's row, which tell which bytes it holds.

use crate::kernel::simd::{Simd, Window};

/// A cursor over the vectors of one row of bytes.
pub(in crate::mex) struct Row<'a, S> {
    simd: S,
    bytes: &'a [u8],
    /// The bytes from one vector to the next.
    stride: usize,
    /// Invariant: `bytes` has a vector at `next`, and at each of the `left - 1` strides after it.
    next: usize,
    left: usize,
}

impl<'a, S: Simd> Row<'a, S> {
    /// The row that consists of all whole vectors of `bytes`.
    #[inline(always)]
    pub fn new(simd: S, bytes: &'a [u8]) -> Self {
        Row::strided(simd, bytes, 0, S::BYTES, bytes.len() / S::BYTES)
    }

    /// The row that has the vector with this index from each of the first `count` strides of `bytes`.
    #[inline(always)]
    pub(super) fn strided(simd: S, bytes: &'a [u8], index: usize, stride: usize, count: usize) -> Self {
        assert!(index < stride / S::BYTES);
        Row { simd, bytes: &bytes[..count * stride], stride, next: index * S::BYTES, left: count }
    }

    /// The next `N` vectors, if there are that many.
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Option<[S::Vector; N]> {
        self.left = self.left.checked_sub(N)?;
        let mut vectors = [self.simd.splat(0); N];
        for vector in &mut vectors {
            // SAFETY: the invariant keeps this vector within the bytes.
            *vector = self.simd.load(unsafe { self.bytes.get_unchecked(self.next..self.next + S::BYTES) });
            self.next += self.stride;
        }
        Some(vectors)
    }

    /// Bit `d`, for each `d` below 16, tells whether the row holds the byte `d`.
    #[inline(always)]
    pub fn smallest(mut self) -> u16 {
        let mut window = Window::new(self.simd);
        while let Some([vector]) = self.take() {
            window.add(vector);
        }
        window.seen()
    }

    /// Bit `d`, for each `d` below 32, tells whether the row holds `first + d`.
    #[inline(always)]
    pub fn all_of(mut self, first: u8) -> u32 {
        let simd = self.simd;
        let (minus_first, mut windows) = (simd.splat(first.wrapping_neg()), [Window::new(simd); 2]);
        while self.add_to::<4>(&mut windows, minus_first) {}
        self.add_to::<2>(&mut windows, minus_first);
        self.add_to::<1>(&mut windows, minus_first);
        Window::seen_by_two(windows)
    }

    /// Adds the next `N` vectors to the windows. False if there are fewer.
    #[inline(always)]
    fn add_to<const N: usize>(&mut self, [low, high]: &mut [Window<S>; 2], minus_first: S::Vector) -> bool {
        let Some(vectors) = self.take::<N>() else { return false };
        let simd = self.simd;
        for vector in vectors {
            let distances = simd.add(vector, minus_first);
            low.add(distances);
            high.add(simd.xor(distances, simd.splat(0x10)));
        }
        true
    }

    /// Bit `d`, for `d` below 64, is set for most of the `d` for which the row holds `first + d`, and for no other.
    ///
    /// Of each `MERGED` bytes, it keeps only the nearest above the middle of those 64 values, and the nearest below. A
    /// byte is overlooked if another of them lies between it and the middle. Merging four takes a third of the
    /// instructions of an exact pass.
    #[inline(always)]
    pub fn most_of<const MERGED: usize>(mut self, first: u8) -> u64 {
        let simd = self.simd;
        let (minus_middle, mut windows) = (simd.splat(first.wrapping_add(32).wrapping_neg()), [Window::new(simd); 4]);
        while self.merge_into::<MERGED>(&mut windows, minus_middle) {}
        if MERGED > 4 {
            self.merge_into::<4>(&mut windows, minus_middle);
        }
        if MERGED > 2 {
            self.merge_into::<2>(&mut windows, minus_middle);
        }
        self.merge_into::<1>(&mut windows, minus_middle);
        Window::seen_by_four(windows)
    }

    /// Merges the next `N` vectors, and adds them to the windows. False if there are fewer.
    #[inline(always)]
    fn merge_into<const N: usize>(&mut self, windows: &mut [Window<S>; 4], minus_middle: S::Vector) -> bool {
        let Some(vectors) = self.take::<N>() else { return false };
        let simd = self.simd;
        // Distances wrap around, so the largest is that of the nearest byte below the middle.
        let mut above = simd.add(vectors[0], minus_middle);
        let mut below = above;
        for &vector in &vectors[1..] {
            let distances = simd.add(vector, minus_middle);
            (above, below) = (simd.min(above, distances), simd.max(below, distances));
        }
        windows[0].add(simd.xor(below, simd.splat(0xe0)));
        windows[1].add(simd.xor(below, simd.splat(0xf0)));
        windows[2].add(above);
        windows[3].add(simd.xor(above, simd.splat(0x10)));
        true
    }

    /// Whether the row holds this byte.
    #[inline(always)]
    pub fn holds(mut self, byte: u8) -> bool {
        let simd = self.simd;
        let (byte, mut found) = (simd.splat(byte), [simd.splat(0); 4]);
        while let Some(vectors) = self.take::<4>() {
            for (found, vector) in found.iter_mut().zip(vectors) {
                *found = simd.or(*found, simd.equal(vector, byte));
            }
        }
        let mut found = simd.or(simd.or(found[0], found[1]), simd.or(found[2], found[3]));
        while let Some([vector]) = self.take() {
            found = simd.or(found, simd.equal(vector, byte));
        }
        simd.to_bits(found) != 0
    }
}
