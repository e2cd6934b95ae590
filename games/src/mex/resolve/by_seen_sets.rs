//! Resolves a block by marking whole bands in seen-sets, and searching those word by word.

use super::nearest::nearest_bit;
use super::{Block, Resolver};
use crate::mex::SearchStart;
use crate::mex::block::{BLOCK, NOTHING_SEEN, PAGE, WORD, mark_one};

/// A block whose searches enter more bands than this has all its pages marked in one go.
const MOST_BANDS: usize = 8;

impl Resolver<'_> {
    /// Appends the block's entries from position `first` on. `None` means that one outgrew 16 bits.
    #[inline(always)]
    pub(super) fn resolve_by_seen_sets(&mut self, mut block: Block, first: usize) -> Option<()> {
        let positions = first..BLOCK.min(self.range.end - block.start);
        if positions.is_empty() {
            return Some(());
        }
        self.seen.resize(self.sources.pages(), NOTHING_SEEN);
        self.marked.clear();
        self.marked.resize(self.sources.pages(), false);
        let mut origin = self.origin_of(block.start + first);
        for position in positions {
            let entry = self.search_seen_sets(&mut block, position, origin.into())?;
            origin = self.push(entry);
        }
        Some(())
    }

    /// The value nearest to `origin` that no move leads to from a position of the block.
    #[inline(always)]
    fn search_seen_sets(&mut self, block: &mut Block, position: usize, origin: usize) -> Option<u16> {
        for distance in 0..(1 << u16::BITS) / WORD {
            let word = (origin / WORD) ^ distance;
            let page = word * WORD / PAGE;
            if self.marked.get(page) == Some(&false) {
                self.mark_around(block, page);
            }
            let mut unseen = self.seen.get(page).map_or(!0, |page| !page[position][word % (PAGE / WORD)]);
            while unseen != 0 {
                let bit = if self.origin == SearchStart::Previous {
                    nearest_bit(unseen, origin % WORD)
                } else {
                    unseen.trailing_zeros()
                };
                let value = (word * WORD) as u16 | bit as u16;
                if !self.recent.reaches(value) {
                    return Some(value);
                }
                unseen ^= 1 << bit;
            }
        }
        None
    }

    /// Marks the block's long moves in the band that holds `page`.
    #[inline(always)]
    fn mark_around(&mut self, block: &mut Block, page: usize) {
        block.bands_marked += 1;
        let (pages, first) = (self.seen.len(), page - page % self.band_width);
        let band = if block.bands_marked > MOST_BANDS { 0..pages } else { first..pages.min(first + self.band_width) };
        self.marked[band.clone()].fill(true);

        let seen = &mut self.seen[band.clone()];
        block.absorbed.load(band.start, seen);
        let left = block.moves_left(band.clone());
        self.sweep.mark(&self.sources, block.start, left, band.start, seen);
        for &length in &self.moves[block.partial.clone()] {
            for (source, position) in (length as usize - block.start..BLOCK).enumerate() {
                mark_one(self.sources.entry(source), position, band.start, seen);
            }
        }
    }
}
