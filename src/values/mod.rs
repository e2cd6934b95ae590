//! The one answer to "give me these entries of this game". Queries, counts, exports, periods, surveys and Python all
//! ask here, and differ only in their directory's [`Budget`].
//!
//! The entries come from the first of these that has them:
//!
//! 1. a formula, if the moves are one run;
//! 2. the stored table, of which only the pages that are needed are read;
//! 3. a period, which is searched for about as long as the table would take;
//! 4. computing the rest of the table on this thread, if the budget allows that long;
//! 5. a run, if the budget allows one. Otherwise the error names the run.

mod blocks;
mod known;
mod period;
mod reader;
mod source;

use mexwave_games::{Job, Measure, Periodic, TableKind, TableSpec};
use mexwave_proto::Level;

use crate::budget::{Budget, Runs};
use crate::{Options, Result, RunDirectory};
pub(crate) use blocks::{Blocks, skipping};
pub(crate) use known::Values;
pub(crate) use source::Source;

/// The user is told before a computation that takes more nominal seconds than this.
const NOTICEABLE: f64 = 1.0;
/// The least search for a period when the length that is needed is only a guess.
const SEARCH_FOR_A_GUESS: f64 = 0.2;

/// The first entries of one or two tables.
pub(crate) struct Request<'a> {
    /// Each table, with how many of its entries are asked for.
    pub tables: Vec<(TableSpec, u64)>,
    pub need: Need,
    /// Whether, in place of outcomes, a period of the nim-values is worth a second search.
    pub prefers_nim_values: bool,
    /// The job that stores the entries.
    pub job: &'a Job,
    /// Why that job must be run first, given how many entries are stored.
    pub refusal: &'a dyn Fn(u64) -> String,
}

/// How firm the lengths of a [`Request`] are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Exact,
    /// They may turn out too short, so a period is worth more than a table.
    Guess,
    /// Longer ones are likely to follow, so up to twice as many entries are computed.
    Growing,
}

/// Who does some work.
#[derive(PartialEq, Eq)]
pub(crate) enum Plan {
    /// The caller, on its own thread.
    Compute,
    /// A run has just done it, and the caller reads what that stored.
    Read,
}

impl RunDirectory {
    /// The entries of each table of a request.
    pub(crate) fn values(&self, request: &Request) -> Result<Vec<Values>> {
        let Request { tables, need, job, .. } = request;
        let open = || tables.iter().map(|(spec, len)| Source::open(self, spec, *len)).collect::<Result<Vec<_>>>();
        let finish = |sources: Vec<Source>| Ok(sources.into_iter().map(Values::of_table).collect());
        if self.budget.runs == Runs::Always {
            return self.run_for_a_question(job).and_then(|()| finish(open()?));
        }
        let heap_table = tables.first().filter(|(spec, _)| spec.kind != TableKind::Strip);
        if let Some(formula) = heap_table.and_then(|(spec, _)| Periodic::of_one_run(&spec.moves)) {
            return Ok(vec![Values::Periodic(formula, Measure::NimValues)]);
        }
        let mut sources = open()?;
        let stored = sources.iter().map(Source::len).min().unwrap_or(0);
        let is_stored = sources.iter().zip(tables).all(|(source, (_, len))| *len <= source.len());
        if is_stored {
            return finish(sources);
        }
        let wished = |source: &Source, len: u64| match need {
            Need::Growing => source.reach(self.budget.seconds).clamp(len, len.saturating_mul(2)),
            _ => len,
        };
        if let Some((_, len)) = heap_table {
            let len = wished(&sources[0], *len);
            let least = if *need == Need::Guess { SEARCH_FOR_A_GUESS } else { 0.0 };
            let seconds = sources[0].seconds(len).max(least).min(self.budget.seconds);
            if let Some(periodic) = sources[0].periodic(seconds, len, request.prefers_nim_values)? {
                return Ok(vec![periodic]);
            }
        }
        let seconds = sources.iter().zip(tables).map(|(source, (_, len))| source.seconds(*len)).sum();
        if self.plan(seconds, job, || (request.refusal)(stored))? == Plan::Read {
            return finish(open()?);
        }
        for (source, (spec, len)) in sources.iter_mut().zip(tables).filter(|(source, (_, len))| source.len() < *len) {
            let wished = wished(source, *len);
            if source.seconds(wished) > NOTICEABLE {
                let last = wished - 1;
                self.log(Level::Hint, format!("computing the {spec} up to {last}; `mexwave run` would keep them"));
            }
            source.hold_between(*len, wished)?;
        }
        finish(sources)
    }

    /// Decides by the budget who does work that takes `seconds` on this thread, and that `job` would do too.
    pub(crate) fn plan(&self, seconds: f64, job: &Job, refusal: impl FnOnce() -> String) -> Result<Plan> {
        if seconds <= self.budget.seconds {
            Ok(Plan::Compute)
        } else if self.budget.runs == Runs::Never {
            Err(self.needs_run(&refusal(), job))
        } else {
            self.run_for_a_question(job).map(|()| Plan::Read)
        }
    }

    fn run_for_a_question(&self, job: &Job) -> Result<()> {
        self.solve(job, &Options { threads: self.budget.threads, ..Options::default() }).map(drop)
    }

    /// How many entries of a table are stored or take only a moment.
    pub(crate) fn entries_at_hand(&self, spec: &TableSpec) -> Result<u64> {
        if self.budget.runs == Runs::Always {
            return Ok(0);
        }
        // Values stay within 16 bits at least this far.
        let safe = if spec.moves.about_how_many(1 << 22) < 6e4 { 1 << 22 } else { 1 << 16 };
        let cheap = mexwave_games::Cost::of_table(spec, safe).end_of(0, Budget::MOMENT.seconds);
        Ok(Source::open(self, spec, 0)?.len().max(cheap))
    }
}
