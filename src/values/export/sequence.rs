//! The terms of each exported sequence.

use mexwave_games::{Inspection, Job, Play, RareHeapFinder, TableSpec, WinningMoveCounts};

use super::Selection;
use super::quarantine::Quarantine;
use super::table::ExportTable;
use crate::run::space::MemoryNeed;
use crate::values::blocks::{Blocks, skipping};
use crate::values::known::Values;
use crate::{Error, Result};

/// The start of a sequence. Its tables are as they were when it was opened, even if a run extends them.
pub struct Sequence {
    pub(super) table: ExportTable,
    pub(super) specs: Vec<TableSpec>,
    /// The entries of each of `specs`.
    pub(super) values: Vec<Values>,
    /// How many terms are left out at the start. `most_terms` counts them too.
    pub(super) skip: u64,
    /// In misère play, each heap is like the normal one that is smaller by this, the shortest move. Otherwise it is 0.
    pub(super) shift: u64,
    /// The terms come from the heaps or sides below this.
    pub(super) end: u64,
    /// Whether heap 2^64 − 1 counts too, which no `end` can say. Only a period reaches it.
    pub(super) has_largest_heap: bool,
    pub(super) most_terms: u64,
    /// The flags that name its game.
    pub(crate) game: String,
}

impl Sequence {
    /// All the terms that `values` give, for the move sets of `job`.
    pub(super) fn new(table: ExportTable, job: &Job, selection: Selection, values: Vec<Values>) -> Sequence {
        let specs = table.specs_in(job);
        let shortest = || specs[0].moves.up_to(u64::MAX).next().unwrap_or(u64::MAX);
        Sequence {
            table,
            shift: if selection.play == Play::Normal { 0 } else { shortest() },
            skip: selection.skip,
            specs,
            end: values.iter().filter_map(Values::len).min().unwrap_or(u64::MAX),
            values,
            has_largest_heap: false,
            most_terms: u64::MAX,
            game: table.game_in(job) + if selection.play == Play::Normal { "" } else { " --misere" },
        }
    }

    /// Drops all but the first `terms` terms.
    pub(super) fn keep(&mut self, terms: u64) {
        self.most_terms = terms;
        if !self.table.is_sparse() {
            self.end = self.end.min(terms.saturating_add(self.table.first_position()));
        }
    }

    /// The number of terms. For the cold heaps and the first occurrences, that takes a pass over the table.
    pub fn count(&self) -> Result<u64> {
        let all = if self.most_terms < u64::MAX { self.most_terms } else { self.count_up_to(u64::MAX)? };
        let last = u64::from(self.term_of_largest_heap(self.skip)?.is_some());
        all.saturating_sub(self.skip).checked_add(last).ok_or_else(too_far)
    }

    /// The term that heap 2^64 − 1 gives, if it counts, gives one, and is not among the first `skip`.
    pub(super) fn term_of_largest_heap(&self, skip: u64) -> Result<Option<u64>> {
        let Values::Periodic(game, _) = &self.values[0] else { return Ok(None) };
        if !self.has_largest_heap || skip > self.count_up_to(u64::MAX)? {
            return Ok(None);
        }
        let value = game.value(u64::MAX - self.shift);
        Ok(match self.table {
            ExportTable::NimValues => Some(value),
            ExportTable::Outcomes => Some(value.min(1)),
            ExportTable::Cold if value == 0 => Some(u64::MAX),
            ExportTable::FirstOccurrences if game.first_with(value) == Some(u64::MAX) => Some(u64::MAX),
            _ => None,
        })
    }

    /// All the terms.
    pub fn to_vec(&self) -> Result<Vec<u128>> {
        let mut terms = Vec::new();
        self.for_each(|term| {
            terms.push(term);
            Ok(())
        })?;
        Ok(terms)
    }

    /// The number of terms, with those that are skipped, but no more than `most`.
    pub(super) fn count_up_to(&self, most: u64) -> Result<u64> {
        match self.table {
            ExportTable::Cold => self.values[0].cold_count(self.end.saturating_sub(self.shift), most),
            ExportTable::FirstOccurrences => self.values[0].value_count(self.end, most),
            ExportTable::Rare => self.rare_heaps()?.try_fold(0, |count, block| Ok(count + block?.len() as u64)),
            _ => Ok(self.end.saturating_sub(self.table.first_position()).min(most)),
        }
    }

    /// No term is larger.
    pub(super) fn largest_possible(&self) -> u128 {
        match self.table {
            ExportTable::Outcomes => 1,
            ExportTable::Cold | ExportTable::FirstOccurrences | ExportTable::Rare => self.end.into(),
            ExportTable::W => u128::from(self.end).saturating_pow(4),
            _ => self.values[0].largest_below(self.end).saturating_add(self.has_largest_heap.into()).into(),
        }
    }

    /// The bytes of one term in an array of unsigned integers.
    #[doc(hidden)]
    pub fn item_len(&self) -> usize {
        match self.table {
            ExportTable::Outcomes => 1,
            ExportTable::Cold | ExportTable::FirstOccurrences | ExportTable::W | ExportTable::Rare => 8,
            ExportTable::NimValues if self.largest_possible() > u16::MAX.into() => 8,
            ExportTable::NimValues | ExportTable::WidthValues | ExportTable::HeightValues => 2,
        }
    }

    /// Visits the terms in order, and returns their number.
    pub fn for_each(&self, visit: impl FnMut(u128) -> Result<()>) -> Result<u64> {
        let wanted = if self.has_largest_heap { u64::MAX } else { self.most_terms.saturating_sub(self.skip) };
        if wanted == 0 || self.end <= self.skip && !self.has_largest_heap {
            return Ok(0);
        }
        if self.table == ExportTable::W {
            return self.for_each_count(visit);
        }
        let mut blocks = self.blocks(self.skip)?;
        let inspect = |inspection: &mut Inspection| self.values[0].inspect(inspection);
        let mut quarantine = Quarantine::new(visit);
        let mut left = wanted;
        while left > 0
            && let Some(mut block) = blocks.next().transpose()?
        {
            block.truncate(left.min(block.len() as u64) as usize);
            left -= block.len() as u64;
            quarantine.add(block, inspect)?;
        }
        quarantine.release(inspect)?;
        Ok(wanted - left)
    }

    /// The terms after the first `skip`, before any inspection. They may go on past the last that is wanted.
    pub(super) fn blocks(&self, skip: u64) -> Result<Blocks<'_>> {
        let Sequence { end, shift, .. } = *self;
        let values = &self.values[0];
        let blocks = match self.table {
            ExportTable::Cold => each(values.cold_heaps(skip, end.saturating_sub(shift)), move |heap| heap + shift),
            ExportTable::Outcomes => {
                // In misère play, the heaps that have no move are won.
                let unmovable = (skip..shift.min(end)).map(|_| Ok(vec![1]));
                let others = values.entries(skip.saturating_sub(shift)..end.saturating_sub(shift));
                Box::new(unmovable.chain(each(others, |entry| entry.min(1))))
            }
            ExportTable::NimValues => values.entries(skip..end),
            ExportTable::Rare => skipping(self.rare_heaps()?, skip),
            ExportTable::FirstOccurrences => values.first_occurrences(skip, end),
            ExportTable::WidthValues | ExportTable::HeightValues => {
                // A lone disk is worth the XOR of the strip that ends with it and the one that ends before it.
                let mut before = values.entries(skip..skip + 1).next().transpose()?.map_or(0, |block| block[0]);
                each(values.entries(skip + 1..end), move |strip| strip ^ std::mem::replace(&mut before, strip))
            }
            ExportTable::W => return Err(Error::invalid("counts of moves are too large for blocks")),
        };
        Ok(Box::new(blocks.chain(self.term_of_largest_heap(skip)?.map(|term| Ok(vec![term])))))
    }

    /// [`Sequence::for_each`] for W(1), W(2) and so on.
    fn for_each_count(&self, visit: impl FnMut(u128) -> Result<()>) -> Result<u64> {
        const BLOCK_LEN: usize = 256;
        let mut counts = self.counts()?;
        if let Some(last_skipped) = self.skip.checked_sub(1) {
            counts.nth(last_skipped as usize);
        }
        let mut quarantine = Quarantine::new(visit);
        let terms = self.end - 1 - self.skip;
        for start in (0..terms).step_by(BLOCK_LEN) {
            let block = counts.by_ref().take(BLOCK_LEN.min((terms - start) as usize)).collect();
            quarantine.add(block, |inspection| Ok(counts.inspect_in(inspection)?))?;
        }
        quarantine.release(|inspection| Ok(counts.inspect_in(inspection)?))?;
        Ok(terms)
    }

    /// The mask depends on all the heaps, so this reads them twice.
    fn rare_heaps(&self) -> Result<Blocks<'_>> {
        let mut finder = RareHeapFinder::default();
        for block in self.values[0].entries(0..self.end) {
            finder.extend(&block?.into_iter().map(|value| value as u16).collect::<Vec<_>>());
        }
        let is_rare = finder.test(&self.specs[0].moves).ok_or_else(|| Error::invalid("only a code has rare heaps"))?;
        let mut heaps = 0..;
        Ok(Box::new(self.values[0].entries(0..self.end).map(move |block| {
            let with_heaps = block?.into_iter().zip(&mut heaps);
            Ok(with_heaps.filter(|&(value, heap)| is_rare(heap, value as u16)).map(|(_, heap)| heap).collect())
        })))
    }

    fn counts(&self) -> Result<WinningMoveCounts> {
        let needed: f64 = self.specs.iter().map(|spec| spec.about_bytes(self.end)).sum();
        MemoryNeed { resident: needed, reserved: needed }.check("this export".into())?;
        Ok(WinningMoveCounts::new(self.values[0].to_table(self.end)?, self.values[1].to_table(self.end)?))
    }
}

pub(super) fn too_far() -> Error {
    Error::invalid("an export has fewer than 2^64 terms, and cannot reach past its 2^64-th")
}

fn each<'a>(blocks: Blocks<'a>, mut change: impl FnMut(u64) -> u64 + 'a) -> Blocks<'a> {
    Box::new(blocks.map(move |block| Ok(block?.into_iter().map(&mut change).collect())))
}
