//! How a command fails: with one sentence, and an exit status that scripts can rely on.

use mexwave_checkpoint::Error::NewerFormat;

use crate::Error;

/// An error with an exit status of its own. Any other error exits with 1.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Bad usage or bad input, or anything else that would fail in the same way again.
    #[error("{0}")]
    Usage(String),
    /// `verify` has found a wrong entry or count, and has said so in its own JSON.
    #[error("{0}")]
    Mismatch(String),
    /// A signal stopped the run, and it can be resumed.
    #[error("{message}")]
    Stopped { signal: u8, message: String },
}

/// Whether a worker that is started again would fail in the same way.
pub fn lasts_in_a_worker(error: &mexwave_worker::Error) -> bool {
    use mexwave_worker::Error::{BadJoin, Banned, Dismissed, FaultyMemory, SelfTest, Storage, TooLarge};
    matches!(
        error,
        BadJoin { .. }
            | Banned
            | Dismissed(_)
            | FaultyMemory { .. }
            | SelfTest { .. }
            | TooLarge(_)
            | Storage(NewerFormat { .. })
    )
}

/// The same for any other command.
fn lasts(error: &Error) -> bool {
    use mexwave_coordinator::Error::{Inconsistent, Overflow};
    match error {
        Error::Invalid(_) | Error::Storage(NewerFormat { .. }) => true,
        Error::Run(error) => matches!(**error, Overflow { .. } | Inconsistent { .. }),
        Error::Worker(error) => lasts_in_a_worker(error),
        _ => false,
    }
}

/// The status that the process exits with after `error`. Supervisors start it again after 1, and not after 2.
pub fn exit_status(error: &anyhow::Error) -> u8 {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Failure::Usage(_)), _) => 2,
        (_, Some(error)) if lasts(error) => 2,
        (Some(Failure::Mismatch(_)), _) | (_, Some(Error::Refuted(_))) => 3,
        (_, Some(Error::NeedsRun { .. })) => 4,
        (Some(Failure::Stopped { signal, .. }), _) => 128 + signal,
        (None, _) => 1,
    }
}
