//! Running a scan: its threads and its checkpoints.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use mexwave_games::figures::ScanFigures;
use mexwave_games::scan::{Halt, Host, Scan, Setup, Snapshot};
use mexwave_games::{Inspection, MoveSet, Period, explaining_a_crash};

use super::pace::Pace;
use super::snapshot_store::SnapshotStore;
use crate::run::{Context, Pool};
use crate::{Error, Result};

const TELL_EVERY: Duration = Duration::from_millis(200);

/// What a running scan tells its caller now and then.
pub(crate) struct Update {
    /// The heaps that were kept from before.
    pub kept: u64,
    pub heaps: u64,
    pub seconds: f64,
    pub heaps_per_second: f64,
    /// Whether those heaps have just been stored.
    pub has_saved: bool,
}

/// Where a scan has ended.
pub(crate) struct Reached {
    /// The figures of the heaps that are proved. There are none if the halt left the scan in the middle of a step.
    pub figures: Option<ScanFigures>,
    pub period: Option<Period>,
    pub halt: Option<Halt>,
}

/// Steps a scan, and is its host: it lends threads, and stores and loads snapshots.
pub(crate) struct ScanRunner<'a> {
    context: &'a Context,
    /// Where its snapshots are kept. Without one, values that have left the window are computed again from heap 0.
    store: Option<&'a SnapshotStore>,
    setup: Setup,
    pool: Pool,
    checkpoint_every: Duration,
    /// Whether a scan that ends before its first checkpoint is stored.
    stores_short_scans: bool,
    carry_on: Option<&'a dyn Fn() -> bool>,
    /// The last snapshot that was stored or loaded.
    stored: Cell<Option<Stored>>,
    /// What went wrong in a call from the scan, which then stops.
    failure: RefCell<Option<Error>>,
}

/// What tells two snapshots of one scan apart.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stored {
    len: u64,
    has_period: bool,
}

impl Stored {
    fn of(snapshot: &Snapshot) -> Stored {
        Stored { len: snapshot.len(), has_period: snapshot.period().is_some() }
    }
}

/// The error for a halt that no other arguments would avoid.
pub(crate) fn failure(game: &MoveSet, halt: Halt) -> Error {
    match halt {
        Halt::Failed(error) => error.into(),
        Halt::SpotCheckFailed(heap) => Error::Refuted(format!(
            "two kernels disagree on heap {heap} of {game}, so nothing since the last checkpoint was kept; test this \
             machine, and verify the scan"
        ).into()),
        Halt::BadSnapshot => Error::Refuted(format!(
            "the heaps of {game} came out differently when they were made again; test this machine, and verify the scan"
        ).into()),
        Halt::Interrupted => Error::Cancelled("stopped".into()),
        Halt::NotSparse => Error::invalid(format!("{game} is not sparse")),
        Halt::BeyondWindow(heap) => {
            Error::invalid(format!("heap {heap} of {game} cannot be settled within the window"))
        }
    }
}

impl<'a> ScanRunner<'a> {
    pub fn new(
        context: &'a Context,
        store: Option<&'a SnapshotStore>,
        setup: Setup,
        threads: u32,
        checkpoint_every: Duration,
    ) -> ScanRunner<'a> {
        ScanRunner {
            context,
            store,
            setup,
            pool: Pool::new(threads),
            checkpoint_every,
            stores_short_scans: true,
            carry_on: None,
            stored: Cell::default(),
            failure: RefCell::default(),
        }
    }

    /// Makes it a part of other work: it stops once `carry_on` returns `false`, and a short scan stores nothing.
    pub fn within(self, carry_on: &'a dyn Fn() -> bool) -> ScanRunner<'a> {
        ScanRunner { carry_on: Some(carry_on), stores_short_scans: false, ..self }
    }

    /// Goes on from the last good snapshot up to `end` heaps, and calls `tell` now and then.
    pub fn run(&self, end: u64, tell: &mut dyn FnMut(Update) -> Result<()>) -> Result<Reached> {
        let started = Instant::now();
        let mut scan = match self.resume(end)? {
            Ok(scan) => scan,
            Err(halt) => return Ok(Reached { figures: None, period: None, halt: Some(halt) }),
        };
        let kept = scan.len();
        let mut pace = Pace::new(kept);
        let mut tell = |heaps, pace: &mut Pace, has_saved| {
            let heaps_per_second = pace.update(heaps);
            tell(Update { kept, heaps, seconds: started.elapsed().as_secs_f64(), heaps_per_second, has_saved })
        };
        tell(kept, &mut pace, false)?;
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
        let Some(store) = self.store else { return Ok(Ok(Scan::new(self.setup))) };
        for len in store.lens()?.into_iter().rev().filter(|&len| len <= end) {
            match store.at(len).load(self.setup) {
                Ok(Some(snapshot)) => {
                    self.stored.set(Some(Stored::of(&snapshot)));
                    return Ok(Scan::resume(self.setup, &snapshot, self));
                }
                Ok(None) => {}
                Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                    self.context.warn(format!(
                        "{damage}, so its snapshot is set aside, and the scan goes on from the one before it"
                    ));
                    store.set_aside(len)?;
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
        let Some(store) = self.store else { return Ok(()) };
        let this = Stored::of(snapshot);
        match self.stored.get() {
            Some(last) if last == this => {}
            // Only its period is new.
            Some(last) if last.len == this.len && this.has_period => store.at(this.len).amend(snapshot)?,
            _ => store.save(snapshot)?,
        }
        self.stored.set(Some(this));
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

impl Host for ScanRunner<'_> {
    fn on_each_thread(&self, work: &(dyn Fn() + Sync)) {
        if let Err(error) = self.pool.on_each_thread(work) {
            self.failure.borrow_mut().get_or_insert(error);
            // The scan counts on the work being done. It stops at its next step.
            work();
        }
    }

    fn stored_lens(&self) -> Vec<u64> {
        self.store.map_or_else(Vec::new, |store| self.unless_failed(store.lens().map_err(Error::from)))
    }

    fn load(&self, len: u64) -> Option<Snapshot<'static>> {
        match self.store?.at(len).load(self.setup) {
            Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                self.context.warn(format!("{damage}, so an earlier snapshot is used"));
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
        self.context.is_cancelled()
            || self.failure.borrow().is_some()
            || self.carry_on.is_some_and(|carry_on| !carry_on())
    }
}
