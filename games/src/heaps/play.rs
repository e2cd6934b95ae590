//! Who wins a position of heaps, under either ending, from the usual nim-values.
//!
//! Misère play needs no other table (Ferguson). If no heap's value is above 1, the position is lost when their XOR is 1,
//! and otherwise when it is 0. A heap has the value 1 just if taking the shortest move from it leaves a cold one, so for
//! a lone heap the outcomes are enough.

use crate::{Entries, Error, MoveSet, Take, catalog};

/// The most winning moves that are listed where a period makes it easy to find more.
pub(crate) const MOST_LISTED: usize = 10_000_000;

/// A lost heap with at most this many moves is explained.
const MOST_EXPLAINED: usize = 12;

/// How the game ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Play {
    /// Whoever cannot move loses.
    #[default]
    Normal,
    /// Whoever cannot move wins.
    Misere,
}

/// What [`Play::solve`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Solution {
    /// Whether the player to move wins.
    pub first_player_wins: bool,
    /// The position's nim-value, in normal play, if it is known.
    pub nim_value: Option<u64>,
    /// The winning moves, by heap and then by size.
    pub moves: Vec<Take>,
    /// In a game that is given by a code, the two heaps that each of `moves` leaves, smaller first. 0 stands for none.
    pub leaves: Vec<[u64; 2]>,
    /// For a lone lost heap with few moves, each of them with the shortest winning reply. There is no reply where the
    /// opponent wins by having no move.
    pub replies: Vec<(u64, Option<u64>)>,
}

impl Play {
    /// The moves with which this ending is solved: in misère play, a code becomes the set that it stands for.
    ///
    /// It is an error if the code is not that of a subtraction game. Their misère theory holds for no others.
    pub fn moves_for(self, moves: &MoveSet) -> Result<MoveSet, Error> {
        if self == Play::Misere { catalog::heap_game(moves).misere_moves() } else { Ok(moves.clone()) }
    }

    /// Solves a position of the game with these `moves`, and lists its first `most` winning moves.
    ///
    /// `values` must be nim-values if several heaps have stones or the moves are a code, and `are_nim_values` says
    /// whether they are.
    pub fn solve<T: Entries + ?Sized>(
        self,
        (values, are_nim_values): (&mut T, bool),
        moves: &MoveSet,
        heaps: &[u64],
        most: usize,
    ) -> Result<Solution, T::Error> {
        if moves.is_code() {
            if self == Play::Normal {
                return solve_with_splits(moves, values, heaps, most);
            }
            let mut solution = self.solve((values, are_nim_values), &self.moves_for(moves)?, heaps, most)?;
            solution.leaves = solution.moves.iter().map(|take| [0, heaps[take.heap_index] - take.stones]).collect();
            return Ok(solution);
        }
        let mut filled = heaps.iter().copied().enumerate().filter(|&(_, heap)| heap > 0);
        let (heap_index, heap) = filled.next().unwrap_or_default();
        if filled.next().is_some() {
            return self.solve_sum(values, heaps, most);
        }
        // A misère heap plays as a normal one that is smaller by the shortest move. A smaller heap than that is won.
        let shift = if self == Play::Normal { Some(0) } else { moves.up_to(heap).next() };
        let Some(shift) = shift else { return Ok(Solution { first_player_wins: true, ..Solution::default() }) };
        let value = values.entry(heap - shift)?;
        let nim_value = (self == Play::Normal && (are_nim_values || value == 0)).then_some(value);
        let mut solution = Solution { first_player_wins: value != 0, nim_value, ..Solution::default() };
        if most > 0 && value != 0 {
            let takes = values.moves_to(heap - shift, 0, most)?;
            solution.moves = takes.into_iter().map(|stones| Take { heap_index, stones }).collect();
        } else if most > 0
            && moves.about_how_many(heap) <= 2.0 * MOST_EXPLAINED as f64
            && moves.up_to(heap).nth(MOST_EXPLAINED).is_none()
        {
            for take in moves.up_to(heap) {
                let replies = (heap - take).checked_sub(shift).map(|left| values.moves_to(left, 0, 1)).transpose()?;
                solution.replies.push((take, replies.and_then(|replies| replies.first().copied())));
            }
        }
        Ok(solution)
    }

    pub(super) fn solve_sum<T: Entries + ?Sized>(
        self,
        values: &mut T,
        heaps: &[u64],
        most: usize,
    ) -> Result<Solution, T::Error> {
        let each: Vec<u64> = heaps.iter().map(|&heap| values.entry(heap)).collect::<Result<_, _>>()?;
        let xor = each.iter().fold(0, |xor, value| xor ^ value);
        let large = each.iter().filter(|&&value| value > 1).count();
        let losing_xor = |large: usize| u64::from(self == Play::Misere && large == 0);
        let first_player_wins = xor != losing_xor(large);
        let mut moves = Vec::new();
        for (heap_index, (&heap, &value)) in heaps.iter().zip(&each).enumerate() {
            if first_player_wins && moves.len() < most {
                // Unlike in Nim, a move may also raise a heap's value, so every heap must be tried.
                let wanted = xor ^ value ^ losing_xor(large - usize::from(value > 1));
                let takes = values.moves_to(heap, wanted, most - moves.len())?;
                moves.extend(takes.into_iter().map(|stones| Take { heap_index, stones }));
            }
        }
        Ok(Solution {
            first_player_wins,
            nim_value: (self == Play::Normal).then_some(xor),
            moves,
            ..Solution::default()
        })
    }
}

/// Solves a position in normal play, in which heaps may be split, and lists its first `most` winning moves.
fn solve_with_splits<T>(moves: &MoveSet, values: &mut T, heaps: &[u64], most: usize) -> Result<Solution, T::Error>
where
    T: Entries + ?Sized,
{
    let period = values.period();
    let most = most.min(MOST_LISTED + 1);
    let each: Vec<u64> = heaps.iter().map(|&heap| values.entry(heap)).collect::<Result<_, _>>()?;
    let xor = each.iter().fold(0, |xor, value| xor ^ value);
    let mut solution = Solution { first_player_wins: xor != 0, nim_value: Some(xor), ..Solution::default() };
    if xor == 0 || most == 0 {
        return Ok(solution);
    }
    for (heap_index, (&heap, value)) in heaps.iter().zip(each).enumerate() {
        values.will_search_splits(heap)?;
        for take in moves.takes(heap) {
            let room = most - solution.moves.len();
            for small in moves.small_parts(period, |heap| values.entry(heap), (heap, take), xor ^ value, room)? {
                solution.moves.push(Take { heap_index, stones: take });
                solution.leaves.push([small, heap - take - small]);
            }
        }
    }
    if solution.moves.len() > MOST_LISTED { Err(Error::TooManyMoves.into()) } else { Ok(solution) }
}
