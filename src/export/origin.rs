//! Where the entries of an export come from.

use std::ops::Range;

use mexwave_checkpoint::{Error, StoredTable};
use mexwave_games::{Periodic, Slice, Table};

/// How many entries are handed on at a time, if they are not read in pages.
const SLICE_LEN: u64 = 1 << 12;

pub(super) enum Origin {
    Stored(StoredTable),
    Computed(Table),
    /// It gives values, even in place of a table of cold heaps. Those above 16 bits are given as the largest that fits.
    Periodic(Periodic),
}

impl Origin {
    /// The entries of a range that it covers, in order.
    pub(super) fn slices(&self, range: Range<u64>) -> Box<dyn Iterator<Item = Result<Slice, Error>> + '_> {
        let end = range.end;
        let parts =
            range.clone().step_by(SLICE_LEN as usize).map(move |start| start..end.min(start.saturating_add(SLICE_LEN)));
        match self {
            Origin::Stored(stored) => Box::new(stored.slices(range)),
            Origin::Computed(table) => Box::new(parts.map(|part| Ok(table.slice(part)))),
            Origin::Periodic(game) => Box::new(parts.map(|part| {
                let values = part.clone().map(|heap| game.value(heap).try_into().unwrap_or(u16::MAX));
                Ok(Slice::of_values(part.start, values.collect()))
            })),
        }
    }
}
