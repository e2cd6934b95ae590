//! The folder of one scan. `docs/guarantees.md` lists its files.

use std::path::{Path, PathBuf};

use mexwave_checkpoint::{DirectoryLock, Disk, Error, Storage, read_record, write_record};
use mexwave_games::MoveSet;
use mexwave_games::scan::Snapshot;

use super::record::{LabelledRecord, Record, Refuted, StoredRecord};
use super::snapshot_files::{OF_ANOTHER_GAME, SNAPSHOT, SnapshotFiles, VALUES, name};
use crate::run::publish;

const RECORD: &str = "scan";
/// The record as it was at the launch, for when the other is lost.
const RECORD_COPY: &str = "scan.copy";
/// The endings of a file that is set aside, of a snapshot that `verify` has refuted, and of a draft.
const DAMAGED: &str = ".damaged";
const REFUTED: &str = ".refuted";
const DRAFT: &str = ".new";
/// Snapshots are thinned out to this number and this size, but for the last two.
pub(super) const MOST_SNAPSHOTS: usize = 512;
pub(super) const MOST_BYTES: u64 = 400_000_000;

type Result<T> = std::result::Result<T, Error>;

/// The snapshots of one scan, and its record.
pub(crate) struct SnapshotStore {
    folder: PathBuf,
    disk: Disk,
    game: String,
}

/// The number of heaps in the name of a file of this kind.
fn len_in(file: &str, kind: &str) -> Option<u64> {
    file.strip_prefix(kind)?.parse().ok().filter(|&len| name(kind, len) == file)
}

/// Whether a scan makes a file of this name. Any other in its folder is the user's.
fn is_own(file: &str) -> bool {
    let stem = [DAMAGED, REFUTED, DRAFT].iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file);
    [RECORD, RECORD_COPY].iter().chain(&publish::FILES).chain(&DirectoryLock::FILES).any(|own| *own == stem)
        || [SNAPSHOT, VALUES].iter().any(|kind| len_in(stem, kind).is_some())
}

impl SnapshotStore {
    /// The folder is made at the first write.
    pub fn new(folder: PathBuf, game: &MoveSet) -> SnapshotStore {
        SnapshotStore { disk: Disk::new(&folder), folder, game: game.to_string() }
    }

    pub(super) fn under(self, lock: &DirectoryLock) -> SnapshotStore {
        SnapshotStore { disk: self.disk.under(lock), ..self }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The files of the snapshot after `len` heaps.
    pub(super) fn at(&self, len: u64) -> SnapshotFiles<'_> {
        SnapshotFiles { disk: &self.disk, game: &self.game, len }
    }

    fn lens_of(&self, kind: &str, ending: &str) -> Result<Vec<u64>> {
        let files = self.disk.list()?;
        let mut lens: Vec<u64> = files.iter().filter_map(|file| len_in(file.strip_suffix(ending)?, kind)).collect();
        lens.sort_unstable();
        Ok(lens)
    }

    /// The lengths of its snapshots, ascending.
    pub fn lens(&self) -> Result<Vec<u64>> {
        self.lens_of(SNAPSHOT, "")
    }

    fn size(&self, file: &str) -> Result<u64> {
        Ok(self.disk.open(file)?.map_or(0, |file| file.size()))
    }

    fn own_files(&self) -> Result<Vec<String>> {
        Ok(self.disk.list()?.into_iter().filter(|file| is_own(file)).collect())
    }

    pub(super) fn bytes(&self) -> Result<u64> {
        self.own_files()?.iter().map(|file| self.size(file)).sum()
    }

    pub(super) fn has_record(&self) -> bool {
        [RECORD, RECORD_COPY].iter().any(|file| self.folder.join(file).exists())
    }

    fn read_record(&self, file: &str) -> Result<Record> {
        let damage = |fault| Error::damaged(&self.disk.path(file), fault);
        let stored: StoredRecord = read_record(&self.disk, file)?.ok_or_else(|| damage("it is missing"))?;
        let LabelledRecord { game, saved, record } = stored.value;
        if game.is_some_and(|game| game != self.game) {
            return Err(damage(OF_ANOTHER_GAME));
        }
        Ok(Record { saved, ..record })
    }

    /// The record, or else its copy, in which case `warn` is told of the damage.
    pub(super) fn record(&self, warn: impl FnOnce(&Error)) -> Result<Record> {
        let mut record = match self.read_record(RECORD) {
            Err(damage @ Error::Damaged { .. }) => match self.read_record(RECORD_COPY) {
                Ok(copy) => {
                    warn(&damage);
                    copy
                }
                Err(Error::Damaged { .. }) => return Err(damage),
                Err(error) => return Err(error),
            },
            record => record?,
        };
        record.refuted = record.refuted.or(self.marked_refutation()?);
        Ok(record)
    }

    pub(super) fn save_record(&self, record: &Record) -> Result<()> {
        self.write_record(RECORD, record.clone())
    }

    /// Stores the record of a launch twice. Damaged records are set aside first.
    pub(super) fn save_launch(&self, record: &Record) -> Result<()> {
        for file in [RECORD, RECORD_COPY] {
            if let Err(Error::Damaged { .. }) = self.read_record(file) {
                self.disk.rename(file, &format!("{file}{DAMAGED}"))?;
            }
        }
        self.save_record(record)?;
        self.write_record(RECORD_COPY, Record { is_running: false, ..record.clone() })
    }

    fn write_record(&self, file: &str, record: Record) -> Result<()> {
        write_record(&self.disk, file, &LabelledRecord { game: Some(self.game.clone()), saved: record.saved, record })
    }

    /// Takes the snapshots beyond `good_len` out of use, by renaming them. That needs no free space, and no damage to the
    /// record undoes it. The first goes first, since one such file refutes all that follow.
    pub(super) fn mark_refuted(&self, good_len: u64) -> Result<()> {
        for len in self.lens()?.into_iter().filter(|&len| len > good_len) {
            let file = name(SNAPSHOT, len);
            self.disk.rename(&file, &format!("{file}{REFUTED}"))?;
        }
        Ok(())
    }

    /// What the names of the snapshots say of a refutation.
    pub(super) fn marked_refutation(&self) -> Result<Option<Refuted>> {
        let Some(&first) = self.lens_of(SNAPSHOT, REFUTED)?.first() else { return Ok(None) };
        let good_len = self.lens()?.into_iter().rfind(|&len| len < first).unwrap_or(0);
        let message = format!("verifying found a fault in the heaps of {} from {good_len} on", self.game);
        Ok(Some(Refuted { good_len, message }))
    }

    pub(super) fn save(&self, snapshot: &Snapshot) -> Result<()> {
        self.at(snapshot.len()).save(snapshot)?;
        self.thin_out(snapshot.len())
    }

    /// Keeps the files of a damaged snapshot as `NAME.damaged`, which nothing reads.
    pub(super) fn set_aside(&self, len: u64) -> Result<()> {
        let files = [SNAPSHOT, VALUES].map(|kind| name(kind, len));
        files.iter().try_for_each(|file| self.disk.rename(file, &format!("{file}{DAMAGED}")))
    }

    /// Deletes the snapshots beyond `good_len`, and then all that are marked as refuted.
    pub(super) fn discard_after(&self, good_len: u64) -> Result<()> {
        for len in self.lens()?.into_iter().rev().filter(|&len| len > good_len) {
            self.at(len).discard()?;
        }
        for len in self.lens_of(SNAPSHOT, REFUTED)? {
            self.disk.remove(&format!("{}{REFUTED}", name(SNAPSHOT, len)))?;
        }
        Ok(())
    }

    /// Removes the values of snapshots that are gone, or that a crash kept from being recorded.
    pub(super) fn discard_leftovers(&self) -> Result<()> {
        let lens = self.lens()?;
        let mut leftovers = self.lens_of(VALUES, "")?.into_iter().filter(|len| !lens.contains(len));
        leftovers.try_for_each(|len| self.at(len).discard())
    }

    /// Deletes the scan's own files. Its record outlasts its snapshots, since it may say that they are refuted, and its
    /// lock outlasts all.
    pub(super) fn clear(&self) -> Result<()> {
        self.discard_after(0)?;
        let (locks, others): (Vec<_>, Vec<_>) =
            self.own_files()?.into_iter().partition(|file| DirectoryLock::FILES.contains(&file.as_str()));
        others.iter().chain(&locks).try_for_each(|file| self.disk.remove(file))
    }

    fn thin_out(&self, newest: u64) -> Result<()> {
        let with_size = |len| Ok((len, self.size(&name(SNAPSHOT, len))? + self.size(&name(VALUES, len))?));
        let mut sizes = self.lens()?.into_iter().map(with_size).collect::<Result<Vec<_>>>()?;
        while let Some(index) = least_needed(&sizes, newest) {
            self.at(sizes.remove(index).0).discard()?;
        }
        Ok(())
    }
}

/// Of snapshots with these lengths and sizes, the one to remove next, if they are too many. It leaves the shortest gap.
fn least_needed(sizes: &[(u64, u64)], newest: u64) -> Option<usize> {
    let is_kept =
        |index: usize| index + 2 >= sizes.len() || sizes[index..=index + 1].iter().any(|size| size.0 == newest);
    let others = || (0..sizes.len()).filter(|&index| !is_kept(index));
    let are_too_many =
        others().count() > MOST_SNAPSHOTS || others().map(|index| sizes[index].1).sum::<u64>() > MOST_BYTES;
    let gap = |&index: &usize| sizes[index + 1].0 - index.checked_sub(1).map_or(0, |before| sizes[before].0);
    if are_too_many { others().min_by_key(gap) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapshots_to_a_trillion_heaps_stay_below_a_gigabyte_and_evenly_spread() {
        for (bytes, most_gap) in [(150_000, 5e9), (100_000_000, 5e11)] {
            let mut sizes = Vec::new();
            for len in (1..=2000).map(|save| save * 500_000_000) {
                sizes.push((len, bytes));
                assert!(sizes.len() as u64 * bytes < 1_000_000_000);
                while let Some(index) = least_needed(&sizes, len) {
                    sizes.remove(index);
                }
            }
            assert!(sizes.ends_with(&[(999_500_000_000, bytes), (1_000_000_000_000, bytes)]));
            assert!(sizes.windows(2).all(|pair| ((pair[1].0 - pair[0].0) as f64) < most_gap), "{sizes:?}");
        }
    }
}
