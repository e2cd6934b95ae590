//! `mexwave status`: how far a job has come, from its directory or from its coordinator.

use anyhow::{Context, Result};
use mexwave_proto::{DEFAULT_PORT, State, Status, WorkerStatus, connect};
use mexwave_text::{bytes, duration, percent};
use mexwave_worker::JoinSource;
use serde::Serialize;

use super::worker::join_source;
use crate::cli::args::{Common, StatusArgs, timeout};
use crate::cli::{output, progress};
use crate::job::address::host_and_port;
use crate::report::words::{self, state as name};
use crate::run::{Brief, Inventory};
use crate::{Error, Subject};

#[derive(Serialize)]
struct Overview<'a> {
    #[serde(flatten)]
    status: &'a Status,
    #[serde(flatten)]
    inventory: &'a Inventory,
}

pub fn run(common: &Common, args: &StatusArgs) -> Result<()> {
    let has_directory = args.join.is_none() && (common.dir.is_some() || common.run_dir().exists());
    let run = common.directory(&args.job.sets())?;
    if let Some(source) = join_source(args.join.as_deref())?
        && !has_directory
    {
        let status = ask(&source, args.connect.as_deref())?;
        let lines = job_lines(&status, |verb| format!("mexwave {verb}"));
        return print(common, &status, lines, &Inventory::default());
    }
    let subject = args.choice.subject(&args.job, &run)?;
    let (status, inventory) = run.overview(&subject)?;
    let command = |verb: &str| subject.command(verb, &run.place);
    let lines = match subject {
        Subject::Job(_) => job_lines(&status, command),
        Subject::Scan(_) => scan_lines(&status, command),
    };
    print(common, &status, lines, &inventory)
}

/// `lines` say in words what the status says.
fn print(common: &Common, status: &Status, lines: Vec<String>, inventory: &Inventory) -> Result<()> {
    if common.json {
        return output::print_json(&Overview { status, inventory });
    }
    output::print_lines(lines.into_iter().chain(directory_lines(inventory)))
}

fn ask(source: &JoinSource, address: Option<&str>) -> Result<Status> {
    let address = address.map(|text| host_and_port("--connect", text, DEFAULT_PORT)).transpose()?;
    let join = source.read(address.as_deref()).map_err(Error::from)?;
    let join = join.ok_or_else(|| Error::invalid(format!("{source} is missing or empty")))?;
    let timeout = timeout()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let answer = runtime.block_on(async { connect(&join, timeout).await?.status().await });
    runtime.shutdown_background();
    if answer.is_err() && join.finished.is_some() {
        let job = format!("of {source}");
        return Ok(Status { job, state: State::Finished, progress: 1.0, computed: 1.0, ..Status::default() });
    }
    answer.with_context(|| format!("cannot ask the coordinator at {}", join.address))
}

fn scan_lines(status: &Status, command: impl Fn(&str) -> String) -> Vec<String> {
    let heaps = status.phases.iter().filter_map(|phase| phase.frontier).sum::<u64>();
    let share = status.phases.iter().find_map(|phase| phase.entries.filter(|&all| all > heaps));
    let share = share.map_or_else(String::new, |all| format!(" of {all} ({})", percent(status.progress)));
    let outlook = match status.state {
        State::Running => status.eta_seconds.map_or("it goes on".to_owned(), |left| format!("ETA {}", duration(left))),
        State::Stopped => format!("`{}` carries on", command("resume")),
        State::Failed => status.failure.clone().unwrap_or_default(),
        State::Finished => format!("`{}` prints the results", command("report")),
    };
    let state = name(status.state);
    let time = duration(status.seconds);
    // Of a damaged scan, nothing is known but the damage.
    let is_known = !status.phases.is_empty();
    let stored = if is_known { format!("{heaps} heaps{share} are on disk after {time}; ") } else { String::new() };
    vec![format!("Job {}", status.job), format!("  {state}: {stored}{outlook}")]
}

fn job_lines(status: &Status, command: impl Fn(&str) -> String) -> Vec<String> {
    let saved = format!("{} of the work is on disk", percent(status.progress));
    let detail = match status.state {
        State::Running => format!("{}; {saved}", progress::summary(status)),
        State::Stopped => format!("{saved}; `{}` carries on", command("resume")),
        State::Failed => format!("{}; {saved}", status.failure.as_deref().unwrap_or("no reason was stored")),
        State::Finished => format!("`{}` prints the results", command("report")),
    };
    let mut lines = vec![format!("Job {}", status.job), format!("  {}: {detail}", name(status.state))];
    if status.state == State::Running {
        lines.extend(words::troubles(status).iter().map(|trouble| format!("  {trouble}")));
    }
    if let Some(timeline) = &status.timeline
        && matches!(status.state, State::Running | State::Finished)
    {
        lines.push(format!("  {}", words::timeline(timeline)));
    }
    if !status.phases.is_empty() {
        lines.extend([String::new(), format!("{:28} {:>6}  frontier", "phase", "done")]);
    }
    lines.extend(status.phases.iter().map(|phase| {
        let frontier = phase.frontier.zip(phase.entries).map(|(frontier, entries)| format!("{frontier} of {entries}"));
        format!("{:28} {:>6}  {}", phase.name, percent(phase.progress), frontier.unwrap_or_default())
    }));
    if !status.workers.is_empty() {
        lines.extend([String::new(), format!("{:28} kernel    threads   rate   share  last contact", "worker")]);
    }
    lines.extend(status.workers.iter().map(|worker| worker_line(worker, status.state)));
    lines
}

fn directory_lines(Inventory { jobs, tables, scans }: &Inventory) -> Vec<String> {
    let line = |Brief { job, state, progress, disk_bytes }: &Brief| {
        format!("  {:8} {:>6} {:>9}  {job}", name(*state), percent(*progress), bytes(*disk_bytes as f64))
    };
    let mut lines = Vec::new();
    if !jobs.is_empty() {
        lines.extend([
            String::new(),
            "All jobs of the directory, the latest last, with the tables that they share:".to_owned(),
        ]);
    }
    lines.extend(jobs.iter().map(line));
    lines.extend(
        tables.iter().map(|table| format!("  {:15} {:>9}  {}", "table", bytes(table.disk_bytes as f64), table.table)),
    );
    if !scans.is_empty() {
        lines.extend([String::new(), "All scans of the directory:".to_owned()]);
    }
    lines.extend(scans.iter().map(line));
    lines
}

fn worker_line(worker: &WorkerStatus, state: State) -> String {
    let WorkerStatus { name, kernel, threads, rate, share, .. } = worker;
    let contact = match worker.last_contact_seconds {
        _ if worker.banned => "banned".to_owned(),
        Some(seconds) if worker.is_silent() => format!("silent for {}", duration(seconds)),
        Some(seconds) if worker.connected => format!("{} ago", duration(seconds)),
        Some(seconds) if state == State::Running => {
            format!("{} {} ago", if worker.lost { "lost" } else { "left" }, duration(seconds))
        }
        _ => "gone".to_owned(),
    };
    format!("{name:28} {kernel:9} {threads:7} {rate:6.2} {:>7}  {contact}", percent(*share))
}
