//! Proving the period of one game.

use std::time::{Duration, Instant};

use mexwave_games::{Job, Measure, MoveSet, Period, Periodic};

use crate::{Error, Event, Result, RunDirectory};

/// The longest period that a query keeps in memory, at two bytes a heap.
const LONGEST_KEPT: u64 = 1 << 27;
const TELL_EVERY: Duration = Duration::from_millis(200);

impl RunDirectory {
    /// The least period and preperiod of a finite set, if the heaps `0..=up_to` prove them. Nothing is stored.
    pub fn period(&self, take: &MoveSet, measure: Measure, up_to: u64) -> Result<Option<Period>> {
        let mut watch = Watch::new(self, "searching", "for a period");
        // The search ends by three times `up_to`, but for finding the preperiod.
        let found = Period::find(take, measure, up_to, |heaps| watch.is_wanted(heaps as f64 / (3.0 * up_to as f64)));
        if self.is_cancelled() {
            return Err(Error::Cancelled("stopped before a period was proved".to_owned()));
        }
        found.map_err(Error::invalid)
    }

    /// What can be done without running a job that is too large, if its game is periodic.
    pub(crate) fn periodic_advice(&self, job: &Job) -> Option<String> {
        let heaps = job.nim_values.as_ref().or(job.stones.as_ref())?;
        quick_period(&heaps.take, Measure::Outcomes, 0.3)?;
        let query = self.commands.with_take(&format!("query stones {}", heaps.max_heap), &heaps.take);
        Some(format!("This game's values follow a pattern, so `{query}` needs no run, and nor does `export`"))
    }
}

/// The entries of all heaps, if the set is finite and a search of about `seconds` proves their period.
pub(crate) fn quick_period(take: &MoveSet, measure: Measure, seconds: f64) -> Option<Periodic> {
    // Counted in steps and not by the clock, so that the same question always gets the same answer.
    let steps = take.runs().map_or(1.0, |runs| take.about_how_many(u64::MAX).min(62.0).max(3.0 * runs.len() as f64));
    let up_to = (seconds / (3.0 * (3.0 + steps) * 0.5e-9)) as u64;
    Periodic::find(take, measure, up_to.min(LONGEST_KEPT), |_| true).ok()?
}

/// Tells a directory's listener how far a search has come, unless it ends within a moment.
pub(crate) struct Watch<'a> {
    run: &'a RunDirectory,
    verb: &'static str,
    phase: &'a str,
    told: Instant,
    has_begun: bool,
}

impl<'a> Watch<'a> {
    pub(crate) fn new(run: &'a RunDirectory, verb: &'static str, phase: &'a str) -> Watch<'a> {
        Watch { run, verb, phase, told: Instant::now(), has_begun: false }
    }

    /// Notes the share that is done, and returns whether to carry on.
    pub(crate) fn is_wanted(&mut self, share: f64) -> bool {
        if self.told.elapsed() >= TELL_EVERY {
            self.told = Instant::now();
            self.tell(if self.has_begun { share.clamp(1e-9, 0.999) } else { 0.0 });
            self.has_begun = true;
        }
        !self.run.is_cancelled()
    }

    fn tell(&self, share: f64) {
        self.run.tell(Event::Searching { verb: self.verb, phase: self.phase, share });
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if self.has_begun {
            self.tell(1.0);
        }
    }
}
