//! Timing a moment of work.

use mexwave_platform::thread_time;

/// The result of some work, and its seconds of processor time. On a busy machine the clock would count other work too.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let before = thread_time();
    let result = work();
    (result, (thread_time() - before).as_secs_f64())
}

pub fn least_of_three(seconds: impl Fn() -> f64) -> f64 {
    seconds().min(seconds()).min(seconds())
}

/// The middle one of some times, or 1 if there are none.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_in_which_others_have_the_core_is_not_counted() {
        let (_, seconds) = timed(|| std::thread::sleep(std::time::Duration::from_millis(300)));
        assert!(seconds < 0.15);
    }
}
