//! Answers who wins a position.

mod board;
mod heaps;
mod sum;

pub use heaps::HeapSolver;
pub use sum::SumAnswer;
