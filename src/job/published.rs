//! Which job the published report of a directory shows. All jobs share its three files.

use mexwave_coordinator::Validity;
use mexwave_games::Job;

use crate::run::publish::{FILES, published_subject};
use crate::{Result, RunDirectory};

impl RunDirectory {
    /// Whether the files are those of a finished job. If they name none of the directory's, they are the latest's.
    pub(super) fn is_published(&self, job: &Job) -> Result<bool> {
        let jobs = self.jobs()?;
        if let Some(shown) = published_subject(self.path())
            && jobs.iter().any(|other| other.to_string() == shown)
        {
            return Ok(shown == job.to_string());
        }
        Ok(jobs.last() == Some(job) && FILES.iter().any(|name| self.path().join(name).exists()))
    }

    /// Deletes the files unless their job's results are known to be still good.
    pub(super) fn unpublish_if_withdrawn(&self) {
        let Some(shown) = published_subject(self.path()) else { return };
        // With no readable catalog, nothing is known against the files.
        let mut jobs = self.jobs().unwrap_or_default();
        jobs.retain(|job| job.to_string() == shown);
        let is_good = |job| matches!(self.validity(job), Ok(Validity::Good));
        if !jobs.is_empty() && !jobs.iter().any(is_good) {
            self.unpublish(self.path());
        }
    }
}
