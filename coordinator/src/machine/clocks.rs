//! The times that a status shows: the job's dates, its last progress and its last checkpoint. No result depends on them.

use std::time::{Duration, SystemTime};

use mexwave_proto::{State, Status, Timeline};

/// A run counts as stalled once no shard has come further for this long.
const STALLED_AFTER: Duration = Duration::from_secs(20);

#[derive(Debug)]
pub(super) struct Clocks {
    /// The date at which the coordinator's own clock was 0.
    launched: SystemTime,
    timeline: Option<Timeline>,
    progressed_at: Duration,
    /// When the newest checkpoint on disk was taken, and when it had been written.
    checkpoint: Option<(Duration, Duration)>,
}

/// A time in RFC 3339, to the second. A clock that is thousands of years off gives the start of 1970.
fn date(time: SystemTime) -> String {
    format!("{:.0}", jiff::Timestamp::try_from(time).unwrap_or_default())
}

impl Clocks {
    /// `earlier` is the job's stored status, if it was launched before.
    pub fn new(launched: SystemTime, earlier: Option<Status>) -> Clocks {
        let timeline = match earlier {
            None => Some(Timeline { started: date(launched), ..Timeline::default() }),
            Some(earlier) => earlier.timeline.map(|timeline| {
                let restarts = timeline.restarts + u64::from(earlier.state != State::Finished);
                Timeline { restarts, ..timeline }
            }),
        };
        Clocks { launched, timeline, progressed_at: Duration::ZERO, checkpoint: None }
    }

    pub(crate) fn progressed(&mut self, now: Duration) {
        self.progressed_at = now;
    }

    /// A worker has reported a shard, and has used this much more processor time.
    pub fn worked(&mut self, now: Duration, processor_time: Duration) {
        self.progressed(now);
        if let Some(timeline) = &mut self.timeline {
            timeline.processor_seconds += processor_time.as_secs_f64();
            timeline.finished = None;
        }
    }

    pub(crate) fn shard_failed(&mut self) {
        if let Some(timeline) = &mut self.timeline {
            timeline.failed_shards += 1;
        }
    }

    pub fn saved(&mut self, taken_at: Duration, now: Duration) {
        self.checkpoint = Some((taken_at, now));
    }

    /// A job that had finished before, and needed no more work, keeps that date.
    pub fn finish(&mut self, now: Duration) {
        if let Some(timeline) = &mut self.timeline {
            timeline.finished.get_or_insert_with(|| date(self.launched + now));
        }
    }

    pub(crate) fn fill_in(&self, now: Duration, status: &mut Status) {
        status.timeline.clone_from(&self.timeline);
        if status.state == State::Running {
            let idle = now.saturating_sub(self.progressed_at);
            status.stalled = idle >= STALLED_AFTER;
            status.last_progress_seconds = Some(idle.as_secs_f64());
            if let Some((taken_at, written_at)) = self.checkpoint {
                status.checkpoint_age_seconds = Some(now.saturating_sub(taken_at).as_secs_f64());
                status.checkpoint_duration_seconds = Some(written_at.saturating_sub(taken_at).as_secs_f64());
            }
        }
    }
}
