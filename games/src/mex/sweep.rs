//! Choosing the runs that a block must read for some pages of values.

use std::ops::Range;

use super::block::{BLOCK, SeenPage, moves_up_to};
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
    /// Indexed by a band's first page: the band's width, and the runs that may hold a value of the band.
    reaching: Vec<(usize, Selection)>,
    /// Indexed by a high byte: the runs in the table whose entries are known all to have it.
    within: Vec<Selection>,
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
    filter: Filter,
}

/// Which of a block's runs are wanted.
#[derive(Clone, Copy)]
struct Filter {
    /// The block's index in the stretch.
    block: usize,
    /// Only those that may reach the band with this first page.
    band: Option<usize>,
    /// Only those that are known to lie within this high byte (`true`), or only the others (`false`).
    within: Option<(usize, bool)>,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(kernel: Kernel, moves: &'a [u64]) -> Self {
        let list = RunList::new(moves.len().min(BATCH));
        Self { kernel, moves, first_move: 0, stretch_start: 0, reaching: Vec::new(), within: Vec::new(), list }
    }

    pub(super) fn begin_stretch(&mut self, start: usize, first_move: usize) {
        (self.stretch_start, self.first_move) = (start, first_move);
        self.reaching.iter_mut().for_each(|(_, selection)| selection.clear());
        self.within.iter_mut().for_each(Vec::clear);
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
        let kernel = self.kernel;
        for mut unlisted in self.unlisted(sources, start, moves, band) {
            while let Some(runs) = self.next_batch(&mut unlisted) {
                mark(kernel, runs, first_page, sources.largest(), seen);
            }
        }
    }

    /// Prepares to list the runs of `moves` for the block at `start`: those that may reach a band of pages, or all.
    /// The first part lies in the range's own entries, and the second in the table.
    #[inline(always)]
    pub(super) fn unlisted<'s>(
        &mut self,
        sources: &'s Sources,
        start: usize,
        moves: Range<usize>,
        band: Option<Range<usize>>,
    ) -> [Unlisted<'s, u16>; 2] {
        let band_start = band.as_ref().map(|band| band.start);
        if let Some(band) = band {
            if self.reaching.len() <= band.start {
                self.reaching.resize(band.start + 1, (0, Vec::new()));
            }
            let (width, selection) = &mut self.reaching[band.start];
            if std::mem::replace(width, band.len()) != band.len() {
                selection.clear();
            }
            extend(selection, &self.moves[self.first_move..], moves.end - self.first_move, |moves, blocks| {
                sources.blocks_reaching(band, self.stretch_start, moves, blocks);
            });
        }
        let filter = Filter { block: (start - self.stretch_start) / BLOCK, band: band_start, within: None };
        sources.split(start, self.moves, moves).map(|(entries, start, moves)| Unlisted {
            entries,
            start,
            moves,
            filter,
        })
    }

    /// Divides a part that lies in the table into three, given `bytes`, a copy of the table's first entries: the
    /// runs beyond those, the runs that may have another high byte than `high_byte` (if one is given), and the rest.
    /// Only the rest is read from `bytes`.
    #[inline(always)]
    pub(super) fn divide<'s>(
        &mut self,
        sources: &Sources,
        Unlisted { entries, start, moves, filter }: Unlisted<'s, u16>,
        bytes: &'s [u8],
        high_byte: Option<usize>,
    ) -> ([Unlisted<'s, u16>; 2], Unlisted<'s, u8>) {
        // Shorter moves lead past the end of the copy.
        let past = if bytes.len() < entries.len() { start + BLOCK - 1 - bytes.len() } else { 0 };
        let copied = moves.start + if past > 0 { moves_up_to(&self.moves[moves.clone()], past) } else { 0 }..moves.end;
        if let Some(high_byte) = high_byte.filter(|_| !copied.is_empty()) {
            if self.within.len() <= high_byte {
                self.within.resize(high_byte + 1, Vec::new());
            }
            let count = moves.end - self.first_move;
            extend(&mut self.within[high_byte], &self.moves[self.first_move..], count, |moves, blocks| {
                sources.blocks_within(high_byte, self.stretch_start, moves, blocks);
            });
        }
        let only = |within| Filter { within: high_byte.map(|high_byte| (high_byte, within)), ..filter };
        let beyond = Unlisted { entries, start, moves: moves.start..copied.start, filter };
        let mixed = if high_byte.is_some() { copied.clone() } else { 0..0 };
        let mixed = Unlisted { entries, start, moves: mixed, filter: only(false) };
        ([beyond, mixed], Unlisted { entries: bytes, start, moves: copied, filter: only(true) })
    }

    /// The next batch of runs, never empty. Only the last batch has fewer than [`BATCH`] runs.
    #[inline(always)]
    pub(super) fn next_batch<'s, 'b: 's, T>(&'s mut self, unlisted: &mut Unlisted<'b, T>) -> Option<Runs<'s, T>> {
        let Unlisted { entries, start, moves, filter } = unlisted;
        if moves.start >= moves.end {
            return None;
        }
        let reaching = filter.band.map(|page| &self.reaching[page].1[..]);
        let within =
            filter.within.map(|(high_byte, wanted)| (&self.within[high_byte][..], if wanted { 0 } else { !0 }));
        while moves.start < moves.end && self.list.len() < BATCH {
            let group = (moves.start - self.first_move) / 64;
            let first = self.first_move + 64 * group;
            let mut chosen = !0 << (moves.start - first) & !0 >> (first + 64).saturating_sub(moves.end);
            chosen &= reaching.map_or(!0, |selection| selection[group][filter.block]);
            chosen &= within.map_or(!0, |(selection, inverted)| selection[group][filter.block] ^ inverted);
            // SAFETY: a table's moves are sorted.
            unsafe { self.list.add(*start, &self.moves[first..], chosen) };
            moves.start = first + 64;
        }
        if self.list.len() == 0 { None } else { self.list.take(entries) }
    }

    /// See [`RunList::prefetch_following`]. The last list of a block has its longest moves, which lead into the table.
    #[inline(always)]
    pub(super) fn prefetch_following(&mut self, shares: usize) {
        self.list.prefetch_following(shares);
    }
}

/// Extends a selection to cover the first `count` of `moves`. `choose` gives each move a mask with a bit for each
/// block.
#[inline(always)]
fn extend(selection: &mut Selection, moves: &[u64], count: usize, choose: impl FnOnce(&[u64], &mut [u64])) {
    let (selected, groups) = (selection.len(), count.div_ceil(64));
    if selected < groups {
        selection.resize(groups, [0; STRETCH]);
        choose(&moves[64 * selected..], selection[selected..].as_flattened_mut());
        for group in &mut selection[selected..] {
            transpose(group);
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
