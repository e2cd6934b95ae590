//! What a directory says of its jobs and scans: how far each has come, and its report.

use std::collections::HashSet;

use mexwave_games::Job;
use mexwave_proto::{State, Status};
use serde::Serialize;

use super::directory::RunDirectory;
use super::subject::Subject;
use crate::{AnyReport, Result};

/// All that a directory holds.
#[derive(Default, Serialize)]
pub(crate) struct Inventory {
    /// The latest comes last.
    pub jobs: Vec<Brief>,
    pub tables: Vec<TableSize>,
    pub scans: Vec<Brief>,
}

/// One job or scan of an [`Inventory`].
#[derive(Serialize)]
pub(crate) struct Brief {
    pub job: String,
    pub state: State,
    pub progress: f64,
    /// Its own files and its tables, which other jobs may share.
    pub disk_bytes: u64,
}

/// One table of an [`Inventory`].
#[derive(Serialize)]
pub(crate) struct TableSize {
    pub table: String,
    pub disk_bytes: u64,
}

impl Brief {
    fn new(status: &Status, disk_bytes: u64) -> Brief {
        Brief { job: status.job.clone(), state: status.state, progress: status.progress, disk_bytes }
    }
}

impl RunDirectory {
    /// How far a job or a scan has come, as of its last checkpoint or, while a job runs, of a second ago. A scan has one
    /// phase, whose entries are its heaps.
    pub fn status(&self, subject: impl Into<Subject>) -> Result<Status> {
        match subject.into() {
            Subject::Job(job) => self.job_status(&job),
            Subject::Scan(game) => self.scan_status(&game),
        }
    }

    /// The report of a job or a scan. [`RunDirectory::report`] and [`RunDirectory::scan_report`] give each as its own type.
    pub fn report_of(&self, subject: impl Into<Subject>) -> Result<AnyReport> {
        Ok(match subject.into() {
            Subject::Job(job) => self.report(&job)?.into(),
            Subject::Scan(game) => self.scan_report(&game)?.into(),
        })
    }

    /// The status of one subject, and all that the directory holds. Each lock is looked at once, since that can take seconds.
    pub(crate) fn overview(&self, subject: &Subject) -> Result<(Status, Inventory)> {
        let mut inventory = Inventory::default();
        let mut own_status = None;
        let jobs = self.jobs()?;
        let sizes = self.archive.file_sizes()?;
        for (job, status) in jobs.iter().zip(self.statuses(&jobs)?) {
            let tables: u64 = job.tables().iter().map(|(spec, _)| sizes.of_table(spec)).sum();
            inventory.jobs.push(Brief::new(&status, sizes.of_job(job) + tables));
            if matches!(subject, Subject::Job(asked) if asked == job) {
                own_status = Some(status);
            }
        }
        let mut listed = HashSet::new();
        for (spec, _) in jobs.iter().flat_map(Job::tables) {
            if listed.insert(spec.key()) {
                inventory.tables.push(TableSize { table: spec.to_string(), disk_bytes: sizes.of_table(&spec) });
            }
        }
        for scan in self.scans()?.into_iter().map(Subject::Scan) {
            let status = self.status(&scan)?;
            inventory.scans.push(Brief::new(&status, self.removable_bytes(&scan)?));
            if scan == *subject {
                own_status = Some(status);
            }
        }
        // For a subject that is not here, this says how to run it.
        let status = own_status.map_or_else(|| self.status(subject), Ok)?;
        Ok((status, inventory))
    }
}
