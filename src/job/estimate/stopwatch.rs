//! Timing a moment of work.

use std::time::Instant;

/// The result of some work, and its seconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64())
}

pub fn least_of_three(seconds: impl Fn() -> f64) -> f64 {
    seconds().min(seconds()).min(seconds())
}

/// The middle one of some times, or 1 if there are none.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(1.0)
}
