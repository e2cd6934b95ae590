//! The flags of `play`.

use clap::{Args, Subcommand};

use super::{BoardArgs, GameArgs};
use crate::input;

#[derive(Clone, Debug, Subcommand)]
pub enum Contest {
    /// Stone Game IV, or any other game of heaps
    #[command(after_help = "Examples:
  mexwave play stones 21
  mexwave play stones 3 4 5 --take all --misere
  mexwave play stones 10 --code kayles --second

A move is `take 4`, `take 4 from 7`, `take 1 from 7 and leave 3 + 3` or `split 5 into 1 + 4`.")]
    Stones(PlayStonesArgs),
    /// The Flipping Game
    #[command(after_help = "Examples:
  mexwave play flip 5
  mexwave play flip --position board.txt --second

A move is `4x1 at (5, 2)`: a width, a height, and the upper right disk, counted from 1 at the lower left.")]
    Flip(PlayFlipArgs),
}

/// The flags of `play stones`.
#[derive(Clone, Debug, Args)]
pub struct PlayStonesArgs {
    /// The heaps to begin with
    #[arg(value_name = "HEAP", required = true, value_parser = input::number)]
    pub heaps: Vec<u64>,
    #[command(flatten)]
    pub game: GameArgs,
    /// Whoever cannot move wins
    #[arg(long)]
    pub misere: bool,
    /// Let mexwave move first
    #[arg(long)]
    pub second: bool,
}

/// The flags of `play flip`.
#[derive(Clone, Debug, Args)]
pub struct PlayFlipArgs {
    #[command(flatten)]
    pub start: BoardArgs,
    /// Let mexwave move first
    #[arg(long)]
    pub second: bool,
}
