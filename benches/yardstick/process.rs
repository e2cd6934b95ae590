//! Child processes: their time, their peak memory, and their end when a trial is over.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};

/// Nothing here should take this long, on any machine that is worth timing.
const LONGEST: Duration = Duration::from_secs(3600);

/// A child whose output goes to files. It is killed if it is dropped before its end.
pub struct Process {
    pid: Pid,
    command: String,
    /// Where its standard output goes.
    pub output: PathBuf,
    started: Instant,
    usage: Option<Usage>,
}

/// What a process took.
#[derive(Clone, Copy)]
pub struct Usage {
    pub seconds: f64,
    pub peak_bytes: f64,
}

impl Process {
    pub fn start(command: &mut Command, directory: &Path, name: &str) -> Result<Process> {
        let output = directory.join(name).with_extension("out");
        command.stdout(File::create(&output)?).stderr(File::create(output.with_extension("log"))?);
        let started = Instant::now();
        let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        Ok(Process { pid: Pid::from_child(&child), command: format!("{command:?}"), output, started, usage: None })
    }

    /// What it took, if it has ended. A failure is an error, with the end of its log.
    pub fn poll(&mut self) -> Result<Option<Usage>> {
        if self.usage.is_none()
            && let Some(status) = self.reap(libc::WNOHANG)
        {
            let log = fs::read_to_string(self.output.with_extension("log"))?;
            let last_lines: Vec<&str> = log.lines().skip(log.lines().count().saturating_sub(10)).collect();
            ensure!(status.success(), "{} ended with {status}:\n{}", self.command, last_lines.join("\n"));
        }
        ensure!(self.started.elapsed() < LONGEST, "{} has not ended after an hour", self.command);
        Ok(self.usage)
    }

    pub fn wait(&mut self) -> Result<Usage> {
        loop {
            match self.poll()? {
                Some(usage) => return Ok(usage),
                None => self.pause(),
            }
        }
    }

    /// Sleeps too briefly to blur the process's time, and too long to take a core from it.
    pub fn pause(&self) {
        thread::sleep((self.started.elapsed() / 500).clamp(Duration::from_micros(200), Duration::from_millis(10)));
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        ensure!(self.usage.is_none(), "{} has already ended", self.command);
        Ok(kill_process(self.pid, signal)?)
    }

    /// The standard library's wait does not tell a child's peak memory.
    fn reap(&mut self, flags: i32) -> Option<ExitStatus> {
        let mut status = 0;
        // SAFETY: `rusage` holds only numbers, for which zeros are valid.
        let mut used = unsafe { std::mem::zeroed::<libc::rusage>() };
        // SAFETY: both pointers are to live values of the right types.
        if unsafe { libc::wait4(self.pid.as_raw_nonzero().get(), &mut status, flags, &mut used) } <= 0 {
            return None;
        }
        let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
        self.usage =
            Some(Usage { seconds: self.started.elapsed().as_secs_f64(), peak_bytes: used.ru_maxrss as f64 * unit });
        Some(ExitStatus::from_raw(status))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.signal(Signal::KILL).is_ok() {
            self.reap(0);
        }
    }
}
