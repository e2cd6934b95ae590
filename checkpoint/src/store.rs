//! Writes a directory's logs, tables and records, and repairs those that are damaged.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mexwave_games::{Digest, Table, TableSpec};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::frame::{HEADER_LEN, check_header, frame, header, unframe};
use crate::manifest::{MANIFEST, Manifest, StoredManifest};
use crate::pages::{self, StoredTable};
use crate::record::twins;
use crate::{Error, FromPayload, Storage, read_record, read_twin_record, salvage, seal, unseal, write_record};

pub(crate) const SET_ASIDE: &str = ".damaged";
/// How much is gathered in memory before it is written.
const WRITE_LEN: usize = 1 << 20;

/// Adds to logs and tables, commits them together, and mends what it finds damaged.
///
/// The manifest says how many bytes of each file are committed, and is written only after those bytes are synced.
/// So bytes beyond it are the remains of a crash and are dropped quietly, while any fault within it is damage: the
/// file is named in a note, its bad part is set aside, and its good part is kept.
///
/// The caller holds the directory's lock, and loads a log or table to have it checked. After an error, drop the store.
pub struct Store {
    storage: Arc<dyn Storage>,
    /// The manifest as it will be after the next commit.
    manifest: Manifest,
    unsynced: BTreeSet<String>,
    /// Whether entries have come out of doubt since the last commit.
    has_vouched: bool,
    /// For each loaded table's file, the position that its last known page ends at.
    ends: BTreeMap<String, u64>,
    /// For each table that was found damaged, what was set aside.
    salvageable: BTreeMap<String, Salvageable>,
    notes: Vec<String>,
}

struct Salvageable {
    /// Where the first page begins in the file that was set aside.
    offset: u64,
    /// Where the table's doubt began. The manifest forgets that if nothing is left of the file.
    doubted_from: Option<u64>,
}

/// What a manifest would say of the files that are there, with every table in doubt. It fails if one has a newer format.
pub(crate) fn files_found(storage: &dyn Storage) -> Result<Manifest, Error> {
    let mut found = Manifest::default();
    for name in storage.list()?.into_iter().filter(|name| !name.ends_with(SET_ASIDE) && !name.ends_with(".new")) {
        let Some(file) = storage.open(&name)? else { continue };
        if let Err(newer @ Error::NewerFormat { .. }) =
            check_header(&storage.path(&name), &file.read_at(0, HEADER_LEN)?)
        {
            return Err(newer);
        }
        if name.ends_with(".log") || name.ends_with(".table") {
            found.sizes.insert(name.clone(), file.size());
        }
        if name.ends_with(".table") {
            found.doubted_from.insert(name, 0);
        }
    }
    Ok(found)
}

impl Store {
    /// Opens a directory. If any file in it has a newer format, nothing is touched.
    pub fn open(storage: Arc<dyn Storage>) -> Result<Store, Error> {
        let found = files_found(&*storage)?;
        let mut store = Store {
            storage,
            manifest: Manifest::default(),
            unsynced: BTreeSet::new(),
            has_vouched: false,
            ends: BTreeMap::new(),
            salvageable: BTreeMap::new(),
            notes: Vec::new(),
        };
        match store.load_twin_record::<StoredManifest>(MANIFEST)? {
            Some(stored) => store.manifest = stored.value,
            None => {
                if !found.sizes.is_empty() {
                    let path = store.storage.path(MANIFEST);
                    store.notes.push(format!("{path} is lost; every file is judged by its own checksums"));
                }
                store.manifest = found;
                store.write_manifest()?;
            }
        }
        Ok(store)
    }

    /// The storage underneath, for records.
    pub fn storage(&self) -> &Arc<dyn Storage> {
        &self.storage
    }

    /// Messages for the user about the damage that has been found and repaired since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// The value in a record. A damaged one is moved to a `.damaged` file, and gives `None`.
    pub fn load_record<T: FromPayload>(&mut self, name: &str) -> Result<Option<T>, Error> {
        match read_record(&*self.storage, name) {
            Err(damage @ Error::Damaged { .. }) => {
                self.set_aside(name, 0, &damage)?;
                self.storage.remove(name).map(|()| None)
            }
            result => result,
        }
    }

    /// The value in a record that is kept twice. A copy that is damaged, missing or stale is restored from the other.
    pub fn load_twin_record<T: Serialize + FromPayload>(&mut self, name: &str) -> Result<Option<T>, Error> {
        let mut copies = Vec::new();
        for twin in twins(name) {
            let bytes = self.storage.read(&twin)?;
            if bytes.as_ref().is_some_and(|bytes| unseal::<T>(&twin, bytes).is_err()) {
                self.load_record::<T>(&twin)?;
            }
            copies.push((twin, bytes));
        }
        let Some(value) = read_twin_record(&*self.storage, name)? else { return Ok(None) };
        let sealed = seal(&value);
        for (twin, bytes) in copies.iter().filter(|(_, bytes)| bytes.as_ref() != Some(&sealed)) {
            if bytes.is_none() {
                self.notes.push(format!("{} was missing; it is restored from its twin", self.storage.path(twin)));
            }
            self.storage.replace(twin, &sealed)?;
        }
        Ok(Some(value))
    }

    /// Durably replaces a record that is kept twice, for a value that could not be computed again.
    pub fn save_twin_record(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        twins(name).iter().try_for_each(|twin| write_record(&*self.storage, twin, value))
    }

    /// The committed entries of a log, whose name ends in `.log`. Damaged entries are left out and those after them
    /// kept, so an entry must not rely on an earlier one being there.
    pub fn load_log<T: DeserializeOwned>(&mut self, name: &str) -> Result<Vec<T>, Error> {
        let Some(&size) = self.manifest.sizes.get(name) else { return Ok(Vec::new()) };
        let path = self.storage.path(name);
        let file = self.storage.open(name)?;
        let bytes = file.as_ref().map(|file| file.read_at(0, size as usize)).transpose()?.unwrap_or_default();
        // A log keeps the header of the release that began it.
        let mut sound = if check_header(&path, &bytes).is_ok() { bytes[..HEADER_LEN].to_vec() } else { header() };
        let mut entries = Vec::new();
        let mut offset = HEADER_LEN;
        while offset < bytes.len() {
            match unframe(&bytes[offset..]) {
                Some((entry, len)) => {
                    entries.push(entry);
                    sound.extend(&bytes[offset..offset + len]);
                    offset += len;
                }
                None => offset += 1,
            }
        }
        if sound == bytes && size == bytes.len() as u64 {
            return Ok(entries);
        }
        let fault = match file {
            None => "it is missing",
            Some(file) if file.size() < size => "it is cut short",
            Some(_) => "a checksum does not match",
        };
        self.set_aside(name, 0, &Error::damaged(&path, fault))?;
        self.storage.replace(name, &sound)?;
        self.shorten(name, sound.len() as u64)?;
        Ok(entries)
    }

    /// Adds entries to a log. They count once they are committed.
    pub fn append<T: Serialize>(&mut self, name: &str, entries: &[T]) -> Result<(), Error> {
        self.write(name, &entries.iter().flat_map(frame).collect::<Vec<u8>>())
    }

    /// The sound and committed prefix of a table, as far as `capacity`.
    pub fn load_table(&mut self, spec: &TableSpec, capacity: u64) -> Result<Table, Error> {
        let name = pages::file_name(spec);
        let table = Table::new(spec.clone(), capacity)?;
        let mut sound_size = 0;
        let mut end = 0;
        if let Some(&size) = self.manifest.sizes.get(&name) {
            let loaded = StoredTable::open_prefix(&*self.storage, spec, size).and_then(|stored| {
                sound_size = pages::offset_of(0);
                // Pages past the capacity are another job's: they are not kept in memory, but they are checked.
                stored.pages_from(0, 0, u64::MAX).try_for_each(|page| {
                    let page = page?;
                    if end < capacity {
                        table.append(&page.part(0..capacity))?;
                    }
                    sound_size += pages::PAGE_LEN as u64;
                    end = page.range().end;
                    Ok(())
                })
            });
            match loaded {
                Err(damage @ Error::Damaged { .. }) => {
                    self.set_aside(&name, sound_size, &damage)?;
                    let offset = pages::offset_of(0).saturating_sub(sound_size);
                    let doubted_from = self.doubted_from(spec);
                    self.salvageable.insert(name.clone(), Salvageable { offset, doubted_from });
                }
                result => result?,
            }
            self.shorten(&name, sound_size)?;
        }
        self.ends.insert(name, end);
        Ok(table)
    }

    /// If [`Store::load_table`] has just set pages of a table aside, computes the damaged ones again and takes the rest
    /// back, as far as one of `digests` confirms them. Each is a length and the table's digest at it. Returns whether the
    /// table grew, and must be loaded again.
    pub fn salvage_table(&mut self, spec: &TableSpec, digests: &[(u64, Digest)]) -> Result<bool, Error> {
        let name = pages::file_name(spec);
        let Some(Salvageable { offset, doubted_from }) = self.salvageable.remove(&name) else { return Ok(false) };
        let Some(aside) = self.storage.open(&format!("{name}{SET_ASIDE}"))? else { return Ok(false) };
        let table = match self.load_table(spec, digests.iter().map(|&(len, _)| len).max().unwrap_or(0)) {
            // A larger job stored more than this machine can hold.
            Err(Error::Table(_)) => return Ok(false),
            table => table?,
        };
        let sound = table.len();
        salvage::extend(&table, &*aside, offset)?;
        let confirms = |&&(len, digest): &&(u64, Digest)| len > sound && table.digest(len) == Some(digest);
        let Some(&(len, _)) = digests.iter().rev().find(confirms) else { return Ok(false) };
        self.extend_table(&table, len)?;
        // The digest shows that these are the entries that were lost, so they are in just as much doubt as those were.
        self.vouch_for_table(spec, doubted_from.unwrap_or(len).min(len));
        self.commit()?;
        self.notes.push(format!("the damaged part of the {spec} was computed again, and {len} entries are kept"));
        Ok(true)
    }

    /// Adds the entries of a table below `len` that its file lacks. They count once they are committed, and are in doubt
    /// until [`Store::vouch_for_table`] covers them.
    pub fn extend_table(&mut self, table: &Table, len: u64) -> Result<(), Error> {
        let name = pages::file_name(table.spec());
        let key = table.spec().key();
        let len = len.min(table.len());
        let mut end = match (self.ends.get(&name), self.manifest.sizes.get(&name)) {
            (Some(&end), _) => end,
            (None, Some(&size)) => StoredTable::open_prefix(&*self.storage, table.spec(), size)?.positions()?,
            (None, None) => 0,
        };
        if end < len {
            let doubted_from = self.manifest.doubted_from.entry(name.clone()).or_insert(end);
            *doubted_from = end.min(*doubted_from);
        }
        let mut bytes = Vec::new();
        while end < len {
            end = pages::encode_page(&key, table, end..len, &mut bytes);
            if bytes.len() >= WRITE_LEN || end == len {
                self.write(&name, &bytes)?;
                bytes.clear();
            }
        }
        self.ends.insert(name, end);
        Ok(())
    }

    /// The position from which a table's entries are in doubt, if any are.
    pub fn doubted_from(&self, spec: &TableSpec) -> Option<u64> {
        self.manifest.doubted_from.get(&pages::file_name(spec)).copied()
    }

    /// Lets readers have a table's first `len` entries, from the next commit on. The memory that they came from, and that
    /// they were written from, must have passed an inspection since.
    pub fn vouch_for_table(&mut self, spec: &TableSpec, len: u64) {
        if let Some(doubted_from) = self.manifest.doubted_from.get_mut(&pages::file_name(spec))
            && *doubted_from < len
        {
            *doubted_from = len;
            self.has_vouched = true;
        }
    }

    /// Durably drops a table's entries from `len` on. The whole page that holds `len` goes, and the next
    /// [`Store::extend_table`] writes its earlier entries again. Any other pending writes are committed too.
    pub fn cut_table(&mut self, spec: &TableSpec, len: u64) -> Result<(), Error> {
        let name = pages::file_name(spec);
        if let Some(&size) = self.manifest.sizes.get(&name)
            && let Some((page, start)) = StoredTable::open_prefix(&*self.storage, spec, size)?.locate(len)?
        {
            self.shorten(&name, pages::offset_of(page))?;
            // Sync the truncation: the dropped pages have good checksums, and would be accepted again if the manifest
            // were lost.
            self.storage.sync(&name)?;
            self.ends.insert(name, start);
        }
        self.commit()
    }

    /// Deletes a log, a table's file or a record, and what was set aside from it.
    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        self.ends.remove(name);
        self.unsynced.remove(name);
        self.shorten(name, 0)?;
        self.storage.remove(&format!("{name}{SET_ASIDE}"))
    }

    /// Deletes every table file, and what was set aside from one, but for those of `kept`.
    pub fn remove_tables_except(&mut self, kept: &[TableSpec]) -> Result<(), Error> {
        let kept: Vec<String> = kept.iter().map(pages::file_name).collect();
        let unwanted = |name: &String| name.trim_end_matches(SET_ASIDE).ends_with(".table") && !kept.contains(name);
        let files = self.manifest.sizes.len();
        self.manifest.sizes.retain(|name, _| !unwanted(name));
        self.ends.retain(|name, _| !unwanted(name));
        self.unsynced.retain(|name| !unwanted(name));
        if self.manifest.sizes.len() < files {
            self.write_manifest()?;
        }
        self.storage.list()?.into_iter().filter(unwanted).try_for_each(|name| self.storage.remove(&name))
    }

    /// Makes all that was added survive a crash. The cost depends on how much that is, not on the files' lengths.
    pub fn commit(&mut self) -> Result<(), Error> {
        if self.unsynced.is_empty() && !self.has_vouched { Ok(()) } else { self.write_manifest() }
    }

    fn write_manifest(&mut self) -> Result<(), Error> {
        while let Some(name) = self.unsynced.pop_first() {
            self.storage.sync(&name)?;
        }
        let Manifest { sizes, doubted_from } = &mut self.manifest;
        doubted_from.retain(|name, _| sizes.contains_key(name));
        self.has_vouched = false;
        self.save_twin_record(MANIFEST, &self.manifest)
    }

    fn write(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        match self.manifest.sizes.get(name) {
            None => self.storage.truncate(name, 0).and_then(|()| self.storage.append(name, &header()))?,
            // A crash may have left bytes past the committed ones.
            Some(&size) if !self.unsynced.contains(name) => self.storage.truncate(name, size)?,
            Some(_) => {}
        }
        self.storage.append(name, bytes)?;
        *self.manifest.sizes.entry(name.to_owned()).or_insert(HEADER_LEN as u64) += bytes.len() as u64;
        self.unsynced.insert(name.to_owned());
        Ok(())
    }

    /// Truncates a file, or removes it if `size` is 0. The manifest is written first, so that it never points past the
    /// end of a file.
    fn shorten(&mut self, name: &str, size: u64) -> Result<(), Error> {
        let before = if size == 0 {
            self.manifest.sizes.remove(name)
        } else {
            self.manifest.sizes.insert(name.to_owned(), size)
        };
        if before != Some(size) {
            self.write_manifest()?;
        }
        if size == 0 { self.storage.remove(name) } else { self.storage.truncate(name, size) }
    }

    /// Copies a file from `offset` on to a `.damaged` file, which nothing reads, and adds a note about the damage.
    fn set_aside(&mut self, name: &str, offset: u64, damage: &Error) -> Result<(), Error> {
        let Some(file) = self.storage.open(name)? else {
            self.notes.push(format!("{damage}; what it held is made again"));
            return Ok(());
        };
        let aside = format!("{name}{SET_ASIDE}");
        self.storage.truncate(&aside, 0)?;
        for start in (offset..file.size()).step_by(WRITE_LEN) {
            self.storage.append(&aside, &file.read_at(start, WRITE_LEN)?)?;
        }
        self.storage.sync(&aside)?;
        self.notes.push(format!("{damage}; it is set aside as {aside}, and what was lost is made again"));
        Ok(())
    }
}
