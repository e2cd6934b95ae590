//! A table as a sequence of integers.

mod header;
mod layout;
mod plot;
mod quarantine;
mod sequence;
mod table;

use mexwave_games::{Job, MAX_NIM_HEAP, Play};

use super::known::Values;
use super::request::{Need, Request};
use super::source::Source;
use crate::remedy::{Argument, reason};
use crate::{Error, Result, RunDirectory};
pub use layout::Form;
pub use sequence::Sequence;
use sequence::too_far;
pub use table::ExportTable;

/// The length from which a table doubles.
const FIRST_LEN: u64 = 1 << 10;

/// How much of a sequence is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// All that the job covers. If it was stopped before that was stored, the export is refused.
    Whole,
    /// The terms of the heaps or sides up to this one.
    UpTo(u64),
    /// Exactly this many terms.
    Terms(u64),
}

/// Which terms of a sequence are wanted. An [`Extent`] converts into one that starts at the first term, in normal play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// Where they end.
    pub extent: Extent,
    /// How many terms are left out at the start. The others keep their indexes.
    pub skip: u64,
    /// How the game ends. Only cold heaps and outcomes can be had for misère play.
    pub play: Play,
}

impl From<Extent> for Selection {
    fn from(extent: Extent) -> Selection {
        Selection { extent, skip: 0, play: Play::Normal }
    }
}

impl RunDirectory {
    /// Opens a sequence for the move sets of `job`. It reads the tables that any job has stored, and computes what takes
    /// only seconds: a table, or a period.
    pub fn export(&self, table: ExportTable, job: &Job, selection: impl Into<Selection>) -> Result<Sequence> {
        let name = table.name();
        let selection: Selection = selection.into();
        let Some(covered) = table.last_in(job) else {
            return Err(Error::Invalid(reason!["the job ", job, format!(" has no table for {name}")]));
        };
        if selection.play != Play::Normal && !matches!(table, ExportTable::Cold | ExportTable::Outcomes) {
            return Err(Error::invalid(format!("misère play has cold heaps and outcomes, but no {name}")));
        }
        if let Some((heaps, _)) = table.heaps_in(job) {
            selection.play.moves_for(&heaps.take).map_err(Error::invalid)?;
        }
        if table == ExportTable::Rare {
            if !table.heaps_in(job).is_some_and(|(heaps, _)| heaps.take.is_code()) {
                return Err(Error::invalid("only a game that is given by a code has rare heaps"));
            }
            if matches!(selection.extent, Extent::Terms(_))
                || matches!(selection.extent, Extent::UpTo(last) if last > MAX_NIM_HEAP)
            {
                return Err(Error::invalid(
                    "which heaps are rare depends on all of them, so give the last heap, up to 2^34",
                ));
            }
        }
        let export = Export { run: self, table, job, selection };
        let last = match selection.extent {
            Extent::Terms(terms) => return export.with_terms(terms),
            Extent::UpTo(last) => last,
            Extent::Whole => {
                export.refuse_if_unfinished(covered)?;
                covered
            }
        };
        export.up_to(last)
    }
}

/// The arguments of [`RunDirectory::export`].
struct Export<'a> {
    run: &'a RunDirectory,
    table: ExportTable,
    job: &'a Job,
    selection: Selection,
}

impl Export<'_> {
    /// Fails if the job was launched here and has neither finished, nor stored its tables up to `last`.
    fn refuse_if_unfinished(&self, last: u64) -> Result<()> {
        let run = self.run;
        let job = self.job;
        if !run.jobs()?.contains(job) || run.archive.outcome(job).map_err(run.in_job(job))?.is_some() {
            return Ok(());
        }
        let mut stored = u64::MAX;
        for spec in self.table.specs_in(job) {
            stored = stored.min(Source::open(&run.provider(), &spec, last.saturating_add(1))?.len());
        }
        if stored > last {
            return Ok(());
        }
        let cause = format!(" has not finished, and {}; ", self.reached(stored));
        let mut message = reason!["the job ", job, cause, run.resuming(job), " carries on"];
        if let Some(last_stored) = stored.checked_sub(1) {
            message = reason![message, ", and ", Argument::Last(last_stored), " exports the part that is stored"];
        }
        Err(Error::NeedsRun { message, job: Some(Box::new(job.clone())) })
    }

    /// The sequence of the heaps or sides below `end`, or of more if those come for free.
    fn open(&self, end: u64) -> Result<Sequence> {
        let tables = self.table.specs_in(self.job).into_iter().map(|spec| (spec, end)).collect();
        let job = &self.table.resized(self.job, end.saturating_sub(1));
        let refusal = &|stored| self.reached(stored);
        let request = Request { tables, need: Need::Exact, prefers_nim_values: false, job, refusal };
        Ok(Sequence::new(self.table, self.job, self.selection, self.run.provider().values(&request)?))
    }

    /// The sequence of the heaps or sides up to `last`.
    fn up_to(&self, last: u64) -> Result<Sequence> {
        let end = last.saturating_add(1);
        let mut sequence = self.open(end)?;
        sequence.end = sequence.end.min(end);
        sequence.has_largest_heap = last == u64::MAX;
        if sequence.has_largest_heap {
            // It fails if there are 2^64 terms.
            sequence.count()?;
        }
        Ok(sequence)
    }

    /// The sequence with exactly this many terms.
    fn with_terms(&self, terms: u64) -> Result<Sequence> {
        // The 2^64-th term can only be that of the largest heap.
        if self.table.axes().is_empty() && u128::from(terms) + u128::from(self.selection.skip) == 1 << u64::BITS {
            let sequence = self.up_to(u64::MAX)?;
            return if sequence.count()? == terms { Ok(sequence) } else { Err(too_far()) };
        }
        let wanted = terms.checked_add(self.selection.skip).ok_or_else(too_far)?;
        if let Some(most) = self.table.most_terms(self.job).filter(|&most| most < wanted) {
            return Err(self.too_many(most));
        }
        if self.table.is_sparse() {
            return self.grown_to(wanted);
        }
        let mut sequence = self.open(wanted.saturating_add(self.table.first_position()))?;
        sequence.keep(wanted);
        Ok(sequence)
    }

    /// Where only some heaps give a term, nothing says beforehand how many it takes. So the table doubles until it has
    /// the `wanted` terms.
    fn grown_to(&self, wanted: u64) -> Result<Sequence> {
        let mut sequence = self.open(0)?;
        let end_of_terms = self.table.end_of_terms(self.job).saturating_add(sequence.shift);
        loop {
            let found = sequence.count_up_to(wanted)?;
            if found >= wanted {
                sequence.keep(wanted);
                return Ok(sequence);
            }
            if let Values::Periodic(..) = sequence.values[0] {
                // Only the largest heap is left to give a term.
                sequence.has_largest_heap = true;
                let all = found + u64::from(sequence.term_of_largest_heap(0)?.is_some());
                return if all == wanted { Ok(sequence) } else { Err(self.too_many(all)) };
            }
            let source = sequence.values.pop().and_then(Values::into_source);
            let Some(source) = source.filter(|source| source.len() < end_of_terms) else {
                return Err(self.too_many(found));
            };
            let needs_a_table = source.spec().moves.largest_excluded().is_none();
            if self.table == ExportTable::FirstOccurrences && wanted > 1 << u16::BITS && needs_a_table {
                let cause = format!("{wanted} terms need nim-values past 16 bits, which no table holds");
                return Err(Error::Overflow(cause.into()));
            }
            // Each term takes a heap of its own.
            let least = source.len().saturating_add(wanted - found);
            let doubled = source.len().saturating_mul(2).max(FIRST_LEN).min(source.longest());
            let len = doubled.max(least).min(end_of_terms);
            let refusal = &|known: u64| match known.checked_sub(1) {
                Some(last) => format!(
                    "the heaps up to {last} give {found} of the {wanted} terms, and the rest may take more than one run"
                ),
                None => self.reached(0),
            };
            let tables = vec![(source.spec().clone(), len)];
            let job = &self.table.resized(self.job, len - 1);
            let request = Request { tables, need: Need::AtMost, prefers_nim_values: false, job, refusal };
            let values = self.run.provider().values_beyond(Some(vec![source]), &request)?;
            sequence = Sequence::new(self.table, self.job, self.selection, values);
        }
    }

    fn too_many(&self, most: u64) -> Error {
        let plural = if most == 1 { "" } else { "s" };
        let name = self.table.name();
        let game = self.table.game_in(self.job);
        Error::invalid(format!("{name} has at most {most} term{plural} for {game}, however large the run"))
    }

    /// How far the directory's table goes, in words.
    fn reached(&self, stored: u64) -> String {
        let place = self.run.path().display();
        let name = self.table.name();
        match stored.checked_sub(1) {
            Some(last) => format!("{place} holds the table for {name} only up to {last}"),
            None => format!("{place} holds no table for {name}"),
        }
    }
}
