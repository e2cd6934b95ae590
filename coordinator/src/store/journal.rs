//! The coordinator's files: reading a job back from them, and writing checkpoints.

use mexwave_checkpoint::{Error, Store, write_record};
use mexwave_games::{Inspection, Job, Sealed, Subtotals, Table, TableSpec};
use mexwave_proto::{Status, WorkerId};

use super::archive::{CATALOG, OUTCOME, REFUTED, REPORT, STATUS, job_file, segments_file};
use crate::ledger::{Banned, Counted, Roster, Segment};
use crate::{Archive, CatalogEntry, Outcome, Refutation};

const BANS: &str = "bans.log";
const COUNTS: &str = "log";
const ROSTER: &str = "roster";

/// The stored state of one job, as [`Journal::open`] read it back.
#[derive(Debug)]
pub struct Restored {
    pub(crate) job: Job,
    pub(crate) tables: Vec<Table>,
    pub(crate) segments: Vec<Vec<Segment>>,
    /// For each table, the position from which its entries are in doubt, if any are.
    pub(crate) doubted_from: Vec<Option<u64>>,
    pub(crate) counts: Vec<Counted>,
    pub(crate) banned: Banned,
    pub(crate) roster: Roster,
    /// The wrong results found by `verify` that this job depends on.
    pub(crate) refutations: Vec<Refutation>,
    /// The last stored status, if the job was launched before.
    pub(crate) status: Option<Status>,
    /// Messages for the user about damage that was found and repaired.
    pub notes: Vec<String>,
}

/// What has happened since the last checkpoint.
#[derive(Debug, Default)]
pub struct Checkpoint {
    pub(crate) bans: Vec<WorkerId>,
    /// Tables that were cut, with the length that they were cut to.
    pub(crate) cuts: Vec<(TableSpec, u64)>,
    /// Whether counts were dropped.
    pub(crate) recount: bool,
    /// Each table, with its length when the checkpoint was taken. The table may have grown since.
    pub(crate) tables: Vec<(Table, u64)>,
    /// If the tables are to be inspected: for each, how many of its entries their workers have vouched for. Those come
    /// out of doubt on disk if the inspection passes.
    pub(crate) vouched_lens: Option<Vec<u64>>,
    pub(crate) segments: Vec<(usize, Segment)>,
    /// Only counts that their workers have vouched for.
    pub(crate) counts: Vec<Sealed<Counted>>,
    pub(crate) roster: Roster,
    pub(crate) status: Status,
    pub(crate) outcome: Option<Outcome>,
}

/// Writes one job's checkpoints. The caller holds the directory's lock.
pub struct Journal {
    store: Store,
    archive: Archive,
    job: u64,
    catalog: Vec<CatalogEntry>,
    /// The refutations to keep once this job has finished, which are those of other jobs. `None` if this job has none.
    refutations_left: Option<Vec<Refutation>>,
}

impl Journal {
    /// Makes a job the directory's latest, and reads back what is stored of it, mending any damage.
    pub fn open(archive: &Archive, entry: CatalogEntry) -> Result<(Journal, Restored), Error> {
        let mut store = Store::open(archive.storage().clone())?;
        let job = entry.job.clone();
        let id = entry.job.id();
        let mut catalog: Vec<CatalogEntry> = store.load_twin_record(CATALOG)?.unwrap_or_default();
        if catalog.last() != Some(&entry) {
            catalog.retain(|other| other.job != job);
            catalog.push(entry);
            store.save_twin_record(CATALOG, &catalog)?;
        }
        for derived in [STATUS, OUTCOME, REPORT] {
            store.load_record::<String>(&job_file(id, derived))?;
        }
        let mut refutations: Vec<Refutation> = store.load_twin_record(REFUTED)?.unwrap_or_default();
        for name in archive.pending_files()? {
            refutations.extend(store.load_record(&name)?);
            store.save_twin_record(REFUTED, &refutations)?;
            archive.storage().remove(&name)?;
        }
        let (refutations, others): (Vec<_>, Vec<_>) = refutations.into_iter().partition(|found| found.spoils(&job));
        let refutations_left = (!refutations.is_empty()).then_some(others);
        let mut tables = Vec::new();
        let mut segments = Vec::new();
        for (spec, len) in job.tables() {
            let table = store.load_table(&spec, len)?;
            let log = store.load_log::<Segment>(&segments_file(&spec))?;
            let digests: Vec<_> = log.iter().map(|segment| (segment.range.end, segment.digest)).collect();
            tables.push(if store.salvage_table(&spec, &digests)? { store.load_table(&spec, len)? } else { table });
            segments.push(log);
        }
        let restored = Restored {
            doubted_from: tables.iter().map(|table| store.doubted_from(table.spec())).collect(),
            tables,
            segments,
            counts: store.load_log(&job_file(id, COUNTS))?,
            banned: store.load_log(BANS)?.into_iter().collect(),
            roster: store.load_record(&job_file(id, ROSTER))?.unwrap_or_default(),
            refutations,
            status: archive.status(&job).ok().flatten(),
            notes: store.take_notes(),
            job,
        };
        Ok((Journal { store, archive: archive.clone(), job: id, catalog, refutations_left }, restored))
    }

    /// Makes a checkpoint durable. It fails, and commits no result, if it finds a flipped bit in this process's memory.
    ///
    /// The order of the writes makes a crash between any two of them safe. Bans go first, because a restarted
    /// coordinator can derive the cuts from them. A stored outcome is deleted before the entries that it depends on are
    /// cut, and a new one is written only after its entries are committed.
    pub fn save(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        if !checkpoint.bans.is_empty() {
            self.store.append(BANS, &checkpoint.bans)?;
            self.store.commit()?;
        }
        let may_outdate_results = checkpoint.recount || !checkpoint.cuts.is_empty();
        let entries = if may_outdate_results { &self.catalog[..] } else { &[] };
        for CatalogEntry { job, .. } in entries {
            let was_cut =
                |(spec, len): &(TableSpec, u64)| checkpoint.cuts.iter().any(|cut| cut.0 == *spec && cut.1 < *len);
            if job.tables().iter().any(was_cut) || (checkpoint.recount && job.id() == self.job) {
                let withdraw = |file: &&str| self.archive.storage().remove(&job_file(job.id(), file));
                [REPORT, OUTCOME, STATUS].iter().try_for_each(withdraw)?;
            }
        }
        write_record(&**self.archive.storage(), &job_file(self.job, ROSTER), &checkpoint.roster)?;
        for (spec, len) in &checkpoint.cuts {
            self.store.cut_table(spec, *len)?;
        }
        for (index, (table, len)) in checkpoint.tables.iter().enumerate() {
            self.store.extend_table(table, *len)?;
            let segments: Vec<&Segment> =
                checkpoint.segments.iter().filter(|segment| segment.0 == index).map(|segment| &segment.1).collect();
            if !segments.is_empty() {
                self.store.append(&segments_file(table.spec()), &segments)?;
            }
        }
        if !checkpoint.counts.is_empty() {
            let counts: Vec<&Counted> = checkpoint.counts.iter().map(|counted| &**counted).collect();
            self.store.append(&job_file(self.job, COUNTS), &counts)?;
        }
        self.vouch(checkpoint)?;
        self.store.commit()?;
        if let (Some(outcome), Some(latest)) = (&checkpoint.outcome, self.catalog.last()) {
            let stored = self.archive.validator()?.with_basis(&latest.job, outcome)?;
            self.archive.write_json(&job_file(self.job, OUTCOME), &stored)?;
            if let Some(left) = &self.refutations_left {
                self.archive.storage().remove(&job_file(self.job, REPORT))?;
                self.store.save_twin_record(REFUTED, left)?;
            }
        }
        self.save_status(&checkpoint.status)
    }

    /// Inspects the memory that a checkpoint has just been written from.
    fn vouch(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        for counted in &checkpoint.counts {
            counted.inspect(Subtotals::PART, &mut Inspection::default())?;
        }
        let Some(vouched_lens) = &checkpoint.vouched_lens else { return Ok(()) };
        for ((table, _), &len) in checkpoint.tables.iter().zip(vouched_lens) {
            table.inspect()?;
            self.store.vouch_for_table(table.spec(), len);
        }
        Ok(())
    }

    /// Leaves a status for `mexwave status` to find.
    pub(crate) fn save_status(&self, status: &Status) -> Result<(), Error> {
        self.archive.write_json(&job_file(self.job, STATUS), status)
    }
}
