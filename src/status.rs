//! What a directory says of a job: how far it has come, and its report.

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::{Outcome, Validator, Validity};
use mexwave_games::Job;
use mexwave_games::figures::{NimValues, Stones};
use mexwave_proto::{State, Status};

use crate::{Error, Report, Result, RunDirectory};

impl RunDirectory {
    /// How far a job has come, as of its last checkpoint or, while it runs, of a second ago.
    pub fn status(&self, job: &Job) -> Result<Status> {
        let jobs = self.jobs()?;
        if !jobs.contains(job) {
            return Err(self.needs_run(&format!("the job {job} has not been run in {}", self.path().display()), job));
        }
        self.status_of(job, self.running(&jobs), &mut self.archive.validator().map_err(self.in_job(job))?)
    }

    /// Which of the directory's jobs is running.
    pub(crate) fn running<'a>(&self, jobs: &'a [Job]) -> Option<&'a Job> {
        jobs.last().filter(|_| DirectoryLock::holder(self.path()).is_some())
    }

    pub(crate) fn status_of(&self, job: &Job, running: Option<&Job>, validator: &mut Validator) -> Result<Status> {
        let mut status = self.archive.status(job).map_err(self.in_job(job))?.unwrap_or_default();
        status.job = job.to_string();
        let saved_phases = std::mem::take(&mut status.saved_phases);
        // Its coordinator was killed, and what was not on disk went with it.
        if status.state == State::Running && running != Some(job) {
            (status.state, status.computed) = (State::Stopped, status.progress);
            (status.eta_seconds, status.waiting_for_workers) = (None, false);
            (status.stalled, status.last_progress_seconds) = (false, None);
            (status.checkpoint_age_seconds, status.checkpoint_duration_seconds) = (None, None);
            if !saved_phases.is_empty() {
                status.phases = saved_phases;
            }
            for worker in &mut status.workers {
                (worker.connected, worker.last_contact_seconds) = (false, None);
            }
        }
        if status.state == State::Finished
            && let Some(objection) = self.objection_to(job, validator.of(job).map_err(self.in_job(job))?)
        {
            status.state = State::Failed;
            status.failure = Some(objection);
        }
        Ok(status)
    }

    /// The stored report of a finished job. If its tables have been deleted since, [`Report::checking`] says so.
    pub fn report(&self, job: &Job) -> Result<Report> {
        self.outcome(job)?;
        let validity = self.validity(job)?;
        if let Some(message) = self.objection_to(job, validity).map(|objection| format!("{job}: {objection}")) {
            let job = Some(Box::new(job.clone()));
            return Err(if validity == Validity::Refuted {
                Error::Refuted(message)
            } else {
                Error::NeedsRun { message, job }
            });
        }
        let missing =
            || self.needs_resume(&format!("the report of {job} is missing from {}", self.path().display()), job);
        let mut report: Report = self.archive.report(job).map_err(self.in_job(job))?.ok_or_else(missing)?;
        // An earlier release stated a law whether or not it fitted.
        report.stones.iter_mut().for_each(Stones::drop_unfit_law);
        report.nim_values.iter_mut().for_each(NimValues::drop_unfit_law);
        report.checking.missing_files = self.archive.missing_tables(job)?;
        Ok(report)
    }

    /// Whether a job's results may be served.
    pub(crate) fn validity(&self, job: &Job) -> Result<Validity> {
        self.archive.validator().and_then(|mut validator| validator.of(job)).map_err(self.in_job(job))
    }

    /// Why results that are stored must not be served, if so.
    fn objection_to(&self, job: &Job, validity: Validity) -> Option<String> {
        match validity {
            Validity::Refuted => Some(self.refutation_of(job)),
            Validity::Outdated => Some(format!(
                "the stored tables are no longer those that these results came from; `{}` makes the results again",
                self.commands.of("resume", job)
            )),
            _ => None,
        }
    }

    /// What a job found. It is an error if it has not finished.
    pub(crate) fn outcome(&self, job: &Job) -> Result<Outcome> {
        let place = self.path().display();
        match self.archive.outcome(job).map_err(self.in_job(job))? {
            Some(outcome) => Ok(outcome),
            None if self.jobs()?.contains(job) => {
                Err(self.needs_resume(&format!("the job {job} has not finished in {place}"), job))
            }
            None => Err(self.needs_run(&format!("the job {job} has not been run in {place}"), job)),
        }
    }
}
