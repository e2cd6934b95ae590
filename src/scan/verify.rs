//! Verifying a scan, and putting the verdict on record.

use mexwave_checkpoint::DirectoryLock;
use mexwave_coordinator::Notice;
use mexwave_games::{Kernel, MoveSet};

use super::ScanName;
use super::checker::{Checker, Findings, choose};
use super::record::{Record, Refuted, Verified};
use super::shelf::Shelf;
use crate::publish::{self, Publication};
use crate::seal::Seal;
use crate::verify::{check_share, second_kernel};
use crate::{Confirmed, Error, Mismatch, Options, Result, RunDirectory, ScanReport, Verification};

impl RunDirectory {
    /// Derives the heaps of a scan again, and records the verdict where it can. With a `share` below 1 it takes random
    /// stretches that make up at least that share, and finding no fault does not make the scan verified.
    ///
    /// Of the options it takes the threads and the kernel, which by default is one that the scan did not use.
    pub fn verify_scan(&self, game: &MoveSet, options: &Options, share: f64) -> Result<Verification> {
        check_share(share)?;
        // Locking would make the folder, so a scan that is not there is refused first.
        self.scan_report(game)?;
        // A running scan would thin out the snapshots. A read-only or full disk only keeps the verdict off the record.
        let lock = match DirectoryLock::acquire(&self.scan_folder(game)) {
            Err(error @ mexwave_checkpoint::Error::Locked { .. }) => return Err(error.into()),
            lock => lock,
        };
        let report = self.scan_report(game)?;
        let seal = Seal::of(&report);
        let (mut shelf, record) = self.stored_scan(game)?;
        if let Ok(lock) = &lock {
            shelf = shelf.under(lock);
        }
        let kernel = second_kernel(&record.kernels, options)?;
        let heaps = report.figures.max_heap + 1;
        let checker = Checker::new(self, &shelf, game, kernel)?;
        // Other snapshots can be passed over, but the results are those of the last.
        checker.load(heaps).map_err(|error| match error {
            Error::Storage(cause) => self.in_scan(&record.scan(game))(cause),
            error => error,
        })?;
        let Findings { refuted, heaps_checked } = checker.check(heaps, share, options.thread_count().max(1))?;
        seal.inspect(&report)?;

        let mut verification = Verification {
            mismatch: refuted.as_ref().map(|found| Mismatch::of_scan(found.message.clone(), found.good_len)),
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
            verification.recorded = self.record_refuted_scan(&shelf, game, record, found);
        } else if heaps_checked == heaps {
            let differing = Publication::of_scan(&report).differing_files(shelf.folder())?;
            let recorded = lock.map_err(Error::from).and_then(|_lock| {
                self.record_verified_scan(&shelf, record, &report, kernel)?;
                publish::set_aside(shelf.folder(), &differing)?;
                self.publish_scan(game)
            });
            if let Err(error) = &recorded {
                self.warn(format!("The report was not updated: {error}"));
            }
            verification.recorded = recorded.is_ok();
            verification.confirmed = Some(Confirmed::Scan(Box::new(recorded.unwrap_or(report))));
            verification.differing_reports = differing;
        }
        Ok(verification)
    }

    /// Returns whether readers will know of the fault.
    fn record_refuted_scan(&self, shelf: &Shelf, game: &MoveSet, record: Record, found: Refuted) -> bool {
        if let Err(error) = shelf.mark_refuted(found.good_len) {
            self.warn(format!("The fault is not on record, so readers will not know of it: {error}"));
            return false;
        }
        publish::unpublish(shelf.folder());
        self.add_to_history(&ScanName(game), &Notice::warning("refuted", found.message.clone()));
        if let Err(error) = shelf.save_record(&Record { verified: None, refuted: Some(found), ..record }) {
            self.warn(format!("The fault is on record, but not in words: {error}"));
        }
        true
    }

    fn record_verified_scan(&self, shelf: &Shelf, record: Record, report: &ScanReport, kernel: Kernel) -> Result<()> {
        let digest = report.figures.digest.clone();
        let verified = Verified { digest, period: report.period, kernel: kernel.name().to_owned() };
        shelf.save_record(&Record { verified: Some(verified), ..record })?;
        self.add_to_history(&report.job, &Notice::new("verified", format!("the {kernel} kernel confirmed every heap")));
        Ok(())
    }

    /// Whether the stored heaps of a scan are wrong, for when its record is lost. The caller holds its lock.
    pub(super) fn recover_verdict(&self, shelf: &Shelf, game: &MoveSet, options: &Options) -> Result<Option<Refuted>> {
        if let Some(marked) = shelf.marked_refutation()? {
            return Ok(Some(marked));
        }
        let checker = Checker::new(self, shelf, game, second_kernel(&[], &Options::default())?)?;
        Ok(checker.check(u64::MAX, 1.0, options.thread_count().max(1))?.refuted)
    }

    /// About how many seconds it takes to derive this share of a scan again.
    pub fn estimate_verifying_scan(&self, game: &MoveSet, options: &Options, share: f64) -> Result<f64> {
        let (shelf, record) = self.stored_scan(game)?;
        let scan = record.scan(game);
        let ends: Vec<u64> = shelf.lens()?.into_iter().filter(|&len| len <= scan.end()).collect();
        let chosen = choose(&ends, share);
        let setup = scan.setup(second_kernel(&record.kernels, options)?)?.verifying();
        let (trial, _) = self.try_scanning(setup, ends.last().copied().unwrap_or(1), 1)?;
        let heaps: u64 = chosen.iter().map(|stretch| stretch.end - stretch.start).sum();
        let threads = options.thread_count().clamp(1, chosen.len().max(1) as u32);
        Ok(heaps as f64 / trial.heaps_per_second / f64::from(threads))
    }
}
