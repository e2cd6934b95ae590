//! `mexwave play`: a game against the solver.

mod board;
mod dialogue;
mod game;
mod heaps;

use std::io::{self, IsTerminal};

use anyhow::Result;

use crate::cli::args::{Common, Contest};
use crate::cli::output::{self, to_stdout};
use crate::input::Turns;
use board::BoardGame;
use dialogue::{Dialogue, Player};
use game::Game;
use heaps::HeapGame;

pub fn run(common: &Common, contest: &Contest) -> Result<()> {
    match contest {
        Contest::Stones(args) => {
            let (game, start) = HeapGame::new(common, args)?;
            play(common, game, start, args.second)
        }
        Contest::Flip(args) => {
            let (game, start) = BoardGame::new(common, args)?;
            play(common, game, start, args.second)
        }
    }
}

fn play<G: Game>(common: &Common, mut game: G, start: G::Position, is_second: bool) -> Result<()> {
    // A position that is too large to solve is refused before anything is drawn.
    game.advise(&start)?;
    let first = if is_second { Player::Mexwave } else { Player::You };
    let turns = Turns::new(io::stdin());
    let is_echoed = io::stdin().is_terminal() && output::is_on_screen();
    if common.json {
        // Standard output is kept for the result.
        let record = Dialogue { game, turns, is_echoed, out: &mut io::stderr() }.play(start, first)?;
        return output::print_json(&record);
    }
    to_stdout(|out| Dialogue { game, turns, is_echoed, out }.play(start, first).map(drop))
}
