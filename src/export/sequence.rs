//! The terms of each exported sequence, streamed from the pages of stored tables.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use mexwave_checkpoint::StoredTable;
use mexwave_games::{Job, MAX_HEAP, Measure, Play, Slice, Table, TableSpec, WinningMoveCounts};

use super::Selection;
use super::origin::Origin;
use super::table::ExportTable;
use crate::estimate::machine;
use crate::query::{PATIENCE, Source};
use crate::render::units::bytes;
use crate::{Error, Result, RunDirectory};

/// The start of a sequence. Its tables are as they were when it was opened, even if a run extends them.
pub struct Sequence {
    run: RunDirectory,
    pub(super) table: ExportTable,
    /// The tables that it comes from, and those of them that exist.
    specs: Vec<TableSpec>,
    sources: Vec<(TableSpec, Origin)>,
    /// How many terms are left out at the start. `most_terms` counts them too.
    pub(super) skip: u64,
    /// In misère play, each heap is like the normal one that is smaller by this, the shortest move. Otherwise it is 0.
    shift: u64,
    /// The terms come from the heaps or sides below this.
    pub(super) end: u64,
    most_terms: u64,
    /// The flags that name its move sets.
    pub(crate) game: String,
}

impl Sequence {
    /// All that is stored of a table, for the move sets of `job`.
    pub(super) fn open(run: &RunDirectory, table: ExportTable, job: &Job, selection: Selection) -> Result<Sequence> {
        let specs: Vec<TableSpec> = match table.axes() {
            [] => table.heaps_in(job).map(|(heaps, kind)| heaps.table(kind)).into_iter().collect(),
            axes => axes.iter().filter_map(|&axis| Some(job.board.as_ref()?.table(axis))).collect(),
        };
        let (mut sources, mut ends) = (Vec::new(), Vec::new());
        for spec in specs.iter().cloned() {
            let stored = run.archive.table(&spec).map_err(run.in_table(&spec))?;
            ends.push(stored.as_ref().map_or(Ok(0), StoredTable::positions).map_err(run.in_table(&spec))?);
            sources.extend(stored.map(|stored| (spec, Origin::Stored(stored))));
        }
        let shortest = || specs.first().and_then(|spec| spec.moves.up_to(u64::MAX).next()).unwrap_or(u64::MAX);
        Ok(Sequence {
            run: run.clone(),
            table,
            shift: if selection.play == Play::Normal { 0 } else { shortest() },
            skip: selection.skip,
            specs,
            sources,
            end: ends.into_iter().min().unwrap_or(0),
            most_terms: u64::MAX,
            game: table.game_in(job),
        })
    }

    /// Whether only some positions give a term.
    fn is_sparse(&self) -> bool {
        matches!(self.table, ExportTable::Cold | ExportTable::FirstOccurrences)
    }

    /// Whether it comes from a period, and so has all the terms that there are.
    pub(super) fn is_periodic(&self) -> bool {
        matches!(self.sources.first(), Some((_, Origin::Periodic(_))))
    }

    /// Makes it reach the heap or side `last`, if that takes only seconds, and returns whether it did. With
    /// `is_a_guess`, a period is worth more than a table, which might have to grow again.
    pub(super) fn extend_to(&mut self, last: u64, is_a_guess: bool) -> Result<bool> {
        let len = last.saturating_add(1);
        let sources: Vec<Source> =
            self.specs.iter().map(|spec| Source::find(&self.run, spec.clone())).collect::<Result<_>>()?;
        let is_possible =
            len <= MAX_HEAP && self.specs.iter().all(|spec| spec.first_overflow().is_none_or(|at| at >= len));
        let seconds = if is_possible { sources.iter().map(|source| source.seconds(len)).sum() } else { f64::INFINITY };
        let measure = if self.table.needs_nim_values() { Measure::NimValues } else { Measure::Outcomes };
        if let ([], [spec]) = (self.table.axes(), &self.specs[..])
            && let Some(game) =
                self.run.quick_period(&spec.moves, measure, seconds.clamp(if is_a_guess { 0.2 } else { 0.0 }, PATIENCE))
        {
            let shortest = spec.moves.up_to(u64::MAX).next().unwrap_or(1);
            // Only one run of moves has values past 16 bits, and there they rise by one for each shortest move.
            let fitting = if game.largest() > u16::MAX.into() { shortest.saturating_mul(1 << 16) } else { u64::MAX };
            self.end = if self.table == ExportTable::NimValues { fitting } else { u64::MAX };
            self.sources = vec![(spec.clone(), Origin::Periodic(game))];
        } else if seconds <= PATIENCE {
            let computed = sources
                .iter()
                .map(|source| source.load(len).map(|table| (table.spec().clone(), Origin::Computed(table))));
            (self.sources, self.end) = (computed.collect::<Result<_>>()?, len);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Drops all but the first `terms` terms.
    pub(super) fn keep(&mut self, terms: u64) {
        self.most_terms = terms;
        if !self.is_sparse() {
            self.end = self.end.min(terms.saturating_add(self.table.first_position()));
        }
    }

    /// The number of terms. For the cold heaps and the first occurrences, that takes a pass over the table.
    pub fn count(&self) -> Result<u64> {
        let all = if self.most_terms < u64::MAX { self.most_terms } else { self.count_up_to(u64::MAX)? };
        Ok(all.saturating_sub(self.skip))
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
        if !self.is_sparse() {
            return Ok(self.end.saturating_sub(self.table.first_position()).min(most));
        }
        match (&self.sources[..], self.table) {
            ([(_, Origin::Periodic(game))], ExportTable::Cold) => {
                Ok(game.cold_count(self.end.saturating_sub(self.shift)).min(most))
            }
            ([(_, Origin::Periodic(game))], _) => Ok(game.value_count(self.end).min(most)),
            _ => self.terms(0..most, |_| Ok(())),
        }
    }

    /// No term is larger.
    pub(super) fn largest_possible(&self) -> u128 {
        match self.table {
            ExportTable::Outcomes => 1,
            ExportTable::Cold | ExportTable::FirstOccurrences => self.end.into(),
            ExportTable::W => u128::from(self.end).saturating_pow(4),
            _ => u16::MAX.into(),
        }
    }

    /// Visits the terms in order, and returns their number.
    pub fn for_each(&self, visit: impl FnMut(u128) -> Result<()>) -> Result<u64> {
        self.terms(self.skip..self.most_terms, visit)
    }

    /// Visits the terms with these numbers, counted from 0, and returns how many there were.
    fn terms(&self, wanted: Range<u64>, mut visit: impl FnMut(u128) -> Result<()>) -> Result<u64> {
        // Where the place of a term is known, those that are skipped need not be read.
        let can_skip = matches!(self.table, ExportTable::Outcomes | ExportTable::NimValues) || self.is_periodic();
        let start = if can_skip { wanted.start } else { 0 };
        let (mut next, lift) = (start, if self.table == ExportTable::Cold { self.shift.into() } else { 0 });
        let mut emit = |term: u128| {
            next += 1;
            match if next > wanted.start { visit(term + lift) } else { Ok(()) } {
                Ok(()) if next < wanted.end => Continue(()),
                result => Break(result),
            }
        };
        let flow = match &self.sources[..] {
            _ if wanted.is_empty() || self.end <= start => Continue(()),
            [across, up] if self.table == ExportTable::W => self.counts(across, up)?.try_for_each(emit),
            [(_, Origin::Periodic(game))] if self.is_sparse() => {
                let first_occurrences = || Box::new((start..=u64::MAX).map_while(|value| game.first_with(value)));
                let heaps = if self.table == ExportTable::Cold { game.cold_heaps(start) } else { first_occurrences() };
                heaps
                    .take_while(|&heap| heap < self.end.saturating_sub(self.shift))
                    .try_for_each(|heap| emit(heap.into()))
            }
            [(spec, origin)] if self.table == ExportTable::FirstOccurrences => {
                // In a game that splits heaps, a value can occur before a smaller one has.
                let (mut firsts, mut next_value) = (vec![None; 1 << 16], 0);
                origin.slices(0..self.end).try_for_each(|page| {
                    let page = page.map_or_else(|error| Break(Err(self.run.in_table(spec)(error))), Continue)?;
                    page.range()
                        .zip(page.values())
                        .for_each(|(heap, &value)| _ = firsts[usize::from(value)].get_or_insert(heap));
                    while let Some(&Some(heap)) = firsts.get(next_value) {
                        next_value += 1;
                        emit(heap.into())?;
                    }
                    Continue(())
                })
            }
            [(spec, origin), ..] => {
                // In misère play, the heaps that have no move are won.
                let mut unmovable =
                    start..if self.table == ExportTable::Outcomes { self.shift.min(self.end) } else { 0 };
                let heaps = start.saturating_sub(self.shift)..self.end.saturating_sub(self.shift);
                let (holds_values, mut state) = (spec.kind.holds_values() || self.is_periodic(), 0);
                match unmovable.try_for_each(|_| emit(1)) {
                    Continue(()) if !heaps.is_empty() => origin.slices(heaps).try_for_each(|page| match page {
                        Ok(page) => self.terms_of(holds_values, &page, &mut state, &mut emit),
                        Err(error) => Break(Err(self.run.in_table(spec)(error))),
                    }),
                    flow => flow,
                }
            }
            [] => Continue(()),
        };
        flow.break_value().unwrap_or(Ok(())).map(|()| next.saturating_sub(wanted.start))
    }

    /// Emits the terms of one page. `state` carries the previous strip value.
    fn terms_of<B>(
        &self,
        holds_values: bool,
        page: &Slice,
        state: &mut u32,
        emit: &mut impl FnMut(u128) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut values = page.range().zip(page.values().iter().map(|&value| u32::from(value)));
        match (self.table, holds_values) {
            (ExportTable::Cold, false) => page.cold_heaps().iter().try_for_each(|&heap| emit(heap.into())),
            (ExportTable::Outcomes, false) => {
                let mut cold = page.cold_heaps().iter().peekable();
                page.range().try_for_each(|heap| emit(cold.next_if_eq(&&heap).is_none().into()))
            }
            (ExportTable::Cold, true) => {
                values.filter(|&(_, value)| value == 0).try_for_each(|(heap, _)| emit(heap.into()))
            }
            (ExportTable::Outcomes, true) => values.try_for_each(|(_, value)| emit((value != 0).into())),
            (ExportTable::NimValues | ExportTable::FirstOccurrences, _) => {
                values.try_for_each(|(_, value)| emit(value.into()))
            }
            (ExportTable::WidthValues | ExportTable::HeightValues | ExportTable::W, _) => values
                .skip_while(|&(side, _)| side == 0)
                .try_for_each(|(_, value)| emit((value ^ std::mem::replace(state, value)).into())),
        }
    }

    fn counts(&self, across: &(TableSpec, Origin), up: &(TableSpec, Origin)) -> Result<WinningMoveCounts> {
        let needed = across.0.about_bytes(self.end) + up.0.about_bytes(self.end);
        if let Some((free, bound)) = machine::memory().filter(|&(free, _)| needed > free as f64) {
            let (needed, free) = (bytes(needed), bytes(free as f64));
            return Err(Error::Invalid(format!(
                "this export needs about {needed} of memory, but only {free} is {bound}"
            )));
        }
        let load = |(spec, origin): &(TableSpec, Origin)| -> Result<Table> {
            let table = Table::new(spec.clone(), self.end)?;
            origin
                .slices(0..self.end)
                .try_for_each(|slice| Ok::<_, Error>(table.append(&slice.map_err(self.run.in_table(spec))?)?))?;
            Ok(table)
        };
        Ok(WinningMoveCounts::new(load(across)?, load(up)?))
    }
}
