//! The flags of the commands that run, watch and check a job.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::{Args, ValueEnum};
use mexwave_games::Kernel;

use super::job::JobArgs;
use super::scan::ScanChoice;
use super::set::SetArg;
use crate::Options;
use crate::input;

pub(super) const MAX_THREADS: u32 = 4096;
const MAX_CORES: u32 = 1_000_000;

/// How this process computes.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Computing")]
pub struct ComputeArgs {
    /// How many threads compute [default: one for each core; for a coordinator, none]
    #[arg(long, value_name = "T", value_parser = input::number_in(0..=MAX_THREADS))]
    pub threads: Option<u32>,
    /// The instruction set: auto, avx512, avx2, neon or portable [default: auto]
    #[arg(long)]
    pub kernel: Option<Kernel>,
    /// How much finished work a crash may lose, such as 500ms, 30s or 2m [default: 5s]
    #[arg(long, value_name = "DURATION", value_parser = input::duration)]
    pub checkpoint_every: Option<Duration>,
}

impl ComputeArgs {
    /// `options`, with the flags that were given in place of its own.
    pub fn over(&self, options: Options) -> Options {
        Options {
            threads: self.threads.or(options.threads),
            kernel: self.kernel.map(|kernel| kernel.to_string()).or(options.kernel),
            checkpoint_every: self.checkpoint_every.or(options.checkpoint_every),
            ..options
        }
    }
}

/// The flags of `run`, which `coordinator` and `resume` share.
#[derive(Clone, Debug, Default, Args)]
pub struct LaunchArgs {
    /// Confirm every result by a second, different computation; on a finished job, only check
    #[arg(long)]
    pub double_check: bool,
    /// Serve a live page, /status.json and /metrics at PORT (on loopback) or HOST:PORT
    #[arg(long, value_name = "ADDR")]
    pub http: Option<String>,
    /// Only estimate the time, memory and disk that the job needs
    #[arg(long)]
    pub dry_run: bool,
    /// Estimate for a cluster of this many cores
    #[arg(long, value_name = "C", requires = "dry_run", value_parser = input::number_in(1..=MAX_CORES))]
    pub cores: Option<u32>,
    #[command(flatten)]
    pub job: JobArgs,
    #[command(flatten)]
    pub compute: ComputeArgs,
}

/// The flags of `scan`.
#[derive(Clone, Debug, Args)]
pub struct ScanArgs {
    /// The game: an octal code such as .167, or officers or grundy
    #[arg(long, value_name = "CODE", value_parser = SetArg::from_code)]
    pub code: SetArg,
    /// The last heap [default: none; it goes on until a period is proved, or it is stopped]
    #[arg(long, value_name = "N", value_parser = input::number)]
    pub to: Option<u64>,
    /// How many heaps it may hold at each end, at about 5 bytes for each; rounded up to a power of two [default: 2^26]
    #[arg(long, value_name = "N", value_parser = input::number)]
    pub window: Option<u64>,
    /// Only estimate the time, memory and disk that it needs
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub compute: ComputeArgs,
}

/// How workers reach a coordinator.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Network")]
pub struct NetworkArgs {
    /// Where to listen for workers; port 0 picks a free one [default: 127.0.0.1:7459]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// The address that the join file gives to workers [default: that of --listen, or this host's name]
    #[arg(long, value_name = "HOST[:PORT]")]
    pub advertise: Option<String>,
    /// Use the key file that `mexwave credentials` made
    #[arg(long, value_name = "FILE")]
    pub credentials: Option<PathBuf>,
    /// When the job is done, go on telling that to workers that were away for this long, such as 2m
    #[arg(long, value_name = "DURATION", value_parser = input::duration)]
    pub linger: Option<Duration>,
}

/// The flags of `worker`.
#[derive(Clone, Debug, Default, Args)]
pub struct WorkerArgs {
    /// The coordinator's join file [default: the text in MEXWAVE_JOIN]
    #[arg(long, value_name = "FILE")]
    pub join: Option<PathBuf>,
    /// Reach the coordinator here, not at the address in the join file
    #[arg(long, value_name = "ADDR")]
    pub connect: Option<String>,
    /// What status and reports call this worker [default: from the host's name]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    /// Fail once the coordinator has been out of reach for this long, such as 90s or 2h [default: 1h]
    #[arg(long, value_name = "DURATION", value_parser = input::duration, overrides_with = "give_up_after")]
    pub give_up_after: Option<Duration>,
    /// When a job is done, keep the replicas and wait for the next, by default for ever
    #[arg(long)]
    pub stay: bool,
    #[command(flatten)]
    pub compute: ComputeArgs,
}

/// The flags of `credentials`.
#[derive(Clone, Debug, Args)]
pub struct CredentialsArgs {
    /// The address at which workers will reach the coordinator
    #[arg(long, value_name = "HOST[:PORT]")]
    pub advertise: String,
}

/// The flags of `status`.
#[derive(Clone, Debug, Default, Args)]
pub struct StatusArgs {
    /// Ask the coordinator of this join file instead of reading a directory
    #[arg(long, value_name = "FILE")]
    pub join: Option<PathBuf>,
    /// Reach the coordinator here, not at the address in the join file
    #[arg(long, value_name = "ADDR")]
    pub connect: Option<String>,
    #[command(flatten)]
    pub choice: ScanChoice,
    #[command(flatten)]
    pub job: JobArgs,
}

/// The flags of `history`.
#[derive(Clone, Debug, Default, Args)]
pub struct HistoryArgs {
    /// Only the events of this last stretch, such as 12h, or from a date or time in UTC, such as 2026-12-25T08:00
    #[arg(long, value_name = "WHEN", value_parser = input::moment)]
    pub since: Option<SystemTime>,
    #[command(flatten)]
    pub choice: ScanChoice,
    #[command(flatten)]
    pub job: JobArgs,
}

/// The flags of `report`.
#[derive(Clone, Debug, Default, Args)]
pub struct ReportArgs {
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: ReportFormat,
    #[command(flatten)]
    pub choice: ScanChoice,
    #[command(flatten)]
    pub job: JobArgs,
}

/// The forms of a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    Json,
    Html,
}

/// The flags of `verify`.
#[derive(Clone, Debug, Default, Args)]
pub struct VerifyArgs {
    /// How many threads compute [default: one for each core]
    #[arg(long, value_name = "T", value_parser = input::number_in(1..=MAX_THREADS))]
    pub threads: Option<u32>,
    /// The instruction set: auto, avx512, avx2, neon or portable [default: one that the run did not use]
    #[arg(long)]
    pub kernel: Option<Kernel>,
    /// Check only a random share of the entries and counts, such as 1 or 0.5%
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    pub sample: Option<f64>,
    /// Only estimate the time
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub choice: ScanChoice,
    #[command(flatten)]
    pub job: JobArgs,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse::<f64>().ok();
    percent
        .map(|percent| percent / 100.0)
        .filter(|&share| share > 0.0 && share <= 1.0)
        .ok_or("it must be above 0 and at most 100")
}

/// The flags of `remove`.
#[derive(Clone, Debug, Default, Args)]
pub struct RemoveArgs {
    /// Every job and every scan of the directory
    #[arg(long, conflicts_with_all = ["scan", "size", "board", "stones", "nim_values", "game", "widths", "heights"])]
    pub all: bool,
    /// Only say what would be freed
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub choice: ScanChoice,
    #[command(flatten)]
    pub job: JobArgs,
}
