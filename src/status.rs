//! What a directory says of a job: how far it has come, and its report.

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::Outcome;
use mexwave_games::Job;
use mexwave_proto::{State, Status};

use crate::{Error, Report, Result, RunDirectory};

impl RunDirectory {
    /// How far a job has come, as of its last checkpoint or, while it runs, of a second ago.
    pub fn status(&self, job: &Job) -> Result<Status> {
        let jobs = self.jobs()?;
        if !jobs.contains(job) {
            return Err(self.needs_run(&format!("the job {job} has not been run in {}", self.path().display()), job));
        }
        self.status_of(job, self.running(&jobs))
    }

    /// Which of the directory's jobs is running.
    pub(crate) fn running<'a>(&self, jobs: &'a [Job]) -> Option<&'a Job> {
        jobs.last().filter(|_| DirectoryLock::holder(self.path()).is_some())
    }

    pub(crate) fn status_of(&self, job: &Job, running: Option<&Job>) -> Result<Status> {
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
        if status.state == State::Finished && self.archive.is_refuted(job).map_err(self.in_job(job))? {
            (status.state, status.failure) = (State::Failed, Some(self.refutation_of(job)));
        }
        Ok(status)
    }

    /// The stored report of a finished job.
    pub fn report(&self, job: &Job) -> Result<Report> {
        self.outcome(job)?;
        if self.archive.is_refuted(job).map_err(self.in_job(job))? {
            return Err(Error::Refuted(format!("{job}: {}", self.refutation_of(job))));
        }
        let missing =
            || self.needs_resume(&format!("the report of {job} is missing from {}", self.path().display()), job);
        self.archive.report(job).map_err(self.in_job(job))?.ok_or_else(missing)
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

    pub(crate) fn needs_resume(&self, why: &str, job: &Job) -> Error {
        let message = format!("{why}; use `{}`", self.commands.of("resume", job));
        Error::NeedsRun { message, job: Some(Box::new(job.clone())) }
    }

    pub(crate) fn refutation_of(&self, job: &Job) -> String {
        format!(
            "verifying found a fault in what these results rest on; `{}` repairs it",
            self.commands.of("resume", job)
        )
    }
}
