//! Walks the pairs in an order that suits the caches, handing them to a vector kernel as bytes.
//!
//! A vector holds twice as many bytes as entries, so each entry is split into two bytes: an *index*, and a *check* that
//! holds the rest of its bits. An array of either is a *plane*. Both are linear under XOR, so the bytes of a pair's
//! change are the XORs of its two entries' bytes.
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
/// The pairs in a group, which share one test of which high bytes can occur. A larger group amortises that test, but
/// lets fewer targets be ruled out.
pub(super) const GROUP: usize = 256;
/// Entries that share one [`HighBytes`].
const CELL: usize = 64;

/// The pairs to count: each of `positions` with each of the ascending `moves` that is legal there.
#[derive(Clone)]
pub(super) struct Pairs<'a> {
    pub values: &'a [u16],
    pub positions: Range<usize>,
    pub moves: &'a [usize],
}

/// A superset of the high bytes of some values: all the bytes that agree with `sample` outside the `varying` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct HighBytes {
    sample: u8,
    varying: u8,
}

impl HighBytes {
    #[inline(always)]
    fn of(values: &[u16]) -> HighBytes {
        let varying = values.iter().fold(0, |varying, value| varying | value ^ values[0]);
        HighBytes { sample: (values[0] >> 8) as u8, varying: (varying >> 8) as u8 }
    }

    /// A set that covers both sets.
    #[inline(always)]
    fn union(self, other: HighBytes) -> HighBytes {
        HighBytes { sample: self.sample, varying: self.varying | other.varying | self.sample ^ other.sample }
    }

    /// The set of the XORs of a member of each.
    #[inline(always)]
    pub fn xor(self, other: HighBytes) -> HighBytes {
        HighBytes { sample: self.sample ^ other.sample, varying: self.varying | other.varying }
    }

    /// The high byte, if there can be only one.
    #[inline(always)]
    pub fn only(self) -> Option<u8> {
        (self.varying == 0).then_some(self.sample)
    }

    #[inline(always)]
    pub fn high_bytes(self) -> impl Iterator<Item = u8> {
        let subsets = std::iter::successors(Some(self.varying), move |bits| Some(bits.checked_sub(1)? & self.varying));
        subsets.map(move |bits| self.sample ^ bits)
    }
}

/// A summary of the high bytes at and after one cell of [`CELL`] entries.
#[derive(Clone, Copy)]
struct Cell {
    /// The high bytes of any group that starts in the cell.
    high_set: HighBytes,
    /// The entries from the cell's first to before this one share their high byte.
    uniform_end: u32,
}

/// Consecutive entries, split into an index plane and a check plane.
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

    /// The index bytes from `at` on. At least [`GROUP`] more bytes can be read past the end, with arbitrary contents.
    #[inline(always)]
    pub fn index(self, at: usize) -> &'a [u8] {
        &self.index[self.start + at..]
    }

    /// The check bytes, likewise.
    #[inline(always)]
    pub fn check(self, at: usize) -> &'a [u8] {
        &self.check[self.start + at..]
    }

    /// The high bytes that the group of entries from `at` on may have.
    #[inline(always)]
    pub fn high_set(self, at: usize) -> HighBytes {
        self.cells[(self.start + at) / CELL].high_set
    }

    /// How many entries from `at` on are known to share their high byte. They may pass the end of the run.
    #[inline(always)]
    pub fn uniform_len(self, at: usize) -> usize {
        (self.cells[(self.start + at) / CELL].uniform_end as usize).saturating_sub(self.start + at)
    }
}

/// A kernel that looks for targets among split entries.
pub(super) trait Scanner {
    /// Whether it calls [`Planes::high_set`] and [`Planes::uniform_len`].
    const USES_HIGH_BYTES: bool;

    /// Splits `values` into two planes of the same length. False if they are too wide for it.
    fn split(&self, values: &[u16], index: &mut [u8], check: &mut [u8]) -> bool;

    /// Counts the targets among the XORs of two runs of one length, at most [`BLOCK`].
    fn scan(&mut self, upper: Planes, lower: Planes);
}

/// Scans every pair once. `None` if the scanner met a value that it cannot split.
#[inline(always)]
pub(super) fn sweep(scanner: &mut impl Scanner, pairs: Pairs) -> Option<()> {
    thread_local! {
        /// Reused between calls. A count is made of many short calls, and each would otherwise map and zero new memory.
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
        if S::USES_HIGH_BYTES {
            self.summarize_cells(values);
        }
        let (len, stride) = (values.len(), (values.len() + GROUP).next_multiple_of(WIDEST));
        self.bytes.reserve(2 * stride);
        let (index, check) = self.bytes.bytes_mut().split_at_mut(stride);
        let is_split = scanner.split(values, &mut index[..len], &mut check[..len]);
        is_split.then_some(Planes { values, index, check, cells: &self.cells, start: 0, len })
    }

    /// Computes the summary of each cell of `values`.
    #[inline(always)]
    fn summarize_cells(&mut self, values: &[u16]) {
        self.cells.clear();
        let (whole, rest) = values.as_chunks::<CELL>();
        for entries in whole {
            self.cells.push(Cell { high_set: HighBytes::of(entries), uniform_end: 0 });
        }
        self.cells.extend((!rest.is_empty()).then(|| Cell { high_set: HighBytes::of(rest), uniform_end: 0 }));
        // Going backwards, track the following cells' own high bytes, and the cell at which the high byte next changes.
        let (mut following, mut change) = ([self.cells[self.cells.len() - 1].high_set; GROUP / CELL], self.cells.len());
        for (index, cell) in self.cells.iter_mut().enumerate().rev() {
            let own = cell.high_set;
            change = if own.only().is_none() {
                index
            } else if own == following[0] {
                change
            } else {
                index + 1
            };
            *cell = Cell {
                high_set: following.into_iter().fold(own, HighBytes::union),
                uniform_end: (change * CELL) as u32,
            };
            following = std::array::from_fn(|later| if later == 0 { own } else { following[later - 1] });
        }
    }
}
