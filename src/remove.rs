//! Freeing the disk space of a job.

use std::collections::HashMap;
use std::fs;

use mexwave_coordinator::{Archive, Notice};
use mexwave_games::{Job, TableSpec};

use crate::{Error, Result, RunDirectory, command_line, publish};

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
            publish::unpublish(self.path());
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

    /// About how many bytes [`RunDirectory::remove_all`] would free.
    pub fn all_removable_bytes(&self) -> Result<u64> {
        let (jobs, scans) = (self.jobs()?, self.scans()?);
        if jobs.is_empty() && scans.is_empty() {
            return Err(Error::Invalid(format!("{} has no job and no scan", self.path().display())));
        }
        let of_scans: u64 = scans.iter().map(|game| self.scan_bytes(game)).sum::<Result<_>>()?;
        let sizes = self.archive.file_sizes()?;
        let tables: HashMap<_, _> = jobs.iter().flat_map(Job::tables).map(|(spec, _)| (spec.key(), spec)).collect();
        let own_files: u64 = jobs.iter().map(|job| sizes.of_job(job)).sum();
        Ok(of_scans + own_files + tables.values().map(|spec| sizes.of_table(spec)).sum::<u64>())
    }

    /// Removes every job and every scan. The keys, the history and any other files stay. Returns about how many bytes
    /// that freed.
    pub fn remove_all(&self) -> Result<u64> {
        self.all_removable_bytes()?;
        // Nothing is removed if a part of it is in use.
        self.refuse_if_held()?;
        let scans = self.scans()?;
        scans.iter().try_for_each(|game| RunDirectory::new(self.scan_folder(game)).refuse_if_held())?;
        let of_jobs: u64 = self.jobs()?.iter().map(|job| self.remove(job)).sum::<Result<_>>()?;
        Ok(of_jobs + scans.iter().map(|game| self.remove_scan(game)).sum::<Result<u64>>()?)
    }
}
