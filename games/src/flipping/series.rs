//! W(1), W(2), … in one pass, where W(N) is the number of winning first moves on the all-white N×N board.

use std::collections::HashMap;

use super::position::changes_at;
use crate::{Nimber, Table, TableKind};

/// The cache of factor pairs is cleared when it holds more than this many in all.
const MOST_REMEMBERED_PAIRS: usize = 1 << 24;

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
    /// For each axis, a power of two above every entry so far, and so above every change.
    bounds: [usize; 2],
    /// The inverse of each nimber below the width's bound.
    inverses: Vec<u16>,
    /// A cache of the factor pairs, within `bounds`, of the board values met so far.
    factors: HashMap<Nimber, Vec<(u16, u16)>>,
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
            inverses: vec![0],
            factors: HashMap::new(),
            remembered: 0,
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
        for (table, histogram) in self.tables.iter().zip(&mut self.histograms) {
            let histogram = &mut histogram[..1 << 16];
            changes_at(table, side).for_each(|(_, change)| histogram[change] += 1);
        }
        let bounds = [0, 1].map(|axis| self.bounds[axis].max((usize::from(entries[axis]) + 1).next_power_of_two()));
        if bounds != self.bounds || self.remembered > MOST_REMEMBERED_PAIRS {
            (self.bounds, self.remembered) = (bounds, 0);
            self.factors.clear();
            let inverse = |a: usize| Nimber(a as u16).inverse().unwrap_or_default().0;
            self.inverses.extend((self.inverses.len()..bounds[0]).map(inverse));
        }
        let value = Nimber(entries[0]) * Nimber(entries[1]);
        let pairs = self.factors.entry(value).or_insert_with(|| {
            let pairs = factors(value, &self.inverses, bounds[1]);
            self.remembered += pairs.len();
            pairs
        });
        let count = |axis: usize, change: u16| u128::from(self.histograms[axis][usize::from(change)]);
        Some(pairs.iter().map(|&(a, b)| count(0, a) * count(1, b)).sum())
    }
}

/// The pairs (a, b) with a ⊗ b = `value`, `0 < a < inverses.len()` and `0 < b < bound`. `inverses[a]` is 1/a.
fn factors(value: Nimber, inverses: &[u16], bound: usize) -> Vec<(u16, u16)> {
    // Multiplying by `value` is linear, so 16 products give a table for each byte of the other factor.
    let [low, high] = [0, 8].map(|shift| {
        let mut products = [0; 256];
        for bit in 0..8 {
            let product = (value * Nimber(1 << (bit + shift))).0;
            (0..1 << bit).for_each(|below| products[1 << bit | below] = products[below] ^ product);
        }
        products
    });
    let partners = inverses.iter().map(|&inverse| low[usize::from(inverse & 255)] ^ high[usize::from(inverse >> 8)]);
    (0..=u16::MAX).zip(partners).filter(|&(_, b)| (1..bound).contains(&usize::from(b))).collect()
}
