//! Scans: the heaps of a sparse game, on the threads of one machine, with no table.

mod checker;
mod estimate;
mod folders;
mod launch;
mod pace;
mod record;
mod report;
mod runner;
mod snapshot_files;
mod snapshot_store;
mod status;
mod verify;
mod within;

use std::time::Duration;

use mexwave_games::scan::{MAX_SCANNED_HEAP, Setup};
use mexwave_games::{Kernel, MoveSet};

use crate::remedy::ScanStep;
use crate::{Error, Result, Subject};
pub use estimate::ScanEstimate;
pub(crate) use snapshot_store::SnapshotStore;
pub(crate) use within::{ScanSettings, scan_within};

const USUAL_WINDOW: u64 = 1 << 26;
/// How much work a crash may lose, unless the options say otherwise.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(5);

/// What to scan, and how far.
///
/// ```
/// use mexwave::games::MoveSet;
/// use mexwave::{Options, RunDirectory, Scan};
///
/// # let scratch = tempfile::tempdir()?;
/// let mut scan = Scan::new(MoveSet::from_code(".167")?);
/// scan.to = Some(1_000_000);
/// let report = RunDirectory::new(scratch.path()).scan(&scan, &Options::default())?;
/// assert_eq!(report.figures.splitting.last_rare, Some(1303));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scan {
    /// The game, from [`MoveSet::from_code`].
    pub game: MoveSet,
    /// The last heap. With none, only a proved period or cancelling ends the scan.
    pub to: Option<u64>,
    /// How many heaps it may hold at each end: 2^26 by default. It is rounded up to a power of two.
    pub window: u64,
}

impl Scan {
    /// A scan with no end.
    pub fn new(game: MoveSet) -> Scan {
        Scan { game, to: None, window: USUAL_WINDOW }
    }

    pub(crate) fn setup(&self, kernel: Kernel) -> Result<Setup> {
        if self.to.is_some_and(|to| to > MAX_SCANNED_HEAP) {
            return Err(Error::invalid("a scan goes up to heap 2^52 at most"));
        }
        Setup::new(&self.game, kernel, self.window).map_err(Error::invalid)
    }

    /// The number of heaps to prove.
    pub(crate) fn end(&self) -> u64 {
        self.to.unwrap_or(MAX_SCANNED_HEAP) + 1
    }

    /// What runs it again.
    fn step(&self) -> ScanStep {
        let window = (self.window != USUAL_WINDOW).then_some(self.window);
        ScanStep { game: self.game.clone(), to: self.to, window }
    }
}

impl From<&Scan> for Subject {
    fn from(scan: &Scan) -> Subject {
        Subject::Scan(scan.game.clone())
    }
}
