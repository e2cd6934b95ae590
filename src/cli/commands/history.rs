//! `mexwave history`: what happened in a directory, and when.

use anyhow::Result;

use crate::Subject;
use crate::cli::args::{Common, HistoryArgs};
use crate::cli::output::{self, to_stdout};
use crate::render::versioned;
use mexwave_text::printable;

pub fn run(common: &Common, args: &HistoryArgs) -> Result<()> {
    let run = common.directory(&args.job.sets())?;
    let has_moves = args.job.sets().iter().any(|set| set.is_some());
    let scan = if has_moves || args.choice.scan { args.choice.resolve(&args.job, &run)? } else { None };
    let entries = match scan {
        Some(game) => run.history(Subject::Scan(game), args.since)?,
        None if has_moves => run.history(args.job.resolve(&run)?.as_ref(), args.since)?,
        None => run.history(args.job.job()?.as_ref(), args.since)?,
    };
    if entries.is_empty() {
        if run.jobs()?.is_empty() && run.history(None, None)?.is_empty() {
            return Err(run.has_no_job().into());
        }
        output::note("note: no such event is on record");
    }
    to_stdout(|out| {
        let width = entries.iter().map(|entry| entry.event.len()).fold(14, usize::max);
        let mut last_job = None;
        for entry in &entries {
            if common.json {
                writeln!(out, "{}", serde_json::to_string(&versioned(entry))?)?;
                continue;
            }
            if last_job.replace(&entry.job) != Some(&entry.job) {
                writeln!(out, "Job {}", printable(&entry.job))?;
            }
            writeln!(out, "{}", printable(&format!("  {}  {:width$}  {}", entry.time, entry.event, entry.message)))?;
        }
        Ok(())
    })
}
