//! Computes a range's entries in order, once the table has reached it. The parent module defines the terms used here.

use std::ops::Range;

use super::Origin;
use super::absorb::{Absorbed, AbsorbedBlock};
use super::block::{BLOCK, NOTHING_SEEN, PAGE, SeenPage, band_width, mark_one, moves_up_to, page_of};
use super::outline::{STRETCH, SharedOutline};
use super::recent::RecentEntries;
use super::rows::{LONGEST_SPAN, Rows, WINDOW};
use super::sources::Sources;
use super::sweep::{BATCH, Sweep};
use crate::kernel::simd::{Routine, Simd};
use crate::{Kernel, Table};

/// A block whose searches enter more bands than this has all its pages marked in one go.
const MOST_BANDS: usize = 8;

/// Runs before a stretch that are sampled to choose the width of its bands, and whether it uses rows.
const SAMPLES: usize = 16;

/// The percentage of runs that should stay within one band. Fewer runs are skipped as bands get wider.
const WITHIN_BAND: usize = 40;

/// The values that one word of a seen-set stands for.
const WORD: usize = 64;

/// Rows are used while the mean XOR distance from origin to entry is at most this. Beyond it, seen-sets are faster.
const FARTHEST_IN_ROWS: usize = 400;

/// With GFNI, seen-sets are so fast that rows are used only for searches this short, and with at least this many moves.
const FARTHEST_IN_ROWS_WITH_GFNI: usize = 20;
const FEWEST_MOVES_IN_ROWS_WITH_GFNI: usize = 600;

/// The most spans (the ranges of values that one [`Rows`] covers) per block. Searches that need more use seen-sets.
const MOST_SPANS: usize = 8;

/// Rows take a byte for each move and position, so with more long moves than this they would take too much memory.
const MOST_MOVES_IN_ROWS: usize = 1 << 17;

pub(super) struct Resolver<'a> {
    kernel: Kernel,
    range: Range<usize>,
    starts_at_previous: bool,
    moves: &'a [u64],
    absorbed: &'a Absorbed,
    sources: Sources<'a>,
    sweep: Sweep<'a>,
    recent: RecentEntries,
    /// Whether the searches of this stretch are expected to be short enough for rows.
    searches_are_short: bool,
    /// The current block's rows come first. The others are stale, and kept for their memory.
    rows: [Rows; MOST_SPANS],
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

/// Its output is the range's entries, or those before the first that outgrows 16 bits.
impl Routine for Resolver<'_> {
    type Output = Vec<u16>;

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) -> Vec<u16> {
        for start in self.range.clone().step_by(BLOCK) {
            let mut block = self.begin_block(start);
            let fewest = if self.kernel.has_gfni() { FEWEST_MOVES_IN_ROWS_WITH_GFNI } else { 1 };
            // A search in rows tries each partial move in turn. A dense move set has dozens, so it uses seen-sets.
            let uses_rows = self.searches_are_short
                && block.partial.len() <= WINDOW
                && (fewest..=MOST_MOVES_IN_ROWS).contains(&block.whole.len());
            let done = if uses_rows { self.resolve_by_rows(simd, &mut block) } else { 0 };
            if self.resolve_by_seen_sets(block, done).is_none() {
                break;
            }
        }
        self.sources.into_own()
    }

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
        table: &'a Table,
        origin: Origin,
        range: Range<usize>,
        absorbed: &'a Absorbed,
    ) -> Self {
        let (before, moves) = (&table.values()[..range.start], table.moves());
        let largest = table.largest();
        if page_of(largest) > 0 {
            let _ = SharedOutline::of(table).cover(before, &|| false);
        }
        Self {
            kernel,
            starts_at_previous: origin == Origin::Previous,
            moves,
            absorbed,
            sources: Sources::new(before, SharedOutline::of(table), largest, range.len()),
            sweep: Sweep::new(kernel, moves),
            recent: RecentEntries::new(&moves[..moves_up_to(moves, BLOCK - 1)], before),
            searches_are_short: true,
            rows: Default::default(),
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
        let distance = |pair: &[u16]| usize::from(if self.starts_at_previous { pair[0] ^ pair[1] } else { pair[1] });
        let distances: usize = samples.flat_map(|run| run.windows(2)).map(distance).sum();
        let farthest = if self.kernel.has_gfni() { FARTHEST_IN_ROWS_WITH_GFNI } else { FARTHEST_IN_ROWS };
        self.searches_are_short = distances <= farthest * SAMPLES * BLOCK;
    }

    /// Where the search for the entry at a position of the table starts.
    #[inline(always)]
    fn origin(&self, position: usize) -> u16 {
        if self.starts_at_previous && position > 0 { self.sources.entry(position - 1) } else { 0 }
    }

    /// Appends an entry, and returns the origin of the next.
    #[inline(always)]
    fn push(&mut self, entry: u16) -> u16 {
        self.sources.push(entry);
        self.recent.push(entry);
        if self.starts_at_previous { entry } else { 0 }
    }

    /// Appends the block's entries until one needs more than [`MOST_SPANS`] spans. Returns how many it appended.
    #[inline(always)]
    fn resolve_by_rows<S: Simd>(&mut self, simd: S, block: &mut Block) -> usize {
        let (len, mut origin) = (BLOCK.min(self.range.end - block.start), self.origin(block.start));
        for position in 0..len {
            let Some(entry) = self.search_rows(simd, block, position, origin.into()) else { return position };
            origin = self.push(entry);
        }
        len
    }

    /// The value nearest to `origin` that is not an option of this position of the block. `None` if the search would
    /// need more than [`MOST_SPANS`] spans.
    #[inline(always)]
    fn search_rows<S: Simd>(&mut self, simd: S, block: &mut Block, position: usize, origin: usize) -> Option<u16> {
        // A search by XOR distance covers aligned ranges of values, so a strip's span is a page. A search from 0 simply
        // ascends, so it can use the longest span that fits in a byte.
        let span = if self.starts_at_previous { PAGE } else { LONGEST_SPAN };
        let mut distance = 0;
        loop {
            let first_value = if self.starts_at_previous { (origin ^ distance) / PAGE * PAGE } else { distance };
            let built = self.rows[..block.spans_in_rows].iter().position(|rows| rows.first_value == first_value);
            let rows = match built {
                Some(index) => &self.rows[index],
                None => {
                    self.build_rows(simd, block, position, first_value..first_value + span)?;
                    &self.rows[block.spans_in_rows - 1]
                }
            };
            for distance in (distance..distance + span).step_by(WINDOW) {
                let window = (origin ^ distance) / WINDOW * WINDOW;
                self.sweep.prefetch_following(&self.sources, if self.starts_at_previous { BLOCK } else { 5 * BLOCK });
                let known = block.absorbed.window(position, window);
                let mut unseen = !rows.seen(simd, position, window, known, !self.starts_at_previous);
                while unseen != 0 {
                    let bit = nearest_bit::<4>(unseen.into(), origin % WINDOW);
                    let value = window as u16 | bit as u16;
                    if !self.recent.reaches(value) && !self.partial_move_reaches(block, position, value) {
                        return Some(value);
                    }
                    unseen ^= 1 << bit;
                }
            }
            distance += span;
        }
    }

    /// Transposes the block's long moves for a span of values, from `position` on. `None` if it has too many spans.
    #[inline(always)]
    fn build_rows<S: Simd>(&mut self, simd: S, block: &mut Block, position: usize, span: Range<usize>) -> Option<()> {
        let rows = self.rows.get_mut(block.spans_in_rows)?;
        block.spans_in_rows += 1;
        let pages = span.start / PAGE..span.end.div_ceil(PAGE).min(self.sources.pages());
        let left = block.whole.start..block.whole.end - block.absorbed.moves(pages.clone());
        rows.reset(span.start, left.len(), left.len() / BATCH + 2);
        if span.start <= usize::from(self.sources.largest()) {
            let band = (self.starts_at_previous && self.sources.pages() > 1).then_some(pages);
            let mut batches = self.sweep.batches(&self.sources, block.start, left, band);
            while let Some(runs) = self.sweep.next_batch(&mut batches) {
                rows.append(simd, runs, position);
            }
            rows.finish::<S>();
        }
        Some(())
    }

    #[inline(always)]
    fn partial_move_reaches(&self, block: &Block, position: usize, value: u16) -> bool {
        let lengths = &self.moves[block.partial.clone()];
        let mut sources = lengths.iter().map_while(|&length| (block.start + position).checked_sub(length as usize));
        sources.any(|source| self.sources.entry(source) == value)
    }

    /// Appends the block's entries from position `first` on. `None` means that one outgrew 16 bits.
    #[inline(always)]
    fn resolve_by_seen_sets(&mut self, mut block: Block, first: usize) -> Option<()> {
        let positions = first..BLOCK.min(self.range.end - block.start);
        if positions.is_empty() {
            return Some(());
        }
        self.seen.resize(self.sources.pages(), NOTHING_SEEN);
        self.marked.clear();
        self.marked.resize(self.sources.pages(), false);
        let mut origin = self.origin(block.start + first);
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
                let bit = if self.starts_at_previous {
                    nearest_bit::<6>(unseen, origin % WORD)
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
        let left = block.whole.start..block.whole.end - block.absorbed.moves(band.clone());
        self.sweep.mark(&self.sources, block.start, left, band.start, seen);
        for &length in &self.moves[block.partial.clone()] {
            for (source, position) in (length as usize - block.start..BLOCK).enumerate() {
                mark_one(self.sources.entry(source), position, band.start, seen);
            }
        }
    }
}

/// The index of the set bit that is nearest to `origin` by XOR. Both are below `2^INDEX_BITS`.
#[inline(always)]
fn nearest_bit<const INDEX_BITS: usize>(mut bits: u64, origin: usize) -> u32 {
    /// For each origin and each bit of an index, from the top: the indices that agree with the origin in that bit.
    static AGREEING: [[u64; 6]; WORD] = {
        let mut masks = [[0; 6]; WORD];
        let mut cell = 0;
        while cell < 6 * WORD {
            let (origin, step) = (cell / 6, cell % 6);
            let weight = 32 >> step;
            let clear = u64::MAX / ((1 << weight) + 1);
            masks[origin][step] = if origin & weight == 0 { clear } else { !clear };
            cell += 1;
        }
        masks
    };
    for agreeing in &AGREEING[origin][6 - INDEX_BITS..] {
        bits = std::hint::select_unpredictable(bits & agreeing != 0, bits & agreeing, bits);
    }
    bits.trailing_zeros()
}
