//! Runs that nobody watches: which failures are worth another try, what is logged, and what is reported.

use std::net::TcpListener;

use rustix::process::Signal;

use crate::support::{BINARY, Process, Sandbox, w};

/// Its values outgrow 16 bits, which its moves do not show beforehand.
const OVERFLOWING: &str = "--nim-values 140000 --take 2-";

fn shell(sandbox: &Sandbox, script: &str) -> Process {
    Process::start(sandbox.command("sh").args(["-c", script, BINARY]))
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's ulimit -v")]
fn a_staying_worker_outlasts_a_bad_join_file_a_job_too_large_and_one_that_fails() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("mexwave-run")).unwrap();
    std::fs::write(sandbox.path("mexwave-run/join"), "mexwave-join 1\naddress loc").unwrap();
    let worker = shell(&sandbox, r#"ulimit -v 600000 && exec "$0" worker --join mexwave-run/join --threads 1 --stay"#);
    worker.wait_to_say("waiting for the next job");
    let too_large = sandbox.coordinator("--board 2e8");
    worker.wait_to_say("(ulimit -v); waiting for the next job");
    drop(too_large);
    sandbox.coordinator(OVERFLOWING).wait().expect(2, "does not fit in 16 bits");
    worker.wait_to_say("kept up to there; waiting for the next job");
    assert_eq!(w(&sandbox.coordinator("--board 100").wait().json()), "31395");
    worker.signal(Signal::TERM);
    worker.wait().expect(143, "");
}

#[test]
fn a_busy_port_is_worth_another_try_and_a_wrong_address_is_not() {
    let sandbox = Sandbox::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    sandbox.run(&format!("run 5 --http {}", taken.local_addr().unwrap())).expect(1, "in use");
    sandbox.run("run 5 --http 127.0.0.1:99999").expect(2, "--http");
    sandbox.run("run 5 --checkpoint-every 18446744073709551615s1000ms").expect(2, "not a duration");
    sandbox.run("run 5 --checkpoint-every 11y").expect(2, "ten years");
}

#[test]
fn a_log_filter_for_another_program_hides_nothing() {
    for (filter, is_shown) in [("otherapp=debug", true), ("info,", true), (",", true), ("error", false)] {
        let sandbox = Sandbox::new();
        sandbox.json("run --board 100");
        std::fs::write(sandbox.path("mexwave-run/store/strip-squares.table"), "rubbish").unwrap();
        let exit = Process::start(sandbox.command(BINARY).arg("resume").env("RUST_LOG", filter)).wait();
        assert_eq!(["is damaged", "Resuming"].map(|words| exit.stderr.contains(words)), [is_shown; 2], "{filter}");
    }
}

#[test]
fn processor_time_is_no_more_than_the_system_counted() {
    let sandbox = Sandbox::new();
    let script = r#""$0" run --board 1e6 --threads 32 --json > report.json && times"#;
    let times = Process::start(sandbox.command("bash").args(["-c", script, BINARY]).env("LC_ALL", "C")).wait();
    let seconds = |time: &str| {
        let (minutes, seconds) = time.trim_end_matches('s').split_once('m').unwrap();
        60.0 * minutes.parse::<f64>().unwrap() + seconds.parse::<f64>().unwrap()
    };
    let counted: f64 = times.expect(0, "").stdout.split_whitespace().map(seconds).sum();
    let reported = sandbox.json("report")["run"]["processor_seconds"].as_f64().unwrap();
    assert!(0.0 < reported && reported <= counted + 0.02, "{reported} of {counted}");
}
