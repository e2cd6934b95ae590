//! What happens around a run: signals, blocked output, frozen workers, a vanishing directory and limits on memory.

use std::fs;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{BINARY, Process, Sandbox, W_1E6, files_in, w, wait_until, write_files};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn a_scheduler_s_warning_or_a_hangup_saves_and_stops() {
    // Through `env`, since whoever runs the tests may be ignoring hangups.
    let start = |sandbox: &Sandbox, hangups: &str| {
        let process =
            Process::start(sandbox.command("env").args([hangups, BINARY, "coordinator", "9", "--listen=127.0.0.1:0"]));
        process.wait_to_say("Listening on");
        process
    };
    let sandbox = Sandbox::new();
    for signal in [Signal::HUP, Signal::USR1, Signal::USR2, Signal::XCPU] {
        let coordinator = start(&sandbox, "--default-signal=HUP");
        coordinator.signal(signal);
        coordinator.wait().expect(128 + signal.as_raw(), "stopped with");
    }
    let coordinator = start(&sandbox, "--ignore-signal=HUP");
    coordinator.signal(Signal::HUP);
    let _worker = sandbox.worker("a");
    coordinator.wait().expect(0, "");
}

#[test]
fn blocked_output_holds_up_neither_work_nor_stopping() {
    let sandbox = Sandbox::new();
    let (_unread, mut full) = UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(b"x").is_ok() {}
    full.set_nonblocking(false).unwrap();
    let blocked = || Stdio::from(std::os::fd::OwnedFd::from(full.try_clone().unwrap()));
    let start = |arguments: &str, stdout: Stdio| {
        sandbox.command(BINARY).args(arguments.split(' ')).stdout(stdout).stderr(blocked()).spawn().unwrap()
    };
    let exit_code = |mut child: std::process::Child| {
        wait_until("an exit", || child.try_wait().unwrap().is_some());
        child.wait().unwrap().code()
    };
    let stopped = start("coordinator --board 1e6 --listen 127.0.0.1:0 --json", blocked());
    wait_until("the join file", || sandbox.path("mexwave-run/join").exists());
    kill_process(Pid::from_child(&stopped), Signal::TERM).unwrap();
    assert_eq!(exit_code(stopped), Some(143));

    let both = ["resume", "worker --join mexwave-run/join"].map(|arguments| start(arguments, Stdio::null()));
    assert_eq!(both.map(exit_code), [Some(0); 2]);
    assert_eq!(w(&sandbox.json("report")), W_1E6);
}

#[test]
fn status_shows_frozen_workers_and_after_a_kill_only_what_was_saved() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--board 1e8 --checkpoint-every 1h");
    let worker = sandbox.worker("a");
    let entries = |status: &serde_json::Value| {
        (0..2).map(|table| status["phases"][table]["frontier"].as_u64().unwrap()).sum::<u64>()
    };
    wait_until("an estimate", || sandbox.status()["eta_seconds"].is_number());
    worker.signal(Signal::STOP);
    wait_until("the silence to show", || sandbox.status()["waiting_for_workers"] == true);
    let status = sandbox.status();
    assert!(status["eta_seconds"].is_null() && entries(&status) > 0, "{status}");
    assert!(sandbox.run("status").stdout.contains("silent for"));
    drop(coordinator);
    let status = sandbox.status();
    assert!(status["state"] == "stopped" && entries(&status) == 0, "{status}");
}

#[test]
fn a_run_stops_writing_once_its_directory_is_not_its_own() {
    for (folder, is_put_back) in [("mexwave-run", false), ("mexwave-run", true), ("mexwave-run/store", true)] {
        let sandbox = Sandbox::new();
        let run = sandbox.spawn("run --board 1e8 --threads 1 --checkpoint-every 50ms");
        sandbox.wait_for_progress(0.0);
        run.signal(Signal::STOP);
        fs::rename(sandbox.path(folder), sandbox.path("moved")).unwrap();
        if is_put_back {
            write_files(&sandbox.path(folder), &[("other".into(), b"data".into())]);
        }
        run.signal(Signal::CONT);
        run.wait().expect(1, "was deleted, replaced or taken over");
        if is_put_back {
            // One write may have been past its check when the process was stopped.
            assert!(files_in(&sandbox.path(folder)).len() <= 2);
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's ulimit -v")]
fn under_a_limit_on_address_space_a_job_runs_or_is_refused() {
    let sandbox = Sandbox::new();
    let limited = |megabytes: u32, arguments: &str| {
        let script = format!("ulimit -v {} && exec \"$0\" {arguments}", megabytes << 10);
        Process::start(sandbox.command("sh").args(["-c", &script, BINARY]))
    };
    limited(1000, "run 1e5 --threads 16").wait().expect(0, "");
    limited(1000, "run 1e5 --threads 1000").wait().expect(2, "ulimit -v");
    let large = limited(2000, "run --stones 2^34 --threads 1 --checkpoint-every 50ms");
    wait_until("progress", || sandbox.status()["job"] == "--stones 17179869184");
    sandbox.wait_for_progress(0.0);
    drop(large);

    let _coordinator = sandbox.coordinator("--board 1e8");
    limited(300, "worker --join mexwave-run/join --threads 1").wait().expect(2, "ulimit -v");
}
