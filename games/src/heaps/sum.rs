//! Who wins a heap or a sum of heaps, and how.

use super::play::{Leaves, Play, Solution, of_one_game};
use crate::{Entries, Error, TableKind, Take};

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
    let Solution { nim_value, moves, .. } =
        Play::Normal.solve_sum(&mut [table], of_one_game(heaps), most, Leaves::Unlisted)?;
    // Normal play always has a value. Only one that comes from a formula can be too large.
    let too_large = |_| Error::ValueOverflow { position: heaps.iter().copied().max().unwrap_or(0) };
    Ok(HeapsAnswer { value: nim_value.unwrap_or_default().try_into().map_err(too_large)?, moves })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Family, Measure, MoveSet, Periodic};

    #[test]
    fn a_periodic_game_is_refused_where_its_entries_would_name_the_wrong_winner() {
        let nim = Periodic::of_one_run(&Family::All.into()).unwrap();
        assert_eq!(solve_heaps(&mut &nim, &[65_535], 0).unwrap().value, 65_535);
        assert_eq!(solve_heaps(&mut &nim, &[65_536], 0), Err(Error::ValueOverflow { position: 65_536 }));

        let moves = MoveSet::from_moves([1, 2, 4]).unwrap();
        let periodic = |measure| Periodic::find(&moves, measure, 100, |_| true).unwrap().unwrap();
        assert_eq!(solve_heaps(&mut &periodic(Measure::NimValues), &[1, 2], 0).unwrap().value, 3);
        assert!(matches!(solve_heaps(&mut &periodic(Measure::Outcomes), &[1, 2], 0), Err(Error::WrongTable { .. })));
    }
}
