//! `mexwave query`: who wins a position, and with which moves.

mod flip;
mod picture;
mod stones;

use anyhow::Result;

use crate::cli::args::{Common, Question};
use crate::cli::output::to_stdout;

pub fn run(common: &Common, question: &Question) -> Result<()> {
    to_stdout(|out| match question {
        Question::Stones(args) => stones::run(common, args, out),
        Question::Flip(args) => flip::run(common, args, out),
    })
}
