//! The files of a job, and deleting those that no other job needs.

use std::collections::HashMap;

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::Archive;
use mexwave_games::Job;

use crate::remedy::{file_of, reason};
use crate::run::publish::published_subject;
use crate::{Error, Result, RunDirectory};

impl RunDirectory {
    /// About how many bytes deleting a job would free.
    pub(crate) fn job_bytes(&self, job: &Job) -> Result<u64> {
        if !self.jobs()?.contains(job) {
            return Err(Error::Invalid(reason![format!("{} has no job ", self.path().display()), job]));
        }
        Ok(self.archive.removable_bytes(job)?)
    }

    pub(crate) fn bytes_of_all_jobs(&self) -> Result<u64> {
        let jobs = self.jobs()?;
        let sizes = self.archive.file_sizes()?;
        let specs: HashMap<_, _> = jobs.iter().flat_map(Job::tables).map(|(spec, _)| (spec.key(), spec)).collect();
        let tables: u64 = specs.values().map(|spec| sizes.of_table(spec)).sum();
        let own_files: u64 = jobs.iter().map(|job| sizes.of_job(job)).sum();
        Ok(tables + own_files)
    }

    pub(crate) fn delete_job(&self, job: &Job, lock: &DirectoryLock) -> Result<()> {
        if published_subject(self.path()) == Some(job.to_string()) {
            self.unpublish(self.path());
        }
        Archive::in_locked_directory(self.path(), lock).remove(job)?;
        self.delete_set_files(std::slice::from_ref(job), &self.jobs()?);
        Ok(())
    }

    /// Deletes all the `jobs` that the directory has.
    pub(crate) fn delete_all_jobs(&self, jobs: &[Job], lock: &DirectoryLock) -> Result<()> {
        if published_subject(self.path()).is_some_and(|shown| jobs.iter().any(|job| job.to_string() == shown)) {
            self.unpublish(self.path());
        }
        Archive::in_locked_directory(self.path(), lock).remove_all()?;
        self.delete_set_files(jobs, &[]);
        Ok(())
    }

    /// Deletes the files of the long move sets that only `removed` jobs have. An earlier release did not write them.
    fn delete_set_files(&self, removed: &[Job], kept: &[Job]) {
        let kept: Vec<_> = kept.iter().flat_map(Job::tables).map(|(spec, _)| spec.moves).collect();
        for (spec, _) in removed.iter().flat_map(Job::tables) {
            if !kept.contains(&spec.moves)
                && let Some(name) = file_of(&spec.moves)
            {
                self.remove_or_warn(&self.path().join(name));
            }
        }
    }
}
