//! Proving the period of one game.

use std::time::{Duration, Instant};

use mexwave_games::{Cost, Job, MAX_NIM_HEAP, Measure, MoveSet, Period, Periodic, Play, Table, TableKind, TableSpec};

use crate::query::Source;
use crate::{Error, Event, Result, RunDirectory};

/// The longest period that a query keeps in memory, at two bytes a heap.
const LONGEST_KEPT: u64 = 1 << 27;
const TELL_EVERY: Duration = Duration::from_millis(200);
/// The limit of a search of a finite set, unless another is given.
const USUAL_LIMIT: u64 = 1_000_000_000;
/// The nominal seconds that a search of an octal game may compute, unless a limit is given.
const USUAL_SECONDS: f64 = 10.0;

impl RunDirectory {
    /// The least period and preperiod of a finite set or an octal game, if the heaps `0..=up_to` prove them. An octal
    /// game starts from its stored table. Nothing is stored.
    pub fn period(&self, take: &MoveSet, measure: Measure, up_to: u64) -> Result<Option<Period>> {
        let play = if measure == Measure::MisereOutcomes { Play::Misere } else { Play::Normal };
        let (take, mut watch) =
            (&play.moves_for(take).map_err(Error::invalid)?, Watch::new(self, "searching", "for a period"));
        let found = if take.is_code() {
            let table = self.stored_values(take, up_to.min(MAX_NIM_HEAP) + 1)?;
            let (cost, stored) = (Cost::of_table(table.spec(), table.capacity()), table.len());
            Period::by_extending(&table, measure, |len| {
                watch.is_wanted(cost.work(stored..len) / cost.work(stored..u64::MAX))
            })
        } else {
            // The search ends by three times `up_to`, but for finding the preperiod.
            Period::find(take, measure, up_to, |heaps| watch.is_wanted(heaps as f64 / (3.0 * up_to as f64)))
        };
        if self.is_cancelled() {
            return Err(Error::Cancelled("stopped before a period was proved".to_owned()));
        }
        found.map_err(Error::invalid)
    }

    /// The limit for [`RunDirectory::period`] that the command uses unless it is given one: 10^9 for a set, none for
    /// one run of moves, and for a code what is stored and what takes some seconds more.
    pub fn usual_period_limit(&self, take: &MoveSet) -> Result<u64> {
        Ok(match Periodic::of_one_run(take) {
            Some(_) => u64::MAX,
            None if take.is_code() => self.reachable_values(take, USUAL_SECONDS)? - 1,
            None => USUAL_LIMIT,
        })
    }

    /// How many nim-values of a game can be had from its stored table and `seconds` of computing.
    fn reachable_values(&self, take: &MoveSet, seconds: f64) -> Result<u64> {
        let spec = TableSpec { kind: TableKind::Nim, moves: take.clone() };
        let (cost, stored) = (Cost::of_table(&spec, MAX_NIM_HEAP), Source::find(self, spec)?.len);
        // A single range is kept short, so the end is found from the work.
        let mut len = stored.max(1 << 10);
        while len < MAX_NIM_HEAP && cost.work(stored..len + len / 8) < seconds {
            len += len / 8;
        }
        Ok(len)
    }

    /// A table that can hold `capacity` nim-values, with as many of them as are stored.
    fn stored_values(&self, take: &MoveSet, capacity: u64) -> Result<Table> {
        Source::find(self, TableSpec { kind: TableKind::Nim, moves: take.clone() })?.stored_part(capacity)
    }

    /// The entries of all heaps, if a search of about `seconds` proves their period.
    pub(crate) fn quick_period(&self, take: &MoveSet, measure: Measure, seconds: f64) -> Option<Periodic> {
        if take.is_code() {
            let table = self.stored_values(take, self.reachable_values(take, seconds).ok()?).ok()?;
            return Periodic::by_extending(&table, |_| !self.is_cancelled()).ok()?;
        }
        // Counted in steps and not by the clock, so that the same question always gets the same answer.
        let steps =
            take.runs().map_or(1.0, |runs| take.about_how_many(u64::MAX).min(62.0).max(3.0 * runs.len() as f64));
        let up_to = (seconds / (3.0 * (3.0 + steps) * 0.5e-9)) as u64;
        Periodic::find(take, measure, up_to.min(LONGEST_KEPT), |_| !self.is_cancelled()).ok()?
    }

    /// What can be done without running a job that is too large, if its game is periodic.
    pub(crate) fn periodic_advice(&self, job: &Job) -> Option<String> {
        let heaps = job.nim_values.as_ref().or(job.stones.as_ref())?;
        self.quick_period(
            &heaps.take,
            if job.nim_values.is_some() { Measure::NimValues } else { Measure::Outcomes },
            0.3,
        )?;
        let query = self.commands.with_take(&format!("query stones {}", heaps.max_heap), &heaps.take);
        Some(format!("This game's values follow a pattern, so `{query}` needs no run, and nor does `export`"))
    }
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
