//! The scans of a directory: which there are, how far each has come, and removing one.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::SystemTime;

use mexwave_checkpoint::{DirectoryLock, Disk, Storage};
use mexwave_coordinator::Notice;
use mexwave_games::{MoveSet, Period};
use mexwave_proto::{Phase, State, Status};

use super::record::Record;
use super::report::last_summary;
use super::shelf::Shelf;
use super::{Scan, ScanName};
use crate::{Error, HistoryEntry, Options, Result, RunDirectory};

const SCANS: &str = "scans";
/// The file that names the game of the latest scan, unless a job has been launched since.
const LATEST: &str = "latest";

impl RunDirectory {
    pub(crate) fn scan_folder(&self, game: &MoveSet) -> PathBuf {
        // A code has only digits and a point, or is a word.
        self.path().join(SCANS).join(game.to_string())
    }

    pub(super) fn shelf(&self, game: &MoveSet) -> Shelf {
        Shelf::new(self.scan_folder(game), game)
    }

    /// The games that have a scan here, in the order of their codes.
    pub fn scans(&self) -> Result<Vec<MoveSet>> {
        let folder = self.path().join(SCANS);
        let entries = match fs::read_dir(&folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
            entries => entries.map_err(Error::system(format!("read {}", folder.display())))?,
        };
        let game_of = |name: &str| MoveSet::from_code(name).ok().filter(|game| game.to_string() == name);
        let mut games: Vec<_> = entries.iter().filter_map(|entry| game_of(entry.file_name().to_str()?)).collect();
        games.retain(|game| self.has_scan(game));
        games.sort_by_key(MoveSet::to_string);
        Ok(games)
    }

    pub(super) fn has_scan(&self, game: &MoveSet) -> bool {
        let shelf = self.shelf(game);
        game.is_code() && (shelf.has_record() || shelf.lens().is_ok_and(|lens| !lens.is_empty()))
    }

    /// The game of the scan that was launched last, unless a job has been launched since.
    pub fn latest_scan(&self) -> Result<Option<MoveSet>> {
        let scans = self.scans()?;
        if scans.is_empty() {
            return Ok(None);
        }
        let name = Disk::new(self.path().join(SCANS)).read(LATEST)?.unwrap_or_default();
        Ok(scans.into_iter().find(|game| game.to_string().as_bytes() == name))
    }

    pub(crate) fn mark_latest_scan(&self, game: Option<&MoveSet>) -> Result<()> {
        let folder = Disk::new(self.path().join(SCANS));
        Ok(match game {
            // Scans of different games share no lock, so each writes a draft of its own.
            Some(game) => {
                let draft = format!("{LATEST}-{game}");
                folder.replace(&draft, game.to_string().as_bytes()).and_then(|()| folder.rename(&draft, LATEST))
            }
            None if self.path().join(SCANS).join(LATEST).exists() => folder.remove(LATEST),
            None => Ok(()),
        }?)
    }

    pub(super) fn stored_scan(&self, game: &MoveSet) -> Result<(Shelf, Record)> {
        if !self.has_scan(game) {
            return Err(self.needs_scan(&Scan::new(game.clone()), "has not been run"));
        }
        let shelf = self.shelf(game);
        let warn = |damage: &_| self.warn(format!("{damage}, so the copy from the scan's launch is used"));
        // With no record, all that is known of the launch is how far it came.
        let to = shelf.lens()?.last().map(|len| len.saturating_sub(1));
        let record = shelf.record(warn).map_err(self.in_scan(&Scan { to, ..Scan::new(game.clone()) }))?;
        Ok((shelf, record))
    }

    pub(super) fn needs_scan(&self, scan: &Scan, lack: &str) -> Error {
        let (game, place, command) = (&scan.game, self.path().display(), self.commands.bare(&scan.command()));
        Error::NeedsRun { message: format!("the scan of {game} {lack} in {place}; run `{command}`"), job: None }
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
        let shelf = self.shelf(game);
        let last = shelf.record(|_| {}).and_then(|record| match record.refuted {
            Some(_) => Ok(None),
            None => last_summary(&shelf, record.saved, u64::MAX),
        });
        let last = match last {
            // The scan is only a short way to the period.
            Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                self.warn(format!("{damage}, so the stored scan is not used"));
                None
            }
            last => last?,
        };
        Ok(last.and_then(|snapshot| Some((snapshot.period()?, snapshot.len().saturating_sub(1)))))
    }

    /// How far the scan of a game has come, as of its last checkpoint. Its one phase has the heaps as its entries.
    pub fn scan_status(&self, game: &MoveSet) -> Result<Status> {
        match self.read_scan_status(game) {
            Err(damage @ Error::Damaged { .. }) => {
                let mut status = Status::default();
                status.job = ScanName(game).to_string();
                status.state = State::Failed;
                status.failure = Some(damage.to_string());
                Ok(status)
            }
            status => status,
        }
    }

    fn read_scan_status(&self, game: &MoveSet) -> Result<Status> {
        let (shelf, record) = self.stored_scan(game)?;
        let scan = record.scan(game);
        // The snapshots that were refuted are gone.
        let saved = if record.refuted.is_some() { 0 } else { record.saved };
        let last = last_summary(&shelf, saved, scan.end()).map_err(self.in_scan(&scan))?;
        let heaps = last.as_ref().map_or(0, |snapshot| snapshot.len());
        let is_finished = heaps == scan.end() || last.is_some_and(|snapshot| snapshot.period().is_some());
        let is_running = record.is_running && DirectoryLock::holder(shelf.folder()).is_some();

        let mut status = Status::default();
        status.job = ScanName(game).to_string();
        status.failure =
            record.refuted.map(|refuted| self.refutation_of_scan(&scan, &refuted.message)).or(record.failure);
        status.state = match status.failure {
            Some(_) => State::Failed,
            None if is_finished => State::Finished,
            None if is_running => State::Running,
            None => State::Stopped,
        };
        status.progress = if is_finished { 1.0 } else { scan.to.map_or(0.0, |_| heaps as f64 / scan.end() as f64) };
        status.computed = status.progress;
        status.seconds = record.seconds;
        let has_eta = status.state == State::Running && scan.to.is_some() && record.heaps_per_second > 0.0;
        status.eta_seconds = has_eta.then(|| (scan.end() - heaps) as f64 / record.heaps_per_second);
        let mut phase = Phase::default();
        phase.name = "heaps".to_owned();
        phase.progress = status.progress;
        phase.frontier = Some(heaps);
        phase.entries = if is_finished { Some(heaps) } else { scan.to.map(|_| scan.end()) };
        status.phases = vec![phase];
        Ok(status)
    }

    /// The events of the scan of a game. See [`RunDirectory::history`].
    pub fn scan_history(&self, game: &MoveSet, since: Option<SystemTime>) -> Result<Vec<HistoryEntry>> {
        let mut entries = self.history(None, since)?;
        entries.retain(|entry| entry.job == ScanName(game).to_string());
        Ok(entries)
    }

    /// How many bytes the scan of a game takes on disk.
    pub fn scan_bytes(&self, game: &MoveSet) -> Result<u64> {
        if !self.has_scan(game) {
            return Err(Error::Invalid(format!("{} has no scan of {game}", self.path().display())));
        }
        Ok(self.shelf(game).bytes()?)
    }

    /// Deletes the scan of a game, unless it is running. Other files in its folder stay. Returns how many bytes that freed.
    pub fn remove_scan(&self, game: &MoveSet) -> Result<u64> {
        // Locking would make the folder, so a scan that is not there is refused first.
        let bytes = self.scan_bytes(game)?;
        let _lock = self.lock_scan(game)?;
        self.delete_scan(game)?;
        self.add_to_history(&ScanName(game), &Notice::new("removed", format!("removed the scan of {game}")));
        Ok(bytes)
    }

    /// The caller holds the scan's lock.
    pub(super) fn delete_scan(&self, game: &MoveSet) -> Result<()> {
        let shelf = self.shelf(game);
        shelf.clear()?;
        match fs::remove_dir(shelf.folder()) {
            Err(cause) if cause.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
            removed => removed.map_err(Error::system(format!("remove {}", shelf.folder().display()))),
        }
    }
}
