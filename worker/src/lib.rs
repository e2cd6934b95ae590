//! mexwave's worker: it replicates, computes, checkpoints and reports.
//!
//! The logic is a synchronous state machine, the [`Worker`]. It hands out its computing as [`TaskRun`]s, and a
//! [`WorkerStore`] loads and saves its state. The [`Driver`] runs these on real threads and a real clock, and the
//! [`Dialer`] connects them to the network. A [`Home`] is the directory that a worker has to itself.
//!
//! A *replica* is the worker's copy of one of the coordinator's tables. A range of a table is computed in two steps:
//! the worker *absorbs* the moves that lead to entries it already has, and *resolves* the range once the replica
//! reaches its start. The *gap* is the number of entries still missing before that.
//!
//! Users need the `mexwave` crate, and of this one only what these pages show. The rest is plumbing between mexwave's
//! crates, and carries no promise.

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

pub use error::Error;
#[doc(hidden)]
pub use {
    dialer::{Dialer, JoinSource},
    driver::{Driver, Handle},
    home::Home,
    inspection::{InspectionOutput, InspectionRun},
    machine::{Action, Ending, Event, Settings, Worker},
    self_test::self_test,
    store::{Checkpoint, Restored, WorkerStore},
    task_run::{TaskOutput, TaskRun, TaskRunId},
};
