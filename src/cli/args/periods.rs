//! The flags of `period` and `survey`.

use std::path::PathBuf;

use anyhow::Context;
use clap::{ArgGroup, Args};
use mexwave_games::{Kernel, Measure};

use super::GameArgs;
use super::service::MAX_THREADS;
use crate::input;

/// Whose period is asked for.
#[derive(Clone, Copy, Debug, Args)]
pub struct MeasureArgs {
    /// The period of who wins, not of the nim-values
    #[arg(long)]
    pub outcomes: bool,
    /// The period of who wins when whoever cannot move wins
    #[arg(long)]
    pub misere: bool,
}

impl MeasureArgs {
    pub fn measure(self) -> Measure {
        match (self.misere, self.outcomes) {
            (true, _) => Measure::MisereOutcomes,
            (false, true) => Measure::Outcomes,
            (false, false) => Measure::NimValues,
        }
    }
}

/// The flags of `period`.
#[derive(Clone, Debug, Args)]
#[command(
    mut_group("game", |group| group.required(true)),
    mut_arg("take", |take| take.help("How many stones a move may take: a finite set, such as 1-5,9 or @FILE, or all but some, such as all-but:2,3"))
)]
pub struct PeriodArgs {
    #[command(flatten)]
    pub game: GameArgs,
    #[command(flatten)]
    pub measure: MeasureArgs,
    /// Give up unless the heaps up to N prove a period [default: 1e9; for one run of moves no limit; for a code,
    /// what is stored and some seconds more]
    #[arg(long, value_name = "N", value_parser = input::number)]
    pub up_to: Option<u64>,
}

/// The flags of `survey`.
#[derive(Clone, Debug, Args)]
#[command(group = ArgGroup::new("family").required(true).args(["moves", "largest", "digits", "games"]))]
pub struct SurveyArgs {
    /// Every set of K moves, with none above --largest-up-to
    #[arg(long, value_name = "K", value_parser = input::number, requires = "largest_up_to")]
    pub moves: Option<u64>,
    /// The bound on the moves of --moves
    #[arg(long, value_name = "M", value_parser = input::number, requires = "moves", conflicts_with_all = ["largest", "digits", "games"])]
    pub largest_up_to: Option<u64>,
    /// Every set whose largest move is N
    #[arg(long, value_name = "N", value_parser = input::number)]
    pub largest: Option<u64>,
    /// Every octal code of at most D digits, with 0 or 4 before its point
    #[arg(long, value_name = "D", value_parser = input::number)]
    pub digits: Option<u64>,
    /// The games of a file, or of standard input for -: a set or a code on each line
    #[arg(long, value_name = "FILE")]
    pub games: Option<PathBuf>,
    /// Add each game's figures to its row: its largest value, its cold and rare heaps, and its digest
    #[arg(long, conflicts_with_all = ["longest", "outcomes", "misere"])]
    pub figures: bool,
    #[command(flatten)]
    pub measure: MeasureArgs,
    /// Write only the first game with the longest period, and whether that is only a lower bound
    #[arg(long)]
    pub longest: bool,
    /// Leave a game unsettled unless the heaps up to N prove its period [default: 1e7; for codes, 2^16]
    #[arg(long, value_name = "N", value_parser = input::number)]
    pub up_to: Option<u64>,
    /// Only the I-th of N consecutive parts of the family, counted from 1
    #[arg(long, value_name = "I/N", value_parser = part)]
    pub part: Option<(u64, u64)>,
    /// How many threads compute [default: one for each core]
    #[arg(long, value_name = "T", value_parser = input::number_in(1..=MAX_THREADS))]
    pub threads: Option<u32>,
    /// The instruction set: auto, avx512, avx2, neon or portable [default: auto]
    #[arg(long)]
    pub kernel: Option<Kernel>,
    /// Write to this file instead of standard output (-), which lets a stopped survey resume
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Only count the games, and estimate the time
    #[arg(long)]
    pub dry_run: bool,
}

fn part(text: &str) -> anyhow::Result<(u64, u64)> {
    let (part, parts) = text.split_once('/').context("it is not a part such as 3/20")?;
    Ok((input::number(part)?, input::number(parts)?))
}
