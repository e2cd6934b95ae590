//! The two files of a snapshot: a record with its figures, and its latest values.
//!
//! Each names the game and the number of heaps, and the record has the digest of the values. Storage format 1 has neither
//! that digest nor a name in the values, so there the values are held against the figures.

use mexwave_checkpoint::{Disk, Error, Migrated, Storage, read_record, seal, unseal, write_record};
use mexwave_games::Digest;
use mexwave_games::scan::{Setup, Snapshot};
use serde::{Deserialize, Serialize};

pub(super) const SNAPSHOT: &str = "snapshot-";
pub(super) const VALUES: &str = "values-";
pub(super) const OF_ANOTHER_GAME: &str = "it belongs to the scan of another game";
/// The values that are encoded at once, so that no copy of all of them is needed.
const PART_LEN: usize = 1 << 20;

/// The name of a file of the snapshot after `len` heaps.
pub(super) fn name(kind: &str, len: u64) -> String {
    format!("{kind}{len:016}")
}

/// A snapshot without its latest values, and how those are stored. It is the whole record in format 1.
#[derive(Serialize, Deserialize)]
struct Contents<S> {
    snapshot: S,
    /// The size of each part of the file of values.
    part_bytes: Vec<u64>,
    values: u64,
}

#[derive(Serialize, Deserialize)]
struct SnapshotRecord<S> {
    contents: Contents<S>,
    digest_of_values: Option<Digest>,
}

impl<S> From<Contents<S>> for SnapshotRecord<S> {
    fn from(contents: Contents<S>) -> SnapshotRecord<S> {
        SnapshotRecord { contents, digest_of_values: None }
    }
}

/// One record in the file of values.
#[derive(Serialize, Deserialize)]
struct Part<V> {
    /// The snapshot's game and its number of heaps.
    owner: Option<(String, u64)>,
    values: V,
}

impl From<Vec<u16>> for Part<Vec<u16>> {
    fn from(values: Vec<u16>) -> Self {
        Part { owner: None, values }
    }
}

/// The files of the snapshot of one game after `len` heaps.
pub(super) struct SnapshotFiles<'a> {
    pub disk: &'a Disk,
    pub game: &'a str,
    pub len: u64,
}

impl SnapshotFiles<'_> {
    fn damage(&self, kind: &str, fault: &'static str) -> Error {
        Error::damaged(&self.disk.path(&name(kind, self.len)), fault)
    }

    fn read_record(&self) -> Result<Option<SnapshotRecord<Snapshot<'static>>>, Error> {
        type Stored = Migrated<Contents<Snapshot<'static>>, SnapshotRecord<Snapshot<'static>>>;
        let Some(stored) = read_record::<Stored>(self.disk, &name(SNAPSHOT, self.len))? else { return Ok(None) };
        let snapshot = &stored.value.contents.snapshot;
        if snapshot.game() != self.game {
            Err(self.damage(SNAPSHOT, OF_ANOTHER_GAME))
        } else if snapshot.len() != self.len {
            Err(self.damage(SNAPSHOT, "it is the snapshot of another heap"))
        } else if !snapshot.adds_up() {
            Err(self.damage(SNAPSHOT, "its histogram does not add up to its heaps"))
        } else {
            Ok(Some(stored.value))
        }
    }

    /// The snapshot without its latest values, which is enough for its figures.
    pub fn load_summary(&self) -> Result<Option<Snapshot<'static>>, Error> {
        Ok(self.read_record()?.map(|record| record.contents.snapshot))
    }

    /// Whether the file of values is as long as the record says. It is not read.
    pub fn has_values(&self) -> Result<bool, Error> {
        let Some(record) = self.read_record()? else { return Ok(false) };
        let expected = record.contents.part_bytes.iter().copied().fold(0, u64::saturating_add);
        Ok(self.disk.open(&name(VALUES, self.len))?.is_some_and(|file| file.size() >= expected))
    }

    /// The whole snapshot. It is `None` if the snapshot has been thinned out meanwhile.
    pub fn load(&self, setup: Setup) -> Result<Option<Snapshot<'static>>, Error> {
        let Some(SnapshotRecord { contents, digest_of_values }) = self.read_record()? else { return Ok(None) };
        let path = self.disk.path(&name(VALUES, self.len));
        let file = self.disk.open(&name(VALUES, self.len))?.ok_or_else(|| self.damage(VALUES, "it is missing"))?;
        let mut snapshot = contents.snapshot;
        snapshot.latest_digest = digest_of_values;
        let values = snapshot.latest.to_mut();
        // Each value takes at least a byte.
        values.reserve_exact(contents.values.min(file.size()) as usize);
        let mut offset = 0;
        for bytes in contents.part_bytes {
            let part: Migrated<Vec<u16>, Part<Vec<u16>>> = unseal(&path, &file.read_at(offset, bytes as usize)?)?;
            if part.value.owner.is_some_and(|(game, len)| game != self.game || len != self.len) {
                return Err(self.damage(VALUES, "it belongs to another snapshot"));
            }
            values.extend(part.value.values);
            offset += bytes;
        }
        if values.len() as u64 != contents.values || !snapshot.is_sound(setup) {
            return Err(self.damage(VALUES, "it does not fit its snapshot"));
        }
        Ok(Some(snapshot))
    }

    /// The record is written last and removed first, so a crash leaves no record without its values.
    pub fn save(&self, snapshot: &Snapshot) -> Result<(), Error> {
        let file = name(VALUES, self.len);
        self.disk.remove(&name(SNAPSHOT, self.len))?;
        self.disk.truncate(&file, 0)?;
        let mut part_bytes = Vec::new();
        for values in snapshot.latest.chunks(PART_LEN) {
            let part = seal(&Part { owner: Some((self.game.to_owned(), self.len)), values });
            self.disk.append(&file, &part)?;
            part_bytes.push(part.len() as u64);
        }
        self.disk.sync(&file)?;
        let contents = Contents { snapshot, part_bytes, values: snapshot.latest.len() as u64 };
        self.write_record(contents, snapshot.latest_digest)
    }

    /// Replaces the record of a stored snapshot whose values are the same, which a crash cannot lose.
    pub fn amend(&self, snapshot: &Snapshot) -> Result<(), Error> {
        let Some(SnapshotRecord { contents, digest_of_values }) = self.read_record()? else {
            return self.save(snapshot);
        };
        let contents = Contents { snapshot, part_bytes: contents.part_bytes, values: contents.values };
        self.write_record(contents, digest_of_values)
    }

    fn write_record(&self, contents: Contents<&Snapshot>, digest_of_values: Option<Digest>) -> Result<(), Error> {
        write_record(self.disk, &name(SNAPSHOT, self.len), &SnapshotRecord { contents, digest_of_values })
    }

    pub fn discard(&self) -> Result<(), Error> {
        [SNAPSHOT, VALUES].into_iter().try_for_each(|kind| self.disk.remove(&name(kind, self.len)))
    }
}
