//! Flags for [`WIDTH`] neighbouring positions at a time, straight from the runs and without vector intrinsics.

use std::cell::Cell;

use super::{Loaded, STEP, VALUES};
use crate::kernel::simd;
use crate::mex::block::{BLOCK, PAGE, SeenPage, prefetch, prefetch_following};
use crate::mex::runs::Runs;

/// The positions of one pass over the runs. With more, the flags of 16 pages would not fit in an L1 cache of 32 KB.
const WIDTH: usize = STEP;

const PASSES: usize = BLOCK / WIDTH;

/// How many runs ahead to prefetch.
const PREFETCH_DISTANCE: usize = 32;

/// For each value, a flag for each position of a pass.
type Flags = [[u8; WIDTH]; VALUES];

thread_local! {
    /// Kept from call to call; only the part that values reach is ever backed by memory.
    static FLAGS: Cell<Vec<[u8; WIDTH]>> = const { Cell::new(Vec::new()) };
}

/// Marks the values of `runs` that lie in `seen`: consecutive pages from `first_page` on.
#[inline(always)]
pub(in crate::mex) fn mark(runs: Runs, first_page: usize, seen: &mut [SeenPage]) {
    let mut memory = FLAGS.take();
    if memory.is_empty() {
        memory = vec![[0; WIDTH]; VALUES];
    }
    let flags: &mut Flags = memory.first_chunk_mut().expect("every value has flags");
    let wanted = first_page * PAGE..(first_page + seen.len()) * PAGE;
    for pass in 0..PASSES {
        flags[wanted.clone()].as_flattened_mut().fill(0);
        set_flags(runs, pass, flags);
        for (index, window) in flags[wanted.clone()].as_chunks().0.iter().enumerate() {
            let page = &mut seen[index / (PAGE / 64)][pass * WIDTH..][..WIDTH];
            for (words, bits) in page.iter_mut().zip(pack(window)) {
                words[index % (PAGE / 64)] |= bits;
            }
        }
    }
    FLAGS.set(memory);
}

/// Sets the flag of each option of each position of a pass.
#[inline(never)]
fn set_flags(runs: Runs, pass: usize, flags: &mut Flags) {
    let load = |index: usize| Loaded::new(&runs.get(index).as_chunks().0[pass]);
    let mut loaded = load(0);
    for index in 0..runs.len() {
        let later = runs.later::<1>(index + PREFETCH_DISTANCE).get(0);
        if pass == 0 {
            prefetch(later);
        } else {
            simd::prefetch(&later[pass * WIDTH + WIDTH - 1], true);
        }
        // Each pass also prefetches its share of what the next block will read.
        if index % PASSES == 0 {
            prefetch_following(runs.get((pass * runs.len() + index) / PASSES));
        }
        // The list is padded, so the last run has a next one too.
        let next = load(index + 1);
        for position in 0..WIDTH {
            flags[loaded.option(position)][position] = 1;
        }
        loaded = next;
    }
}

/// Turns the flags of 64 values into a word for each position.
#[inline(always)]
fn pack(window: &[[u8; WIDTH]; 64]) -> [u64; WIDTH] {
    // Byte `p` of `words[v][group]` becomes the flags of values `8v..8v + 8` at position `8 * group + p`.
    let mut words = [[0u64; WIDTH / 8]; 8];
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
