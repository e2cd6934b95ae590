//! Flags for several neighbouring positions at a time, straight from the runs and without vector intrinsics.

use std::cell::Cell;

use super::{Loaded, STEP, VALUES};
use crate::kernel::simd;
use crate::mex::block::{BLOCK, PAGE, SeenPage, prefetch, prefetch_following};
use crate::mex::runs::Runs;

/// The size of most L1 caches.
const CACHE_BYTES: usize = 32 << 10;

/// The most positions in one pass over the runs.
const WIDEST_PASS: usize = 2 * STEP;

/// How many runs ahead to prefetch.
const PREFETCH_DISTANCE: usize = 32;

thread_local! {
    /// Kept from call to call; only the part that values reach is ever backed by memory.
    static FLAGS: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Marks the values of `runs` that lie in `seen`: consecutive pages from `first_page` on.
#[inline(always)]
pub(in crate::mex) fn mark(runs: Runs, first_page: usize, seen: &mut [SeenPage]) {
    let mut flags = FLAGS.take();
    if flags.is_empty() {
        flags = vec![0; VALUES * WIDEST_PASS];
    }
    // Each pass reads the runs again, so passes are narrow only where the flags of wide ones would not fit in the cache.
    if seen.len() * PAGE * WIDEST_PASS <= CACHE_BYTES {
        mark_in_passes::<WIDEST_PASS, { WIDEST_PASS / 8 }>(runs, first_page, seen, &mut flags);
    } else {
        mark_in_passes::<STEP, { STEP / 8 }>(runs, first_page, seen, &mut flags);
    }
    FLAGS.set(flags);
}

/// Each pass takes `WIDTH` positions, which are `OCTETS` groups of eight.
#[inline(always)]
fn mark_in_passes<const WIDTH: usize, const OCTETS: usize>(
    runs: Runs,
    first_page: usize,
    seen: &mut [SeenPage],
    flags: &mut [u8],
) {
    let flags = flags.as_chunks_mut::<WIDTH>().0.first_chunk_mut().expect("every value has flags");
    let wanted = first_page * PAGE..(first_page + seen.len()) * PAGE;
    for pass in 0..BLOCK / WIDTH {
        flags[wanted.clone()].as_flattened_mut().fill(0);
        set_flags(runs, pass, flags);
        for (index, window) in flags[wanted.clone()].as_chunks().0.iter().enumerate() {
            let page = &mut seen[index / (PAGE / 64)][pass * WIDTH..][..WIDTH];
            for (words, bits) in page.iter_mut().zip(pack::<WIDTH, OCTETS>(window)) {
                words[index % (PAGE / 64)] |= bits;
            }
        }
    }
}

/// Sets `flags[option][p]` for each option of each position `p` of a pass.
#[inline(never)]
fn set_flags<const WIDTH: usize>(runs: Runs, pass: usize, flags: &mut [[u8; WIDTH]; VALUES]) {
    let passes = BLOCK / WIDTH;
    let steps = WIDTH / STEP;
    assert!(pass < passes);
    // The step after a run's last is the first of the next run. The list is padded, so the last run has a next one too.
    let load = |index: usize, step: usize| {
        let run = runs.get(index + step / steps);
        Loaded::new(&run.as_chunks().0[pass * steps + step % steps])
    };
    let mut loaded = load(0, 0);
    for index in 0..runs.len() {
        let later = runs.later::<1>(index + PREFETCH_DISTANCE).get(0);
        if pass == 0 {
            prefetch(later);
        } else {
            simd::prefetch(&later[pass * WIDTH + WIDTH - 1], true);
        }
        // Each pass also prefetches its share of what the next block will read.
        if index % passes == 0 {
            prefetch_following(runs.get((pass * runs.len() + index) / passes));
        }
        for step in 0..steps {
            let next = load(index, step + 1);
            for place in 0..STEP {
                flags[loaded.option(place)][step * STEP + place] = 1;
            }
            loaded = next;
        }
    }
}

/// Turns the flags of 64 values into a word for each position.
#[inline(always)]
fn pack<const WIDTH: usize, const OCTETS: usize>(window: &[[u8; WIDTH]; 64]) -> [u64; WIDTH] {
    // Byte `p` of `words[v][group]` becomes the flags of values `8v..8v + 8` at position `8 * group + p`.
    let mut words = [[0u64; OCTETS]; 8];
    for (words, rows) in words.iter_mut().zip(window.as_chunks::<8>().0) {
        for (bit, row) in rows.iter().enumerate() {
            for (word, bytes) in words.iter_mut().zip(row.as_chunks().0) {
                *word |= u64::from_le_bytes(*bytes) << bit;
            }
        }
    }
    // Transposing each group's 8×8 bytes leaves the word of position `8 * group + p` in `words[p][group]`.
    for (step, low_bytes) in [(4, 0x0000_0000_ffff_ffff), (2, 0x0000_ffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        for pair in words.chunks_exact_mut(2 * step) {
            let (upper, lower) = pair.split_at_mut(step);
            for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
                let swapped = (*upper >> (8 * step) ^ *lower) & low_bytes;
                *upper ^= swapped << (8 * step);
                *lower ^= swapped;
            }
        }
    }
    std::array::from_fn(|position| words[position % 8][position / 8])
}
