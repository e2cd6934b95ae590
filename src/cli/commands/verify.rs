//! `mexwave verify`: every entry and count of a finished job again, by another kernel.

use std::time::Instant;

use anyhow::Result;
use serde::Serialize;

use crate::cli::args::{Common, VerifyArgs};
use crate::cli::failure::Failure;
use crate::cli::{log, output};
use crate::render::units::duration;
use crate::{Mismatch, Options, Verification};

#[derive(Serialize)]
struct Summary {
    ok: bool,
    job: String,
    kernel: &'static str,
    seconds: f64,
    /// Whether the stored report now has the verdict.
    recorded: bool,
    share_checked: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    mismatch: Option<Mismatch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<serde_json::Value>,
}

pub fn run(common: &Common, args: &VerifyArgs) -> Result<()> {
    let (started, run) = (Instant::now(), common.directory(&args.job.sets())?);
    let job = args.job.resolve(&run)?.ok_or_else(|| run.has_no_job())?;
    let options =
        Options { threads: args.threads, kernel: args.kernel.map(|kernel| kernel.to_string()), ..Options::default() };
    if args.dry_run {
        let seconds = run.estimate_verifying(&job, &options, args.sample.unwrap_or(1.0))?;
        let text = format!("Checking {job} takes about {}, once its tables are loaded.", duration(seconds));
        let object = serde_json::json!({ "job": job.to_string(), "seconds": seconds });
        return if common.json { output::print_json(&object) } else { output::print(text) };
    }
    log::start()?;
    let Verification { mismatch, kernel, entries, count_shards, recorded, share_checked } = match args.sample {
        Some(share) => run.verify_sample(&job, &options, share),
        None => run.verify(&job, &options),
    }?;

    let resume = run.commands.of("resume", &job);
    let advice = mismatch.as_ref().map(|Mismatch { kind, message, .. }| match *kind {
        "report" if recorded => format!("{message}; it has been replaced"),
        "report" => format!("{message}; `{resume}` replaces it"),
        _ => format!("{message}; `{resume}` computes it again and checks the rest"),
    });
    let seconds = started.elapsed().as_secs_f64();
    if common.json {
        let error = advice.as_ref().map(|message| serde_json::json!({ "message": message }));
        let (ok, job, kernel) = (mismatch.is_none(), job.to_string(), kernel.name());
        output::print_json(&Summary { ok, job, kernel, seconds, recorded, share_checked, mismatch, error })?;
    } else if advice.is_none() && args.sample.is_some() {
        let (share, time) = (format!("{:.2}%", 100.0 * share_checked), duration(seconds));
        output::print(format_args!(
            "No fault in a random {share} of {job} ({kernel} kernel, {time}).\nThat speaks against a fault that is \
             widespread. One wrong entry would be found only with that chance, so the job is not marked as verified."
        ))?;
    } else if advice.is_none() {
        output::print(format_args!(
            "Verified {job}: {entries} table entries, {count_shards} count shards, the digests and the answers \
             ({kernel} kernel, {}).",
            duration(seconds)
        ))?;
    }
    advice.map_or(Ok(()), |advice| Err(Failure::Mismatch(advice).into()))
}
