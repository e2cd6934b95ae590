//! Stopping a run in each way, and carrying on.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use mexwave::{Error, RunDirectory};
use mexwave_worker::Home;
use rustix::process::Signal;

use crate::support::{Sandbox, W_4E6, w, wait_until};

#[test]
fn a_run_keeps_what_it_said_was_on_disk_however_it_is_stopped() {
    let sandbox = Sandbox::new();
    let mut kept = 0.0;
    let stops = [(&[Signal::INT][..], Some(130)), (&[Signal::TERM, Signal::TERM], Some(143)), (&[Signal::KILL], None)];
    for (index, (signals, code)) in stops.into_iter().enumerate() {
        let first = "run --board 4e6 --threads 1 --kernel portable --checkpoint-every 50ms";
        let run = sandbox.spawn(if index == 0 { first } else { "resume" });
        kept = sandbox.wait_for_progress(kept + 0.01);
        for &signal in signals.iter() {
            run.signal(signal);
        }
        let exit = run.wait();
        assert!(exit.code == code && (index == 0 || exit.stderr.contains("kept")), "{exit:?}");
        let status = sandbox.status();
        assert!(status["state"] == "stopped" && status["progress"].as_f64().unwrap() >= kept, "{status}");
        assert_eq!(status["workers"][0]["kernel"], "portable");
        kept = status["progress"].as_f64().unwrap();
    }
    sandbox.run("report").expect(4, "has not finished");
    let exit = sandbox.run("resume --kernel auto --json");
    let said: f64 = exit.stderr.split(['%']).next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
    assert!(said >= 100.0 * kept - 0.1, "{exit:?}");
    assert_eq!(w(&exit.json()), W_4E6);
}

#[test]
fn workers_start_first_and_follow_a_killed_coordinator_to_another_port() {
    let sandbox = Sandbox::new();
    let workers = ["a", "b"].map(|name| sandbox.worker(&format!("{name} --kernel portable")));
    for worker in workers.iter() {
        worker.wait_to_say("is not there");
    }
    let coordinator = sandbox.coordinator("--board 2e6 --checkpoint-every 50ms");
    for worker in workers.iter() {
        worker.wait_to_say("working on");
    }
    sandbox.wait_for_progress(0.0);
    drop(coordinator);
    // benches/yardstick.c finds the same.
    assert_eq!(w(&sandbox.json("resume")), "7562455009280591");
    for worker in workers {
        let exit = worker.wait();
        assert!(!exit.expect(0, "lost the coordinator").stderr.contains("close_notify"), "{exit:?}");
    }
}

/// The system takes a moment to end a killed process. A call in this process begins well within that.
#[test]
fn a_process_that_has_just_been_killed_is_in_the_way_of_no_other() {
    let sandbox = Sandbox::new();
    let cancelled = Arc::new(AtomicBool::new(true));
    let run = RunDirectory::new(sandbox.path("mexwave-run")).cancelled_by(cancelled);
    for _ in 0..5 {
        let coordinator = sandbox.coordinator("--board 1e8");
        let worker = sandbox.worker("first");
        worker.wait_to_say("working on");
        worker.signal(Signal::KILL);
        assert!(Home::take(&sandbox.path("mexwave-worker")).unwrap().path.ends_with("slot-1"));

        let job = run.jobs().unwrap().remove(0);
        let mut options = run.options_of(&job).unwrap();
        let log = coordinator.log();
        options.listen = log.split("Listening on ").nth(1).unwrap().split(". ").next().map(str::to_owned);
        coordinator.signal(Signal::KILL);
        let ending = run.solve(&job, &options);
        assert!(matches!(ending, Err(Error::Cancelled(_))), "{ending:?}");
    }
}

#[test]
fn a_restarted_worker_keeps_its_replica_and_delivers_the_counts_that_the_coordinator_lost() {
    let sandbox = Sandbox::new();
    let counting = |status: serde_json::Value| status["phases"][2]["progress"].as_f64().unwrap_or(0.0);
    // The tables are on disk from the start, and no count ever gets there.
    sandbox.json("run --board 4000001");
    let coordinator = sandbox.coordinator("--board 4e6 --checkpoint-every 1h");
    let worker = sandbox.spawn("worker --join mexwave-run/join --threads 1 --kernel portable");
    wait_until("counts", || counting(sandbox.json("status --join mexwave-run/join")) > 0.0);
    drop(coordinator);
    worker.signal(Signal::TERM);
    worker.wait().expect(143, "stopped");

    let worker = sandbox.worker("again");
    let exit = sandbox.run("resume --json");
    assert!(w(&exit.json()) == W_4E6 && !exit.stderr.contains("counting:"), "{exit:?}");
    assert!(!worker.wait().expect(0, " table entries, ").stderr.contains(" 0 finished"));
}

#[test]
fn a_frozen_worker_holds_nobody_up() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--board 4e6 --checkpoint-every 50ms");
    let frozen = sandbox.worker("frozen --kernel portable");
    sandbox.wait_for_progress(0.02);
    frozen.signal(Signal::STOP);
    let _other = sandbox.worker("other");
    assert_eq!(w(&coordinator.wait().json()), W_4E6);
    frozen.signal(Signal::CONT);
    frozen.wait().expect(0, "The job is done");
}
