//! Proving a game's period: for its own sake, or as a short way to its entries.

use mexwave_games::scan::Halt;
use mexwave_games::{Job, MAX_NIM_HEAP, Measure, MoveSet, Period, Periodic, Proof, Table, TableKind, TableSpec};

use super::known::Values;
use super::provider::Provider;
use super::source::Source;
use crate::remedy::{Reason, Step, reason};
use crate::run::{Budget, Progress, job_up_to};
use crate::scan::{ScanSettings, scan_within};
use crate::{Error, ErrorKind, Result, RunDirectory};

/// The longest period that a query keeps in memory, at two bytes a heap.
const LONGEST_KEPT: u64 = 1 << 27;
/// The limit of a search of a finite set, unless another is given.
const USUAL_LIMIT: u64 = 1_000_000_000;
/// The nominal seconds that a search of an octal game may compute, unless a limit is given.
const USUAL_SECONDS: f64 = 10.0;
/// The nominal seconds of a search that only adds advice to an error.
const SECONDS_FOR_ADVICE: f64 = 0.3;

fn nim_table(moves: &MoveSet) -> TableSpec {
    TableSpec { kind: TableKind::Nim, moves: moves.clone() }
}

impl RunDirectory {
    /// The least period and preperiod of a finite set or an octal game, if the heaps `0..=up_to` prove them. An octal
    /// game reads as much of its stored table as the proof needs, or asks its stored scan. Beyond 2^27 heaps a sparse
    /// game is scanned, which takes no table. Nothing is stored.
    pub fn period(&self, take: &MoveSet, measure: Measure, up_to: u64) -> Result<Option<Period>> {
        if let Some((period, last_heap)) = self.scanned_period(take)?
            && measure == Measure::NimValues
            && last_heap <= up_to
        {
            return Ok(Some(period));
        }
        let mut progress = Progress::new(&self.context, "searching", "for a period");
        let mut carry_on = |share| progress.is_wanted(share);
        match self.provider().search_period(take, measure, up_to, ScanSettings::all_cores(), &mut carry_on)? {
            None if self.context.is_cancelled() => Err(stopped()),
            found => Ok(found),
        }
    }

    /// The limit for [`RunDirectory::period`] that the command uses unless it is given one: 10^9 for a set, none for
    /// one run of moves, and for a code what is stored and what takes some seconds more.
    pub fn usual_period_limit(&self, take: &MoveSet) -> Result<u64> {
        Ok(match Measure::NimValues.proof_for(take) {
            Ok((_, Proof::Formula)) => u64::MAX,
            Ok((_, Proof::Table)) => {
                let scanned = self.scanned_period(take)?.map_or(0, |(_, last)| last);
                scanned.max(Source::open(&self.provider(), &nim_table(take), 0)?.reach(USUAL_SECONDS) - 1)
            }
            // Where no period can be proved, the search says why.
            _ => USUAL_LIMIT,
        })
    }

    /// Adds to the error for a job that is too large what can be done without it, if its game is periodic.
    pub(crate) fn with_periodic_advice(&self, error: Error, job: &Job) -> Result<Error> {
        let is_too_large = matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Shortage | ErrorKind::Overflow);
        let advice = if is_too_large { self.periodic_advice(job)? } else { None };
        let Some(advice) = advice else { return Ok(error) };
        let advised = |cause: Reason| reason![cause, ". ", advice];
        Ok(match error {
            Error::Invalid(cause) => Error::Invalid(advised(cause)),
            Error::Shortage(cause) => Error::Shortage(advised(cause)),
            Error::Overflow(cause) => Error::Overflow(advised(cause)),
            // It was met while computing.
            overflow => Error::Overflow(advised(overflow.to_string().into())),
        })
    }

    fn periodic_advice(&self, job: &Job) -> Result<Option<Reason>> {
        let values = job.nim_values.as_ref().map(|heaps| (heaps, TableKind::Nim));
        let Some((heaps, kind)) = values.or(job.stones.as_ref().map(|heaps| (heaps, TableKind::Cold))) else {
            return Ok(None);
        };
        // With nothing stored, the search stays short.
        let mut source = Source::open(&Provider::default(), &heaps.table(kind), 0)?;
        let is_periodic = Periodic::of_one_run(&heaps.take).is_some()
            || source.periodic(SECONDS_FOR_ADVICE, u64::MAX, false)?.is_some();
        let query = self.place.remedy(Step::Query { take: heaps.take.clone(), heap: heaps.max_heap });
        let advice = reason!["This game's values follow a pattern, so ", query, " needs no run, and nor does `export`"];
        Ok(is_periodic.then_some(advice))
    }
}

impl Provider {
    /// Searches the heaps `0..=up_to` for a period. `carry_on` is told the share that is done, and if it returns
    /// `false` the result is `None`.
    pub(crate) fn search_period(
        &self,
        take: &MoveSet,
        measure: Measure,
        up_to: u64,
        settings: ScanSettings,
        carry_on: &mut dyn FnMut(f64) -> bool,
    ) -> Result<Option<Period>> {
        let (take, proof) = measure.proof_for(take).map_err(Error::invalid)?;
        if proof != Proof::Table {
            // The search ends by three times `up_to`, but for finding the preperiod.
            return Ok(Period::find(&take, measure, up_to, |heaps| carry_on(heaps as f64 / (3.0 * up_to as f64)))?);
        }
        let mut source = Source::open(self, &nim_table(&take), 0)?;
        if measure == Measure::NimValues && up_to > LONGEST_KEPT.max(source.stored_len) {
            let reached = scan_within(&self.context, &take, up_to, settings, carry_on)?;
            // A table may still do for a game that is dense, or that outgrows the window.
            if !matches!(reached.halt, Some(Halt::NotSparse | Halt::BeyondWindow(_))) {
                return Ok(reached.period);
            }
        }
        let share = source.share_of_work(up_to.min(MAX_NIM_HEAP) + 1);
        let grow = |len: u64| {
            // The caller has set the limit, so the budget only says whether runs do the work.
            let is_long = source.seconds(len) > self.context.budget.seconds;
            if is_long && self.run_if_allowed(&job_up_to(source.spec(), len - 1))? {
                source = Source::open(self, &nim_table(&take), len)?;
            }
            source.hold(len, &mut |len| carry_on(share(len)))
        };
        Ok(Period::in_growing_tables(measure, up_to, grow)?.map(|(period, _)| period))
    }
}

fn stopped() -> Error {
    Error::Cancelled("stopped before a period was proved".into())
}

impl Source {
    /// The entries of all heaps, if a search of about `seconds` proves their period. `len` of them are wanted.
    pub(super) fn periodic(&mut self, seconds: f64, len: u64, prefers_nim_values: bool) -> Result<Option<Values>> {
        let found = match Measure::NimValues.proof_for(&self.spec().moves) {
            Ok((_, Proof::Table)) => self.periodic_by_table(seconds, len),
            Ok(_) if seconds >= Budget::MOMENT.seconds => self.periodic_by_window(seconds, prefers_nim_values),
            // The table is as quick as a search, or no period of this game can be proved.
            _ => return Ok(None),
        };
        match found {
            Ok(None) if self.provider.context.is_cancelled() => Err(stopped()),
            // The entries before that value can still be had from a table.
            Err(Error::Games(mexwave_games::Error::ValueOverflow { .. })) => Ok(None),
            found => found,
        }
    }

    /// The search computes the table, which is kept. So it costs next to nothing if it fails, and is always tried.
    fn periodic_by_table(&mut self, seconds: f64, len: u64) -> Result<Option<Values>> {
        let end = if self.seconds(len) <= seconds { len } else { self.reach(seconds) };
        let context = self.provider.context.clone();
        let mut progress = Progress::new(&context, "searching", "for a period");
        let share = self.share_of_work(end);
        let grow = |len| self.hold(len, &mut |len| progress.is_wanted(share(len)));
        let found: Option<(Period, Table)> = Period::in_growing_tables(Measure::NimValues, end - 1, grow)?;
        Ok(found.map(|(period, table)| Values::Periodic(Periodic::of_table(period, &table), Measure::NimValues)))
    }

    fn periodic_by_window(&self, seconds: f64, prefers_nim_values: bool) -> Result<Option<Values>> {
        let moves = &self.spec().moves;
        // Counted in steps and not by the clock, so that the same question always gets the same answer.
        let runs = moves.runs().map_or(0, <[_]>::len);
        let steps = moves.about_how_many(u64::MAX).min(62.0).max(3.0 * runs as f64);
        let up_to = LONGEST_KEPT.min((seconds / (3.0 * (3.0 + steps) * 0.5e-9)) as u64);
        let search = |measure| {
            let found = Periodic::find(moves, measure, up_to, |_| !self.provider.context.is_cancelled())?;
            Ok(found.map(|game| Values::Periodic(game, measure)))
        };
        if self.spec().kind.holds_values() {
            return search(Measure::NimValues);
        }
        // The nim-values repeat no sooner than the outcomes.
        match search(Measure::Outcomes)? {
            Some(outcomes) if prefers_nim_values => match search(Measure::NimValues) {
                Ok(None) | Err(Error::Games(mexwave_games::Error::ValueOverflow { .. })) => Ok(Some(outcomes)),
                nim_values => nim_values,
            },
            outcomes => Ok(outcomes),
        }
    }
}
