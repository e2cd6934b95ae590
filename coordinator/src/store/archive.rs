//! Read access to the jobs, tables and results stored in a run directory.

use std::path::Path;
use std::sync::Arc;

use mexwave_checkpoint::{
    DirectoryLock, Disk, Error, Storage, Store, StoredTable, read_record, read_twin_record, table_file_name, unseal,
    write_record,
};
use mexwave_games::{Job, TableSpec};
use mexwave_proto::Status;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Outcome, Refutation};

pub(crate) const CATALOG: &str = "catalog";
pub(crate) const REFUTED: &str = "refuted";
pub(crate) const STATUS: &str = "status";
pub(crate) const OUTCOME: &str = "outcome";
pub(crate) const REPORT: &str = "report";

/// One job of a directory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CatalogEntry {
    /// The job.
    pub job: Job,
    /// How it was last launched, in whatever form the launcher chose.
    pub launch: String,
}

/// The stored jobs and tables of a run directory. Reading needs no lock, changes nothing and checks all that it reads.
#[derive(Clone)]
pub struct Archive {
    storage: Arc<dyn Storage>,
    /// The catalog as it was last read. Decoding it again is slow if a job has a million moves.
    catalog: Arc<Mutex<Option<ReadCatalog>>>,
}

/// The bytes of the catalog's first copy, and its entries.
type ReadCatalog = (Vec<u8>, Vec<CatalogEntry>);

pub(crate) fn job_file(job: u64, extension: &str) -> String {
    format!("job-{job:016x}.{extension}")
}

pub(crate) fn segments_file(spec: &TableSpec) -> String {
    format!("{}.log", spec.key())
}

impl Archive {
    /// Its folder in a run directory.
    pub const FOLDER: &str = "store";

    /// The archive of the run directory at `directory`, which need not exist.
    pub fn in_directory(directory: &Path) -> Archive {
        Archive::new(Arc::new(Disk::new(directory.join(Archive::FOLDER))))
    }

    /// The same for the holder of the directory's lock. Once the directory is no longer its own, every write fails.
    pub fn in_locked_directory(directory: &Path, lock: &DirectoryLock) -> Archive {
        Archive::new(Arc::new(Disk::new(directory.join(Archive::FOLDER)).under(lock)))
    }

    /// The archive in any storage.
    pub fn new(storage: Arc<dyn Storage>) -> Archive {
        Archive { storage, catalog: Arc::default() }
    }

    /// The storage underneath.
    pub fn storage(&self) -> &Arc<dyn Storage> {
        &self.storage
    }

    /// Every job that was ever launched here, the latest last.
    pub fn jobs(&self) -> Result<Vec<CatalogEntry>, Error> {
        let mut cache = self.catalog.lock();
        if let Some(bytes) = self.storage.read(CATALOG).ok().flatten() {
            *cache = cache
                .take()
                .filter(|(read, _)| *read == bytes)
                .or_else(|| unseal(CATALOG, &bytes).ok().map(|entries| (bytes, entries)));
            if let Some((_, entries)) = &*cache {
                return Ok(entries.clone());
            }
        }
        Ok(read_twin_record(&*self.storage, CATALOG)?.unwrap_or_default())
    }

    /// A table as far as it is stored, whichever job computed it. One that has a refuted entry counts as damaged.
    pub fn table(&self, spec: &TableSpec) -> Result<Option<StoredTable>, Error> {
        self.first_refuted_beyond(spec, u64::MAX)?;
        StoredTable::open(&*self.storage, spec)
    }

    /// A stored table, and how many of its entries come before any that is refuted or in doubt. It counts as damaged if one of the
    /// first `needed` is.
    pub fn sound_prefix(&self, spec: &TableSpec, needed: u64) -> Result<(Option<StoredTable>, u64), Error> {
        let refuted = self.first_refuted_beyond(spec, needed)?;
        let table = StoredTable::open(&*self.storage, spec)?;
        let len = table.as_ref().map_or(Ok(0), StoredTable::sound_positions)?;
        Ok((table, refuted.map_or(len, |position| position.min(len))))
    }

    /// [`Archive::first_refuted`], which is an error if it is among the first `needed` entries.
    fn first_refuted_beyond(&self, spec: &TableSpec, needed: u64) -> Result<Option<u64>, Error> {
        let refuted = self.first_refuted(spec)?;
        if refuted.is_some_and(|position| position < needed) {
            let path = self.storage.path(&table_file_name(spec));
            return Err(Error::Damaged { path, fault: "verifying found a wrong entry in it" });
        }
        Ok(refuted)
    }

    /// The first position of a table that is on record as wrong.
    pub fn first_refuted(&self, spec: &TableSpec) -> Result<Option<u64>, Error> {
        Ok(self.refutations()?.iter().filter_map(|refutation| refutation.position_in(spec)).min())
    }

    pub(crate) fn refutations(&self) -> Result<Vec<Refutation>, Error> {
        // The pending ones are read first, since a run stores them in the list before it removes their files.
        let pending = self.pending_files()?.into_iter().map(|name| read_record(&*self.storage, &name).transpose());
        let pending: Vec<Refutation> = pending.flatten().collect::<Result<_, _>>()?;
        Ok([read_twin_record(&*self.storage, REFUTED)?.unwrap_or_default(), pending].concat())
    }

    /// The files of [`Archive::leave_refutation`].
    pub(crate) fn pending_files(&self) -> Result<Vec<String>, Error> {
        Ok(self.storage.list()?.into_iter().filter(|name| name.ends_with(&format!(".{REFUTED}"))).collect())
    }

    /// Records a fault in a job, in two copies, while another process holds the lock. Readers heed it at once.
    pub fn leave_refutation(&self, job: &Job, found: &Refutation) -> Result<(), Error> {
        let copies = [REFUTED.to_owned(), format!("copy.{REFUTED}")];
        copies.iter().try_for_each(|copy| write_record(&*self.storage, &job_file(job.id(), copy), found))
    }

    /// Whether a job's results rest on something that was found wrong.
    pub fn is_refuted(&self, job: &Job) -> Result<bool, Error> {
        Ok(self.refutations()?.iter().any(|refutation| refutation.spoils(job)))
    }

    /// Records the outcome of verifying a whole job. `Some` adds the first wrong result that was found, and `None`
    /// clears the job's earlier refutations. The caller holds the directory's lock.
    pub fn save_refutation(&self, job: &Job, found: Option<Refutation>) -> Result<(), Error> {
        let pending = self.pending_files()?;
        let before = self.refutations()?;
        let stands = |earlier: &&Refutation| found.as_ref().map_or(!earlier.spoils(job), |found| found != *earlier);
        let after: Vec<Refutation> = before.iter().filter(stands).chain(&found).cloned().collect();
        if after != before || !pending.is_empty() {
            Store::open(self.storage.clone())?.save_twin_record(REFUTED, &after)?;
        }
        pending.iter().try_for_each(|name| self.storage.remove(name))
    }

    /// The tables of a job that are gone or cut short. Only the last page of each is read.
    pub fn missing_tables(&self, job: &Job) -> Result<Vec<TableSpec>, Error> {
        let mut missing = Vec::new();
        for (spec, len) in job.tables() {
            let table = StoredTable::open(&*self.storage, &spec);
            let last_page = table.and_then(|table| table.map_or(Ok(None), |table| table.page_with(len - 1)));
            if unless_damaged(last_page)?.flatten().is_none() {
                missing.push(spec);
            }
        }
        Ok(missing)
    }

    /// A job's last stored status. It still says "running" if its coordinator was killed.
    pub fn status(&self, job: &Job) -> Result<Option<Status>, Error> {
        self.read_json(&job_file(job.id(), STATUS))
    }

    /// What a job found, if it finished.
    pub fn outcome(&self, job: &Job) -> Result<Option<Outcome>, Error> {
        let outcome: Option<Outcome> = self.read_json(&job_file(job.id(), OUTCOME))?;
        Ok(outcome.filter(|outcome| !outcome.may_have_skipped_counts()))
    }

    /// What [`Archive::save_report`] stored for a job.
    pub fn report<T: DeserializeOwned>(&self, job: &Job) -> Result<Option<T>, Error> {
        self.read_json(&job_file(job.id(), REPORT))
    }

    /// Keeps a finished job's report, as checksummed JSON. The caller holds the directory's lock.
    pub fn save_report(&self, job: &Job, report: &impl Serialize) -> Result<(), Error> {
        self.write_json(&job_file(job.id(), REPORT), report)
    }

    /// These records hold JSON, not bare bincode, so that later releases can add to them.
    pub(crate) fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        let json = serde_json::to_string(value);
        let json =
            json.map_err(|cause| Error::Io { action: "encode", path: self.storage.path(name), cause: cause.into() })?;
        write_record(&*self.storage, name, &json)
    }

    pub(crate) fn read_json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let json: Option<String> = read_record(&*self.storage, name)?;
        let damaged = |_| Error::Damaged { path: self.storage.path(name), fault: "it holds something else" };
        json.map(|json| serde_json::from_str(&json).map_err(damaged)).transpose()
    }
}

/// A damaged file confirms nothing. The run that makes the result again names the damage.
pub(super) fn unless_damaged<T>(read: Result<T, Error>) -> Result<Option<T>, Error> {
    match read {
        Err(Error::Damaged { .. }) => Ok(None),
        read => read.map(Some),
    }
}
