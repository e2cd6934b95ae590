//! Where a question gets its entries: a budget for computing, and perhaps a directory.

use mexwave_checkpoint::StoredTable;
use mexwave_games::{Job, TableSpec};

use crate::remedy::Place;
use crate::run::{Budget, Context, Runs, needs_run};
use crate::{Error, Options, Result, RunDirectory};

/// Gives the entries of any game. With no directory it reads nothing and runs no job, so it only computes.
#[derive(Clone, Default)]
pub struct Provider {
    pub(crate) context: Context,
    pub(super) directory: Option<RunDirectory>,
}

/// Whether to compute here, or read a run's result.
#[derive(PartialEq, Eq)]
pub(super) enum Plan {
    /// The caller computes, on its own thread.
    Compute,
    /// A run has just done the work, and the caller reads what that stored.
    Read,
}

impl RunDirectory {
    /// A provider that reads this directory's tables, and has its budget.
    #[doc(hidden)]
    pub fn provider(&self) -> Provider {
        Provider { context: self.context.clone(), directory: Some(self.clone()) }
    }
}

impl Provider {
    /// A provider with no directory, which refuses what would be felt as a pause.
    pub fn for_a_moment() -> Provider {
        Provider { context: Context { budget: Budget::MOMENT, ..Context::default() }, directory: None }
    }

    /// The stored table, and how many of its entries may be used. It is an error if one of the first `len` is refuted.
    pub(super) fn stored(&self, spec: &TableSpec, len: u64) -> Result<(Option<StoredTable>, u64)> {
        match &self.directory {
            Some(run) => run.archive.sound_prefix(spec, len).map_err(run.in_table(spec)),
            None => Ok((None, 0)),
        }
    }

    /// The error for a stored table that could not be read.
    pub(super) fn unreadable(&self, spec: &TableSpec, cause: mexwave_checkpoint::Error) -> Error {
        match &self.directory {
            Some(run) => run.in_table(spec)(cause),
            None => cause.into(),
        }
    }

    /// Decides by the budget who does work that takes `seconds` on this thread, and that `job` would do too.
    pub(super) fn plan(&self, seconds: f64, job: &Job, refusal: impl FnOnce() -> String) -> Result<Plan> {
        if seconds <= self.context.budget.seconds {
            return Ok(Plan::Compute);
        }
        if self.run_if_allowed(job)? {
            return Ok(Plan::Read);
        }
        let place = self.directory.as_ref().map_or_else(Place::default, |run| run.place.clone());
        Err(needs_run(&place, refusal(), job))
    }

    /// Solves a job, if there is a directory and the budget allows runs. Returns whether it did.
    pub(super) fn run_if_allowed(&self, job: &Job) -> Result<bool> {
        let budget = self.context.budget;
        match &self.directory {
            Some(run) if budget.runs != Runs::Never => {
                run.solve(job, &Options { threads: budget.threads, ..Options::default() })?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }
}
