//! Scans: the heaps of a sparse game, on the threads of one machine, with no table.

mod checker;
mod drive;
mod estimate;
mod record;
mod report;
mod shelf;
mod snapshot_files;
mod status;
mod verify;
mod within;

use std::fmt;
use std::time::Duration;

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::Notice;
use mexwave_games::scan::{Halt, MAX_SCANNED_HEAP, MAX_WINDOW, Setup};
use mexwave_games::{Job, Kernel, MAX_NIM_HEAP, MoveSet, TableKind, TableSpec};

use crate::advice::job_up_to;
use crate::render::units::duration;
use crate::seal::Seal;
use crate::{Error, Event, Options, Result, RunDirectory, ScanReport};
use drive::{Drive, Reached};
pub use estimate::ScanEstimate;
use record::Record;
pub(crate) use shelf::Shelf;
pub(crate) use within::ScanPlace;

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
        Scan { game, to: None, window: 1 << 26 }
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

    /// The words after `mexwave` that run it.
    fn command(&self) -> String {
        let to = self.to.map_or_else(String::new, |to| format!(" --to {to}"));
        let is_usual = self.window == Scan::new(self.game.clone()).window;
        let window = if is_usual { String::new() } else { format!(" --window {}", self.window) };
        format!("scan --code {}{to}{window}", self.game)
    }
}

/// The options by which `status`, `report` and the like name the scan of a game.
pub(crate) struct ScanName<'a>(pub &'a MoveSet);

impl fmt::Display for ScanName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--scan --code {}", self.0)
    }
}

impl RunDirectory {
    /// Scans a sparse game, or what is left of it. Of the options it takes the threads, the kernel and the time between
    /// checkpoints. A directory has one scan for each game, which a larger [`Scan::to`] carries on.
    pub fn scan(&self, scan: &Scan, options: &Options) -> Result<ScanReport> {
        let kernel = options.chosen_kernel()?.unwrap_or_else(Kernel::best);
        let setup = scan.setup(kernel)?;
        if options.threads == Some(0) {
            return Err(Error::invalid("a scan runs on this machine, so it needs at least one thread"));
        }
        self.refuse_if_scan_is_too_large(scan, setup)?;
        mexwave_worker::self_test(kernel).map_err(|error| Error::Worker(Box::new(error)))?;

        let lock = self.lock_scan(&scan.game)?;
        let shelf = self.shelf(&scan.game).under(&lock);
        let note = |notice: Notice| self.add_to_history(&ScanName(&scan.game), &notice);
        let was_begun = !shelf.lens()?.is_empty();
        let report = self.scan_on(&shelf, scan, options, (setup, kernel));
        let seal = Seal::of(&report.as_ref().ok());
        if lock.confirm().is_ok() {
            note(match &report {
                Ok(report) => Notice::new("finished", format!("finished after {}", duration(report.run.seconds))),
                Err(Error::Cancelled(message)) => Notice::new("stopped", message.clone()),
                Err(error) => Notice::warning("failed", error.to_string()),
            });
            // A game that was refused leaves no scan behind.
            if !was_begun && matches!(report, Err(Error::Invalid(_))) && shelf.lens()?.is_empty() {
                self.delete_scan(&scan.game)?;
            }
        }
        seal.inspect(&report.as_ref().ok())?;
        report
    }

    fn scan_on(
        &self,
        shelf: &Shelf,
        scan: &Scan,
        options: &Options,
        (setup, kernel): (Setup, Kernel),
    ) -> Result<ScanReport> {
        let mut record = self.begin_scan(shelf, scan, options)?;
        let seconds_before = record.seconds;
        let every = options.checkpoint_every.unwrap_or(CHECKPOINT_EVERY);
        let drive = Drive::new(self, Some(shelf), setup, options.thread_count(), every);
        let game = scan.game.to_string();
        let mut has_begun = false;
        let mut is_latest = false;
        let reached = drive.run(scan.end(), &mut |progress| {
            if !std::mem::replace(&mut has_begun, true) {
                self.say_how_the_scan_begins(scan, progress.first);
            }
            if progress.heaps > progress.first && !record.kernels.iter().any(|name| name == kernel.name()) {
                record.kernels.push(kernel.name().to_owned());
                shelf.save_record(&record)?;
            }
            // Until here the game may still be refused, which must leave the directory's latest as it is.
            if !is_latest && progress.heaps > setup.sparse_by() {
                self.mark_latest_scan(Some(&scan.game))?;
                is_latest = true;
            }
            if progress.has_saved {
                record.saved = progress.heaps;
                record.seconds = seconds_before + progress.seconds;
                record.heaps_per_second = progress.heaps_per_second;
                shelf.save_record(&record)?;
            }
            let (heaps, heaps_per_second) = (progress.heaps, progress.heaps_per_second);
            self.tell(Event::Scanning { game: &game, heaps, to: scan.to, heaps_per_second });
            Ok(())
        });
        let is_refused = matches!(reached, Ok(Reached { halt: Some(Halt::NotSparse), .. }));
        let failure = match reached {
            Ok(Reached { halt: None, .. }) => None,
            Ok(Reached { halt: Some(halt), .. }) => Some(self.halt_of_scan(scan, shelf, halt)),
            Err(error) => Some(error),
        };
        record.is_running = false;
        record.failure = failure.as_ref().filter(|error| !matches!(error, Error::Cancelled(_))).map(Error::to_string);
        let store = || {
            shelf.save_record(&record)?;
            if !is_latest && !is_refused {
                self.mark_latest_scan(Some(&scan.game))?;
            }
            self.publish_scan(&scan.game)
        };
        let stored = store();
        // The scan's own failure says more than one in storing it.
        failure.map_or(stored, Err)
    }

    /// Discards what `verify` has refuted, and puts the launch on record.
    fn begin_scan(&self, shelf: &Shelf, scan: &Scan, options: &Options) -> Result<Record> {
        let tell = |notice: Notice| {
            self.warn(&notice.message);
            self.add_to_history(&ScanName(&scan.game), &notice);
        };
        let tell_of_damage = |damage: &mexwave_checkpoint::Error| tell(Notice::warning("damage", damage.to_string()));
        let mut record = match shelf.record(tell_of_damage) {
            Err(mexwave_checkpoint::Error::Damaged { .. }) if !self.has_scan(&scan.game) => Record::default(),
            Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                let message =
                    format!("{damage}; it may have held a refutation, so the stored heaps are verified first");
                tell(Notice::warning("damage", message));
                Record { refuted: self.recover_verdict(shelf, &scan.game, options)?, ..Record::default() }
            }
            record => record?,
        };
        if let Some(refuted) = record.refuted.take() {
            shelf.discard_after(refuted.good_len)?;
            tell(Notice::warning(
                "cut",
                format!("the heaps from {} on were refuted, and are done again", refuted.good_len),
            ));
        }
        shelf.discard_leftovers()?;
        if record.is_running {
            let message = "the last scan of this game ended without saving: it was killed, or its machine went down";
            tell(Notice::warning("killed", message.to_owned()));
        }
        (record.to, record.window) = (scan.to, scan.window);
        record.options = serde_json::to_string(options).map_err(Error::invalid)?;
        (record.is_running, record.failure) = (true, None);
        record.saved = 0;
        shelf.save_launch(&record)?;
        Ok(record)
    }

    fn say_how_the_scan_begins(&self, scan: &Scan, kept: u64) {
        let notice = match kept {
            0 => Notice::new("started", format!("Starting {}", scan.command())),
            _ => Notice::new("resumed", format!("Resuming {}: kept {kept} heaps", scan.command())),
        };
        if kept > 0 {
            self.log(mexwave_proto::Level::Info, &notice.message);
        }
        self.add_to_history(&ScanName(&scan.game), &notice);
    }

    /// Why a scan has halted, with what to do about it.
    fn halt_of_scan(&self, scan: &Scan, shelf: &Shelf, halt: Halt) -> Error {
        let game = &scan.game;
        match halt {
            Halt::NotSparse => {
                let spec = TableSpec { kind: TableKind::Nim, moves: game.clone() };
                let job: Job = job_up_to(&spec, scan.to.unwrap_or(1 << 20).min(MAX_NIM_HEAP));
                Error::Invalid(format!(
                    "{game} is not sparse: too many of its heaps are rare under every mask, so it needs a table; `{}` \
                     makes one",
                    self.commands.of("run", &job)
                ))
            }
            Halt::BeyondWindow(heap) => {
                let wider = Scan { window: (heap + 1).next_power_of_two().min(MAX_WINDOW), ..scan.clone() };
                let advice = if wider.window > scan.window.next_power_of_two() {
                    format!("; `{}` looks further", self.commands.bare(&wider.command()))
                } else {
                    String::new()
                };
                Error::Invalid(format!(
                    "heap {heap} of {game} cannot be settled within the window: it is a new rare heap, or needs a split \
                     with a larger part. All heaps before it are proved{advice}"
                ))
            }
            Halt::Interrupted => {
                let saved = shelf.lens().unwrap_or_default().into_iter().rfind(|&len| len <= scan.end()).unwrap_or(0);
                Error::Cancelled(format!(
                    "stopped with {saved} heaps saved; `{}` carries on, and `{}` gives their figures",
                    self.commands.bare(&scan.command()),
                    self.commands.bare(&format!("report {}", ScanName(game)))
                ))
            }
            halt => drive::failure(game, halt),
        }
    }

    fn lock_scan(&self, game: &MoveSet) -> Result<DirectoryLock> {
        RunDirectory::new(self.scan_folder(game)).lock()
    }
}
