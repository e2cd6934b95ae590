//! Solves impartial games exactly, in a directory that keeps the work: the Flipping Game, subtraction games and
//! games that split heaps.
//!
//! A [`RunDirectory`] does all that the `mexwave` command does with one. Nothing here prints.
//!
//! ```
//! use mexwave::games::{Board, Heaps, Job, MoveSet, Play};
//! use mexwave::{ExportTable, Extent, Options, RunDirectory};
//!
//! # let scratch = tempfile::tempdir()?;
//! let run = RunDirectory::new(scratch.path());
//! let job = Job { board: Some(Board::square(100)), stones: Some(Heaps::squares(1000)), nim_values: None };
//! assert!(run.estimate(&job, &Options::default(), None)?.fits);
//!
//! // The same call again resumes, and a larger job extends the tables.
//! let report = run.solve(&job, &Options::default())?;
//! assert_eq!(report.flip.unwrap().winning_move_count.0, 31_395);
//! assert!(run.verify(&job, &Options::default())?.mismatch.is_none());
//!
//! let answer = run.heap_solver(MoveSet::SQUARES).solve(&[4, 7], Play::Normal, usize::MAX)?;
//! assert_eq!((answer.nim_value, answer.moves[0].stones), (Some(2), 4));
//! assert_eq!(run.export(ExportTable::Cold, &job, Extent::Terms(4))?.to_vec()?, [0, 2, 5, 7]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `cli`, which is on by default, builds the command. A library can do without it.
//!
//! Items that these pages hide are plumbing for the command and the Python package, and carry no promise.

// The tests of the parsers count their allocations, which takes an unsafe allocator.
#![cfg_attr(not(test), forbid(unsafe_code))]
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "some helpers serve only the command"))]

mod address;
mod advice;
mod budget;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod command_line;
mod directory;
mod error;
mod estimate;
mod export;
mod history;
mod keys;
mod listener;
mod options;
mod publish;
mod query;
mod remove;
pub mod render;
mod scan;
mod scan_report;
mod seal;
mod solve;
mod status;
mod survey;
mod values;
mod verify;
mod watch;

pub use directory::{Event, RunDirectory};
pub use error::Error;
pub use estimate::{Estimate, Space};
pub use export::{ExportTable, Extent, Form, Selection, Sequence};
pub use history::HistoryEntry;
pub use mexwave_coordinator::report::{self, Report};
pub use mexwave_games as games;
pub use mexwave_proto::{State, Status};
pub use options::Options;
pub use query::HeapSolver;
pub use scan::{Scan, ScanEstimate};
pub use scan_report::{ScanChecking, ScanReport, ScanRun};
pub use survey::{SetFamily, Survey, SurveyEstimate, SurveySummary};
pub use verify::{Confirmed, Mismatch, Verification};
#[doc(hidden)]
pub use {
    budget::Budget,
    mexwave_proto::Level,
    survey::{RowFigures, SurveyRow},
};

/// The README's example in Rust is a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// A result with this library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
