//! Deriving the results of a job or a scan again, with another kernel.

use mexwave_games::Kernel;

use super::directory::RunDirectory;
use super::mismatch::Mismatch;
use super::options::Options;
use super::subject::Subject;
use crate::{AnyReport, Error, Result};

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
    pub confirmed: Option<AnyReport>,
    /// Those of `report.txt`, `report.json` and `report.html` that disagreed with such results. If the verdict is
    /// recorded, each has been replaced, and is kept as `NAME.damaged`.
    pub differing_reports: Vec<&'static str>,
}

impl RunDirectory {
    /// Derives every entry and count of a finished job again, or every stored heap of a scan, and records the verdict.
    ///
    /// Of the options it takes the threads and the kernel, which by default is one that did not make the values.
    pub fn verify(&self, subject: impl Into<Subject>, options: &Options) -> Result<Verification> {
        match subject.into() {
            Subject::Job(job) => self.verify_job(&job, options, None),
            Subject::Scan(game) => self.verify_scan(&game, options, 1.0),
        }
    }

    /// Derives a random `share` of the results again. A fault that it finds goes on record, but finding none does not
    /// make them verified: one wrong entry is found only with that chance.
    ///
    /// A scan is sampled in whole stretches between its snapshots. If those happen to be all of it, it is verified.
    pub fn verify_sample(&self, subject: impl Into<Subject>, options: &Options, share: f64) -> Result<Verification> {
        let is_a_share = share > 0.0 && share <= 1.0;
        if !is_a_share {
            return Err(Error::invalid("a sample's share must be above 0 and at most 1"));
        }
        match subject.into() {
            Subject::Job(job) => self.verify_job(&job, options, Some(share)),
            Subject::Scan(game) => self.verify_scan(&game, options, share),
        }
    }

    /// About how many seconds it takes to derive this share of the results again, once a job's tables are loaded.
    pub fn estimate_verifying(&self, subject: impl Into<Subject>, options: &Options, share: f64) -> Result<f64> {
        match subject.into() {
            Subject::Job(job) => self.seconds_to_verify_job(&job, options, share),
            Subject::Scan(game) => self.seconds_to_verify_scan(&game, options, share),
        }
    }
}

/// The kernel that the options ask for, or else one that did not make the values.
pub(crate) fn second_kernel(made_with: &[String], options: &Options) -> Result<Kernel> {
    if let Some(chosen) = options.chosen_kernel()? {
        return Ok(chosen);
    }
    let is_unused = |kernel: &Kernel| made_with.iter().all(|name| name != kernel.name());
    Ok(match Kernel::available().into_iter().find(is_unused) {
        Some(unused) if !made_with.is_empty() => unused,
        // Every kernel was used, or none is on record.
        _ => Kernel::other_than(""),
    })
}

pub(crate) fn stopped_verifying() -> Error {
    Error::Cancelled("stopped before everything was verified".into())
}
