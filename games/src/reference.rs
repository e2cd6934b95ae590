//! Plain, slow solvers that follow the definitions. The optimised kernels are tested and spot-checked against them.

pub use crate::flipping::reference::{count_pairs, histogram, winning_move_count};
use crate::mex::{self, Origin};
use crate::{MoveSet, Table, TableKind, recurrence, splitting, subtraction};

/// What [`Table::entry`] should be at `position`, given the entries before it, which the table must have.
/// `None` means that the value needs 17 bits.
pub fn entry(table: &Table, position: u64) -> Option<u16> {
    recurrence::of(table.spec()).reference_entry(table, position)
}

/// The entry that follows `earlier` in a table of strip values or of nim-values, or `None` if it needs 17 bits.
///
/// It is the value that no move leads to and that is nearest, by XOR, to the previous entry (a strip) or to 0 (a heap).
pub fn next_value(kind: TableKind, earlier: &[u16], moves: &[u64]) -> Option<u16> {
    mex::reference::next_value(origin(kind), earlier, moves)
}

/// The first `len` entries of a table of strip values or of nim-values; fewer if one needs 17 bits. A code has only
/// nim-values.
pub fn values(kind: TableKind, moves: &MoveSet, len: u64) -> Vec<u16> {
    match moves.code() {
        Some(code) => splitting::reference::values(code, len),
        None => mex::reference::values(origin(kind), moves, len),
    }
}

/// The cold heaps below `len`: those that the player to move loses.
pub fn cold_heaps(moves: &MoveSet, len: u64) -> Vec<u64> {
    let Some(code) = moves.code() else { return subtraction::reference::cold_heaps(moves, len) };
    (0..).zip(splitting::reference::values(code, len)).filter(|&(_, value)| value == 0).map(|(heap, _)| heap).collect()
}

/// Where the search for a value starts. For `Cold` the values are the nim-values, which are 0 exactly at the cold
/// heaps.
fn origin(kind: TableKind) -> Origin {
    match kind {
        TableKind::Strip => Origin::Previous,
        TableKind::Nim | TableKind::Cold => Origin::Zero,
    }
}
