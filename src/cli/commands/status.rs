//! `mexwave status`: how far a job has come, from its directory or from its coordinator.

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
    let (overview, job) = match join_source(args.join.as_deref())?.filter(|_| !has_directory) {
        Some(source) => {
            (Overview { status: ask(&source, args.connect.as_deref())?, jobs: Vec::new(), tables: Vec::new() }, None)
        }
        None => {
            let job = args.job.resolve(&run)?.ok_or_else(|| run.has_no_job())?;
            (read(&run, &job)?, Some(job))
        }
    };
    let command = |verb: &str| job.as_ref().map_or_else(|| format!("mexwave {verb}"), |job| run.commands.of(verb, job));
    if common.json { output::print_json(&overview) } else { output::print(text(&overview, command)) }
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

fn read(run: &RunDirectory, job: &Job) -> Result<Overview> {
    let jobs = run.jobs()?;
    let running = run.running(&jobs);
    let mut tables: Vec<TableSize> = Vec::new();
    for (spec, _) in jobs.iter().flat_map(Job::tables) {
        if tables.iter().all(|listed| listed.table != spec.to_string()) {
            tables.push(TableSize { table: spec.to_string(), disk_bytes: run.archive.table_bytes(&spec)? });
        }
    }
    let brief = |job| {
        let status = run.status_of(job, running)?;
        let tables: Vec<u64> =
            job.tables().iter().map(|(spec, _)| run.archive.table_bytes(spec)).collect::<Result<_, _>>()?;
        let disk_bytes = run.archive.job_bytes(job)? + tables.iter().sum::<u64>();
        Ok(Brief { job: status.job, state: status.state, progress: status.progress, disk_bytes })
    };
    Ok(Overview { status: run.status(job)?, jobs: jobs.iter().map(brief).collect::<Result<_>>()?, tables })
}

fn text(Overview { status, jobs, tables }: &Overview, command: impl Fn(&str) -> String) -> String {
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
    if !jobs.is_empty() {
        lines.extend([
            String::new(),
            "All jobs of the directory, the latest last, with the tables that they share:".to_owned(),
        ]);
    }
    for Brief { job, state, progress, disk_bytes } in jobs {
        lines.push(format!("  {:8} {:>6} {:>9}  {job}", name(*state), percent(*progress), bytes(*disk_bytes as f64)));
    }
    lines.extend(
        tables.iter().map(|table| format!("  {:15} {:>9}  {}", "table", bytes(table.disk_bytes as f64), table.table)),
    );
    lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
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
