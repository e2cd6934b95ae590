//! Who wins a position of heaps, under either ending, from the usual nim-values.
//!
//! Misère play needs no other table (Ferguson). If no heap's value is above 1, the position is lost when their XOR is 1,
//! and otherwise when it is 0. A heap has the value 1 just if taking the shortest move from it leaves a cold one, so for
//! a lone heap the outcomes are enough.

use crate::{Entries, Error, MoveSet, TableKind, Take, catalog};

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
    /// In a game that is given by a code, and in a sum of different games, the two heaps that each of `moves` leaves,
    /// smaller first. 0 stands for none.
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
                return self.solve_sum(&mut [values], of_one_game(heaps), most, Leaves::Listed);
            }
            let mut solution = self.solve((values, are_nim_values), &self.moves_for(moves)?, heaps, most)?;
            solution.leaves = solution.moves.iter().map(|take| [0, heaps[take.heap_index] - take.stones]).collect();
            return Ok(solution);
        }
        let mut filled = heaps.iter().copied().enumerate().filter(|&(_, heap)| heap > 0);
        let (heap_index, heap) = filled.next().unwrap_or_default();
        if filled.next().is_some() {
            return self.solve_sum(&mut [values], of_one_game(heaps), most, Leaves::Unlisted);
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

    /// Solves a sum of heaps of different games, and lists its first `most` winning moves.
    ///
    /// `games` has the nim-values of each game. Each of `heaps` is the index of its game, and its size. Misère play is
    /// an error unless all are subtraction games.
    pub fn solve_games<T: Entries + ?Sized>(
        self,
        games: &mut [&mut T],
        heaps: &[(usize, u64)],
        most: usize,
    ) -> Result<Solution, T::Error> {
        if heaps.iter().any(|&(game, _)| game >= games.len()) {
            return Err(Error::InvalidJob("a heap belongs to none of the games".into()).into());
        }
        for values in games.iter() {
            values.require_kind(&[TableKind::Nim])?;
            self.moves_for(values.move_set())?;
        }
        self.solve_sum(games, heaps.iter().copied(), most, Leaves::Listed)
    }

    pub(super) fn solve_sum<T: Entries + ?Sized>(
        self,
        games: &mut [&mut T],
        heaps: impl Iterator<Item = (usize, u64)> + Clone,
        most: usize,
        leaves: Leaves,
    ) -> Result<Solution, T::Error> {
        let each: Vec<u64> = heaps.clone().map(|(game, heap)| games[game].entry(heap)).collect::<Result<_, _>>()?;
        let xor = each.iter().fold(0, |xor, value| xor ^ value);
        let large = each.iter().filter(|&&value| value > 1).count();
        let losing_xor = |large: usize| u64::from(self == Play::Misere && large == 0);
        let mut solution = Solution {
            first_player_wins: xor != losing_xor(large),
            nim_value: (self == Play::Normal).then_some(xor),
            ..Solution::default()
        };
        let most = if leaves == Leaves::Listed { most.min(MOST_LISTED + 1) } else { most };
        // Unlike in Nim, a move may also raise a heap's value, so every heap must be tried.
        for (heap_index, ((game, heap), value)) in heaps.zip(each).enumerate() {
            let room = most - solution.moves.len();
            if !solution.first_player_wins || room == 0 {
                break;
            }
            let wanted = xor ^ value ^ losing_xor(large - usize::from(value > 1));
            if leaves == Leaves::Unlisted {
                let takes = games[game].moves_to(heap, wanted, room)?;
                solution.moves.extend(takes.into_iter().map(|stones| Take { heap_index, stones }));
                continue;
            }
            for (stones, small) in options_with(&mut *games[game], heap, wanted, room)? {
                solution.moves.push(Take { heap_index, stones });
                solution.leaves.push([small, heap - stones - small]);
            }
        }
        if solution.leaves.len() > MOST_LISTED { Err(Error::TooManyMoves.into()) } else { Ok(solution) }
    }
}

/// Whether a solution says what each move leaves. If not, splits that take the same stones count as one move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leaves {
    Listed,
    Unlisted,
}

/// These heaps, each with the index of the only game.
pub(super) fn of_one_game(heaps: &[u64]) -> impl Iterator<Item = (usize, u64)> + Clone {
    heaps.iter().map(|&heap| (0, heap))
}

/// The first `most` moves from a heap that leave the value `wanted`. Each is the stones that it takes, and the smaller
/// part that it leaves, which is 0 unless it splits the heap.
fn options_with<T>(values: &mut T, heap: u64, wanted: u64, most: usize) -> Result<Vec<(u64, u64)>, T::Error>
where
    T: Entries + ?Sized,
{
    if !values.move_set().is_code() {
        return Ok(values.moves_to(heap, wanted, most)?.into_iter().map(|take| (take, 0)).collect());
    }
    let code = values.move_set().clone();
    let period = values.period();
    values.will_search_splits(heap)?;
    let mut options = Vec::new();
    for take in code.takes(heap) {
        let parts = code.small_parts(period, |heap| values.entry(heap), (heap, take), wanted, most - options.len())?;
        options.extend(parts.into_iter().map(|small| (take, small)));
    }
    Ok(options)
}
