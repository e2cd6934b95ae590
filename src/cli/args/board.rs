//! The flags that name a position of the Flipping Game, and its rules.

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use mexwave_games::{Board, MoveSet, Position};

use super::set::{SetArg, load_or};
use crate::cli::output;
use crate::{Error, input};

/// An all-white board or a drawn one, and the rectangles that may be flipped.
#[derive(Clone, Debug, Args)]
#[command(group(ArgGroup::new("start").required(true).args(["size", "board", "position"])))]
pub struct BoardArgs {
    /// An all-white board of N by N, or WxH
    #[arg(value_name = "SIZE", value_parser = input::board_size)]
    pub size: Option<(u64, u64)>,
    /// The same as SIZE
    #[arg(long, value_name = "SIZE", value_parser = input::board_size)]
    pub board: Option<(u64, u64)>,
    /// A position drawn in a text file, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub position: Option<PathBuf>,
    /// The widths that a flipped rectangle may have: a name, a list such as 1-5,9, or @FILE [default: squares]
    #[arg(long, value_name = "SET")]
    pub widths: Option<SetArg>,
    /// The heights that it may have [default: triangular]
    #[arg(long, value_name = "SET")]
    pub heights: Option<SetArg>,
}

impl BoardArgs {
    /// The board, and its disks unless all are white.
    pub fn load(&self) -> Result<(Board, Option<Position>)> {
        let position = self.position.as_deref().map(input::position).transpose()?.map(output::with_notes);
        let drawn = position.as_ref().map(|position| (position.width(), position.height()));
        let (width, height) = drawn.or(self.size).or(self.board).ok_or(Error::invalid("give a size or --position"))?;
        let widths = load_or(&self.widths, MoveSet::SQUARES)?;
        let heights = load_or(&self.heights, MoveSet::TRIANGULAR)?;
        Ok((Board { width, height, widths, heights }, position))
    }

    pub fn sets(&self) -> [&Option<SetArg>; 2] {
        [&self.widths, &self.heights]
    }
}
