//! Holding terms back until the memory that they came from has been inspected. A stream cannot be taken back.

use std::time::{Duration, Instant};

use mexwave_games::{Inspection, inspection_interval};

use crate::Result;

/// The least time between two inspections, however little they read.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);

/// Terms that have been made, and not yet passed on.
pub(super) struct Quarantine<T, V> {
    blocks: Vec<Vec<T>>,
    bytes: usize,
    /// How much the last inspection read, and when the next is due.
    inspected_bytes: u64,
    due: Instant,
    visit: V,
}

impl<T: Into<u128>, V: FnMut(u128) -> Result<()>> Quarantine<T, V> {
    /// It passes terms on to `visit`.
    pub fn new(visit: V) -> Self {
        Quarantine { blocks: Vec::new(), bytes: 0, inspected_bytes: 0, due: Instant::now(), visit }
    }

    /// Takes some more terms. All are released once an inspection is due, or they take half as much memory as it reads.
    pub fn add(&mut self, block: Vec<T>, inspect: impl FnOnce(&mut Inspection) -> Result<()>) -> Result<()> {
        self.bytes += size_of_val(&block[..]);
        self.blocks.push(block);
        if 2 * self.bytes as u64 >= self.inspected_bytes || Instant::now() >= self.due {
            self.release(inspect)?;
        }
        Ok(())
    }

    /// Passes all terms on, if `inspect` finds no fault.
    pub fn release(&mut self, inspect: impl FnOnce(&mut Inspection) -> Result<()>) -> Result<()> {
        let mut inspection = Inspection::default();
        inspect(&mut inspection)?;
        self.inspected_bytes = inspection.bytes_read();
        self.due = Instant::now() + inspection_interval(self.inspected_bytes, 1).max(SHORTEST_INTERVAL);
        self.bytes = 0;
        self.blocks.drain(..).flatten().try_for_each(|term| (self.visit)(term.into()))
    }
}
