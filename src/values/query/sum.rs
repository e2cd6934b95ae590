//! Queries about a sum of heaps of different games.

use mexwave_games::{Entries, Inspection, MoveSet, Play, Solution};

use super::heaps::with_advice;
use crate::values::known::Values;
use crate::values::provider::Provider;
use crate::{Error, Result, RunDirectory};

/// What [`RunDirectory::solve_sum`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SumAnswer {
    /// Who wins, and with which moves. Each move has its `leaves`.
    pub solution: Solution,
    /// The nim-value of each heap, in its own game and in normal play.
    pub nim_values: Vec<u64>,
}

impl RunDirectory {
    /// Solves a position whose heaps each have their own game, and lists its first `most` winning moves. A move is made
    /// in any one heap. The nim-values of each game are found as by [`RunDirectory::heap_solver`].
    pub fn solve_sum(&self, heaps: &[(MoveSet, u64)], play: Play, most: usize) -> Result<SumAnswer> {
        self.provider().solve_sum(heaps, play, most)
    }
}

impl Provider {
    /// See [`RunDirectory::solve_sum`].
    pub fn solve_sum(&self, heaps: &[(MoveSet, u64)], play: Play, most: usize) -> Result<SumAnswer> {
        // Each game is listed once, with its largest heap.
        let mut games: Vec<(&MoveSet, u64)> = Vec::new();
        let mut numbered = Vec::new();
        for (game, heap) in heaps {
            play.moves_for(game).map_err(Error::invalid)?;
            let index = games.iter().position(|(other, _)| *other == game).unwrap_or(games.len());
            if index == games.len() {
                games.push((game, 0));
            }
            games[index].1 = games[index].1.max(*heap);
            numbered.push((index, *heap));
        }

        let mut values: Vec<Values> = Vec::new();
        for (game, largest) in games {
            values.push(self.heap_solver(game.clone()).into_nim_values(largest)?);
        }
        let solution = play.solve_games(&mut values.iter_mut().collect::<Vec<_>>(), &numbered, most);
        let nim_values = numbered.iter().map(|&(game, heap)| values[game].entry(heap)).collect::<Result<_>>();
        // A flipped bit explains any other failure, so it is looked for first.
        for values in &values {
            values.inspect(&mut Inspection::default())?;
        }
        Ok(SumAnswer { solution: solution.map_err(with_advice)?, nim_values: nim_values? })
    }
}
