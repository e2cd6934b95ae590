//! mexwave's worker: it replicates, computes, checkpoints and reports.
//!
//! The logic is a synchronous state machine, the [`Worker`]. It hands out its computing as [`TaskRun`]s, and a
//! [`WorkerStore`] loads and saves its state. The [`Driver`] runs these on real threads and a real clock, and the
//! [`Dialer`] connects them to the network. A [`Home`] is the directory that a worker has to itself.
//!
//! A *replica* is the worker's copy of one of the coordinator's tables. A range of a table is computed in two steps:
//! the worker *absorbs* the moves that lead to entries it already has, and *resolves* the range once the replica
//! reaches its start. The *gap* is the number of entries still missing before that.

#![forbid(unsafe_code)]

mod dialer;
mod driver;
mod error;
mod home;
mod inspection;
mod machine;
mod self_test;
mod store;
mod task_run;

pub use dialer::{Dialer, JoinSource};
pub use driver::{Driver, Handle};
pub use error::Error;
pub use home::Home;
pub use inspection::{InspectionOutput, InspectionRun};
pub use machine::{Action, Ending, Event, Settings, Worker};
pub use self_test::self_test;
pub use store::{Checkpoint, Restored, WorkerStore};
pub use task_run::{TaskOutput, TaskRun, TaskRunId};
