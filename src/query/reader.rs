//! Provides the table that a query needs: read from a stored run a page at a time, or computed if that takes only
//! seconds.

use mexwave_checkpoint::StoredTable;
use mexwave_games::{
    Cost, Entries, Kernel, Lookup, MoveSet, RangeSolver, Slice, Table, TableKind, TableSpec, try_each_move,
};

use crate::estimate::machine;
use crate::{Error, Result, RunDirectory};

/// The most computing that a query may do, in the nominal seconds of [`Cost`]. Anything longer needs `mexwave run`.
pub const PATIENCE: f64 = 5.0;
/// The user is shown a note before any computation that is estimated to take more seconds than this.
const NOTICEABLE: f64 = 1.0;
/// The nominal seconds of computing between two chances to stop.
const STEP: f64 = 0.1;
const SECONDS_TO_LOAD_A_BYTE: f64 = 5e-9;
/// How many pages are read at once when lookups descend through adjacent pages.
const READ_AHEAD: u64 = 200;
/// Loading this many positions into memory takes about as long as looking up one position in a page.
const POSITIONS_LOADED_IN_A_LOOKUP: u64 = 32;

/// The part of one table that is stored in a run directory, which may be none of it.
pub struct Source {
    run: RunDirectory,
    spec: TableSpec,
    stored: Option<StoredTable>,
    /// How many entries are stored.
    pub len: u64,
    memory: f64,
}

impl Source {
    pub fn find(run: &RunDirectory, spec: TableSpec) -> Result<Source> {
        let stored = run.archive.table(&spec).map_err(run.in_table(&spec))?;
        let len = stored.as_ref().map_or(Ok(0), StoredTable::positions).map_err(run.in_table(&spec))?;
        let memory = machine::memory().map_or(f64::INFINITY, |(free, _)| free as f64);
        Ok(Source { run: run.clone(), spec, stored, len, memory })
    }

    /// Whether `len` entries take at most half of the free memory. The limit is half because a board needs two tables.
    fn fits(&self, len: u64) -> bool {
        2.0 * (self.spec.about_bytes(len) + Lookup::about_bytes(self.spec.kind, len)) <= self.memory
    }

    /// The nominal seconds until the first `len` entries can be read.
    pub fn seconds(&self, len: u64) -> f64 {
        if len <= self.len {
            0.0
        } else if self.fits(len) {
            let loading = SECONDS_TO_LOAD_A_BYTE * self.spec.about_stored_bytes(self.len);
            loading + Cost::of_table(&self.spec, len).work(self.len..len)
        } else {
            f64::INFINITY
        }
    }

    /// A table that can grow to `capacity` entries, with those of them that are stored.
    pub fn stored_part(&self, capacity: u64) -> Result<Table> {
        match &self.stored {
            Some(stored) => stored.load(capacity).map_err(self.run.in_table(&self.spec)),
            None => Ok(Table::new(self.spec.clone(), capacity)?),
        }
    }

    /// Loads or computes a table of `wished` entries. If a value overflows 16 bits first, the shorter table is
    /// returned, provided that it has `needed` entries.
    fn table(&self, needed: u64, wished: u64) -> Result<Table> {
        let table = self.stored_part(wished)?;
        if self.seconds(wished) > NOTICEABLE {
            let last = wished - 1;
            self.run.note(format!("note: computing the {} up to {last}; `mexwave run` would keep them", self.spec));
        }
        let cost = Cost::of_table(&self.spec, wished);
        while table.len() < wished {
            let start = table.len();
            if self.run.is_cancelled() {
                return Err(Error::Cancelled("stopped before the table was computed".to_owned()));
            }
            let end = cost.end_of(start, STEP).min(start + self.spec.kind.longest_slice());
            table.append(&RangeSolver::new(Kernel::best(), &table, start..end).resolve())?;
            if table.len() < end {
                let overflow = mexwave_games::Error::ValueOverflow { position: table.len() };
                return if table.len() < needed { Err(overflow.into()) } else { Ok(table) };
            }
        }
        Ok(table)
    }

    /// The first `len` entries, in memory.
    pub fn load(&self, len: u64) -> Result<Table> {
        self.table(len, len)
    }

    /// A reader of at least `needed` entries. If it must compute, it gets as near to `wished` as [`PATIENCE`] allows.
    pub fn reader(self, needed: u64, wished: u64) -> Result<Reader> {
        let (mut len, mut too_long) = (needed, wished + 1);
        while needed > self.len && len + 1 < too_long {
            let tried = len.midpoint(too_long);
            *(if self.seconds(tried) <= PATIENCE { &mut len } else { &mut too_long }) = tried;
        }
        let table = if needed > self.len { self.table(needed, len)? } else { self.load(0)? };
        Ok(Reader { source: self, memory: Lookup::new(table), window: Vec::new(), reach: 0, passed: 0, lookups: 0 })
    }
}

/// Reads entries from a prefix of the table that is held in memory, and from pages on disk beyond it.
///
/// Once reading pages has cost twice as much as loading the table that far would have, it loads the table into memory.
/// A single query never reaches that point, and in a long series only the first few queries read pages.
pub struct Reader {
    source: Source,
    memory: Lookup,
    /// The consecutive pages that were read last.
    window: Vec<Slice>,
    /// The end of the highest page read.
    reach: u64,
    /// The cost of reading so far, in positions: those in the pages read, counting repeats, plus a charge for lookups.
    passed: u64,
    /// Lookups in pages since the last call of `moves_to`. The next call adds their cost to `passed`.
    lookups: u64,
}

impl Reader {
    pub fn covers(&self, position: u64) -> bool {
        position < self.source.len.max(self.memory.table().len())
    }

    /// For each value from 0 on, how many of the first `len` entries have it.
    pub fn histogram(&self, len: u64) -> Result<Vec<u128>> {
        let mut counts = vec![0_u64; 1 << 16];
        let mut add = |values: &[u16]| values.iter().for_each(|&value| counts[usize::from(value)] += 1);
        let held = self.memory.table().len().min(len);
        add(&self.memory.table().values()[..held as usize]);
        for page in self.source.stored.iter().filter(|_| held < len).flat_map(|stored| stored.slices(held..len)) {
            add(page.map_err(self.source.run.in_table(&self.source.spec))?.values());
        }
        let used = counts.iter().rposition(|&count| count > 0).map_or(0, |largest| largest + 1);
        Ok(counts[..used].iter().map(|&count| count.into()).collect())
    }

    /// A table in memory with at least the first `len` entries.
    pub fn whole(&mut self, len: u64) -> Result<Table> {
        if self.memory.table().len() < len {
            self.memory = Lookup::new(self.source.load(len)?);
        }
        Ok(self.memory.table().clone())
    }

    /// Loads the stored entries up to `position`, for a search that reads them all, from both ends.
    pub fn hold(&mut self, position: u64) -> Result<()> {
        let held = self.memory.table().len();
        if held <= position { self.whole(self.source.len.min(2 * held).max(position + 1)).map(drop) } else { Ok(()) }
    }

    fn in_window(&self, position: u64) -> Option<u16> {
        let page = self.window.get(self.window.partition_point(|page| page.range().end <= position))?;
        let offset = position.checked_sub(page.range().start)?;
        let hot = || page.cold_heaps().binary_search(&position).is_err();
        Some(page.values().get(offset as usize).copied().unwrap_or_else(|| hot().into()))
    }

    fn load_if_due(&mut self, position: u64) -> Result<(), mexwave_checkpoint::Error> {
        if let Some(stored) = self.source.stored.as_ref().filter(|_| self.passed > 2 * self.reach) {
            self.passed = 0;
            let len = self.source.len.min(2 * self.reach.max(position));
            if self.source.fits(len) {
                self.memory = Lookup::new(stored.load(len)?);
            }
        }
        Ok(())
    }

    /// Reads the page that holds `position` into `window`, with the pages before it if lookups are descending.
    fn fetch(&mut self, position: u64) -> Result<(), mexwave_checkpoint::Error> {
        self.load_if_due(position)?;
        let Some(stored) = &self.source.stored else { return Ok(()) };
        // Moves ascend, so the positions that they lead to descend, at first by less than a page.
        let lowest = self.window.first().map_or(0..0, Slice::range);
        let span = lowest.end - lowest.start;
        self.window = if position < lowest.start && lowest.start - position <= span {
            stored.slices(position.saturating_sub(READ_AHEAD * span)..position + 1).collect::<Result<_, _>>()?
        } else {
            stored.page_with(position)?.into_iter().collect()
        };
        for range in self.window.iter().map(Slice::range) {
            (self.reach, self.passed) = (self.reach.max(range.end), self.passed + range.end - range.start);
        }
        Ok(())
    }
}

impl Entries for Reader {
    type Error = Error;

    fn move_set(&self) -> &MoveSet {
        &self.source.spec.moves
    }

    fn require_kind(&self, kinds: &[TableKind]) -> Result<()> {
        Ok(self.source.spec.require_kind(kinds)?)
    }

    fn entry(&mut self, position: u64) -> Result<u16> {
        if position >= self.memory.table().len() {
            self.lookups += 1;
            if let Some(entry) = self.in_window(position) {
                return Ok(entry);
            }
            self.fetch(position).map_err(|error| self.source.run.in_table(&self.source.spec)(error))?;
            if let Some(entry) = self.in_window(position) {
                return Ok(entry);
            }
        }
        Ok(self.memory.entry(position)?)
    }

    fn moves_to(&mut self, position: u64, wanted: u16, most: usize) -> Result<Vec<u64>> {
        if self.lookups > 0 {
            self.passed += POSITIONS_LOADED_IN_A_LOOKUP * std::mem::take(&mut self.lookups).saturating_sub(2);
            self.load_if_due(position).map_err(|error| self.source.run.in_table(&self.source.spec)(error))?;
        }
        if position < self.memory.table().len() {
            Ok(self.memory.moves_to(position, wanted, most)?)
        } else {
            try_each_move(self, position, wanted, most)
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use mexwave_checkpoint::{Memory, Store};
    use mexwave_coordinator::Archive;
    use mexwave_games::{Heaps, solve_heaps, solve_table};
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn one_heap_loads_nothing_and_many_are_answered_alike_from_disk_and_memory() {
        for (kind, len) in [(TableKind::Cold, 3_000_000), (TableKind::Nim, 60_000)] {
            let table = solve_table(Kernel::best(), Heaps::squares(0).table(kind), len).unwrap();
            let mut run = RunDirectory::new("unused");
            run.archive = Archive::new(Arc::new(Memory::default()));
            let mut store = Store::open(run.archive.storage().clone()).unwrap();
            // A checkpoint leaves a short page.
            for end in [len / 3, len / 3 + 1, len] {
                store.extend_table(&table, end).unwrap();
            }
            store.commit().unwrap();
            let open = |len| Source::find(&run, table.spec().clone()).unwrap().reader(len, len).unwrap();
            let (mut expected, mut kept, rng) = (Lookup::new(table.clone()), open(1), &mut StdRng::seed_from_u64(1));
            for heap in (0..60).map(|_| rng.random_range(0..len)).chain([0, len / 3, len - 1]) {
                let (mut fresh, answer) = (open(heap + 1), solve_heaps(&mut expected, &[heap], usize::MAX).unwrap());
                assert_eq!(solve_heaps(&mut fresh, &[heap], usize::MAX).unwrap(), answer);
                assert!(fresh.memory.table().is_empty(), "heap {heap}");
                assert_eq!(solve_heaps(&mut kept, &[heap], usize::MAX).unwrap(), answer);
            }
            assert_eq!(kept.memory.table().len(), len);
            let longer = solve_table(Kernel::best(), table.spec().clone(), len + 500).unwrap();
            assert_eq!(open(len + 500).memory.table().digest(len + 500), longer.digest(len + 500));
        }
    }
}
