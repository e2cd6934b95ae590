//! Shortening a table without a copy.
//!
//! A coordinator that was killed resumes a little behind its workers. They must go back to its length, and are then
//! sent the very entries that they had. A copy of each replica would double their memory for nothing.

use std::sync::{Arc, PoisonError};

use super::{Slice, Table};
use crate::Error;

impl Table {
    /// A table of the first `len` entries, which shares them with this one. This one is left unchanged. Nothing that was
    /// derived from the later entries is shared, since it may be wrong. It fails if it meets a flipped bit.
    ///
    /// The later entries stay in memory, and [`Table::largest`] still accounts for them. The new table can only be
    /// extended by the same entries again. To take a slice that it [departs from](Table::departs_from), copy it first.
    #[doc(hidden)]
    pub fn rewound(&self, len: u64) -> Result<Table, Error> {
        let shorter = self.with_len(len.min(self.len()));
        self.0.chain.copy_to(&shorter)?;
        Ok(shorter)
    }

    /// Whether a slice differs from the entries that the table had before it was rewound.
    #[doc(hidden)]
    pub fn departs_from(&self, slice: &Slice) -> bool {
        let written = *self.0.written.len.lock().unwrap_or_else(PoisonError::into_inner);
        self.differs_below(written, slice)
    }

    /// Whether a slice differs from the first `written` entries in memory.
    pub(super) fn differs_below(&self, written: u64, slice: &Slice) -> bool {
        let start = slice.range().start;
        start < written && self.with_len(written).slice(slice.range()).first_difference(slice).is_some()
    }

    fn with_len(&self, len: u64) -> Table {
        Table::showing(self.spec().clone(), self.capacity(), Arc::clone(&self.0.written), len)
    }
}
