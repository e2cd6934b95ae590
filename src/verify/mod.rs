//! Deriving every entry and count of a finished job again, with another kernel.

mod checks;
mod pool;

use mexwave_checkpoint::StoredTable;
use mexwave_coordinator::{Notice, Outcome, Refutation};
use mexwave_games::{Job, Kernel, Table};
use mexwave_proto::Level;

use crate::estimate::core_seconds;
use crate::publish::{self, Publication};
use crate::seal::Seal;
use crate::{Error, Options, Report, Result, RunDirectory, ScanReport, command_line};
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
    /// The kernels that made the values. Release 0.1.0 did not record them.
    pub made_with: Vec<String>,
    /// How many table entries the job has, or how many heaps the scan has.
    pub entries: u64,
    /// How many count shards it has.
    pub count_shards: usize,
    /// Whether the stored report now has the verdict.
    pub recorded: bool,
    /// The share of the work that was to be done again: 1, unless only a sample was checked.
    pub share_checked: f64,
    /// The results, if all of them were derived again and found right.
    pub confirmed: Option<Confirmed>,
    /// Those of `report.txt`, `report.json` and `report.html` that disagreed with such results. If the verdict is
    /// recorded, each has been replaced, and is kept as `NAME.damaged`.
    pub differing_reports: Vec<&'static str>,
}

/// Results that a [`Verification`] has found right.
#[derive(Clone, Debug)]
pub enum Confirmed {
    /// Those of a job.
    Job(Box<Report>),
    /// Those of a scan.
    Scan(Box<ScanReport>),
}

fn kernels_of(outcome: &Outcome) -> Vec<String> {
    outcome.kernels.iter().cloned().collect()
}

/// Fails unless a sample can have this share.
pub(crate) fn check_share(share: f64) -> Result<()> {
    if share > 0.0 && share <= 1.0 {
        Ok(())
    } else {
        Err(Error::invalid("a sample's share must be above 0 and at most 1"))
    }
}

/// The kernel that the options ask for, or else one that did not make the values.
pub(crate) fn second_kernel(made_with: &[String], options: &Options) -> Result<Kernel> {
    let unused = Kernel::available().into_iter().find(|kernel| made_with.iter().all(|name| name != kernel.name()));
    let kernel = options.chosen_kernel()?.or(unused.filter(|_| !made_with.is_empty()));
    Ok(kernel.unwrap_or_else(|| Kernel::other_than("")))
}

impl RunDirectory {
    /// Derives every entry and count of a finished job again, and records the verdict.
    ///
    /// Of the options it takes the threads and the kernel, which by default is one that the run did not use.
    pub fn verify(&self, job: &Job, options: &Options) -> Result<Verification> {
        self.check(job, options, None)
    }

    /// Derives a random `share` of a job's entries and counts again. A fault that it finds goes on record, but finding
    /// none does not make the job verified: one wrong entry is found only with that chance.
    pub fn verify_sample(&self, job: &Job, options: &Options, share: f64) -> Result<Verification> {
        check_share(share)?;
        if self.archive.is_refuted(job).map_err(self.in_job(job))? {
            return Err(Error::Refuted(format!("{job}: {}", self.refutation_of(job))));
        }
        self.check(job, options, Some(share))
    }

    /// About how many seconds it takes to derive this share of a finished job again, once its tables are loaded.
    pub fn estimate_verifying(&self, job: &Job, options: &Options, share: f64) -> Result<f64> {
        let kernel = second_kernel(&kernels_of(&self.outcome(job)?), options)?;
        Ok(share * core_seconds(job, kernel)? / f64::from(options.thread_count().max(1)))
    }

    fn check(&self, job: &Job, options: &Options, sample: Option<f64>) -> Result<Verification> {
        let outcome = self.outcome(job)?;
        let stored: Option<Report> = self.archive.report(job).map_err(self.in_job(job))?;
        let seal = Seal::of(&(&outcome, &stored));
        let tables = self.load_tables(job)?;
        let made_with = kernels_of(&outcome);
        let kernel = second_kernel(&made_with, options)?;
        // A faulty kernel would refute right results, which would then be computed again.
        mexwave_worker::self_test(kernel).map_err(|error| Error::Worker(Box::new(error)))?;
        if outcome.kernels.contains(kernel.name()) {
            self.log(
                Level::Info,
                format!("The run also used the {kernel} kernel; where it did, only the boundaries differ."),
            );
        }

        let pool =
            Pool { threads: options.thread_count().max(1) as usize, run: self, sample, work: Default::default() };
        let mut mismatch = checks::first_mismatch(job, &outcome, &tables, kernel, &pool);
        if self.is_cancelled() {
            return Err(Error::Cancelled("stopped before everything was verified".to_owned()));
        }
        // This also inspects the tables, so that a bit which has flipped here refutes nothing.
        let mut report = Report::new(job, &outcome, &tables, command_line::to_reproduce(job))?;
        seal.inspect(&(&outcome, &stored))?;
        report.checking.record(kernel.name().to_owned(), mismatch.as_ref().map(|mismatch| mismatch.message.clone()));
        if mismatch.is_none() && stored.as_ref().is_some_and(|stored| !stored.agrees_with(&report)) {
            mismatch = Some(Mismatch::of_report());
        }
        let is_confirmed = mismatch.is_none() && sample.is_none();
        let mut differing_reports = Vec::new();
        if is_confirmed && self.is_published(job)? {
            differing_reports = Publication::of_job(stored.as_ref().unwrap_or(&report)).differing_files(self.path())?;
        }
        let verdict = match &mismatch {
            Some(found) => Notice::warning("refuted", found.message.clone()),
            None => Notice::new("verified", format!("the {kernel} kernel confirmed every entry and count")),
        };
        let refutation =
            mismatch.as_ref().map(|found| found.refutation.clone().unwrap_or(Refutation::Outcome { job: job.id() }));
        // A wrong report is repaired by storing the new one.
        let left_to_repair = refutation.clone().filter(|_| mismatch.as_ref().is_some_and(|found| !found.is_of_report));
        // A sample must not store a report that says "verified".
        let recorded = (sample.is_none() || left_to_repair.is_some()) && {
            let recorded = self.record(&report, left_to_repair, job, &outcome, &differing_reports);
            recorded.inspect_err(|error| self.warn(format!("The report was not updated: {error}"))).is_ok()
        };
        if let Some(refutation) = refutation.filter(|_| !recorded) {
            match self.archive.leave_refutation(job, &refutation) {
                Ok(()) => self.unpublish_if_withdrawn(),
                Err(error) => self.warn(format!("The fault is not on record, so readers will not know of it: {error}")),
            }
        }
        if recorded || mismatch.is_some() {
            self.add_to_history(job, &verdict);
        }
        let count_shards = outcome.flip.as_ref().map_or(0, |flip| flip.shards.len());
        let ((chosen, all), entries) = (pool.work.get(), tables.iter().map(Table::len).sum());
        let share_checked = if sample.is_some() && all > 0.0 { chosen / all } else { 1.0 };
        let confirmed = is_confirmed.then(|| Confirmed::Job(Box::new(report)));
        Ok(Verification {
            mismatch,
            kernel,
            made_with,
            entries,
            count_shards,
            recorded,
            share_checked,
            confirmed,
            differing_reports,
        })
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
    fn record(
        &self,
        report: &Report,
        refutation: Option<Refutation>,
        job: &Job,
        outcome: &Outcome,
        differing_reports: &[&str],
    ) -> Result<()> {
        let _lock = self.lock()?;
        if self.archive.outcome(job)?.as_ref() != Some(outcome) {
            return Err(Error::invalid("the job was run again meanwhile"));
        }
        self.archive.save_refutation(job, refutation)?;
        self.archive.save_report(job, report)?;
        if self.is_published(job)? {
            publish::set_aside(self.path(), differing_reports)?;
            return Publication::of_job(report).write(self.path());
        }
        // The files may show another job that rests on the same entries.
        self.unpublish_if_withdrawn();
        Ok(())
    }
}
