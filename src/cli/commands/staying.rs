//! How `worker --stay` waits out a job that it cannot serve.

use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use mexwave_proto::{Level, Note};
use mexwave_worker::{Dialer, Ending, Error, JoinSource};

use crate::cli::log;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// Each try is a line in the coordinator's history, so they become rare.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const TICK: Duration = Duration::from_millis(100);

/// Whether a failure says nothing about the next job, or the next join file.
pub fn concerns_one_job(error: &Error) -> bool {
    matches!(error, Error::Dismissed(_) | Error::TooLarge(_) | Error::BadJoin { .. } | Error::Rejected { .. })
}

/// The failures that have followed each other with no work in between.
#[derive(Default)]
pub struct Setbacks {
    /// When the first was, when the wait after the last ended, and how long that wait was to be.
    series: Option<(Instant, Instant, Duration)>,
    last_cause: String,
    /// When the join file had last been written, as the last try began.
    written: Option<SystemTime>,
}

impl Setbacks {
    pub fn are_none(&self) -> bool {
        self.series.is_none()
    }

    /// Says what went wrong, and waits until it is time to try again or the join file has changed. Returns the ending
    /// if the worker is stopped or gives up meanwhile.
    pub fn wait(&mut self, error: &Error, dialer: &Dialer, is_stopped: impl Fn() -> bool) -> Option<Ending> {
        // Another cause, or a try that lasted much longer than a refusal does, belongs to another job. The free memory
        // that a cause may name differs from one try to the next.
        let cause = error.to_string();
        let is_alike =
            cause.chars().filter(|c| !c.is_numeric()).eq(self.last_cause.chars().filter(|c| !c.is_numeric()));
        let series = self.series.filter(|(_, tried, _)| is_alike && tried.elapsed() < 10 * FIRST_PAUSE);
        let since = series.map_or_else(Instant::now, |(since, ..)| since);
        let pause = series.map_or(FIRST_PAUSE, |(.., pause)| LONGEST_PAUSE.min(2 * pause));
        if series.is_none() {
            log::note(&Note::new(Level::Warning, format!("{cause}; waiting for the next job")));
        }
        let began = Instant::now();
        while began.elapsed() < pause && written_at(&dialer.source) == self.written {
            if is_stopped() {
                return Some(Ending::Stopped);
            }
            if since.elapsed() >= dialer.give_up_after {
                return Some(Ending::Failed(Error::GaveUp { seconds: dialer.give_up_after.as_secs_f64(), cause }));
            }
            thread::sleep(TICK);
        }
        self.series = Some((since, Instant::now(), pause));
        self.last_cause = cause;
        self.written = written_at(&dialer.source);
        None
    }
}

/// When the join file was last written. Every coordinator writes it at its start.
fn written_at(source: &JoinSource) -> Option<SystemTime> {
    let JoinSource::File(path) = source else { return None };
    fs::metadata(path).and_then(|file| file.modified()).ok()
}
