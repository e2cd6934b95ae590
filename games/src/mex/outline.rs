//! The outline: an index of which pages of values occur in which parts of a table.
//!
//! Neighbouring entries of a strip table mostly share their page. So most runs hold no value of the page that a
//! block is searching, and the outline tells which without reading them. It also tells where each size of value first
//! occurs.

use std::ops::{ControlFlow, Range};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::block::{BLOCK, page_of, pages_held};
use crate::Error;
use crate::integrity::{Inspection, require_intact, wrapping_sum};
use crate::table::bits;

/// The blocks in a stretch. One query of the outline returns a word with a bit for each.
pub(super) const STRETCH: usize = 64;

/// The pages in a group.
const GROUP: usize = 8;

/// Bitmaps with a bit for each *cell* of [`BLOCK`] entries. Trailing zero words are not stored.
#[derive(Debug, Default)]
pub(super) struct Outline {
    /// For each page, the cells that hold a value of it.
    pages: Vec<Vec<u64>>,
    /// The same for each [`GROUP`] of pages. A long table's bitmaps are not in the caches, so a wide band reads these.
    groups: Vec<Vec<u64>>,
    /// For each value up to the largest, the first cell that holds it or a larger one.
    firsts: Vec<usize>,
    cells: usize,
    /// The wrapping sum of all the words and numbers above. Setting a bit adds to it, so it is kept without a pass.
    checksum: u64,
}

impl Outline {
    /// Extends the outline over the whole cells of `entries`, which begin with those already covered.
    pub(super) fn cover(&mut self, entries: &[u16]) {
        for cell in entries.as_chunks::<BLOCK>().0.iter().skip(self.cells) {
            let largest = cell.iter().fold(0, |largest, &entry| entry.max(largest));
            let smallest = cell.iter().fold(u16::MAX, |smallest, &entry| entry.min(smallest));
            let pages = page_of(smallest)..page_of(largest) + 1;
            if pages.len() <= 2 {
                pages.for_each(|page| self.set(page));
            } else {
                for first_page in pages.step_by(u32::BITS as usize) {
                    for page in bits::ones_in_word(pages_held(cell, first_page).into()) {
                        self.set(first_page + page);
                    }
                }
            }
            while self.firsts.len() <= usize::from(largest) {
                self.firsts.push(self.cells);
                self.checksum = self.checksum.wrapping_add(self.cells as u64);
            }
            self.cells += 1;
            self.checksum = self.checksum.wrapping_add(1);
        }
    }

    /// Records that the next cell holds a value of this page.
    fn set(&mut self, page: usize) {
        for (bitmaps, index) in [(&mut self.pages, page), (&mut self.groups, page / GROUP)] {
            if bitmaps.len() <= index {
                bitmaps.resize(index + 1, Vec::new());
            }
            let words = &mut bitmaps[index];
            words.resize(self.cells / 64 + 1, 0);
            let word = &mut words[self.cells / 64];
            let new_bit = 1 << (self.cells % 64) & !*word;
            *word |= new_bit;
            self.checksum = self.checksum.wrapping_add(new_bit);
        }
    }

    pub(super) fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        let part = "outline of a table";
        let mut sum = self.cells as u64;
        for words in self.pages.iter().chain(&self.groups) {
            sum = sum.wrapping_add(wrapping_sum(inspection.read(part, words)));
        }
        sum = inspection.read(part, &self.firsts).iter().fold(sum, |sum, &cell| sum.wrapping_add(cell as u64));
        require_intact(part, sum == self.checksum)
    }

    /// A position before which all entries are below `value`.
    pub(super) fn first_reaching(&self, value: usize) -> usize {
        BLOCK * self.firsts.get(value).unwrap_or(&self.cells)
    }

    /// Whether `page` occurs at or after `position`, or up to a stretch before it.
    pub(super) fn occurs_from(&self, page: usize, position: usize) -> bool {
        self.pages.get(page).is_some_and(|words| words.len() > position / BLOCK / 64)
    }

    /// The part of the outline that is about these pages, and perhaps a few next to them.
    pub(super) fn band(&self, pages: Range<usize>) -> Band<'_> {
        let (bitmaps, indices) = if pages.len() > GROUP / 2 {
            (&self.groups, pages.start / GROUP..pages.end.div_ceil(GROUP))
        } else {
            (&self.pages, pages)
        };
        let known = bitmaps.len();
        Band { bitmaps: &bitmaps[indices.start.min(known)..indices.end.min(known)], cells: self.cells }
    }
}

/// The bits of at least 65 cells, from `cell` on.
#[inline(always)]
fn cells_from(bitmap: &[u64], cell: usize) -> u128 {
    let words = match bitmap.get(cell / 64..) {
        Some(&[low, high, ..]) => u128::from(low) | u128::from(high) << 64,
        Some(&[low]) => u128::from(low),
        _ => 0,
    };
    words >> (cell % 64)
}

/// Where some consecutive pages occur.
pub(super) struct Band<'a> {
    bitmaps: &'a [Vec<u64>],
    cells: usize,
}

impl Band<'_> {
    /// Bit `b` is clear if the run that starts at `start + b * BLOCK` is known to hold no value of the band.
    #[inline(always)]
    pub(super) fn runs_with(&self, start: usize) -> u64 {
        let cell = start / BLOCK;
        let mut cells = self.bitmaps.iter().fold(0, |cells, bitmap| cells | cells_from(bitmap, cell));
        if self.cells <= cell + STRETCH {
            cells |= !0 << self.cells.saturating_sub(cell);
        }
        (cells | cells >> 1) as u64
    }
}

/// The outline of a table, which the solvers of its ranges share and extend.
#[derive(Debug, Default)]
pub(super) struct SharedOutline(RwLock<Outline>);

impl SharedOutline {
    /// Entries covered between two polls for an interruption.
    const STEP: usize = 1 << 15;

    /// Extends the outline over `entries`. It breaks off if interrupted.
    pub(super) fn cover(&self, entries: &[u16], interrupted: &dyn Fn() -> bool) -> ControlFlow<()> {
        while self.read().cells < entries.len() / BLOCK {
            if interrupted() {
                return ControlFlow::Break(());
            }
            let mut outline = self.0.write().unwrap_or_else(PoisonError::into_inner);
            let end = entries.len().min(outline.cells * BLOCK + Self::STEP);
            outline.cover(&entries[..end]);
        }
        ControlFlow::Continue(())
    }

    pub(super) fn read(&self) -> RwLockReadGuard<'_, Outline> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_skipped_just_when_both_its_cells_are_known_to_lack_the_page() {
        let has_page = |cell: usize| cell % 7 == 3;
        let entry = |position: usize| if has_page(position / BLOCK) && position % BLOCK == 5 { 0x234 } else { 0x1ff };
        let entries: Vec<u16> = (0..150 * BLOCK + 9).map(entry).collect();
        let mut outline = Outline::default();
        outline.cover(&entries[..1000]);
        outline.cover(&entries);
        for (cell, block) in (0..160).flat_map(|cell| (0..STRETCH).map(move |block| (cell, block))) {
            let expected = (cell + block..cell + block + 2).any(|cell| cell >= 150 || has_page(cell));
            assert_eq!(outline.band(4..6).runs_with(cell * BLOCK + 1) >> block & 1 == 1, expected, "{cell} + {block}");
        }
    }

    #[test]
    fn a_cell_has_just_the_pages_of_its_entries_however_far_apart() {
        for pages in [&[5][..], &[5, 6], &[0, 2], &[1, 32, 33, 34, 300, 511]] {
            let cell: Vec<u16> = pages.iter().cycle().take(BLOCK).map(|page| page * 128 + 127).collect();
            let mut outline = Outline::default();
            outline.cover(&cell);
            let occurring: Vec<u16> = (0..512).filter(|&page| outline.occurs_from(page.into(), 0)).collect();
            assert_eq!(occurring, pages);
            outline.cover(&[cell, vec![pages[0] * 128; 2 * BLOCK]].concat());
            for first in (0..512).step_by(GROUP) {
                let band = first..first + GROUP;
                let expected = pages.iter().any(|&page| band.contains(&page.into()));
                assert_eq!(outline.band(band).runs_with(0) & 1 == 1, expected, "{pages:?}, {first}");
            }
        }
    }

    #[test]
    fn a_value_is_first_reached_in_the_cell_that_holds_it_or_past_those_covered() {
        let mut entries = vec![3; 10 * BLOCK + 5];
        (entries[2 * BLOCK - 1], entries[5 * BLOCK], entries[10 * BLOCK + 1]) = (7, 9, 20);
        let mut outline = Outline::default();
        outline.cover(&entries);
        assert_eq!(
            [0, 3, 4, 7, 8, 9, 10, 20].map(|value| outline.first_reaching(value) / BLOCK),
            [0, 0, 1, 1, 5, 5, 10, 10]
        );
    }
}
