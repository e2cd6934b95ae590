//! The things that are timed. Each runs as whole processes, in a new directory.

use std::collections::HashMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mexwave_coordinator::Archive;
use mexwave_games::{Board, Family, Heaps, Job, Kernel, MoveSet};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use crate::cluster::Cluster;
use crate::common::size;
use crate::meter::{Meter, Traffic};
use crate::process::{Process, Usage};
use crate::stand_ins;

/// What is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    /// A board and as many heaps.
    Both(u64),
    Board(u64),
    /// See [`stand_ins`].
    BoardStandIn,
    StripStandIn,
    NimStandIn,
    /// A board of one column, which needs only a height table.
    Column(u64),
    /// A board of one row, which needs only a width table.
    Row(u64),
    Stones(u64),
    NimValues(u64),
    Fibonacci(u64),
    /// The nim-values of a game that splits heaps. The yardstick needs its digits, and a mask in hexadecimal.
    Code {
        code: &'static str,
        mask: &'static str,
        max_heap: u64,
    },
    /// The longest outcome period among the sets with this largest move.
    Survey(u64),
    /// Any other command that needs no run.
    Command(&'static str),
}

/// How it is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Way {
    Yardstick,
    /// One process, which the case describes in full.
    Alone,
    Run {
        threads: u32,
        kernel: &'static str,
    },
    /// One thread of the release that is compared with.
    Released {
        kernel: &'static str,
    },
    /// A scan of a code on one thread, by this build or by the release.
    Scan {
        is_released: bool,
    },
    /// A coordinator, and this many worker processes of one thread.
    Workers(u32),
    /// The same, with their traffic counted.
    Metered(u32),
    /// Two workers, of which one is stopped for good. Its time is the frontier's longest standstill after that.
    Frozen,
    /// This many random heaps, asked of a finished run.
    Queries(u64),
}

pub type Trial = (Case, Way);

/// What one trial took and found.
pub struct Sample {
    /// For a cluster, the coordinator's.
    pub usage: Usage,
    /// As the yardstick prints it.
    pub answer: String,
    /// The tables' digests, which the yardstick does not have.
    pub digests: Option<String>,
    /// That of each worker, if it was counted.
    pub traffic: Vec<Traffic>,
}

/// The digests of a report's tables, which every release gives.
fn digests(report: &Value) -> String {
    report["tables"].as_array().into_iter().flatten().map(|table| table["digest"].to_string()).collect()
}

impl Case {
    pub fn job(self) -> Job {
        let (board, stones, nim_values) = match self {
            Case::Both(size) => (Some(Board::square(size)), Some(Heaps::squares(size)), None),
            Case::Board(side) => (Some(Board::square(side)), None, None),
            Case::BoardStandIn => (Some(stand_ins::board()), None, None),
            Case::StripStandIn => (Some(stand_ins::strip()), None, None),
            Case::NimStandIn => (None, None, Some(stand_ins::nim_values())),
            Case::Column(height) => (Some(Board::new(1, height)), None, None),
            Case::Row(width) => (Some(Board::new(width, 1)), None, None),
            Case::Stones(heap) => (None, Some(Heaps::squares(heap)), None),
            Case::NimValues(heap) => (None, None, Some(Heaps::squares(heap))),
            Case::Fibonacci(max_heap) => (None, None, Some(Heaps { max_heap, take: Family::Fibonacci.into() })),
            Case::Code { code, max_heap, .. } => {
                (None, None, MoveSet::from_code(code).ok().map(|take| Heaps { max_heap, take }))
            }
            Case::Survey(_) | Case::Command(_) => (None, None, None),
        };
        Job { board, stones, nim_values }
    }

    pub fn arguments(self) -> Vec<String> {
        self.to_string().split(' ').map(String::from).collect()
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Case::Both(both) => write!(f, "{}", size(both)),
            Case::Board(side) => write!(f, "--board {}", size(side)),
            Case::StripStandIn => f.write_str("--board 1x2e6 --heights @strip.txt"),
            Case::NimStandIn => f.write_str("--nim-values 2e6 --take @nim.txt"),
            Case::Column(height) => write!(f, "--board 1x{}", size(height)),
            Case::BoardStandIn => f.write_str("--board 1.5e6 --widths @width.txt --heights @height.txt"),
            Case::Row(width) => write!(f, "--board {}x1", size(width)),
            Case::Stones(heap) => write!(f, "--stones {}", size(heap)),
            Case::NimValues(heap) => write!(f, "--nim-values {}", size(heap)),
            Case::Fibonacci(heap) => write!(f, "--nim-values {} --take fibonacci", size(heap)),
            Case::Code { code, max_heap, .. } => write!(f, "--nim-values {} --code {code}", size(max_heap)),
            Case::Survey(largest) => write!(f, "survey --largest {largest} --outcomes --longest"),
            Case::Command(words) => f.write_str(words),
        }
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count: u32| if count == 1 { "" } else { "s" };
        match *self {
            Way::Yardstick => write!(f, "the yardstick"),
            Way::Alone => write!(f, "1 thread"),
            Way::Run { threads, kernel: "auto" } => write!(f, "{threads} thread{}", plural(threads)),
            Way::Run { threads, kernel } => write!(f, "{threads} thread{}, {kernel}", plural(threads)),
            Way::Released { kernel } => write!(f, "the release, {kernel}"),
            Way::Scan { is_released: false } => write!(f, "a scan"),
            Way::Scan { is_released: true } => write!(f, "the release's scan"),
            Way::Workers(workers) | Way::Metered(workers) => write!(f, "{workers} worker{}", plural(workers)),
            Way::Frozen => write!(f, "standstill after a SIGSTOP"),
            Way::Queries(count) => write!(f, "{} queries", size(count)),
        }
    }
}

/// The programs, and where their directories go.
pub struct Bench {
    pub binary: PathBuf,
    pub release: Option<PathBuf>,
    pub yardstick: PathBuf,
    pub octal_yardstick: PathBuf,
    pub scratch: PathBuf,
}

impl Bench {
    /// A command of the binary, on a run directory.
    pub fn mexwave(&self, words: &[&str], run: &Path) -> Command {
        self.command(&self.binary, words, run)
    }

    /// It runs in the scratch directory, which has the files of the stand-ins' moves.
    fn command(&self, binary: &Path, words: &[&str], run: &Path) -> Command {
        let mut command = Command::new(binary);
        command.args(words).arg("--dir").arg(run).env_remove("MEXWAVE_JOIN").current_dir(&self.scratch);
        command
    }

    pub fn measure(&self, (case, way): Trial) -> Result<Sample> {
        let temporary = tempfile::tempdir_in(&self.scratch)?;
        let directory = temporary.path();
        let run = temporary.path().join("run");
        let binary = match way {
            Way::Released { .. } | Way::Scan { is_released: true } => {
                self.release.as_ref().context("give --release")?
            }
            _ => &self.binary,
        };
        let solve = |options: &[&str]| {
            let mut command = self.command(binary, &["run", "--json"], &run);
            Process::start(command.args(case.arguments()).args(options), directory, "run")?.wait()
        };
        let mut meters = Vec::new();
        let usage = match way {
            Way::Yardstick => return self.yardstick(case, directory),
            Way::Alone => return self.alone(case, directory),
            Way::Scan { .. } => return self.scan(binary, case, directory),
            Way::Run { threads, kernel } => solve(&["--threads", &threads.to_string(), "--kernel", kernel])?,
            Way::Released { kernel } => solve(&["--threads", "1", "--kernel", kernel])?,
            Way::Workers(workers) | Way::Metered(workers) => {
                let meters = matches!(way, Way::Metered(_)).then_some(&mut meters);
                Cluster::start(
                    &|arguments, run| self.mexwave(arguments, run),
                    &case.arguments(),
                    directory,
                    workers,
                    meters,
                )?
                .finish()?
            }
            Way::Frozen => {
                Cluster::start(&|arguments, run| self.mexwave(arguments, run), &case.arguments(), directory, 2, None)?
                    .freeze_one()?
            }
            Way::Queries(count) => solve(&[]).and_then(|_| self.query(case, directory, count))?,
        };
        let report: Value = serde_json::from_slice(&fs::read(run.join("report.json"))?)?;
        let answer = match case {
            Case::Both(_)
            | Case::Board(_)
            | Case::BoardStandIn
            | Case::StripStandIn
            | Case::Column(_)
            | Case::Row(_) => report["flip"]["winning_move_count"].to_string(),
            Case::Stones(_) => report["stones"]["cold_count"].to_string(),
            Case::NimValues(_) | Case::NimStandIn | Case::Fibonacci(_) | Case::Code { .. } => {
                format!("{} {}", report["nim_values"]["largest"], sum(case, &run)?)
            }
            Case::Survey(_) | Case::Command(_) => anyhow::bail!("{case} is no job"),
        };
        let traffic = meters.into_iter().map(Meter::finish).collect::<Result<_>>()?;
        Ok(Sample { usage, traffic, answer: answer.replace('"', ""), digests: Some(digests(&report)) })
    }

    fn scan(&self, binary: &Path, case: Case, directory: &Path) -> Result<Sample> {
        let Case::Code { code, max_heap, .. } = case else { anyhow::bail!("{case} cannot be scanned") };
        let to = max_heap.to_string();
        let words = ["scan", "--json", "--code", code, "--to", &to, "--threads", "1"];
        let mut process = Process::start(&mut self.command(binary, &words, &directory.join("run")), directory, "scan")?;
        let usage = process.wait()?;
        let report: Value = serde_json::from_slice(&fs::read(&process.output)?)?;
        let histogram: Vec<u64> = serde_json::from_value(report["histogram"].clone())?;
        let sum: u64 = (0..).zip(histogram).map(|(value, count)| value * count).sum();
        let answer = format!("{} {sum}", report["largest"]);
        Ok(Sample { usage, answer, digests: Some(report["digest"].to_string()), traffic: Vec::new() })
    }

    /// Surveys get one thread, and AVX2 where the processor has it. The answer is a survey's last period, or else the
    /// whole output.
    fn alone(&self, case: Case, directory: &Path) -> Result<Sample> {
        let words = case.arguments();
        let mut command = self.mexwave(&words.iter().map(String::as_str).collect::<Vec<_>>(), &directory.join("run"));
        if words[0] == "survey" {
            command.args(["--threads", "1", "--kernel", "avx2".parse().unwrap_or(Kernel::best()).name()]);
        }
        let mut process = Process::start(&mut command, directory, "alone")?;
        let usage = process.wait()?;
        let output = fs::read_to_string(&process.output)?;
        let answer = if words[0] == "survey" {
            let mut rows = csv::Reader::from_reader(output.as_bytes());
            let mut last: HashMap<String, String> = rows.deserialize().last().context("it printed no row")??;
            last.remove("period").context("it printed no period")?
        } else {
            output
        };
        Ok(Sample { usage, answer, digests: None, traffic: Vec::new() })
    }

    fn yardstick(&self, case: Case, directory: &Path) -> Result<Sample> {
        let (game, size) = match case {
            Case::Both(side) | Case::Board(side) => ("flip", side),
            Case::Stones(heap) => ("cold", heap),
            Case::NimValues(heap) => ("nim", heap),
            Case::Survey(largest) => ("survey", largest),
            Case::Code { code, max_heap, .. } => (code, max_heap),
            Case::BoardStandIn
            | Case::StripStandIn
            | Case::NimStandIn
            | Case::Column(_)
            | Case::Row(_)
            | Case::Fibonacci(_)
            | Case::Command(_) => {
                anyhow::bail!("the yardstick cannot solve {case}")
            }
        };
        let mask = if let Case::Code { mask, .. } = case { Some(mask) } else { None };
        let mut command = Command::new(if mask.is_some() { &self.octal_yardstick } else { &self.yardstick });
        let mut process = Process::start(command.arg(game).arg(size.to_string()).args(mask), directory, "yardstick")?;
        let usage = process.wait()?;
        Ok(Sample {
            usage,
            answer: fs::read_to_string(&process.output)?.trim().to_owned(),
            digests: None,
            traffic: Vec::new(),
        })
    }

    /// Times the questions, and holds each answer against the stored table.
    fn query(&self, case: Case, directory: &Path, count: u64) -> Result<Usage> {
        let run = directory.join("run");
        let questions = directory.join("heaps.txt");
        let (spec, len) = case.job().tables().remove(0);
        let heaps = || {
            let mut random = StdRng::seed_from_u64(1);
            (0..count).map(move |_| random.random_range(0..len))
        };
        let mut file = BufWriter::new(File::create(&questions)?);
        heaps().try_for_each(|heap| writeln!(file, "{heap}"))?;
        file.flush()?;
        let mut command = self.mexwave(&["query", "stones", "-", "--json"], &run);
        let mut process = Process::start(command.stdin(File::open(&questions)?), directory, "query")?;
        let usage = process.wait()?;

        let table = Archive::in_directory(&run).table(&spec)?.context("the run stored no table")?.load(len)?;
        let mut answers = BufReader::new(File::open(&process.output)?).lines();
        for heap in heaps() {
            let answer = answers.next().context("some queries were not answered")??;
            let expected = format!("\"first_player_wins\":{}", !table.is_cold(heap));
            ensure!(answer.contains(&expected), "the answer for heap {heap} is wrong: {answer}");
        }
        Ok(usage)
    }
}

/// The sum of a run's stored nim-values.
fn sum(case: Case, run: &Path) -> Result<u64> {
    let (spec, len) = case.job().tables().remove(0);
    let table = Archive::in_directory(run).table(&spec)?.context("the run stored no table")?;
    table.slices(0..len).map(|slice| Ok(slice?.values().iter().map(|&value| u64::from(value)).sum::<u64>())).sum()
}
