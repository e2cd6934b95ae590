//! A short period as it is published: the values that repeat, and the heaps that differ from them.

use mexwave_games::{Heaps, Measure, MoveSet, Period, Play, TableKind};
use serde::Serialize;

use super::export::{ExportTable, Extent, Selection};
use crate::run::{Budget, job_up_to};
use crate::{Result, RunDirectory};

/// The longest period whose values are listed.
const LONGEST_PERIOD: u64 = 200;
/// The longest preperiod that is computed again for its exceptions.
const LONGEST_PREPERIOD: u64 = 1 << 22;
const MOST_EXCEPTIONS: usize = 60;

/// The entry of heap n is `values[n mod period] + saltus * floor(n / period)`, unless n is an exception.
#[derive(Debug, Serialize)]
pub(crate) struct Pattern {
    /// With a saltus, they can be negative.
    pub values: Vec<i64>,
    pub exception_count: usize,
    /// The first of them: each a heap, with its true entry.
    pub exceptions: Vec<(u64, i64)>,
}

impl RunDirectory {
    /// The pattern of a period that has been proved, if it is short.
    pub(crate) fn pattern(&self, take: &MoveSet, measure: Measure, found: Period) -> Result<Option<Pattern>> {
        if found.period > LONGEST_PERIOD || found.preperiod > LONGEST_PREPERIOD {
            return Ok(None);
        }
        let (table, kind, play) = match measure {
            Measure::NimValues => (ExportTable::NimValues, TableKind::Nim, Play::Normal),
            Measure::Outcomes => (ExportTable::Outcomes, TableKind::Cold, Play::Normal),
            Measure::MisereOutcomes => (ExportTable::Outcomes, TableKind::Cold, Play::Misere),
        };
        let last = found.preperiod + found.period - 1;
        let job = job_up_to(&Heaps { max_heap: last, take: take.clone() }.table(kind), last);
        // The proof has computed more than this, so it cannot be too much.
        let run = self.clone().with_budget(Budget { seconds: f64::INFINITY, ..Budget::MOMENT });
        let sequence = run.export(table, &job, Selection { extent: Extent::UpTo(last), skip: 0, play })?;
        let mut entries = Vec::new();
        sequence.for_each(|entry| {
            entries.push(entry as i64);
            Ok(())
        })?;
        Ok(Some(Pattern::new(&entries, found)))
    }
}

impl Pattern {
    /// `entries` are those of the preperiod and of one period.
    fn new(entries: &[i64], found: Period) -> Pattern {
        let residue = |heap: u64| (heap % found.period) as usize;
        let without_rise = |heap: u64| entries[heap as usize] - (found.saltus * (heap / found.period)) as i64;
        let mut values = vec![0; found.period as usize];
        for heap in found.preperiod..found.preperiod + found.period {
            values[residue(heap)] = without_rise(heap);
        }
        let exceptions = (0..found.preperiod).filter(|&heap| without_rise(heap) != values[residue(heap)]);
        Pattern {
            exception_count: exceptions.clone().count(),
            exceptions: exceptions.take(MOST_EXCEPTIONS).map(|heap| (heap, entries[heap as usize])).collect(),
            values,
        }
    }
}
