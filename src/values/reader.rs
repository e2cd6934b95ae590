//! Looking up single entries of a table, in memory or in its pages on disk.

use mexwave_games::{Entries, Inspection, Lookup, MoveSet, Slice, TableKind, try_each_move};

use super::source::Source;
use crate::{Error, Result};

/// How many pages are read at once when lookups descend through adjacent pages.
const READ_AHEAD: u64 = 200;
/// Loading this many positions into memory takes about as long as looking up one position in a page.
const POSITIONS_LOADED_IN_A_LOOKUP: u64 = 32;

/// Reads entries from the prefix of the table that is held in memory, and from pages on disk beyond it.
///
/// Once reading pages has cost twice as much as loading the table that far would have, it loads the table into memory.
/// A single query never reaches that point, and in a long series only the first few queries read pages.
pub(crate) struct Reader {
    pub(super) source: Source,
    /// An index of the prefix in memory, made when it is first needed.
    lookup: Option<Lookup>,
    /// The consecutive pages that were read last.
    window: Vec<Slice>,
    /// The end of the highest page read.
    reach: u64,
    /// The cost of reading so far, in positions: those in the pages read, counting repeats, plus a charge for lookups.
    spent: u64,
    /// Lookups in pages since the last call of `moves_to`. The next call adds their cost to `spent`.
    lookups: u64,
}

impl Reader {
    pub(super) fn new(source: Source) -> Reader {
        Reader { source, lookup: None, window: Vec::new(), reach: 0, spent: 0, lookups: 0 }
    }

    /// Brings at least the first `len` entries into memory.
    pub(super) fn load(&mut self, len: u64) -> Result<()> {
        if self.source.held.len() < len {
            if let Some(lookup) = self.lookup.take() {
                lookup.inspect(&mut Inspection::default())?;
            }
            self.source.hold_between(len, len)?;
        }
        Ok(())
    }

    /// Fails if a bit has flipped in what it holds in memory.
    pub(super) fn inspect(&self, inspection: &mut Inspection) -> Result<()> {
        self.source.held.inspect_in(inspection)?;
        Ok(self.lookup.iter().try_for_each(|lookup| lookup.inspect(inspection))?)
    }

    /// The index of the entries in memory, if they include this position.
    fn in_memory(&mut self, position: u64) -> Option<&mut Lookup> {
        let held = &self.source.held;
        (position < held.len()).then(|| self.lookup.get_or_insert_with(|| Lookup::new(held.clone())))
    }

    fn in_window(&self, position: u64) -> Option<u64> {
        let page = self.window.get(self.window.partition_point(|page| page.range().end <= position))?;
        let offset = position.checked_sub(page.range().start)?;
        let hot = || page.cold_heaps().binary_search(&position).is_err();
        Some(page.values().get(offset as usize).map_or_else(|| hot().into(), |&value| value.into()))
    }

    fn load_if_due(&mut self, position: u64) -> Result<()> {
        let len = self.source.stored_len.min(2 * self.reach.max(position));
        if self.spent > 2 * self.reach {
            self.spent = 0;
            if self.source.fits(len) {
                self.load(len)?;
            }
        }
        Ok(())
    }

    /// Reads the page that holds `position` into `window`, with the pages before it if lookups are descending.
    fn fetch(&mut self, position: u64) -> Result<()> {
        self.load_if_due(position)?;
        // Moves ascend, so the positions that they lead to descend, at first by less than a page.
        let lowest = self.window.first().map_or(0..0, Slice::range);
        let span = lowest.end - lowest.start;
        self.window = if position < lowest.start && lowest.start - position <= span {
            self.source.pages(position.saturating_sub(READ_AHEAD * span)..position + 1).collect::<Result<_>>()?
        } else {
            self.source.page_with(position)?.into_iter().collect()
        };
        for range in self.window.iter().map(Slice::range) {
            self.reach = self.reach.max(range.end);
            self.spent += range.end - range.start;
        }
        Ok(())
    }
}

impl Entries for Reader {
    type Error = Error;

    fn move_set(&self) -> &MoveSet {
        &self.source.spec().moves
    }

    fn require_kind(&self, kinds: &[TableKind]) -> Result<()> {
        Ok(self.source.spec().require_kind(kinds)?)
    }

    fn entry(&mut self, position: u64) -> Result<u64> {
        if let Some(lookup) = self.in_memory(position) {
            return Ok(lookup.entry(position)?);
        }
        self.lookups += 1;
        if let Some(entry) = self.in_window(position) {
            return Ok(entry);
        }
        self.fetch(position)?;
        self.in_window(position).ok_or_else(|| Error::invalid(format!("the table ends before position {position}")))
    }

    fn moves_to(&mut self, position: u64, wanted: u64, most: usize) -> Result<Vec<u64>> {
        if self.lookups > 0 {
            self.spent += POSITIONS_LOADED_IN_A_LOOKUP * std::mem::take(&mut self.lookups).saturating_sub(2);
            self.load_if_due(position)?;
        }
        match self.in_memory(position) {
            Some(lookup) => Ok(lookup.moves_to(position, wanted, most)?),
            None => try_each_move(self, position, wanted, most),
        }
    }
}

#[cfg(test)]
mod tests {
    use mexwave_checkpoint::Store;
    use mexwave_games::{Heaps, Kernel, solve_heaps, solve_table};
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::RunDirectory;

    #[test]
    fn one_heap_loads_nothing_and_many_are_answered_alike_from_disk_and_memory() {
        for (kind, len) in [(TableKind::Cold, 3_000_000), (TableKind::Nim, 60_000)] {
            let table = solve_table(Kernel::best(), Heaps::squares(0).table(kind), len).unwrap();
            let scratch = tempfile::tempdir().unwrap();
            let run = RunDirectory::new(scratch.path());
            let mut store = Store::open(run.archive.storage().clone()).unwrap();
            // A checkpoint leaves a short page.
            for end in [len / 3, len / 3 + 1, len] {
                store.extend_table(&table, end).unwrap();
            }
            store.vouch_for_table(table.spec(), len);
            store.commit().unwrap();
            let open = |len| Reader::new(Source::open(&run.provider(), table.spec(), len).unwrap());
            let mut expected = Lookup::new(table.clone());
            let mut kept = open(1);
            let rng = &mut StdRng::seed_from_u64(1);
            for heap in (0..60).map(|_| rng.random_range(0..len)).chain([0, len / 3, len - 1]) {
                let mut fresh = open(heap + 1);
                let answer = solve_heaps(&mut expected, &[heap], usize::MAX).unwrap();
                assert_eq!(solve_heaps(&mut fresh, &[heap], usize::MAX).unwrap(), answer);
                assert!(fresh.source.held.is_empty(), "heap {heap}");
                assert_eq!(solve_heaps(&mut kept, &[heap], usize::MAX).unwrap(), answer);
            }
            assert_eq!(kept.source.held.len(), len);
            let longer = solve_table(Kernel::best(), table.spec().clone(), len + 500).unwrap();
            assert_eq!(open(0).source.hold_between(0, len + 500).unwrap().digest(len + 500), longer.digest(len + 500));
        }
    }
}
