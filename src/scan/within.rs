//! A scan as a part of other work: of a search for a period, or of a survey.

use std::cell::{Cell, RefCell};

use mexwave_games::scan::{Halt, MAX_SCANNED_HEAP};
use mexwave_games::{Kernel, MoveSet};
use mexwave_platform::cores;

use super::runner::{Reached, ScanRunner, failure};
use super::snapshot_store::SnapshotStore;
use super::{CHECKPOINT_EVERY, Scan};
use crate::Result;
use crate::run::Context;

/// How such a scan runs.
#[derive(Clone, Copy)]
pub(crate) struct ScanSettings<'a> {
    pub kernel: Kernel,
    pub threads: u32,
    /// Where it keeps its checkpoints, if it is to be resumed.
    pub store: Option<&'a SnapshotStore>,
    pub takes_dense_games: bool,
}

impl ScanSettings<'_> {
    pub fn all_cores() -> Self {
        ScanSettings { kernel: Kernel::best(), threads: cores(), store: None, takes_dense_games: false }
    }
}

/// Scans the heaps `0..=up_to`. `carry_on` is told the share that is done, and may interrupt the scan. The only other
/// halts are a game that is not sparse and a heap beyond the window.
pub(crate) fn scan_within(
    context: &Context,
    game: &MoveSet,
    up_to: u64,
    settings: ScanSettings,
    carry_on: &mut dyn FnMut(f64) -> bool,
) -> Result<Reached> {
    let scan = Scan { to: Some(up_to.min(MAX_SCANNED_HEAP)), ..Scan::new(game.clone()) };
    let mut setup = scan.setup(settings.kernel)?;
    if settings.takes_dense_games {
        setup = setup.taking_dense_games();
    }
    let share = Cell::new(0.0);
    let carry_on = RefCell::new(carry_on);
    let is_wanted = || carry_on.borrow_mut()(share.get());
    let runner = ScanRunner::new(context, settings.store, setup, settings.threads, CHECKPOINT_EVERY).within(&is_wanted);
    let reached = runner.run(scan.end(), &mut |update| {
        share.set(update.heaps as f64 / scan.end() as f64);
        Ok(())
    })?;
    match reached.halt {
        None | Some(Halt::NotSparse | Halt::BeyondWindow(_) | Halt::Interrupted) => Ok(reached),
        Some(halt) => Err(failure(game, halt)),
    }
}
