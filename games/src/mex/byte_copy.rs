//! A copy of a table with a byte for each entry. Each value above 254 is stored as 254.
//!
//! Resolving often waits for runs to arrive from the last cache, and a run of bytes is half the size. The copy serves
//! the byte rows of a table whose values are all below 254, and the first span of any nim-values.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::rows::LONGEST_SPAN;
use crate::Error;
use crate::integrity::Inspection;
use crate::table::buffer::AppendBuffer;

/// Only this many entries are copied, so that the copy adds little to the memory of a long table.
pub(super) const MOST_ENTRIES: u64 = 1 << 25;

/// Entries converted at a time.
const STEP: usize = 1 << 12;

/// The copy of one table, which the solvers of its ranges share and extend.
#[derive(Debug, Default)]
pub(super) struct ByteCopy {
    /// `None` if the system refused the memory. Only speed depends on it.
    bytes: OnceLock<Option<AppendBuffer<u8>>>,
    extending: Mutex<()>,
}

impl ByteCopy {
    /// The bytes of a prefix of `entries`, which may be empty. The entries begin a table with this capacity.
    pub(super) fn of(&self, entries: &[u16], capacity: u64) -> &[u8] {
        let capacity = capacity.min(MOST_ENTRIES);
        let Some(bytes) = self.bytes.get_or_init(|| AppendBuffer::with_capacity(capacity).ok()) else { return &[] };
        let entries = &entries[..entries.len().min(capacity as usize)];

        let _only_writer = self.extending.lock().unwrap_or_else(PoisonError::into_inner);
        for step in entries.get(bytes.as_slice().len()..).unwrap_or_default().chunks(STEP) {
            let step: Vec<u8> = step.iter().map(|&entry| entry.min(LONGEST_SPAN as u16) as u8).collect();
            bytes.extend(&step).expect("the entries were cut to the capacity");
        }
        &bytes.as_slice()[..entries.len()]
    }

    pub(super) fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        let bytes = self.bytes.get().and_then(Option::as_ref);
        bytes.map_or(Ok(()), |bytes| bytes.inspect("byte copy of a table", inspection))
    }
}
