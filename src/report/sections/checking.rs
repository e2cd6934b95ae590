//! What a report says of how far it can be trusted.

use crate::report::document::{Badge, Section};
use crate::report::job::{Confirmation, Level, Report};
use crate::report::scan::ScanReport;
use crate::report::{terms, words};

pub fn badge(level: Level) -> Badge {
    Badge { text: level.name(), is_alarm: level == Level::Refuted }
}

fn section(level: Level, spot_checks: String) -> Section {
    let mut section = Section::new("checking", format!("Checking: {}", level.name()));
    section.line(spot_checks);
    section.term(terms::SPOT_CHECK);
    section
}

/// Which checks were run and what they found. It suggests `verify` if there were only spot checks.
pub fn of_job(report: &Report) -> Section {
    let checking = &report.checking;
    let mut section =
        section(checking.level, format!("Spot checks against the reference code: {}.", checking.spot_checks));
    if checking.spot_checks == 0 {
        section.line("A job makes spot checks only of what it computes, and not of what it finds stored.");
    }
    if checking.double_checked {
        section.line("A second, different computation confirmed every table entry and count.");
    }
    match &checking.verify {
        Some(Confirmation { kernel, mismatch: None }) => {
            section.line(format!("`mexwave verify` derived every entry and count again, with the {kernel} kernel."));
            section.line(words::made_and_checked(&checking.made_with, kernel));
        }
        None if !checking.double_checked && checking.missing_files.is_empty() => {
            let verify = report.run.command_to("verify");
            section.line(format!("Spot checks can miss a wrong value; `{verify}` checks them all."));
            if report.run.had_remote_workers() {
                let double_check = report.run.command_to("coordinator --double-check");
                section.line(format!("`{double_check}`, listening as before, does that on the workers."));
            }
        }
        _ => {}
    }
    if let Some(warning) = job_warning(report) {
        section.line(warning);
    }
    section
}

pub fn of_scan(report: &ScanReport) -> Section {
    let checking = &report.checking;
    let mut section =
        section(checking.level, format!("Spot checks of single heaps, along the way: {}.", checking.spot_checks));
    match &checking.verified_with {
        Some(kernel) => {
            section.line("`mexwave verify` derived every heap again.");
            section.line(words::made_and_checked(&report.run.kernels, kernel));
        }
        None => {
            let verify = format!("mexwave verify {}", report.job);
            section.line(format!("Spot checks can miss a wrong value; `{verify}` derives every heap again."));
        }
    }
    section
}

/// The warning to show before the answers, if `verify` found a mismatch or can no longer be run.
pub fn job_warning(report: &Report) -> Option<String> {
    let resume = report.run.command_to("resume");
    match report.checking.verify.as_ref().and_then(|verdict| verdict.mismatch.as_ref()) {
        Some(mismatch) => Some(format!("Do not trust these results: {mismatch}. `{resume}` repairs them.")),
        None => unverifiable(&report.checking.missing_files, &resume),
    }
}

/// The warning to show before the answers of a scan, if it has not reached its last heap or can no longer be verified.
pub fn scan_warning(report: &ScanReport) -> Option<String> {
    let resume = format!("mexwave resume {}", report.job);
    unverifiable(&report.checking.missing_files, &resume).or_else(|| words::unfinished_scan(report))
}

fn unverifiable(missing_files: &[String], resume: &str) -> Option<String> {
    let verb = match missing_files {
        [] => return None,
        [_] => "is",
        _ => "are",
    };
    let files = missing_files.join(" and ");
    Some(format!(
        "These results can no longer be verified, since {files} {verb} missing or cut short. `{resume}` computes what \
         is lost."
    ))
}
