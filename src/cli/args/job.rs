//! The flags that name a job.

use anyhow::Result;
use clap::Args;
use mexwave_games::{Board, Heaps, Job, MoveSet};

use super::GameArgs;
use super::set::{SetArg, load_or};
use crate::Error;
use crate::RunDirectory;
use crate::input;

/// The size of both games when a new directory is given none.
const DEFAULT_SIZE: u64 = 1_000_000;

/// The sizes and move sets of a job, as typed.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Job (with no size, the directory's latest that has the moves given)")]
pub struct JobArgs {
    /// Short for --board N --stones N
    #[arg(value_name = "N", value_parser = input::number, conflicts_with_all = ["board", "stones"])]
    pub size: Option<u64>,
    /// Count the winning first moves of the Flipping Game on a board of N by N, or WxH
    #[arg(long, value_name = "SIZE", value_parser = input::board_size)]
    pub board: Option<(u64, u64)>,
    /// Find who wins Stone Game IV for every heap from 0 to N
    #[arg(long, value_name = "N", value_parser = input::number)]
    pub stones: Option<u64>,
    /// Find the nim-value of every heap from 0 to N
    #[arg(long, value_name = "N", value_parser = input::number)]
    pub nim_values: Option<u64>,
    #[command(flatten)]
    pub game: GameArgs,
    /// The widths that a flipped rectangle may have, written as for --take [default: squares]
    #[arg(long, value_name = "SET")]
    pub widths: Option<SetArg>,
    /// The heights that a flipped rectangle may have, written as for --take [default: triangular]
    #[arg(long, value_name = "SET")]
    pub heights: Option<SetArg>,
}

impl JobArgs {
    pub fn sets(&self) -> [&Option<SetArg>; 3] {
        [&self.widths, &self.heights, self.game.given()]
    }

    /// The job that the flags spell out, checked against the limits; `None` if they give no size.
    pub fn job(&self) -> Result<Option<Job>> {
        let sides = self.board.or(self.size.map(|side| (side, side)));
        let stones = self.stones.or(self.size);
        let has_heaps = stones.is_some() || self.nim_values.is_some();
        if sides.is_none() && !has_heaps {
            return Ok(None);
        }
        for (flag, set, used, sizes) in [
            ("--widths", &self.widths, sides.is_some(), "--board"),
            ("--heights", &self.heights, sides.is_some(), "--board"),
            (self.game.flag(), self.game.given(), has_heaps, "--stones or --nim-values"),
        ] {
            if set.is_some() && !used {
                return Err(Error::invalid(format!("{flag} has no effect without {sizes}")).into());
            }
        }
        let take = self.game.load()?;
        let widths = load_or(&self.widths, MoveSet::SQUARES)?;
        let heights = load_or(&self.heights, MoveSet::TRIANGULAR)?;
        let heaps = |max_heap| Heaps { max_heap, take: take.clone() };
        let job = Job {
            board: sides.map(|(width, height)| Board { width, height, widths, heights }),
            stones: stones.map(heaps),
            nim_values: self.nim_values.map(heaps),
        };
        job.validate().map_err(Error::invalid)?;
        Ok(Some(job))
    }

    /// The job given, or else the directory's latest that has the move sets given; `None` if it has no job at all.
    pub fn resolve(&self, run: &RunDirectory) -> Result<Option<Job>> {
        if let Some(job) = self.job()? {
            return Ok(Some(job));
        }
        let jobs = run.jobs()?;
        if jobs.is_empty() {
            return Ok(None);
        }
        let none = "no job in this directory has those move sets, so give a size as well";
        Ok(Some(self.latest(jobs.into_iter())?.ok_or(Error::invalid(none))?))
    }

    /// As [`JobArgs::resolve`], but a new directory gets both games at the default size, with the move sets given.
    pub fn resolve_or_default(&self, run: &RunDirectory) -> Result<Job> {
        match self.resolve(run)? {
            Some(job) => Ok(job),
            None => JobArgs { size: Some(DEFAULT_SIZE), ..self.clone() }.resolve_or_default(run),
        }
    }

    /// The last of `jobs` that has the move sets given.
    pub fn latest(&self, jobs: impl DoubleEndedIterator<Item = Job>) -> Result<Option<Job>> {
        let load = |set: &Option<SetArg>| set.as_ref().map(SetArg::load).transpose();
        let wanted = [load(&self.widths)?, load(&self.heights)?, load(self.game.given())?];
        Ok(jobs.rev().find(|job| {
            let board = job.board.as_ref();
            let heaps = job.stones.as_ref().or(job.nim_values.as_ref());
            let sets = [board.map(|b| &b.widths), board.map(|b| &b.heights), heaps.map(|heaps| &heaps.take)];
            wanted.iter().zip(sets).all(|(wanted, set)| wanted.is_none() || wanted.as_ref() == set)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_without_a_size_picks_the_latest_job_that_has_it() {
        let cubes = JobArgs { game: GameArgs { take: "cubes".parse().ok(), code: None }, ..JobArgs::default() };
        let sized = |args: &JobArgs, size| JobArgs { size: Some(size), ..args.clone() }.job().unwrap().unwrap();
        let jobs = [sized(&cubes, 5), sized(&cubes, 7), sized(&JobArgs::default(), 9)];
        assert_eq!(cubes.latest(jobs.clone().into_iter()).unwrap().as_ref(), Some(&jobs[1]));
        assert_eq!(JobArgs::default().latest(jobs.clone().into_iter()).unwrap().as_ref(), Some(&jobs[2]));
        let empty = tempfile::tempdir().unwrap();
        assert_eq!(cubes.resolve_or_default(&RunDirectory::new(empty.path())).unwrap(), sized(&cubes, 1_000_000));
    }

    #[test]
    fn a_set_for_a_game_that_is_not_asked_for_is_refused() {
        let args = JobArgs {
            board: Some((5, 5)),
            game: GameArgs { take: "cubes".parse().ok(), code: None },
            ..JobArgs::default()
        };
        assert_eq!(args.job().unwrap_err().to_string(), "--take has no effect without --stones or --nim-values");
    }
}
