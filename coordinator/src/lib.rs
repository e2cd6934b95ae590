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

#![forbid(unsafe_code)]

mod driver;
mod error;
mod ledger;
mod machine;
pub mod scheduler;
mod server;
mod store;
mod time_left;

pub use driver::{Driver, Handle, Observer};
pub use error::Error;
pub use ledger::{CountShard, FlipOutcome, Outcome};
pub use machine::{
    Action, Audit, Coordinator, Ending, Event, LOCAL_SESSION, Notice, NoticeKind, SessionId, Settings, Verdict,
};
pub use server::{Connection, LimitedListener, Server};
pub use store::{Archive, CatalogEntry, Checkpoint, FileSizes, Journal, Refutation, Restored, Validator, Validity};
pub use time_left::TimeLeft;
