//! Choosing the runs that a block must read for some pages of values.

use std::ops::Range;

use super::block::{BLOCK, SeenPage, moves_up_to};
use super::marking::mark;
use super::outline::STRETCH;
use super::runs::{RunList, Runs};
use super::sources::Sources;
use crate::Kernel;
use crate::recurrence::Purpose;

/// The number of runs listed per batch. More would amortise a kernel's set-up better, but crowd the caches.
pub(super) const BATCH: usize = 2048;

/// Lists the runs that the blocks of one stretch must read, and marks their values in seen-sets.
pub(super) struct Sweep<'a> {
    kernel: Kernel,
    purpose: Purpose,
    moves: &'a [u64],
    /// The index of the shortest move that blocks of the stretch may ask for. Moves are grouped in 64s from here.
    first_move: usize,
    stretch_start: usize,
    /// Indexed by a band's first page: the band's width, and the runs that may hold a value of the band.
    reaching: Vec<(usize, Selection)>,
    list: RunList,
}

/// Some runs of a stretch: a mask for each group of 64 moves and each block, with a bit for each move.
type Selection = Vec<[u64; STRETCH]>;

/// Moves of one block whose runs have not been listed yet, and the entries that those runs lie in.
pub(super) struct Unlisted<'a, T> {
    entries: &'a [T],
    /// The block's first position, as an index into `entries`.
    start: usize,
    moves: Range<usize>,
    /// The first page of the band that the runs must be able to reach, or `None` if all are wanted.
    band: Option<usize>,
    /// The block's index in the stretch.
    block: usize,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(kernel: Kernel, purpose: Purpose, moves: &'a [u64]) -> Self {
        let list = RunList::new(moves.len().min(BATCH));
        Self { kernel, purpose, moves, first_move: 0, stretch_start: 0, reaching: Vec::new(), list }
    }

    pub(super) fn begin_stretch(&mut self, start: usize, first_move: usize) {
        (self.stretch_start, self.first_move) = (start, first_move);
        self.reaching.iter_mut().for_each(|(_, selection)| selection.clear());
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
        let Sweep { kernel, purpose, .. } = *self;
        for mut unlisted in self.unlisted(sources, start, moves, first_page..first_page + seen.len()) {
            while let Some(runs) = self.next_batch(&mut unlisted) {
                mark(kernel, purpose, runs, first_page, sources.largest(), seen);
            }
        }
    }

    /// Prepares to list the runs of `moves` for the block at `start`: those that may reach a band of pages.
    /// The first part lies in the range's own entries, and the second in the table.
    #[inline(always)]
    pub(super) fn unlisted<'s>(
        &mut self,
        sources: &'s Sources,
        start: usize,
        moves: Range<usize>,
        band: Range<usize>,
    ) -> [Unlisted<'s, u16>; 2] {
        let band = if band.len() < sources.pages() {
            self.select(sources, band.clone(), moves.end);
            Some(band.start)
        } else {
            None
        };
        let block = (start - self.stretch_start) / BLOCK;
        let parts = sources.split(start, self.moves, moves);
        parts.map(|(entries, start, moves)| Unlisted { entries, start, moves, band, block })
    }

    /// Extends a band's selection over the moves before the index `end`.
    #[inline(always)]
    fn select(&mut self, sources: &Sources, band: Range<usize>, end: usize) {
        if self.reaching.len() <= band.start {
            self.reaching.resize(band.start + 1, (0, Vec::new()));
        }
        let (width, selection) = &mut self.reaching[band.start];
        if std::mem::replace(width, band.len()) != band.len() {
            selection.clear();
        }
        let selected = selection.len();
        let groups = (end - self.first_move).div_ceil(64);
        if selected < groups {
            selection.resize(groups, [0; STRETCH]);
            let moves = &self.moves[self.first_move + 64 * selected..];
            // That gives each move a mask of blocks, but a block wants a mask of moves.
            sources.blocks_reaching(band, self.stretch_start, moves, selection[selected..].as_flattened_mut());
            for group in &mut selection[selected..] {
                transpose(group);
            }
        }
    }

    /// Divides a part that lies in the table into two, given `bytes`, a copy of the table's first entries: the runs
    /// beyond the copy, and those that can be read from it.
    #[inline(always)]
    pub(super) fn divide<'s>(
        &self,
        Unlisted { entries, start, moves, band, block }: Unlisted<'s, u16>,
        bytes: &'s [u8],
    ) -> (Unlisted<'s, u16>, Unlisted<'s, u8>) {
        let mut first_copied = moves.start;
        if bytes.len() < entries.len() {
            first_copied += moves_up_to(&self.moves[moves.clone()], start + BLOCK - 1 - bytes.len());
        }
        let beyond = Unlisted { entries, start, moves: moves.start..first_copied, band, block };
        let copied = Unlisted { entries: bytes, start, moves: first_copied..moves.end, band, block };
        (beyond, copied)
    }

    /// The next batch of runs, never empty. Only the last batch has fewer than [`BATCH`] runs.
    #[inline(always)]
    pub(super) fn next_batch<'s, 'b: 's, T>(&'s mut self, unlisted: &mut Unlisted<'b, T>) -> Option<Runs<'s, T>> {
        let Unlisted { entries, start, moves, band, block } = unlisted;
        if moves.start >= moves.end {
            return None;
        }
        let selection = band.map(|page| &self.reaching[page].1[..]);
        while moves.start < moves.end && self.list.len() < BATCH {
            let group = (moves.start - self.first_move) / 64;
            let first = self.first_move + 64 * group;
            let mut chosen = !0 << (moves.start - first) & !0 >> (first + 64).saturating_sub(moves.end);
            chosen &= selection.map_or(!0, |selection| selection[group][*block]);
            // SAFETY: a table's moves are sorted.
            unsafe { self.list.add(*start, &self.moves[first..], chosen) };
            moves.start = first + 64;
        }
        self.list.take(entries)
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
