//! The methods of a run directory. Results with many parts are returned as JSON.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use mexwave::games::{Measure, Play};
use mexwave::{Error, ExportTable, Extent, HeapSolver, Options, RunDirectory, Selection, SetFamily, Survey, render};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde::Serialize;

use crate::call::call;
use crate::job::{Job, Moves};

/// The tables that fit an array of fixed-size items, with the bytes of an item.
const TABLES: [(ExportTable, usize); 7] = [
    (ExportTable::Cold, 8),
    (ExportTable::Outcomes, 1),
    (ExportTable::NimValues, 2),
    (ExportTable::FirstOccurrences, 8),
    (ExportTable::WidthValues, 2),
    (ExportTable::HeightValues, 2),
    (ExportTable::W, 8),
];

/// A winning move: the heap's index, the stones taken, and for a code the two heaps left.
type Move = (usize, u64, Option<[u64; 2]>);

/// A run directory, with how the calls on it compute and show their progress.
#[pyclass(frozen, module = "mexwave._native")]
pub struct Directory {
    path: PathBuf,
    threads: Option<u32>,
    progress: Option<Py<PyAny>>,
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

fn json(value: &impl Serialize) -> mexwave::Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::Write(cause.into()))
}

impl Directory {
    fn call<T: Send>(&self, py: Python, work: impl FnOnce(&RunDirectory) -> mexwave::Result<T> + Send) -> PyResult<T> {
        call(py, &self.path, self.progress.as_ref().map(|progress| progress.bind(py)), |run, _| work(run))
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.threads = self.threads;
        options
    }

    /// Asks a question about heaps, and first runs the job that it needs, if any.
    fn ask<T: Send>(
        &self,
        py: Python,
        moves: &Moves,
        question: impl Fn(&mut HeapSolver) -> mexwave::Result<T> + Send,
    ) -> PyResult<T> {
        let options = self.options();
        self.call(py, move |run| match question(&mut run.heap_solver(moves.0.clone())) {
            Err(Error::NeedsRun { job: Some(job), .. }) => {
                run.solve(&job, &options).and_then(|_| question(&mut run.heap_solver(moves.0.clone())))
            }
            answer => answer,
        })
    }
}

#[pymethods]
impl Directory {
    #[new]
    #[pyo3(signature = (path, threads = None, progress = None))]
    fn new(path: PathBuf, threads: Option<u32>, progress: Option<Py<PyAny>>) -> Directory {
        Directory { path, threads, progress }
    }

    fn jobs(&self, py: Python) -> PyResult<Vec<Job>> {
        self.call(py, |run| Ok(run.jobs()?.into_iter().map(Job).collect()))
    }

    fn solve(&self, py: Python, job: &Job, double_check: bool) -> PyResult<String> {
        let mut options = self.options();
        options.double_check = double_check;
        self.call(py, |run| Ok(render::json(&run.solve(&job.0, &options)?)))
    }

    fn report(&self, py: Python, job: &Job, as_html: bool) -> PyResult<String> {
        self.call(py, |run| Ok(if as_html { render::html } else { render::json }(&run.report(&job.0)?)))
    }

    fn status(&self, py: Python, job: &Job) -> PyResult<String> {
        self.call(py, |run| json(&run.status(&job.0)?))
    }

    fn history(&self, py: Python, job: &Job) -> PyResult<String> {
        self.call(py, |run| json(&run.history(Some(&job.0), None)?))
    }

    fn verify(&self, py: Python, job: &Job) -> PyResult<()> {
        let options = self.options();
        self.call(py, |run| {
            run.verify(&job.0, &options)?.mismatch.map_or(Ok(()), |found| Err(Error::Refuted(found.message)))
        })
    }

    /// The terms as little-endian items, and the size of an item.
    fn export<'py>(
        &self,
        py: Python<'py>,
        table: &str,
        job: &Job,
        to: Option<u64>,
        misere: bool,
    ) -> PyResult<(Bound<'py, PyByteArray>, usize)> {
        let unknown =
            || PyValueError::new_err(format!("the tables are {}", TABLES.map(|(table, _)| table.name()).join(", ")));
        let (table, size) = TABLES.into_iter().find(|(known, _)| known.name() == table).ok_or_else(unknown)?;
        let mut selection = Selection::from(to.map_or(Extent::Whole, Extent::UpTo));
        selection.play = play(misere);
        let (sequence, count) = self.call(py, |run| {
            let sequence = run.export(table, &job.0, selection)?;
            sequence.count().map(|count| (sequence, count))
        })?;
        let len = count.checked_mul(size as u64).and_then(|len| isize::try_from(len).ok());
        let len = len.ok_or_else(|| PyValueError::new_err(format!("no array can hold {count} terms")))?;
        let bytes = PyByteArray::new_with(py, len as usize, |bytes| {
            call(py, &self.path, None, move |_, cancel| {
                let mut items = bytes.chunks_exact_mut(size);
                let written = sequence.for_each(|term| match (items.next(), u64::try_from(term)) {
                    _ if cancel.load(Ordering::Relaxed) => Err(Error::Cancelled(String::new())),
                    (Some(item), Ok(term)) => {
                        item.iter_mut().zip(term.to_le_bytes()).for_each(|(place, byte)| *place = byte);
                        Ok(())
                    }
                    _ => Err(Error::Invalid(format!("the term {term} does not fit in the array"))),
                });
                written.map(drop)
            })
        })?;
        Ok((bytes, size))
    }

    fn count_moves(&self, py: Python, job: &Job) -> PyResult<u128> {
        let board = job.0.board.as_ref().ok_or_else(|| PyValueError::new_err("the job has no board"))?;
        self.call(py, |run| Ok(run.solve_board(board, 0)?.winning_move_count))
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
        let solution = self.ask(py, moves, move |solver| solver.solve(&heaps, play(misere), most))?;
        let moves = solution.moves.iter().enumerate();
        let moves = moves.map(|(index, take)| (take.heap_index, take.stones, solution.leaves.get(index).copied()));
        Ok((solution.first_player_wins, moves.collect()))
    }

    fn count_lost(&self, py: Python, moves: &Moves, heaps: u64, to: u64, misere: bool) -> PyResult<String> {
        self.ask(py, moves, move |solver| solver.count_lost(heaps, to, play(misere)))
    }

    fn usual_period_limit(&self, py: Python, moves: &Moves) -> PyResult<u64> {
        self.call(py, |run| run.usual_period_limit(&moves.0))
    }

    fn period(
        &self,
        py: Python,
        moves: &Moves,
        up_to: u64,
        outcomes: bool,
        misere: bool,
    ) -> PyResult<Option<(u64, u64)>> {
        let found = self.call(py, |run| run.period(&moves.0, measure(outcomes, misere), up_to))?;
        Ok(found.map(|found| (found.period, found.preperiod)))
    }

    /// Writes JSON Lines to `output`. The family is `moves` with two numbers, or `largest` or `digits` with one.
    #[pyo3(signature = (family, output, *, outcomes, misere, longest, up_to, part))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn survey(
        &self,
        py: Python,
        family: (String, u64, u64),
        output: PathBuf,
        outcomes: bool,
        misere: bool,
        longest: bool,
        up_to: Option<u64>,
        part: (u64, u64),
    ) -> PyResult<()> {
        let mut survey = Survey::new(match family {
            (name, count, largest) if name == "moves" => SetFamily::Moves { count, largest },
            (name, digits, _) if name == "digits" => SetFamily::Digits(digits),
            (_, largest, _) => SetFamily::Largest(largest),
        });
        (survey.measure, survey.longest, survey.json) = (measure(outcomes, misere), longest, true);
        (survey.up_to, survey.part, survey.threads) = (up_to.unwrap_or(survey.up_to), part, self.threads);
        self.call(py, |run| run.survey_to_file(&survey, &output).map(drop))
    }
}
