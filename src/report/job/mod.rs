//! The report of a finished job: the merged counts and the figures of its tables, as data.
//!
//! A [`Report`] holds every figure that is ever shown, so it can be shown again without the tables. It is stored when
//! its job finishes, and withdrawn when a table that it rests on is cut.

mod board_values;
mod checking;
mod flip;
mod small_board;

use mexwave_checkpoint::table_file_name;
use mexwave_coordinator::Outcome;
use mexwave_games::figures::{NimValues, Stones};
use mexwave_games::{Error, Job, PrefixDigest, Table, TableKind, TableSpec, explaining_a_crash};
use mexwave_proto::{Timeline, WorkerStatus};
use serde::{Deserialize, Serialize};

pub use board_values::BoardValues;
pub use checking::{Checking, Confirmation, Level};
pub use flip::{Count, Factor, FlipReport, ShardReport};
pub use small_board::SmallBoard;

/// The name of the worker that computes in the coordinator's own process.
pub(crate) const LOCAL_WORKER: &str = "local";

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
    pub(crate) fn of_outcome(
        job: &Job,
        outcome: &Outcome,
        mut tables: &[Table],
        command: String,
    ) -> Result<Report, Error> {
        // The figures of a large table take seconds, in which a bit could flip.
        let inspect = |tables: &&[Table]| tables.iter().try_for_each(Table::inspect);
        let report =
            explaining_a_crash(&mut tables, |tables| Report::work_out(job, outcome, tables, command), inspect)?;
        inspect(&tables)?;
        report
    }

    fn work_out(job: &Job, outcome: &Outcome, tables: &[Table], command: String) -> Result<Report, Error> {
        let table_of = |spec: &TableSpec| tables.iter().find(|table| table.spec() == spec);
        let mut report = Report {
            job: job.to_string(),
            flip: None,
            stones: None,
            nim_values: None,
            tables: Vec::new(),
            checking: Checking::new(outcome),
            run: RunSummary {
                seconds: outcome.seconds,
                timeline: outcome.timeline.clone(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
                command,
                workers: outcome.workers.clone(),
            },
        };
        if let Some((board, counts)) = job.board.as_ref().zip(outcome.flip.as_ref()) {
            let strip = |axis, len: u64| {
                let value = table_of(&board.table(axis)).and_then(|table| table.values().get(len as usize).copied());
                value.ok_or_else(|| Error::InvalidJob("a table does not reach the side of its board".into()))
            };
            report.flip = Some(FlipReport::new(board, counts, BoardValues::new(board, strip)?));
        }
        if let Some(heaps) = &job.stones
            && let Some(table) = table_of(&heaps.table(TableKind::Cold))
        {
            report.stones = Some(Stones::new(table, heaps.max_heap)?);
        }
        if let Some(heaps) = &job.nim_values
            && let Some(table) = table_of(&heaps.table(TableKind::Nim))
        {
            report.nim_values = Some(NimValues::new(table, heaps.max_heap)?);
        }
        for ((spec, entries), digest) in job.tables().into_iter().zip(&outcome.digests) {
            report.tables.push(TableSummary {
                name: spec.to_string(),
                entries,
                digest: digest.to_string(),
                prefixes: table_of(&spec).map_or_else(Vec::new, |table| table.prefixes(entries)),
                file: path_of(&spec),
            });
        }
        Ok(report)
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
        // Nor does one of release 0.1.2 have the values of a board's sides.
        let board_values = |report: &Report| report.flip.as_ref().and_then(|flip| flip.values.clone());
        let board_values_agree = board_values(self).is_none() || board_values(self) == board_values(other);
        tables_agree && answers(self) == answers(other) && periods_agree && board_values_agree
    }
}

/// Where a table is stored, relative to the run directory.
pub(crate) fn path_of(spec: &TableSpec) -> String {
    format!("store/{}", table_file_name(spec))
}

impl RunSummary {
    /// Whether other processes than the coordinator's took part.
    pub(crate) fn had_remote_workers(&self) -> bool {
        self.workers.iter().any(|worker| worker.name != LOCAL_WORKER)
    }

    /// `mexwave VERB JOB`. The stored command is all that a report keeps of how its job is spelt in full.
    pub(crate) fn command_to(&self, verb: &str) -> String {
        let options = self.command.strip_prefix("mexwave run ").unwrap_or(&self.command);
        format!("mexwave {verb} {options}")
    }
}
