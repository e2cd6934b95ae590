//! Freeing the disk space of a job.

use std::fs;

use mexwave_coordinator::{Archive, Notice};
use mexwave_games::{Job, TableSpec};

use crate::{Error, Result, RunDirectory, command_line};

impl RunDirectory {
    /// About how many bytes [`RunDirectory::remove`] would free.
    pub fn removable_bytes(&self, job: &Job) -> Result<u64> {
        if !self.jobs()?.contains(job) {
            return Err(Error::Invalid(format!("{} has no job {job}", self.path().display())));
        }
        Ok(self.archive.removable_bytes(job)?)
    }

    /// Forgets a job, and deletes what no other job needs. Returns about how many bytes that freed.
    ///
    /// It fails while the directory is in use. If it is interrupted, the same call again finishes it.
    pub fn remove(&self, job: &Job) -> Result<u64> {
        // Locking would make the directory, so a job that is not there is refused first.
        self.removable_bytes(job)?;
        let lock = self.lock()?;
        let bytes = self.removable_bytes(job)?;
        if self.published_job() == Some(job.to_string()) {
            self.unpublish();
        }
        Archive::in_locked_directory(self.path(), &lock).remove(job)?;
        self.add_to_history(job, &Notice::new("removed", format!("removed {job}")));
        let kept: Vec<_> = self.jobs()?.iter().flat_map(Job::tables).map(|(spec, _)| spec.moves).collect();
        for (TableSpec { moves, .. }, _) in job.tables() {
            if let Some(name) = command_line::file_of(&moves).filter(|_| !kept.contains(&moves)) {
                // It is only a convenience, and an earlier release did not write it.
                let _ = fs::remove_file(self.path().join(name));
            }
        }
        Ok(bytes)
    }
}
