//! Computes a range's entries in order, once the table has reached it. The parent module and `rows` define the terms
//! used here.

mod by_byte_rows;
mod by_seen_sets;
mod by_wide_rows;
mod method;
mod nearest;

use std::ops::Range;

use self::by_byte_rows::MOST_SPANS;
use self::by_wide_rows::WideScratch;
use self::method::Method;
use super::absorb::{Absorbed, AbsorbedBlock};
use super::block::{BLOCK, SeenPage, moves_up_to, page_of};
use super::marking::band_width;
use super::outline::STRETCH;
use super::recent::RecentEntries;
use super::rows::ByteRows;
use super::sources::Sources;
use super::sweep::Sweep;
use super::{SearchCache, SearchStart};
use crate::Kernel;
use crate::kernel::simd::{Routine, Simd};
use crate::recurrence::Purpose;
use crate::table::snapshot::Snapshot;

/// Runs before a stretch that are sampled to choose the width of its bands, and its method.
const SAMPLES: usize = 16;

/// The percentage of runs that should stay within one band. Fewer runs are skipped as bands get wider.
const WITHIN_BAND: usize = 40;

/// With fewer long moves, setting their bits one by one is faster than transposing.
const FEWEST_MOVES_IN_ROWS: usize = 6;

/// A search in rows tries each partial move in turn. A dense move set has dozens, so it uses seen-sets.
const MOST_PARTIAL_MOVES_IN_ROWS: usize = 16;

/// The rows of one span or band take up to two bytes for each long move and position, which is 16 MB at this limit.
const MOST_MOVES_IN_ROWS: usize = 1 << 17;

pub(super) struct Resolver<'a> {
    kernel: Kernel,
    table: Snapshot<'a>,
    range: Range<usize>,
    origin: SearchStart,
    purpose: Purpose,
    moves: &'a [u64],
    absorbed: &'a Absorbed,
    sources: Sources<'a>,
    sweep: Sweep<'a>,
    recent: RecentEntries,
    /// That of the current stretch.
    method: Method,
    /// The copy of the entries before the range, once byte rows have needed it.
    bytes: Option<&'a [u8]>,
    /// The current block's rows come first. The others are stale, and kept for their memory.
    byte_rows: [ByteRows; MOST_SPANS],
    wide: WideScratch,
    /// The pages in a band of seen-sets.
    band_width: usize,
    /// The current block's seen-sets, for each page that an earlier entry may lie in.
    seen: Vec<SeenPage>,
    /// The pages of `seen` that are marked for the current block. The others are stale.
    marked: Vec<bool>,
}

/// The block being resolved. `whole` and `partial` are ranges of indices into the move list, and hold only long moves.
struct Block<'a> {
    start: usize,
    absorbed: &'a AbsorbedBlock,
    /// Legal from every position.
    whole: Range<usize>,
    /// Legal only from the later positions.
    partial: Range<usize>,
    bands_marked: usize,
    spans_in_rows: usize,
}

impl Block<'_> {
    #[inline(always)]
    fn suits_rows(&self) -> bool {
        self.partial.len() <= MOST_PARTIAL_MOVES_IN_ROWS
            && (FEWEST_MOVES_IN_ROWS..=MOST_MOVES_IN_ROWS).contains(&self.whole.len())
    }

    /// The whole moves that have not been absorbed for all of these pages.
    #[inline(always)]
    fn moves_left(&self, pages: Range<usize>) -> Range<usize> {
        self.whole.start..self.whole.end - self.absorbed.moves(pages)
    }
}

/// Its output is the range's entries, or those before the first that outgrows 16 bits.
impl Routine for Resolver<'_> {
    type Output = Vec<u16>;

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) -> Vec<u16> {
        // Verifying does without rows, so that it does not repeat the method that computed most entries.
        if matches!(self.purpose, Purpose::Verify) {
            return self.run_portable();
        }
        for start in self.range.clone().step_by(BLOCK) {
            let mut block = self.begin_block(start);
            // Rows may stop early, and leave the rest of the block to seen-sets.
            let done = match self.method {
                Method::ByteRows if block.suits_rows() => self.resolve_by_byte_rows(simd, &mut block),
                Method::WideRows { band_width } if block.suits_rows() => self.resolve_by_wide_rows(&block, band_width),
                _ => 0,
            };
            if self.resolve_by_seen_sets(block, done).is_none() {
                break;
            }
        }
        self.sources.into_own()
    }

    #[inline(always)]
    fn run_portable(mut self) -> Vec<u16> {
        for start in self.range.clone().step_by(BLOCK) {
            let block = self.begin_block(start);
            if self.resolve_by_seen_sets(block, 0).is_none() {
                break;
            }
        }
        self.sources.into_own()
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        kernel: Kernel,
        table: Snapshot<'a>,
        origin: SearchStart,
        purpose: Purpose,
        range: Range<usize>,
        absorbed: &'a Absorbed,
    ) -> Self {
        let (before, moves) = (&table.values()[..range.start], table.moves());
        let largest = table.largest();
        if page_of(largest) > 0 {
            let _ = SearchCache::of(table).outline.cover(before, &|| false);
        }
        Self {
            kernel,
            table,
            origin,
            purpose,
            moves,
            absorbed,
            sources: Sources::new(before, &SearchCache::of(table).outline, largest, range.len()),
            sweep: Sweep::new(kernel, purpose, moves),
            recent: RecentEntries::new(&moves[..moves_up_to(moves, BLOCK - 1)], before),
            method: Method::SeenSets,
            bytes: None,
            byte_rows: Default::default(),
            wide: WideScratch::default(),
            band_width: 1,
            seen: Vec::new(),
            marked: Vec::new(),
            range,
        }
    }

    #[inline(always)]
    fn begin_block(&mut self, start: usize) -> Block<'a> {
        let (index, short) = ((start - self.range.start) / BLOCK, self.recent.move_count());
        if index % STRETCH == 0 {
            self.begin_stretch(start, short);
        }
        let whole = short..moves_up_to(self.moves, start).max(short);
        let partial = self.moves[whole.end..].iter().take_while(|&&length| length < (start + BLOCK) as u64).count();
        let partial = whole.end..whole.end + partial;
        Block { start, absorbed: self.absorbed.block(index), whole, partial, bands_marked: 0, spans_in_rows: 0 }
    }

    #[inline(always)]
    fn begin_stretch(&mut self, start: usize, first_move: usize) {
        self.sweep.begin_stretch(start, first_move);
        if self.sources.pages() > 1 {
            self.sources.outline_own();
        }
        let starts = (1..=SAMPLES).map_while(|index| start.checked_sub(index * STRETCH * BLOCK / SAMPLES));
        let samples = starts.map(|start| self.sources.run(start));
        self.band_width = band_width(self.kernel, samples.clone(), WITHIN_BAND);
        self.method = Method::choose(self.kernel, self.origin, moves_up_to(self.moves, start), samples);
    }

    /// Where the search for the entry at a position of the table starts.
    #[inline(always)]
    fn origin_of(&self, position: usize) -> u16 {
        position.checked_sub(1).map_or(0, |previous| self.origin.after(self.sources.entry(previous)))
    }

    /// Whether a short or a partial move leads to a value. Rows have neither.
    #[inline(always)]
    fn reaches_without_rows(&self, block: &Block, position: usize, value: u16) -> bool {
        self.recent.reaches(value) || !block.partial.is_empty() && self.partial_move_reaches(block, position, value)
    }

    #[cold]
    fn partial_move_reaches(&self, block: &Block, position: usize, value: u16) -> bool {
        let lengths = self.moves[block.partial.clone()].iter();
        let mut sources = lengths.map_while(|&length| (block.start + position).checked_sub(length as usize));
        sources.any(|source| self.sources.entry(source) == value)
    }

    /// Appends an entry, and returns the origin of the next.
    #[inline(always)]
    fn push(&mut self, entry: u16) -> u16 {
        self.sources.push(entry);
        self.recent.push(entry);
        self.origin.after(entry)
    }
}
