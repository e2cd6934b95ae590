//! What an operator can find out: the log, the history, and the dates in the report.

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{BINARY, Process, Sandbox, W_1E6, w, wait_until};

fn history(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    let printed = sandbox.run(&format!("history {flags} --json")).stdout;
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn events(sandbox: &Sandbox, flags: &str) -> String {
    history(sandbox, flags).iter().filter_map(|entry| entry["event"].as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_history_tells_of_a_lost_worker_a_kill_and_a_resume() {
    let sandbox = Sandbox::new();
    sandbox.run("history").expect(4, "holds no job");
    let coordinator = sandbox.coordinator("--board 1e8");
    let worker = sandbox.worker("a");
    coordinator.wait_to_say("joined");
    worker.signal(Signal::KILL);
    wait_until("the loss", || events(&sandbox, "").ends_with("worker-lost"));
    wait_until("its status", || sandbox.status()["workers"][0]["lost"] == true);
    assert!(sandbox.run("status").stdout.contains("Lost: a."));
    assert!(coordinator.log().lines().last().is_some_and(|line| line.starts_with("20")));
    assert!(coordinator.log().contains("Z  WARN worker a was lost: its connection"), "{}", coordinator.log());
    coordinator.signal(Signal::KILL);
    coordinator.wait();
    let resumed = sandbox.spawn("resume");
    resumed.wait_to_say("Listening");
    resumed.signal(Signal::TERM);
    resumed.wait().expect(143, "stopped");
    assert_eq!(events(&sandbox, ""), "started worker-joined worker-lost killed resumed stopped");
    assert_eq!((&history(&sandbox, "")[2]["worker"], &sandbox.status()["restarts"]), (&"a".into(), &1.into()));

    sandbox.json("run 100");
    sandbox.json("verify");
    sandbox.json("remove 100");
    assert_eq!(events(&sandbox, "100"), "started finished verified removed");
    for (since, count) in [("1h", 10), ("2020-01-01", 10), ("2020-01-01T08:00", 10), ("9000-01-01T00:00:00Z", 0)] {
        assert_eq!(history(&sandbox, &format!("--since {since}")).len(), count, "{since}");
    }
    sandbox.run("history --since 2026").expect(2, "neither a duration");
}

#[test]
fn the_report_gives_the_dates_the_restarts_and_the_processor_time() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--board 1e6");
    coordinator.signal(Signal::TERM);
    coordinator.wait();
    let report = sandbox.json("resume --threads 1");
    let run = &report["run"];
    assert_eq!((w(&report), &run["restarts"]), (W_1E6, &1.into()));
    assert!(run["started"].as_str() <= run["finished"].as_str() && run["started"].is_string());
    assert!((0.01..=run["seconds"].as_f64().unwrap()).contains(&run["processor_seconds"].as_f64().unwrap()));
    let again = sandbox.json("run --board 1e6");
    assert!(["started", "finished", "restarts"].iter().all(|key| again["run"][key] == run[key]));
    assert!(sandbox.run("report").stdout.contains("with 1 restart and"));
}

#[test]
fn rust_log_sets_how_much_is_logged() {
    let sandbox = Sandbox::new();
    sandbox.json("run 100");
    let log = |filter: &str, job: &str| {
        let exit = Process::start(sandbox.command(BINARY).args(["run", job]).env("RUST_LOG", filter)).wait();
        exit.expect(0, "").stderr.clone()
    };
    assert!(log("", "100").contains(" INFO Resuming") && log("warn", "100").is_empty());
    assert!(log("debug", "200").contains(" DEBUG lease granted"));
    assert!(log("a=b=c", "100").contains("RUST_LOG is ignored"));
}
