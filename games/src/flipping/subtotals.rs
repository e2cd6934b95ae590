//! Counts on their way from the kernel to the merge.

use crate::Error;
use crate::integrity::{Inspection, require_intact, wrapping_sum};

/// Some counts, with a checksum that is taken as the kernel gives them and travels with them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subtotals {
    /// For each block of moves in turn, the count of each target.
    pub counts: Vec<u64>,
    /// Their wrapping sum. It stays the same when the blocks are added up, and changes with any one bit.
    pub checksum: u64,
}

impl Subtotals {
    /// What an error calls them.
    pub const PART: &str = "counts of a shard";

    /// The checksum of any counts.
    pub fn checksum_of(counts: &[u64]) -> u64 {
        wrapping_sum(counts)
    }

    /// Counts that have just been made or read.
    pub fn new(counts: Vec<u64>) -> Subtotals {
        Subtotals { checksum: Subtotals::checksum_of(&counts), counts }
    }

    /// Adds the counts of more blocks.
    pub fn append(&mut self, more: &Subtotals) {
        self.counts.extend(&more.counts);
        self.checksum = self.checksum.wrapping_add(more.checksum);
    }

    /// Fails if a bit has flipped.
    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        let counts = inspection.read(Subtotals::PART, &self.counts);
        require_intact(Subtotals::PART, Subtotals::checksum_of(counts) == self.checksum)
    }
}
