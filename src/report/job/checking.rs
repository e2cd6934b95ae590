//! How far a result has been checked.

use serde::{Deserialize, Serialize};

use mexwave_coordinator::Outcome;

/// The checks that a job has had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Checking {
    /// The strongest of the checks below, unless one failed.
    pub level: Level,
    /// How many entries and blocks of counts the reference code confirmed.
    pub spot_checks: u64,
    /// Whether a second computation confirmed every entry and count during the run.
    pub double_checked: bool,
    /// The kernels that made the values. Release 0.1.1 stored none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub made_with: Vec<String>,
    /// What `mexwave verify` found, if it was run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<Confirmation>,
    /// The files of the job's tables that are gone or cut short, as of when the report was read. Without them, the
    /// results can no longer be verified.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_files: Vec<String>,
}

/// The strongest check that a job has passed, unless one failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Level {
    /// `verify` found a fault.
    Refuted,
    /// The reference code confirmed a sample.
    SpotChecked,
    /// A second computation confirmed everything during the run.
    DoubleChecked,
    /// `verify` derived everything again.
    Verified,
}

/// What `mexwave verify` found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confirmation {
    /// The kernel that it used.
    pub kernel: String,
    /// The first fault, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<String>,
}

impl Level {
    /// As JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Level::Refuted => "refuted",
            Level::SpotChecked => "spot-checked",
            Level::DoubleChecked => "double-checked",
            Level::Verified => "verified",
        }
    }
}

impl Checking {
    pub(super) fn new(outcome: &Outcome) -> Checking {
        let level = if outcome.double_checked { Level::DoubleChecked } else { Level::SpotChecked };
        Checking {
            level,
            spot_checks: outcome.spot_checks,
            double_checked: outcome.double_checked,
            made_with: outcome.kernels.iter().cloned().collect(),
            verify: None,
            missing_files: Vec::new(),
        }
    }

    /// Records that `verify` used this kernel, and the first fault that it found, in words.
    pub fn record(&mut self, kernel: String, mismatch: Option<String>) {
        self.level = if mismatch.is_some() { Level::Refuted } else { Level::Verified };
        self.verify = Some(Confirmation { kernel, mismatch });
    }

    /// Keeps an earlier confirmation of the same results. A fault has been dealt with by the run since.
    pub(crate) fn inherit(&mut self, earlier: Checking) {
        if let Some(verdict) = earlier.verify.filter(|verdict| verdict.mismatch.is_none()) {
            self.record(verdict.kernel, None);
        }
    }
}
