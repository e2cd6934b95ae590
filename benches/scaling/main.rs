//! Simulates large jobs on many cores, by driving the real scheduler with virtual workers at measured kernel rates.
//!
//! `cargo bench --bench scaling` computes no table, and its figures are the same on any machine. It models the cores of
//! each machine, latency, the coordinator's bandwidth and its feed windows. It leaves out failures, disks, spot checks,
//! and cores that slow each other down through a shared cache or memory bus.

#[path = "../common/mod.rs"]
mod common;
mod network;
mod rates;
mod simulation;
mod worker;

use clap::{Parser, ValueEnum};
use mexwave_games::{Board, Heaps, Job};

use common::{figure, print_table, size, verdict};
use network::Link;
use simulation::{Machine, simulate};

const CORES_PER_MACHINE: u32 = 16;

/// Simulates the scheduler on clusters
#[derive(Parser)]
struct Options {
    /// What to simulate [default: all]
    parts: Vec<Part>,
    /// The sizes of the clusters
    #[arg(long, value_delimiter = ',', default_value = "1,2,4,8,16,32,64,128,256,512,1024")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 16))]
    cores: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// W(10^9), against the number of cores
    Board,
    /// Cold heaps to 10^12, against the number of cores
    Stones,
    /// W(10^9) on four machines, of which one is slow
    Target,
    /// Small jobs on one and two workers, to compare with real runs
    Predictions,
}

fn board(width: u64, height: u64) -> Job {
    Job { board: Some(Board::new(width, height)), ..Job::default() }
}

fn stones(max_heap: u64) -> Job {
    Job { stones: Some(Heaps::squares(max_heap)), ..Job::default() }
}

fn main() {
    let Some(Options { parts, cores }) = common::options() else { return };
    let record = board(1_000_000_000, 1_000_000_000);
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        match part {
            Part::Board => against_cores("W(10^9)", &record, &cores),
            Part::Stones => against_cores("cold heaps to 10^12", &stones(1_000_000_000_000), &cores),
            Part::Target => target(&record),
            Part::Predictions => predictions(),
        }
    }
}

fn against_cores(name: &str, job: &Job, sizes: &[u32]) {
    for link in [Link::LAN, Link::DISTANT] {
        let on = |cores: u32| {
            let firsts = (0..cores).step_by(CORES_PER_MACHINE as usize);
            let machines = firsts.map(|first| Machine { cores: CORES_PER_MACHINE.min(cores - first), speed: 1.0 });
            simulate(job, &machines.collect::<Vec<_>>(), link)
        };
        let alone = on(1).seconds;
        let row = |&cores: &u32| {
            let outcome = on(cores);
            let [time, serial_path, fan_out] = [outcome.seconds, outcome.serial_path, outcome.fan_out].map(seconds);
            [cores.to_string(), time, figure(alone / outcome.seconds), percent(outcome.useful), serial_path, fan_out]
        };
        println!("Simulated: {name} over {}, on machines of up to {CORES_PER_MACHINE} cores.\n", link.name);
        let heading = ["cores", "time", "times faster", "cores usefully busy", "serial path", "fan-out"];
        print_table(heading, &sizes.iter().map(row).collect::<Vec<_>>());
    }
    println!("The last two columns are ceilings on speed: the tables can take no less than either.\n");
}

fn target(job: &Job) {
    let machines = [1.0, 1.0, 1.0, 0.5].map(|speed| Machine { cores: CORES_PER_MACHINE, speed });
    let outcome = simulate(job, &machines, Link::LAN);
    println!("Simulated: W(10^9) over {}, on 4 machines of 16 cores, one at half speed.\n", Link::LAN.name);
    let row = [seconds(outcome.seconds), percent(outcome.useful), verdict("75%", outcome.useful >= 0.75)];
    print_table(["time", "cores usefully busy", "target"], &[row]);
}

fn predictions() {
    let side = 10_000_000;
    let heap = 1 << 31;
    let jobs = [
        (format!("--board {}", size(side)), board(side, side)),
        (format!("--board {}x1", size(side)), board(side, 1)),
        (format!("--stones {}", size(heap)), stones(heap)),
    ];
    let rows = jobs.map(|(name, job)| {
        let [one, two] = [1, 2]
            .map(|workers| simulate(&job, &vec![Machine { cores: 1, speed: 1.0 }; workers], Link::LOOPBACK).seconds);
        [format!("`{name}`"), seconds(one), seconds(two), figure(one / two)]
    });
    println!(
        "Simulated: one-thread workers over {}. `cargo bench --bench yardstick -- workers` runs them.\n",
        Link::LOOPBACK.name
    );
    print_table(["job", "1 worker", "2 workers", "times faster"], &rows);
}

fn seconds(seconds: f64) -> String {
    format!("{} s", figure(seconds))
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}
