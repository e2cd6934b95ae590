//! Turns a few runs into a part of each position's row. Loads and the caches bound its speed.

use crate::kernel::simd::{LANE, Simd, WIDEST};
use crate::mex::runs::RunGroup;

/// The entries in a lane. Whole entries are transposed in squares with this side.
pub(super) const SIDE: usize = LANE / 2;

/// What runs consist of: the entries themselves, or the bytes of a copy.
pub(in crate::mex) trait Entry: Copy {
    /// How many consecutive positions [`Entry::row_bytes`] puts side by side in a lane.
    const ADJACENT: usize;

    /// The bytes for a vector of positions, in the rows of the span that starts after `below_span`.
    fn row_bytes<S: Simd>(simd: S, entries: &[Self], below_span: u16) -> S::Vector;
}

impl Entry for u8 {
    const ADJACENT: usize = LANE;

    #[inline(always)]
    fn row_bytes<S: Simd>(simd: S, entries: &[u8], _: u16) -> S::Vector {
        simd.load(entries)
    }
}

impl Entry for u16 {
    const ADJACENT: usize = LANE / 2;

    /// Clamps the entries to the 256 values from `below_span` on, and keeps their low bytes.
    #[inline(always)]
    fn row_bytes<S: Simd>(simd: S, entries: &[u16], below_span: u16) -> S::Vector {
        simd.add(simd.narrow(entries, &entries[S::BYTES / 2..], below_span), simd.splat(below_span as u8))
    }
}

/// Writes the runs' bytes for the vector of positions from `first` on. Those of position `first + p` go to the lane at
/// `rows[p * S::BYTES]`.
#[inline(always)]
pub(super) fn transpose_to_bytes<S: Simd, T: Entry>(
    simd: S,
    runs: RunGroup<LANE, T>,
    first: usize,
    below_span: u16,
    rows: &mut [u8],
) {
    let [mut fronts, mut backs] = [[simd.splat(0); 8]; 2];
    for (pair, (front, back)) in fronts.iter_mut().zip(&mut backs).enumerate() {
        let even = T::row_bytes(simd, &runs.get(2 * pair)[first..first + S::BYTES], below_span);
        let odd = T::row_bytes(simd, &runs.get(2 * pair + 1)[first..first + S::BYTES], below_span);
        [*front, *back] = simd.interleave::<1>(even, odd);
    }
    let rows = rows[..(S::BYTES - 1) * S::BYTES + LANE].as_mut_ptr();
    // The first position in the second half of the first lane.
    let second_half = if T::ADJACENT == LANE { LANE / 2 } else { S::BYTES / 2 };
    for (first_position, pairs) in [(0, fronts), (second_half, backs)] {
        for (position, vector) in (first_position..).zip(transpose_pairs(simd, pairs)) {
            // SAFETY: lane `l` holds position `position + l * T::ADJACENT`. That is below `S::BYTES`, and the slice
            // above has a lane for each such position.
            unsafe { simd.store_lanes(vector, rows.add(position * S::BYTES), T::ADJACENT * S::BYTES) };
        }
    }
}

/// For each of the [`SIDE`] positions from `square * SIDE` on, a vector of its entries in the runs from `first_run` on.
#[inline(always)]
pub(super) fn transpose_to_entries<S: Simd, const N: usize>(
    simd: S,
    runs: RunGroup<N>,
    first_run: usize,
    square: usize,
) -> [S::Vector; SIDE] {
    let mut vectors = [simd.splat(0); SIDE];
    for (run, vector) in (first_run..).zip(&mut vectors) {
        // Narrower vectors leave out the later lanes, which may then lie past the group.
        let lanes: [_; WIDEST / LANE] =
            std::array::from_fn(|lane| &runs.get((run + lane * SIDE) % N).as_chunks().0[square]);
        *vector = simd.load_lanes(&lanes);
    }
    transpose_pairs(simd, vectors)
}

/// In each lane, transposes a square of 8 by 8 pairs of bytes.
#[inline(always)]
fn transpose_pairs<S: Simd>(simd: S, [a, b, c, d, e, f, g, h]: [S::Vector; 8]) -> [S::Vector; 8] {
    let ([a, b], [c, d]) = (simd.interleave::<2>(a, b), simd.interleave::<2>(c, d));
    let ([e, f], [g, h]) = (simd.interleave::<2>(e, f), simd.interleave::<2>(g, h));
    let ([a, c], [b, d]) = (simd.interleave::<4>(a, c), simd.interleave::<4>(b, d));
    let ([e, g], [f, h]) = (simd.interleave::<4>(e, g), simd.interleave::<4>(f, h));
    let ([p0, p1], [p2, p3]) = (simd.interleave::<8>(a, e), simd.interleave::<8>(c, g));
    let ([p4, p5], [p6, p7]) = (simd.interleave::<8>(b, f), simd.interleave::<8>(d, h));
    [p0, p1, p2, p3, p4, p5, p6, p7]
}
