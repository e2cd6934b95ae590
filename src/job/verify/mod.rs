//! Deriving every entry and count of a finished job again, and putting the verdict on record.

mod checks;
mod sampler;

use mexwave_checkpoint::StoredTable;
use mexwave_coordinator::{Notice, NoticeKind, Outcome, Refutation};
use mexwave_games::{Job, Table};
use mexwave_text::NoteLevel;

use super::estimate::core_seconds;
use crate::remedy::to_reproduce;
use crate::run::publish::{differing_files, publish, set_aside};
use crate::run::{Seal, lock, second_kernel, stopped_verifying};
use crate::{Error, Mismatch, MismatchKind, Options, Report, Result, RunDirectory, Verification};
use checks::Checks;
use sampler::Sampler;

fn kernels_of(outcome: &Outcome) -> Vec<String> {
    outcome.kernels.iter().cloned().collect()
}

/// What a mismatch puts on record as wrong.
fn refutation_for(mismatch: &Mismatch, job: &Job) -> Refutation {
    mismatch.refutation.clone().unwrap_or(Refutation::Outcome { job: job.id() })
}

/// What verifying has to store.
struct Verdict<'a> {
    job: &'a Job,
    /// The outcome that was checked.
    outcome: &'a Outcome,
    /// The report, made anew, with the verdict in it.
    report: &'a Report,
    /// The fault that a run must repair, if any.
    refutation: Option<Refutation>,
    differing_reports: &'a [&'static str],
}

impl RunDirectory {
    pub(crate) fn seconds_to_verify_job(&self, job: &Job, options: &Options, share: f64) -> Result<f64> {
        let kernel = second_kernel(&kernels_of(&self.outcome(job)?), options)?;
        Ok(share * core_seconds(job, kernel)? / f64::from(options.thread_count().max(1)))
    }

    /// Checks all of a job, or a `sample` with this share.
    pub(crate) fn verify_job(&self, job: &Job, options: &Options, sample: Option<f64>) -> Result<Verification> {
        // A sample that missed a known fault would seem to clear the job.
        if sample.is_some() && self.archive.is_refuted(job).map_err(self.in_job(job))? {
            return Err(self.refuted(job));
        }
        let outcome = self.outcome(job)?;
        let stored: Option<Report> = self.archive.report(job).map_err(self.in_job(job))?;
        let seal = Seal::of(&(&outcome, &stored));
        let tables = self.load_tables(job)?;
        let made_with = kernels_of(&outcome);
        let kernel = second_kernel(&made_with, options)?;
        // A faulty kernel would refute right results, which would then be computed again.
        mexwave_worker::self_test(kernel)?;
        if outcome.kernels.contains(kernel.name()) {
            let message = format!("The run also used the {kernel} kernel; where it did, only the boundaries differ.");
            self.context.log(NoteLevel::Info, message);
        }

        let sampler = Sampler::new(&self.context, options.thread_count(), sample);
        let mut mismatch =
            Checks { job, outcome: &outcome, tables: &tables, kernel, sampler: &sampler }.first_mismatch()?;
        if self.context.is_cancelled() {
            return Err(stopped_verifying());
        }
        // This also inspects the tables, so that a bit which has flipped here refutes nothing.
        let mut report = Report::of_outcome(job, &outcome, &tables, to_reproduce(job))?;
        seal.inspect(&(&outcome, &stored))?;
        report.checking.record(kernel.name().to_owned(), mismatch.as_ref().map(|found| found.message.clone()));
        let refutation = mismatch.as_ref().map(|found| refutation_for(found, job));
        if mismatch.is_none() && stored.as_ref().is_some_and(|stored| !stored.agrees_with(&report)) {
            let message = "the tables and counts are right, but the stored report differed from them";
            mismatch = Some(Mismatch::new(MismatchKind::Report, message));
        }
        let is_confirmed = mismatch.is_none() && sample.is_none();
        let mut differing_reports = Vec::new();
        if is_confirmed && self.is_published(job)? {
            differing_reports = differing_files(stored.as_ref().unwrap_or(&report), self.path())?;
        }

        let mut recorded = false;
        // A sample must not store a report that says "verified".
        if sample.is_none() || refutation.is_some() {
            let verdict =
                Verdict { job, outcome: &outcome, report: &report, refutation, differing_reports: &differing_reports };
            match self.record(verdict) {
                Ok(()) => recorded = true,
                Err(error) => self.context.warn(format!("The report was not updated: {error}")),
            }
        }
        if let Some(found) = &mismatch {
            if !recorded {
                self.leave_refutation(job, &refutation_for(found, job));
            }
            self.add_to_history(&job.into(), &Notice::new(NoticeKind::Refuted, &found.message));
        } else if recorded {
            let message = format!("the {kernel} kernel confirmed every entry and count");
            self.add_to_history(&job.into(), &Notice::new(NoticeKind::Verified, message));
        }
        Ok(Verification {
            mismatch,
            kernel,
            made_with,
            entries: tables.iter().map(Table::len).sum(),
            count_shards: outcome.flip.as_ref().map_or(0, |flip| flip.shards.len()),
            recorded,
            share_checked: sampler.share_chosen(),
            confirmed: is_confirmed.then(|| report.into()),
            differing_reports,
        })
    }

    fn load_tables(&self, job: &Job) -> Result<Vec<Table>> {
        let mut tables = Vec::new();
        for (spec, len) in job.tables() {
            // Past the archive, which would refuse a table that has been refuted before.
            let stored = StoredTable::open(&**self.archive.storage(), &spec).map_err(self.in_job(job))?;
            match stored.map(|stored| stored.load(len)).transpose().map_err(self.in_job(job))? {
                Some(table) if table.len() == len => tables.push(table),
                _ => return Err(self.needs_resume(format!("the stored table of {spec} is incomplete"), job)),
            }
        }
        Ok(tables)
    }

    /// Stores a verdict, unless a run has the directory or has changed the job's outcome meanwhile.
    fn record(&self, verdict: Verdict) -> Result<()> {
        let Verdict { job, outcome, report, refutation, differing_reports } = verdict;
        let _lock = lock(self.path())?;
        if self.archive.outcome(job)?.as_ref() != Some(outcome) {
            return Err(Error::Busy("the job was run again meanwhile".into()));
        }
        self.archive.save_refutation(job, refutation)?;
        self.archive.save_report(job, report)?;
        if self.is_published(job)? {
            set_aside(self.path(), differing_reports)?;
            return publish(report, self.path());
        }
        // The files may show another job that rests on the same entries.
        self.unpublish_if_withdrawn();
        Ok(())
    }

    /// Lets readers know of a fault without the directory's lock.
    fn leave_refutation(&self, job: &Job, refutation: &Refutation) {
        match self.archive.leave_refutation(job, refutation) {
            Ok(()) => self.unpublish_if_withdrawn(),
            Err(error) => {
                self.context.warn(format!("The fault is not on record, so readers will not know of it: {error}"));
            }
        }
    }
}
