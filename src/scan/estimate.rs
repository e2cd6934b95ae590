//! What a scan will take, judged from its first heaps.

use std::time::{Duration, Instant};

use mexwave_games::scan::{self, Halt, Setup};
use serde::Serialize;

use super::report::last_summary;
use super::runner::ScanRunner;
use super::snapshot_store::{MOST_BYTES, MOST_SNAPSHOTS};
use super::{CHECKPOINT_EVERY, Scan};
use crate::remedy::ScanName;
use crate::run::space::{MemoryNeed, check_disk};
use crate::{Error, Options, Result, RunDirectory, Space};

/// A trial lasts this long once it is past its first heaps, and its second half is timed.
const TRIAL: Duration = Duration::from_millis(800);
/// Most games have had their rare heaps by then.
const FIRST_HEAPS: u64 = 1 << 17;
/// The size of a snapshot of a game whose rare heaps are all small.
const SNAPSHOT_BYTES: f64 = 200e3;

/// What a scan will take.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScanEstimate {
    /// The options that name the scan.
    pub job: String,
    /// The time for the heaps that are left, if the scan has a last heap. A period or late rare heaps can change it.
    pub seconds: Option<f64>,
    /// The rate of a short trial.
    pub heaps_per_second: f64,
    /// The threads of that trial.
    pub cores: u32,
    /// Its kernel.
    pub kernel: &'static str,
    /// How many heaps the directory already has.
    pub stored_heaps: u64,
    /// Whether the scan would start.
    pub fits: bool,
    /// The memory that it takes if it needs its whole window, and its disk space.
    #[serde(flatten)]
    pub space: Space,
}

impl RunDirectory {
    /// Times a scan for about a second. Nothing is written.
    pub fn estimate_scan(&self, scan: &Scan, options: &Options) -> Result<ScanEstimate> {
        let kernel = options.kernel()?;
        let setup = scan.setup(kernel)?;
        let cores = options.thread_count().max(1);
        let store = self.snapshot_store(&scan.game);
        let stored = match last_summary(&store, 0, scan.end()) {
            // The scan will name the damage, and go on from an earlier snapshot.
            Err(mexwave_checkpoint::Error::Damaged { .. }) => None,
            stored => stored?,
        };
        let stored_heaps = stored.as_ref().map_or(0, |snapshot| snapshot.len());
        let trial = self.try_scanning(setup, scan.end(), cores)?;
        let last =
            if stored.is_some_and(|snapshot| snapshot.period().is_some()) { Some(stored_heaps) } else { trial.end };
        let end = last.or(scan.to.map(|_| scan.end()));
        let seconds = end.map(|end| end.saturating_sub(stored_heaps) as f64 / trial.heaps_per_second);

        let snapshots = seconds.map_or(f64::MAX, |seconds| 1.0 + seconds / CHECKPOINT_EVERY.as_secs_f64());
        let disk = (snapshots.min((MOST_SNAPSHOTS + 2) as f64) * SNAPSHOT_BYTES).min(MOST_BYTES as f64);
        let memory = setup.about_bytes(scan.end());
        let refusal = match trial.halt {
            Some(halt) => Some(self.halt_of_scan(scan, &store, halt)),
            None => self.check_room_for_scan(memory, disk, cores).err(),
        };
        let space = Space::new(memory, disk, self.path(), refusal);
        Ok(ScanEstimate {
            job: ScanName(&scan.game).to_string(),
            seconds,
            heaps_per_second: trial.heaps_per_second,
            cores,
            kernel: kernel.name(),
            stored_heaps,
            fits: space.refusal.is_none(),
            space,
        })
    }

    /// Scans from heap 0 for a moment.
    pub(super) fn try_scanning(&self, setup: Setup, end: u64, threads: u32) -> Result<Trial> {
        let host = ScanRunner::new(&self.context, None, setup, threads, CHECKPOINT_EVERY);
        let mut scan = scan::Scan::new(setup);
        let mut halt = None;
        // When the first heaps were over, and the time and the heaps from which the rate is taken.
        let mut settled = Instant::now();
        let mut timed_from = Instant::now();
        let mut untimed_heaps = 0;
        while halt.is_none() && scan.len() < end && scan.period().is_none() && settled.elapsed() < TRIAL {
            if self.context.is_cancelled() {
                return Err(Error::Cancelled("stopped".into()));
            }
            if untimed_heaps == 0 && settled.elapsed() > TRIAL / 2 {
                timed_from = Instant::now();
                untimed_heaps = scan.len();
            }
            halt = scan.step(end, &host).err();
            if scan.len() <= FIRST_HEAPS {
                settled = Instant::now();
            }
        }
        host.take_failure()?;
        let heaps_per_second =
            (scan.len() - untimed_heaps).max(1) as f64 / timed_from.elapsed().as_secs_f64().max(1e-6);
        Ok(Trial { heaps_per_second, end: scan.period().is_some().then(|| scan.len()), halt })
    }

    pub(super) fn refuse_if_scan_is_too_large(&self, scan: &Scan, setup: Setup, threads: u32) -> Result<()> {
        self.check_room_for_scan(setup.about_bytes(scan.end()), 3.0 * SNAPSHOT_BYTES, threads)
    }

    fn check_room_for_scan(&self, memory: f64, disk: f64, threads: u32) -> Result<()> {
        let need = MemoryNeed { resident: memory, reserved: memory + MemoryNeed::stacks(threads) };
        need.check_with_files("this scan".into(), disk, self.path())?;
        check_disk(disk, self.path())
    }
}

pub(super) struct Trial {
    pub heaps_per_second: f64,
    /// The number of heaps that proved a period, if the trial got there.
    end: Option<u64>,
    halt: Option<Halt>,
}
