//! `mexwave verify`: every entry and count of a finished job again, by another kernel.

use std::time::Instant;

use anyhow::Result;
use mexwave_games::{Job, MoveSet};
use serde::Serialize;

use crate::cli::args::{Common, VerifyArgs};
use crate::cli::failure::Failure;
use crate::cli::{log, output};
use crate::render::units::{duration, printable};
use crate::render::{answers, words};
use crate::scan::ScanName;
use crate::{Confirmed, Mismatch, Options, Verification};

#[derive(Serialize)]
struct Summary {
    ok: bool,
    job: String,
    kernel: &'static str,
    made_with: Vec<String>,
    seconds: f64,
    /// Whether the stored report now has the verdict.
    recorded: bool,
    share_checked: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    answers: Option<serde_json::Value>,
    differing_reports: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mismatch: Option<Mismatch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<serde_json::Value>,
}

enum Subject {
    Job(Job),
    Scan(MoveSet),
}

pub fn run(common: &Common, args: &VerifyArgs) -> Result<()> {
    let (started, run) = (Instant::now(), common.directory(&args.job.sets())?);
    let options =
        Options { threads: args.threads, kernel: args.kernel.map(|kernel| kernel.to_string()), ..Options::default() };
    let share = args.sample.unwrap_or(1.0);
    let subject = match args.choice.resolve(&args.job, &run)? {
        Some(game) => Subject::Scan(game),
        None => Subject::Job(args.job.resolve(&run)?.ok_or_else(|| run.has_no_job())?),
    };
    let (job, resume) = match &subject {
        Subject::Scan(game) => (ScanName(game).to_string(), run.commands.bare(&format!("resume {}", ScanName(game)))),
        Subject::Job(job) => (job.to_string(), run.commands.of("resume", job)),
    };
    if args.dry_run {
        let (seconds, proviso) = match &subject {
            Subject::Scan(game) => (run.estimate_verifying_scan(game, &options, share)?, ""),
            Subject::Job(job) => (run.estimate_verifying(job, &options, share)?, ", once its tables are loaded"),
        };
        let text = format!("Checking {job} takes about {}{proviso}.", duration(seconds));
        let object = serde_json::json!({ "job": job, "seconds": seconds });
        return if common.json { output::print_json(&object) } else { output::print(text) };
    }
    log::start()?;
    let Verification {
        mismatch,
        kernel,
        made_with,
        entries,
        count_shards,
        recorded,
        share_checked,
        confirmed,
        differing_reports,
    } = match &subject {
        Subject::Scan(game) => run.verify_scan(game, &options, share),
        Subject::Job(job) if args.sample.is_some() => run.verify_sample(job, &options, share),
        Subject::Job(job) => run.verify(job, &options),
    }?;

    let advice = mismatch.as_ref().map(|Mismatch { is_of_report, message, .. }| match is_of_report {
        true if recorded => format!("{message}; it has been replaced"),
        true => format!("{message}; `{resume}` replaces it"),
        false => format!("{message}; `{resume}` computes it again and checks the rest"),
    });
    let kernels = words::made_and_checked(&made_with, kernel.name());
    let seconds = started.elapsed().as_secs_f64();
    let difference = difference(&differing_reports, recorded);
    if common.json {
        if let Some(difference) = &difference {
            output::note(format_args!("warning: {difference}"));
        }
        let error = advice.as_ref().map(|message| serde_json::json!({ "message": message }));
        let (ok, kernel) = (mismatch.is_none(), kernel.name());
        match output::print_json(&Summary {
            ok,
            job,
            kernel,
            made_with,
            seconds,
            recorded,
            share_checked,
            answers: confirmed.as_ref().map(|confirmed| match confirmed {
                Confirmed::Job(report) => answers::job_json(report),
                Confirmed::Scan(report) => answers::scan_json(report),
            }),
            differing_reports,
            mismatch,
            error,
        }) {
            // The mismatch decides the exit status.
            Err(error) if !ok => output::note(format_args!("mexwave: {error:#}")),
            printed => printed?,
        }
    } else if let Some(confirmed) = &confirmed {
        let parts = match confirmed {
            Confirmed::Scan(_) => format!("{entries} heaps, the digest and the figures"),
            Confirmed::Job(_) => {
                format!("{entries} table entries, {count_shards} count shards, the digests and the answers")
            }
        };
        let mut lines = vec![format!("Verified {job}: {parts} ({kernel} kernel, {}).", duration(seconds))];
        lines.extend(answer_lines(confirmed));
        lines.push(kernels);
        lines.extend(difference.map(|difference| format!("WARNING: {difference}.")));
        output::print(lines.iter().map(|line| printable(line) + "\n").collect::<String>())?;
    } else if advice.is_none() {
        let (share, time) = (format!("{:.2}%", 100.0 * share_checked), duration(seconds));
        output::print(format_args!(
            "No fault in a random {share} of {job} ({kernel} kernel, {time}).\nThat speaks against a fault that is \
             widespread. One wrong entry would be found only with that chance, so the job is not marked as verified.\n\
             {kernels}"
        ))?;
    }
    advice.map_or(Ok(()), |advice| Err(Failure::Mismatch(advice).into()))
}

fn answer_lines(confirmed: &Confirmed) -> Vec<String> {
    let (groups, caveat) = match confirmed {
        Confirmed::Job(report) => (answers::of_job(report), None),
        Confirmed::Scan(report) => (answers::of_scan(report), words::unfinished_scan(report)),
    };
    let mut lines = Vec::new();
    for (heading, answers) in groups {
        lines.push(format!("  {heading}"));
        lines.extend(answers.iter().map(|answer| format!("    {}", answer.text)));
    }
    lines.extend(caveat);
    lines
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
