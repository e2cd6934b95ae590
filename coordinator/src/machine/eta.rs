//! The time that a job has left.
//!
//! The pace of a large table swings by a factor of three every few minutes, so a recent pace says little. The mean pace
//! is used, and is measured afresh only when there is a known reason for it to change.

use std::time::Duration;

use crate::TimeLeft;

/// The pace is measured afresh once the working threads have grown or shrunk by more than this factor. So a large
/// cluster keeps its measurement while single workers come and go.
const THREAD_TOLERANCE: f64 = 1.25;

/// What decides the pace of a job.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Conditions {
    /// The threads of the workers that are connected and not silent.
    pub threads: u64,
    /// Counting follows the tables, and has a pace of its own.
    pub tables_are_complete: bool,
}

impl Conditions {
    fn is_like(self, other: Conditions) -> bool {
        let fewer = self.threads.min(other.threads) as f64;
        let more = self.threads.max(other.threads) as f64;
        more <= THREAD_TOLERANCE * fewer && self.tables_are_complete == other.tables_are_complete
    }
}

#[derive(Debug)]
pub(super) struct Eta {
    time_left: TimeLeft,
    /// The conditions under which `time_left` began to measure.
    conditions: Conditions,
    latest_share: f64,
}

impl Eta {
    pub(super) fn new() -> Eta {
        Eta { time_left: TimeLeft::new(0.0), conditions: Conditions::default(), latest_share: 0.0 }
    }

    /// The seconds that are left, given the share of the job that is done now. It is `None` while nobody works.
    pub(super) fn update(&mut self, now: Duration, share: f64, conditions: Conditions) -> Option<f64> {
        let work_was_withdrawn = share < self.latest_share;
        self.latest_share = share;
        if conditions.threads == 0 || work_was_withdrawn || !conditions.is_like(self.conditions) {
            self.time_left = TimeLeft::new(share);
            self.conditions = conditions;
        }
        self.time_left.update(now, share)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A job of 10,000 units of work, whose ETA is asked for every second.
    struct Run {
        eta: Eta,
        second: u64,
        units_done: f64,
        conditions: Conditions,
    }

    impl Run {
        fn with_threads(threads: u64) -> Run {
            let conditions = Conditions { threads, tables_are_complete: false };
            Run { eta: Eta::new(), second: 0, units_done: 0.0, conditions }
        }

        /// Works at a steady pace, and returns the last ETA in whole seconds.
        fn work(&mut self, seconds: u64, units_per_second: f64) -> Option<f64> {
            let mut left = None;
            for _ in 0..seconds {
                self.second += 1;
                self.units_done += units_per_second;
                left = self.eta.update(Duration::from_secs(self.second), self.units_done / 1e4, self.conditions);
            }
            left.map(f64::round)
        }
    }

    #[test]
    fn a_pace_that_swings_by_a_factor_of_three_hardly_moves_it() {
        let mut run = Run::with_threads(2);
        run.work(120, 1.5);
        for pace in [0.5, 1.5].repeat(20) {
            let foretold = run.work(120, pace).unwrap();
            let at_the_mean_pace = 1e4 - run.units_done;
            assert!((0.8..1.2).contains(&(foretold / at_the_mean_pace)), "{foretold} at {}", run.second);
        }
    }

    #[test]
    fn the_wait_for_a_resumed_jobs_first_result_does_not_count() {
        let mut run = Run { units_done: 2000.0, ..Run::with_threads(2) };
        assert_eq!(run.work(25, 0.0), None);
        assert_eq!(run.work(5, 1.0), Some(7995.0));
    }

    #[test]
    fn it_follows_at_once_when_many_workers_come_or_go() {
        let mut run = Run::with_threads(1);
        run.work(1000, 1.0);
        run.conditions.threads = 4;
        assert_eq!(run.work(5, 4.0), Some(2245.0));
        run.conditions.threads = 2;
        assert_eq!(run.work(5, 2.0), Some(4485.0));
        run.conditions.threads = 0;
        assert_eq!(run.work(5, 1.0), None);
    }

    #[test]
    fn one_worker_of_many_does_not_interrupt_it() {
        let mut run = Run::with_threads(100);
        run.work(1000, 1.0);
        run.conditions.threads = 90;
        assert_eq!(run.work(1, 1.0), Some(8999.0));
    }

    #[test]
    fn counting_has_its_own_pace() {
        let mut run = Run::with_threads(2);
        run.work(1000, 1.0);
        run.conditions.tables_are_complete = true;
        assert_eq!(run.work(5, 2.0), Some(4495.0));
    }

    #[test]
    fn work_that_is_withdrawn_does_not_lower_the_pace() {
        let mut run = Run::with_threads(2);
        run.work(1000, 1.0);
        run.units_done = 100.0;
        assert_eq!(run.work(5, 1.0), Some(9895.0));
    }
}
