//! What a pair costs each kernel on one thread, beside the cost of merely reading its bytes.
//!
//! `cargo bench --bench kernels` takes about a minute. `-- 1e7 1e8` adds a size whose tables take some minutes to
//! compute, unless `--dir` names a run that has them. `-- --made-up` times strips of up to 7.5·10^8 entries in half a
//! minute and 2 GB. The rates in `benches/scaling/` come from here.
//!
//! To compare with another commit, build this benchmark in its tree, and run that with `--made-up --save FILE`. Then run
//! this one with `--made-up --baseline FILE`.

#[path = "../common/mod.rs"]
mod common;
mod made_up;
#[path = "../common/median.rs"]
mod median;
mod probe;
mod timing;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use mexwave_coordinator::Archive;
use mexwave_games::{Axis, Board, Kernel, MoveSet, TableKind, TableSpec, solve_table};

use common::{figure, print_table, size, verdict};
use probe::Probe;

/// How many ranges lie between a lease and the frontier: with two threads, and in a cluster.
const AHEAD: [u64; 2] = [1, 16];
/// The targets that are counted beside those of a board of the table's size: about those of W(10^9).
const MANY_TARGETS: u32 = 1024;
/// Streams read this many positions for each move: about as many as the table kernels do, and as counting does.
const STREAMED: [usize; 2] = [1 << 12, 1 << 17];
/// A table of cold heaps is this many times longer than the others.
const COLD_SCALE: u64 = 100;

/// Times the kernels in the upper halves of real tables
#[derive(Parser)]
struct Options {
    /// The lengths of the tables, from 5e6 up
    #[arg(default_value = "1e7", value_parser = length)]
    sizes: Vec<u64>,
    /// The instruction set
    #[arg(long, default_value = "auto")]
    kernel: Kernel,
    /// Take the tables from this run directory, where it has enough of them
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Time only the tables whose keys contain this, such as strip, triangular, nim or cold
    #[arg(long, default_value = "")]
    only: String,
    /// The positions in a range of values; one of cold heaps has 1024 times as many, up to its limit
    #[arg(long, default_value_t = 1 << 14, value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    range: u64,
    /// Time made-up strips of the sizes of W(3e8) and W(1e9), in place of real tables
    #[arg(long, conflicts_with_all = ["sizes", "dir", "only", "range"])]
    made_up: bool,
    /// Write the figures of the made-up strips to this file
    #[arg(long, value_name = "FILE", requires = "made_up")]
    save: Option<PathBuf>,
    /// Compare them with the figures in this file
    #[arg(long, value_name = "FILE", requires = "made_up")]
    baseline: Option<PathBuf>,
}

fn length(text: &str) -> Result<u64, &'static str> {
    text.parse::<f64>()
        .ok()
        .filter(|size| (5e6..=4e9).contains(size))
        .map(|size| size as u64)
        .ok_or("not from 5e6 to 4e9")
}

impl Options {
    fn probe(&self, spec: &TableSpec, len: u64) -> Result<Probe> {
        let stored = self.dir.as_ref().map(|dir| Archive::in_directory(dir).table(spec)).transpose()?.flatten();
        let table = match stored {
            Some(stored) if stored.positions()? >= len => stored.load(len)?,
            _ => {
                eprintln!("computing the {spec} to {}", size(len));
                solve_table(Kernel::best(), spec.clone(), len)?
            }
        };
        let step = if !spec.kind.holds_values() { self.range << 10 } else { self.range };
        Ok(Probe { kernel: self.kernel, step: step.min(spec.kind.longest_slice()).min(len / 600), table })
    }
}

fn main() -> Result<()> {
    let Some(options) = common::options::<Options>() else { return Ok(()) };
    println!("Processor time of one thread, with the {} kernel.\n", options.kernel);
    if options.made_up { time_made_up_strips(&options) } else { time_real_tables(&options) }
}

fn time_made_up_strips(options: &Options) -> Result<()> {
    let mut baseline = made_up::Figures::new();
    if let Some(path) = &options.baseline {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        baseline = serde_json::from_slice(&bytes).with_context(|| format!("{} has no figures", path.display()))?;
    }
    let figures = made_up::measure(options.kernel, &baseline)?;
    if let Some(path) = &options.save {
        fs::write(path, serde_json::to_vec(&figures)?).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn time_real_tables(options: &Options) -> Result<()> {
    let specs = [
        (TableKind::Strip, MoveSet::SQUARES),
        (TableKind::Strip, MoveSet::TRIANGULAR),
        (TableKind::Nim, MoveSet::SQUARES),
        (TableKind::Cold, MoveSet::SQUARES),
    ];
    for spec in
        specs.map(|(kind, moves)| TableSpec { kind, moves }).iter().filter(|spec| spec.key().contains(&options.only))
    {
        let mut rows = Vec::new();
        let mut first_costs = Vec::new();
        for (index, &len) in options.sizes.iter().enumerate() {
            let is_cold = !spec.kind.holds_values();
            let probe = options.probe(spec, if is_cold { COLD_SCALE * len } else { len })?;
            let streams = (!is_cold).then(|| STREAMED.map(|block| probe.stream(block)));
            for (line, Line { work, nanoseconds, note, must_scale }) in lines(&probe, streams)?.into_iter().enumerate()
            {
                let each = nanoseconds / probe.moves();
                let mut notes = Vec::from_iter(note);
                if index == 0 {
                    first_costs.push(each);
                } else if must_scale && !is_cold {
                    let growth = each / first_costs[line];
                    let target = verdict("at most 1.5", growth <= 1.5);
                    notes.push(format!("{} times the cost at {} ({target})", figure(growth), size(options.sizes[0])));
                }
                let floor = streams.map(|streams| figure(nanoseconds / streams[0].min(streams[1])));
                let each = if is_cold { String::new() } else { figure(each) };
                rows.push([
                    size(probe.table.len()),
                    work,
                    figure(nanoseconds),
                    each,
                    floor.unwrap_or_default(),
                    notes.join("; "),
                ]);
            }
        }
        println!("The {spec}:\n");
        print_table(["size", "work", "ns a position", "ns a pair", "times the stream", "targets"], &rows);
    }
    Ok(())
}

struct Line {
    work: String,
    /// For each position.
    nanoseconds: f64,
    note: Option<String>,
    /// Whether a pair should cost much the same at every size.
    must_scale: bool,
}

fn lines(probe: &Probe, streams: Option<[f64; 2]>) -> Result<Vec<Line>> {
    let line = |work, nanoseconds, must_scale| Line { work, nanoseconds, note: None, must_scale };
    let resolving = probe.resolve(probe.step)?;
    let mut lines = vec![line(format!("resolve a range of {}", size(probe.step)), resolving, true)];
    // The difference shows what each range costs to set up.
    let short = probe.step.div_ceil(8);
    lines.push(line(format!("resolve a range of {}", size(short)), probe.resolve(short)?, false));
    for ahead in AHEAD {
        let (absorbing, left) = probe.wavefront(ahead)?;
        let ratio = absorbing / resolving;
        let note = Some(format!("{} times resolving", figure(ratio)));
        lines.push(Line { note, ..line(format!("absorb it, {ahead} ahead of the frontier"), absorbing, false) });
        lines.push(line("resolve what that leaves".to_owned(), left, false));
    }
    let board = Board::square(probe.table.len());
    let usual = Board::about_targets(Axis::BOTH.map(|axis| board.about_value_bound(axis)));
    let counts = [usual, MANY_TARGETS]
        .into_iter()
        .filter_map(|targets| Some(line(format!("count {targets} targets"), probe.count(targets)?, false)));
    lines.extend(counts);
    let streams = STREAMED.iter().zip(streams.into_iter().flatten());
    lines.extend(
        streams.map(|(block, nanoseconds)| line(format!("stream, {block} positions at a time"), nanoseconds, false)),
    );
    Ok(lines)
}
