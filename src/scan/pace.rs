//! The recent rate of a scan.

use std::time::Instant;

/// The rate is that of about the last ten seconds.
const RATE_MEMORY: f64 = 10.0;

/// The heaps and the seconds of the recent past, in which older ones count for less.
pub(super) struct Pace {
    pub updated: Instant,
    heaps: u64,
    recent_heaps: f64,
    recent_seconds: f64,
}

impl Pace {
    pub fn new(heaps: u64) -> Pace {
        Pace { updated: Instant::now(), heaps, recent_heaps: 0.0, recent_seconds: 1e-9 }
    }

    /// Returns the rate.
    pub fn update(&mut self, heaps: u64) -> f64 {
        let seconds = std::mem::replace(&mut self.updated, Instant::now()).elapsed().as_secs_f64();
        let weight = (-seconds / RATE_MEMORY).exp();
        self.recent_heaps = weight * self.recent_heaps + (heaps - self.heaps) as f64;
        self.recent_seconds = weight * self.recent_seconds + seconds;
        self.heaps = heaps;
        self.recent_heaps / self.recent_seconds
    }
}
