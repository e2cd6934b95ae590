//! Telling the listener how far one phase of work has come, and noticing that it is cancelled.

use std::time::{Duration, Instant};

use super::context::{Context, Event};

const TELL_EVERY: Duration = Duration::from_millis(200);

/// What is told while no progress is known, since 0 means that a phase begins.
pub(crate) const LEAST_SHARE: f64 = 1e-9;

/// The progress of one phase. The listener is told 0 first, 1 when this is dropped, and other shares only in between.
pub(crate) struct Progress<'a> {
    context: &'a Context,
    activity: Activity,
    phase: &'a str,
    told: Instant,
    has_begun: bool,
}

enum Activity {
    Verifying,
    Searching { verb: &'static str },
}

impl<'a> Progress<'a> {
    /// The progress of work that often takes only a moment. In that case the listener hears nothing of it.
    pub fn new(context: &'a Context, verb: &'static str, phase: &'a str) -> Progress<'a> {
        Progress { context, activity: Activity::Searching { verb }, phase, told: Instant::now(), has_begun: false }
    }

    /// The progress of verifying, whose every phase is told, however short.
    pub fn of_verifying(context: &'a Context, phase: &'a str) -> Progress<'a> {
        let progress =
            Progress { context, activity: Activity::Verifying, phase, told: Instant::now(), has_begun: true };
        progress.tell(0.0);
        progress
    }

    /// Notes the share that is done, and returns whether to carry on.
    pub fn is_wanted(&mut self, share: f64) -> bool {
        if self.told.elapsed() >= TELL_EVERY {
            self.told = Instant::now();
            self.tell(if self.has_begun { share.clamp(LEAST_SHARE, 0.999) } else { 0.0 });
            self.has_begun = true;
        }
        !self.context.is_cancelled()
    }

    fn tell(&self, share: f64) {
        let phase = self.phase;
        self.context.tell(match self.activity {
            Activity::Verifying => Event::Verifying { phase, share },
            Activity::Searching { verb } => Event::Searching { verb, phase, share },
        });
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if self.has_begun {
            self.tell(1.0);
        }
    }
}
