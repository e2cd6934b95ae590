//! Choosing the runs that a block must read for some pages of values.

use std::ops::Range;

use super::block::{BLOCK, SeenPage};
use super::marking::mark;
use super::outline::STRETCH;
use super::runs::{RunList, Runs};
use super::sources::Sources;
use crate::Kernel;

/// The number of runs listed per batch. More would amortise a kernel's set-up better, but crowd the L1 cache.
pub(super) const BATCH: usize = 4096;

/// Lists the runs that the blocks of one stretch must read, and marks their values in seen-sets.
pub(super) struct Sweep<'a> {
    kernel: Kernel,
    moves: &'a [u64],
    /// The index of the shortest move that blocks of the stretch may ask for. Moves are grouped in 64s from here.
    first_move: usize,
    stretch_start: usize,
    /// Indexed by a band's first page: the band's width, and a mask for each group of 64 moves and each block. A bit is
    /// set if that move's run may hold a value of the band.
    selections: Vec<(usize, Vec<[u64; STRETCH]>)>,
    list: RunList,
}

/// The moves of one block whose runs have not been listed yet.
pub(super) struct Batches<'a> {
    /// As [`Sources::split`] gives them.
    parts: [(&'a [u16], usize, Range<usize>); 2],
    /// The first page of the band, unless every run is wanted.
    band: Option<usize>,
    block: usize,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(kernel: Kernel, moves: &'a [u64]) -> Self {
        let list = RunList::new(moves.len().min(BATCH));
        Self { kernel, moves, first_move: 0, stretch_start: 0, selections: Vec::new(), list }
    }

    pub(super) fn begin_stretch(&mut self, start: usize, first_move: usize) {
        (self.stretch_start, self.first_move) = (start, first_move);
        self.selections.clear();
    }

    /// Marks `moves` for the block at `start` in `seen`, which holds consecutive pages from `first_page` on.
    #[inline(always)]
    pub(super) fn mark(
        &mut self,
        sources: &Sources,
        start: usize,
        moves: Range<usize>,
        first_page: usize,
        seen: &mut [SeenPage],
    ) {
        let band = Some(first_page..first_page + seen.len()).filter(|band| band.len() < sources.pages());
        let (kernel, mut batches) = (self.kernel, self.batches(sources, start, moves, band));
        while let Some(runs) = self.next_batch(&mut batches) {
            mark(kernel, runs, first_page, sources.largest(), seen);
        }
    }

    /// Prepares to list the runs of `moves` for the block at `start`: those that may reach a band of pages, or all.
    #[inline(always)]
    pub(super) fn batches<'s>(
        &mut self,
        sources: &'s Sources,
        start: usize,
        moves: Range<usize>,
        band: Option<Range<usize>>,
    ) -> Batches<'s> {
        if let Some(band) = band.clone() {
            self.select(sources, band, (moves.end - self.first_move).div_ceil(64));
        }
        let block = (start - self.stretch_start) / BLOCK;
        Batches { parts: sources.split(start, self.moves, moves), band: band.map(|band| band.start), block }
    }

    /// The next batch of runs, never empty. Only the last batch of each of the two parts has fewer than [`BATCH`] runs.
    #[inline(always)]
    pub(super) fn next_batch<'s, 'b: 's>(&'s mut self, batches: &mut Batches<'b>) -> Option<Runs<'s>> {
        for (entries, start, moves) in &mut batches.parts {
            while moves.start < moves.end && self.list.len() < BATCH {
                let group = (moves.start - self.first_move) / 64;
                let first = self.first_move + 64 * group;
                let asked = !0 << (moves.start - first) & !0 >> (first + 64).saturating_sub(moves.end);
                let reaching = batches.band.map_or(!0, |page| self.selections[page].1[group][batches.block]);
                // SAFETY: a table's moves are sorted.
                unsafe { self.list.add(*start, &self.moves[first..], asked & reaching) };
                moves.start = first + 64;
            }
            if self.list.len() > 0 {
                return self.list.take(entries);
            }
        }
        None
    }

    /// See [`RunList::prefetch_following`]. The last list of a block has its longest moves, which lead into the table.
    #[inline(always)]
    pub(super) fn prefetch_following(&mut self, sources: &Sources, shares: usize) {
        self.list.prefetch_following(sources.table(), shares);
    }

    /// Extends the band's masks in `selections` to cover `groups` groups of moves.
    #[inline(always)]
    fn select(&mut self, sources: &Sources, band: Range<usize>, groups: usize) {
        if self.selections.len() <= band.start {
            self.selections.resize(band.start + 1, (0, Vec::new()));
        }
        let (width, selection) = &mut self.selections[band.start];
        if std::mem::replace(width, band.len()) != band.len() {
            selection.clear();
        }
        let selected = selection.len();
        if selected < groups {
            selection.resize(groups, [0; STRETCH]);
            let (moves, added) = (&self.moves[self.first_move + 64 * selected..], &mut selection[selected..]);
            sources.blocks_reaching(band, self.stretch_start, moves, added.as_flattened_mut());
            for group in added {
                transpose(group);
            }
        }
    }
}

/// Transposes a 64×64 bit matrix, by swapping ever smaller off-diagonal squares.
#[inline(always)]
fn transpose(rows: &mut [u64; 64]) {
    #[inline(always)]
    fn swap<const SIDE: usize>(rows: &mut [u64; 64]) {
        let low_bits = u64::MAX / ((1 << SIDE) + 1);
        for pair in rows.chunks_exact_mut(2 * SIDE) {
            let (upper, lower) = pair.split_at_mut(SIDE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> SIDE ^ *lower) & low_bits;
                *upper ^= swapped << SIDE;
                *lower ^= swapped;
            }
        }
    }
    swap::<32>(rows);
    swap::<16>(rows);
    swap::<8>(rows);
    swap::<4>(rows);
    swap::<2>(rows);
    swap::<1>(rows);
}
