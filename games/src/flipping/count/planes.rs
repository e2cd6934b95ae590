//! Walks the pairs in an order that suits the caches, handing them to a vector kernel as bytes.
//!
//! A vector holds twice as many bytes as entries, so the kernels want each entry split in two: an *index*, and a *check*
//! that holds the rest of its bits. Both are linear under XOR, so a pair's bytes are the XORs of its entries' bytes.
//!
//! ```text
//! for each tile of positions:                  split once, stays in L2
//!     for each block of the entries below it:  split once, stays in L1
//!         for each move from block to tile:    scan the overlap
//! ```

use std::ops::Range;

use crate::kernel::simd::{AlignedBytes, WIDEST};

/// Positions in a tile. More lets more moves share each split block, until the tile outgrows L2.
const TILE: usize = 3 << 16;
/// Entries in a block. More makes longer scans, until the block outgrows L1.
pub(super) const BLOCK: usize = 1 << 13;
/// Pairs whose high bytes are judged together. More spreads the cost of judging, but rules fewer targets out.
pub(super) const GROUP: usize = 256;
/// Entries that share one [`Spread`].
const CELL: usize = 64;

/// Each of some positions of a table, with each of some ascending moves that is legal there.
#[derive(Clone)]
pub(super) struct Pairs<'a> {
    pub values: &'a [u16],
    pub positions: Range<usize>,
    pub moves: &'a [usize],
}

/// The high bytes that some values may have: those that agree with `one` outside the `varying` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spread {
    one: u8,
    varying: u8,
}

impl Spread {
    #[inline(always)]
    fn of(values: &[u16]) -> Spread {
        let varying = values.iter().fold(0, |varying, value| varying | value ^ values[0]);
        Spread { one: (values[0] >> 8) as u8, varying: (varying >> 8) as u8 }
    }

    /// The spread of the values of both.
    #[inline(always)]
    fn union(self, other: Spread) -> Spread {
        Spread { one: self.one, varying: self.varying | other.varying | self.one ^ other.one }
    }

    /// The spread of the XORs of a value of each.
    #[inline(always)]
    pub fn xor(self, other: Spread) -> Spread {
        Spread { one: self.one ^ other.one, varying: self.varying | other.varying }
    }

    /// The high byte, if there can be only one.
    #[inline(always)]
    pub fn only(self) -> Option<u8> {
        (self.varying == 0).then_some(self.one)
    }

    #[inline(always)]
    pub fn high_bytes(self) -> impl Iterator<Item = u8> {
        let subsets = std::iter::successors(Some(self.varying), move |bits| Some(bits.checked_sub(1)? & self.varying));
        subsets.map(move |bits| self.one ^ bits)
    }
}

/// What is known of the high bytes from some [`CELL`] entries on.
#[derive(Clone, Copy)]
struct Cell {
    /// It covers any group that starts in the cell.
    spread: Spread,
    /// The entries from the cell's first to before this one share their high byte.
    uniform_end: u32,
}

/// A run of split entries.
#[derive(Clone, Copy)]
pub(super) struct Planes<'a> {
    values: &'a [u16],
    index: &'a [u8],
    check: &'a [u8],
    cells: &'a [Cell],
    /// Where the run lies in all of the above.
    start: usize,
    len: usize,
}

impl<'a> Planes<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Planes<'a> {
        Planes { start: self.start + range.start, len: range.len(), ..self }
    }

    /// The entries as they were before they were split.
    #[inline(always)]
    pub fn values(self) -> &'a [u16] {
        &self.values[self.start..][..self.len]
    }

    /// The index bytes from `at` on. At least a group of meaningless ones follows the run's own.
    #[inline(always)]
    pub fn index(self, at: usize) -> &'a [u8] {
        &self.index[self.start + at..]
    }

    /// The check bytes, likewise.
    #[inline(always)]
    pub fn check(self, at: usize) -> &'a [u8] {
        &self.check[self.start + at..]
    }

    /// A spread that covers the group of entries from `at` on.
    #[inline(always)]
    pub fn spread(self, at: usize) -> Spread {
        self.cells[(self.start + at) / CELL].spread
    }

    /// How many entries from `at` on are known to share their high byte. They may pass the end of the run.
    #[inline(always)]
    pub fn uniform_len(self, at: usize) -> usize {
        (self.cells[(self.start + at) / CELL].uniform_end as usize).saturating_sub(self.start + at)
    }
}

/// A kernel that looks for targets among split entries.
pub(super) trait Scanner {
    /// Whether it calls [`Planes::spread`] and [`Planes::uniform_len`].
    const USES_SPREADS: bool;

    /// Splits `values` into two planes of the same length. False if they are too wide for it.
    fn split(&self, values: &[u16], index: &mut [u8], check: &mut [u8]) -> bool;

    /// Counts the targets among the XORs of two runs of one length, at most [`BLOCK`].
    fn scan(&mut self, upper: Planes, lower: Planes);
}

/// Scans every pair once. `None` if the scanner met a value that it cannot split.
#[inline(always)]
pub(super) fn sweep(scanner: &mut impl Scanner, pairs: Pairs) -> Option<()> {
    thread_local! {
        /// A count comes in many short calls, and new memory for each would have to be mapped and zeroed.
        static BUFFERS: std::cell::Cell<[Buffer; 2]> = Default::default();
    }
    let mut buffers = BUFFERS.take();
    let result = sweep_with(scanner, pairs, &mut buffers);
    BUFFERS.set(buffers);
    result
}

#[inline(always)]
fn sweep_with(scanner: &mut impl Scanner, pairs: Pairs, [tile, block]: &mut [Buffer; 2]) -> Option<()> {
    let Pairs { values, positions, moves } = pairs;
    let tile_len = positions.len().div_ceil(positions.len().div_ceil(TILE));
    for start in positions.clone().step_by(tile_len) {
        let end = positions.end.min(start + tile_len);
        let tile = tile.fill(scanner, &values[start..end])?;
        let mut pending = &moves[..moves.partition_point(|&length| length < end)];
        let mut from = 0;
        while let (Some(&shortest), Some(&longest)) = (pending.first(), pending.last()) {
            from = from.max(start.saturating_sub(longest));
            let to = (from + BLOCK).min(end - shortest);
            let block = block.fill(scanner, &values[from..to])?;
            for &length in &pending[pending.partition_point(|&length| to + length <= start)..] {
                let upper = (from + length).max(start)..(to + length).min(end);
                let lower = upper.start - length - from..upper.end - length - from;
                scanner.scan(tile.part(upper.start - start..upper.end - start), block.part(lower));
            }
            from = to;
            pending = &pending[..pending.partition_point(|&length| from + length < end)];
        }
    }
    Some(())
}

/// Room for split entries.
#[derive(Default)]
struct Buffer {
    /// The index plane, and then the check plane.
    bytes: AlignedBytes,
    cells: Vec<Cell>,
}

impl Buffer {
    #[inline(always)]
    fn fill<'a, S: Scanner>(&'a mut self, scanner: &S, values: &'a [u16]) -> Option<Planes<'a>> {
        if S::USES_SPREADS {
            self.survey(values);
        }
        let (len, stride) = (values.len(), (values.len() + GROUP).next_multiple_of(WIDEST));
        self.bytes.reserve(2 * stride);
        let (index, check) = self.bytes.bytes_mut().split_at_mut(stride);
        let is_split = scanner.split(values, &mut index[..len], &mut check[..len]);
        is_split.then_some(Planes { values, index, check, cells: &self.cells, start: 0, len })
    }

    /// Fills in the cells.
    #[inline(always)]
    fn survey(&mut self, values: &[u16]) {
        self.cells.clear();
        let (whole, rest) = values.as_chunks::<CELL>();
        for entries in whole {
            self.cells.push(Cell { spread: Spread::of(entries), uniform_end: 0 });
        }
        self.cells.extend((!rest.is_empty()).then(|| Cell { spread: Spread::of(rest), uniform_end: 0 }));
        // The spreads of the next cells alone, and the cell at which the high byte next changes.
        let (mut following, mut change) = ([self.cells[self.cells.len() - 1].spread; GROUP / CELL], self.cells.len());
        for (index, cell) in self.cells.iter_mut().enumerate().rev() {
            let own = cell.spread;
            change = if own.only().is_none() {
                index
            } else if own == following[0] {
                change
            } else {
                index + 1
            };
            *cell =
                Cell { spread: following.into_iter().fold(own, Spread::union), uniform_end: (change * CELL) as u32 };
            following = std::array::from_fn(|later| if later == 0 { own } else { following[later - 1] });
        }
    }
}
