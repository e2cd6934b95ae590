//! The two kinds of work that a directory keeps.

use std::fmt;

use mexwave_games::{Job, MoveSet};

use crate::remedy::{Place, ScanName};

/// A job or a scan. The calls that take one also take `&Job` and `&Scan`.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// A job.
    Job(Job),
    /// The scan of this game. A directory has one for each game.
    Scan(MoveSet),
}

impl Subject {
    /// `mexwave VERB`, with the options that name it.
    pub(crate) fn command(&self, verb: &str, place: &Place) -> String {
        match self {
            Subject::Job(job) => place.command_on_job(verb, job),
            Subject::Scan(game) => place.command_on_scan(verb, game),
        }
    }
}

impl From<&Job> for Subject {
    fn from(job: &Job) -> Subject {
        Subject::Job(job.clone())
    }
}

impl From<&Subject> for Subject {
    fn from(subject: &Subject) -> Subject {
        subject.clone()
    }
}

/// The options that name it, as a status and the history have them.
impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Subject::Job(job) => job.fmt(f),
            Subject::Scan(game) => ScanName(game).fmt(f),
        }
    }
}
