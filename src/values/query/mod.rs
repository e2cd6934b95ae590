//! Answers who wins a position.

mod board;
mod heaps;

pub use heaps::HeapSolver;
