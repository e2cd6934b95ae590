//! `mexwave remove`: forgetting a job, and freeing what only it needs.

use anyhow::Result;
use serde_json::json;

use crate::cli::args::{Common, RemoveArgs};
use crate::cli::failure::Failure;
use crate::cli::output;
use crate::render::units::bytes;

pub fn run(common: &Common, args: &RemoveArgs) -> Result<()> {
    let run = common.directory(&args.job.sets())?;
    // Unlike the other commands, it does not take the latest job for granted.
    let unnamed = || Failure::Usage(format!("name the job to remove; `{}` lists them", run.commands.bare("status")));
    let job = args.job.job()?.ok_or_else(unnamed)?;
    let freed = if args.dry_run { run.removable_bytes(&job) } else { run.remove(&job) }?;
    if common.json {
        return output::print_json(&json!({ "job": job.to_string(), "removed": !args.dry_run, "freed_bytes": freed }));
    }
    let size = bytes(freed as f64);
    output::print(if args.dry_run {
        format!("Removing {job} would free about {size}.")
    } else {
        format!("Removed {job}, which freed about {size}.")
    })
}
