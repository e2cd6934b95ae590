//! kill -9 at random moments. `MEXWAVE_KILLS` sets how many; the default keeps it short.

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::{Sandbox, W_4E6, w};

#[test]
fn every_job_ends_right_whoever_is_killed_whenever() {
    let wanted: u32 = std::env::var("MEXWAVE_KILLS").map_or(20, |text| text.parse().unwrap());
    let mut random = SmallRng::seed_from_u64(459);
    let mut kills = [0; 3];
    let mut jobs = 0;
    while kills.iter().sum::<u32>() < wanted {
        let sandbox = Sandbox::new();
        let start = |which: usize| match which {
            0 => sandbox.spawn("coordinator --board 4e6 --stones 1e7 --listen 0 --checkpoint-every 30ms --json"),
            _ => sandbox.worker(&format!("w{which}")),
        };
        let mut processes = [0, 1, 2].map(start);
        while kills.iter().sum::<u32>() < wanted && processes[0].is_running() {
            std::thread::sleep(Duration::from_millis(random.random_range(0..400)));
            let victim = random.random_range(0..3);
            if processes[victim].is_running() {
                // A crash must never look like damage, or cause an error.
                let log = processes[victim].log();
                assert!(["damaged", "panicked", "banned", "mexwave:"].iter().all(|word| !log.contains(word)), "{log}");
                processes[victim].signal(rustix::process::Signal::KILL);
                processes[victim] = start(victim);
                kills[victim] += 1;
            }
        }
        let [coordinator, ..] = processes;
        let report = coordinator.wait().json();
        // The cold heaps: github.com/sen-ltd/subtract-a-square.
        assert_eq!((w(&report), report["stones"]["cold_count"].as_u64()), (W_4E6, Some(69_489)));
        jobs += 1;
    }
    println!("{jobs} jobs; kills of the coordinator and of each worker: {kills:?}");
}
