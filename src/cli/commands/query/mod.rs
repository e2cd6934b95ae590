//! `mexwave query`: who wins a position, and with which moves.

mod count;
mod explained;
mod flip;
mod lines;
mod listing;
mod nimber;
mod picture;
mod stones;
mod sum;

use anyhow::Result;
use mexwave_games::Play;

use crate::cli::args::{Common, Question};
use crate::cli::output::to_stdout;

/// The ending that `--misere`, or its absence, asks for.
pub fn play(misere: bool) -> Play {
    if misere { Play::Misere } else { Play::Normal }
}

pub fn run(common: &Common, question: &Question) -> Result<()> {
    to_stdout(|out| match question {
        Question::Stones(args) => stones::run(common, args, out),
        Question::Sum(args) => sum::run(common, args, out),
        Question::Count(args) => count::run(common, args, out),
        &Question::Nimber { a, b } => nimber::run(common, a, b, out),
        Question::Flip(args) => flip::run(common, args, out),
    })
}
