//! Signals that ask for a clean stop. A second one changes nothing, since Slurm sends two.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use mexwave_platform::heeds_hangup;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
use signal_hook::iterator::Signals;

use crate::cli::failure::Failure;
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
