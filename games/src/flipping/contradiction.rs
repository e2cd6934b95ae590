//! An entry of a strip table that equals one of its options.
//!
//! The rules exclude that, so no pair has the change 0. Counting visits every pair, by other code than made the table
//! and often on another machine. It counts the change 0 too, and so finds most wrong entries, whatever their cause.

use std::ops::Range;

use crate::Error;

/// Two equal entries that are one legal move apart. At least one of them is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contradiction {
    /// The later one.
    pub position: u64,
    /// The earlier one.
    pub option: u64,
}

impl Contradiction {
    /// The first among the pairs of these positions and moves.
    pub fn find(values: &[u16], positions: Range<u64>, moves: &[u64]) -> Option<Contradiction> {
        let end = positions.end.min(values.len() as u64);
        let first_with = |&length: &u64| {
            let is_unchanged = |&position: &u64| values[position as usize] == values[(position - length) as usize];
            let position = (positions.start.max(length)..end).find(is_unchanged)?;
            Some(Contradiction { position, option: position - length })
        };
        moves.iter().filter_map(first_with).min()
    }

    /// The error for a caller that cannot repair the table.
    pub fn to_error(self) -> Error {
        Error::ContradictoryStrip { position: self.position, option: self.option }
    }
}
