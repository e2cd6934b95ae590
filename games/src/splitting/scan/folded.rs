//! The values that a scan holds: those of the first heaps and of the latest, with the middle left out.
//!
//! A split with a small part reads only those two ends. So the kernels can take them for one short table, in which the
//! latest heaps have smaller *indices* of the same parity.

use std::ops::Range;

use crate::Error;
use crate::integrity::{Inspection, require_intact};

/// The heaps that the latest end holds beyond the depth, for the stones that a move takes.
pub(super) const MARGIN: usize = 256;

#[derive(Debug)]
pub(super) struct Folded {
    values: Vec<u16>,
    /// The largest heap that is never left out. It is a power of two.
    pub depth: usize,
    /// How many heaps after that one are left out. It is even.
    skipped: u64,
    /// The sum of the values as they were pushed, less those that were dropped as they were then. So a bit that has
    /// flipped in a value still shows once that value is gone.
    checksum: u32,
}

fn sum(values: &[u16]) -> u32 {
    values.iter().fold(0, |sum: u32, &value| sum.wrapping_add(value.into()))
}

/// Values on their way into a [`Folded`], with their share of its checksum.
#[derive(Default)]
pub(super) struct Guesses {
    pub values: Vec<u16>,
    sum: u32,
    summed: usize,
}

impl Guesses {
    /// Takes the values that are new since the last call into the checksum.
    pub fn seal(&mut self) {
        self.sum = self.sum.wrapping_add(sum(&self.values[self.summed..]));
        self.summed = self.values.len();
    }
}

impl Folded {
    pub fn new(depth: usize) -> Folded {
        Folded { values: Vec::new(), depth, skipped: 0, checksum: 0 }
    }

    /// Fails if a bit has flipped in any value that it has ever held.
    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        let part = "values of a scan";
        require_intact(part, sum(inspection.read(part, &self.values)) == self.checksum)
    }

    /// The number of heaps, those that are left out included.
    pub fn len(&self) -> u64 {
        self.values.len() as u64 + self.skipped
    }

    /// Whether no heap is left out.
    pub fn is_whole(&self) -> bool {
        self.skipped == 0
    }

    pub fn values(&self) -> &[u16] {
        &self.values
    }

    /// The index of one of the latest heaps.
    pub fn index(&self, heap: u64) -> usize {
        (heap - self.skipped) as usize
    }

    /// The heap at one of the last indices.
    pub fn heap(&self, index: usize) -> u64 {
        index as u64 + self.skipped
    }

    /// The values of some of the latest heaps.
    pub fn get(&self, heaps: Range<u64>) -> &[u16] {
        &self.values[self.index(heaps.start)..self.index(heaps.end)]
    }

    /// The first heap from which none is left out.
    pub fn first_latest(&self) -> u64 {
        if self.is_whole() { 0 } else { self.heap(self.depth + 1) }
    }

    /// The largest small part for which the splits of all heaps from this one on can be read. It is a multiple of 256.
    pub fn deepest_from(&self, heap: u64) -> usize {
        let held = if self.is_whole() { usize::MAX } else { (heap - self.first_latest()) as usize };
        self.depth.min(held.saturating_sub(MARGIN) / 256 * 256)
    }

    pub fn push(&mut self, values: &[u16]) -> Result<(), Error> {
        self.push_with_sum(values, sum(values))
    }

    /// A bit that has flipped in the guesses since they were sealed fails the next inspection.
    pub fn push_guesses(&mut self, guesses: &Guesses) -> Result<(), Error> {
        self.push_with_sum(&guesses.values, guesses.sum)
    }

    fn push_with_sum(&mut self, values: &[u16], sum: u32) -> Result<(), Error> {
        if self.values.capacity() < self.values.len() + values.len() {
            // Doubling would ask for far more than it ever holds.
            let more = values.len() + self.values.len() / 16;
            let bytes = 2 * (self.values.len() + more) as u64;
            self.values.try_reserve_exact(more).map_err(|_| Error::OutOfMemory { bytes })?;
        }
        self.checksum = self.checksum.wrapping_add(sum);
        self.values.extend_from_slice(values);
        Ok(())
    }

    /// Forgets the heaps from `len` on, which are among the latest.
    pub fn truncate(&mut self, len: u64) {
        let end = self.values.len();
        self.drop_values(self.index(len).min(end)..end);
    }

    fn drop_values(&mut self, indices: Range<usize>) {
        self.checksum = self.checksum.wrapping_sub(sum(&self.values[indices.clone()]));
        self.values.drain(indices);
    }

    /// Leaves out what the heaps from this one on do not need, once that is worth the move.
    pub fn fold_before(&mut self, heap: u64) {
        let needless = self.index(heap).saturating_sub(2 * self.depth + 1 + MARGIN) / 2 * 2;
        if needless >= self.depth / 4 {
            self.drop_values(self.depth + 1..self.depth + 1 + needless);
            self.skipped += needless as u64;
        }
    }

    /// Leaves out the heaps from its end up to `first`, and goes on with these values. It must hold just the heaps up
    /// to its depth, and `first` must be odd, so that the gap is even.
    pub fn jump(&mut self, first: u64, values: &[u16]) -> Result<(), Error> {
        debug_assert!(self.is_whole() && self.values.len() == self.depth + 1 && first % 2 == 1);
        self.skipped = first - self.len();
        self.push(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bit_that_flips_in_a_round_s_guesses_fails_the_next_inspection() {
        for flip in [0, 4] {
            let mut guesses = Guesses::default();
            let mut folded = Folded::new(64);
            for sweep in [[1, 2], [3, 1]] {
                guesses.values.extend(sweep);
                guesses.seal();
            }
            guesses.values[1] ^= flip;
            folded.push_guesses(&guesses).unwrap();
            assert_eq!(folded.inspect(&mut Inspection::default()).is_ok(), flip == 0);
        }
    }
}
