//! Connections that are idle, too many, slow or useless, all on loopback.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use mexwave::games::{Board, Job};
use mexwave::{Event, Options, RunDirectory};
use rustix::process::Signal;

use crate::support::{BINARY, Process, Sandbox, W_1E6, w, wait_until};

fn coordinator_with_few_files(sandbox: &Sandbox, files: u32, job: &str) -> Process {
    let script = format!("ulimit -n {files} && exec \"$0\" coordinator {job} --listen 127.0.0.1:0 --http 0 --json");
    let coordinator = Process::start(sandbox.command("sh").args(["-c", &script, BINARY]));
    coordinator.wait_to_say("Listening on");
    coordinator
}

/// The addresses on loopback that a process has mentioned.
fn addresses(process: &Process) -> Vec<String> {
    let port = |rest: &str| rest.chars().take_while(char::is_ascii_digit).collect::<String>();
    process.log().split("127.0.0.1:").skip(1).map(|rest| format!("127.0.0.1:{}", port(rest))).collect()
}

#[test]
fn idle_connections_keep_out_nobody_and_are_closed() {
    // This holds 450 sockets, and macOS starts a process with room for 256.
    mexwave_platform::raise_open_files();
    let sandbox = Sandbox::impatient();
    let coordinator = coordinator_with_few_files(&sandbox, 128, "--board 1e6 --checkpoint-every 50ms");
    let ports = addresses(&coordinator);
    let idle: Vec<TcpStream> =
        ports.iter().flat_map(|port| (0..150).map(move |_| TcpStream::connect(port).unwrap())).collect();
    assert_eq!(sandbox.json("status --join mexwave-run/join")["state"], "running");
    for mut newest in [&idle[149], &idle[299]] {
        newest.set_read_timeout(Some(Duration::from_secs(200))).unwrap();
        assert_eq!(newest.read(&mut [0]).unwrap(), 0);
    }
    let _idle: Vec<TcpStream> = (0..150).map(|_| TcpStream::connect(&ports[1]).unwrap()).collect();
    let _worker = sandbox.worker("a");
    assert_eq!(w(&coordinator.wait().json()), W_1E6);
}

#[test]
fn a_worker_too_many_is_told_why_and_gets_in_later() {
    let sandbox = Sandbox::new();
    // There is room for three.
    let coordinator = coordinator_with_few_files(&sandbox, 72, "--board 1e8");
    let mut workers = Vec::new();
    for name in ["a", "b", "c"] {
        workers.push(sandbox.worker(name));
        coordinator.wait_to_say(&format!("worker {name} joined"));
        workers.last().unwrap().signal(Signal::STOP);
    }
    let late = sandbox.worker("d");
    late.wait_to_say("raise `ulimit -n`");
    drop(workers);
    coordinator.wait_to_say("worker d joined");
}

#[test]
fn the_health_check_fails_while_the_scheduler_is_stuck() {
    let sandbox = Sandbox::new();
    let (release, held) = mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    let run = RunDirectory::new(sandbox.path("mexwave-run")).on_event(move |event| {
        if let Event::Solving { .. } = event {
            let _ = held.lock().unwrap().recv();
        }
    });
    let mut options = Options::default().with_timeout(Duration::from_secs(2));
    options.serves = true;
    options.listen = Some("127.0.0.1:0".into());
    options.threads = Some(1);
    let solving = thread::spawn(move || run.solve(&Job { board: Some(Board::square(9)), ..Job::default() }, &options));
    wait_until("the check to fail", || {
        thread::sleep(Duration::from_millis(500));
        let check = sandbox.run("status --join mexwave-run/join");
        check.code == Some(1) && check.stderr.contains("stuck")
    });
    drop(release);
    solving.join().unwrap().unwrap();
}

/// Passes `connections` connections on to `target`. Towards the worker it sends 100 kB a second, and at most `most` bytes.
fn slow_link(target: String, connections: usize, most: u64) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut near in listener.incoming().take(connections).flatten() {
            let Ok(far) = TcpStream::connect(&target) else { return };
            let mut from = near.try_clone().unwrap();
            let mut to = far.try_clone().unwrap();
            thread::spawn(move || std::io::copy(&mut from, &mut to));
            let mut limited = (&far).take(most);
            let mut buffer = [0; 10_000];
            while let Ok(len @ 1..) = limited.read(&mut buffer)
                && near.write_all(&buffer[..len]).is_ok()
            {
                thread::sleep(Duration::from_micros(10 * len as u64));
            }
            for stream in [near, far] {
                let _ = stream.shutdown(Shutdown::Both);
            }
        }
    });
    address
}

fn coordinator_of_a_long_job(sandbox: &Sandbox) -> Process {
    let moves: String = (0..140_000_u64).map(|k| format!("{}\n", 1 + k * 10_000_000)).collect();
    fs::write(sandbox.path("moves.txt"), moves).unwrap();
    sandbox.coordinator("--stones 1000 --take @moves.txt")
}

#[test]
fn a_job_arrives_over_a_link_that_takes_longer_than_a_ping_may() {
    // The job takes over 10 s to arrive, and a ping may take 6 s with the pause before it.
    let sandbox = Sandbox::impatient();
    let coordinator = coordinator_of_a_long_job(&sandbox);
    let _worker = sandbox.worker(&format!("a --connect {}", slow_link(addresses(&coordinator).remove(0), 1, u64::MAX)));
    assert_eq!(coordinator.wait().json()["stones"]["cold_count"], 501);
}

#[test]
fn sessions_that_get_nowhere_do_not_keep_a_worker_from_giving_up() {
    let sandbox = Sandbox::new();
    let coordinator = coordinator_of_a_long_job(&sandbox);
    let link = slow_link(addresses(&coordinator).remove(0), 1000, 20_000);
    let exit = sandbox.worker(&format!("a --connect {link} --give-up-after 3s")).wait();
    exit.expect(1, "without a coordinator: lost the coordinator: the connection broke: ");
}

#[test]
fn a_lingering_coordinator_tells_a_late_worker_whose_join_file_is_a_copy() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("100 --linger 10m");
    fs::copy(sandbox.path("mexwave-run/join"), sandbox.path("copy")).unwrap();
    sandbox.worker("a").wait().expect(0, "");
    sandbox.run("worker --join copy --threads 1").expect(0, "The job is done");
    coordinator.signal(Signal::TERM);
    assert_eq!(w(&coordinator.wait().json()), "31395");
}

#[test]
fn an_identity_outlives_a_worker_s_folder() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--board 1e8");
    for folder in ["first", "second"] {
        let mut command = sandbox.command(BINARY);
        command.args(["worker", "--join=mexwave-run/join", "--threads=1", "--name", folder, "--dir", folder]);
        let worker = Process::start(command.env("MEXWAVE_IDENTITY", "node-7"));
        coordinator.wait_to_say(&format!("worker {folder} joined"));
        drop(worker);
        coordinator.wait_to_say(&format!("worker {folder} was lost"));
    }
    let workers = || sandbox.status()["workers"].as_array().cloned().unwrap_or_default();
    wait_until("the status", || workers().iter().any(|worker| worker["name"] == "second"));
    assert_eq!(workers().len(), 1);
}

#[test]
fn a_timeout_that_cannot_work_is_refused() {
    let sandbox = Sandbox::new();
    for (timeout, cause) in [("soon", "not a duration"), ("0", "at least 1s")] {
        let mut command = sandbox.command(BINARY);
        Process::start(command.args(["coordinator", "9"]).env("MEXWAVE_TIMEOUT", timeout)).wait().expect(2, cause);
    }
}
