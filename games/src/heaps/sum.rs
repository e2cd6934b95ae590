//! Who wins a heap or a sum of heaps, and how.

use super::play::{Play, Solution};
use crate::{Entries, TableKind, Take};

/// What [`solve_heaps`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeapsAnswer {
    /// The XOR of the heaps' entries: the nim-value, if the table has those. The first player wins unless it is 0.
    pub value: u16,
    /// The winning moves, by heap and then by size.
    pub moves: Vec<Take>,
}

/// Solves a position in which a move takes from any one heap, and lists its first `most` winning moves.
///
/// The table must be one of nim-values, unless at most one heap has any stones: then the cold heaps will do. A
/// table of any other kind is an error. If the game splits heaps, a move says only how many stones are taken.
///
/// ```
/// use mexwave_games::{Heaps, Kernel, Lookup, TableKind, Take, solve_heaps, solve_table};
///
/// let mut table = Lookup::new(solve_table(Kernel::best(), Heaps::squares(7).table(TableKind::Nim), 8)?);
/// let answer = solve_heaps(&mut table, &[4, 7], usize::MAX)?;
/// assert_eq!((answer.value, answer.moves), (2, vec![Take { heap_index: 0, stones: 4 }]));
/// # Ok::<(), mexwave_games::Error>(())
/// ```
pub fn solve_heaps<T: Entries>(table: &mut T, heaps: &[u64], most: usize) -> Result<HeapsAnswer, T::Error> {
    let is_sum = heaps.iter().filter(|&&heap| heap > 0).count() > 1;
    table.require_kind(if is_sum { &[TableKind::Nim] } else { &[TableKind::Nim, TableKind::Cold] })?;
    let Solution { nim_value, moves, .. } = Play::Normal.solve_sum(table, heaps, most)?;
    // Normal play always has a value, and the XOR of 16-bit entries has 16 bits.
    Ok(HeapsAnswer { value: nim_value.unwrap_or_default() as u16, moves })
}
