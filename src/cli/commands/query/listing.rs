//! How much of an answer about heaps is shown. On a terminal it fits a screen, unless more is asked for.

use mexwave_games::Solution;

use crate::cli::args::Common;
use crate::cli::output;

const MOVES_ON_A_SCREEN: usize = 10;
const HEAPS_ON_A_SCREEN: usize = 8;

/// What ends a list of moves that was cut to fit a screen.
pub const MORE_MOVES: &str = "more moves win, and --max-moves K lists K of them";

#[derive(Clone, Copy)]
pub struct Listing {
    /// How many winning moves to look for.
    pub moves_to_find: usize,
    /// How many heaps of the position are named.
    pub most_heaps: usize,
    /// Whether the last of `moves_to_find` only shows that there are more than fit.
    is_cut: bool,
}

impl Listing {
    pub fn new(common: &Common, max_moves: Option<u64>) -> Listing {
        let is_on_screen = !common.json && output::is_on_screen();
        let moves_to_find = match max_moves {
            Some(most) => most.try_into().unwrap_or(usize::MAX),
            None if is_on_screen => MOVES_ON_A_SCREEN + 1,
            None => usize::MAX,
        };
        let most_heaps = if is_on_screen { HEAPS_ON_A_SCREEN } else { usize::MAX };
        Listing { moves_to_find, most_heaps, is_cut: is_on_screen && max_moves.is_none() }
    }

    /// Drops the moves that do not fit, and says whether there were any.
    pub fn cut(self, solution: &mut Solution) -> bool {
        let has_more = self.is_cut && solution.moves.len() > MOVES_ON_A_SCREEN;
        if has_more {
            solution.moves.truncate(MOVES_ON_A_SCREEN);
            solution.leaves.truncate(MOVES_ON_A_SCREEN);
        }
        has_more
    }
}
