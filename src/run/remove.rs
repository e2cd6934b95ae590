//! Freeing the disk space of jobs and scans.

use mexwave_coordinator::{Notice, NoticeKind};

use super::directory::{RunDirectory, lock, refuse_if_held};
use super::subject::Subject;
use crate::{Error, Result};

impl RunDirectory {
    /// About how many bytes [`RunDirectory::remove`] would free.
    pub fn removable_bytes(&self, subject: impl Into<Subject>) -> Result<u64> {
        match subject.into() {
            Subject::Job(job) => self.job_bytes(&job),
            Subject::Scan(game) => self.scan_bytes(&game),
        }
    }

    /// Forgets a job or a scan, and deletes the files that nothing else needs. Returns about how many bytes that freed.
    ///
    /// It fails while those files are in use. If it is interrupted, the same call again finishes it.
    pub fn remove(&self, subject: impl Into<Subject>) -> Result<u64> {
        let subject = subject.into();
        // Locking would make the folder, so a subject that is not there is refused first.
        self.removable_bytes(&subject)?;
        let lock = lock(&self.folder_of(&subject))?;
        let bytes = self.removable_bytes(&subject)?;
        match &subject {
            Subject::Job(job) => self.delete_job(job, &lock)?,
            Subject::Scan(game) => self.delete_scan(game)?,
        }
        self.record_removal(&subject);
        Ok(bytes)
    }

    fn record_removal(&self, subject: &Subject) {
        let message = match subject {
            Subject::Job(job) => format!("removed {job}"),
            Subject::Scan(game) => format!("removed the scan of {game}"),
        };
        self.add_to_history(subject, &Notice::new(NoticeKind::Removed, message));
    }

    /// About how many bytes [`RunDirectory::remove_all`] would free.
    pub fn all_removable_bytes(&self) -> Result<u64> {
        self.refuse_if_empty()?;
        let mut bytes = self.bytes_of_all_jobs()?;
        for game in self.scans()? {
            bytes += self.scan_bytes(&game)?;
        }
        Ok(bytes)
    }

    /// Removes every job and every scan. The keys, the history and any other files stay. Returns about how many bytes
    /// that freed.
    pub fn remove_all(&self) -> Result<u64> {
        self.refuse_if_empty()?;
        // Nothing is removed if a part of it is in use.
        let scans = self.scans()?;
        for game in &scans {
            refuse_if_held(&self.scan_folder(game))?;
        }
        let lock = lock(self.path())?;
        let jobs = self.jobs()?;
        let mut bytes = self.bytes_of_all_jobs()?;
        if !jobs.is_empty() {
            self.delete_all_jobs(&jobs, &lock)?;
        }
        for job in jobs {
            self.record_removal(&Subject::Job(job));
        }
        for game in scans {
            bytes += self.remove(Subject::Scan(game))?;
        }
        Ok(bytes)
    }

    fn refuse_if_empty(&self) -> Result<()> {
        if self.jobs()?.is_empty() && self.scans()?.is_empty() {
            return Err(Error::invalid(format!("{} has no job and no scan", self.path().display())));
        }
        Ok(())
    }
}
