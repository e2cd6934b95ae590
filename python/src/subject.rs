//! What Python's `Run` and `Scan` both do with the job or the scan that they stand for.

use mexwave::{Error, render};
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::directory::Directory;
use crate::exceptions::exception;
use crate::job::{Job, Moves};

/// A job, or the scan of a game. Each method is given the directory to work in.
#[pyclass(frozen, module = "mexwave._native")]
pub struct Subject(mexwave::Subject);

#[pymethods]
impl Subject {
    #[staticmethod]
    fn of_job(job: &Job) -> Subject {
        Subject(mexwave::Subject::Job(job.0.clone()))
    }

    #[staticmethod]
    fn of_scan(game: &Moves) -> Subject {
        Subject(mexwave::Subject::Scan(game.0.clone()))
    }

    fn report<'py>(&self, py: Python<'py>, directory: &Directory) -> PyResult<Bound<'py, PyAny>> {
        let report = directory.call(py, |run| run.report_of(&self.0))?;
        // As a value of JSON, a report has lists where Rust has tuples.
        let value = serde_json::to_value(render::versioned(&report));
        Ok(pythonize(py, &value.map_err(|cause| exception(Error::Write(cause.into())))?)?)
    }

    fn html(&self, py: Python, directory: &Directory) -> PyResult<String> {
        directory.call(py, |run| Ok(render::html(run.report_of(&self.0)?)))
    }

    fn status<'py>(&self, py: Python<'py>, directory: &Directory) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &directory.call(py, |run| run.status(&self.0))?)?)
    }

    fn history<'py>(&self, py: Python<'py>, directory: &Directory) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &directory.call(py, |run| run.history(&self.0, None))?)?)
    }

    /// Checks everything, or a sample with this `share`.
    fn verify(&self, py: Python, directory: &Directory, share: Option<f64>) -> PyResult<()> {
        let options = directory.options();
        directory.call(py, |run| {
            let verification = match share {
                Some(share) => run.verify_sample(&self.0, &options, share)?,
                None => run.verify(&self.0, &options)?,
            };
            verification.mismatch.map_or(Ok(()), |found| Err(Error::Refuted(found.message.into())))
        })
    }

    /// Returns about how many bytes that freed.
    fn remove(&self, py: Python, directory: &Directory) -> PyResult<u64> {
        directory.call(py, |run| run.remove(&self.0))
    }
}
