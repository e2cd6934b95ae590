use std::io;

use crate::FORMAT_VERSION;

/// Why something could not be stored or read back. Each names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused an operation.
    #[error("cannot {action} {path}: {cause}")]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file.
        path: String,
        /// What the system said.
        cause: io::Error,
    },
    /// A file is not as it was written.
    #[error("{path} is damaged: {fault}")]
    Damaged {
        /// The file.
        path: String,
        /// What is wrong with it.
        fault: &'static str,
    },
    /// A later release wrote this file.
    #[error("{path} has format {version}, but this mexwave reads up to format {FORMAT_VERSION}; upgrade mexwave")]
    NewerFormat {
        /// The file.
        path: String,
        /// Its format.
        version: u32,
    },
    /// Another process is using the directory.
    #[error("{path} is in use by {holder}")]
    Locked {
        /// The directory.
        path: String,
        /// Who holds it, in words.
        holder: String,
    },
    /// A directory is no longer the one that this process locked.
    #[error("{path} was deleted, replaced or taken over by another process, so nothing more is written there")]
    Lost {
        /// The directory.
        path: String,
    },
    /// A table could not be built in memory.
    #[error(transparent)]
    Table(#[from] mexwave_games::Error),
}

impl Error {
    /// An adapter for `map_err`.
    pub(crate) fn io(action: &'static str, path: impl ToString) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { action, path: path.to_string(), cause }
    }

    /// The error for a file that is not as it was written.
    pub fn damaged(path: &str, fault: &'static str) -> Error {
        Error::Damaged { path: path.to_owned(), fault }
    }
}
