//! How a job is launched. It is stored with the job, so that it can be resumed in the same way.

use std::path::PathBuf;
use std::time::Duration;

use mexwave_games::Kernel;
use mexwave_platform::cores;
use mexwave_proto::{Timeout, WorkerId};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How to solve a job. The default computes on all cores of this machine, and lets no worker in.
///
/// What is left open stays open when the job is resumed, perhaps on another machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to listen for workers.
    pub serves: bool,
    /// How many threads of this process compute: one for each core by default. With 0, only workers do.
    pub threads: Option<u32>,
    /// One of [`Kernel::NAMES`]: the fastest by default.
    pub kernel: Option<String>,
    /// How much finished work a crash may lose: 5 s by default.
    pub checkpoint_every: Option<Duration>,
    /// Whether a second, different computation must confirm every result.
    pub double_check: bool,
    /// Where the command serves its live page.
    pub(crate) http: Option<String>,
    /// Where to listen: `127.0.0.1:7459` by default.
    pub listen: Option<String>,
    /// The address that the join file gives to workers: by default the one listened on.
    pub advertise: Option<String>,
    /// A file of keys to use instead of the directory's own.
    pub credentials: Option<PathBuf>,
    /// How long to go on listening after the job has finished, to tell workers that were away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub linger: Option<Duration>,
    /// How long a connection may be silent. It belongs to the place where the job runs, so it is not stored.
    #[serde(skip)]
    pub(crate) timeout: Timeout,
}

impl Options {
    /// The same options, with another bound on how long a connection may be silent than the usual 20 s.
    #[doc(hidden)]
    pub fn with_timeout(self, timeout: Duration) -> Options {
        Options { timeout: Timeout(timeout), ..self }
    }

    /// The kernel that was asked for, if one was.
    pub(crate) fn chosen_kernel(&self) -> Result<Option<Kernel>> {
        let kernel = self.kernel.as_deref().map(str::parse::<Kernel>).transpose();
        kernel.map_err(|error| Error::invalid(format!("{error}; resume with --kernel auto")))
    }

    /// The kernel that computes.
    pub(crate) fn kernel(&self) -> Result<Kernel> {
        Ok(self.chosen_kernel()?.unwrap_or_else(Kernel::best))
    }

    pub(crate) fn thread_count(&self) -> u32 {
        self.threads.unwrap_or_else(cores)
    }

    pub(crate) fn worker_settings(&self, id: WorkerId, name: String) -> Result<mexwave_worker::Settings> {
        let mut settings = mexwave_worker::Settings::new(id, name);
        settings.threads = self.thread_count();
        settings.kernel = self.chosen_kernel()?.unwrap_or(settings.kernel);
        settings.checkpoint_every = self.checkpoint_every.unwrap_or(settings.checkpoint_every);
        Ok(settings)
    }
}
