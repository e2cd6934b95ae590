//! Marking a range's seen-sets ahead of time, from the part of the table that is known.
//!
//! A pair costs several times as much here as in resolving: that reads only the runs near a search's origin, while this
//! must mark every value of each likely band. That bounds the gain from a second worker.

use std::ops::{ControlFlow, Range};

use super::block::{BLOCK, NOTHING_SEEN, PAGE, SeenPage, moves_up_to, page_of};
use super::marking::band_width;
use super::outline::STRETCH;
use super::sources::Sources;
use super::sweep::Sweep;
use super::{SearchCache, SearchStart};
use crate::Kernel;
use crate::recurrence::Purpose;
use crate::table::bits;
use crate::table::snapshot::Snapshot;

/// About how many runs are marked for one block between two checks for an interruption: some 50 µs of work.
const RUNS_AT_ONCE: usize = 2048;

/// The more bands there are, the more runs each skips, so the more moves it takes at once. But one band may hold nearly
/// all entries, so it takes at most this many moves for each of [`RUNS_AT_ONCE`].
const MOST_MOVES_FOR_A_RUN: usize = 8;

/// A block is skipped until it has this many new moves to mark, since a visit's overhead is about the cost of that
/// many.
const FEWEST_MOVES: usize = 8;

/// Runs sampled from the table to choose the width of a band.
const SAMPLES: usize = 64;

/// The percentage of runs that should stay within one band. Here no run is skipped, so wide bands cost little.
const WITHIN_BAND: usize = 95;

/// For a strip table, a band is marked ahead of time only if it occurs near the end of the known entries: within this
/// many times the distance from there to the range's end. A larger factor marks more bands that are never searched; a
/// smaller one leaves more work to `resolve`, which later ranges wait for.
const LOOKBACK_FACTOR: usize = 4;

/// What has been absorbed for each block of a range.
#[derive(Default)]
pub(super) struct Absorbed {
    blocks: Vec<AbsorbedBlock>,
}

/// The seen-sets of a block, page by page.
#[derive(Clone, Default)]
pub(super) struct AbsorbedBlock {
    pages: Vec<Option<Box<AbsorbedPage>>>,
}

#[derive(Clone)]
struct AbsorbedPage {
    /// How many moves are marked. They are the longest of those that are legal from the block's first position.
    moves: usize,
    seen: SeenPage,
}

impl AbsorbedBlock {
    /// How many moves are marked in all of these pages.
    pub(super) fn moves(&self, pages: Range<usize>) -> usize {
        pages.map(|page| self.page(page).map_or(0, |page| page.moves)).min().unwrap_or(0)
    }

    /// The marks for one page.
    #[inline(always)]
    pub(super) fn seen(&self, page: usize) -> &SeenPage {
        self.page(page).map_or(&NOTHING_SEEN, |page| &page.seen)
    }

    /// The marks of the 64 values from `first` on, as a function of the position.
    #[inline(always)]
    pub(super) fn words_from(&self, first: usize) -> impl Fn(usize) -> u64 {
        let [low, high] = [first, first + 64].map(|value| (self.seen(value / PAGE), value % PAGE / 64));
        move |position| bits::straddle(low.0[position][low.1], high.0[position][high.1], first as u32 % 64)
    }

    /// Copies the pages from `first_page` on into `seen`.
    pub(super) fn load(&self, first_page: usize, seen: &mut [SeenPage]) {
        for (page, seen) in (first_page..).zip(seen) {
            *seen = *self.seen(page);
        }
    }

    fn store(&mut self, first_page: usize, seen: &[SeenPage], moves: usize) {
        self.pages.resize(self.pages.len().max(first_page + seen.len()), None);
        for (page, seen) in self.pages[first_page..].iter_mut().zip(seen) {
            let page = page.get_or_insert_with(|| Box::new(AbsorbedPage { moves: 0, seen: NOTHING_SEEN }));
            page.moves = page.moves.max(moves);
            page.seen = *seen;
        }
    }

    fn page(&self, page: usize) -> Option<&AbsorbedPage> {
        self.pages.get(page)?.as_deref()
    }
}

impl Absorbed {
    pub(super) fn block(&self, index: usize) -> &AbsorbedBlock {
        static UNTOUCHED: AbsorbedBlock = AbsorbedBlock { pages: Vec::new() };
        self.blocks.get(index).unwrap_or(&UNTOUCHED)
    }

    /// Marks the runs that lie in the table's current entries. Returns `Break` if interrupted.
    pub(super) fn extend(
        &mut self,
        kernel: Kernel,
        table: Snapshot,
        origin: SearchStart,
        range: Range<usize>,
        interrupted: &dyn Fn() -> bool,
    ) -> ControlFlow<()> {
        let known = table.before(range.start as u64).values();
        let largest = table.largest();
        let pages = page_of(largest) + 1;
        let runs = known.as_chunks().0;
        let width = band_width(kernel, runs.iter().step_by(runs.len() / SAMPLES + 1), WITHIN_BAND);

        let mut bands: Vec<_> = (0..pages).step_by(width).map(|first| first..pages.min(first + width)).collect();
        if bands.len() > 1 {
            SearchCache::of(table).outline.cover(known, interrupted)?;
            if origin == SearchStart::Previous {
                let lately = known.len().saturating_sub(LOOKBACK_FACTOR * (range.end - known.len()) + BLOCK);
                let outline = SearchCache::of(table).outline.read();
                bands.retain(|band| band.clone().any(|page| outline.occurs_from(page, lately)));
            }
        }

        let mut pass = Pass {
            sources: Sources::new(known, &SearchCache::of(table).outline, largest, 0),
            known: known.len(),
            moves: table.moves(),
            sweep: Sweep::new(kernel, Purpose::Compute, table.moves()),
            interrupted,
        };
        let blocks = range.len().div_ceil(BLOCK);
        for first in (0..blocks).step_by(STRETCH) {
            let end = blocks.min(first + STRETCH);
            self.blocks.resize(self.blocks.len().max(end), AbsorbedBlock::default());
            for band in &bands {
                pass.absorb_stretch(range.start + first * BLOCK, &mut self.blocks[first..end], band.clone())?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// One pass over a range, with the table as it was when the pass began.
struct Pass<'a> {
    sources: Sources<'a>,
    known: usize,
    moves: &'a [u64],
    sweep: Sweep<'a>,
    interrupted: &'a dyn Fn() -> bool,
}

impl Pass<'_> {
    /// Marks one band for one stretch. Moves go in batches, longest first, and each batch is applied to every block
    /// while its runs are still in the cache.
    fn absorb_stretch(&mut self, start: usize, blocks: &mut [AbsorbedBlock], band: Range<usize>) -> ControlFlow<()> {
        if (self.interrupted)() {
            return ControlFlow::Break(());
        }
        let mut backlog: Vec<_> = (blocks.iter_mut().zip((start..).step_by(BLOCK)))
            .map(|(block, start)| {
                let unknown = moves_up_to(self.moves, start + BLOCK - 1 - self.known);
                let left = unknown..moves_up_to(self.moves, start) - block.moves(band.clone());
                (start, left, block)
            })
            .filter(|(_, left, _)| left.len() >= FEWEST_MOVES)
            .collect();
        let mut seen = vec![NOTHING_SEEN; band.len()];
        let bands = self.sources.pages().div_ceil(band.len());
        let moves_at_once = RUNS_AT_ONCE * bands.min(MOST_MOVES_FOR_A_RUN);

        while let Some(end) = backlog.iter().map(|(_, left, _)| left.end).max() {
            let first_move = backlog[0].1.start.max(end.saturating_sub(moves_at_once));
            self.sweep.begin_stretch(start, first_move);
            for (start, left, block) in backlog.iter_mut().filter(|(_, left, _)| left.end > first_move) {
                let batch = left.start.max(first_move)..left.end;
                left.end = batch.start;
                block.load(band.start, &mut seen);
                let marked = block.moves(band.clone()) + batch.len();
                self.sweep.mark(&self.sources, *start, batch, band.start, &mut seen);
                block.store(band.start, &seen, marked);
                if (self.interrupted)() {
                    return ControlFlow::Break(());
                }
            }
            backlog.retain(|(_, left, _)| !left.is_empty());
        }
        ControlFlow::Continue(())
    }
}
