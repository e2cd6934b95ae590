//! The passes over one position's row, which tell which bytes it holds.

use super::tile_stride;
use crate::kernel::simd::{Simd, Window};
use crate::mex::block::{BLOCK, WINDOW};

/// The vectors that [`Row::most_of`] merges into one. More make the pass cheaper, but hide more bytes.
const MERGED: usize = 4;

/// The bytes in the shortest row that is worth merging. In a shorter one, too many values occur only once.
const SHORTEST_MERGED: usize = 1024;

/// The vectors read between two checks for whether [`Row::most_of`] has found all its bytes.
const BETWEEN_CHECKS: usize = 16 * MERGED;

/// The rows of a block.
#[derive(Clone, Copy)]
pub(in crate::mex) struct Tiles<'a, S> {
    simd: S,
    /// Invariant: it has `count` whole tiles.
    bytes: &'a [u8],
    count: usize,
}

impl<'a, S: Simd> Tiles<'a, S> {
    #[inline(always)]
    pub(super) fn new(simd: S, bytes: &'a [u8], count: usize) -> Self {
        Tiles { simd, bytes: &bytes[..count * tile_stride::<S>()], count }
    }

    #[inline(always)]
    pub(in crate::mex) fn row(self, position: usize) -> Row<'a, S> {
        Row { tiles: self, next: position % BLOCK * S::BYTES, left: self.count }
    }
}

/// A cursor over the vectors of one row.
pub(in crate::mex) struct Row<'a, S> {
    tiles: Tiles<'a, S>,
    /// Invariant: `next` is the index of a vector in the first of the last `left` tiles.
    next: usize,
    left: usize,
}

impl<S: Simd> Row<'_, S> {
    /// The next `N` vectors, if there are that many.
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Option<[S::Vector; N]> {
        self.left = self.left.checked_sub(N)?;
        let mut vectors = [self.tiles.simd.splat(0); N];
        for vector in &mut vectors {
            // SAFETY: the invariants keep this vector within the tiles.
            *vector = self.tiles.simd.load(unsafe { self.tiles.bytes.get_unchecked(self.next..self.next + S::BYTES) });
            self.next += tile_stride::<S>();
        }
        Some(vectors)
    }

    /// Bit `d`, for each `d` below 16, tells whether the row holds `byte ^ d`.
    #[inline(always)]
    pub(in crate::mex) fn around(mut self, byte: u8) -> u16 {
        let simd = self.tiles.simd;
        let (byte, mut window) = (simd.splat(byte), Window::new(simd));
        while let Some([a, b]) = self.take() {
            window.add(simd.xor(a, byte));
            window.add(simd.xor(b, byte));
        }
        if let Some([last]) = self.take() {
            window.add(simd.xor(last, byte));
        }
        window.seen()
    }

    /// Whether the row is so short that [`Row::all_of`] is faster than [`Row::most_of`] and the checks that it needs.
    #[inline(always)]
    pub(in crate::mex) fn is_short(&self) -> bool {
        self.left * S::BYTES < SHORTEST_MERGED
    }

    /// Bit `d`, for each `d` below 32, tells whether the row holds `first + d`.
    #[inline(always)]
    pub(in crate::mex) fn all_of(mut self, first: u8) -> u32 {
        let simd = self.tiles.simd;
        let (minus_first, mut windows) = (simd.splat(first.wrapping_neg()), TwoWindows([Window::new(simd); 2]));
        while self.merge_into::<1>(&mut windows, minus_first) {}
        windows.seen()
    }

    /// `known`, with bit `d` also set for most of the `d` below 32 for which the row holds `first + d`, and for no
    /// other.
    ///
    /// Few of a row's bytes are among those 32. So of several bytes, the one that is least above `first` is usually the
    /// only one that matters, and the others are dropped. That takes a third of the instructions of an exact pass.
    #[inline(always)]
    pub(in crate::mex) fn most_of(mut self, first: u8, known: u32) -> u32 {
        let simd = self.tiles.simd;
        let (minus_first, mut windows) = (simd.splat(first.wrapping_neg()), TwoWindows([Window::new(simd); 2]));
        while self.left >= 2 * BETWEEN_CHECKS {
            for _ in 0..BETWEEN_CHECKS / MERGED {
                self.merge_into::<MERGED>(&mut windows, minus_first);
            }
            if known | windows.seen() == u32::MAX {
                return u32::MAX;
            }
        }
        while self.merge_into::<MERGED>(&mut windows, minus_first) {}
        self.merge_into::<2>(&mut windows, minus_first);
        self.merge_into::<1>(&mut windows, minus_first);
        known | windows.seen()
    }

    /// Adds `shift` to the next `N` vectors, and adds their minimum to the windows. False if there are fewer.
    #[inline(always)]
    fn merge_into<const N: usize>(&mut self, TwoWindows([low, high]): &mut TwoWindows<S>, shift: S::Vector) -> bool {
        let Some(vectors) = self.take::<N>() else { return false };
        let simd = self.tiles.simd;
        let mut least = simd.add(vectors[0], shift);
        for &vector in &vectors[1..] {
            least = simd.min(least, simd.add(vector, shift));
        }
        low.add(least);
        high.add(simd.xor(least, simd.splat(WINDOW as u8)));
        true
    }

    /// Whether the row holds this byte.
    #[inline(always)]
    pub(in crate::mex) fn holds(mut self, byte: u8) -> bool {
        let simd = self.tiles.simd;
        let (byte, mut found) = (simd.splat(byte), simd.splat(0));
        while let Some(vectors) = self.take::<8>() {
            for vector in vectors {
                found = simd.or(found, simd.equal(vector, byte));
            }
            if simd.to_bits(found) != 0 {
                return true;
            }
        }
        while let Some([vector]) = self.take() {
            found = simd.or(found, simd.equal(vector, byte));
        }
        simd.to_bits(found) != 0
    }
}

/// The bytes below 16, and those from 16 to 31.
struct TwoWindows<S: Simd>([Window<S>; 2]);

impl<S: Simd> TwoWindows<S> {
    #[inline(always)]
    fn seen(&self) -> u32 {
        u32::from(self.0[0].seen()) | u32::from(self.0[1].seen()) << WINDOW
    }
}
