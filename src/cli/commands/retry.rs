//! How `worker --stay` waits out a job that it cannot serve.

use std::mem::{Discriminant, discriminant};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use mexwave_text::{Note, NoteLevel};
use mexwave_worker::{Dialer, Ending, Error, JoinSource};

use crate::cli::log;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// Each try is a line in the coordinator's history, so they become rare.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// A try that lasts longer than this was not simply refused.
const LONGEST_REFUSAL: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(100);

/// The pauses between tries that fail, which double.
#[derive(Default)]
pub struct RetryBackoff {
    series: Option<Series>,
}

/// Failures of one kind, with no work in between.
#[derive(Clone, Copy)]
struct Series {
    kind: Discriminant<Error>,
    began: Instant,
    last_pause: Duration,
    last_try: Instant,
    /// When the join file had been written. Every coordinator writes it at its start.
    join_written: Option<SystemTime>,
}

impl RetryBackoff {
    pub fn is_first_try(&self) -> bool {
        self.series.is_none()
    }

    /// Says what went wrong, and waits until it is time to try again or the join file has changed. Returns the ending
    /// if the worker is stopped or gives up meanwhile.
    pub fn wait(&mut self, error: &Error, dialer: &Dialer, is_stopped: impl Fn() -> bool) -> Option<Ending> {
        let mut series = self.series_of(error, &dialer.source);
        let pause_began = Instant::now();
        while pause_began.elapsed() < series.last_pause && written_at(&dialer.source) == series.join_written {
            if is_stopped() {
                return Some(Ending::Stopped);
            }
            if series.began.elapsed() >= dialer.give_up_after {
                let seconds = dialer.give_up_after.as_secs_f64();
                return Some(Ending::Failed(Error::GaveUp { seconds, cause: error.to_string() }));
            }
            thread::sleep(TICK);
        }
        series.last_try = Instant::now();
        self.series = Some(series);
        None
    }

    /// The series that a failure belongs to, with the pause that follows it. The first for each coordinator is logged.
    fn series_of(&self, error: &Error, source: &JoinSource) -> Series {
        let kind = discriminant(error);
        let join_written = written_at(source);
        let earlier = self.series.filter(|series| series.kind == kind && series.last_try.elapsed() < LONGEST_REFUSAL);
        if let Some(series) = earlier
            && series.join_written == join_written
        {
            return Series { last_pause: LONGEST_PAUSE.min(2 * series.last_pause), ..series };
        }
        log::note(&Note::new(NoteLevel::Warning, format!("{error}; waiting for the next job")));
        let now = Instant::now();
        // A coordinator that keeps restarting must not keep the worker from giving up.
        let began = earlier.map_or(now, |series| series.began);
        Series { kind, began, last_pause: FIRST_PAUSE, last_try: now, join_written }
    }
}

fn written_at(source: &JoinSource) -> Option<SystemTime> {
    let JoinSource::File(path) = source else { return None };
    fs::metadata(path).and_then(|file| file.modified()).ok()
}
