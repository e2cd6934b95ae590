//! Marking a page with byte shuffles, a vector of positions at a time.
//!
//! ```text
//! for each run:
//!     bytes = the entries' distances above the page's first value
//!     low, high = the bit of each byte within a window of 16 values
//!     for each window of the page:
//!         seen[window] |= (low, high) where the byte lies in that window
//! ```

use super::block::{BLOCK, PAGE, Run, SeenPage, prefetch};
use super::runs::Runs;
use crate::kernel::simd::{Simd, WINDOW_BITS};

/// The number of consecutive values whose bits one pair of table lookups gives.
const WINDOW: usize = 16;

/// Runs that are narrowed to bytes before any is marked. They fit in the L1 cache.
const BATCH: usize = 64;

/// Windows that are marked in one pass over a batch. Each takes two registers.
const WINDOWS_AT_ONCE: usize = 4;

/// Each pass prefetches one run of the next batch for this many of its own, so that loading and marking overlap.
const RUNS_PER_PREFETCH: usize = 2;

/// Marks the values of the runs that lie in page number `page`. No value of them in that page is above `largest`.
#[inline(always)]
pub(super) fn mark<S: Simd>(simd: S, runs: Runs, page: usize, largest: u16, seen: &mut SeenPage) {
    // The page starts one window above the byte 0, which stands for all smaller values.
    let base = ((page * PAGE) as u16).wrapping_sub(WINDOW as u16);
    let passes = (usize::from(largest).saturating_sub(page * PAGE) + 1).min(PAGE).div_ceil(WINDOWS_AT_ONCE * WINDOW);
    // Byte `i` of `marks[m]` has the bits of the page's values `8m..8m + 8`, for the position in byte `i` of a narrowed
    // run.
    let mut marks = [[0; BLOCK]; PAGE / 8];
    let mut narrowed = [[0; BLOCK]; BATCH];
    (0..runs.len().min(BATCH)).for_each(|index| prefetch(runs.get(index)));
    for first in (0..runs.len()).step_by(BATCH) {
        // The list is padded with repeats, which change nothing.
        let batch = &mut narrowed[..BATCH.min(runs.len() - first).next_multiple_of(RUNS_PER_PREFETCH)];
        for (index, bytes) in (first..).zip(&mut *batch) {
            let run = runs.get(index);
            for at in (0..BLOCK).step_by(S::BYTES) {
                simd.store(simd.narrow(&run[at..], &run[at + S::BYTES / 2..], base), &mut bytes[at..]);
            }
        }
        let mut ahead = (first + BATCH..runs.len().min(first + 2 * BATCH)).map(|index| runs.get(index));
        for (pass, marks) in marks.as_chunks_mut().0.iter_mut().enumerate().take(passes) {
            for at in (0..BLOCK).step_by(S::BYTES) {
                mark_windows(simd, batch, at, 1 + pass * WINDOWS_AT_ONCE, marks, &mut ahead);
            }
        }
        ahead.for_each(prefetch);
    }
    for place in 0..BLOCK {
        // `narrow` puts 8 positions from each half of a vector into each lane.
        let (vector, lane, half) = (place / S::BYTES, place % S::BYTES / 16, place % 16 / 8);
        let position = vector * S::BYTES + half * S::BYTES / 2 + lane * 8 + place % 8;
        for (word, marks) in seen[position].iter_mut().zip(marks.as_chunks::<8>().0) {
            *word |= marks.iter().rfold(0, |word, marks| word << 8 | u64::from(marks[place]));
        }
    }
}

/// Marks the windows from number `first_window` on, for the vector of each run that starts at byte `at`.
#[inline(always)]
fn mark_windows<'a, S: Simd>(
    simd: S,
    batch: &[[u8; BLOCK]],
    at: usize,
    first_window: usize,
    marks: &mut [[u8; BLOCK]; 2 * WINDOWS_AT_ONCE],
    ahead: &mut impl Iterator<Item = &'a Run>,
) {
    let mut sums = [simd.splat(0); 2 * WINDOWS_AT_ONCE];
    for runs in batch.as_chunks::<RUNS_PER_PREFETCH>().0 {
        if let Some(run) = ahead.next() {
            prefetch(run);
        }
        for run in runs {
            let bytes = simd.load(&run[at..]);
            let indices = simd.and(bytes, simd.splat(WINDOW as u8 - 1));
            let bits =
                [simd.lookup(simd.repeat(WINDOW_BITS[0]), indices), simd.lookup(simd.repeat(WINDOW_BITS[1]), indices)];
            let window_starts = simd.xor(bytes, indices);
            for (window, [low, high]) in (first_window..).zip(sums.as_chunks_mut().0) {
                let inside = simd.equal(window_starts, simd.splat((window * WINDOW) as u8));
                (*low, *high) = (simd.or(*low, simd.and(bits[0], inside)), simd.or(*high, simd.and(bits[1], inside)));
            }
        }
    }
    for (marks, sum) in marks.iter_mut().zip(sums) {
        simd.store(simd.or(simd.load(&marks[at..]), sum), &mut marks[at..]);
    }
}
