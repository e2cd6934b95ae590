//! Why a call failed, and what kind of failure that is.

use std::io;

use mexwave_games::Job;

use crate::remedy::{Argument, Reason, Remedy, reason};

/// Why a call failed. Each message says what to do, where there is something.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is wrong, or the work cannot fit on this machine.
    #[error("{0}")]
    Invalid(Reason),
    /// The work would fit on this machine, but too much of its memory or disk is in use now.
    #[error("{0}")]
    Shortage(Reason),
    /// The work needs a value that is known to take more than 16 bits.
    #[error("{0}")]
    Overflow(Reason),
    /// Another thread or process is doing the same work.
    #[error("{0}")]
    Busy(Reason),
    /// The question can be answered only after a job has been solved.
    #[error("{message}")]
    NeedsRun {
        /// Why, with the command that solves the job.
        message: Reason,
        /// The job, if a particular one is needed.
        job: Option<Box<Job>>,
    },
    /// An earlier verification found a fault in what was asked for. Solving the job again repairs it.
    #[error("{0}")]
    Refuted(Reason),
    /// The call was cancelled. What it had finished is saved.
    #[error("{0}")]
    Cancelled(Reason),
    /// A stored file is damaged. Solving a job that uses it makes it again.
    #[error("{}", self.reason())]
    Damaged {
        /// The file, and what is wrong with it.
        cause: mexwave_checkpoint::Error,
        /// The command that solves such a job.
        command: Remedy,
    },
    /// The directory could not be used.
    #[error(transparent)]
    Storage(#[from] mexwave_checkpoint::Error),
    /// A table could not be computed.
    #[error(transparent)]
    Games(#[from] mexwave_games::Error),
    /// A run failed.
    #[error("{}", self.reason())]
    Run(Box<mexwave_coordinator::Error>),
    /// The worker in this process could not start, or a kernel failed its self-test.
    #[error("{0}")]
    Worker(Box<mexwave_worker::Error>),
    /// An export could not be written.
    #[error(transparent)]
    Write(io::Error),
    /// The system refused something else.
    #[error("cannot {action}: {cause}")]
    System {
        /// What was tried.
        action: String,
        /// What the system said.
        cause: io::Error,
    },
}

/// What an [`Error`] means for the caller. The command's exit status and Python's exception follow from it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is wrong, or the work can never fit on this machine.
    Invalid,
    /// A value does not fit in 16 bits.
    Overflow,
    /// The arguments are right, but the same call would fail again: after a ban, say, or on a newer format.
    Permanent,
    /// The work was refused, since too little memory or disk is free just now.
    Shortage,
    /// A job or a scan must be run first.
    NeedsRun,
    /// A result was found wrong.
    Refuted,
    /// The call was cancelled.
    Cancelled,
    /// The system would not give the memory for a table.
    OutOfMemory,
    /// The system refused something else.
    System,
    /// Anything else. Another try may succeed.
    Failed,
}

impl Error {
    /// What kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        use mexwave_coordinator::Error as RunError;
        match self {
            Error::Invalid(_) => ErrorKind::Invalid,
            Error::Shortage(_) => ErrorKind::Shortage,
            Error::Overflow(_) | Error::Games(mexwave_games::Error::ValueOverflow { .. }) => ErrorKind::Overflow,
            Error::NeedsRun { .. } => ErrorKind::NeedsRun,
            Error::Refuted(_) => ErrorKind::Refuted,
            Error::Cancelled(_) => ErrorKind::Cancelled,
            Error::Games(mexwave_games::Error::OutOfMemory { .. }) => ErrorKind::OutOfMemory,
            Error::Storage(mexwave_checkpoint::Error::NewerFormat { .. }) => ErrorKind::Permanent,
            Error::Worker(error) if error.is_permanent() => ErrorKind::Permanent,
            Error::Run(error) => match **error {
                RunError::Overflow { .. } => ErrorKind::Overflow,
                RunError::Inconsistent { .. } => ErrorKind::Permanent,
                _ => ErrorKind::Failed,
            },
            Error::Write(_) | Error::System { .. } => ErrorKind::System,
            Error::Busy(_) | Error::Damaged { .. } | Error::Storage(_) | Error::Games(_) | Error::Worker(_) => {
                ErrorKind::Failed
            }
        }
    }

    /// The message, with its remedies as data.
    #[doc(hidden)]
    pub fn reason(&self) -> Reason {
        match self {
            Error::Invalid(reason)
            | Error::Shortage(reason)
            | Error::Overflow(reason)
            | Error::Busy(reason)
            | Error::NeedsRun { message: reason, .. }
            | Error::Refuted(reason)
            | Error::Cancelled(reason) => reason.clone(),
            Error::Damaged { cause, command } => reason![format!("{cause}; "), command.clone(), " makes it again"],
            Error::Run(error) if error.calls_for_a_double_check() => {
                reason![format!("{error}; resume with "), Argument::DoubleCheck]
            }
            Error::Run(error) => error.to_string().into(),
            Error::Storage(_) | Error::Games(_) | Error::Worker(_) | Error::Write(_) | Error::System { .. } => {
                self.to_string().into()
            }
        }
    }

    /// An adapter for `map_err`.
    pub(crate) fn system(action: impl Into<String>) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::System { action: action.into(), cause }
    }

    pub(crate) fn invalid(cause: impl ToString) -> Error {
        Error::Invalid(cause.to_string().into())
    }
}

impl From<mexwave_worker::Error> for Error {
    fn from(error: mexwave_worker::Error) -> Error {
        Error::Worker(Box::new(error))
    }
}
