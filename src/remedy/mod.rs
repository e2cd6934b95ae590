//! What went wrong and what helps, as data. The command spells it with flags, and Python with its own calls.

mod command_line;

use mexwave_games::{Job, MoveSet};

pub use command_line::Place;
pub(crate) use command_line::{ScanName, file_of, portable_spelling, scan_words, to_reproduce};
#[cfg(feature = "cli")]
pub(crate) use command_line::{USUAL_DIRECTORY, quoted};

/// Why a call failed, with what to do about it. It prints as one sentence, whose remedies are command lines.
#[derive(Clone, Debug, Default)]
pub struct Reason {
    parts: Vec<Part>,
}

/// A piece of a [`Reason`].
#[derive(Clone, Debug)]
pub enum Part {
    /// Words that suit any reader, so they name no flag.
    Words(String),
    /// The name of a job.
    Job(Box<Job>),
    /// The name of an argument.
    Argument(Argument),
    /// Something to run.
    Remedy(Remedy),
}

/// An argument that the command takes as a flag, and Python as a keyword.
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// The bound on the winning moves that are listed.
    MaxMoves,
    /// The last heap or side of an export, with this value.
    Last(u64),
    /// The number of threads, with this value.
    Threads(u32),
    /// The code of a game that splits heaps.
    Code,
    /// The second computation of a run.
    DoubleCheck,
}

/// Something to run that gets past an error. It prints as a command line.
#[derive(Clone, Debug)]
pub struct Remedy {
    /// What to run.
    #[doc(hidden)]
    pub step: Box<Step>,
    /// Where.
    #[doc(hidden)]
    pub place: Place,
}

/// What a [`Remedy`] runs.
#[derive(Clone, Debug)]
pub enum Step {
    /// Solve any job.
    RunAny,
    /// Solve this job.
    Run(Job),
    /// Solve this job again, launched as it was before.
    Resume(Job),
    /// Scan a game.
    Scan(ScanStep),
    /// Get the report of a game's scan.
    ReportScan(MoveSet),
    /// Ask who wins one heap.
    Query {
        /// The game.
        take: MoveSet,
        /// The heap.
        heap: u64,
    },
}

/// The arguments of a scan. Those that are `None` keep their defaults.
#[derive(Clone, Debug)]
pub struct ScanStep {
    /// The game.
    pub game: MoveSet,
    /// The last heap.
    pub to: Option<u64>,
    /// How many heaps it may hold at each end.
    pub window: Option<u64>,
}

/// Joins words, jobs, arguments, remedies and other reasons into one [`Reason`].
macro_rules! reason {
    ($($part:expr),+ $(,)?) => {
        $crate::remedy::Reason::default()$(.and($part))+
    };
}
pub(crate) use reason;

impl Reason {
    /// Its pieces, in order.
    #[doc(hidden)]
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub(crate) fn and(mut self, more: impl Into<Reason>) -> Reason {
        self.parts.extend(more.into().parts);
        self
    }

    fn of(part: Part) -> Reason {
        Reason { parts: vec![part] }
    }
}

impl From<String> for Reason {
    fn from(words: String) -> Reason {
        Reason::of(Part::Words(words))
    }
}

impl From<&str> for Reason {
    fn from(words: &str) -> Reason {
        words.to_owned().into()
    }
}

impl From<&Job> for Reason {
    fn from(job: &Job) -> Reason {
        Reason::of(Part::Job(Box::new(job.clone())))
    }
}

impl From<Argument> for Reason {
    fn from(argument: Argument) -> Reason {
        Reason::of(Part::Argument(argument))
    }
}

impl From<Remedy> for Reason {
    fn from(remedy: Remedy) -> Reason {
        Reason::of(Part::Remedy(remedy))
    }
}
