//! The flags of `query` and `export`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::{BoardArgs, GameArgs, JobArgs};
use crate::ExportTable;
use crate::input;

#[derive(Clone, Debug, Subcommand)]
pub enum Question {
    /// Who wins a heap or a sum of heaps, and every winning move
    #[command(after_help = "Examples:
  mexwave query stones 1e6
  mexwave query stones 4 7 29             one position of three heaps
  mexwave query stones 4 7 29 --each      three positions
  mexwave query stones 30 --code kayles   a game that splits heaps
  mexwave query stones - < heaps.txt      one position for each line

With no stored run that reaches the heaps, it computes the table, or a period, if that takes only seconds.")]
    Stones(StonesArgs),
    /// Who wins a sum of heaps of different games, and every winning move
    #[command(after_help = "Examples:
  mexwave query sum kayles:7 squares:10,12 all-but:2,3:9
  mexwave query sum 0.07:100 1,3,4:1e18 --max-moves 1

A move is made in any one heap, by the rules of that heap's game.")]
    Sum(SumArgs),
    /// Who wins a position of the Flipping Game, and its winning moves
    #[command(after_help = "Examples:
  mexwave query flip 5
  mexwave query flip 1000x20 --max-moves 3
  mexwave query flip --position board.txt

A position is drawn top row first, with O, W or 1 for a white disk and ., B or 0 for a black one.")]
    Flip(FlipArgs),
    /// How many positions of several heaps are lost, and how many won
    #[command(after_help = "Examples:
  mexwave query count --heaps 3 --to 1e5          Project Euler 310
  mexwave query count --heaps 5 --to 1e18 --take 2,5,7
  mexwave query count --heaps 6 --to 8 --ordered --take 2,3,5,7")]
    Count(CountArgs),
    /// The nim-sum and the nim-product of two numbers
    #[command(after_help = "Examples:
  mexwave query nimber 8 4")]
    Nimber {
        /// A number below 2^64
        #[arg(value_parser = input::number)]
        a: u64,
        /// Another
        #[arg(value_parser = input::number)]
        b: u64,
    },
}

/// The flags of `query count`.
#[derive(Clone, Debug, Args)]
pub struct CountArgs {
    /// How many heaps a position has
    #[arg(long, value_name = "K", value_parser = input::number)]
    pub heaps: u64,
    /// Each heap has at least N stones
    #[arg(long, value_name = "N", value_parser = input::number, default_value_t = 0)]
    pub from: u64,
    /// Each heap has at most N stones
    #[arg(long, value_name = "N", value_parser = input::number)]
    pub to: u64,
    /// Tell the heaps apart, so that 1 + 2 and 2 + 1 are two positions
    #[arg(long)]
    pub ordered: bool,
    #[command(flatten)]
    pub game: GameArgs,
    /// Whoever cannot move wins
    #[arg(long)]
    pub misere: bool,
}

/// The flags of `query stones`.
#[derive(Clone, Debug, Args)]
pub struct StonesArgs {
    /// The heaps of the position, or - to read one position from each line of standard input
    #[arg(value_name = "HEAP", required = true)]
    pub heaps: Vec<String>,
    /// Take each heap as a position of its own
    #[arg(long)]
    pub each: bool,
    #[command(flatten)]
    pub game: GameArgs,
    /// Whoever cannot move wins
    #[arg(long)]
    pub misere: bool,
    /// List at most this many winning moves; 0 only says who wins [default: all; on a terminal, 10]
    #[arg(long, value_name = "K", value_parser = input::number)]
    pub max_moves: Option<u64>,
}

/// The flags of `query sum`.
#[derive(Clone, Debug, Args)]
pub struct SumArgs {
    /// A set, a code or a name; a colon; and one or more heaps with commas between them
    #[arg(value_name = "GAME:HEAP", required = true, value_parser = input::summand)]
    pub summands: Vec<input::Summand>,
    /// Whoever cannot move wins
    #[arg(long)]
    pub misere: bool,
    /// List at most this many winning moves; 0 only says who wins [default: all; on a terminal, 10]
    #[arg(long, value_name = "K", value_parser = input::number)]
    pub max_moves: Option<u64>,
}

/// The flags of `query flip`.
#[derive(Clone, Debug, Args)]
pub struct FlipArgs {
    #[command(flatten)]
    pub start: BoardArgs,
    /// List at most this many winning moves; all are counted [default: 100; on a terminal, as many as fit]
    #[arg(long, value_name = "K", value_parser = input::number)]
    pub max_moves: Option<u64>,
}

/// The flags of `export`.
#[derive(Clone, Debug, Args)]
pub struct ExportArgs {
    /// What to write
    #[arg(value_enum)]
    pub table: ExportTable,
    /// The form of the file [default: by the extension of --output, else bfile]
    #[arg(long, value_enum)]
    pub format: Option<ExportFormat>,
    /// The largest heap or side [default: all that the job covers]
    #[arg(long, value_name = "N", value_parser = input::number, conflicts_with = "terms")]
    pub to: Option<u64>,
    /// Write exactly this many terms
    #[arg(long, value_name = "K", value_parser = input::number)]
    pub terms: Option<u64>,
    /// Begin at the term with this index, and skip those before it
    #[arg(long, value_name = "I", value_parser = input::index)]
    pub from: Option<i128>,
    /// Whoever cannot move wins; for cold and outcomes
    #[arg(long)]
    pub misere: bool,
    /// The index of the first term [default: 0; for width-values, height-values and w, 1]
    #[arg(long, value_name = "I", value_parser = input::signed_number)]
    pub offset: Option<i64>,
    /// Begin a b-file with comments: the game, the command, the release, the digest and the level of checking
    #[arg(long)]
    pub header: bool,
    /// Write to this file instead of standard output (-)
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub job: JobArgs,
}

/// The forms of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ExportFormat {
    /// Lines of `index value`, as the OEIS takes them
    Bfile,
    /// A header, then lines of `index,value`
    Csv,
    /// A NumPy array of the values
    Npy,
    /// A plot of the terms
    Svg,
}
