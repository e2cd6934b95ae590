//! Timing work by the processor time of this thread.

use std::hint::black_box;

use anyhow::Result;
use mexwave_games::{Error, Kernel, RangeSolver, Slice, Table};

/// As in a worker, another pass of absorbing begins once the gap has shrunk to this share.
const GAP_WORTH_A_PASS: f64 = 0.6;

/// The work's result and its nanoseconds, which a busy machine does not stretch as it does the wall's.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a live `timespec`.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        1e9 * time.tv_sec as f64 + time.tv_nsec as f64
    };
    let started = now();
    (black_box(work()), now() - started)
}

/// One range as a worker computes it. The times are in nanoseconds for each position.
pub struct Lease {
    pub slice: Slice,
    pub absorbing: f64,
    /// What absorbing has left.
    pub resolving: f64,
}

impl Lease {
    /// Leases a range of `step` positions, `ahead` such ranges past the table's end. `grow` brings the table to a given
    /// length, as other workers would.
    pub fn time(
        kernel: Kernel,
        table: &Table,
        step: u64,
        ahead: u64,
        grow: impl Fn(u64) -> Result<(), Error>,
    ) -> Result<Lease> {
        let start = table.len() + ahead * step;
        let mut solver = RangeSolver::new(kernel, table, start..start + step);
        let mut absorbing = 0.0;
        let mut absorbed_at = f64::INFINITY;
        while solver.gap() > 0 {
            if solver.gap() as f64 <= GAP_WORTH_A_PASS * absorbed_at {
                absorbed_at = solver.gap() as f64;
                absorbing += timed(|| solver.absorb(&|| false)).1;
            }
            grow(table.len() + step)?;
        }
        let (slice, resolving) = timed(|| solver.resolve());
        Ok(Lease { slice, absorbing: absorbing / step as f64, resolving: resolving / step as f64 })
    }
}
