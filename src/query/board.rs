//! Queries about the Flipping Game: the winning moves of an all-white board, or of any position.

use mexwave_coordinator::FlipOutcome;
use mexwave_games::{
    Axis, Board, Cost, Entries, Factors, FlipAnswer, Job, Kernel, MoveSet, Nimber, Position, winning_first_moves,
};

use super::reader::{PATIENCE, Source};
use crate::{Error, Result, RunDirectory};

/// The most moves that can be listed. They are sorted in memory, where this many take 320 MB.
const MOST_LISTED: u64 = 10_000_000;

impl RunDirectory {
    /// Counts the winning moves of a position, and lists `most` of them.
    pub fn solve_position(
        &self,
        position: &Position,
        widths: &MoveSet,
        heights: &MoveSet,
        most: u64,
    ) -> Result<FlipAnswer> {
        let (width, height) = (position.width(), position.height());
        let [across, up] = self.sources(&Board { width, height, widths: widths.clone(), heights: heights.clone() })?;
        let answer = position.solve(&across.load(width + 1)?, &up.load(height + 1)?, most.min(MOST_LISTED) as usize)?;
        moves_to_list(answer.winning_move_count, most).map(|_| answer)
    }

    /// Counts the winning first moves of an all-white board, and lists `most` of them.
    pub fn solve_board(&self, board: &Board, most: u64) -> Result<FlipAnswer> {
        let [across, up] = self.sources(board)?;
        let (sides, lens) = (Axis::BOTH.map(|axis| board.side(axis)), Axis::BOTH.map(|axis| board.side(axis) + 1));
        let mut tables = [across.reader(lens[0], lens[0])?, up.reader(lens[1], lens[1])?];
        let value = Nimber(tables[0].entry(sides[0])?) * Nimber(tables[1].entry(sides[1])?);
        if value == Nimber(0) {
            return Ok(FlipAnswer::default());
        }
        let counting = |axis| Cost::of_counting(&board.table(axis).moves, board.side(axis) + 1).work(0..u64::MAX);
        let (count, pairs) = match self.stored_count(board)? {
            Some(stored) => (stored.winning_move_count, stored.pairs),
            None if counting(Axis::Width) + counting(Axis::Height) <= PATIENCE => {
                let whole = [tables[0].whole(lens[0])?, tables[1].whole(lens[1])?];
                let (factors, count) = Factors::count(Kernel::best(), board, whole.each_ref())?;
                (count, factors.pairs().to_vec())
            }
            None => return Err(self.board_needs_run(board)),
        };
        let moves = winning_first_moves(tables.each_mut(), sides, &pairs, moves_to_list(count, most)?)?;
        Ok(FlipAnswer { value, winning_move_count: count, moves })
    }

    /// The tables of both axes, if they are stored or take only seconds.
    fn sources(&self, board: &Board) -> Result<[Source; 2]> {
        job_of(board).validate().map_err(Error::invalid)?;
        let sources = [Source::find(self, board.table(Axis::Width))?, Source::find(self, board.table(Axis::Height))?];
        let seconds: f64 =
            Axis::BOTH.iter().zip(&sources).map(|(&axis, source)| source.seconds(board.side(axis) + 1)).sum();
        if seconds > PATIENCE { Err(self.board_needs_run(board)) } else { Ok(sources) }
    }

    /// The stored result of a finished job with this board, ignoring results that verification has refuted.
    fn stored_count(&self, board: &Board) -> Result<Option<FlipOutcome>> {
        for job in self.jobs()?.iter().filter(|job| job.board.as_ref() == Some(board)) {
            if !self.archive.is_refuted(job).map_err(self.in_job(job))?
                && let Some(outcome) = self.archive.outcome(job).map_err(self.in_job(job))?
            {
                return Ok(outcome.flip);
            }
        }
        Ok(None)
    }

    fn board_needs_run(&self, board: &Board) -> Error {
        self.needs_run(
            "no stored run covers this board, and computing it takes more than a few seconds",
            &job_of(board),
        )
    }
}

fn job_of(board: &Board) -> Job {
    Job { board: Some(board.clone()), ..Job::default() }
}

/// How many of `count` moves are listed when `most` are asked for.
fn moves_to_list(count: u128, most: u64) -> Result<usize> {
    let too_many =
        || Error::Invalid(format!("{count} moves win, but at most {MOST_LISTED} can be listed, so lower --max-moves"));
    Some(count.min(most.into()) as usize).filter(|&listed| listed as u64 <= MOST_LISTED).ok_or_else(too_many)
}
