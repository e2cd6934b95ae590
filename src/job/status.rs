//! What a directory says of a job: how far it has come, and its report.

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::{Outcome, Validator, Validity};
use mexwave_games::{Job, TableSpec};
use mexwave_proto::{State, Status};

use crate::remedy::{Reason, reason};
use crate::report::Level;
use crate::report::job::path_of;
use crate::run::needs_run;
use crate::{Error, Report, Result, RunDirectory};

impl RunDirectory {
    pub(crate) fn job_status(&self, job: &Job) -> Result<Status> {
        let jobs = self.jobs()?;
        if !jobs.contains(job) {
            return Err(self.has_not_run(job));
        }
        let mut validator = self.archive.validator().map_err(self.in_job(job))?;
        self.status_of(job, self.running(&jobs) == Some(job), &mut validator)
    }

    /// The status of each job, from one reading of the directory. `jobs` are all that it has.
    pub(crate) fn statuses(&self, jobs: &[Job]) -> Result<Vec<Status>> {
        let Some(latest) = jobs.last() else { return Ok(Vec::new()) };
        let running = self.running(jobs);
        let mut validator = self.archive.validator().map_err(self.in_job(latest))?;
        jobs.iter().map(|job| self.status_of(job, running == Some(job), &mut validator)).collect()
    }

    /// Which of the directory's jobs is running.
    fn running<'a>(&self, jobs: &'a [Job]) -> Option<&'a Job> {
        let latest = jobs.last()?;
        DirectoryLock::holder(self.path()).is_some().then_some(latest)
    }

    fn status_of(&self, job: &Job, is_running: bool, validator: &mut Validator) -> Result<Status> {
        let mut status = self.archive.status(job).map_err(self.in_job(job))?.unwrap_or_default();
        status.job = job.to_string();
        if status.state == State::Running && !is_running {
            rewind_to_checkpoint(&mut status);
        }
        status.saved_phases.clear();
        if status.state == State::Finished
            && let Some(objection) = self.objection_to(job, validator.of(job).map_err(self.in_job(job))?)
        {
            status.state = State::Failed;
            status.failure = Some(objection.to_string());
        }
        Ok(status)
    }

    /// The stored report of a finished job. If its tables have been deleted since, [`Report::checking`] says so.
    pub fn report(&self, job: &Job) -> Result<Report> {
        self.outcome(job)?;
        let validity = self.validity(job)?;
        if validity == Validity::Refuted {
            return Err(self.refuted(job));
        }
        if let Some(objection) = self.objection_to(job, validity) {
            return Err(Error::NeedsRun { message: reason![job, ": ", objection], job: Some(Box::new(job.clone())) });
        }
        let Some(mut report) = self.archive.report::<Report>(job).map_err(self.in_job(job))? else {
            let why = reason!["the report of ", job, format!(" is missing from {}", self.path().display())];
            return Err(self.needs_resume(why, job));
        };
        // An earlier release stated a law whether or not it fitted.
        if let Some(stones) = &mut report.stones {
            stones.drop_unfit_law();
        }
        if let Some(nim_values) = &mut report.nim_values {
            nim_values.drop_unfit_law();
        }
        report.checking.missing_files = self.archive.missing_tables(job)?.iter().map(path_of).collect();
        Ok(report)
    }

    /// How far each finished job that covers the first `len` entries of a table has checked them.
    pub(crate) fn levels_of_checking(&self, spec: &TableSpec, len: u64) -> Result<Vec<Level>> {
        let mut jobs = self.jobs()?;
        jobs.retain(|job| job.tables().iter().any(|(other, other_len)| other == spec && *other_len >= len));
        let Some(latest) = jobs.last() else { return Ok(Vec::new()) };
        let mut validator = self.archive.validator().map_err(self.in_job(latest))?;
        let mut levels = Vec::new();
        for job in &jobs {
            let in_job = self.in_job(job);
            let is_good = self.archive.outcome(job).map_err(in_job)?.is_some()
                && validator.of(job).map_err(in_job)? == Validity::Good;
            // If its tables are gone, the entries that it checked have been made anew by another job.
            if is_good
                && self.archive.missing_tables(job)?.is_empty()
                && let Some(report) = self.archive.report::<Report>(job).map_err(in_job)?
            {
                levels.push(report.checking.level);
            }
        }
        Ok(levels)
    }

    /// Whether a job's results may be served.
    pub(crate) fn validity(&self, job: &Job) -> Result<Validity> {
        self.archive.validator().and_then(|mut validator| validator.of(job)).map_err(self.in_job(job))
    }

    /// Why results that are stored must not be served, if so.
    fn objection_to(&self, job: &Job, validity: Validity) -> Option<Reason> {
        match validity {
            Validity::Refuted => Some(self.refutation_of(job)),
            Validity::Outdated => Some(reason![
                "the stored tables are no longer those that these results came from; ",
                self.resuming(job),
                " makes the results again"
            ]),
            _ => None,
        }
    }

    /// What a job found. It is an error if it has not finished.
    pub(super) fn outcome(&self, job: &Job) -> Result<Outcome> {
        match self.archive.outcome(job).map_err(self.in_job(job))? {
            Some(outcome) => Ok(outcome),
            None if self.jobs()?.contains(job) => {
                let why = reason!["the job ", job, format!(" has not finished in {}", self.path().display())];
                Err(self.needs_resume(why, job))
            }
            None => Err(self.has_not_run(job)),
        }
    }

    fn has_not_run(&self, job: &Job) -> Error {
        let why = reason!["the job ", job, format!(" has not been run in {}", self.path().display())];
        needs_run(&self.place, why, job)
    }
}

/// Corrects the last status of a coordinator that was killed. What was not on disk went with it.
fn rewind_to_checkpoint(status: &mut Status) {
    status.state = State::Stopped;
    status.computed = status.progress;
    status.eta_seconds = None;
    status.waiting_for_workers = false;
    status.stalled = false;
    status.last_progress_seconds = None;
    status.checkpoint_age_seconds = None;
    status.checkpoint_duration_seconds = None;
    if !status.saved_phases.is_empty() {
        status.phases = std::mem::take(&mut status.saved_phases);
    }
    for worker in &mut status.workers {
        worker.connected = false;
        worker.last_contact_seconds = None;
    }
}
