//! A table as it was at one moment.
//!
//! Another thread may append to a [`Table`] between any two calls, so its length need not be that of the values that
//! it has just given. Solvers and figures therefore get a [`Snapshot`], in which all answers belong together.

use std::ops::Range;

use super::cold::ColdSet;
use super::spec::TableSpec;
use super::{SolverCache, Table};

#[derive(Clone, Copy)]
pub(crate) struct Snapshot<'a> {
    table: &'a Table,
    len: u64,
    largest: u16,
}

impl Table {
    /// The entries that it has now.
    pub(crate) fn snapshot(&self) -> Snapshot<'_> {
        // In this order, since the largest value is stored before the length.
        let len = self.len();
        Snapshot { table: self, len, largest: self.largest() }
    }
}

impl<'a> Snapshot<'a> {
    /// The same table as it is now, which is at least as long.
    pub fn latest(self) -> Snapshot<'a> {
        self.table.snapshot()
    }

    /// Its first `len` entries, or all if it has fewer.
    pub fn before(self, len: u64) -> Snapshot<'a> {
        Snapshot { len: self.len.min(len), ..self }
    }

    pub fn len(self) -> u64 {
        self.len
    }

    /// A value for each of its positions; none if this is a table of cold heaps.
    pub fn values(self) -> &'a [u16] {
        self.table.values().get(..self.len as usize).unwrap_or_default()
    }

    /// No value is larger.
    pub fn largest(self) -> u16 {
        self.largest
    }

    /// See [`Table::entry`].
    pub fn entry(self, position: u64) -> Option<u16> {
        if position < self.len { self.table.entry(position) } else { None }
    }

    /// See [`Table::cold_heaps`].
    pub fn cold_heaps(self, range: Range<u64>) -> impl Iterator<Item = u64> + 'a {
        self.table.cold_heaps(range.start..range.end.min(self.len))
    }

    /// It may be asked only about the heaps below [`Snapshot::len`].
    pub fn cold_set(self) -> Option<&'a ColdSet> {
        self.table.cold_set()
    }

    /// A new table with these entries.
    pub fn to_table(self) -> Result<Table, crate::error::Error> {
        self.table.truncated(self.len)
    }

    pub fn spec(self) -> &'a TableSpec {
        self.table.spec()
    }

    pub fn capacity(self) -> u64 {
        self.table.capacity()
    }

    /// See [`Table::moves`].
    pub fn moves(self) -> &'a [u64] {
        self.table.moves()
    }

    /// Data that the table's solvers share. Another solver may have extended it past this snapshot.
    pub fn solver_cache<T: SolverCache + Default>(self) -> &'a T {
        self.table.solver_cache()
    }
}
