//! The vector kernels, which look for a heap's options 16 values at a time.
//!
//! ```text
//! guess:  for each window of common values, ascending:
//!             scan the splits that have a rare part; the first value that none has is the guess
//! prove:  for each window of rare values below the guess:
//!             scan all splits, until each value has a witness; a value that has none is the heap's instead
//! ```
//!
//! In a dense game every value counts as rare, so there is only the second step.

mod pairings;
mod planes;
mod splits;

use std::ops::Range;

use super::census::Census;
use super::history::History;
use super::mask::Mask;
use super::{Code, scalar};
use crate::kernel::simd::{Routine, Simd};
use pairings::Pairings;
use splits::{CHUNK, Splits};

/// The smallest heap that a sweep can do. Below it, a chunk of splits would reach past the heap.
pub(super) const FIRST_HEAP: usize = 2 * CHUNK + 128;

const WINDOW: usize = 16;
/// How many chunks of splits go through rows in a sparse game, where few witnesses lie deeper.
const SPARSE_DEPTH: usize = 64;
/// The longest row of splits in a dense game, in chunks. It bounds the memory.
const LONGEST_ROW: usize = 1 << 14;
/// The keys of this many earlier heaps at most are prepared for pairings. Those of smaller heaps are made when needed.
const LONGEST_REACH: usize = 1 << 20;
/// Absorbing a heap stops once this many values have no witness among the known splits. With fewer, the splits that
/// are not known yet would often rule all of them out.
const SURVIVORS: u32 = 3;

/// What is known of a heap of a dense game before the table has reached it.
pub(super) struct Absorbed {
    /// The splits from this chunk on have been searched.
    first_chunk: usize,
    /// For each of the first windows, the values that none of those splits has.
    missing: Vec<u16>,
}

pub(super) enum Step<'a> {
    /// Append the heaps' values. Each of the first heaps may have been absorbed.
    Solve(&'a [Absorbed]),
    /// Append each heap's least common value that is no option.
    Guess,
    /// Find a witness for each rare value below the guesses that the history holds.
    Prove,
    /// Search the splits that have both parts in the history, unless the closure asks to stop.
    Absorb(&'a mut Vec<Absorbed>, &'a dyn Fn() -> bool),
}

/// One step for each of some heaps. It returns the first heap that it could not do, or else the end.
pub(super) struct Sweep<'a> {
    pub code: Code,
    pub census: &'a Census,
    pub history: History<'a>,
    pub heaps: Range<usize>,
    pub step: Step<'a>,
}

impl Routine for Sweep<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> usize {
        let Sweep { code, census, history, heaps, step } = self;
        let mut search = Search::new(code, census, history, &heaps, matches!(step, Step::Solve(_) | Step::Guess));
        let (mask, mut heap) = (search.mask, heaps.start);
        match step {
            Step::Guess => {
                while heap < heaps.end
                    && let Some(key) = search.guess(simd, heap)
                {
                    search.push(key);
                    heap += 1;
                }
            }
            Step::Prove => {
                while heap < heaps.end
                    && search
                        .least_missing_rare(simd, heap, mask.others_below(search.history.get(heap)), None)
                        .is_none()
                {
                    heap += 1;
                }
            }
            Step::Solve(absorbed) => {
                while heap < heaps.end {
                    let (guess, below, absorbed) = if census.mask.is_some() {
                        let guess = search.guess(simd, heap);
                        (guess, guess.map_or(1 << 15, |key| mask.others_below(mask.value(key))), None)
                    } else {
                        (None, 1 << 16, absorbed.get(heap - heaps.start))
                    };
                    let rare = search.least_missing_rare(simd, heap, below, absorbed);
                    let Some(key) = rare.or(guess) else { break };
                    search.push(key);
                    if rare.is_some() && census.mask.is_some() {
                        search.pairings.add_rare(heap, key);
                    }
                    heap += 1;
                }
            }
            Step::Absorb(absorbed, interrupted) => {
                while heap < heaps.end
                    && !interrupted()
                    && let Some(next) = search.absorb(simd, heap)
                {
                    absorbed.push(next);
                    heap += 1;
                }
            }
        }
        heap
    }

    /// The portable kernel does nothing ahead of the table.
    fn run_portable(mut self) -> usize {
        let Step::Solve(_) = self.step else { return self.heaps.start };
        scalar::solve(self.code, self.census, &mut self.history, self.heaps.end);
        self.history.len()
    }
}

struct Search<'a> {
    mask: Mask,
    history: History<'a>,
    plain_takes: Vec<usize>,
    splits: Splits,
    pairings: Pairings,
}

impl<'a> Search<'a> {
    #[inline(always)]
    fn new(code: Code, census: &Census, history: History<'a>, heaps: &Range<usize>, will_guess: bool) -> Search<'a> {
        let (mask, rares) =
            (census.mask.unwrap_or_default(), if will_guess { census.rares_below(heaps.start) } else { &[] });
        let depth =
            if census.mask.is_some() { SPARSE_DEPTH } else { LONGEST_ROW / code.splitting_takes().count().max(1) };
        let reach = rares.iter().rfind(|&&rare| rare < LONGEST_REACH).map_or(0, |rare| rare + code.longest_take());
        let mut pairings = Pairings::new(code, mask);
        rares.iter().for_each(|&rare| pairings.add_rare(rare, mask.key(history.get(rare))));
        let splits = Splits::new(code, mask, &history, heaps, depth, reach);
        Search { mask, history, plain_takes: code.plain_takes().collect(), splits, pairings }
    }

    #[inline(always)]
    fn push(&mut self, key: u16) {
        self.history.later.push(self.mask.value(key));
        self.splits.recent.push(key);
    }

    /// The keys of a window that no move without a split leads to.
    #[inline(always)]
    fn not_plain(&self, heap: usize, first_key: u16) -> u16 {
        let (recent, mut keys) = (&self.splits.recent, u16::MAX);
        for at in self.plain_takes.iter().map(|take| heap - take - self.splits.first_recent) {
            let offset = u16::from_le_bytes([recent.low[at], recent.high[at]]).wrapping_sub(first_key);
            keys &= !(1_u32 << offset.min(WINDOW as u16)) as u16;
        }
        keys
    }

    /// The key of the least common value that is no option.
    #[inline(always)]
    fn guess<S: Simd>(&mut self, simd: S, heap: usize) -> Option<u16> {
        self.pairings.advance::<S>(heap, self.splits.first_recent);
        for window in 0..(1 << 15) / WINDOW {
            let first_key = (self.mask.rare_class(heap) ^ 1 << 15) + (window * WINDOW) as u16;
            let wanted = self.not_plain(heap, first_key);
            let missing = self.pairings.missing(simd, (&self.history, &self.splits), heap, first_key, wanted);
            if missing != 0 {
                return Some(first_key + missing.trailing_zeros() as u16);
            }
        }
        None
    }

    /// The key of the least of the first `count` rare values that is no option.
    #[inline(always)]
    fn least_missing_rare<S: Simd>(
        &mut self,
        simd: S,
        heap: usize,
        count: usize,
        absorbed: Option<&Absorbed>,
    ) -> Option<u16> {
        for window in 0..count.div_ceil(WINDOW) {
            let first_key = self.mask.rare_class(heap) + (window * WINDOW) as u16;
            let counted = u16::MAX >> ((window + 1) * WINDOW).saturating_sub(count);
            let known = absorbed.and_then(|absorbed| Some((*absorbed.missing.get(window)?, absorbed.first_chunk)));
            let (unseen, chunks) = known.unwrap_or((u16::MAX, self.splits.chunks_of(heap)));
            let wanted = counted & unseen & self.not_plain(heap, first_key);
            let missing = self.splits.missing(simd, &self.history, heap, 0..chunks, first_key, wanted);
            if missing != 0 {
                return Some(first_key + missing.trailing_zeros() as u16);
            }
        }
        None
    }

    /// Searches the known splits of a heap that lies beyond the history. `None` if too few are known to be of use.
    #[inline(always)]
    fn absorb<S: Simd>(&mut self, simd: S, heap: usize) -> Option<Absorbed> {
        let chunks = (heap - self.history.len()).div_ceil(CHUNK)..self.splits.chunks_of(heap);
        if 2 * chunks.start >= chunks.end || chunks.end * CHUNK >= self.history.len() {
            return None;
        }
        let (mut absorbed, mut survivors) = (Absorbed { first_chunk: chunks.start, missing: Vec::new() }, 0);
        for first_key in (0..=u16::MAX).step_by(WINDOW) {
            let missing = self.splits.missing(simd, &self.history, heap, chunks.clone(), first_key, u16::MAX);
            absorbed.missing.push(missing);
            survivors += missing.count_ones();
            if survivors >= SURVIVORS {
                break;
            }
        }
        Some(absorbed)
    }
}
