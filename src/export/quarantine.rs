//! Holding terms back until the memory that they came from has been inspected. A stream cannot be taken back.

use mexwave_games::Inspection;

use crate::Result;
use crate::values::Inspector;

/// Terms that have been made, and not yet passed on.
pub(super) struct Quarantine<T, V> {
    blocks: Vec<Vec<T>>,
    bytes: usize,
    inspector: Inspector,
    visit: V,
}

impl<T: Into<u128>, V: FnMut(u128) -> Result<()>> Quarantine<T, V> {
    /// It passes terms on to `visit`.
    pub fn new(visit: V) -> Self {
        Quarantine { blocks: Vec::new(), bytes: 0, inspector: Inspector::default(), visit }
    }

    /// Takes some more terms. All are released once an inspection is due, or they take half as much memory as it reads.
    pub fn add(&mut self, block: Vec<T>, inspect: impl FnOnce(&mut Inspection) -> Result<()>) -> Result<()> {
        self.bytes += size_of_val(&block[..]);
        self.blocks.push(block);
        if 2 * self.bytes as u64 >= self.inspector.bytes_read || self.inspector.is_due() {
            self.release(inspect)?;
        }
        Ok(())
    }

    /// Passes all terms on, if `inspect` finds no fault.
    pub fn release(&mut self, inspect: impl FnOnce(&mut Inspection) -> Result<()>) -> Result<()> {
        self.inspector.run(inspect)?;
        self.bytes = 0;
        self.blocks.drain(..).flatten().try_for_each(|term| (self.visit)(term.into()))
    }
}
