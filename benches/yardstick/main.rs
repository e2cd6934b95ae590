//! Times the release binary, as whole processes, against the two yardsticks in `benches/` and against its other targets.
//!
//! `cargo bench --bench yardstick` takes about a quarter of an hour, and wants two idle cores and 16 GB each of memory
//! and disk. It prints a Markdown table. A missed target is no failure; a wrong answer is.

mod cluster;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/median.rs"]
mod median;
mod meter;
mod process;
mod rows;
mod stand_ins;
mod trial;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use mexwave_games::Kernel;

use common::{figure, print_table, verdict};
use median::median;
use rows::{Goal, Row};
use trial::{Bench, Sample, Trial, Way};

/// A trial is repeated within a round until it has taken this long, or has run this often, to steady its median.
const REPEAT_SECONDS: f64 = 1.0;
const MOST_REPEATS: usize = 7;

/// Times mexwave against the yardstick and its other speed targets
#[derive(Parser)]
struct Options {
    /// Run only the rows whose names contain one of these
    filters: Vec<String>,
    /// How many times the trials take turns [default: 3, or 1 with --quick]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Time this binary instead of the one just built
    #[arg(long, value_name = "FILE", default_value = env!("CARGO_BIN_EXE_mexwave"))]
    binary: PathBuf,
    /// A build of commit 5850e51, for the rows that compare with it
    #[arg(long, value_name = "FILE")]
    release: Option<PathBuf>,
    /// Where the run directories go, for a while
    #[arg(long, value_name = "DIR", default_value = env!("CARGO_TARGET_TMPDIR"))]
    scratch: PathBuf,
    /// Use small jobs, only to see that everything works
    #[arg(long)]
    quick: bool,
    /// Name the rows, and run nothing
    #[arg(long)]
    list: bool,
}

/// Each trial's samples, or why it failed.
type Results = HashMap<Trial, Result<Vec<Sample>>>;

fn main() -> Result<()> {
    let Some(options) = common::options::<Options>() else { return Ok(()) };
    let mut rows = rows::all(options.quick)?;
    if options.release.is_some() {
        rows.extend(rows::against_the_release());
    }
    for filter in &options.filters {
        ensure!(rows.iter().any(|row| row.name.contains(filter)), "no row's name contains {filter:?}; try --list");
    }
    rows.retain(|row| options.filters.is_empty() || options.filters.iter().any(|filter| row.name.contains(filter)));
    if options.list {
        rows.iter().for_each(|Row { name, trial: (case, way), .. }| println!("{name:24}{case}, {way}"));
        return Ok(());
    }
    std::fs::create_dir_all(&options.scratch)?;
    let scratch = tempfile::tempdir_in(&options.scratch)?;
    stand_ins::write_moves(scratch.path())?;
    let bench = Bench {
        binary: std::path::absolute(options.binary)?,
        release: options.release.map(std::path::absolute).transpose()?,
        yardstick: compile("yardstick", scratch.path())?,
        octal_yardstick: compile("yardstick_octal", scratch.path())?,
        scratch: scratch.path().into(),
    };
    let rounds = options.rounds.unwrap_or(if options.quick { 1 } else { 3 });
    let results = take_turns(&bench, &rows, rounds);

    let cores = std::thread::available_parallelism()?;
    println!("Medians of {rounds} round(s), on {cores} cores with the {} kernel.", Kernel::best());
    if options.quick {
        println!("The jobs are small, so the targets do not apply.");
    }
    println!();
    let heading = ["row", "job", "how", "time", "compared with", "result", "target", "peak memory"];
    print_table(heading, &rows.iter().map(|row| cells(row, &results)).collect::<Vec<_>>());
    println!(
        "A time marked (once) is too long to take in every round. A cluster's time and memory are its coordinator's."
    );
    let mut failures = 0;
    for ((case, way), error) in results.iter().filter_map(|(trial, result)| Some((trial, result.as_ref().err()?))) {
        eprintln!("FAILED: {case}, {way}: {error:#}");
        failures += 1;
    }
    ensure!(failures == 0, "{failures} of the trials failed");
    println!("All trials of each job gave the same answer, and all of mexwave's the same tables.");
    Ok(())
}

fn compile(name: &str, directory: &Path) -> Result<PathBuf> {
    let source = format!("{}/benches/{name}.c", env!("CARGO_MANIFEST_DIR"));
    let program = directory.join(name);
    let mut command = Command::new("cc");
    let status = command.args(["-O3", "-march=native", &source, "-o"]).arg(&program).status();
    ensure!(status.context("cannot start cc")?.success(), "{command:?} failed");
    Ok(program)
}

/// In each round every trial has one turn, however many rows need it.
fn take_turns(bench: &Bench, rows: &[Row], rounds: u32) -> Results {
    let mut trials: Vec<Trial> = Vec::new();
    for trial in rows.iter().flat_map(Row::trials) {
        if !trials.contains(&trial) {
            trials.push(trial);
        }
    }
    let mut results = Results::new();
    for round in 1..=rounds {
        for &trial in trials.iter().filter(|&&trial| round == 1 || !rows::is_slow(trial)) {
            let once = if rows::is_slow(trial) { " (slow, so in this round only)" } else { "" };
            eprint!("round {round} of {rounds}: {}, {}{once}:", trial.0, trial.1);
            if let Err(error) = take_turn(bench, trial, &mut results) {
                eprint!(" failed");
                results.insert(trial, Err(error));
            }
            eprintln!();
        }
    }
    results
}

fn take_turn(bench: &Bench, trial: Trial, results: &mut Results) -> Result<()> {
    let mut seconds = 0.0;
    for _ in 0..if trial.1 == Way::Frozen { 1 } else { MOST_REPEATS } {
        let sample = bench.measure(trial)?;
        eprint!(" {} s", figure(sample.usage.seconds));
        for ((_, way), others) in results.iter().filter(|((case, _), _)| *case == trial.0) {
            for other in others.iter().flatten() {
                ensure!(
                    sample.answer == other.answer,
                    "its answer is {}, but {way} gave {}",
                    sample.answer,
                    other.answer
                );
                let digests = sample.digests.as_ref().zip(other.digests.as_ref());
                ensure!(digests.is_none_or(|(ours, theirs)| ours == theirs), "its tables differ from those of {way}");
            }
        }
        seconds += sample.usage.seconds;
        if let Ok(samples) = results.entry(trial).or_insert(Ok(Vec::new())) {
            samples.push(sample);
        }
        if seconds >= REPEAT_SECONDS {
            break;
        }
    }
    Ok(())
}

fn cells(row: &Row, results: &Results) -> [String; 8] {
    let name = row.name.to_owned();
    let job = format!("`{}`", row.trial.0);
    let how = row.trial.1.to_string();
    if row.trials().iter().any(|trial| results[trial].is_err()) {
        return [name, job, how, String::new(), String::new(), "**failed**".into(), String::new(), String::new()];
    }
    let usages = |trial: &Trial| results[trial].iter().flatten().map(|sample| sample.usage);
    let seconds = |trial: &Trial| median(usages(trial).map(|usage| usage.seconds));
    let time =
        |trial: &Trial| format!("{} s{}", figure(seconds(trial)), if rows::is_slow(*trial) { " (once)" } else { "" });
    let compared = |other: &Trial| match other {
        (case, way) if *case == row.trial.0 => format!("{way}: {}", time(other)),
        (case, _) => format!("`{case}`: {}", time(other)),
    };
    let ours = seconds(&row.trial);
    let (others, result, target) = match &row.goal {
        Goal::Faster(other, targets) => {
            let ratio = seconds(other) / ours;
            let verdicts: Vec<String> =
                targets.iter().map(|&least| verdict(&least.to_string(), ratio >= least)).collect();
            (compared(other), format!("{} times faster", figure(ratio)), verdicts.join("; "))
        }
        Goal::NoSlower(others, most) => {
            let ratio = ours * others.len() as f64 / others.iter().map(seconds).sum::<f64>();
            let others: Vec<String> = others.iter().map(compared).collect();
            (
                others.join("; "),
                format!("{} times as long", figure(ratio)),
                verdict(&format!("at most {most}"), ratio <= *most),
            )
        }
        Goal::Seconds(most) => (String::new(), String::new(), verdict(&format!("under {most} s"), ours < *most)),
        Goal::NanosecondsEach(heaps, most) => {
            let each = 1e9 * ours / *heaps as f64;
            (String::new(), format!("{} ns a heap", figure(each)), verdict(&format!("under {most} ns"), each < *most))
        }
        Goal::BytesBothWays(most) | Goal::BytesToEach(most) => {
            let traffic = results[&row.trial].iter().flatten().flat_map(|sample| &sample.traffic);
            let counts_up = matches!(row.goal, Goal::BytesBothWays(_));
            let bytes = traffic.map(|each| each.down + if counts_up { each.up } else { 0 }).max().unwrap_or(0) as f64;
            let result = format!(
                "{} MB {}",
                figure(bytes / 1e6),
                if counts_up { "up and down" } else { "to one worker at most" }
            );
            (String::new(), result, verdict(&format!("at most {} MB", most / 1e6), bytes <= *most))
        }
        Goal::Agrees(other) => (compared(other), String::new(), verdict("the same answer", true)),
    };
    let peak = usages(&row.trial).map(|usage| usage.peak_bytes).fold(0.0, f64::max);
    let bound = row.memory.map(|bound| verdict(&format!(" of {:.0}", bound / 1e6), peak <= bound));
    [
        name,
        job,
        how,
        time(&row.trial),
        others,
        result,
        target,
        format!("{:.0} MB{}", peak / 1e6, bound.unwrap_or_default()),
    ]
}
