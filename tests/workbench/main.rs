//! The command line as its users meet it: real processes, each test in a directory of its own.

mod codes;
mod exports;
mod play;
mod plots;
mod publishing;
mod queries;
mod round_trips;
mod saltuses;
mod screens;
mod sets;
mod shortcuts;
mod sources;
mod sums;
#[path = "../support/mod.rs"]
mod support;
mod surveys;
mod usage;
