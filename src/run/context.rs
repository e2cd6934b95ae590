//! What a long call needs from its caller: whom to tell, when to stop, and how much it may compute.

use std::fmt::Display;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mexwave_games::Table;
use mexwave_proto::Status;
use mexwave_text::{Note, NoteLevel};

use super::budget::Budget;

/// Progress or a notice from a long call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A line for a log.
    Note(&'a Note),
    /// Workers can join from now on.
    Listening {
        /// Where the coordinator listens.
        bound: SocketAddr,
        /// The address that workers dial.
        address: &'a str,
        /// The file that they need.
        join_file: &'a Path,
    },
    /// The progress of a job that is being solved. It comes several times a second.
    Solving {
        /// Its progress.
        status: &'a Status,
        /// Its tables, as far as they are finished.
        tables: &'a [Table],
    },
    /// How far a scan has come. It comes several times a second.
    #[non_exhaustive]
    Scanning {
        /// The game's code.
        game: &'a str,
        /// How many heaps are proved.
        heaps: u64,
        /// The last heap, if the scan has one.
        to: Option<u64>,
        /// The rate over the last seconds.
        heaps_per_second: f64,
    },
    /// How far a verification has come.
    Verifying {
        /// What is being checked, in words.
        phase: &'a str,
        /// The share of that phase that is done: 0 at its start, and 1 at its end.
        share: f64,
    },
    /// How far a search for a period, a survey, or the table for a question has come.
    Searching {
        /// What is being done, such as `surveying`.
        verb: &'a str,
        /// The rest of that sentence.
        phase: &'a str,
        /// The share of this call's work that is done: 0 at its start, and 1 at its end.
        share: f64,
    },
}

impl Event<'_> {
    /// The share of the current work that is done, from 0 to 1, if this event tells it.
    pub fn share_done(&self) -> Option<f64> {
        match *self {
            Event::Solving { status, .. } => Some(status.computed),
            Event::Scanning { heaps, to, .. } => to.map(|to| heaps as f64 / (to + 1) as f64),
            Event::Verifying { share, .. } | Event::Searching { share, .. } => Some(share),
            Event::Note(_) | Event::Listening { .. } => None,
        }
    }
}

/// The caller's listener, cancel flag and budget. By default nobody listens, and nothing cancels.
#[derive(Clone)]
pub(crate) struct Context {
    pub listener: Arc<dyn Fn(Event) + Send + Sync>,
    pub cancel: Arc<AtomicBool>,
    pub budget: Budget,
}

impl Default for Context {
    fn default() -> Context {
        Context { listener: Arc::new(|_| {}), cancel: Arc::default(), budget: Budget::FEW_SECONDS }
    }
}

impl Context {
    pub fn tell(&self, event: Event) {
        (self.listener)(event);
    }

    pub fn log(&self, level: NoteLevel, text: impl Display) {
        self.tell(Event::Note(&Note::new(level, text)));
    }

    pub fn warn(&self, text: impl Display) {
        self.log(NoteLevel::Warning, text);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }
}
