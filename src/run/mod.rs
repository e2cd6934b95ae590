//! What jobs and scans share: the directory, one launch, and the calls that look after either.
//!
//! A call that takes a [`Subject`] does the common part here, and leaves the rest to a method in `job/` or `scan/`.
//! [`Context`], [`Progress`] and [`Pool`] need no directory, so questions and surveys use them too.

mod advice;
mod budget;
mod context;
mod directory;
mod history;
mod launch;
mod mismatch;
mod options;
mod pool;
mod progress;
pub(crate) mod publish;
mod remove;
mod seal;
pub(crate) mod space;
mod status;
mod subject;
mod verify;

pub(crate) use advice::{job_up_to, needs_run, overflow_refusal};
pub use budget::Budget;
pub(crate) use budget::Runs;
pub(crate) use context::Context;
pub use context::Event;
pub use directory::RunDirectory;
pub(crate) use directory::{lock, refuse_if_held};
pub use history::{HistoryEntry, Scope};
pub(crate) use launch::{Finished, Launch};
pub use mismatch::{Mismatch, MismatchKind};
pub use options::Options;
pub(crate) use pool::Pool;
#[cfg(feature = "cli")]
pub(crate) use progress::LEAST_SHARE;
pub(crate) use progress::Progress;
pub(crate) use seal::Seal;
pub use space::Space;
#[cfg(feature = "cli")]
pub(crate) use status::{Brief, Inventory};
pub use subject::Subject;
pub use verify::Verification;
pub(crate) use verify::{second_kernel, stopped_verifying};
