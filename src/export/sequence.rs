//! The terms of each exported sequence, streamed from the pages of stored tables.

use std::ops::ControlFlow::{self, Break, Continue};

use mexwave_checkpoint::StoredTable;
use mexwave_games::{Job, Slice, Table, TableSpec, WinningMoveCounts};

use super::table::ExportTable;
use crate::estimate::machine;
use crate::render::units::bytes;
use crate::{Error, Result, RunDirectory};

/// The start of a sequence. Its tables are as they were when it was opened, even if a run extends them.
pub struct Sequence {
    run: RunDirectory,
    pub(super) table: ExportTable,
    /// The tables that it comes from, as far as they exist.
    sources: Vec<(TableSpec, StoredTable)>,
    /// The terms come from the heaps or sides below this.
    pub(super) end: u64,
    most_terms: u64,
    /// The flags that name its move sets.
    pub(crate) game: String,
}

impl Sequence {
    /// All that is stored of a table, for the move sets of `job`.
    pub(super) fn open(run: &RunDirectory, table: ExportTable, job: &Job) -> Result<Sequence> {
        let specs: Vec<TableSpec> = match table.axes() {
            [] => table.heaps_in(job).map(|(heaps, kind)| heaps.table(kind)).into_iter().collect(),
            axes => axes.iter().filter_map(|&axis| Some(job.board.as_ref()?.table(axis))).collect(),
        };
        let (mut sources, mut ends) = (Vec::new(), Vec::new());
        for spec in specs {
            let stored = run.archive.table(&spec).map_err(run.in_table(&spec))?;
            ends.push(stored.as_ref().map_or(Ok(0), StoredTable::positions).map_err(run.in_table(&spec))?);
            sources.extend(stored.map(|stored| (spec, stored)));
        }
        Ok(Sequence {
            run: run.clone(),
            table,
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

    /// Whether it is certain that no larger table has more than the `found` terms that are stored.
    pub(super) fn is_complete(&self, found: u64) -> Result<bool> {
        /// How many entries are searched for a repeat.
        const SEARCHED: u64 = 1 << 22;
        let Some((spec, stored)) = self.sources.first().filter(|_| self.table == ExportTable::FirstOccurrences) else {
            return Ok(false);
        };
        let Some(runs) = spec.moves.runs() else { return Ok(false) };
        // Once as many values in a row as the longest move have occurred twice, all that follow are repeats.
        let window = runs.last().map_or(1, |run| run.1);
        if found == 0 || window >= self.end.min(SEARCHED) {
            return Ok(false);
        }
        let table = stored.load(self.end.min(SEARCHED)).map_err(self.run.in_table(spec))?;
        let mut windows = table.values().windows(window as usize).rev();
        let last = windows.next();
        Ok(windows.any(|earlier| Some(earlier) == last))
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
        if self.most_terms < u64::MAX { Ok(self.most_terms) } else { self.count_up_to(u64::MAX) }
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

    pub(super) fn count_up_to(&self, most: u64) -> Result<u64> {
        if !self.is_sparse() {
            return Ok(self.end.saturating_sub(self.table.first_position()).min(most));
        }
        self.first_terms(most, |_| Ok(()))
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
        self.first_terms(self.most_terms, visit)
    }

    fn first_terms(&self, most: u64, mut visit: impl FnMut(u128) -> Result<()>) -> Result<u64> {
        let mut count = 0;
        let mut emit = |term: u128| {
            count += 1;
            match visit(term) {
                Ok(()) if count < most => Continue(()),
                result => Break(result),
            }
        };
        let flow = match &self.sources[..] {
            _ if most == 0 || self.end == 0 => Continue(()),
            [across, up] if self.table == ExportTable::W => self.counts(across, up)?.try_for_each(emit),
            [(spec, stored), ..] => {
                let mut state = 0;
                stored.slices(0..self.end).try_for_each(|page| match page {
                    Ok(page) => self.terms_of(spec.kind.holds_values(), &page, &mut state, &mut emit),
                    Err(error) => Break(Err(self.run.in_table(spec)(error))),
                })
            }
            [] => Continue(()),
        };
        flow.break_value().unwrap_or(Ok(())).map(|()| count)
    }

    /// Emits the terms of one page. `state` carries the next new nim-value, or the previous strip value.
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
            (ExportTable::NimValues, _) => values.try_for_each(|(_, value)| emit(value.into())),
            // A value is a mex, so it first occurs after all smaller ones have.
            (ExportTable::FirstOccurrences, _) => values.try_for_each(|(heap, value)| {
                if value != *state {
                    return Continue(());
                }
                *state += 1;
                emit(heap.into())
            }),
            (ExportTable::WidthValues | ExportTable::HeightValues | ExportTable::W, _) => values
                .skip_while(|&(side, _)| side == 0)
                .try_for_each(|(_, value)| emit((value ^ std::mem::replace(state, value)).into())),
        }
    }

    fn counts(&self, across: &(TableSpec, StoredTable), up: &(TableSpec, StoredTable)) -> Result<WinningMoveCounts> {
        let needed = across.0.about_bytes(self.end) + up.0.about_bytes(self.end);
        if let Some((free, bound)) = machine::memory().filter(|&(free, _)| needed > free as f64) {
            let (needed, free) = (bytes(needed), bytes(free as f64));
            return Err(Error::Invalid(format!(
                "this export needs about {needed} of memory, but only {free} is {bound}"
            )));
        }
        let load = |(spec, stored): &(TableSpec, StoredTable)| -> Result<Table> {
            stored.load(self.end).map_err(self.run.in_table(spec))
        };
        Ok(WinningMoveCounts::new(load(across)?, load(up)?))
    }
}
