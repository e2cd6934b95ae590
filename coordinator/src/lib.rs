//! mexwave's coordinator: it plans, leases, checks, merges and stores.
//!
//! The logic is a synchronous state machine, the [`Coordinator`], around a [`scheduler::Scheduler`]. A [`Journal`]
//! loads and saves its state. The [`Driver`] runs both on real threads and a real clock, and the [`Server`] connects
//! them to the network. Code that only reads a run directory uses its [`Archive`].
//!
//! Terms used throughout:
//!
//! - A *shard* is a piece of work for one thread, and a *lease* assigns it to a worker.
//! - A table's *frontier* is the end of its finished prefix. To *cut* a table is to truncate it.
//! - A *chore* is a shard that adds no entries to a table: a count of winning moves, or a check of finished entries.
//! - A *segment* is the stretch of a table that came from one report.
//! - A result is *in doubt* until an inspection of the memory that it came from *vouches* for it.
//! - Work is measured in *nominal seconds*: the time that [`mexwave_games::Cost`] estimates for one core.
//!
//! Users need the `mexwave` crate, and of this one only what these pages show. The rest is plumbing between mexwave's
//! crates, and carries no promise.

#![forbid(unsafe_code)]

mod archive;
mod audit;
mod driver;
mod error;
mod feed;
mod gate;
mod journal;
mod ledger;
mod machine;
mod notice;
mod outcome;
mod refutation;
mod removal;
pub mod report;
#[doc(hidden)]
pub mod scheduler;
mod server;
mod validity;

pub use error::Error;
#[doc(hidden)]
pub use {
    archive::{Archive, CatalogEntry},
    audit::{Audit, Verdict},
    driver::{Driver, Handle, Observer},
    gate::{Connection, Gate},
    journal::{Checkpoint, Journal, Restored},
    machine::{Action, Coordinator, Ending, Event, LOCAL_SESSION, SessionId, Settings},
    notice::Notice,
    outcome::{CountShard, FlipOutcome, Outcome},
    refutation::Refutation,
    removal::FileSizes,
    server::Server,
    validity::{Validator, Validity},
};
