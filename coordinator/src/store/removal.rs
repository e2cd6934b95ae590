//! What a job takes on disk, and freeing it.

use std::collections::BTreeMap;

use mexwave_checkpoint::{Eraser, Error, Store, StoredTable, table_file_name};
use mexwave_games::{Job, TableSpec};

use super::archive::{CATALOG, OUTCOME, REFUTED, REPORT, STATUS, job_file, segments_file};
use crate::{Archive, Refutation};

/// The bytes of each file of a directory.
pub struct FileSizes(BTreeMap<String, u64>);

impl FileSizes {
    /// The bytes of a table's files, which all jobs that use it share.
    pub fn of_table(&self, spec: &TableSpec) -> u64 {
        self.beginning_with(table_file_name(spec)) + self.beginning_with(segments_file(spec))
    }

    /// The bytes of a job's own files: its counts, its status and its report.
    pub fn of_job(&self, job: &Job) -> u64 {
        self.beginning_with(job_file(job.id(), ""))
    }

    fn beginning_with(&self, start: String) -> u64 {
        self.files_beginning_with(start).map(|(_, size)| size).sum()
    }

    fn files_beginning_with(&self, start: String) -> impl Iterator<Item = (&String, &u64)> {
        self.0.range(start.clone()..).take_while(move |(name, _)| name.starts_with(&start))
    }
}

impl Archive {
    /// The files whose names begin with `start`, which takes in what was set aside from them.
    fn files_from(&self, start: &str) -> Result<Vec<String>, Error> {
        Ok(self.storage().list()?.into_iter().filter(|name| name.starts_with(start)).collect())
    }

    /// The sizes of all files, as they are now.
    pub fn file_sizes(&self) -> Result<FileSizes, Error> {
        let size = |name: String| Ok(self.storage().open(&name)?.map(|file| (name, file.size())));
        self.storage()
            .list()?
            .into_iter()
            .filter_map(|name| size(name).transpose())
            .collect::<Result<_, _>>()
            .map(FileSizes)
    }

    /// The tables of a job, each with the number of entries that the other jobs need.
    fn needs_of_others(&self, job: &Job) -> Result<Vec<(TableSpec, u64)>, Error> {
        let others: Vec<_> =
            self.jobs()?.iter().filter(|other| other.job != *job).flat_map(|other| other.job.tables()).collect();
        let needed = |spec: &TableSpec| others.iter().filter(|other| other.0 == *spec).map(|other| other.1).max();
        Ok(job.tables().into_iter().map(|(spec, _)| (spec.clone(), needed(&spec).unwrap_or(0))).collect())
    }

    /// Where the page that holds the last of `needed` entries ends, and where the table does. `None` if no page follows
    /// that one, or the table is damaged, which is left for a run to mend.
    fn surplus(&self, spec: &TableSpec, needed: u64) -> Option<(u64, u64)> {
        let table = StoredTable::open(&**self.storage(), spec).ok()??;
        Some((table.page_with(needed - 1).ok()??.range().end, table.positions().ok()?)).filter(|(kept, all)| kept < all)
    }

    /// About how many bytes [`Archive::remove`] frees.
    pub fn removable_bytes(&self, job: &Job) -> Result<u64, Error> {
        let sizes = self.file_sizes()?;
        let mut bytes = sizes.of_job(job);
        for (spec, needed) in self.needs_of_others(job)? {
            if needed == 0 {
                bytes += sizes.of_table(&spec);
            } else if let Some((kept, all)) = self.surplus(&spec, needed) {
                let share = 1.0 - spec.about_stored_bytes(kept) / spec.about_stored_bytes(all);
                bytes += (share * sizes.beginning_with(table_file_name(&spec)) as f64) as u64;
            }
        }
        Ok(bytes)
    }

    /// Forgets a job, and deletes the tables, or the ends of tables, that no other job needs. The caller holds the lock.
    ///
    /// Its results go first and its entry in the catalog last. After a crash it is thus a job that has not finished,
    /// which can be removed again or resumed.
    pub fn remove(&self, job: &Job) -> Result<(), Error> {
        // On a full disk, this makes room for the writes below.
        erase_results(&Eraser::new(&**self.storage())?, job)?;
        let mut store = Store::open(self.storage().clone())?;
        let tables = self.needs_of_others(job)?;
        // A fault that was found through this job may be in a table that stays, so it goes into the shared list first.
        let mut refutations = self.refutations()?;
        let has_refutations = !refutations.is_empty();
        if has_refutations {
            store.save_twin_record(REFUTED, &refutations)?;
        }
        let mut files = self.files_from(&job_file(job.id(), ""))?;
        files.push(job_file(job.id(), "log"));
        files.iter().try_for_each(|name| store.remove(name))?;
        for (spec, needed) in &tables {
            if *needed == 0 {
                [table_file_name(spec), segments_file(spec)].iter().try_for_each(|name| store.remove(name))?;
                refutations.retain(|found| found.position_in(spec).is_none());
            } else if let Some((kept, _)) = self.surplus(spec, *needed) {
                store.cut_table(spec, kept)?;
                refutations.retain(|found| found.position_in(spec).is_none_or(|position| position < kept));
            }
        }
        refutations.retain(|found| matches!(found, Refutation::Entry { .. }) || !found.spoils(job));
        if has_refutations {
            store.save_twin_record(REFUTED, &refutations)?;
        }
        let mut catalog = self.jobs()?;
        catalog.retain(|entry| entry.job != *job);
        store.save_twin_record(CATALOG, &catalog)
    }

    /// Forgets every job, in the same order. It writes nothing, so a full disk does not stop it.
    pub fn remove_all(&self) -> Result<(), Error> {
        let eraser = Eraser::new(&**self.storage())?;
        let jobs: Vec<Job> = self.jobs()?.into_iter().map(|entry| entry.job).collect();
        let files = self.file_sizes()?;
        for job in &jobs {
            erase_results(&eraser, job)?;
        }
        for (spec, _) in jobs.iter().flat_map(Job::tables) {
            eraser.remove(&table_file_name(&spec))?;
            eraser.remove(&segments_file(&spec))?;
        }
        // A refutation may be among a job's own files, and must outlast the table that it speaks of.
        for job in &jobs {
            for (name, _) in files.files_beginning_with(job_file(job.id(), "")) {
                eraser.remove(name)?;
            }
        }
        eraser.remove_manifest()?;
        eraser.remove_twin_record(REFUTED)?;
        eraser.remove_twin_record(CATALOG)
    }
}

/// Makes a job one that has not finished.
fn erase_results(eraser: &Eraser, job: &Job) -> Result<(), Error> {
    [STATUS, REPORT, OUTCOME].iter().try_for_each(|result| eraser.remove(&job_file(job.id(), result)))
}
