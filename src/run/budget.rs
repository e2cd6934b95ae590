//! How much work a question may cause. It is all that differs between the command, the library and Python.

/// A limit on computing, and what happens beyond it. Times are the nominal seconds of [`mexwave_games::Cost`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Budget {
    /// The most that is computed on the calling thread, and not stored.
    pub(crate) seconds: f64,
    pub(crate) runs: Runs,
    /// The threads of a run: one for each core by default.
    pub(crate) threads: Option<u32>,
}

/// When a question may solve a job, which uses all threads and stores its tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runs {
    Never,
    WhenTooLong,
    Always,
}

impl Budget {
    /// Refuses what would be felt as a pause.
    pub const MOMENT: Budget = Budget { seconds: 0.02, runs: Runs::Never, threads: None };
    /// Refuses what takes more than a few seconds. It is the usual one.
    pub const FEW_SECONDS: Budget = Budget { seconds: 5.0, ..Budget::MOMENT };

    /// Solves a job for whatever this budget would refuse.
    pub fn or_a_run(self, threads: Option<u32>) -> Budget {
        Budget { runs: Runs::WhenTooLong, threads, ..self }
    }

    /// Solves a job for every table, so that the directory keeps it.
    pub fn always_a_run(threads: Option<u32>) -> Budget {
        Budget { seconds: 0.0, runs: Runs::Always, threads }
    }
}
