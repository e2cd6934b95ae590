//! Running mexwave in a folder of its own.

#![allow(dead_code, reason = "each test target uses a part")]

mod terminal;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

/// The command that is tested: the one that Cargo builds, unless another is named when the tests are compiled.
pub const BINARY: &str = match option_env!("MEXWAVE_UNDER_TEST") {
    Some(command) => command,
    None => env!("CARGO_BIN_EXE_mexwave"),
};
/// Several public solvers agree on these.
pub const W_1E6: &str = "3996390106631";
pub const W_4E6: &str = "645840096238946";
/// Only so that a test that hangs fails.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Sandbox {
    folder: TempDir,
    /// What its processes find in `MEXWAVE_TIMEOUT`.
    timeout: &'static str,
}

/// A process that is killed when this is dropped.
pub struct Process {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    /// Whether the test has planted a failure of a shard. Any other fails the test, though the run recovers from it.
    pub expects_failed_shards: bool,
}

#[derive(Debug)]
pub struct Exit {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox { folder: tempfile::tempdir().unwrap(), timeout: "" }
    }

    /// A sandbox for a test that waits until a silent connection is given up.
    pub fn impatient() -> Sandbox {
        Sandbox { timeout: "4s", ..Sandbox::new() }
    }

    /// A sandbox with a copy of a folder of `tests/fixtures`.
    pub fn with_fixture(name: &str) -> Sandbox {
        let sandbox = Sandbox::new();
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        write_files(&sandbox.path(""), &files_in(&fixtures.join(name)));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).stdin(Stdio::null()).env("MEXWAVE_TIMEOUT", self.timeout);
        for variable in ["MEXWAVE_JOIN", "RUST_LOG", "NO_COLOR", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        command
    }

    /// The arguments are split at spaces.
    pub fn spawn(&self, arguments: &str) -> Process {
        Process::start(self.command(BINARY).args(arguments.split_whitespace()))
    }

    pub fn run(&self, arguments: &str) -> Exit {
        self.spawn(arguments).wait()
    }

    /// Runs a command with this text for its standard input.
    pub fn run_with_input(&self, arguments: &str, input: &str) -> Exit {
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, input).unwrap();
        Process::start(self.command(BINARY).args(arguments.split_whitespace()).stdin(file.reopen().unwrap())).wait()
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json()
    }

    /// A coordinator on a free port, once its join file is written.
    pub fn coordinator(&self, arguments: &str) -> Process {
        let coordinator = self.spawn(&format!("coordinator {arguments} --listen 127.0.0.1:0 --json"));
        coordinator.wait_to_say("Listening on");
        coordinator
    }

    /// A worker of one thread. Flags may follow the name.
    pub fn worker(&self, name: &str) -> Process {
        self.spawn(&format!("worker --join mexwave-run/join --threads 1 --name {name} --checkpoint-every 50ms"))
    }

    /// The stored status, or null if there is none yet.
    pub fn status(&self) -> Value {
        serde_json::from_str(&self.run("status --json").stdout).unwrap()
    }

    pub fn wait_for_progress(&self, share: f64) -> f64 {
        let progress = || self.status()["progress"].as_f64().unwrap_or(0.0);
        wait_until("progress", || progress() > share);
        progress()
    }
}

impl Process {
    pub fn start(command: &mut Command) -> Process {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let child = command.stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap()).spawn().unwrap();
        Process { child, stdout, stderr, expects_failed_shards: false }
    }

    /// What is written here is its standard input, if that was piped.
    pub fn input(&mut self) -> ChildStdin {
        self.child.stdin.take().unwrap()
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.stdout.path()).unwrap()).into_owned()
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.stderr.path()).unwrap()).into_owned()
    }

    pub fn wait_to_say(&self, words: &str) {
        wait_until(words, || self.log().contains(words));
    }

    pub fn wait(mut self) -> Exit {
        wait_until("an exit", || !self.is_running());
        Exit { code: self.child.wait().unwrap().code(), stdout: self.output(), stderr: self.log() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        let log = self.log();
        if std::thread::panicking() {
            return eprintln!("--- a process had said:\n{log}");
        }
        assert!(!log.contains("panicked"), "{log}");
        assert_eq!(log.contains("could not do a shard"), self.expects_failed_shards, "{log}");
    }
}

impl Exit {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.expect(0, "").stdout).unwrap()
    }

    #[track_caller]
    pub fn expect(&self, code: i32, words: &str) -> &Exit {
        assert!(self.code == Some(code) && self.stderr.contains(words), "wanted {code} and {words:?}: {self:#?}");
        self
    }
}

pub fn w(report: &Value) -> &str {
    report["flip"]["winning_move_count"].as_str().unwrap()
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep((started.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(30)));
    }
}

/// Every file below a folder, with its contents, by its path from there.
pub fn files_in(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            files.extend(files_in(&entry.path()).into_iter().map(|(path, bytes)| (name.join(path), bytes)));
        } else {
            files.push((name, fs::read(entry.path()).unwrap()));
        }
    }
    files.sort();
    files
}

pub fn write_files(folder: &Path, files: &[(PathBuf, Vec<u8>)]) {
    for (path, bytes) in files {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        File::create(folder.join(path)).unwrap().write_all(bytes).unwrap();
    }
}

/// Says that a test needs rights which it lacks, past the harness's capturing. In CI that is a failure.
pub fn left_out(what: &str) {
    assert!(std::env::var_os("MEXWAVE_REQUIRE_HOSTS").is_none(), "cannot run {what}");
    std::io::stderr().write_all(format!("LEFT OUT: {what}\n").as_bytes()).unwrap();
}
