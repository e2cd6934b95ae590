//! Handles the moves shorter than a block, which can lead to entries of the block being computed.

use super::block::BLOCK;

/// Tells in constant time whether a short move leads to a value, however many such moves there are.
pub(super) struct RecentEntries {
    /// For each value, a bit for each of the last 64 positions that holds it, at the position modulo 64.
    holders: Vec<u64>,
    entries: [u16; BLOCK],
    slot: usize,
    /// A mask, laid out like those of `holders`, of the positions that the short moves lead to from the next position.
    reached: u64,
}

impl RecentEntries {
    pub(super) fn new(short_moves: &[u64], before: &[u16]) -> Self {
        let reached = short_moves.iter().fold(0, |reached, &length| reached | 1u64.rotate_right(length as u32));
        let mut recent = Self { holders: vec![0], entries: [0; BLOCK], slot: 0, reached };
        before[before.len().saturating_sub(BLOCK)..].iter().for_each(|&entry| recent.push(entry));
        recent
    }

    /// How many short moves there are.
    #[inline]
    pub(super) fn move_count(&self) -> usize {
        self.reached.count_ones() as usize
    }

    #[inline]
    pub(super) fn reaches(&self, value: u16) -> bool {
        self.holders.get(usize::from(value)).is_some_and(|holders| holders & self.reached != 0)
    }

    #[inline]
    pub(super) fn push(&mut self, entry: u16) {
        if self.holders.len() <= usize::from(entry) {
            self.holders.resize(usize::from(entry) + 1, 0);
        }
        let slot = self.slot % BLOCK;
        let oldest = std::mem::replace(&mut self.entries[slot], entry);
        self.holders[usize::from(oldest)] &= !(1 << slot);
        self.holders[usize::from(entry)] |= 1 << slot;
        self.slot += 1;
        self.reached = self.reached.rotate_left(1);
    }
}
