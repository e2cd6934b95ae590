//! `mexwave report`: the stored report of a finished job.

use anyhow::Result;

use crate::cli::args::{Common, ReportArgs, ReportFormat};
use crate::cli::failure::Failure;
use crate::cli::output;
use crate::render;

pub fn run(common: &Common, args: &ReportArgs) -> Result<()> {
    let run = common.directory(&args.job.sets())?;
    let report = run.report(&args.job.resolve(&run)?.ok_or_else(|| run.has_no_job())?)?;
    output::print(match (args.format, common.json) {
        (ReportFormat::Html, true) => {
            return Err(Failure::Usage("--json and --format html exclude each other".into()).into());
        }
        (ReportFormat::Html, false) => render::html(&report),
        (ReportFormat::Text, false) => render::text(&report),
        (ReportFormat::Json, _) | (ReportFormat::Text, true) => render::json(&report),
    })
}
