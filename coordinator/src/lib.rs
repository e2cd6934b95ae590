//! mexwave's coordinator: it plans, leases, checks, merges and stores.
//!
//! The logic is a synchronous state machine, the [`Coordinator`], around a [`scheduler::Scheduler`]. A [`Journal`]
//! loads and saves its state. The [`Driver`] gives the two threads and a clock, and the [`Server`] a network.
//! Those who only read a run directory use its [`Archive`].

mod archive;
mod audit;
mod driver;
mod error;
mod feed;
mod journal;
mod ledger;
mod machine;
mod outcome;
mod refutation;
pub mod report;
pub mod scheduler;
mod server;

pub use archive::{Archive, CatalogEntry};
pub use audit::{Audit, Verdict};
pub use driver::{Driver, Handle, Observer};
pub use error::Error;
pub use journal::{Checkpoint, Journal, Restored};
pub use machine::{Action, Coordinator, Ending, Event, LOCAL_SESSION, SessionId, Settings};
pub use outcome::{CountShard, FlipOutcome, Outcome};
pub use refutation::Refutation;
pub use server::Server;
