//! Move sets and jobs.

use mexwave::games::{self, Board, Family, Heaps, MoveSet};
use mexwave::input::{self, Parsed, SetText};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::exceptions::exception;

fn invalid(reason: impl ToString) -> PyErr {
    PyValueError::new_err(reason.to_string())
}

/// A move set, or a code. Its text is its moves, or the code.
#[pyclass(frozen, str = "{0}", module = "mexwave._native")]
pub struct Moves(pub MoveSet);

/// A set that was read from text, with the parser's notes.
type Noted = (Moves, Vec<String>);

/// Reads a set without the GIL, since it may be in a large file.
fn read(py: Python, parse: impl FnOnce() -> mexwave::Result<Parsed<MoveSet>> + Send) -> PyResult<Noted> {
    let parsed = py.detach(parse).map_err(exception)?;
    Ok((Moves(parsed.value), parsed.notes))
}

#[pymethods]
impl Moves {
    /// A name, a list or `@FILE`, as the command reads them.
    #[staticmethod]
    fn from_text(py: Python, text: &str) -> PyResult<Noted> {
        let text: SetText = text.parse().map_err(exception)?;
        read(py, || text.read())
    }

    /// The same where there is no largest heap, so that no move may be dropped.
    #[staticmethod]
    fn whole_from_text(py: Python, text: &str) -> PyResult<Noted> {
        let text: SetText = text.parse().map_err(exception)?;
        read(py, || text.read_whole())
    }

    #[staticmethod]
    fn from_runs(runs: Vec<(u64, u64)>) -> PyResult<Moves> {
        MoveSet::from_runs(runs.into_iter().map(|(first, last)| first..=last)).map(Moves).map_err(invalid)
    }

    /// The set that begins with these moves, and has no others as far as it matters. A long enough start of a named set
    /// gives that set, so that they share their tables.
    #[staticmethod]
    fn from_start(moves: Vec<u64>) -> PyResult<Moves> {
        const LONG_ENOUGH: usize = 8;
        let begins_so = |set: &MoveSet| set.up_to(u64::MAX).take(moves.len()).eq(moves.iter().copied());
        let families = Family::KNOWN.iter().map(|&family| MoveSet::from(family));
        let mut named = families.chain(moves.get(1).and_then(|&base| MoveSet::powers_of(base).ok()));
        let named = named.find(|set| moves.len() >= LONG_ENOUGH && begins_so(set));
        named.map_or_else(|| MoveSet::from_moves(moves.iter().copied()), Ok).map(Moves).map_err(invalid)
    }

    #[staticmethod]
    fn from_code(py: Python, text: &str) -> PyResult<Noted> {
        let text = SetText::from_code(text).map_err(invalid)?;
        read(py, || text.read())
    }

    /// A set or a code, as a line of a list of games.
    #[staticmethod]
    fn from_game(py: Python, text: &str) -> PyResult<Noted> {
        let text = input::game(text).map_err(invalid)?;
        read(py, || text.read_whole())
    }
}

/// The games to solve in one run. Its text is the options that name it.
#[pyclass(frozen, str = "{0}", module = "mexwave._native")]
pub struct Job(pub games::Job);

#[pymethods]
impl Job {
    #[new]
    #[pyo3(signature = (*, board = None, stones = None, nim_values = None))]
    fn new(
        board: Option<(u64, u64, PyRef<Moves>, PyRef<Moves>)>,
        stones: Option<(u64, PyRef<Moves>)>,
        nim_values: Option<(u64, PyRef<Moves>)>,
    ) -> PyResult<Job> {
        let heaps = |(max_heap, take): (u64, PyRef<Moves>)| Heaps { max_heap, take: take.0.clone() };
        let job = games::Job {
            board: board.map(|(width, height, widths, heights)| Board {
                width,
                height,
                widths: widths.0.clone(),
                heights: heights.0.clone(),
            }),
            stones: stones.map(heaps),
            nim_values: nim_values.map(heaps),
        };
        job.validate().map(|()| Job(job)).map_err(invalid)
    }
}
