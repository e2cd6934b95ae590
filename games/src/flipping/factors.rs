//! Factors a board's nim-value, which tells which changes must be counted to get the number of winning first moves.

use super::board::{Axis, Board};
use super::contradiction::Contradiction;
use super::count::{Targets, count_checked_pairs};
use super::merge::Merge;
use crate::{Error, Kernel, Nimber, Table, TableKind};

/// The ways to write a full board's value as a ⊗ b, where a move can change the width table by a and the height
/// table by b. A first move wins exactly when its two changes are such a pair.
#[derive(Clone, Debug)]
pub struct Factors {
    board_value: Nimber,
    pairs: Vec<(u16, u16)>,
    targets: [Targets; 2],
}

impl Factors {
    /// The factors for a board whose strip tables are these, each from entry 0 to the length of its side.
    pub fn new(width_table: &[u16], height_table: &[u16]) -> Factors {
        let whole = |table: &[u16]| Nimber(table.last().copied().unwrap_or(0));
        // A change is an XOR of two entries, so it has no bit above theirs. It need not be an entry itself.
        let bound = |table: &[u16]| {
            let bits = table.iter().fold(0, |bits, value| bits | value);
            u16::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
        };
        let board_value = whole(width_table) * whole(height_table);
        let height_bound = bound(height_table);
        let pairs: Vec<(u16, u16)> = (1..=bound(width_table))
            .filter_map(|a| Some((a, (board_value * Nimber(a).inverse()?).0)))
            .filter(|(_, b)| (1..=height_bound).contains(b))
            .collect();
        let (across, up): (Vec<u16>, Vec<u16>) = pairs.iter().copied().unzip();
        Factors { board_value, pairs, targets: [Targets::new(across), Targets::new(up)] }
    }

    /// The nim-value of the all-white board. The first player wins unless it is 0.
    pub fn board_value(&self) -> Nimber {
        self.board_value
    }

    /// The pairs (a, b), by ascending a. With none, no move wins and nothing needs counting.
    pub fn pairs(&self) -> &[(u16, u16)] {
        &self.pairs
    }

    /// The changes to count along one axis.
    pub fn targets(&self, axis: Axis) -> &Targets {
        &self.targets[axis as usize]
    }

    /// The number of winning first moves, from each axis's counts in the order of its [`Factors::targets`].
    pub fn winning_moves(&self, width_counts: &[u64], height_counts: &[u64]) -> u128 {
        Merge::new(&self.pairs, [(Axis::Width, width_counts), (Axis::Height, height_counts)]).winning_moves()
    }

    /// The factors of a board and the number of its winning first moves, counted on the calling thread.
    ///
    /// `tables` are the strip tables of the width and of the height, and must reach the sides. It fails if counting
    /// shows one of them to be wrong.
    pub fn count(kernel: Kernel, board: &Board, tables: [&Table; 2]) -> Result<(Factors, u128), Error> {
        let values = |axis: Axis| strip_values(tables[axis as usize], board.side(axis));
        let values = [values(Axis::Width)?, values(Axis::Height)?];
        let factors = Factors::new(values[0], values[1]);
        let [across, up] = Axis::BOTH.map(|axis| {
            let values = values[axis as usize];
            let moves = tables[axis as usize].moves();
            if factors.pairs.is_empty() {
                return Ok(Vec::new());
            }
            count_checked_pairs(kernel, values, 0..u64::MAX, moves, factors.targets(axis))
                .map_err(Contradiction::to_error)
        });
        tables.iter().try_for_each(|table| table.inspect())?;
        let count = factors.winning_moves(&across?, &up?);
        Ok((factors, count))
    }
}

/// The entries `0..=side` of a table, if it is one of strip values and has them.
pub(super) fn strip_values(table: &Table, side: u64) -> Result<&[u16], Error> {
    table.spec().require_kind(&[TableKind::Strip])?;
    table
        .values()
        .get(..=side as usize)
        .ok_or_else(|| Error::InvalidJob("a table ends before the side of the board".into()))
}
