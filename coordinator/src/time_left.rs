//! How long some work will still take, from the progress that has been seen.

use std::time::Duration;

/// A pace that was measured over less time than this is mostly noise.
const SHORTEST_MEASUREMENT: Duration = Duration::from_millis(500);

/// Estimates the time left from the mean pace since the first sign of progress. What came before that does not count,
/// since work may begin with a wait, or with a leap to where it was stopped.
#[derive(Debug)]
pub struct TimeLeft {
    initial_share: f64,
    first: Option<Sample>,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    time: Duration,
    share: f64,
}

impl TimeLeft {
    /// An estimator for which progress begins once more than `initial_share` is done.
    pub fn new(initial_share: f64) -> TimeLeft {
        TimeLeft { initial_share, first: None }
    }

    /// The seconds that are left, given the share that is done at this time. It is `None` until a pace is known.
    pub fn update(&mut self, time: Duration, share: f64) -> Option<f64> {
        if share <= self.initial_share {
            return None;
        }
        let first = *self.first.get_or_insert(Sample { time, share });
        let elapsed = time.saturating_sub(first.time);
        let gained = share - first.share;
        let has_pace = elapsed >= SHORTEST_MEASUREMENT && gained > 0.0;
        has_pace.then(|| elapsed.as_secs_f64() * (1.0 - share) / gained)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_wait_nor_a_leap_at_the_start_counts() {
        let mut left = TimeLeft::new(0.25);
        let samples = [(3, 0.25), (4, 0.5), (5, 0.5), (6, 0.625)];
        let seconds = samples.map(|(time, share)| left.update(Duration::from_secs(time), share));
        assert_eq!(seconds, [None, None, None, Some(6.0)]);
    }
}
