//! Marks seen-sets through an array of byte flags, with one store for each position and move.
//!
//! ```text
//! for each half of the block:
//!     clear the flags of the wanted pages
//!     for run in runs: for position in half: flags[run[position]][position] = 1
//!     pack the flags of the wanted pages into bits
//! ```
//!
//! There are flags for all 65,536 values, so the inner loop tests nothing: values of other pages leave flags that
//! nobody reads. The flags of a page are contiguous, which keeps them within a few TLB entries.

use std::cell::Cell;

use super::block::{BLOCK, PAGE, SeenPage, mark_one, prefetch};
use super::runs::Runs;

/// Positions flagged in one pass over the runs. More would push the flags of eight pages out of the L1 cache.
const WIDTH: usize = 32;

/// How many runs ahead to prefetch.
const PREFETCH_DISTANCE: usize = 16;

/// Below this many runs per page, setting bits one by one is cheaper than clearing and packing flags.
const FEW_RUNS: usize = 6;

const VALUES: usize = 1 << u16::BITS;

type Flags = [[u8; WIDTH]; VALUES];

thread_local! {
    /// Kept from range to range; only the part that values reach is ever backed by memory.
    static FLAGS: Cell<Vec<[u8; WIDTH]>> = const { Cell::new(Vec::new()) };
}

#[inline(always)]
pub(super) fn mark(runs: Runs, first_page: usize, seen: &mut [SeenPage]) {
    let mut flags = FLAGS.take();
    if flags.is_empty() {
        flags = vec![[0; WIDTH]; VALUES];
    }
    mark_with(&mut flags, runs, first_page, seen);
    FLAGS.set(flags);
}

#[inline(always)]
fn mark_with(flags: &mut [[u8; WIDTH]], runs: Runs, first_page: usize, seen: &mut [SeenPage]) {
    if runs.len() < FEW_RUNS * seen.len() {
        for index in 0..runs.len() {
            for (position, &value) in runs.get(index).iter().enumerate() {
                mark_one(value, position, first_page, seen);
            }
        }
        return;
    }
    let flags: &mut Flags = flags.try_into().expect("every value has flags");
    let wanted = first_page * PAGE..(first_page + seen.len()) * PAGE;
    for first in (0..BLOCK).step_by(WIDTH) {
        flags[wanted.clone()].as_flattened_mut().fill(0);
        for index in 0..runs.len() {
            prefetch(runs.get(index + PREFETCH_DISTANCE));
            for (position, &value) in runs.get(index)[first..first + WIDTH].iter().enumerate() {
                flags[usize::from(value)][position] = 1;
            }
        }
        for (index, window) in flags[wanted.clone()].as_chunks().0.iter().enumerate() {
            let page = &mut seen[index / (PAGE / 64)][first..first + WIDTH];
            for (words, bits) in page.iter_mut().zip(pack(window)) {
                words[index % (PAGE / 64)] |= bits;
            }
        }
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
