//! Solves impartial games exactly, in a directory that keeps the work: the Flipping Game, subtraction games and
//! games that split heaps.
//!
//! A [`RunDirectory`] does all that the `mexwave` command does with one. Nothing here prints.
//!
//! | to | call |
//! |---|---|
//! | compute and keep | [`solve`](RunDirectory::solve) a [`Job`](games::Job), or [`scan`](RunDirectory::scan) a sparse game |
//! | look after either | [`status`](RunDirectory::status), [`report_of`](RunDirectory::report_of), [`verify`](RunDirectory::verify), [`history`](RunDirectory::history), [`remove`](RunDirectory::remove) |
//! | ask | [`heap_solver`](RunDirectory::heap_solver), [`solve_sum`](RunDirectory::solve_sum), [`solve_board`](RunDirectory::solve_board), [`period`](RunDirectory::period), [`survey`](RunDirectory::survey), [`export`](RunDirectory::export) |
//! | show a report | [`render`] |
//! | compute with no directory | [`games`] |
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

// The tests of the parsers count their allocations, which takes an unsafe allocator.
#![cfg_attr(not(test), forbid(unsafe_code))]
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "some helpers serve only the command"))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
pub mod games;
#[doc(hidden)]
pub mod input;
mod job;
mod plot;
#[doc(hidden)]
pub mod remedy;
pub mod render;
pub mod report;
mod run;
mod scan;
mod survey;
mod values;

pub use error::{Error, ErrorKind};
pub use job::Estimate;
pub use mexwave_proto::{State, Status};
pub use mexwave_text::{Note, NoteLevel};
#[doc(inline)]
pub use remedy::{Reason, Remedy};
pub use report::scan::{ScanChecking, ScanReport, ScanRun};
pub use report::{AnyReport, Report};
pub use run::{
    Event, HistoryEntry, Mismatch, MismatchKind, Options, RunDirectory, Scope, Space, Subject, Verification,
};
pub use scan::{Scan, ScanEstimate};
pub use survey::{SetFamily, Survey, SurveyEstimate, SurveySummary};
pub use values::{ExportTable, Extent, Form, HeapSolver, Selection, Sequence, SumAnswer};
#[doc(hidden)]
pub use {
    run::Budget,
    survey::{RowFigures, SurveyRow},
    values::Provider,
};

/// The README's example in Rust is a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// A result with this library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
