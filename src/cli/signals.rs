//! Ctrl-C and SIGTERM ask for a clean stop. A second one changes nothing, since Slurm sends two.

use std::sync::{Arc, OnceLock};
use std::thread;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::cli::failure::Failure;

/// Signals that are caught from now on, and kept until something can act on them.
pub struct Trap(Signals);

/// The first signal, once it has come.
pub struct Caught(Arc<OnceLock<u8>>);

impl Trap {
    pub fn set() -> Result<Trap> {
        Ok(Trap(Signals::new([SIGINT, SIGTERM]).context("cannot catch signals")?))
    }

    /// Calls `stop` for each signal.
    pub fn on_signal(mut self, stop: impl Fn() + Send + 'static) -> Result<Caught> {
        let first = Arc::new(OnceLock::new());
        let caught = Caught(first.clone());
        let watch = move || {
            for signal in self.0.forever() {
                first.get_or_init(|| signal as u8);
                stop();
            }
        };
        thread::Builder::new().name("signals".to_owned()).spawn(watch).context("cannot start a thread")?;
        Ok(caught)
    }
}

impl Caught {
    /// The failure that exits with the signal's status.
    pub fn failure(&self, message: String) -> anyhow::Error {
        Failure::Stopped { signal: self.0.get().copied().unwrap_or(SIGTERM as u8), message }.into()
    }
}
