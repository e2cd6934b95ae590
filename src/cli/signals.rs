//! Signals that ask for a clean stop. A second one changes nothing, since Slurm sends two.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use mexwave_platform::heeds_hangup;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;

use crate::cli::failure::Failure;
use crate::cli::output;
use crate::{Error, RunDirectory};

/// Once a signal has come and the work is saved, the process ends within this time even if stdout is blocked.
const LAST_WORDS: Duration = Duration::from_secs(4);

/// Signals that are caught from now on, and kept until something can act on them.
pub struct Trap(Signals);

/// What the work and the thread that waits for signals tell each other.
#[derive(Clone, Default)]
pub struct Caught {
    first: Arc<OnceLock<u8>>,
    work_is_over: Arc<OnceLock<()>>,
}

impl Trap {
    pub fn set() -> Result<Trap> {
        // Schedulers warn of a time limit with the last three.
        let signals = [SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU].into_iter().chain(heeds_hangup().then_some(SIGHUP));
        Ok(Trap(Signals::new(signals).context("cannot catch signals")?))
    }

    /// Calls `stop` at the first signal.
    pub fn on_signal(mut self, stop: impl FnOnce() + Send + 'static) -> Result<Caught> {
        let caught = Caught::default();
        let Caught { first, work_is_over } = caught.clone();
        let watch = move || {
            let Some(signal) = self.0.forever().next() else { return };
            first.get_or_init(|| signal as u8);
            stop();
            work_is_over.wait();
            thread::sleep(LAST_WORDS);
            std::process::exit(128 + signal);
        };
        thread::Builder::new().name("signals".to_owned()).spawn(watch).context("cannot start a thread")?;
        Ok(caught)
    }

    /// At the first signal, removes a file and ends the process, whatever its other threads are doing.
    pub fn remove_and_exit(mut self, file: PathBuf) -> Result<()> {
        let watch = move || {
            let Some(signal) = self.0.forever().next() else { return };
            if let Err(cause) = fs::remove_file(&file)
                && cause.kind() != ErrorKind::NotFound
            {
                output::note(format_args!("warning: cannot remove {}: {cause}", file.display()));
            }
            std::process::exit(128 + signal);
        };
        thread::Builder::new().name("signals".to_owned()).spawn(watch).context("cannot start a thread")?;
        Ok(())
    }
}

/// Whether a write has met the limit on the size of files.
pub struct FileSizeLimit(Arc<AtomicBool>);

impl FileSizeLimit {
    /// From now on such a write fails. Otherwise SIGXFSZ would end the process with no word.
    pub fn watch() -> Result<FileSizeLimit> {
        let is_met = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(SIGXFSZ, is_met.clone()).context("cannot catch signals")?;
        Ok(FileSizeLimit(is_met))
    }

    /// Names the limit in a failure that came after it was met.
    pub fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        if self.0.load(Ordering::Relaxed) {
            error.context("this process's file-size limit (ulimit -f) is too low")
        } else {
            error
        }
    }
}

impl Caught {
    /// Says that only printing is left, which a signal may cut short.
    pub fn end_work(&self) {
        self.work_is_over.get_or_init(|| ());
    }

    /// Turns a cancellation into the failure that exits with the signal's status.
    pub fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match error.downcast_ref() {
            Some(Error::Cancelled(reason)) => self.failure(reason.to_string()),
            _ => error,
        }
    }

    /// The failure that exits with the signal's status.
    pub fn failure(&self, message: String) -> anyhow::Error {
        Failure::Stopped { signal: self.first.get().copied().unwrap_or(SIGTERM as u8), message }.into()
    }
}

/// Catches signals from now on, and returns the directory with its calls cancelled by them.
pub fn cancel_on_signal(run: RunDirectory) -> Result<(RunDirectory, Caught)> {
    let cancel = Arc::new(AtomicBool::new(false));
    let run = run.cancelled_by(cancel.clone());
    let caught = Trap::set()?.on_signal(move || cancel.store(true, Ordering::Relaxed))?;
    Ok((run, caught))
}
