//! Resolves a block by searching its [`WideRows`]. One search serves strips and nim-values.
//!
//! Rows are made for each band that a search enters, from the runs that may reach it. They keep the options whole, so
//! they serve every search within the band, however far it goes and whatever its origin.
//!
//! ```text
//! for each 256 values, nearest to the origin first:
//!     distances = row XOR origin, as bytes                  255 for all that are farther
//!     for each 64 of those values:
//!         unseen = those that a cheap pass does not find    it may overlook a few options
//!         return the nearest of them that the row does not hold
//! ```

use std::ops::Range;

use super::nearest::nearest_bit;
use super::{Block, Resolver};
use crate::kernel::simd::{AlignedBytes, Routine, Simd, WIDEST, dispatch};
use crate::mex::block::{BLOCK, PAGE, WORD};
use crate::mex::rows::{Row, WideRows};
use crate::mex::sweep::BATCH;

/// The most bands per block. Searches that need more use seen-sets.
const MOST_BANDS: usize = 4;

/// [`Simd::distances`] takes only values below this.
const VALUE_BOUND: usize = 1 << 15;

/// The values whose distances fit in a byte.
const REACH: usize = 256;

/// The vectors that a pass merges. More make it cheaper, and overlook more options, which then cost a pass each.
const MERGED: usize = 8;

/// A search for one distance stops at the first part of this many vectors that holds it.
const PART: usize = 16;

/// The memory of the searches, which is reused from block to block.
#[derive(Default)]
pub(super) struct WideScratch {
    rows: [WideRows; MOST_BANDS],
    distances: AlignedBytes,
}

impl Resolver<'_> {
    /// Appends the block's entries, but may stop early. Returns how many it appended. A band has `band_width` pages,
    /// which is a power of two and at least 2.
    #[inline(always)]
    pub(super) fn resolve_by_wide_rows(&mut self, block: &Block, band_width: usize) -> usize {
        if usize::from(self.sources.largest()) >= VALUE_BOUND {
            return 0;
        }
        // Unlike the rest of resolving, this gains from the widest vectors.
        dispatch(self.kernel, Searches { resolver: self, block, band_width, bands: [None; MOST_BANDS] })
    }
}

/// The searches of one block.
struct Searches<'a, 'b, 'c> {
    resolver: &'a mut Resolver<'b>,
    block: &'a Block<'c>,
    band_width: usize,
    /// The first page of each band that has rows, in the order of [`WideScratch::rows`].
    bands: [Option<usize>; MOST_BANDS],
}

/// Its output is the number of entries that it has appended.
impl Routine for Searches<'_, '_, '_> {
    type Output = usize;

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) -> usize {
        let len = BLOCK.min(self.resolver.range.end - self.block.start);
        let mut origin = self.resolver.origin_of(self.block.start);
        for position in 0..len {
            let Some(entry) = self.search(simd, position, origin.into()) else { return position };
            origin = self.resolver.push(entry);
        }
        len
    }

    /// The portable kernel has no rows, and leaves every block to seen-sets.
    fn run_portable(self) -> usize {
        0
    }
}

impl Searches<'_, '_, '_> {
    /// The value nearest to `origin` that no move leads to from a position of the block. `None` if that takes too many
    /// bands, or too large a value.
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, position: usize, origin: usize) -> Option<u16> {
        for far in (0..VALUE_BOUND).step_by(REACH) {
            // Distances are taken from the first value of a word, so that a pass gives its bits in a seen-set's order.
            let base = (origin - origin % WORD) ^ far;
            let index = self.rows_for(simd, position, base / PAGE)?;
            let WideScratch { rows, distances } = &mut self.resolver.wide;
            let row = rows[index].row(position);
            distances.reserve(row.len());
            for (options, bytes) in row.chunks_exact(S::BYTES).zip(distances.bytes_mut().chunks_exact_mut(S::BYTES)) {
                simd.store(simd.distances(options, base as u16), bytes);
            }
            if let Some(entry) = self.search_within_reach(simd, index, position, base, origin % WORD) {
                return Some(entry);
            }
        }
        None
    }

    /// Searches the values whose distances from `base` have just been stored. Within each word, it starts at the bit
    /// with the index `nearest`.
    #[inline(always)]
    fn search_within_reach<S: Simd>(
        &self,
        simd: S,
        index: usize,
        position: usize,
        base: usize,
        nearest: usize,
    ) -> Option<u16> {
        let row = self.resolver.wide.rows[index].row(position);
        let distances = &self.resolver.wide.distances.bytes()[..row.len()];
        for first in (0..REACH).step_by(WORD) {
            let first_value = base ^ first;
            let absorbed = self.block.absorbed.seen(first_value / PAGE)[position][first_value % PAGE / WORD];
            if absorbed == u64::MAX {
                continue;
            }
            let mut seen = Row::new(simd, distances).most_of::<MERGED>(first as u8);
            if first + WORD == REACH {
                // The last distance also stands for all farther ones, so only the row itself can tell.
                seen &= u64::MAX >> 1;
            }
            let mut unseen = !(seen | absorbed);
            while unseen != 0 {
                let bit = nearest_bit(unseen, nearest) as usize;
                let value = (first_value + bit) as u16;
                let is_option = self.resolver.reaches_without_rows(self.block, position, value)
                    || match (first + bit) as u8 {
                        u8::MAX => holds_value(row, value),
                        distance => holds_distance(simd, distances, distance),
                    };
                if !is_option {
                    return Some(value);
                }
                unseen ^= 1 << bit;
            }
        }
        None
    }

    /// The index of the rows for the band that holds `page`, which are built if they are new. `None` if the block has
    /// too many bands.
    #[inline(always)]
    fn rows_for<S: Simd>(&mut self, simd: S, position: usize, page: usize) -> Option<usize> {
        let first_page = page & !(self.band_width - 1);
        let index = self.bands.iter().position(|band| band.is_none_or(|band| band == first_page))?;
        if self.bands[index].replace(first_page).is_none() {
            let end = self.resolver.sources.pages().min(first_page + self.band_width);
            self.build(simd, index, position, first_page..end);
        }
        Some(index)
    }

    /// Transposes the runs that may reach these pages, for the positions from `position` on.
    #[inline(always)]
    fn build<S: Simd>(&mut self, simd: S, index: usize, position: usize, pages: Range<usize>) {
        let Resolver { sources, sweep, wide, .. } = &mut *self.resolver;
        let rows = &mut wide.rows[index];
        if pages.is_empty() {
            return rows.reset(0, 0);
        }
        let left = self.block.moves_left(pages.clone());
        // The range's own entries and the table may each end in a short batch.
        rows.reset(left.len(), left.len() / BATCH + 2);
        for mut unlisted in sweep.unlisted(sources, self.block.start, left, pages) {
            while let Some(runs) = sweep.next_batch(&mut unlisted) {
                rows.append(simd, runs, position);
            }
        }
        rows.finish();
    }
}

#[inline(always)]
fn holds_distance<S: Simd>(simd: S, distances: &[u8], distance: u8) -> bool {
    for part in distances.chunks(PART * S::BYTES) {
        if Row::new(simd, part).holds(distance) {
            return true;
        }
    }
    false
}

/// The compiler turns the inner loop, which has no branch, into vector instructions.
#[inline(always)]
fn holds_value(row: &[u16], value: u16) -> bool {
    for part in row.as_chunks::<WIDEST>().0 {
        if part.iter().fold(false, |found, &option| found | (option == value)) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::mex::absorb::Absorbed;
    use crate::mex::reference::next_value;
    use crate::recurrence::Purpose;
    use crate::{Kernel, MoveSet, Slice, Table, TableKind, TableSpec};

    /// Resolves `len` entries after the table, by wide rows as far as they go. Returns the entries, and how many of them
    /// wide rows found.
    fn resolve(kernel: Kernel, table: &Table, absorbed: &Absorbed, len: usize, band_width: usize) -> (Vec<u16>, usize) {
        let range = table.len() as usize..table.len() as usize + len;
        let origin = table.kind().into();
        let mut resolver = Resolver::new(kernel, table.snapshot(), origin, Purpose::Compute, range.clone(), absorbed);
        let mut by_wide_rows = 0;
        for start in range.step_by(BLOCK) {
            let block = resolver.begin_block(start);
            let done = resolver.resolve_by_wide_rows(&block, band_width);
            by_wide_rows += done;
            resolver.resolve_by_seen_sets(block, done).unwrap();
        }
        (resolver.sources.into_own(), by_wide_rows)
    }

    /// Holds each kernel against the reference, with and without absorbing first. Returns how many entries wide
    /// rows found each time, with the vector kernels.
    fn check(spec: TableSpec, prefix: &[u16], len: usize, band_width: usize, rng: &mut StdRng) -> Vec<usize> {
        let range = prefix.len()..prefix.len() + len;
        let origin = spec.kind.into();
        let moves: Vec<u64> = spec.moves.up_to(range.end as u64).collect();
        let mut expected = prefix.to_vec();
        for _ in 0..len {
            expected.push(next_value(origin, &expected, &moves).unwrap());
        }
        let mut counts = Vec::new();
        for kernel in Kernel::with_variants() {
            let table = Table::new(spec.clone(), range.end as u64).unwrap();
            let (early, late) = prefix.split_at(rng.random_range(1..prefix.len()));
            table.append(&Slice::of_values(0, early.to_vec())).unwrap();
            let mut absorbed = Absorbed::default();
            assert!(absorbed.extend(kernel, table.snapshot(), origin, range.clone(), &|| false).is_continue());
            table.append(&Slice::of_values(table.len(), late.to_vec())).unwrap();
            for absorbed in [&Absorbed::default(), &absorbed] {
                let (found, by_wide_rows) = resolve(kernel, &table, absorbed, len, band_width);
                assert_eq!(found, expected[range.clone()], "{kernel:?}, {range:?}, bands of {band_width}");
                if kernel != Kernel::PORTABLE {
                    counts.push(by_wide_rows);
                }
            }
        }
        if counts.is_empty() {
            println!("not tested: this CPU has no vector kernel");
        }
        counts
    }

    /// Values that fill `bound` of them from `first` on, with about 5.5 moves for each, so that searches go far.
    #[test]
    fn long_searches_agree_with_the_reference_in_bands_of_any_width() {
        for seed in 0..48 {
            let rng = &mut StdRng::seed_from_u64(seed);
            let kind = if seed % 3 == 0 { TableKind::Nim } else { TableKind::Strip };
            let bound: u16 = 1 << rng.random_range(7..=10);
            let first = if kind == TableKind::Nim { 0 } else { *[0, 1024, (1 << 15) - 2048].choose(rng).unwrap() };
            let step = bound >> rng.random_range(0..3);
            let mut value = 0;
            let mut next = |_| {
                let reach = if rng.random_ratio(1, 100) { bound } else { step };
                value ^= rng.random_range(0..reach);
                first + value
            };
            let prefix: Vec<u16> = (0..20_000).map(&mut next).collect();
            let count = usize::from(bound) * rng.random_range(45..70) / 10;
            let moves = MoveSet::from_moves((0..count).map(|_| rng.random_range(1..20_300))).unwrap();
            let len = rng.random_range(65..300);
            let band_width = *[2, 4, 8, 512].choose(rng).unwrap();
            for by_wide_rows in check(TableSpec { kind, moves }, &prefix, len, band_width, rng) {
                // Only a search past the last band, into a fifth, is left to seen-sets.
                assert!(
                    by_wide_rows == len || bound == 1024 && band_width == 2,
                    "seed {seed}: {by_wide_rows} of {len}"
                );
            }
        }
    }

    /// Every value below `bound` is an option, by one move each, so a search that takes any other for it goes wrong.
    #[test]
    fn a_search_ends_at_any_distance_or_is_left_to_seen_sets() {
        let rng = &mut StdRng::seed_from_u64(0);
        for (bound, band_width, is_found) in [
            (254, 512, true),
            (255, 512, true),
            (256, 512, true),
            (511, 2, true),
            (1023, 2, true),
            (1024, 2, false),
            (32_767, 512, true),
            (32_768, 512, false),
        ] {
            // A larger value, where one fits, puts the distance 255 among the bytes.
            let larger = if bound < 32_000 { bound + 300 } else { 0 };
            let prefix: Vec<u16> = (0..bound).chain([larger]).chain([0; 64]).collect();
            let moves = MoveSet::from_runs([65..=prefix.len() as u64]).unwrap();
            for by_wide_rows in check(TableSpec { kind: TableKind::Nim, moves }, &prefix, 1, band_width, rng) {
                assert_eq!(by_wide_rows, usize::from(is_found), "{bound}");
            }
        }
    }

    /// Each position lacks a larger value than the one before, so the block runs out of bands on its way.
    #[test]
    fn seen_sets_take_over_in_the_middle_of_a_block() {
        let rng = &mut StdRng::seed_from_u64(0);
        // The moves from 2000 on lead to 1500 neighbouring entries, and so to all values below 1501 but one.
        let prefix: Vec<u16> = (0..3499 + 1010).map(|position| position % 1501).collect();
        let spec = TableSpec { kind: TableKind::Nim, moves: MoveSet::from_runs([2000..=3499]).unwrap() };
        for by_wide_rows in check(spec, &prefix, 64, 2, rng) {
            // Position `p` lacks the value 1009 + p, and the fifth band starts at 1024.
            assert_eq!(by_wide_rows, 15);
        }
    }

    #[test]
    fn a_table_with_a_value_of_sixteen_bits_is_left_to_seen_sets() {
        let prefix: Vec<u16> = (0..1000).map(|position| (1 << 15) + position % 100).collect();
        let spec = TableSpec { kind: TableKind::Nim, moves: MoveSet::from_runs([64..=900]).unwrap() };
        for by_wide_rows in check(spec, &prefix, 64, 512, &mut StdRng::seed_from_u64(0)) {
            assert_eq!(by_wide_rows, 0);
        }
    }
}
