//! The one answer to "give me these entries of this game". Queries, counts, exports, periods, surveys and Python all
//! ask a [`Provider`], and differ only in its budget and in whether it has a directory.
//!
//! The entries come from the first of these that has them:
//!
//! 1. a formula, if the moves are one run;
//! 2. the stored table, of which only the pages that are needed are read;
//! 3. a period, which is searched for about as long as the table would take;
//! 4. computing the rest of the table on this thread, if the budget allows that long;
//! 5. a run, if the budget allows one. Otherwise the error names the run.
//!
//! `supply.rs` makes that choice. `query/` and `export/` are its callers.

mod blocks;
mod export;
mod known;
mod pattern;
mod period;
mod provider;
mod query;
mod reader;
mod request;
mod source;
mod supply;

pub use export::{ExportTable, Extent, Form, Selection, Sequence};
#[cfg(feature = "cli")]
pub(crate) use pattern::Pattern;
pub use provider::Provider;
pub use query::{HeapSolver, SumAnswer};
pub(crate) use source::Source;
