//! The library's errors as Python's exceptions. Remedies are spelt as Python's own calls.

use mexwave::games::{Board, Job, MoveSet};
use mexwave::remedy::{Argument, Part, Remedy, Step};
use mexwave::{Error, ErrorKind};
use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyType};

create_exception!(mexwave, MexwaveError, PyException, "A computation failed, or a run directory could not be used.");
create_exception!(mexwave, NeedsRunError, MexwaveError, "The answer needs a job that has not been run that far.");
create_exception!(mexwave, RefutedError, MexwaveError, "Verifying found a fault in what the answer rests on.");

/// The class `ValueOverflowError`. It has two bases, which `create_exception!` cannot give it: such a value is foreseen
/// from the arguments in some games, and met while computing in others.
pub fn value_overflow_error(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let class = CLASS.get_or_try_init(py, || {
        let attributes = PyDict::new(py);
        attributes.set_item("__module__", "mexwave")?;
        attributes.set_item("__doc__", "A value of a table does not fit in 16 bits.")?;
        let bases = (py.get_type::<MexwaveError>(), py.get_type::<PyValueError>());
        py.get_type::<PyType>()
            .call1(("ValueOverflowError", bases, attributes))?
            .extract::<Py<PyType>>()
            .map_err(PyErr::from)
    })?;
    Ok(class.bind(py))
}

pub fn exception(error: Error) -> PyErr {
    let message: String = error.reason().parts().iter().map(spell).collect();
    match error.kind() {
        ErrorKind::Invalid | ErrorKind::Shortage => PyValueError::new_err(message),
        ErrorKind::Overflow => Python::attach(|py| match value_overflow_error(py) {
            Ok(class) => PyErr::from_type(class.clone(), message),
            Err(error) => error,
        }),
        ErrorKind::NeedsRun => NeedsRunError::new_err(message),
        ErrorKind::Refuted => RefutedError::new_err(message),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        ErrorKind::System => PyOSError::new_err(message),
        _ => MexwaveError::new_err(message),
    }
}

fn spell(part: &Part) -> String {
    match part {
        Part::Words(words) => words.clone(),
        Part::Job(job) => format!("({})", job_arguments(job, MoveSet::label).join(", ")),
        Part::Argument(Argument::MaxMoves) => "max_moves".to_owned(),
        Part::Argument(Argument::Last(last)) => format!("n={last}"),
        Part::Argument(Argument::Threads(threads)) => format!("threads={threads}"),
        Part::Argument(Argument::Code) => "code=".to_owned(),
        Part::Argument(Argument::DoubleCheck) => "double_check=True".to_owned(),
        Part::Remedy(remedy) => format!("`mexwave.{}`", call_for(remedy)),
    }
}

fn call_for(Remedy { step, place }: &Remedy) -> String {
    let directory = format!("dir={}", literal(&place.directory().to_string_lossy()));
    let text_of =
        |set: &MoveSet| place.file_with(set).map_or_else(|| set.spelling(), |file| format!("@{}", file.display()));
    match &**step {
        Step::RunAny => format!("solve(..., {directory})"),
        Step::Run(job) | Step::Resume(job) => format!("solve({}, {directory})", job_arguments(job, text_of).join(", ")),
        Step::Scan(scan) => {
            let mut arguments = vec![literal(&scan.game.to_string())];
            arguments.extend(scan.to.map(|to| format!("to={to}")));
            arguments.extend(scan.window.map(|window| format!("window={window}")));
            format!("scan({}, {directory})", arguments.join(", "))
        }
        Step::ReportScan(game) => format!("Scan({}, {directory}).report()", literal(&game.to_string())),
        Step::Query { take, heap } => format!("first_player_wins({heap}, {})", game_argument(take, text_of)),
    }
}

/// The arguments of `solve` that name a job.
fn job_arguments(job: &Job, text_of: impl Fn(&MoveSet) -> String) -> Vec<String> {
    let mut arguments = Vec::new();
    if let Some(Board { width, height, widths, heights }) = &job.board {
        arguments.push(if width == height { format!("board={width}") } else { format!("board=({width}, {height})") });
        if *widths != MoveSet::SQUARES {
            arguments.push(format!("widths={}", literal(&text_of(widths))));
        }
        if *heights != MoveSet::TRIANGULAR {
            arguments.push(format!("heights={}", literal(&text_of(heights))));
        }
    }
    arguments.extend(job.stones.as_ref().map(|heaps| format!("stones={}", heaps.max_heap)));
    arguments.extend(job.nim_values.as_ref().map(|heaps| format!("nim_values={}", heaps.max_heap)));
    if let Some(heaps) = job.stones.as_ref().or(job.nim_values.as_ref())
        && heaps.take != MoveSet::SQUARES
    {
        arguments.push(game_argument(&heaps.take, text_of));
    }
    arguments
}

fn game_argument(moves: &MoveSet, text_of: impl Fn(&MoveSet) -> String) -> String {
    let name = if moves.is_code() { "code" } else { "take" };
    format!("{name}={}", literal(&text_of(moves)))
}

/// A string as Python reads it. JSON's escapes are Python's too.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
