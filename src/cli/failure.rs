//! How a command fails: with one sentence, and an exit status that scripts can rely on.

use crate::{Error, ErrorKind};

/// A failure that only the command has. Bad usage is an [`Error::Invalid`].
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// `verify` has found a wrong entry or count, and has said so in its own JSON.
    #[error("{0}")]
    Mismatch(String),
    /// A signal stopped the run, and it can be resumed.
    #[error("{message}")]
    Stopped { signal: u8, message: String },
}

/// The status that the process exits with after `error`. Supervisors start it again after 1, and not after 2.
pub fn exit_status(error: &anyhow::Error) -> u8 {
    if let Some(failure) = error.downcast_ref() {
        return match failure {
            Failure::Mismatch(_) => 3,
            Failure::Stopped { signal, .. } => 128 + signal,
        };
    }
    match error.downcast_ref().map_or(ErrorKind::Failed, Error::kind) {
        ErrorKind::Invalid | ErrorKind::Overflow | ErrorKind::Permanent => 2,
        ErrorKind::Refuted => 3,
        ErrorKind::NeedsRun => 4,
        ErrorKind::Shortage | ErrorKind::Cancelled | ErrorKind::OutOfMemory | ErrorKind::System | ErrorKind::Failed => {
            1
        }
    }
}
