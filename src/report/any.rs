//! The report of either a job or a scan.

use serde::Serialize;

use super::job::Report;
use super::scan::ScanReport;

/// The report of a job or of a scan. Either converts into it, and its JSON is that of the report inside.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum AnyReport {
    /// That of a job.
    Job(Box<Report>),
    /// That of a scan.
    Scan(Box<ScanReport>),
}

impl From<Report> for AnyReport {
    fn from(report: Report) -> AnyReport {
        AnyReport::Job(Box::new(report))
    }
}

impl From<ScanReport> for AnyReport {
    fn from(report: ScanReport) -> AnyReport {
        AnyReport::Scan(Box::new(report))
    }
}

impl<R: Clone + Into<AnyReport>> From<&R> for AnyReport {
    fn from(report: &R) -> AnyReport {
        report.clone().into()
    }
}
