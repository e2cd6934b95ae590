//! The real coordinator and workers in one thread, on a simulated clock, network and disks, under seeded faults.
//!
//! Each seed mixes power losses with torn and lost writes, damaged files, partitions, broken sessions, delays,
//! duplicated and replayed messages, hung threads, flipped bits in any process's memory and, under `--double-check`, a
//! worker that lies. It asserts the reference's answer and tables, that readers are never served a wrong entry, that
//! saved work is kept, that no honest worker is banned, and that the job ends once the faults do.
//!
//! Other seeds refute an entry, then run, remove and damage at
//! random, and assert that nothing wrong is served again.
//!
//! `MEXWAVE_SEEDS=17` replays one seed and prints its trace; `MEXWAVE_SEEDS=0..100000` runs many.

mod cases;
mod coordinator_host;
mod faults;
#[path = "../../games/tests/all/flips.rs"]
mod flips;
mod memory;
mod network;
mod node;
mod refutations;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

const USUAL_SEEDS: Range<u64> = 0..300;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("MEXWAVE_SEEDS") else { return USUAL_SEEDS };
    let number = |text: &str| text.parse::<u64>().expect("MEXWAVE_SEEDS is a number or FIRST..END");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(first, end)| number(first)..number(end))
}

#[test]
fn every_seed_ends_with_the_right_answer() {
    let cases = cases::all();
    let seeds = seeds();
    let mut seen = BTreeMap::new();
    for seed in seeds.clone() {
        let run =
            catch_unwind(AssertUnwindSafe(|| world::World::new(seed, &cases, seeds.end - seeds.start == 1).run()));
        let tally = run.unwrap_or_else(|_| panic!("seed {seed} failed; replay it with MEXWAVE_SEEDS={seed}"));
        for (what, times) in tally {
            *seen.entry(what).or_insert(0) += times;
        }
    }
    println!("seeds {seeds:?}: {seen:#?}");
    // Check that the faults had an effect, or the test would prove nothing.
    for what in [
        "ban",
        "cut",
        "damage noticed",
        "interruption",
        "lie",
        "resumed count",
        "range ahead",
        "torn save",
        "own slice",
        "axis dropped",
        "result spoilt by a flipped bit",
        "kill before a flipped bit was found",
        "worker's memory fault",
        "coordinator's memory fault",
        "check of a segment in doubt",
        "contradiction",
        "flip in a worker's values of a table",
        "flip in a worker's list of cold heaps",
        "flip in a worker's list of moves",
        "flip in a worker's list of rare heaps",
        "flip in a worker's index of the sieve",
        "flip in a worker's outline of a table",
        "flip in a worker's running counts of options",
        "flip in a worker's digests of a table",
        "flip in a worker's counts of a shard",
        "flip in the coordinator's values of a table",
        "flip in the coordinator's list of cold heaps",
        "flip in the coordinator's counts of a shard",
        "flip in the coordinator's targets of a shard",
    ] {
        assert!(seeds != USUAL_SEEDS || seen.contains_key(what), "no seed had a {what}");
    }
}

#[test]
fn a_seed_always_tells_the_same_story() {
    let cases = cases::all();
    for seed in 0..5 {
        assert_eq!(world::World::new(seed, &cases, false).run(), world::World::new(seed, &cases, false).run());
    }
}
