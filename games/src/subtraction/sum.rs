//! Who wins a heap or a sum of heaps, and how.

use crate::{Entries, TableKind};

/// A move in a position of several heaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Take {
    /// Which heap, counted from 0.
    pub heap_index: usize,
    /// How many stones are taken.
    pub stones: u64,
}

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
/// table of any other kind is an error.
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
    let value = heaps.iter().try_fold(0, |value, &heap| Ok(value ^ table.entry(heap)?))?;
    let mut moves = Vec::new();
    for (heap_index, &heap) in heaps.iter().enumerate() {
        if value != 0 && moves.len() < most {
            // Unlike in Nim, a move may also raise a heap's value, so every heap must be tried.
            let wanted = table.entry(heap)? ^ value;
            let takes = table.moves_to(heap, wanted, most - moves.len())?;
            moves.extend(takes.into_iter().map(|stones| Take { heap_index, stones }));
        }
    }
    Ok(HeapsAnswer { value, moves })
}
