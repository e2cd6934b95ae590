//! Runs a call of the library on a thread of its own, while the calling thread looks after Python.

use std::ffi::CString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use mexwave::{Event, NoteLevel, RunDirectory};
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;

use crate::exceptions::{MexwaveError, exception};

/// How often Ctrl-C is looked for, and progress is shown.
const TICK: Duration = Duration::from_millis(50);

/// What the library has said since Python last looked.
#[derive(Default)]
struct News {
    share_done: Option<f64>,
    warnings: Vec<String>,
}

impl News {
    fn add(&mut self, event: Event) {
        self.share_done = event.share_done().or(self.share_done);
        if let Event::Note(note) = event
            && note.level == NoteLevel::Warning
        {
            self.warnings.push(note.text.clone());
        }
    }

    fn pass_on(self, py: Python, progress: Option<&Bound<PyAny>>) -> PyResult<()> {
        for warning in self.warnings {
            PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(warning)?, 1)?;
        }
        if let (Some(progress), Some(share)) = (progress, self.share_done) {
            progress.call1((share,))?;
        }
        Ok(())
    }
}

/// Does `work` in the directory at `path`, without the GIL.
///
/// If a signal handler or `progress` raises an exception, the work is cancelled, and that exception is raised once the
/// work has saved what it had finished. `work` is given the flag that says so.
pub fn call<T: Send>(
    py: Python,
    path: &Path,
    progress: Option<&Bound<PyAny>>,
    work: impl FnOnce(&RunDirectory, &AtomicBool) -> mexwave::Result<T> + Send,
) -> PyResult<T> {
    let cancel = Arc::new(AtomicBool::new(false));
    let news = Arc::new(Mutex::new(News::default()));
    let told = news.clone();
    let caller = thread::current();
    let run = RunDirectory::new(path).cancelled_by(cancel.clone());
    let run = run.on_event(move |event| told.lock().add(event));
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, || {
            let result = run.refuse_inner_folder().and_then(|()| work(&run, &cancel));
            is_done.store(true, Ordering::Release);
            caller.unpark();
            result
        })?;
        let waited = loop {
            py.detach(|| thread::park_timeout(TICK));
            let has_ended = is_done.load(Ordering::Acquire) || worker.is_finished();
            let latest = std::mem::take(&mut *news.lock());
            let waited = py.check_signals().and_then(|()| latest.pass_on(py, progress));
            if has_ended || waited.is_err() {
                break waited;
            }
        };
        cancel.store(true, Ordering::Relaxed);
        let result = py.detach(|| worker.join());
        waited?;
        result.map_err(|_| MexwaveError::new_err("mexwave failed with an internal error"))?.map_err(exception)
    })
}
