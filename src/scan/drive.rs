//! Driving a scan: its threads, its checkpoints and its pace.

use std::cell::{Cell, RefCell};
use std::thread;
use std::time::{Duration, Instant};

use mexwave_games::figures::ScanFigures;
use mexwave_games::scan::{Halt, Host, Scan, Setup, Snapshot};
use mexwave_games::{Inspection, MoveSet, Period, explaining_a_crash};

use super::shelf::Shelf;
use crate::{Error, Result, RunDirectory};

const TELL_EVERY: Duration = Duration::from_millis(200);
/// The rate is that of about the last ten seconds.
const RATE_MEMORY: f64 = 10.0;

/// How far a scan has come.
pub(crate) struct Progress {
    /// The heaps that were kept from before.
    pub first: u64,
    pub heaps: u64,
    pub seconds: f64,
    pub heaps_per_second: f64,
    /// Whether those heaps have just been stored.
    pub has_saved: bool,
}

/// Where a scan has ended.
pub(crate) struct Reached {
    /// Those of the heaps that are proved, unless the halt has spoilt the scan.
    pub figures: Option<ScanFigures>,
    pub period: Option<Period>,
    pub halt: Option<Halt>,
}

pub(crate) struct Drive<'a> {
    run: &'a RunDirectory,
    /// With none, what must be made again is made from heap 0.
    shelf: Option<&'a Shelf>,
    setup: Setup,
    threads: u32,
    checkpoint_every: Duration,
    /// Whether a scan that ends before its first checkpoint is stored.
    stores_short_scans: bool,
    carry_on: Option<&'a dyn Fn() -> bool>,
    /// The length of the last snapshot that was stored or loaded, and whether it had a period.
    stored: Cell<Option<(u64, bool)>>,
    /// What went wrong in a call from the scan, which then stops.
    failure: RefCell<Option<Error>>,
}

/// The error for a halt that no other flag would avoid.
pub(crate) fn failure(game: &MoveSet, halt: Halt) -> Error {
    match halt {
        Halt::Failed(error @ mexwave_games::Error::ValueOverflow { .. }) => Error::invalid(error),
        Halt::Failed(error) => error.into(),
        Halt::SpotCheckFailed(heap) => Error::Refuted(format!(
            "two kernels disagree on heap {heap} of {game}, so nothing since the last checkpoint was kept; test this \
             machine, and verify the scan"
        )),
        Halt::BadSnapshot => Error::Refuted(format!(
            "the heaps of {game} came out differently when they were made again; test this machine, and verify the scan"
        )),
        Halt::Interrupted => Error::Cancelled("stopped".to_owned()),
        Halt::NotSparse => Error::Invalid(format!("{game} is not sparse")),
        Halt::BeyondWindow(heap) => {
            Error::Invalid(format!("heap {heap} of {game} cannot be settled within the window"))
        }
    }
}

impl<'a> Drive<'a> {
    pub fn new(
        run: &'a RunDirectory,
        shelf: Option<&'a Shelf>,
        setup: Setup,
        threads: u32,
        checkpoint_every: Duration,
    ) -> Drive<'a> {
        let (stored, failure) = Default::default();
        Drive {
            run,
            shelf,
            setup,
            threads,
            checkpoint_every,
            stores_short_scans: true,
            carry_on: None,
            stored,
            failure,
        }
    }

    /// The same as a part of other work, which it stops with. It stores nothing before its first checkpoint.
    pub fn within(self, carry_on: &'a dyn Fn() -> bool) -> Drive<'a> {
        Drive { carry_on: Some(carry_on), stores_short_scans: false, ..self }
    }

    /// Goes on from the last good snapshot up to `end` heaps, and calls `tell` now and then.
    pub fn run(&self, end: u64, tell: &mut dyn FnMut(Progress) -> Result<()>) -> Result<Reached> {
        let started = Instant::now();
        let mut scan = match self.resume(end)? {
            Ok(scan) => scan,
            Err(halt) => return Ok(Reached { figures: None, period: None, halt: Some(halt) }),
        };
        let first = scan.len();
        let mut pace = Pace::new(first);
        let mut tell = |heaps, pace: &mut Pace, has_saved| {
            let heaps_per_second = pace.update(heaps);
            tell(Progress { first, heaps, seconds: started.elapsed().as_secs_f64(), heaps_per_second, has_saved })
        };
        tell(first, &mut pace, false)?;
        let mut saved_at = Instant::now();
        let (halt, is_whole) = loop {
            if scan.len() >= end || scan.period().is_some() {
                break (None, true);
            }
            if self.is_interrupted() {
                break (Some(Halt::Interrupted), true);
            }
            let step_started = Instant::now();
            let inspect = |scan: &Scan| scan.inspect(&mut Inspection::default());
            if let Err(halt) = explaining_a_crash(&mut scan, |scan| scan.step(end, self), inspect)? {
                let is_whole =
                    matches!(halt, Halt::BeyondWindow(_)) || halt == Halt::NotSparse && self.stored.get().is_some();
                break (Some(halt), is_whole);
            }
            // The next step is likely to take as long as this one.
            if saved_at.elapsed() + step_started.elapsed() >= self.checkpoint_every {
                tell(scan.len(), &mut pace, false)?;
                self.save(&scan.snapshot()?)?;
                saved_at = Instant::now();
                tell(scan.len(), &mut pace, true)?;
            } else if pace.updated.elapsed() >= TELL_EVERY {
                tell(scan.len(), &mut pace, false)?;
            }
        };
        self.take_failure()?;
        if !is_whole {
            return Ok(Reached { figures: None, period: None, halt });
        }
        let snapshot = scan.snapshot()?;
        if self.wants_snapshots() && snapshot.len() > 0 {
            tell(scan.len(), &mut pace, false)?;
            self.save(&snapshot)?;
            tell(scan.len(), &mut pace, true)?;
        }
        Ok(Reached { figures: Some(ScanFigures::new(self.setup, &snapshot)), period: snapshot.period(), halt })
    }

    /// A damaged snapshot is set aside, and the one before it is tried.
    fn resume(&self, end: u64) -> Result<Result<Scan, Halt>> {
        let Some(shelf) = self.shelf else { return Ok(Ok(Scan::new(self.setup))) };
        for len in shelf.lens()?.into_iter().rev().filter(|&len| len <= end) {
            match shelf.at(len).load(self.setup) {
                Ok(Some(snapshot)) => {
                    self.stored.set(Some((len, snapshot.period().is_some())));
                    return Ok(Scan::resume(self.setup, &snapshot, self));
                }
                Ok(None) => {}
                Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                    self.run.warn(format!(
                        "{damage}, so its snapshot is set aside, and the scan goes on from the one before it"
                    ));
                    shelf.set_aside(len)?;
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(Ok(Scan::new(self.setup)))
    }

    fn wants_snapshots(&self) -> bool {
        self.stores_short_scans || self.stored.get().is_some()
    }

    fn save(&self, snapshot: &Snapshot) -> Result<()> {
        let this = Some((snapshot.len(), snapshot.period().is_some()));
        if let Some(shelf) = self.shelf.filter(|_| self.stored.get() != this) {
            let gains_a_period = self.stored.get() == Some((snapshot.len(), false));
            if gains_a_period { shelf.at(snapshot.len()).amend(snapshot) } else { shelf.save(snapshot) }?;
            self.stored.set(this);
        }
        Ok(())
    }

    pub(super) fn take_failure(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn unless_failed<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.failure.borrow_mut().get_or_insert(error);
            T::default()
        })
    }
}

impl Host for Drive<'_> {
    fn on_each_thread(&self, work: &(dyn Fn() + Sync)) {
        thread::scope(|scope| {
            let started =
                (1..self.threads).try_for_each(|_| thread::Builder::new().spawn_scoped(scope, work).map(drop));
            self.unless_failed(started.map_err(Error::system("start a thread")));
            work();
        });
    }

    fn stored_lens(&self) -> Vec<u64> {
        self.shelf.map_or_else(Vec::new, |shelf| self.unless_failed(shelf.lens().map_err(Error::from)))
    }

    fn load(&self, len: u64) -> Option<Snapshot<'static>> {
        match self.shelf?.at(len).load(self.setup) {
            Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                self.run.warn(format!("{damage}, so an earlier snapshot is used"));
                None
            }
            loaded => self.unless_failed(loaded.map_err(Error::from)),
        }
    }

    fn before_replay(&self, snapshot: &Snapshot) {
        if self.wants_snapshots() {
            self.unless_failed(self.save(snapshot));
        }
    }

    fn is_interrupted(&self) -> bool {
        self.run.is_cancelled() || self.failure.borrow().is_some() || self.carry_on.is_some_and(|carry_on| !carry_on())
    }
}

/// The heaps and the seconds of the recent past, in which older ones count for less.
struct Pace {
    updated: Instant,
    heaps: u64,
    recent_heaps: f64,
    recent_seconds: f64,
}

impl Pace {
    fn new(heaps: u64) -> Pace {
        Pace { updated: Instant::now(), heaps, recent_heaps: 0.0, recent_seconds: 1e-9 }
    }

    /// Returns the rate.
    fn update(&mut self, heaps: u64) -> f64 {
        let seconds = std::mem::replace(&mut self.updated, Instant::now()).elapsed().as_secs_f64();
        let weight = (-seconds / RATE_MEMORY).exp();
        self.recent_heaps = weight * self.recent_heaps + (heaps - self.heaps) as f64;
        self.recent_seconds = weight * self.recent_seconds + seconds;
        self.heaps = heaps;
        self.recent_heaps / self.recent_seconds
    }
}
