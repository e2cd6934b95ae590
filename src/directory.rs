//! A run directory, and who is told what happens in it.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::Archive;
use mexwave_games::{Job, Table, TableSpec};
use mexwave_proto::Status;

use crate::command_line::CommandLine;
use crate::estimate::overflow_refusal;
use crate::{Error, Result};

/// Something that a long call has to tell.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something worth a line in a log. It begins with `warning: ` if something went wrong.
    Note(&'a str),
    /// Workers can join from now on.
    Listening {
        /// Where the coordinator listens.
        bound: SocketAddr,
        /// The address that workers dial.
        address: &'a str,
        /// The file that they need.
        join_file: &'a Path,
    },
    /// How a job that is being solved stands. It comes several times a second.
    Solving {
        /// Its progress.
        status: &'a Status,
        /// Its tables, as far as they are finished.
        tables: &'a [Table],
    },
    /// How far a verification has come.
    Verifying {
        /// What is being checked, in words.
        phase: &'a str,
        /// The share of that phase that is done: 0 at its start, and 1 at its end.
        share: f64,
    },
    /// How far a search for a period, or a survey, has come.
    Searching {
        /// What is being done, such as `surveying`.
        verb: &'a str,
        /// The rest of that sentence.
        phase: &'a str,
        /// The share of this call's work that is done: 0 at its start, and 1 at its end.
        share: f64,
    },
}

/// The directory in which jobs keep their tables, checkpoints and reports. Only solving, verifying and surveying write in it.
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
    path: PathBuf,
    pub(crate) archive: Archive,
    pub(crate) commands: CommandLine,
    listener: Arc<dyn Fn(Event) + Send + Sync>,
    cancel: Arc<AtomicBool>,
}

impl RunDirectory {
    /// The directory at `path`, which need not exist yet.
    pub fn new(path: impl Into<PathBuf>) -> RunDirectory {
        let path = path.into();
        let (archive, commands) = (Archive::in_directory(&path), CommandLine::new(&path));
        RunDirectory { path, archive, commands, listener: Arc::new(|_| {}), cancel: Arc::default() }
    }

    /// Sends progress and notes to `listener`. Work waits for it, so it must be quick.
    pub fn on_event(self, listener: impl Fn(Event) + Send + Sync + 'static) -> RunDirectory {
        RunDirectory { listener: Arc::new(listener), ..self }
    }

    /// Makes any call that computes end with [`Error::Cancelled`] soon after `flag` is set.
    pub fn cancelled_by(self, flag: Arc<AtomicBool>) -> RunDirectory {
        RunDirectory { cancel: flag, ..self }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Every job that was ever launched here, the latest last.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        Ok(self.archive.jobs()?.into_iter().map(|entry| entry.job).collect())
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.listener)(event);
    }

    pub(crate) fn note(&self, text: impl AsRef<str>) {
        self.tell(Event::Note(text.as_ref()));
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    /// Makes the directory and locks it.
    pub(crate) fn lock(&self) -> Result<DirectoryLock> {
        DirectoryLock::acquire(&self.path).map_err(|error| match &error {
            mexwave_checkpoint::Error::Io { cause, .. } if cause.kind() != std::io::ErrorKind::StorageFull => {
                Error::invalid(error)
            }
            _ => error.into(),
        })
    }

    /// The error that says `why`, and gives the command that solves `job`, if any can.
    pub(crate) fn needs_run(&self, why: &str, job: &Job) -> Error {
        if let Some(reason) = overflow_refusal(&job.tables()) {
            return Error::Invalid(reason);
        }
        let message = format!("{why}; first run `{}`", self.commands.of("run", job));
        Error::NeedsRun { message, job: Some(Box::new(job.clone())) }
    }

    pub(crate) fn has_no_job(&self) -> Error {
        let message = format!("{} holds no job; `{}` starts one", self.path.display(), self.commands.bare("run"));
        Error::NeedsRun { message, job: None }
    }

    /// An adapter for `map_err` that adds, to damage in a job's files, the command that repairs it.
    pub(crate) fn in_job<'a>(&'a self, job: &'a Job) -> impl Fn(mexwave_checkpoint::Error) -> Error + Copy + 'a {
        move |cause| match cause {
            mexwave_checkpoint::Error::Damaged { .. } => {
                Error::Damaged { cause, command: self.commands.of("resume", job) }
            }
            _ => cause.into(),
        }
    }

    /// The same for a table, which the job that needs the most of it repairs.
    pub(crate) fn in_table<'a>(
        &'a self,
        spec: &'a TableSpec,
    ) -> impl Fn(mexwave_checkpoint::Error) -> Error + Copy + 'a {
        move |cause| {
            let needs = |job: &Job| job.tables().into_iter().find(|table| table.0 == *spec).map(|table| table.1);
            match self.jobs().unwrap_or_default().iter().filter(|job| needs(job).is_some()).max_by_key(|job| needs(job))
            {
                Some(job) => self.in_job(job)(cause),
                None => cause.into(),
            }
        }
    }
}
