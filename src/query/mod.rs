//! Who wins a position, from a stored run or from a short computation. Nothing here changes the disk.

mod board;
mod heaps;
mod reader;

pub use heaps::HeapSolver;
