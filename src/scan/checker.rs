//! Making the stretches of a scan again, each from the snapshot at its start, and by another method.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use mexwave_games::scan::{self, Halt, Setup};
use mexwave_games::{Kernel, MoveSet};
use rand::seq::SliceRandom;

use super::Scan;
use super::record::Refuted;
use super::runner::{self, ScanRunner};
use super::snapshot_store::SnapshotStore;
use crate::run::{Context, Pool, Progress, stopped_verifying};
use crate::{Error, Result};

/// One verification under way. It changes no file.
pub(super) struct Checker<'a> {
    context: &'a Context,
    store: &'a SnapshotStore,
    game: &'a MoveSet,
    kernel: Kernel,
    heaps_done: AtomicU64,
}

/// What a [`Checker`] found.
pub(super) struct Findings {
    pub refuted: Option<Refuted>,
    /// How many heaps the stretches that it chose have.
    pub heaps_checked: u64,
}

/// Random stretches between these lengths that make up at least this share of the heaps, ascending.
pub(super) fn choose(ends: &[u64], share: f64) -> Vec<Range<u64>> {
    let mut stretches: Vec<_> = [0].iter().chain(ends).zip(ends).map(|(&start, &end)| start..end).collect();
    stretches.shuffle(&mut rand::rng());
    let wanted = share * ends.last().copied().unwrap_or(0) as f64;
    let mut taken = 0;
    stretches.retain(|stretch| {
        let before = taken;
        taken += stretch.end - stretch.start;
        (before as f64) < wanted
    });
    stretches.sort_by_key(|stretch| stretch.start);
    stretches
}

impl<'a> Checker<'a> {
    /// It fails if the kernel fails its self-test, since a faulty one would refute right results.
    pub fn new(
        context: &'a Context,
        store: &'a SnapshotStore,
        game: &'a MoveSet,
        kernel: Kernel,
    ) -> Result<Checker<'a>> {
        mexwave_worker::self_test(kernel)?;
        Ok(Checker { context, store, game, kernel, heaps_done: AtomicU64::new(0) })
    }

    /// Derives this share of the heaps below `end` again, as far as sound snapshots reach.
    pub fn check(&self, end: u64, share: f64, threads: u32) -> Result<Findings> {
        let (ends, is_shallow) = self.sound_lens(end)?;
        let chosen = choose(&ends, share);
        let heaps_checked: u64 = chosen.iter().map(|stretch| stretch.end - stretch.start).sum();
        // Guessing is serial, so stretches side by side are faster. But each deep one takes the memory of a scan.
        let side_by_side = if is_shallow { threads.min(chosen.len() as u32).max(1) } else { 1 };
        let mut refuted = self.first_wrong(&chosen, heaps_checked, side_by_side, threads / side_by_side)?;
        if refuted.is_none() && chosen.last().map(|stretch| &stretch.end) == ends.last() {
            refuted = self.wrong_period(&ends)?;
        }
        Ok(Findings { refuted, heaps_checked })
    }

    fn setup(&self, window: u64) -> Result<Setup> {
        Ok(Scan { window, ..Scan::new(self.game.clone()) }.setup(self.kernel)?.verifying())
    }

    /// It stores nothing, and stops once `is_wanted` returns `false`.
    fn host<'b>(&'b self, setup: Setup, threads: u32, is_wanted: &'b dyn Fn() -> bool) -> ScanRunner<'b> {
        ScanRunner::new(self.context, Some(self.store), setup, threads, Duration::MAX).within(is_wanted)
    }

    pub fn load(&self, len: u64) -> Result<scan::Snapshot<'static>> {
        let gone = || Error::invalid("a snapshot was removed meanwhile");
        self.store.at(len).load(self.setup(scan::LEAST_WINDOW)?)?.ok_or_else(gone)
    }

    /// The lengths up to `end` of the snapshots that are not damaged, and whether all of those are shallow.
    fn sound_lens(&self, end: u64) -> Result<(Vec<u64>, bool)> {
        let mut lens = Vec::new();
        let mut is_shallow = true;
        for len in self.store.lens()?.into_iter().filter(|&len| len <= end) {
            match self.load(len) {
                Err(Error::Storage(damage @ mexwave_checkpoint::Error::Damaged { .. })) => {
                    self.context.warn(format!("{damage}, so that snapshot is passed over"));
                }
                snapshot => {
                    is_shallow &= snapshot?.is_shallow();
                    lens.push(len);
                }
            }
        }
        Ok((lens, is_shallow))
    }

    /// The first of the stretches that comes out differently.
    fn first_wrong(
        &self,
        stretches: &[Range<u64>],
        heaps: u64,
        side_by_side: u32,
        threads_each: u32,
    ) -> Result<Option<Refuted>> {
        let phase = format!("the scan of {}", self.game);
        let mut progress = Progress::of_verifying(self.context, &phase);
        let check = |stretch: Range<u64>, is_wanted: &dyn Fn() -> bool| {
            let is_right = self.twice_if_false(|| self.comes_out_the_same(stretch.clone(), threads_each, is_wanted))?;
            Ok((!is_right).then_some(stretch))
        };
        let take = |checked: Option<Result<Option<Range<u64>>>>| {
            if let Some(wrong) = checked.transpose()?.flatten() {
                return Ok(ControlFlow::Break(wrong));
            }
            let share = self.heaps_done.load(Ordering::Relaxed) as f64 / heaps as f64;
            if progress.is_wanted(share) { Ok(ControlFlow::Continue(())) } else { Err(stopped_verifying()) }
        };
        let Some(wrong) = Pool::new(side_by_side).in_order(stretches.iter().cloned(), check, take)? else {
            return Ok(None);
        };
        let message = format!("the heaps {} to {} of {} came out differently", wrong.start, wrong.end - 1, self.game);
        // The snapshot at its start stands only if all before it have been confirmed.
        let mut confirmed = 0;
        for stretch in stretches {
            if stretch.start == confirmed && stretch.end <= wrong.start {
                confirmed = stretch.end;
            }
        }
        let before = self.store.lens()?.into_iter().rfind(|&len| len < wrong.start).unwrap_or(0);
        Ok(Some(Refuted { good_len: confirmed.max(before), message }))
    }

    /// A refutation deletes work, and a flipped bit here could cause one. So a check must fail twice, each time from the
    /// files.
    fn twice_if_false(&self, check: impl Fn() -> Result<bool>) -> Result<bool> {
        if check()? {
            return Ok(true);
        }
        if check()? {
            return Err(mexwave_games::Error::MemoryFault { part: "snapshots that were being verified" }.into());
        }
        Ok(false)
    }

    fn comes_out_the_same(&self, stretch: Range<u64>, threads: u32, is_wanted: &dyn Fn() -> bool) -> Result<bool> {
        let expected = self.load(stretch.end)?;
        let setup = self.setup(expected.depth())?;
        let host = self.host(setup, threads, is_wanted);
        let start = (stretch.start > 0).then(|| self.load(stretch.start)).transpose()?;
        let on_progress = |heaps| _ = self.heaps_done.fetch_add(heaps, Ordering::Relaxed);
        let outcome = scan::Scan::confirms_stretch(setup, start.as_ref(), &expected, &host, &on_progress);
        host.take_failure()?;
        self.verdict(outcome)
    }

    fn wrong_period(&self, ends: &[u64]) -> Result<Option<Refuted>> {
        let Some((&len, earlier)) = ends.split_last() else { return Ok(None) };
        let good_len = earlier.last().copied().unwrap_or(0);
        let is_right = self.twice_if_false(|| self.repeats_as_stated(len))?;
        let message = format!("the values of {} do not repeat as the scan says", self.game);
        Ok((!is_right).then_some(Refuted { good_len, message }))
    }

    fn repeats_as_stated(&self, len: u64) -> Result<bool> {
        let last = self.load(len)?;
        let setup = self.setup(last.depth())?;
        let host = self.host(setup, 1, &|| true);
        let outcome = scan::Scan::confirms_period(setup, &last, &host);
        host.take_failure()?;
        self.verdict(outcome)
    }

    /// A halt that the scan did not meet is a mismatch too.
    fn verdict(&self, outcome: Result<bool, Halt>) -> Result<bool> {
        match outcome {
            Err(Halt::Interrupted) => Err(stopped_verifying()),
            Err(halt @ (Halt::Failed(_) | Halt::SpotCheckFailed(_))) => Err(runner::failure(self.game, halt)),
            outcome => Ok(outcome == Ok(true)),
        }
    }
}
