//! The memory and address space that a process needs for a job, against what it may have.

use mexwave_games::{Cost, TableSpec};
use mexwave_text::bytes;

use crate::remedy::{Argument, reason};
use crate::run::space::check_memory;
use crate::{Error, Result};

/// The memory of a process with empty tables.
const BASE: f64 = 12e6;
/// What one thread has in use at a usual moment, and the least and the most that it may have at its peak.
const PER_THREAD: f64 = 4e6;
const LEAST_PEAK: f64 = 2e6;
const MOST_PEAK: f64 = 48e6;
/// The address space of a thread's stack, and how many threads there are beside those that compute.
const STACK: f64 = 2.2e6;
const OTHER_THREADS: f64 = 20.0;

/// What one process needs for a job.
pub(crate) struct Memory {
    threads: u32,
    /// The memory in use at a usual moment.
    pub needed: f64,
    /// The address space at the peak, since running out of that aborts the process.
    reserved: f64,
}

impl Memory {
    pub fn new(tables: &[(TableSpec, u64)], threads: u32) -> Memory {
        let sum = |of: &dyn Fn(&TableSpec, u64) -> f64| tables.iter().map(|(spec, len)| of(spec, *len)).sum::<f64>();
        let thread_count = f64::from(threads);
        let entries = sum(&TableSpec::about_bytes);
        let waiting = sum(&|spec, len| Cost::of_table(spec, len).waiting_bytes(len) * len as f64);
        let peak = ((waiting + entries) / thread_count.max(1.0)).clamp(LEAST_PEAK, MOST_PEAK);
        let needed = BASE + peak.min(PER_THREAD) * thread_count + entries;
        // Ranges that wait for the frontier may take a quarter as much as the tables.
        let working = peak * thread_count + waiting.min(entries / 4.0) + STACK * (thread_count + OTHER_THREADS);
        let reserved = BASE + entries + sum(&TableSpec::about_spare_bytes) + working;
        Memory { threads, needed, reserved }
    }

    /// Fails unless this process can have it.
    pub fn check(&self) -> Result<()> {
        if let Some(allowed) = mexwave_platform::address_space()
            && self.reserved > allowed as f64
        {
            let need = format!(
                " this job needs about {} of virtual memory, but only {} is allowed by this process's address-space \
                 limit (ulimit -v)",
                bytes(self.reserved),
                bytes(allowed as f64)
            );
            return Err(Error::Invalid(reason!["with ", Argument::Threads(self.threads), need]));
        }
        check_memory("job", self.needed)
    }
}
