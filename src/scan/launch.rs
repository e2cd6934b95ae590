//! Running a scan in its folder, and keeping its record up to date.

use mexwave_coordinator::{Notice, NoticeKind};
use mexwave_games::scan::{Halt, MAX_WINDOW, SPARSE_BY, Setup};
use mexwave_games::{Kernel, MAX_NIM_HEAP, TableKind, TableSpec};

use super::record::Record;
use super::runner::{self, Reached, ScanRunner, Update};
use super::snapshot_store::SnapshotStore;
use super::{CHECKPOINT_EVERY, Scan};
use crate::remedy::{Step, reason, scan_words};
use crate::run::{Finished, Launch, job_up_to, refuse_if_held};
use crate::{Error, ErrorKind, Event, Options, Result, RunDirectory, ScanReport};

impl RunDirectory {
    /// Scans a sparse game, or what is left of it. Of the options it takes the threads, the kernel and the time between
    /// checkpoints. A directory has one scan for each game, which a larger [`Scan::to`] carries on.
    pub fn scan(&self, scan: &Scan, options: &Options) -> Result<ScanReport> {
        let kernel = options.kernel()?;
        let setup = scan.setup(kernel)?;
        if options.threads == Some(0) {
            return Err(Error::invalid("a scan runs on this machine, so it needs at least one thread"));
        }
        refuse_if_held(&self.scan_folder(&scan.game))?;
        self.refuse_if_scan_is_too_large(scan, setup, options.thread_count())?;
        mexwave_worker::self_test(kernel)?;

        let has_snapshots = || Ok::<_, Error>(!self.snapshot_store(&scan.game).lens()?.is_empty());
        let was_begun = has_snapshots()?;
        let work = |launch: &Launch| {
            let store = self.snapshot_store(&scan.game).under(&launch.lock);
            let record = self.begin_scan(launch, &store, scan, options)?;
            let mut keeper = RecordKeeper::new(self, launch, &store, scan, kernel, record);
            let every = options.checkpoint_every.unwrap_or(CHECKPOINT_EVERY);
            let runner = ScanRunner::new(&self.context, Some(&store), setup, options.thread_count(), every);
            let reached = runner.run(scan.end(), &mut |update| keeper.update(update, setup));
            let report = keeper.finish(reached)?;
            Ok(Finished::new(report.run.seconds, report))
        };
        // A game that was refused leaves no scan behind.
        let clean_up = |error: &Error| {
            if !was_begun && matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Overflow) && !has_snapshots()? {
                self.delete_scan(&scan.game)?;
            }
            Ok(())
        };
        self.launch(&scan.into(), work, clean_up)
    }

    /// Discards what `verify` has refuted, and puts the launch on record.
    fn begin_scan(&self, launch: &Launch, store: &SnapshotStore, scan: &Scan, options: &Options) -> Result<Record> {
        let tell_of_damage = |damage: &_| launch.tell(&Notice::new(NoticeKind::Damage, format!("{damage}")));
        let mut record = match store.record(tell_of_damage) {
            Err(mexwave_checkpoint::Error::Damaged { .. }) if !self.has_scan(&scan.game) => Record::default(),
            Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                let message =
                    format!("{damage}; it may have held a refutation, so the stored heaps are verified first");
                launch.tell(&Notice::new(NoticeKind::Damage, message));
                Record { refuted: self.recover_verdict(store, &scan.game, options)?, ..Record::default() }
            }
            record => record?,
        };
        if let Some(refuted) = record.refuted.take() {
            store.discard_after(refuted.good_len)?;
            let message = format!("the heaps from {} on were refuted, and are done again", refuted.good_len);
            launch.tell(&Notice::new(NoticeKind::Cut, message));
        }
        store.discard_leftovers()?;
        if record.is_running {
            let message = "the last scan of this game ended without saving: it was killed, or its machine went down";
            launch.tell(&Notice::new(NoticeKind::Killed, message));
        }
        record.to = scan.to;
        record.window = scan.window;
        record.options = serde_json::to_string(options).map_err(Error::invalid)?;
        record.is_running = true;
        record.failure = None;
        record.saved = 0;
        store.save_launch(&record)?;
        Ok(record)
    }

    /// Why a scan has halted, with what to do about it.
    pub(super) fn halt_of_scan(&self, scan: &Scan, store: &SnapshotStore, halt: Halt) -> Error {
        let game = &scan.game;
        match halt {
            Halt::NotSparse if scan.window.next_power_of_two() < SPARSE_BY => {
                let window = scan.window.next_power_of_two();
                let cause = format!("a window of {window} heaps is too small to tell whether {game} is sparse; ");
                let wider = Scan { window: SPARSE_BY, ..scan.clone() };
                Error::Invalid(reason![cause, self.scanning(&wider), " looks further"])
            }
            Halt::NotSparse => {
                let spec = TableSpec { kind: TableKind::Nim, moves: game.clone() };
                let job = job_up_to(&spec, scan.to.unwrap_or(1 << 20).min(MAX_NIM_HEAP));
                let cause = format!(
                    "{game} is not sparse: too many of its heaps are rare under every mask, so it needs a table; "
                );
                Error::Invalid(reason![cause, self.place.remedy(Step::Run(job)), " makes one"])
            }
            Halt::BeyondWindow(heap) => {
                let cause = format!(
                    "heap {heap} of {game} cannot be settled within the window: it is a new rare heap, or needs a split \
                     with a larger part. All heaps before it are proved"
                );
                let wider = Scan { window: (heap + 1).next_power_of_two().min(MAX_WINDOW), ..scan.clone() };
                if wider.window <= scan.window.next_power_of_two() {
                    return Error::invalid(cause);
                }
                Error::Invalid(reason![cause, "; ", self.scanning(&wider), " looks further"])
            }
            Halt::Interrupted => {
                let lens = match store.lens() {
                    Ok(lens) => lens,
                    Err(error) => return error.into(),
                };
                let saved = lens.into_iter().rfind(|&len| len <= scan.end()).unwrap_or(0);
                Error::Cancelled(reason![
                    format!("stopped with {saved} heaps saved; "),
                    self.scanning(scan),
                    " carries on, and ",
                    self.place.remedy(Step::ReportScan(game.clone())),
                    " gives their figures"
                ])
            }
            halt => runner::failure(game, halt),
        }
    }
}

/// Follows a running scan: it stores the record, and tells the history and the listener.
struct RecordKeeper<'a> {
    run: &'a RunDirectory,
    launch: &'a Launch<'a>,
    store: &'a SnapshotStore,
    scan: &'a Scan,
    kernel: Kernel,
    record: Record,
    /// The time that earlier launches spent.
    seconds_before: f64,
    has_begun: bool,
    /// Whether the scan has been marked as the directory's latest.
    is_latest: bool,
}

impl<'a> RecordKeeper<'a> {
    fn new(
        run: &'a RunDirectory,
        launch: &'a Launch<'a>,
        store: &'a SnapshotStore,
        scan: &'a Scan,
        kernel: Kernel,
        record: Record,
    ) -> RecordKeeper<'a> {
        let seconds_before = record.seconds;
        RecordKeeper { run, launch, store, scan, kernel, record, seconds_before, has_begun: false, is_latest: false }
    }

    fn update(&mut self, update: Update, setup: Setup) -> Result<()> {
        let Update { kept, heaps, seconds, heaps_per_second, has_saved } = update;
        if !self.has_begun {
            self.has_begun = true;
            self.say_how_it_begins(kept);
        }
        let kernel = self.kernel.name();
        if heaps > kept && !self.record.kernels.iter().any(|name| name == kernel) {
            self.record.kernels.push(kernel.to_owned());
            self.store.save_record(&self.record)?;
        }
        // Until here the game may still be refused, which must leave the directory's latest as it is.
        if heaps > setup.sparse_by() {
            self.mark_as_latest()?;
        }
        if has_saved {
            self.record.saved = heaps;
            self.record.seconds = self.seconds_before + seconds;
            self.record.heaps_per_second = heaps_per_second;
            self.store.save_record(&self.record)?;
        }
        let game = &self.scan.game.to_string();
        self.run.context.tell(Event::Scanning { game, heaps, to: self.scan.to, heaps_per_second });
        Ok(())
    }

    fn say_how_it_begins(&self, kept: u64) {
        let words = scan_words(&self.scan.step());
        if kept == 0 {
            self.launch.record(&Notice::new(NoticeKind::Started, format!("Starting {words}")));
        } else {
            self.launch.tell(&Notice::new(NoticeKind::Resumed, format!("Resuming {words}: kept {kept} heaps")));
        }
    }

    fn mark_as_latest(&mut self) -> Result<()> {
        if !self.is_latest {
            self.run.mark_latest_scan(Some(&self.scan.game))?;
            self.is_latest = true;
        }
        Ok(())
    }

    /// Stores how the scan has ended, and publishes its report.
    fn finish(mut self, reached: Result<Reached>) -> Result<ScanReport> {
        let is_refused = matches!(reached, Ok(Reached { halt: Some(Halt::NotSparse), .. }));
        let failure = match reached {
            Ok(reached) => reached.halt.map(|halt| self.run.halt_of_scan(self.scan, self.store, halt)),
            Err(error) => Some(error),
        };
        self.record.is_running = false;
        self.record.failure = match &failure {
            None | Some(Error::Cancelled(_)) => None,
            Some(error) => Some(error.to_string()),
        };
        let stored = self.store_ending(is_refused);
        // The scan's own failure says more than one in storing it.
        failure.map_or(stored, Err)
    }

    fn store_ending(&mut self, is_refused: bool) -> Result<ScanReport> {
        self.store.save_record(&self.record)?;
        if !is_refused {
            self.mark_as_latest()?;
        }
        self.run.publish_scan(&self.scan.game)
    }
}
