//! Errors that name the run which helps.

use mexwave_games::{Board, Heaps, Job, TableKind, TableSpec};

use super::directory::RunDirectory;
use crate::remedy::{Place, Reason, Remedy, Step, reason};
use crate::{Error, Result};

type StorageError = mexwave_checkpoint::Error;

/// The error for tables that no machine can finish, since a value is known to need more than 16 bits.
pub(crate) fn overflow_refusal(tables: &[(TableSpec, u64)]) -> Option<Error> {
    tables.iter().find_map(|(spec, len)| {
        let position = spec.first_overflow().filter(|position| position < len)?;
        let cause = format!(
            "the value at position {position} of the {spec} does not fit in 16 bits, so a job must end before it"
        );
        Some(Error::Overflow(cause.into()))
    })
}

/// The smallest job that computes a table up to a position.
pub(crate) fn job_up_to(spec: &TableSpec, last: u64) -> Job {
    let heaps = Some(Heaps { max_heap: last, take: spec.moves.clone() });
    match spec.kind {
        TableKind::Cold => Job { stones: heaps, ..Job::default() },
        TableKind::Nim => Job { nim_values: heaps, ..Job::default() },
        TableKind::Strip => {
            let board = Board { width: last.max(1), widths: spec.moves.clone(), ..Board::square(1) };
            Job { board: Some(board), ..Job::default() }
        }
    }
}

/// The error that says `why`, and that `job` must be solved first; or why it cannot be.
pub(crate) fn needs_run(place: &Place, why: impl Into<Reason>, job: &Job) -> Error {
    if let Err(error) = job.validate() {
        return Error::invalid(error);
    }
    if let Some(overflow) = overflow_refusal(&job.tables()) {
        return overflow;
    }
    let message = reason![why, "; first run ", place.remedy(Step::Run(job.clone()))];
    Error::NeedsRun { message, job: Some(Box::new(job.clone())) }
}

impl RunDirectory {
    pub(crate) fn has_no_job(&self) -> Error {
        let why = format!("{} holds no job; ", self.path().display());
        Error::NeedsRun { message: reason![why, self.place.remedy(Step::RunAny), " starts one"], job: None }
    }

    pub(crate) fn resuming(&self, job: &Job) -> Remedy {
        self.place.remedy(Step::Resume(job.clone()))
    }

    pub(crate) fn needs_resume(&self, why: impl Into<Reason>, job: &Job) -> Error {
        Error::NeedsRun { message: reason![why, "; use ", self.resuming(job)], job: Some(Box::new(job.clone())) }
    }

    pub(crate) fn refutation_of(&self, job: &Job) -> Reason {
        reason!["verifying found a fault in what these results rest on; ", self.resuming(job), " repairs it"]
    }

    /// The error for a job that `verify` has refuted.
    pub(crate) fn refuted(&self, job: &Job) -> Error {
        Error::Refuted(reason![job, ": ", self.refutation_of(job)])
    }

    /// An adapter for `map_err` that adds, to damage in a job's files, the run that repairs it.
    pub(crate) fn in_job<'a>(&'a self, job: &'a Job) -> impl Fn(StorageError) -> Error + Copy + 'a {
        move |cause| match cause {
            StorageError::Damaged { .. } => Error::Damaged { cause, command: self.resuming(job) },
            _ => cause.into(),
        }
    }

    /// The same for a table.
    pub(crate) fn in_table<'a>(&'a self, spec: &'a TableSpec) -> impl Fn(StorageError) -> Error + Copy + 'a {
        move |cause| match cause {
            StorageError::Damaged { .. } => match self.repair_of(spec) {
                Ok(step) => Error::Damaged { cause, command: self.place.remedy(step) },
                // If the directory is too damaged to give advice, the first damage is still the one to report.
                Err(_) => cause.into(),
            },
            _ => cause.into(),
        }
    }

    /// A run that repairs a table, and is sure to end: that of a job that has finished before, or of a new one that only
    /// just reaches the fault. Any job that uses a table mends its damaged pages.
    fn repair_of(&self, spec: &TableSpec) -> Result<Step> {
        let refuted = self.archive.first_refuted(spec)?;
        let needs = |job: &Job| job.tables().into_iter().find(|(other, _)| other == spec).map_or(0, |(_, len)| len);
        let has_finished = |job: &Job| matches!(self.archive.outcome(job), Ok(Some(_)));
        let mut jobs = self.jobs()?;
        jobs.retain(|job| needs(job) > refuted.unwrap_or(0));
        jobs.sort_by_key(needs);
        // Pages that cannot be salvaged are made again by the job that needs the most.
        let job = match refuted {
            Some(_) => jobs.into_iter().find(has_finished),
            None => jobs.into_iter().rfind(has_finished),
        };
        Ok(match job {
            Some(job) => Step::Resume(job),
            None => Step::Run(job_up_to(spec, refuted.unwrap_or(0))),
        })
    }
}
