//! `mexwave status`: how far a job has come, from its directory or from its coordinator.

use std::collections::HashSet;

use anyhow::{Context, Result};
use mexwave_games::Job;
use mexwave_proto::{DEFAULT_PORT, State, Status, WorkerStatus, connect};
use mexwave_worker::JoinSource;
use serde::Serialize;

use super::worker::{failure, join_source};
use crate::RunDirectory;
use crate::address::host_and_port;
use crate::cli::args::{Common, StatusArgs};
use crate::cli::failure::Failure;
use crate::cli::{output, progress};
use crate::render::units::{bytes, duration, percent, printable};
use crate::render::words::{self, state as name};

#[derive(Serialize)]
struct Overview {
    #[serde(flatten)]
    status: Status,
    /// All of the directory's, the latest last.
    jobs: Vec<Brief>,
    /// All of the directory's tables.
    tables: Vec<TableSize>,
    /// All of the directory's scans.
    scans: Vec<Brief>,
}

#[derive(Serialize)]
struct TableSize {
    table: String,
    disk_bytes: u64,
}

#[derive(Serialize)]
struct Brief {
    job: String,
    state: State,
    progress: f64,
    /// Its own files and its tables, which other jobs may share.
    disk_bytes: u64,
}

pub fn run(common: &Common, args: &StatusArgs) -> Result<()> {
    let dir = common.run_dir();
    let has_directory = args.join.is_none() && (common.dir.is_some() || dir.exists());
    let run = common.directory(&args.job.sets())?;
    let text;
    let overview = if let Some(source) = join_source(args.join.as_deref())?.filter(|_| !has_directory) {
        let status = ask(&source, args.connect.as_deref())?;
        text = job_lines(&status, |verb| format!("mexwave {verb}"));
        Overview { status, jobs: Vec::new(), tables: Vec::new(), scans: Vec::new() }
    } else if let Some(game) = args.choice.resolve(&args.job, &run)? {
        let status = run.scan_status(&game)?;
        text = scan_lines(&status, |verb| run.commands.bare(&format!("{verb} {}", status.job)));
        read(&run, status)?
    } else {
        let job = args.job.resolve(&run)?.ok_or_else(|| run.has_no_job())?;
        let status = run.status(&job)?;
        text = job_lines(&status, |verb| run.commands.of(verb, &job));
        read(&run, status)?
    };
    if common.json {
        return output::print_json(&overview);
    }
    let lines = text.into_iter().chain(directory_lines(&overview));
    output::print(lines.map(|line| printable(line.trim_end()) + "\n").collect::<String>())
}

fn ask(source: &JoinSource, address: Option<&str>) -> Result<Status> {
    let address = address.map(|text| host_and_port("--connect", text, DEFAULT_PORT)).transpose()?;
    let join = source.read(address.as_deref()).map_err(failure)?;
    let join = join.ok_or_else(|| Failure::Usage(format!("{source} is missing or empty")))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let answer = runtime.block_on(async { connect(&join).await?.status().await });
    runtime.shutdown_background();
    if answer.is_err() && join.finished.is_some() {
        let mut status = Status::default();
        (status.state, status.progress, status.computed) = (State::Finished, 1.0, 1.0);
        status.job = format!("of {source}");
        return Ok(status);
    }
    answer.with_context(|| format!("cannot ask the coordinator at {}", join.address))
}

fn read(run: &RunDirectory, status: Status) -> Result<Overview> {
    let jobs = run.jobs()?;
    let running = run.running(&jobs);
    let sizes = run.archive.file_sizes()?;
    let mut listed = HashSet::new();
    let specs = jobs.iter().flat_map(Job::tables).map(|(spec, _)| spec).filter(|spec| listed.insert(spec.key()));
    let tables = specs.map(|spec| TableSize { table: spec.to_string(), disk_bytes: sizes.of_table(&spec) }).collect();
    let mut validator = run.archive.validator().map_err(|error| match jobs.last() {
        Some(job) => run.in_job(job)(error),
        None => error.into(),
    })?;
    let brief = |job| {
        let status = run.status_of(job, running, &mut validator)?;
        let disk_bytes = sizes.of_job(job) + job.tables().iter().map(|(spec, _)| sizes.of_table(spec)).sum::<u64>();
        Ok(Brief { job: status.job, state: status.state, progress: status.progress, disk_bytes })
    };
    let brief_of_scan = |game| {
        let Status { job, state, progress, .. } = run.scan_status(game)?;
        Ok(Brief { job, state, progress, disk_bytes: run.scan_bytes(game)? })
    };
    let scans = run.scans()?;
    let scans = scans.iter().map(brief_of_scan).collect::<Result<_>>()?;
    Ok(Overview { status, jobs: jobs.iter().map(brief).collect::<Result<_>>()?, tables, scans })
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
    let (state, time) = (name(status.state), duration(status.seconds));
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
    lines.extend(
        status
            .timeline
            .iter()
            .filter(|_| status.state == State::Running || status.state == State::Finished)
            .map(|timeline| format!("  {}", words::timeline(timeline))),
    );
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

fn directory_lines(Overview { jobs, tables, scans, .. }: &Overview) -> Vec<String> {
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
