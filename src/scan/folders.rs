//! The scans of a directory: which there are, which is the latest, and deleting one.

use std::fs;
use std::io::ErrorKind;

use mexwave_checkpoint::{Disk, Storage};
use mexwave_games::MoveSet;

use super::snapshot_store::SnapshotStore;
use crate::{Error, Result, RunDirectory};

/// The file that names the game of the latest scan, unless a job has been launched since.
const LATEST: &str = "latest";

impl RunDirectory {
    pub(super) fn snapshot_store(&self, game: &MoveSet) -> SnapshotStore {
        SnapshotStore::new(self.scan_folder(game), game)
    }

    /// The games that have a scan here, in the order of their codes.
    pub fn scans(&self) -> Result<Vec<MoveSet>> {
        let folder = self.scans_folder();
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
        let store = self.snapshot_store(game);
        game.is_code() && (store.has_record() || store.lens().is_ok_and(|lens| !lens.is_empty()))
    }

    /// The game of the scan that was launched last, unless a job has been launched since.
    pub fn latest_scan(&self) -> Result<Option<MoveSet>> {
        let scans = self.scans()?;
        if scans.is_empty() {
            return Ok(None);
        }
        let name = Disk::new(self.scans_folder()).read(LATEST)?.unwrap_or_default();
        Ok(scans.into_iter().find(|game| game.to_string().as_bytes() == name))
    }

    pub(crate) fn mark_latest_scan(&self, game: Option<&MoveSet>) -> Result<()> {
        let folder = Disk::new(self.scans_folder());
        Ok(match game {
            // Scans of different games share no lock, so each writes a draft of its own.
            Some(game) => {
                let draft = format!("{LATEST}-{game}");
                folder.replace(&draft, game.to_string().as_bytes()).and_then(|()| folder.rename(&draft, LATEST))
            }
            None if self.scans_folder().join(LATEST).exists() => folder.remove(LATEST),
            None => Ok(()),
        }?)
    }

    /// How many bytes the scan of a game takes on disk.
    pub(crate) fn scan_bytes(&self, game: &MoveSet) -> Result<u64> {
        if !self.has_scan(game) {
            return Err(Error::invalid(format!("{} has no scan of {game}", self.path().display())));
        }
        Ok(self.snapshot_store(game).bytes()?)
    }

    /// Deletes a scan's own files. Any others in its folder stay. The caller holds the scan's lock.
    pub(crate) fn delete_scan(&self, game: &MoveSet) -> Result<()> {
        let store = self.snapshot_store(game);
        store.clear()?;
        match fs::remove_dir(store.folder()) {
            Err(cause) if cause.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
            removed => removed.map_err(Error::system(format!("remove {}", store.folder().display()))),
        }
    }
}
