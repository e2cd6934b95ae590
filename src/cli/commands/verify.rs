//! `mexwave verify`: every entry and count of a finished job again, by another kernel.

use std::time::Instant;

use anyhow::Result;
use mexwave_text::duration;
use serde::Serialize;

use crate::cli::args::{Common, VerifyArgs};
use crate::cli::failure::Failure;
use crate::cli::{log, output};
use crate::report::{answers, words};
use crate::{AnyReport, Mismatch, MismatchKind, Options, Subject, Verification};

/// What `--json` prints.
#[derive(Serialize)]
struct Summary<'a> {
    ok: bool,
    job: String,
    kernel: &'static str,
    made_with: &'a [String],
    seconds: f64,
    /// Whether the stored report now has the verdict.
    recorded: bool,
    share_checked: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    answers: Option<serde_json::Value>,
    differing_reports: &'a [&'static str],
    #[serde(skip_serializing_if = "Option::is_none")]
    mismatch: Option<&'a Mismatch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<serde_json::Value>,
}

pub fn run(common: &Common, args: &VerifyArgs) -> Result<()> {
    let started = Instant::now();
    let run = common.directory(&args.job.sets())?;
    let options =
        Options { threads: args.threads, kernel: args.kernel.map(|kernel| kernel.to_string()), ..Options::default() };
    let subject = args.choice.subject(&args.job, &run)?;
    if args.dry_run {
        let seconds = run.estimate_verifying(&subject, &options, args.sample.unwrap_or(1.0))?;
        return print_estimate(common, &subject, seconds);
    }

    log::start()?;
    let verification = match args.sample {
        Some(share) => run.verify_sample(&subject, &options, share)?,
        None => run.verify(&subject, &options)?,
    };
    let seconds = started.elapsed().as_secs_f64();
    let resume = subject.command("resume", &run.place);
    let advice = verification.mismatch.as_ref().map(|Mismatch { kind, message, .. }| match kind {
        MismatchKind::Report if verification.recorded => format!("{message}; it has been replaced"),
        MismatchKind::Report => format!("{message}; `{resume}` replaces it"),
        _ => format!("{message}; `{resume}` computes it again and checks the rest"),
    });
    if common.json {
        match print_summary(&subject, &verification, seconds, advice.as_deref()) {
            // The mismatch decides the exit status.
            Err(error) if advice.is_some() => output::note(format_args!("mexwave: {error:#}")),
            printed => printed?,
        }
    } else if let Some(report) = &verification.confirmed {
        print_confirmation(&subject, &verification, report, seconds)?;
    } else if advice.is_none() {
        print_clean_sample(&subject, &verification, seconds)?;
    }
    advice.map_or(Ok(()), |advice| Err(Failure::Mismatch(advice).into()))
}

fn print_estimate(common: &Common, subject: &Subject, seconds: f64) -> Result<()> {
    if common.json {
        return output::print_json(&serde_json::json!({ "job": subject.to_string(), "seconds": seconds }));
    }
    let proviso = if matches!(subject, Subject::Job(_)) { ", once its tables are loaded" } else { "" };
    output::print(format_args!("Checking {subject} takes about {}{proviso}.", duration(seconds)))
}

fn print_summary(subject: &Subject, verification: &Verification, seconds: f64, advice: Option<&str>) -> Result<()> {
    if let Some(difference) = difference(&verification.differing_reports, verification.recorded) {
        output::note(format_args!("warning: {difference}"));
    }
    output::print_json(&Summary {
        ok: verification.mismatch.is_none(),
        job: subject.to_string(),
        kernel: verification.kernel.name(),
        made_with: &verification.made_with,
        seconds,
        recorded: verification.recorded,
        share_checked: verification.share_checked,
        answers: verification.confirmed.as_ref().map(answers::as_json),
        differing_reports: &verification.differing_reports,
        mismatch: verification.mismatch.as_ref(),
        error: advice.map(|message| serde_json::json!({ "message": message })),
    })
}

fn print_confirmation(subject: &Subject, verification: &Verification, report: &AnyReport, seconds: f64) -> Result<()> {
    let Verification { entries, count_shards, kernel, made_with, .. } = verification;
    let parts = match report {
        AnyReport::Job(_) => {
            format!("{entries} table entries, {count_shards} count shards, the digests and the answers")
        }
        AnyReport::Scan(_) => format!("{entries} heaps, the digest and the figures"),
    };
    let mut lines = vec![format!("Verified {subject}: {parts} ({kernel} kernel, {}).", duration(seconds))];
    for group in answers::in_words(report) {
        lines.push(format!("  {}", group.heading));
        lines.extend(group.answers.iter().map(|answer| format!("    {}", answer.text)));
    }
    if let AnyReport::Scan(report) = report {
        lines.extend(words::unfinished_scan(report));
    }
    lines.push(words::made_and_checked(made_with, kernel.name()));
    if let Some(difference) = difference(&verification.differing_reports, verification.recorded) {
        lines.push(format!("WARNING: {difference}."));
    }
    output::print_lines(lines)
}

fn print_clean_sample(subject: &Subject, verification: &Verification, seconds: f64) -> Result<()> {
    let kernel = verification.kernel;
    let percent = 100.0 * verification.share_checked;
    output::print_lines([
        format!("No fault in a random {percent:.2}% of {subject} ({kernel} kernel, {}).", duration(seconds)),
        "That speaks against a fault that is widespread. One wrong entry would be found only with that chance, so the \
         job is not marked as verified."
            .to_owned(),
        words::made_and_checked(&verification.made_with, kernel.name()),
    ])
}

/// Says which published reports disagreed with the verified results, if any did.
fn difference(files: &[&str], are_replaced: bool) -> Option<String> {
    let (verb, names) = match files {
        [] => return None,
        [name] => ("has", format!("{name}.damaged")),
        _ => ("have", "NAME.damaged".to_owned()),
    };
    let remedy = if are_replaced {
        format!("{verb} been replaced and kept as {names}")
    } else {
        "could not be replaced".to_owned()
    };
    Some(format!("the published {} differed from the verified results, and {remedy}", files.join(" and ")))
}
