//! Inspecting a table, and all that is derived from it, for flipped bits.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Storage, Table};
use crate::Error;
use crate::integrity::Inspection;

impl Table {
    /// Fails with [`Error::MemoryFault`] if a bit has flipped in its entries, or in anything that solvers keep with
    /// them. It reads gigabytes a second, and other threads can go on meanwhile.
    pub fn inspect(&self) -> Result<(), Error> {
        let mut inspection = Inspection::default();
        self.inspect_in(&mut inspection)?;
        self.0.inspected_bytes.store(inspection.bytes_read(), Ordering::Relaxed);
        Ok(())
    }

    /// The same as a part of a larger inspection.
    pub fn inspect_in(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.inspect_entries(inspection)?;
        self.0.chain.inspect(inspection)?;
        self.0.spec.moves.inspect(inspection)?;
        if let Some(moves) = self.0.moves.get() {
            moves.inspect("list of moves", inspection)?;
        }
        self.0.solver_cache.get().map_or(Ok(()), |cache| cache.inspect(inspection))
    }

    pub(super) fn inspect_entries(&self, inspection: &mut Inspection) -> Result<(), Error> {
        match &self.0.written.entries {
            Storage::Values(values) => values.inspect("values of a table", inspection),
            Storage::Cold(set) => set.inspect(inspection),
        }
    }

    /// About how much [`Table::inspect`] reads.
    pub fn bytes_to_inspect(&self) -> u64 {
        let entries = match &self.0.written.entries {
            Storage::Values(values) => size_of_val(values.as_slice()),
            Storage::Cold(set) => set.bytes(),
        };
        self.0.inspected_bytes.load(Ordering::Relaxed).max(entries as u64)
    }

    /// Whether both are clones of one table, and so share all their memory.
    pub fn shares_memory_with(&self, other: &Table) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
