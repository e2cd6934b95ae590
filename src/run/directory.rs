//! A run directory, and its lock.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::Archive;
use mexwave_games::{Job, MoveSet};

use super::budget::Budget;
use super::context::{Context, Event};
use super::subject::Subject;
use crate::remedy::Place;
use crate::{Error, Result};

/// The folder of a run directory that has a folder for each scan.
const SCANS: &str = "scans";

/// The directory in which jobs keep their tables, checkpoints and reports. Only solving, scanning, verifying and
/// surveying write in it.
///
/// ```
/// use std::sync::Arc;
/// use std::sync::atomic::{AtomicBool, Ordering};
///
/// use mexwave::games::{Board, Job};
/// use mexwave::{Error, Event, Options, RunDirectory, State};
///
/// # let scratch = tempfile::tempdir()?;
/// let cancel = Arc::new(AtomicBool::new(false));
/// let run = RunDirectory::new(scratch.path()).cancelled_by(cancel.clone()).on_event(move |event| {
///     if let Event::Solving { status, .. } = event {
///         cancel.store(status.computed > 0.0, Ordering::Relaxed);
///     }
/// });
/// let job = Job { board: Some(Board::square(100_000_000)), ..Job::default() };
/// assert!(matches!(run.solve(&job, &Options::default()), Err(Error::Cancelled(_))));
/// let status = run.status(&job)?;
/// assert!(status.state == State::Stopped && status.progress > 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct RunDirectory {
    pub(crate) place: Place,
    pub(crate) archive: Archive,
    pub(crate) context: Context,
}

impl RunDirectory {
    /// The directory at `path`, which need not exist yet.
    pub fn new(path: impl Into<PathBuf>) -> RunDirectory {
        let path = path.into();
        RunDirectory { place: Place::new(&path), archive: Archive::in_directory(&path), context: Context::default() }
    }

    /// Sets how much work a question may cause.
    #[doc(hidden)]
    pub fn with_budget(mut self, budget: Budget) -> RunDirectory {
        self.context.budget = budget;
        self
    }

    /// Sends progress and notes to `listener`. Work waits for it, so it must be quick.
    pub fn on_event(mut self, listener: impl Fn(Event) + Send + Sync + 'static) -> RunDirectory {
        self.context.listener = Arc::new(listener);
        self
    }

    /// Makes any call that computes end with [`Error::Cancelled`] soon after `flag` is set.
    pub fn cancelled_by(mut self, flag: Arc<AtomicBool>) -> RunDirectory {
        self.context.cancel = flag;
        self
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.place.directory()
    }

    /// Every job that was ever launched here, the latest last.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        Ok(self.archive.jobs()?.into_iter().map(|entry| entry.job).collect())
    }

    /// Fails if this is a folder that another run directory keeps its files in, and has no work of its own.
    #[doc(hidden)]
    pub fn refuse_inner_folder(&self) -> Result<()> {
        // A folder that does not exist is no part of another.
        let Ok(path) = self.path().canonicalize() else { return Ok(()) };
        for outer in path.ancestors().skip(1).take(2).map(RunDirectory::new) {
            let is_its_store = path == outer.path().join(Archive::FOLDER) && !outer.jobs()?.is_empty();
            let is_among_its_scans = path.starts_with(outer.scans_folder()) && !outer.scans()?.is_empty();
            if (is_its_store || is_among_its_scans) && self.jobs()?.is_empty() && self.scans()?.is_empty() {
                let inner = self.path().display();
                let outer = outer.path().display();
                return Err(Error::invalid(format!("{inner} is only a part of a run directory; give {outer}")));
            }
        }
        Ok(())
    }

    pub(crate) fn scans_folder(&self) -> PathBuf {
        self.path().join(SCANS)
    }

    pub(crate) fn scan_folder(&self, game: &MoveSet) -> PathBuf {
        // A code has only digits and a point, or is a word.
        self.scans_folder().join(game.to_string())
    }

    /// The folder with a subject's lock and its published report. All jobs share one, and each scan has its own.
    pub(crate) fn folder_of(&self, subject: &Subject) -> PathBuf {
        match subject {
            Subject::Job(_) => self.path().to_owned(),
            Subject::Scan(game) => self.scan_folder(game),
        }
    }
}

/// Makes a folder and locks it.
pub(crate) fn lock(folder: &Path) -> Result<DirectoryLock> {
    DirectoryLock::acquire(folder).map_err(|error| match &error {
        mexwave_checkpoint::Error::Io { cause, .. } if cause.kind() != ErrorKind::StorageFull => Error::invalid(error),
        _ => error.into(),
    })
}

/// Fails if another process has locked a folder. Unlike [`lock`], it does not make the folder.
///
/// A launch calls it before it asks for memory or a port. It then complains of the other process, and not of what that
/// one has taken, and it finds all free that a killed one had.
pub(crate) fn refuse_if_held(folder: &Path) -> Result<()> {
    if DirectoryLock::holder(folder).is_some() {
        // Its error names the holder.
        lock(folder)?;
    }
    Ok(())
}
