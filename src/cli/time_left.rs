//! How long a phase will still take, from the progress that has been seen.

use std::time::Duration;

use crate::run::LEAST_SHARE;

/// It measures from the first sign of progress. A phase may begin with a wait, or with a leap to where it was stopped.
#[derive(Default)]
pub struct TimeLeft {
    first: Option<Sample>,
}

#[derive(Clone, Copy)]
struct Sample {
    time: Duration,
    share: f64,
}

impl TimeLeft {
    /// The seconds that are left, given the share that is done at this time. It is `None` until the share has grown.
    pub fn update(&mut self, time: Duration, share: f64) -> Option<f64> {
        if share <= LEAST_SHARE {
            return None;
        }
        let first = *self.first.get_or_insert(Sample { time, share });
        let gained = share - first.share;
        (gained > 0.0).then(|| (time - first.time).as_secs_f64() * (1.0 - share) / gained)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_wait_nor_a_leap_at_the_start_counts() {
        let mut left = TimeLeft::default();
        let samples = [(3, LEAST_SHARE), (4, 0.5), (5, 0.5), (6, 0.625)];
        let seconds = samples.map(|(time, share)| left.update(Duration::from_secs(time), share));
        assert_eq!(seconds, [None, None, None, Some(6.0)]);
    }
}
