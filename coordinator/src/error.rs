/// Why a run failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A checkpoint could not be written.
    #[error("{0}; the last checkpoint is intact, so mend that and resume")]
    Storage(#[source] mexwave_checkpoint::Error),
    /// The directory is no longer this run's.
    #[error(transparent)]
    Evicted(mexwave_checkpoint::Error),
    /// A table could not grow.
    #[error(transparent)]
    Table(mexwave_games::Error),
    /// A value is too large.
    #[error("the value at position {position} of the {table} does not fit in 16 bits; the table is kept up to there")]
    Overflow {
        /// The table, in words.
        table: String,
        /// The first such entry.
        position: u64,
    },
    /// Every worker that took one shard died or stalled.
    #[error("{shard} killed or stalled the worker each of the {losses} times it was given out; see the workers' logs")]
    DeadlyShard {
        /// The shard, in words.
        shard: String,
        /// How many workers it was given to.
        losses: u32,
    },
    /// The worker in the coordinator's own process computed a wrong result.
    #[error(
        "this machine computed a wrong result for {what}, so its unconfirmed work was dropped; \
         test its memory and processor"
    )]
    LocalFault {
        /// The result, in words.
        what: String,
    },
    /// A bit has flipped in this process's memory.
    #[error(
        "a bit has flipped in this machine's memory, in the {part}; test its memory, then resume, which does again \
         whatever that may have spoilt"
    )]
    MemoryFault {
        /// What has changed, in words.
        part: String,
    },
    /// The counts fail a check that all right ones pass.
    #[error("{fault}, so an entry or a count is wrong")]
    Inconsistent {
        /// The check, in words.
        fault: &'static str,
    },
    /// A thread or the gRPC server could not be started.
    #[error("cannot start the coordinator: {0}")]
    Start(#[from] std::io::Error),
}

impl Error {
    /// Whether a run that resumes after it should check every result twice.
    pub fn calls_for_a_double_check(&self) -> bool {
        matches!(self, Error::LocalFault { .. } | Error::Inconsistent { .. })
    }

    /// The failure as a stored status has it.
    pub(crate) fn for_a_status(&self) -> String {
        if self.calls_for_a_double_check() { format!("{self}; resume with --double-check") } else { self.to_string() }
    }
}

impl From<mexwave_games::Error> for Error {
    fn from(error: mexwave_games::Error) -> Error {
        match error {
            mexwave_games::Error::MemoryFault { part } => Error::MemoryFault { part: part.to_owned() },
            error => Error::Table(error),
        }
    }
}

/// For an error of [`Journal::save`](crate::Journal::save).
impl From<mexwave_checkpoint::Error> for Error {
    fn from(error: mexwave_checkpoint::Error) -> Error {
        match error {
            mexwave_checkpoint::Error::Lost { .. } => Error::Evicted(error),
            mexwave_checkpoint::Error::Table(error) => error.into(),
            error => Error::Storage(error),
        }
    }
}
