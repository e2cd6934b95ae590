//! Answers who wins a position, from a stored run or from a short computation. Nothing here writes to disk.

mod board;
mod heaps;
mod reader;

pub use heaps::HeapSolver;
pub(crate) use reader::{PATIENCE, Source};
