//! The methods of a run directory.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use mexwave::games::{Measure, MoveSet, Period, Play, Solution};
use mexwave::{
    Budget, Error, ExportTable, Extent, Form, Options, Provider, RunDirectory, Scan, Selection, SetFamily, Survey,
};
use mexwave_games::BigInt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use pythonize::pythonize;
use tempfile::TempDir;

use crate::call::call;
use crate::exceptions::exception;
use crate::job::{Job, Moves};

const TABLES: [ExportTable; 8] = [
    ExportTable::Cold,
    ExportTable::Outcomes,
    ExportTable::NimValues,
    ExportTable::FirstOccurrences,
    ExportTable::WidthValues,
    ExportTable::HeightValues,
    ExportTable::W,
    ExportTable::Rare,
];

const MOST_LINES: u64 = 10_000_000;

/// A period, a preperiod and a saltus.
type Proved = (u64, u64, u64);

/// A game of a survey: its name, its period, whether that is only a lower bound, and any figures.
type Row<'py> = (String, Option<Proved>, bool, Bound<'py, PyAny>);

/// A winning move: the heap's index, the stones taken, and for a code the two heaps left.
type Move = (usize, u64, Option<[u64; 2]>);

/// A run directory, with how the calls on it compute and show their progress.
#[pyclass(frozen, module = "mexwave._native")]
pub struct Directory {
    path: PathBuf,
    /// Whether each call works in a new directory inside `path`, which goes when the call ends.
    is_temporary: bool,
    threads: Option<u32>,
    progress: Option<Py<PyAny>>,
}

fn table_named(name: &str) -> PyResult<ExportTable> {
    let unknown = || PyValueError::new_err(format!("the tables are {}", TABLES.map(ExportTable::name).join(", ")));
    TABLES.into_iter().find(|known| known.name() == name).ok_or_else(unknown)
}

fn play(misere: bool) -> Play {
    if misere { Play::Misere } else { Play::Normal }
}

fn measure(outcomes: bool, misere: bool) -> Measure {
    match (misere, outcomes) {
        (true, _) => Measure::MisereOutcomes,
        (false, true) => Measure::Outcomes,
        (false, false) => Measure::NimValues,
    }
}

fn proved(found: Period) -> Proved {
    (found.period, found.preperiod, found.saltus)
}

fn moves_of(solution: &Solution) -> Vec<Move> {
    let moves = solution.moves.iter().enumerate();
    moves.map(|(index, take)| (take.heap_index, take.stones, solution.leaves.get(index).copied())).collect()
}

impl Directory {
    fn temporary(&self) -> PyResult<Option<TempDir>> {
        Ok(self.is_temporary.then(|| TempDir::with_prefix_in("mexwave-", &self.path)).transpose()?)
    }

    fn call_in<T: Send>(
        &self,
        py: Python,
        temporary: &Option<TempDir>,
        work: impl FnOnce(RunDirectory) -> mexwave::Result<T> + Send,
    ) -> PyResult<T> {
        let path: &Path = temporary.as_ref().map_or(&self.path, TempDir::path);
        call(py, path, self.progress.as_ref().map(|progress| progress.bind(py)), |run, _| work(run.clone()))
    }

    pub(crate) fn call<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(RunDirectory) -> mexwave::Result<T> + Send,
    ) -> PyResult<T> {
        self.call_in(py, &self.temporary()?, work)
    }

    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.threads = self.threads;
        options
    }

    /// The budget of a function whose work is a table. A directory that the user gave keeps that, however small it is.
    fn table_budget(&self) -> Budget {
        if self.is_temporary { Budget::MOMENT.or_a_run(self.threads) } else { Budget::always_a_run(self.threads) }
    }

    /// Asks a question that a loop may ask many times. If nothing is stored and the answer takes only a moment, it needs
    /// neither a thread nor a directory.
    fn ask<T: Send>(
        &self,
        py: Python,
        budget: Budget,
        question: impl Fn(Provider) -> mexwave::Result<T> + Send + Sync,
    ) -> PyResult<T> {
        if self.is_temporary {
            match py.detach(|| question(Provider::for_a_moment())) {
                // A longer search for a period could still answer what no table can.
                Err(Error::NeedsRun { .. } | Error::Invalid(_) | Error::Overflow(_)) => {}
                answer => return answer.map_err(exception),
            }
        }
        self.call(py, |run| question(run.with_budget(budget).provider()))
    }
}

#[pymethods]
impl Directory {
    #[new]
    #[pyo3(signature = (path, threads = None, progress = None, is_temporary = false))]
    fn new(path: PathBuf, threads: Option<u32>, progress: Option<Py<PyAny>>, is_temporary: bool) -> Directory {
        Directory { path, is_temporary, threads, progress }
    }

    fn jobs(&self, py: Python) -> PyResult<Vec<Job>> {
        self.call(py, |run| Ok(run.jobs()?.into_iter().map(Job).collect()))
    }

    fn solve(&self, py: Python, job: &Job, double_check: bool) -> PyResult<()> {
        let mut options = self.options();
        options.double_check = double_check;
        self.call(py, |run| run.solve(&job.0, &options).map(drop))
    }

    /// Removes every job and scan. Returns about how many bytes that freed.
    fn remove_all(&self, py: Python) -> PyResult<u64> {
        self.call(py, |run| run.remove_all())
    }

    fn scan(&self, py: Python, game: &Moves, to: Option<u64>, window: Option<u64>) -> PyResult<()> {
        let mut scan = Scan::new(game.0.clone());
        scan.to = to;
        scan.window = window.unwrap_or(scan.window);
        self.call(py, |run| run.scan(&scan, &self.options()).map(drop))
    }

    fn bfile(&self, py: Python, table: &str, job: &Job, to: Option<u64>, header: bool) -> PyResult<String> {
        let table = table_named(table)?;
        self.call(py, |run| {
            let sequence = run.export(table, &job.0, to.map_or(Extent::Whole, Extent::UpTo))?;
            if sequence.count()? > MOST_LINES {
                return Err(Error::Invalid(
                    "a b-file in a string has at most 10^7 terms; `mexwave export` writes more".into(),
                ));
            }
            let mut text = if header { run.header(&sequence, None)?.into_bytes() } else { Vec::new() };
            sequence.write(Form::Bfile, None, &mut text)?;
            Ok(String::from_utf8_lossy(&text).into_owned())
        })
    }

    /// A plot of the terms from the index `start` on.
    fn svg(&self, py: Python, table: &str, job: &Job, start: Option<u64>, to: Option<u64>) -> PyResult<String> {
        let table = table_named(table)?;
        let mut selection = Selection::from(to.map_or(Extent::Whole, Extent::UpTo));
        selection.skip = start.unwrap_or(0).saturating_sub(table.first_position());
        self.call(py, |run| {
            let mut file = Vec::new();
            run.export(table, &job.0, selection)?.write(Form::Svg, None, &mut file)?;
            Ok(String::from_utf8_lossy(&file).into_owned())
        })
    }

    /// The terms as little-endian items, and the size of an item. With `computes`, the job is run if it has to be.
    fn export<'py>(
        &self,
        py: Python<'py>,
        table: &str,
        job: &Job,
        to: Option<u64>,
        misere: bool,
        computes: bool,
    ) -> PyResult<(Bound<'py, PyByteArray>, usize)> {
        let table = table_named(table)?;
        let mut selection = Selection::from(to.map_or(Extent::Whole, Extent::UpTo));
        selection.play = play(misere);
        let budget = if computes { self.table_budget() } else { Budget::FEW_SECONDS };
        let temporary = self.temporary()?;
        let (sequence, count) = self.call_in(py, &temporary, |run| {
            let sequence = run.with_budget(budget).export(table, &job.0, selection)?;
            sequence.count().map(|count| (sequence, count))
        })?;
        let size = sequence.item_len();
        let len = count.checked_mul(size as u64).and_then(|len| isize::try_from(len).ok());
        let len = len.ok_or_else(|| PyValueError::new_err(format!("no array can hold {count} terms")))?;
        let bytes = PyByteArray::new_with(py, len as usize, |bytes| {
            call(py, &self.path, None, move |_, cancel| {
                let mut items = bytes.chunks_exact_mut(size);
                let written = sequence.for_each(|term| match items.next() {
                    _ if cancel.load(Ordering::Relaxed) => Err(Error::Cancelled("stopped".into())),
                    Some(item) if term >> (8 * size) == 0 => {
                        for (place, byte) in item.iter_mut().zip(term.to_le_bytes()) {
                            *place = byte;
                        }
                        Ok(())
                    }
                    _ => Err(Error::Invalid(
                        format!("the term {term} does not fit in the {} bits of the array", 8 * size).into(),
                    )),
                });
                written.map(drop)
            })
        })?;
        Ok((bytes, size))
    }

    fn count_moves(&self, py: Python, job: &Job) -> PyResult<u128> {
        let board = job.0.board.as_ref().ok_or_else(|| PyValueError::new_err("the job has no board"))?;
        self.ask(py, self.table_budget(), |provider| Ok(provider.solve_board(board, 0)?.winning_move_count))
    }

    fn wins_square_game(&self, py: Python, heap: u64) -> PyResult<bool> {
        let solve = |provider: Provider| provider.heap_solver(MoveSet::SQUARES).solve(&[heap], Play::Normal, 0);
        Ok(self.ask(py, self.table_budget(), solve)?.first_player_wins)
    }

    /// Whether the first player wins, and the first `most` winning moves.
    fn solve_heaps(
        &self,
        py: Python,
        moves: &Moves,
        heaps: Vec<u64>,
        misere: bool,
        most: usize,
    ) -> PyResult<(bool, Vec<Move>)> {
        let solve = |provider: Provider| provider.heap_solver(moves.0.clone()).solve(&heaps, play(misere), most);
        let solution = self.ask(py, Budget::FEW_SECONDS.or_a_run(self.threads), solve)?;
        Ok((solution.first_player_wins, moves_of(&solution)))
    }

    /// Whether the first player wins, the nim-value of each heap, and the first `most` winning moves.
    fn solve_sum(
        &self,
        py: Python,
        heaps: Vec<(PyRef<Moves>, u64)>,
        misere: bool,
        most: usize,
    ) -> PyResult<(bool, Vec<u64>, Vec<Move>)> {
        let heaps: Vec<_> = heaps.iter().map(|(game, heap)| (game.0.clone(), *heap)).collect();
        let solve = |provider: Provider| provider.solve_sum(&heaps, play(misere), most);
        let answer = self.ask(py, Budget::FEW_SECONDS.or_a_run(self.threads), solve)?;
        Ok((answer.solution.first_player_wins, answer.nim_values, moves_of(&answer.solution)))
    }

    fn count_lost(
        &self,
        py: Python,
        moves: &Moves,
        heaps: u64,
        sizes: (u64, u64),
        ordered: bool,
        misere: bool,
    ) -> PyResult<BigInt> {
        let budget = Budget::FEW_SECONDS.or_a_run(self.threads);
        let counts = self.call(py, |run| {
            let mut solver = run.with_budget(budget).heap_solver(moves.0.clone());
            solver.count_positions(heaps, sizes.0..=sizes.1, play(misere), ordered)
        })?;
        Ok(counts.lost)
    }

    fn period(&self, py: Python, moves: &Moves, up_to: Option<u64>, outcomes: bool, misere: bool) -> PyResult<Proved> {
        self.call(py, |run| {
            let run = run.with_budget(Budget::MOMENT.or_a_run(self.threads));
            let up_to = up_to.map_or_else(|| run.usual_period_limit(&moves.0), Ok)?;
            let message = format!("the heaps up to {up_to} prove no period; a larger up_to goes further");
            let found = run.period(&moves.0, measure(outcomes, misere), up_to)?;
            found.map(proved).ok_or(Error::NeedsRun { message: message.into(), job: None })
        })
    }

    /// The family is given as in Python's `survey`: `moves` with the largest of them, or `largest`, `digits` or `games`.
    #[pyo3(signature = (*, moves, largest, digits, games, figures, outcomes, misere, longest, up_to, part))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn survey<'py>(
        &self,
        py: Python<'py>,
        moves: Option<(u64, u64)>,
        largest: Option<u64>,
        digits: Option<u64>,
        games: Vec<PyRef<Moves>>,
        figures: bool,
        outcomes: bool,
        misere: bool,
        longest: bool,
        up_to: Option<u64>,
        part: (u64, u64),
    ) -> PyResult<Vec<Row<'py>>> {
        let family = moves.map(|(count, largest)| SetFamily::Moves { count, largest });
        let family = family.or(largest.map(SetFamily::Largest)).or(digits.map(SetFamily::Digits));
        let listed = || Survey::of_games(games.iter().map(|game| game.0.clone()).collect());
        let mut survey = family.map_or_else(listed, Survey::new);
        survey.figures = figures;
        survey.measure = measure(outcomes, misere);
        survey.longest = longest;
        survey.up_to = up_to.unwrap_or(survey.up_to);
        survey.part = part;
        survey.threads = self.threads;
        let rows = self.call(py, |run| run.survey_rows(&survey))?.into_iter().map(|row| {
            Ok((row.game, row.period.map(proved), row.lower_bound == Some(true), pythonize(py, &row.figures)?))
        });
        rows.collect()
    }
}
