//! W(1), W(2), … in one pass, where W(N) is the number of winning first moves on the all-white N×N board.

use std::collections::HashMap;

use super::contradiction::Contradiction;
use super::position::changes_at;
use crate::integrity::{Inspection, Sealed, require_intact, wrapping_sum};
use crate::{Error, Nimber, Table, TableKind};

/// The cache of factor pairs is cleared when it holds more than this many in all.
const MOST_REMEMBERED_PAIRS: usize = 1 << 24;

const FACTORS: &str = "factors of a board";

/// The number of winning first moves on the all-white square boards of side 1, 2, …, as far as both strip tables go.
///
/// When the board grows by one, each axis's histogram of changes gains only the moves at the new position. So the whole
/// series costs about as much as the full histograms of its last board.
///
/// ```
/// use mexwave_games::{Axis, Board, Kernel, WinningMoveCounts, solve_table};
///
/// let table = |axis| solve_table(Kernel::best(), Board::square(7).table(axis), 8);
/// let counts = WinningMoveCounts::new(table(Axis::Width)?, table(Axis::Height)?);
/// assert_eq!(counts.collect::<Vec<_>>(), [1, 0, 12, 0, 8, 21, 51]);
/// # Ok::<(), mexwave_games::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct WinningMoveCounts {
    tables: [Table; 2],
    side: usize,
    histograms: [Vec<u64>; 2],
    /// How many pairs each of those has counted, which its counts must add up to.
    pairs: [u64; 2],
    /// The first entry that has equalled one of its options.
    contradiction: Option<Contradiction>,
    /// For each axis, a power of two above every entry so far, and so above every change.
    bounds: [usize; 2],
    /// The inverse of each nimber below the width's bound.
    inverses: Sealed<Vec<u16>>,
    /// A cache of the factor pairs, within `bounds`, of the board values met so far. Each list is flattened, so
    /// that its checksum is taken in one piece.
    factors: HashMap<Nimber, Sealed<Vec<u16>>>,
    has_dropped_faulty_factors: bool,
    remembered: usize,
}

impl WinningMoveCounts {
    /// The series for the strip tables of the widths and of the heights. Tables of another kind give no term.
    pub fn new(width_table: Table, height_table: Table) -> WinningMoveCounts {
        WinningMoveCounts {
            tables: [width_table, height_table],
            side: 0,
            histograms: [vec![0; 1 << 16], vec![0; 1 << 16]],
            bounds: [1, 1],
            pairs: [0, 0],
            contradiction: None,
            has_dropped_faulty_factors: false,
            inverses: Sealed::new(vec![0]),
            factors: HashMap::new(),
            remembered: 0,
        }
    }

    /// Fails if the terms so far may be wrong: a bit has flipped in memory, or counting has shown a table to be wrong.
    pub fn inspect_in(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.tables.iter().try_for_each(|table| table.inspect_in(inspection))?;
        for (histogram, pairs) in self.histograms.iter().zip(self.pairs) {
            let part = "histogram of changes";
            require_intact(part, wrapping_sum(inspection.read(part, histogram)) == pairs)?;
        }
        self.inverses.inspect(FACTORS, inspection)?;
        self.inspect_factors(inspection)?;
        self.contradiction.map_or(Ok(()), |found| Err(found.to_error()))
    }

    fn inspect_factors(&self, inspection: &mut Inspection) -> Result<(), Error> {
        require_intact(FACTORS, !self.has_dropped_faulty_factors)?;
        self.factors.values().try_for_each(|pairs| pairs.inspect(FACTORS, inspection))
    }

    /// Counts the pairs that end at the new position of one axis.
    fn count_pairs(&mut self, axis: usize) {
        let table = &self.tables[axis];
        let histogram = &mut self.histograms[axis][..1 << 16];
        changes_at(table, self.side).for_each(|(_, change)| histogram[change] += 1);
        let side = self.side as u64;
        self.pairs[axis] += table.moves().partition_point(|&length| length <= side) as u64;
        if histogram[0] > 0 && self.contradiction.is_none() {
            self.contradiction = Contradiction::find(table.values(), side..side + 1, table.moves());
        }
    }
}

impl Iterator for WinningMoveCounts {
    type Item = u128;

    fn next(&mut self) -> Option<u128> {
        let side = self.side + 1;
        self.tables.iter().all(|table| table.kind() == TableKind::Strip).then_some(())?;
        let entries = [*self.tables[0].values().get(side)?, *self.tables[1].values().get(side)?];
        self.side = side;
        self.count_pairs(0);
        self.count_pairs(1);
        let bounds = [0, 1].map(|axis| self.bounds[axis].max((usize::from(entries[axis]) + 1).next_power_of_two()));
        if bounds != self.bounds || self.remembered > MOST_REMEMBERED_PAIRS {
            self.bounds = bounds;
            self.remembered = 0;
            self.has_dropped_faulty_factors = self.inspect_factors(&mut Inspection::default()).is_err();
            self.factors.clear();
            let inverse = |a: usize| Nimber(a as u16).inverse().unwrap_or_default().0;
            self.inverses.change(|inverses| inverses.extend((inverses.len()..bounds[0]).map(inverse)));
        }
        let value = Nimber(entries[0]) * Nimber(entries[1]);
        let pairs = self.factors.entry(value).or_insert_with(|| {
            let pairs = factors(value, &self.inverses, bounds[1]);
            self.remembered += pairs.len();
            Sealed::new(pairs.into_flattened())
        });
        let count = |axis: usize, change: u16| u128::from(self.histograms[axis][usize::from(change)]);
        Some(pairs.as_chunks().0.iter().map(|&[a, b]| count(0, a) * count(1, b)).sum())
    }
}

/// The pairs (a, b) with a ⊗ b = `value`, `0 < a < inverses.len()` and `0 < b < bound`. `inverses[a]` is 1/a.
fn factors(value: Nimber, inverses: &[u16], bound: usize) -> Vec<[u16; 2]> {
    // Multiplying by `value` is linear, so 16 products give a table for each byte of the other factor.
    let [low, high] = [0, 8].map(|shift| {
        let mut products = [0; 256];
        for bit in 0..8 {
            let product = (value * Nimber(1 << (bit + shift))).0;
            for below in 0..1 << bit {
                products[1 << bit | below] = products[below] ^ product;
            }
        }
        products
    });
    let partners = inverses.iter().map(|&inverse| low[usize::from(inverse & 255)] ^ high[usize::from(inverse >> 8)]);
    (0..=u16::MAX).zip(partners).filter(|&(_, b)| (1..bound).contains(&usize::from(b))).map(<[u16; 2]>::from).collect()
}
