//! What a directory says of a scan: how it was launched, and how far it has come.

use mexwave_checkpoint::DirectoryLock;
use mexwave_games::{MoveSet, Period};
use mexwave_proto::{Phase, State, Status};

use super::Scan;
use super::record::Record;
use super::report::last_summary;
use super::snapshot_store::SnapshotStore;
use crate::remedy::ScanName;
use crate::{Error, Options, Result, RunDirectory};

impl RunDirectory {
    pub(super) fn stored_scan(&self, game: &MoveSet) -> Result<(SnapshotStore, Record)> {
        if !self.has_scan(game) {
            return Err(self.needs_scan(&Scan::new(game.clone()), "has not been run"));
        }
        let store = self.snapshot_store(game);
        let warn = |damage: &_| self.context.warn(format!("{damage}, so the copy from the scan's launch is used"));
        // With no record, all that is known of the launch is how far it came.
        let to = store.lens()?.last().map(|len| len.saturating_sub(1));
        let record = store.record(warn).map_err(self.in_scan(&Scan { to, ..Scan::new(game.clone()) }))?;
        Ok((store, record))
    }

    /// How the scan of a game was last launched here.
    pub fn scan_as_launched(&self, game: &MoveSet) -> Result<(Scan, Options)> {
        let (_, record) = self.stored_scan(game)?;
        Ok((record.scan(game), serde_json::from_str(&record.options).unwrap_or_default()))
    }

    /// The period that the stored scan of a game has proved, with the last heap that it needed.
    pub(crate) fn scanned_period(&self, game: &MoveSet) -> Result<Option<(Period, u64)>> {
        if !self.has_scan(game) {
            return Ok(None);
        }
        let store = self.snapshot_store(game);
        let last = store.record(|_| {}).and_then(|record| match record.refuted {
            Some(_) => Ok(None),
            None => last_summary(&store, record.saved, u64::MAX),
        });
        let last = match last {
            // The scan is only a short way to the period.
            Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                self.context.warn(format!("{damage}, so the stored scan is not used"));
                None
            }
            last => last?,
        };
        Ok(last.and_then(|snapshot| Some((snapshot.period()?, snapshot.len().saturating_sub(1)))))
    }

    /// Damage is the scan's state, and no error, so that it does not hide the directory's other work.
    pub(crate) fn scan_status(&self, game: &MoveSet) -> Result<Status> {
        match self.read_scan_status(game) {
            Err(damage @ Error::Damaged { .. }) => Ok(Status {
                job: ScanName(game).to_string(),
                state: State::Failed,
                failure: Some(damage.to_string()),
                ..Status::default()
            }),
            status => status,
        }
    }

    fn read_scan_status(&self, game: &MoveSet) -> Result<Status> {
        let (store, record) = self.stored_scan(game)?;
        let scan = record.scan(game);
        // The snapshots that were refuted are gone.
        let saved = if record.refuted.is_some() { 0 } else { record.saved };
        let last = last_summary(&store, saved, scan.end()).map_err(self.in_scan(&scan))?;
        let heaps = last.as_ref().map_or(0, |snapshot| snapshot.len());
        let is_finished = heaps == scan.end() || last.is_some_and(|snapshot| snapshot.period().is_some());
        let is_running = record.is_running && DirectoryLock::holder(store.folder()).is_some();

        let failure = match &record.refuted {
            Some(refuted) => Some(self.refutation_of_scan(&scan, &refuted.message).to_string()),
            None => record.failure,
        };
        let state = match failure {
            Some(_) => State::Failed,
            None if is_finished => State::Finished,
            None if is_running => State::Running,
            None => State::Stopped,
        };
        let entries = if is_finished { Some(heaps) } else { scan.to.map(|_| scan.end()) };
        let progress = entries.map_or(0.0, |entries| heaps as f64 / entries as f64);
        let has_eta = state == State::Running && scan.to.is_some() && record.heaps_per_second > 0.0;
        Ok(Status {
            job: ScanName(game).to_string(),
            state,
            failure,
            progress,
            computed: progress,
            seconds: record.seconds,
            eta_seconds: has_eta.then(|| (scan.end() - heaps) as f64 / record.heaps_per_second),
            phases: vec![Phase { name: "heaps".to_owned(), progress, frontier: Some(heaps), entries }],
            ..Status::default()
        })
    }
}
