//! Move sets and jobs.

use mexwave::games::{self, Board, Family, Heaps, MoveSet};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn invalid(reason: impl ToString) -> PyErr {
    PyValueError::new_err(reason.to_string())
}

/// A move set, or a code.
#[pyclass(frozen, module = "mexwave._native")]
pub struct Moves(pub MoveSet);

#[pymethods]
impl Moves {
    /// A name, a list or `@FILE`, as the command reads them.
    #[staticmethod]
    fn from_text(py: Python, text: &str) -> PyResult<Moves> {
        py.detach(|| mexwave::cli::move_set(text)).map(Moves).map_err(invalid)
    }

    /// The same where there is no largest heap, so that no move may be dropped.
    #[staticmethod]
    fn whole_from_text(py: Python, text: &str) -> PyResult<Moves> {
        py.detach(|| mexwave::cli::whole_move_set(text)).map(Moves).map_err(invalid)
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
    fn from_code(text: &str) -> PyResult<Moves> {
        MoveSet::from_code(text).map(Moves).map_err(invalid)
    }

    /// A set or a code, as a line of a list of games.
    #[staticmethod]
    fn from_game(py: Python, text: &str) -> PyResult<Moves> {
        py.detach(|| mexwave::cli::listed_game(text)).map(Moves).map_err(invalid)
    }

    /// What whoever gives a code by this name must be told.
    #[staticmethod]
    fn note_on_code(text: &str) -> Option<&'static str> {
        MoveSet::is_called_treblecross(text).then_some(games::TREBLECROSS_NOTE)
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
