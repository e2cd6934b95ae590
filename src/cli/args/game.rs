//! The flags that name a heap game.

use clap::Args;
use mexwave_games::MoveSet;

use super::set::SetArg;

/// `--take` or `--code`.
#[derive(Clone, Debug, Default, Args)]
#[group(id = "game", multiple = false)]
pub struct GameArgs {
    /// How many stones a move may take: a list such as 1-5,9 or 1,4- (no end), all-but:2,3, @FILE, or squares,
    /// triangular, cubes, pentagonal, powers-of-K, fibonacci, factorials, primes, primes-minus-one, all [default: squares]
    #[arg(long, value_name = "SET")]
    pub take: Option<SetArg>,
    /// A game that may split heaps: an octal code such as 0.77, or kayles, dawsons-kayles, dawsons-chess, officers,
    /// treblecross (heap n is a strip of n - 2 cells), grundy
    #[arg(long, value_name = "CODE", value_parser = SetArg::from_code)]
    pub code: Option<SetArg>,
}

impl GameArgs {
    /// Whichever was given.
    pub fn given(&self) -> &Option<SetArg> {
        if self.code.is_some() { &self.code } else { &self.take }
    }

    pub fn flag(&self) -> &'static str {
        if self.code.is_some() { "--code" } else { "--take" }
    }

    /// The moves that were given, or else the squares.
    pub fn load(&self) -> anyhow::Result<MoveSet> {
        super::load_or(self.given(), MoveSet::SQUARES)
    }
}
