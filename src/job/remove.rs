//! The files of a job, and deleting those that no other job needs.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;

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
        self.delete_unused_set_files(job)
    }

    /// Deletes the files of a removed job's long move sets, unless another job has the same set.
    fn delete_unused_set_files(&self, job: &Job) -> Result<()> {
        let kept: Vec<_> = self.jobs()?.iter().flat_map(Job::tables).map(|(spec, _)| spec.moves).collect();
        for (spec, _) in job.tables() {
            if !kept.contains(&spec.moves)
                && let Some(name) = file_of(&spec.moves)
            {
                let path = self.path().join(name);
                // An earlier release did not write it. The job is gone by now, so a failure is only a warning.
                if let Err(cause) = fs::remove_file(&path)
                    && cause.kind() != ErrorKind::NotFound
                {
                    self.context.warn(format!("cannot remove {}: {cause}", path.display()));
                }
            }
        }
        Ok(())
    }
}
