//! The report of a finished job: the merged counts and the figures of its tables, as data.
//!
//! A [`Report`] holds every figure that is ever shown, so it can be shown again without the tables. It is stored by
//! [`Archive::finish`], and withdrawn by the [`Journal`](crate::Journal) when a table that it rests on is cut.

mod checking;
mod flip;
mod small_board;

use mexwave_checkpoint::{Error, StoredTable, table_file_name};
use mexwave_games::figures::{NimValues, Stones};
use mexwave_games::{Heaps, Job, PrefixDigest, Subtotals, Table, TableKind, TableSpec, explaining_a_crash};
use mexwave_proto::{Timeline, WorkerStatus};
use serde::{Deserialize, Serialize};

use crate::validity::unless_damaged;
use crate::{Archive, Outcome};
pub use checking::{Checking, Confirmation, Level};
pub use flip::{Count, Factor, FlipReport, ShardReport};
pub use small_board::SmallBoard;

/// The results of one job. Its JSON is a public format: keys may be added, but never renamed or removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The options that name the job.
    pub job: String,
    /// The board's results, if the job has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flip: Option<FlipReport>,
    /// The cold heaps, if the job asks for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stones: Option<Stones>,
    /// The nim-values, if the job asks for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nim_values: Option<NimValues>,
    /// In the order of [`Job::tables`].
    pub tables: Vec<TableSummary>,
    /// How far the results have been checked.
    pub checking: Checking,
    /// How they were computed.
    pub run: RunSummary,
}

/// One of the job's tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TableSummary {
    /// The [`TableSpec`], in words.
    pub name: String,
    /// How many of its entries the job needs.
    pub entries: u64,
    /// The digest of those, in hexadecimal.
    pub digest: String,
    /// Where it is stored, relative to the run directory.
    pub file: String,
    /// The digest that the job of each smaller power of two and of ten would give. Release 0.1.1 stored none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prefixes: Vec<PrefixDigest>,
}

/// How the job was computed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunSummary {
    /// The time spent, over all resumptions.
    pub seconds: f64,
    /// Its dates and effort, unless it was begun by release 0.1.0.
    #[serde(flatten)]
    pub timeline: Option<Timeline>,
    /// The release of mexwave that made the report.
    pub version: String,
    /// What computes the same results in a new directory.
    pub command: String,
    /// Everyone who took part.
    pub workers: Vec<WorkerStatus>,
}

impl Report {
    /// The report of a finished job, whose complete tables come in the order of [`Job::tables`].
    #[doc(hidden)]
    pub fn new(job: &Job, outcome: &Outcome, mut tables: &[Table], command: String) -> Result<Report, Error> {
        // The figures of a large table take seconds, in which a bit could flip.
        let inspect = |tables: &&[Table]| tables.iter().try_for_each(Table::inspect);
        let report =
            explaining_a_crash(&mut tables, |tables| Report::work_out(job, outcome, tables, command), inspect)?;
        inspect(&tables)?;
        report
    }

    fn work_out(job: &Job, outcome: &Outcome, tables: &[Table], command: String) -> Result<Report, Error> {
        let table_of = |heaps: &Option<Heaps>, kind| {
            let (spec, max_heap) = heaps.as_ref().map(|heaps| (heaps.table(kind), heaps.max_heap))?;
            Some((tables.iter().find(|table| *table.spec() == spec)?, max_heap))
        };
        let summaries = job.tables().into_iter().zip(&outcome.digests).map(|((spec, entries), digest)| TableSummary {
            name: spec.to_string(),
            entries,
            digest: digest.to_string(),
            prefixes: tables.iter().find(|table| *table.spec() == spec).map_or_else(Vec::new, |t| t.prefixes(entries)),
            file: path_of(&spec),
        });
        let (stones, nim_values) = (table_of(&job.stones, TableKind::Cold), table_of(&job.nim_values, TableKind::Nim));
        Ok(Report {
            job: job.to_string(),
            flip: job.board.as_ref().zip(outcome.flip.as_ref()).map(|(board, counts)| FlipReport::new(board, counts)),
            stones: stones.map(|(table, max_heap)| Stones::new(table, max_heap)).transpose()?,
            nim_values: nim_values.map(|(table, max_heap)| NimValues::new(table, max_heap)).transpose()?,
            tables: summaries.collect(),
            checking: Checking::new(outcome),
            run: RunSummary {
                seconds: outcome.seconds,
                timeline: outcome.timeline.clone(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
                command,
                workers: outcome.workers.clone(),
            },
        })
    }

    /// The table that [`Report::stones`] come from. It stands last, but for a separate one of the nim-values.
    pub fn table_of_cold_heaps(&self) -> Option<&TableSummary> {
        let has_separate_values = self.nim_values.as_ref().is_some_and(|nim| nim.splitting.is_none());
        self.stones.as_ref().and(self.tables.iter().nth_back(usize::from(has_separate_values)))
    }

    /// Whether two reports give the same answers from the same tables, however they were computed.
    pub fn agrees_with(&self, other: &Report) -> bool {
        let answers = |report: &Report| {
            (
                report.flip.as_ref().map(|flip| (flip.winning_move_count, flip.board_value, flip.first_player_wins)),
                report.stones.as_ref().map(|stones| (stones.first_player_wins, stones.cold_count, stones.last_cold)),
                report.nim_values.as_ref().map(|nim| {
                    (
                        nim.largest,
                        nim.largest_first_at,
                        nim.last_value,
                        nim.first_occurrences.clone(),
                        nim.splitting.clone(),
                    )
                }),
            )
        };
        let periods = |report: &Report| {
            [
                report.stones.as_ref().and_then(|stones| stones.period),
                report.nim_values.as_ref().and_then(|nim| nim.period),
            ]
        };
        // A report of release 0.1.0 states no period.
        let periods_agree =
            periods(self).into_iter().zip(periods(other)).all(|(ours, theirs)| ours.is_none() || ours == theirs);
        let same_table = |(ours, theirs): (&TableSummary, &TableSummary)| {
            let prefixes = if ours.prefixes.is_empty() { &theirs.prefixes } else { &ours.prefixes };
            // The digest covers the moves, whose name in words can differ between releases.
            TableSummary { name: theirs.name.clone(), prefixes: prefixes.clone(), ..ours.clone() } == *theirs
        };
        let tables_agree =
            self.tables.len() == other.tables.len() && self.tables.iter().zip(&other.tables).all(same_table);
        tables_agree && answers(self) == answers(other) && periods_agree
    }
}

/// Where a table is stored, relative to the run directory.
fn path_of(spec: &TableSpec) -> String {
    format!("store/{}", table_file_name(spec))
}

impl Archive {
    /// The files that no longer hold all that a job has of its tables. Only the last page of each is read.
    pub fn missing_tables(&self, job: &Job) -> Result<Vec<String>, Error> {
        let mut missing = Vec::new();
        for (spec, len) in job.tables() {
            let table = StoredTable::open(&**self.storage(), &spec);
            let last_page = table.and_then(|table| table.map_or(Ok(None), |table| table.page_with(len - 1)));
            if unless_damaged(last_page)?.flatten().is_none() {
                missing.push(path_of(&spec));
            }
        }
        Ok(missing)
    }

    /// Makes and stores the report of a job that has just finished. The caller holds the directory's lock.
    ///
    /// It keeps what `verify` found of the report before, if the results are still the same.
    pub fn finish(&self, job: &Job, outcome: &Outcome, tables: &[Table], command: String) -> Result<Report, Error> {
        let mut report = Report::new(job, outcome, tables, command)?;
        // They added up when they were merged.
        if outcome.inconsistency(job).is_some() {
            return Err(mexwave_games::Error::MemoryFault { part: Subtotals::PART }.into());
        }
        if let Some(earlier) = self.report::<Report>(job).ok().flatten().filter(|earlier| earlier.agrees_with(&report))
        {
            report.checking.inherit(earlier.checking);
        }
        self.save_report(job, &report).map(|()| report)
    }
}
