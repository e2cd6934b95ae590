//! Queries about the Flipping Game: the winning moves of an all-white board, or of any position.

use mexwave_coordinator::{FlipOutcome, Validity};
use mexwave_games::{
    Axis, Board, Cost, Entries, Factors, FlipAnswer, Inspection, Job, Kernel, MoveSet, Nimber, Position,
    winning_first_moves,
};

use crate::remedy::{Argument, reason};
use crate::report::BoardValues;
use crate::values::known::Values;
use crate::values::provider::{Plan, Provider};
use crate::values::request::{Need, Request};
use crate::{Error, Result, RunDirectory};

const TOO_LONG: &str = "no stored run covers this board, and computing it takes more than a few seconds";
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
        let board = Board {
            width: position.width(),
            height: position.height(),
            widths: widths.clone(),
            heights: heights.clone(),
        };
        Ok(self.explain_flip(&board, Some(position), most)?.0)
    }

    /// Solves a position on a board, or with none the all-white board. It also gives the values that say why.
    pub(crate) fn explain_flip(
        &self,
        board: &Board,
        position: Option<&Position>,
        most: u64,
    ) -> Result<(FlipAnswer, BoardValues)> {
        let provider = self.provider();
        let mut strips = provider.strips(board)?;
        let [across, up] = &mut strips;
        // The entries of a table have 16 bits.
        let values = BoardValues::new(board, |axis, len| match axis {
            Axis::Width => across.entry(len).map(|value| value as u16),
            Axis::Height => up.entry(len).map(|value| value as u16),
        })?;
        let answer = match position {
            Some(position) => solve_position(position, &strips, most)?,
            None => provider.solve_white_board(board, strips, most)?,
        };
        Ok((answer, values))
    }

    /// Counts the winning first moves of an all-white board, and lists `most` of them.
    pub fn solve_board(&self, board: &Board, most: u64) -> Result<FlipAnswer> {
        self.provider().solve_board(board, most)
    }
}

impl Provider {
    /// See [`RunDirectory::solve_board`].
    pub fn solve_board(&self, board: &Board, most: u64) -> Result<FlipAnswer> {
        self.solve_white_board(board, self.strips(board)?, most)
    }

    fn solve_white_board(&self, board: &Board, [mut across, mut up]: [Values; 2], most: u64) -> Result<FlipAnswer> {
        // The entries of a table have 16 bits.
        let value = Nimber(across.entry(board.width)? as u16) * Nimber(up.entry(board.height)? as u16);
        if value == Nimber(0) {
            return Ok(FlipAnswer::default());
        }
        let counting = |axis| Cost::of_counting(&board.table(axis).moves, board.side(axis) + 1).work(0..u64::MAX);
        let mut stored = self.stored_count(board)?;
        let seconds = if stored.is_some() { 0.0 } else { counting(Axis::Width) + counting(Axis::Height) };
        if self.plan(seconds, &job_of(board), || TOO_LONG.to_owned())? == Plan::Read {
            stored = self.stored_count(board)?;
        }
        let (count, pairs) = match stored {
            Some(stored) => (stored.winning_move_count, stored.pairs),
            None => {
                let tables = [across.to_table(board.width + 1)?, up.to_table(board.height + 1)?];
                let (factors, count) = Factors::count(Kernel::best(), board, tables.each_ref())?;
                (count, factors.pairs().to_vec())
            }
        };
        let readers = [across.reader()?, up.reader()?];
        let moves = winning_first_moves(readers, [board.width, board.height], &pairs, moves_to_list(count, most)?)?;
        across.inspect(&mut Inspection::default())?;
        up.inspect(&mut Inspection::default())?;
        Ok(FlipAnswer { value, winning_move_count: count, moves })
    }

    /// The strip values of both axes.
    fn strips(&self, board: &Board) -> Result<[Values; 2]> {
        let job = &job_of(board);
        job.validate().map_err(Error::invalid)?;
        let tables = Axis::BOTH.map(|axis| (board.table(axis), board.side(axis) + 1)).into();
        let refusal = &|_| TOO_LONG.to_owned();
        let mut strips =
            self.values(&Request { tables, need: Need::Exact, prefers_nim_values: false, job, refusal })?;
        Ok([strips.remove(0), strips.remove(0)])
    }

    /// The stored result of a finished job with this board, if it is still good.
    fn stored_count(&self, board: &Board) -> Result<Option<FlipOutcome>> {
        let Some(run) = &self.directory else { return Ok(None) };
        for job in run.jobs()?.iter().filter(|job| job.board.as_ref() == Some(board)) {
            if run.validity(job)? == Validity::Good
                && let Some(outcome) = run.archive.outcome(job).map_err(run.in_job(job))?
            {
                return Ok(outcome.flip);
            }
        }
        Ok(None)
    }
}

fn solve_position(position: &Position, [across, up]: &[Values; 2], most: u64) -> Result<FlipAnswer> {
    let across = across.to_table(position.width() + 1)?;
    let up = up.to_table(position.height() + 1)?;
    let answer = position.solve(&across, &up, most.min(MOST_LISTED) as usize)?;
    across.inspect()?;
    up.inspect()?;
    moves_to_list(answer.winning_move_count, most)?;
    Ok(answer)
}

fn job_of(board: &Board) -> Job {
    Job { board: Some(board.clone()), ..Job::default() }
}

/// How many of `count` moves are listed when `most` are asked for.
fn moves_to_list(count: u128, most: u64) -> Result<usize> {
    let listed = count.min(most.into());
    if listed > MOST_LISTED.into() {
        let cause = format!("{count} moves win, but at most {MOST_LISTED} can be listed, so lower ");
        return Err(Error::Invalid(reason![cause, Argument::MaxMoves]));
    }
    Ok(listed as usize)
}
