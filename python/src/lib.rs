//! `mexwave._native`: the `mexwave` library for Python. The package's Python modules check the arguments and give the
//! results their types; `mexwave/_native.pyi` describes what is here.

#![forbid(unsafe_code)]

mod call;
mod directory;
mod exceptions;
mod job;
mod subject;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::directory::Directory;
    #[pymodule_export]
    use crate::exceptions::{MexwaveError, NeedsRunError, RefutedError};
    #[pymodule_export]
    use crate::job::{Job, Moves};

    #[pymodule_export]
    use crate::subject::Subject;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("ValueOverflowError", crate::exceptions::value_overflow_error(module.py())?)
    }

    #[pyfunction]
    fn nim_product(a: u64, b: u64) -> u64 {
        mexwave::games::nim_product(a, b)
    }

    /// Runs the `mexwave` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| mexwave::cli::run(&arguments))
    }
}
