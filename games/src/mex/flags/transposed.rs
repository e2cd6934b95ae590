//! Flags for one position at a time, from its row of [`WideRows`].

use std::cell::Cell;
use std::ops::Range;

use super::{Loaded, STEP, VALUES};
use crate::kernel::simd::{AlignedBytes, Simd};
use crate::mex::block::{BLOCK, PAGE, SeenPage, prefetch_following};
use crate::mex::rows::WideRows;
use crate::mex::runs::Runs;

#[derive(Default)]
struct Scratch {
    rows: WideRows,
    flags: AlignedBytes,
}

thread_local! {
    /// Kept from call to call, since each would otherwise map and zero new memory.
    static SCRATCH: Cell<Scratch> = Cell::default();
}

/// Marks the values of `runs` that lie in `seen`: consecutive pages from `first_page` on.
#[inline(always)]
pub(in crate::mex) fn mark<S: Simd>(simd: S, runs: Runs, first_page: usize, seen: &mut [SeenPage]) {
    let mut scratch = SCRATCH.take();
    let Scratch { rows, flags } = &mut scratch;
    rows.reset(runs.len(), 1);
    rows.append(simd, runs, 0);
    flags.reserve(VALUES);
    let flags = flags.bytes_mut().first_chunk_mut::<VALUES>().expect("that many are reserved");
    let wanted = first_page * PAGE..(first_page + seen.len()) * PAGE;
    flags[wanted.clone()].fill(0);
    for position in 0..BLOCK {
        let options = &rows.row(position)[..runs.len().next_multiple_of(STEP)];
        let prefetched = position * runs.len() / BLOCK..(position + 1) * runs.len() / BLOCK;
        set_flags(options, flags, runs, prefetched);
        for (page, flags) in seen.iter_mut().zip(flags[wanted.clone()].as_chunks_mut::<PAGE>().0) {
            for (word, flags) in page[position].iter_mut().zip(flags.as_chunks_mut().0) {
                *word |= take_bits(simd, flags);
            }
        }
    }
    SCRATCH.set(scratch);
}

/// Sets the flag of each option. Meanwhile it prefetches what follows some of the runs, for the next block.
#[inline(never)]
fn set_flags(options: &[u16], flags: &mut [u8; VALUES], runs: Runs, mut prefetched: Range<usize>) {
    let mut set = |loaded: Loaded| {
        for index in 0..STEP {
            flags[loaded.option(index)] = u8::MAX;
        }
    };
    let steps = options.as_chunks().0;
    let mut loaded = Loaded::new(&steps[0]);
    for steps in steps[1..].chunks(BLOCK / STEP) {
        if let Some(index) = prefetched.next() {
            prefetch_following(runs.get(index));
        }
        for step in steps {
            let next = Loaded::new(step);
            set(loaded);
            loaded = next;
        }
    }
    set(loaded);
}

/// Returns a bit for each flag, and clears them.
#[inline(always)]
fn take_bits<S: Simd>(simd: S, flags: &mut [u8; 64]) -> u64 {
    let mut bits = 0;
    for first in (0..64).step_by(S::BYTES) {
        bits |= simd.to_bits(simd.load(&flags[first..])) << first;
    }
    *flags = [0; 64];
    bits
}
