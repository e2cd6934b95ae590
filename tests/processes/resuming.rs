//! Stopping a run in each way, and carrying on.

use rustix::process::Signal;

use crate::support::{Sandbox, W_4E6, w, wait_until};

#[test]
fn a_run_keeps_what_it_said_was_on_disk_however_it_is_stopped() {
    let (sandbox, mut kept) = (Sandbox::new(), 0.0);
    let stops = [(&[Signal::INT][..], Some(130)), (&[Signal::TERM, Signal::TERM], Some(143)), (&[Signal::KILL], None)];
    for (index, (signals, code)) in stops.into_iter().enumerate() {
        let first = "run --board 4e6 --threads 1 --kernel portable --checkpoint-every 50ms";
        let run = sandbox.spawn(if index == 0 { first } else { "resume" });
        kept = sandbox.wait_for_progress(kept + 0.01);
        signals.iter().for_each(|&signal| run.signal(signal));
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
    workers.iter().for_each(|worker| worker.wait_to_say("is not there"));
    let coordinator = sandbox.coordinator("--board 4e6 --checkpoint-every 50ms");
    sandbox.wait_for_progress(0.05);
    drop(coordinator);
    assert_eq!(w(&sandbox.json("resume")), W_4E6);
    for worker in workers {
        worker.wait().expect(0, "lost the coordinator");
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

/// Made by the first release, with `run --board 300x200 --heights 1-3,7 --stones 20000 --nim-values 900 --take 2,5,7`.
#[test]
fn a_finished_directory_of_format_1_opens_whole_and_verifies() {
    let sandbox = Sandbox::with_fixture("format-1-finished");
    let published = std::fs::read_to_string(sandbox.path("mexwave-run/report.txt")).unwrap();
    let report = sandbox.json("report");
    assert_eq!(
        report,
        serde_json::from_slice::<serde_json::Value>(&std::fs::read(sandbox.path("mexwave-run/report.json")).unwrap())
            .unwrap()
    );
    let text = sandbox.run("report").expect(0, "").stdout.clone();
    let figures: Vec<&str> = published.lines().filter(|line| line.contains(" = ") || line.contains("digest")).collect();
    assert!(figures.len() > 6 && figures.iter().all(|line| text.contains(line)), "{text}");
    assert_eq!(sandbox.json("verify")["ok"], true);
    let resumed = sandbox.run("resume --json").expect(0, "kept 100.0%").json();
    assert_eq!((w(&resumed), &resumed["tables"]), (w(&report), &report["tables"]));
    assert_eq!(resumed["checking"]["level"], "verified");
}

/// The fixture was made by the first release and must never be made again: it stands for what users have stored.
#[test]
fn a_half_finished_directory_of_format_1_resumes() {
    let sandbox = Sandbox::with_fixture("format-1");
    let (keys, status) = (std::fs::read(sandbox.path("mexwave-run/credentials")).unwrap(), sandbox.status());
    assert!(status["state"] == "stopped" && (0.2..0.9).contains(&status["progress"].as_f64().unwrap()), "{status}");
    assert_eq!(w(&sandbox.json("report 3000")), "55837744");
    sandbox.json("verify 3000");

    let worker = sandbox.worker("old");
    let exit = sandbox.run("resume --json");
    let report = exit.expect(0, "Resuming").json();
    assert_eq!((w(&report), report["stones"]["cold_count"].as_u64()), ("2477885152", Some(69_489)));
    let logs = worker.wait().expect(0, "2 finished").stderr.clone() + &exit.stderr;
    assert!(!logs.contains("damaged") && !logs.contains("missing"), "{logs}");
    assert_eq!(std::fs::read(sandbox.path("mexwave-run/credentials")).unwrap(), keys);
    sandbox.json("verify");
}

/// Made by the first release, whose `avx512` kernel counted no winning move here. It must never be made again.
#[test]
fn a_count_that_version_0_1_0_skipped_is_not_served_and_is_made_again() {
    let sandbox = Sandbox::with_fixture("skipped-count");
    sandbox.run("report").expect(4, "has not finished");
    // The reference's count.
    assert_eq!(sandbox.json("query flip --board 16500x1 --widths all")["winning_move_count"], "117");
    assert_eq!(w(&sandbox.json("resume --kernel auto")), "117");
}
