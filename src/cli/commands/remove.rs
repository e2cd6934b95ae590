//! `mexwave remove`: forgetting a job, and freeing what only it needs.

use anyhow::Result;
use serde_json::json;

use crate::Error;
use crate::Subject;
use crate::cli::args::{Common, RemoveArgs};
use crate::cli::output;
use mexwave_text::bytes;

pub fn run(common: &Common, args: &RemoveArgs) -> Result<()> {
    let run = common.directory(&args.job.sets())?;
    // Unlike the other commands, it does not take the latest job for granted.
    let unnamed = || {
        let status = run.place.command("status");
        Error::invalid(format!("name the job to remove, or give --all; `{status}` lists them"))
    };
    let (job, freed) = if args.all {
        ("--all".to_owned(), if args.dry_run { run.all_removable_bytes() } else { run.remove_all() }?)
    } else {
        let subject = if args.choice.scan {
            Subject::Scan(args.job.game.code.as_ref().ok_or_else(unnamed)?.load()?)
        } else {
            Subject::Job(args.job.job()?.ok_or_else(unnamed)?)
        };
        (subject.to_string(), if args.dry_run { run.removable_bytes(subject) } else { run.remove(subject) }?)
    };
    if common.json {
        return output::print_json(&json!({ "job": job, "removed": !args.dry_run, "freed_bytes": freed }));
    }
    let job = if args.all { "every job and scan" } else { &job };
    let size = bytes(freed as f64);
    output::print(if args.dry_run {
        format!("Removing {job} would free about {size}.")
    } else {
        format!("Removed {job}, which freed about {size}.")
    })
}
