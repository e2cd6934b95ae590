//! The winning first moves on a board that is small enough to draw, under the rules of the job's board.

use mexwave_games::{Axis, Board, Flip, Kernel, Position, solve_table};
use serde::{Deserialize, Serialize};

/// The longest side that is drawn.
const LONGEST_SIDE: u64 = 12;
/// The first side that is tried in place of a larger board: that of Project Euler's example.
const USUAL_SIDE: u64 = 5;
const MOST_MOVES: usize = 16;

/// Some winning first moves on a small board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SmallBoard {
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
    /// How many first moves win.
    pub winning_move_count: u32,
    /// The first of them.
    pub moves: Vec<Flip>,
}

impl SmallBoard {
    /// The job's own board if it is small, or else a square one. `None` if none of them has a winning move.
    pub(super) fn like(board: &Board) -> Option<SmallBoard> {
        let table = |axis| solve_table(Kernel::PORTABLE, board.table(axis), LONGEST_SIDE + 1).ok();
        let across = table(Axis::Width)?;
        let up = table(Axis::Height)?;
        let own = Some((board.width, board.height)).filter(|(width, height)| *width.max(height) <= LONGEST_SIDE);
        let squares = (USUAL_SIDE..=LONGEST_SIDE).chain((1..USUAL_SIDE).rev()).map(|side| (side, side));
        own.into_iter().chain(squares).find_map(|(width, height)| {
            let white = Position::new(width as usize, vec![true; (width * height) as usize]).ok()?;
            let answer = white.solve(&across, &up, MOST_MOVES).ok().filter(|answer| !answer.moves.is_empty())?;
            Some(SmallBoard {
                width,
                height,
                winning_move_count: answer.winning_move_count as u32,
                moves: answer.moves,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use mexwave_games::MoveSet;

    use super::*;

    #[test]
    fn a_board_stands_for_itself_if_it_is_small_and_can_be_won() {
        let shown = |board: Board| {
            SmallBoard::like(&board).map(|small| (small.width, small.winning_move_count, small.moves.len()))
        };
        assert_eq!(shown(Board::square(7)), Some((7, 51, MOST_MOVES)));
        assert_eq!(shown(Board::square(4)), Some((5, 8, 8)));
        assert_eq!(shown(Board::square(1_000_000)), Some((5, 8, 8)));
        assert_eq!(shown(Board { widths: MoveSet::from_moves([99]).unwrap(), ..Board::square(100) }), None);
    }
}
