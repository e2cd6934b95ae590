//! How a command fails: with one sentence, and an exit status that scripts can rely on.

use crate::Error;

/// An error with an exit status of its own. Any other error exits with 1.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Bad usage or bad input.
    #[error("{0}")]
    Usage(String),
    /// `verify` has found a wrong entry or count, and has said so in its own JSON.
    #[error("{0}")]
    Mismatch(String),
    /// A signal stopped the run, and it can be resumed.
    #[error("{message}")]
    Stopped { signal: u8, message: String },
}

/// The status that the process exits with after `error`.
pub fn exit_status(error: &anyhow::Error) -> u8 {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Failure::Usage(_)), _) | (_, Some(Error::Invalid(_))) => 2,
        (Some(Failure::Mismatch(_)), _) | (_, Some(Error::Refuted(_))) => 3,
        (_, Some(Error::NeedsRun { .. })) => 4,
        (Some(Failure::Stopped { signal, .. }), _) => 128 + signal,
        (None, _) => 1,
    }
}
