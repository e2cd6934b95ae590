//! The results of a scan, as data.

use mexwave_games::Period;
use mexwave_games::figures::ScanFigures;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::job::Level;

/// The results of a scan. Its JSON is a public format: keys may be added, but never renamed or removed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScanReport {
    /// The options that name the scan.
    pub job: String,
    /// The figures of the heaps that are proved.
    #[serde(flatten)]
    pub figures: ScanFigures,
    /// The period of the nim-values, if those heaps prove one.
    #[serde(flatten, serialize_with = "period_or_nulls")]
    pub period: Option<Period>,
    /// The last heap that the scan was given, if it has not come that far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished_to: Option<u64>,
    /// How far the results have been checked.
    pub checking: ScanChecking,
    /// How they were computed.
    pub run: ScanRun,
}

/// How far the results of a scan have been checked.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScanChecking {
    /// Spot-checked, or verified.
    pub level: Level,
    /// How many heaps the portable kernel derived again during the scan.
    pub spot_checks: u64,
    /// The kernel with which `verify` derived all heaps again, if it has.
    pub verified_with: Option<String>,
    /// The file of the last snapshot's values, if it is gone or cut short. The results can then no longer be verified.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_files: Vec<String>,
}

/// How a scan was computed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScanRun {
    /// The time spent, over all resumptions.
    pub seconds: f64,
    /// The kernels that made the values.
    pub kernels: Vec<String>,
    /// The release of mexwave that made the report.
    pub version: String,
    /// What computes the same results in a new directory.
    pub command: String,
}

/// Both keys of a period, which are null if there is none.
pub(crate) fn period_or_nulls<S: Serializer>(period: &Option<Period>, to: S) -> Result<S::Ok, S::Error> {
    let mut map = to.serialize_map(Some(2))?;
    map.serialize_entry("period", &period.map(|found| found.period.to_string()))?;
    map.serialize_entry("preperiod", &period.map(|found| found.preperiod.to_string()))?;
    map.end()
}
