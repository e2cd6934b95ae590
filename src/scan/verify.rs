//! Verifying a scan, and putting the verdict on record.

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::{Notice, NoticeKind};
use mexwave_games::{Kernel, MoveSet};

use super::checker::{Checker, Findings, choose};
use super::record::{Record, Refuted, Verified};
use super::snapshot_store::SnapshotStore;
use crate::run::publish::{differing_files, set_aside};
use crate::run::{Seal, second_kernel};
use crate::{Error, Mismatch, MismatchKind, Options, Result, RunDirectory, ScanReport, Subject, Verification};

impl RunDirectory {
    /// Checks random stretches of a scan that make up at least this `share`, and records the verdict where it can.
    pub(crate) fn verify_scan(&self, game: &MoveSet, options: &Options, share: f64) -> Result<Verification> {
        // Locking would make the folder, so a scan that is not there is refused first.
        self.scan_report(game)?;
        // A running scan would thin out the snapshots. A read-only or full disk only keeps the verdict off the record.
        let lock = match DirectoryLock::acquire(&self.scan_folder(game)) {
            Err(error @ mexwave_checkpoint::Error::Locked { .. }) => return Err(error.into()),
            lock => lock,
        };
        let report = self.scan_report(game)?;
        let seal = Seal::of(&report);
        let (mut store, record) = self.stored_scan(game)?;
        if let Ok(lock) = &lock {
            store = store.under(lock);
        }
        let kernel = second_kernel(&record.kernels, options)?;
        let heaps = report.figures.max_heap + 1;
        let checker = Checker::new(&self.context, &store, game, kernel)?;
        // Other snapshots can be passed over, but the results are those of the last.
        checker.load(heaps).map_err(|error| match error {
            Error::Storage(cause) => self.in_scan(&record.scan(game))(cause),
            error => error,
        })?;
        let Findings { refuted, heaps_checked } = checker.check(heaps, share, options.thread_count().max(1))?;
        seal.inspect(&report)?;

        let mut verification = Verification {
            mismatch: refuted.as_ref().map(|found| Mismatch {
                position: Some(found.good_len),
                ..Mismatch::new(MismatchKind::Entry, &found.message)
            }),
            kernel,
            made_with: record.kernels.clone(),
            entries: heaps,
            count_shards: 0,
            recorded: false,
            share_checked: heaps_checked as f64 / heaps as f64,
            confirmed: None,
            differing_reports: Vec::new(),
        };
        if let Some(found) = refuted {
            verification.recorded = self.record_refuted_scan(&store, game, record, found);
        } else if heaps_checked == heaps {
            let differing = differing_files(&report, store.folder())?;
            let recorded = lock.map_err(Error::from).and_then(|_lock| {
                record_verified(&store, record, &report, kernel)?;
                let notice = Notice::new(NoticeKind::Verified, format!("the {kernel} kernel confirmed every heap"));
                self.add_to_history(&Subject::Scan(game.clone()), &notice);
                set_aside(store.folder(), &differing)?;
                self.publish_scan(game)
            });
            if let Err(error) = &recorded {
                self.context.warn(format!("The report was not updated: {error}"));
            }
            verification.recorded = recorded.is_ok();
            verification.confirmed = Some(recorded.unwrap_or(report).into());
            verification.differing_reports = differing;
        }
        Ok(verification)
    }

    /// Returns whether readers will know of the fault.
    fn record_refuted_scan(&self, store: &SnapshotStore, game: &MoveSet, record: Record, found: Refuted) -> bool {
        if let Err(error) = store.mark_refuted(found.good_len) {
            self.context.warn(format!("The fault is not on record, so readers will not know of it: {error}"));
            return false;
        }
        self.unpublish(store.folder());
        self.add_to_history(&Subject::Scan(game.clone()), &Notice::new(NoticeKind::Refuted, found.message.clone()));
        if let Err(error) = store.save_record(&Record { verified: None, refuted: Some(found), ..record }) {
            self.context.warn(format!("The fault is on record, but not in words: {error}"));
        }
        true
    }

    /// Whether the stored heaps of a scan are wrong, for when its record is lost. The caller holds its lock.
    pub(super) fn recover_verdict(
        &self,
        store: &SnapshotStore,
        game: &MoveSet,
        options: &Options,
    ) -> Result<Option<Refuted>> {
        if let Some(marked) = store.marked_refutation()? {
            return Ok(Some(marked));
        }
        let checker = Checker::new(&self.context, store, game, second_kernel(&[], &Options::default())?)?;
        Ok(checker.check(u64::MAX, 1.0, options.thread_count().max(1))?.refuted)
    }

    /// About how many seconds it takes to derive this share of a scan again.
    pub(crate) fn seconds_to_verify_scan(&self, game: &MoveSet, options: &Options, share: f64) -> Result<f64> {
        let (store, record) = self.stored_scan(game)?;
        let scan = record.scan(game);
        let ends: Vec<u64> = store.lens()?.into_iter().filter(|&len| len <= scan.end()).collect();
        let chosen = choose(&ends, share);
        let setup = scan.setup(second_kernel(&record.kernels, options)?)?.verifying();
        let trial = self.try_scanning(setup, ends.last().copied().unwrap_or(1), 1)?;
        let heaps: u64 = chosen.iter().map(|stretch| stretch.end - stretch.start).sum();
        let threads = options.thread_count().clamp(1, chosen.len().max(1) as u32);
        Ok(heaps as f64 / trial.heaps_per_second / f64::from(threads))
    }
}

fn record_verified(store: &SnapshotStore, record: Record, report: &ScanReport, kernel: Kernel) -> Result<()> {
    let digest = report.figures.digest.clone();
    let verified = Verified { digest, period: report.period, kernel: kernel.name().to_owned() };
    Ok(store.save_record(&Record { verified: Some(verified), ..record })?)
}
