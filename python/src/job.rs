//! Move sets and jobs.

use mexwave::games::{self, Board, Heaps, MoveSet};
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

    #[staticmethod]
    fn from_runs(runs: Vec<(u64, u64)>) -> PyResult<Moves> {
        MoveSet::from_runs(runs.into_iter().map(|(first, last)| first..=last)).map(Moves).map_err(invalid)
    }

    #[staticmethod]
    fn from_code(text: &str) -> PyResult<Moves> {
        MoveSet::from_code(text).map(Moves).map_err(invalid)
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

    /// About how many seconds its tables take on one core.
    fn table_seconds(&self, py: Python) -> f64 {
        py.detach(|| self.0.tables().iter().map(|(spec, len)| games::Cost::of_table(spec, *len).work(0..*len)).sum())
    }
}
