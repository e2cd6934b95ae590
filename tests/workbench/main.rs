//! The command line as its users meet it: real processes, each test in a directory of its own.

mod codes;
mod exports;
mod queries;
mod sets;
mod shortcuts;
#[path = "../support/mod.rs"]
mod support;
mod usage;
