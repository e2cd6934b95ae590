//! `mexwave report`: the stored report of a finished job, or of a scan.

use anyhow::Result;

use crate::Error;
use crate::cli::args::{Common, ReportArgs, ReportFormat};
use crate::cli::output;
use crate::render;

pub fn run(common: &Common, args: &ReportArgs) -> Result<()> {
    let run = common.directory(&args.job.sets())?;
    let format = match (args.format, common.json) {
        (ReportFormat::Html, true) => {
            return Err(Error::invalid("--json and --format html exclude each other").into());
        }
        (_, true) => ReportFormat::Json,
        (format, false) => format,
    };
    let report = run.report_of(args.choice.subject(&args.job, &run)?)?;
    output::print(match format {
        ReportFormat::Html => render::html(report),
        ReportFormat::Text => render::text(report),
        ReportFormat::Json => render::json(report),
    })
}
