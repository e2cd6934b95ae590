//! The memory and address space that a process needs for a job, against what it may have.

use std::path::Path;

use mexwave_games::{Cost, TableSpec};

use crate::Result;
use crate::remedy::{Argument, reason};
use crate::run::space::MemoryNeed;

/// The memory of a process with empty tables.
const BASE: f64 = 12e6;
/// What one thread has in use at a usual moment, and the least and the most that it may have at its peak.
const PER_THREAD: f64 = 4e6;
const LEAST_PEAK: f64 = 2e6;
const MOST_PEAK: f64 = 48e6;

/// What one process needs for a job.
pub(crate) struct Memory {
    threads: u32,
    pub need: MemoryNeed,
}

impl Memory {
    pub fn new(tables: &[(TableSpec, u64)], threads: u32) -> Memory {
        let sum = |of: &dyn Fn(&TableSpec, u64) -> f64| tables.iter().map(|(spec, len)| of(spec, *len)).sum::<f64>();
        let thread_count = f64::from(threads);
        let entries = sum(&TableSpec::about_bytes);
        let waiting = sum(&|spec, len| Cost::of_table(spec, len).waiting_bytes(len) * len as f64);
        let peak = ((waiting + entries) / thread_count.max(1.0)).clamp(LEAST_PEAK, MOST_PEAK);
        let resident = BASE + peak.min(PER_THREAD) * thread_count + entries;
        // Ranges that wait for the frontier may take a quarter as much as the tables.
        let working = peak * thread_count + waiting.min(entries / 4.0) + MemoryNeed::stacks(threads);
        let reserved = BASE + entries + sum(&TableSpec::about_spare_bytes) + working;
        Memory { threads, need: MemoryNeed { resident, reserved } }
    }

    /// Fails unless this process can have it, while it adds `file_bytes` to `directory`.
    pub fn check(&self, file_bytes: f64, directory: &Path) -> Result<()> {
        self.need.check_with_files(
            reason!["with ", Argument::Threads(self.threads), " this job"],
            file_bytes,
            directory,
        )
    }
}
