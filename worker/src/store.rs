//! The worker's files: its replicas, and the counts that the coordinator does not have on disk yet.

use std::sync::Arc;
use std::time::Duration;

use mexwave_checkpoint::{Error, Storage, Store, write_record};
use mexwave_games::{Inspection, Job, Subtotals, Table, TableSpec};
use mexwave_proto::CountTask;
use serde::{Deserialize, Serialize};

const COUNTS: &str = "counts";
const IDENTITY: &str = "identity";

/// A count shard, begun or finished.
#[derive(Clone, Debug)]
pub(crate) struct Count {
    pub(crate) task: CountTask,
    /// Those of the blocks that are finished.
    pub(crate) subtotals: Subtotals,
    /// How many of them there were when the last inspection began, and when the last that passed did.
    pub(crate) inspected_len: usize,
    pub(crate) sound_len: usize,
    pub(crate) is_finished: bool,
    pub(crate) busy: Duration,
}

/// The part of a [`Count`] that an inspection has vouched for. Its encoding with bincode is a storage format.
#[derive(Serialize, Deserialize)]
struct StoredCount {
    task: CountTask,
    subtotals: Vec<u64>,
    is_finished: bool,
    busy: Duration,
}

impl Count {
    pub(crate) fn new(task: CountTask) -> Count {
        Count::from(StoredCount { task, subtotals: Vec::new(), is_finished: false, busy: Duration::ZERO })
    }

    pub(crate) fn blocks_done(&self) -> usize {
        self.subtotals.counts.len() / self.task.targets.len().max(1)
    }

    fn to_stored(&self) -> Result<StoredCount, Error> {
        let subtotals = self.subtotals.counts[..self.sound_len].to_vec();
        self.subtotals.inspect(&mut Inspection::default())?;
        let is_finished = self.is_finished && subtotals.len() == self.subtotals.counts.len();
        Ok(StoredCount { task: self.task.clone(), subtotals, is_finished, busy: self.busy })
    }
}

impl From<StoredCount> for Count {
    fn from(StoredCount { task, subtotals, is_finished, busy }: StoredCount) -> Count {
        let len = subtotals.len();
        Count { task, subtotals: Subtotals::new(subtotals), inspected_len: len, sound_len: len, is_finished, busy }
    }
}

/// The stored state of one job, as [`WorkerStore::load`] read it back.
#[derive(Debug)]
pub struct Restored {
    pub(crate) job: u64,
    pub(crate) tables: Vec<Table>,
    pub(crate) counts: Vec<Count>,
    pub(crate) notes: Vec<String>,
}

impl Restored {
    /// The empty state of a worker with no directory, which will be handed the coordinator's own tables.
    pub(crate) fn empty(job: &Job) -> Result<Restored, Error> {
        let tables = job.tables().into_iter().map(|(spec, _)| Table::new(spec, 0)).collect::<Result<_, _>>()?;
        Ok(Restored { job: job.id(), tables, counts: Vec::new(), notes: Vec::new() })
    }
}

/// What has happened since the last checkpoint.
#[derive(Debug)]
pub struct Checkpoint {
    pub(crate) job: u64,
    /// Replicas that were cut, with the length that they were cut to.
    pub(crate) cuts: Vec<(TableSpec, u64)>,
    pub(crate) tables: Vec<Table>,
    /// All counts, if any has changed.
    pub(crate) counts: Option<Vec<Count>>,
}

/// Reads and writes a worker's checkpoints. The caller holds the directory's lock.
pub struct WorkerStore {
    store: Store,
    identity: u64,
}

impl WorkerStore {
    /// Opens a directory. If it has no identity yet, it gets `new_identity`.
    pub fn open(storage: Arc<dyn Storage>, new_identity: u64) -> Result<WorkerStore, Error> {
        let mut store = Store::open(storage)?;
        let stored = store.load_twin_record(IDENTITY)?;
        if stored.is_none() {
            store.save_twin_record(IDENTITY, &new_identity)?;
        }
        Ok(WorkerStore { store, identity: stored.unwrap_or(new_identity) })
    }

    /// A random number that identifies the directory across restarts.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// Reads back what is stored of a job, mending any damage, and deletes the replicas that it has no use for.
    pub fn load(&mut self, job: &Job) -> Result<Restored, Error> {
        let needed = job.tables();
        self.store.remove_tables_except(&needed.iter().map(|(spec, _)| spec.clone()).collect::<Vec<_>>())?;
        let tables = needed.iter().map(|(spec, len)| self.store.load_table(spec, *len)).collect::<Result<_, _>>()?;
        let counts = self.store.load_record::<(u64, Vec<StoredCount>)>(COUNTS)?.filter(|(id, _)| *id == job.id());
        let counts = counts.into_iter().flat_map(|(_, counts)| counts).map(Count::from).collect();
        Ok(Restored { job: job.id(), tables, counts, notes: self.store.take_notes() })
    }

    /// Makes a checkpoint durable.
    pub fn save(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        checkpoint.cuts.iter().try_for_each(|(spec, len)| self.store.cut_table(spec, *len))?;
        checkpoint.tables.iter().try_for_each(|table| self.store.extend_table(table, table.len()))?;
        self.store.commit()?;
        let Some(counts) = &checkpoint.counts else { return Ok(()) };
        let counts: Vec<StoredCount> = counts.iter().map(Count::to_stored).collect::<Result<_, _>>()?;
        write_record(&**self.store.storage(), COUNTS, &(checkpoint.job, counts))
    }

    /// Deletes the replicas and the counts.
    pub fn clear(&mut self) -> Result<(), Error> {
        self.store.storage().remove(COUNTS)?;
        self.store.remove_tables_except(&[])
    }
}
