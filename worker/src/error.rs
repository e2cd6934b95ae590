use mexwave_games::Kernel;

/// Why a worker gave up.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its directory could not be used.
    #[error("{0}; mend that and start the worker again")]
    Storage(#[from] mexwave_checkpoint::Error),
    /// A replica could not grow.
    #[error(transparent)]
    Table(#[from] mexwave_games::Error),
    /// The kernel and the reference code disagree on this machine.
    #[error("the {kernel} kernel computes {what} wrongly on this machine; test its memory and processor")]
    SelfTest {
        /// The kernel.
        kernel: Kernel,
        /// What it got wrong.
        what: String,
    },
    /// The join file is there, and cannot be used.
    #[error("cannot use {origin}: {cause}")]
    BadJoin {
        /// The file or the variable.
        origin: String,
        /// Why.
        cause: String,
    },
    /// The coordinator and the worker do not accept each other.
    #[error("cannot join the coordinator at {address}: {cause}")]
    Rejected {
        /// Where it was dialled.
        address: String,
        /// Why.
        cause: String,
    },
    /// The coordinator sent the worker away.
    #[error("the coordinator dismissed this worker: {0}")]
    Dismissed(String),
    /// The coordinator has caught the worker with a wrong result.
    #[error("this worker returned a wrong result and is banned; test its memory and processor")]
    Banned,
    /// Bits flip so often that some would hit memory which no inspection covers.
    #[error("bits have flipped in this machine's memory {times} times, so this worker gives up; test its memory")]
    FaultyMemory {
        /// How many flipped bits were found.
        times: u32,
    },
    /// The coordinator's job can never fit on this machine.
    #[error("{0}")]
    TooLarge(String),
    /// The job would fit, but too much of this machine's memory is in use now.
    #[error("{0}")]
    Shortage(String),
    /// No coordinator was found in time.
    #[error("gave up after {seconds:.0} s without a coordinator: {cause}")]
    GaveUp {
        /// How long it tried.
        seconds: f64,
        /// Why the last try failed.
        cause: String,
    },
    /// A thread could not be started.
    #[error("cannot start the worker: {0}")]
    Start(#[from] std::io::Error),
}

impl Error {
    /// Whether a worker that is started again would fail in the same way.
    pub fn is_permanent(&self) -> bool {
        match self {
            Error::BadJoin { .. }
            | Error::Banned
            | Error::Dismissed(_)
            | Error::FaultyMemory { .. }
            | Error::SelfTest { .. }
            | Error::TooLarge(_)
            | Error::Storage(mexwave_checkpoint::Error::NewerFormat { .. }) => true,
            Error::Storage(_)
            | Error::Table(_)
            | Error::Rejected { .. }
            | Error::Shortage(_)
            | Error::GaveUp { .. }
            | Error::Start(_) => false,
        }
    }

    /// Whether the failure says nothing about the next job, or the next join file.
    pub fn concerns_one_job(&self) -> bool {
        matches!(
            self,
            Error::Dismissed(_)
                | Error::TooLarge(_)
                | Error::Shortage(_)
                | Error::BadJoin { .. }
                | Error::Rejected { .. }
        )
    }
}
