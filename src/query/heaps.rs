//! Queries about a heap game: who wins one heap or a sum of heaps, and how many positions are lost.

use mexwave_games::{
    Cost, Entries, HeapValues, Heaps, Job, MAX_COUNTED_HEAPS, Measure, MoveSet, Period, Periodic, Play, Solution,
    TableKind, TableSpec, lost_position_count,
};

use super::reader::{PATIENCE, Reader, Source};
use crate::{Error, Result, RunDirectory};

/// A table that takes at most this many nominal seconds is computed without looking for a shorter way.
const CHEAP: f64 = 0.02;

/// Solves positions of one heap game, and reuses its tables between queries.
pub struct HeapSolver {
    run: RunDirectory,
    take: MoveSet,
    outcomes: Known,
    nim_values: Known,
    /// How many heaps have nim-values that are stored or cheap, once that has been looked up.
    easy_nim_values: Option<u64>,
}

/// What has been found out about the outcomes, or the nim-values.
#[derive(Default)]
struct Known {
    table: Option<Reader>,
    periodic: Option<Periodic>,
    has_sought_period: bool,
}

impl Known {
    fn covers(&self, heap: u64) -> bool {
        self.periodic.is_some() || self.table.as_ref().is_some_and(|table| table.covers(heap))
    }
}

impl HeapValues for Known {
    type Error = Error;

    fn value(&mut self, heap: u64) -> Result<u64> {
        match (&self.periodic, &mut self.table) {
            (Some(periodic), _) => Ok(periodic.value(heap)),
            (None, table) => Ok(table.as_mut().expect("a table was opened").entry(heap)?.into()),
        }
    }

    fn moves_to(&mut self, heap: u64, wanted: u64, most: usize) -> Result<Vec<u64>> {
        match (&self.periodic, &mut self.table) {
            (Some(periodic), _) => periodic.moves_to(heap, wanted, most).map_err(Error::invalid),
            // The XOR of 16-bit values has 16 bits.
            (None, table) => table.as_mut().expect("a table was opened").moves_to(heap, wanted as u16, most),
        }
    }

    fn period(&self) -> Option<Period> {
        self.periodic.as_ref().and_then(|periodic| HeapValues::period(&periodic))
    }
}

impl RunDirectory {
    /// A solver for the game with these moves. It reads the stored tables, and computes what takes only seconds: a
    /// table, or the period of a finite set.
    pub fn heap_solver(&self, take: MoveSet) -> HeapSolver {
        let nim_values = Known { periodic: Periodic::of_one_run(&take), ..Known::default() };
        HeapSolver { run: self.clone(), take, outcomes: Known::default(), nim_values, easy_nim_values: None }
    }
}

impl HeapSolver {
    /// Solves a position in which a move takes from any one heap, and lists its first `most` winning moves.
    pub fn solve(&mut self, heaps: &[u64], play: Play, most: usize) -> Result<Solution> {
        play.moves_for(&self.take).map_err(Error::invalid)?;
        let (is_sum, largest) =
            (heaps.iter().filter(|&&heap| heap > 0).count() > 1, heaps.iter().copied().max().unwrap_or(0));
        let are_nim_values = self.prepare(largest, is_sum)?;
        let known = if are_nim_values { &mut self.nim_values } else { &mut self.outcomes };
        if let (None, Some(table), true) = (&known.periodic, &mut known.table, most > 0 && self.take.is_code()) {
            table.hold(largest)?;
        }
        play.solve((known, are_nim_values), &self.take, heaps, most).map_err(|error| match error {
            Error::Games(too_many @ mexwave_games::Error::InvalidJob(_)) => {
                Error::Invalid(format!("{too_many} with --max-moves"))
            }
            error => error,
        })
    }

    /// How many positions of `heaps` heaps of `0..=last_heap` stones are lost, order ignored, in decimal.
    pub fn count_lost(&mut self, heaps: u64, last_heap: u64, play: Play) -> Result<String> {
        if heaps > MAX_COUNTED_HEAPS {
            return Err(Error::Invalid(format!("a counted position can have at most {MAX_COUNTED_HEAPS} heaps")));
        }
        play.moves_for(&self.take).map_err(Error::invalid)?;
        self.prepare(last_heap, true)?;
        let histogram = match (&self.nim_values.periodic, &self.nim_values.table) {
            (Some(periodic), _) => periodic.histogram(last_heap).map_err(Error::invalid)?,
            (None, table) => table.as_ref().expect("a table was opened").histogram(last_heap + 1)?,
        };
        Ok(lost_position_count(&histogram, heaps, play)?)
    }

    /// Makes the nim-values or, unless `needs_nim_values`, the outcomes reach `heap`. Returns whether it is the former.
    fn prepare(&mut self, heap: u64, needs_nim_values: bool) -> Result<bool> {
        if self.nim_values.covers(heap) {
            return Ok(true);
        }
        let wants_nim_values = needs_nim_values || self.take.is_code() || heap < self.easy_nim_values();
        if !wants_nim_values && self.outcomes.covers(heap) {
            return Ok(false);
        }
        let heaps = Some(Heaps { max_heap: heap, take: self.take.clone() });
        let (kind, job) = if wants_nim_values {
            (TableKind::Nim, Job { nim_values: heaps, ..Job::default() })
        } else {
            (TableKind::Cold, Job { stones: heaps, ..Job::default() })
        };
        let source = Source::find(&self.run, TableSpec { kind, moves: self.take.clone() })?;
        let seconds = if job.validate().is_ok() { source.seconds(heap + 1) } else { f64::INFINITY };
        if seconds > CHEAP {
            if self.seek_period(Measure::NimValues, seconds) {
                return Ok(true);
            }
            if !wants_nim_values && self.seek_period(Measure::Outcomes, seconds) {
                return Ok(false);
            }
        }
        let purpose = if needs_nim_values { "a sum of heaps needs nim-values, and " } else { "" };
        job.validate().map_err(|error| Error::Invalid(format!("{purpose}{error}")))?;
        if seconds > PATIENCE {
            let why = format!("no stored run reaches heap {heap}, and computing it takes more than a few seconds");
            return Err(self.run.needs_run(&why, &job));
        }
        let known = if wants_nim_values { &mut self.nim_values } else { &mut self.outcomes };
        // Ask for twice the length, so that a series of growing heaps does not recompute the table for each one.
        let wished = if known.table.take().is_some() { 2 * (heap + 1) } else { heap + 1 };
        known.table = Some(source.reader(heap + 1, wished)?);
        Ok(wants_nim_values)
    }

    /// Looks for a period for about as long as a table would take, and returns whether one is known.
    fn seek_period(&mut self, measure: Measure, table_seconds: f64) -> bool {
        let known = if measure == Measure::NimValues { &mut self.nim_values } else { &mut self.outcomes };
        if !known.has_sought_period {
            known.periodic = self.run.quick_period(&self.take, measure, table_seconds.min(PATIENCE));
            known.has_sought_period = table_seconds >= PATIENCE;
        }
        known.periodic.is_some()
    }

    fn easy_nim_values(&mut self) -> u64 {
        *self.easy_nim_values.get_or_insert_with(|| {
            let spec = TableSpec { kind: TableKind::Nim, moves: self.take.clone() };
            // Values stay within 16 bits at least this far.
            let safe = if self.take.about_how_many(1 << 22) < 6e4 { 1 << 22 } else { 1 << 16 };
            let cheap = Cost::of_table(&spec, safe).end_of(0, CHEAP);
            // A lone heap can do without a table that cannot be read.
            Source::find(&self.run, spec).map_or(0, |source| source.len.max(cheap))
        })
    }
}
