//! Making and publishing the report of a scan. It is made from the last snapshot, so a scan that was stopped has one too.

use mexwave_games::figures::ScanFigures;
use mexwave_games::scan::Snapshot;
use mexwave_games::{Kernel, MoveSet};

use super::Scan;
use super::snapshot_files::{SNAPSHOT, VALUES, name};
use super::snapshot_store::SnapshotStore;
use crate::remedy::{Reason, Remedy, ScanName, Step, reason, scan_words};
use crate::report::Level;
use crate::run::Seal;
use crate::run::publish::publish;
use crate::{Error, Result, RunDirectory, ScanChecking, ScanReport, ScanRun};

/// The last snapshot of at most `end` heaps, without its latest values. It is an error if that is damaged, or if it has
/// fewer than the `saved` heaps that are on record: an earlier snapshot would pass a part off as the whole.
pub(super) fn last_summary(
    store: &SnapshotStore,
    saved: u64,
    end: u64,
) -> Result<Option<Snapshot<'static>>, mexwave_checkpoint::Error> {
    // A running scan may thin a snapshot out between the listing and the reading.
    for len in store.lens()?.into_iter().rev().filter(|len| (saved..=end).contains(len)) {
        if let Some(snapshot) = store.at(len).load_summary()? {
            return Ok(Some(snapshot));
        }
    }
    if saved == 0 {
        return Ok(None);
    }
    let path = store.folder().join(name(SNAPSHOT, saved));
    Err(mexwave_checkpoint::Error::damaged(&path.to_string_lossy(), "it is missing"))
}

impl RunDirectory {
    /// The report of the heaps that the scan of this game has proved and stored, up to the last heap that it was given.
    pub fn scan_report(&self, game: &MoveSet) -> Result<ScanReport> {
        let (store, record) = self.stored_scan(game)?;
        let scan = record.scan(game);
        if let Some(refuted) = &record.refuted {
            return Err(Error::Refuted(self.refutation_of_scan(&scan, &refuted.message)));
        }
        let snapshot = last_summary(&store, record.saved, scan.end()).map_err(self.in_scan(&scan))?;
        let snapshot = snapshot.ok_or_else(|| self.needs_scan(&scan, "has saved no heap"))?;
        let figures = ScanFigures::new(scan.setup(Kernel::PORTABLE)?, &snapshot);
        let verified = record
            .verified
            .filter(|verified| verified.digest == figures.digest && verified.period == snapshot.period());
        let mut missing_files = Vec::new();
        if !store.at(snapshot.len()).has_values()? {
            missing_files.push(name(VALUES, snapshot.len()));
        }
        let is_finished = snapshot.len() == scan.end() || snapshot.period().is_some();
        let unfinished_to = if is_finished { None } else { scan.to };
        let again = Scan { to: Some(figures.max_heap), window: scan.window.max(snapshot.depth()), ..scan };
        Ok(ScanReport {
            job: ScanName(game).to_string(),
            figures,
            period: snapshot.period(),
            unfinished_to,
            checking: ScanChecking {
                level: if verified.is_some() { Level::Verified } else { Level::SpotChecked },
                spot_checks: snapshot.spot_checks(),
                verified_with: verified.map(|verified| verified.kernel),
                missing_files,
            },
            run: ScanRun {
                seconds: record.seconds,
                kernels: record.kernels,
                version: env!("CARGO_PKG_VERSION").to_owned(),
                command: format!("mexwave {}", scan_words(&again.step())),
            },
        })
    }

    /// Writes the report's three files in the scan's folder. The caller holds its lock.
    pub(super) fn publish_scan(&self, game: &MoveSet) -> Result<ScanReport> {
        let report = self.scan_report(game)?;
        let seal = Seal::of(&report);
        publish(&report, &self.scan_folder(game))?;
        seal.inspect(&report)?;
        Ok(report)
    }

    pub(super) fn scanning(&self, scan: &Scan) -> Remedy {
        self.place.remedy(Step::Scan(scan.step()))
    }

    pub(super) fn refutation_of_scan(&self, scan: &Scan, message: &str) -> Reason {
        reason![format!("{message}; "), self.scanning(scan), " does those heaps again"]
    }

    pub(super) fn needs_scan(&self, scan: &Scan, lack: &str) -> Error {
        let why = format!("the scan of {} {lack} in {}; run ", scan.game, self.path().display());
        Error::NeedsRun { message: reason![why, self.scanning(scan)], job: None }
    }

    /// An adapter for `map_err` that adds, to damage in a scan's files, the command that repairs it.
    pub(super) fn in_scan<'a>(&'a self, scan: &'a Scan) -> impl Fn(mexwave_checkpoint::Error) -> Error + 'a {
        move |cause| match cause {
            mexwave_checkpoint::Error::Damaged { .. } => Error::Damaged { cause, command: self.scanning(scan) },
            _ => cause.into(),
        }
    }
}
