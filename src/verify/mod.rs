//! Deriving every entry and count of a finished job again, with another kernel.

mod checks;
mod pool;

use mexwave_checkpoint::StoredTable;
use mexwave_coordinator::{Outcome, Refutation};
use mexwave_games::{Job, Kernel, Table};

use crate::{Error, Options, Report, Result, RunDirectory, command_line};
pub use checks::Mismatch;
use pool::Pool;

/// What [`RunDirectory::verify`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The first fault, if there is one.
    pub mismatch: Option<Mismatch>,
    /// The kernel that gave the second opinion.
    pub kernel: Kernel,
    /// How many table entries the job has.
    pub entries: u64,
    /// How many count shards it has.
    pub count_shards: usize,
    /// Whether the stored report now has the verdict.
    pub recorded: bool,
}

impl RunDirectory {
    /// Derives every entry and count of a finished job again, and records the verdict.
    ///
    /// Of the options it takes the threads and the kernel, which by default is one that the run did not use.
    pub fn verify(&self, job: &Job, options: &Options) -> Result<Verification> {
        let outcome = self.outcome(job)?;
        let stored: Option<Report> = self.archive.report(job).map_err(self.in_job(job))?;
        let tables = self.load_tables(job)?;
        let unused = Kernel::available().into_iter().find(|kernel| !outcome.kernels.contains(kernel.name()));
        let kernel = options.chosen_kernel()?.or(unused.filter(|_| !outcome.kernels.is_empty()));
        let kernel = kernel.unwrap_or_else(|| Kernel::other_than(""));
        if outcome.kernels.contains(kernel.name()) {
            self.note(format!("The run also used the {kernel} kernel; where it did, only the boundaries differ."));
        }

        let pool = Pool { threads: options.thread_count().max(1) as usize, run: self };
        let mut mismatch = checks::first_mismatch(job, &outcome, &tables, kernel, &pool);
        if self.is_cancelled() {
            return Err(Error::Cancelled("stopped before everything was verified".to_owned()));
        }
        let mut report = Report::new(job, &outcome, &tables, command_line::to_reproduce(job))?;
        report.checking.record(kernel.name().to_owned(), mismatch.as_ref().map(|mismatch| mismatch.message.clone()));
        if mismatch.is_none() && stored.is_some_and(|stored| !stored.agrees_with(&report)) {
            let message = "the tables and counts are right, but the stored report differed from them";
            mismatch = Some(Mismatch::new("report", message.to_owned()));
        }
        let refutation =
            mismatch.as_ref().map(|found| found.refutation.clone().unwrap_or(Refutation::Outcome { job: job.id() }));
        // A wrong report is repaired by storing the new one.
        let left_to_repair =
            refutation.clone().filter(|_| mismatch.as_ref().is_some_and(|found| found.kind != "report"));
        let recorded = self.record(&report, left_to_repair, job, &outcome);
        let recorded = recorded.inspect_err(|error| self.note(format!("The report was not updated: {error}"))).is_ok();
        if let Some(refutation) = refutation.filter(|_| !recorded) {
            match self.archive.leave_refutation(job, &refutation) {
                Ok(()) => self.unpublish_if_withdrawn(),
                Err(error) => self.note(format!("The fault is not on record, so readers will not know of it: {error}")),
            }
        }
        let count_shards = outcome.flip.as_ref().map_or(0, |flip| flip.shards.len());
        Ok(Verification { mismatch, kernel, entries: tables.iter().map(Table::len).sum(), count_shards, recorded })
    }

    fn load_tables(&self, job: &Job) -> Result<Vec<Table>> {
        let load = |(spec, len)| {
            // Past the archive, which would refuse a table that has been refuted before.
            let table = StoredTable::open(&**self.archive.storage(), &spec)
                .and_then(|stored| stored.map(|stored| stored.load(len)).transpose());
            let short = || self.needs_resume(&format!("the stored table of {spec} is incomplete"), job);
            table.map_err(self.in_job(job))?.filter(|table| table.len() == len).ok_or_else(short)
        };
        job.tables().into_iter().map(load).collect()
    }

    /// Stores the report with its verdict, unless a run has the directory or has changed the job's outcome meanwhile.
    fn record(&self, report: &Report, refutation: Option<Refutation>, job: &Job, outcome: &Outcome) -> Result<()> {
        let _lock = self.lock()?;
        if self.archive.outcome(job)?.as_ref() != Some(outcome) {
            return Err(Error::invalid("the job was run again meanwhile"));
        }
        self.archive.save_refutation(job, refutation)?;
        self.archive.save_report(job, report)?;
        if self.published_job().as_ref() == Some(&report.job) { self.publish(report) } else { Ok(()) }
    }
}
