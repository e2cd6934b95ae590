//! Who has worked on a job, and for how long it has run.

use std::collections::BTreeMap;

use mexwave_proto::WorkerId;
use serde::{Deserialize, Serialize};

/// A job's epoch and statistics. No result depends on them, so the file may be lost.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub(crate) epoch: u64,
    pub(crate) seconds: f64,
    pub(crate) spot_checks: u64,
    pub(crate) workers: BTreeMap<WorkerId, Contribution>,
}

/// One worker's statistics.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Contribution {
    pub(crate) name: String,
    pub(crate) kernel: String,
    pub(crate) threads: u32,
    pub(crate) table_shards: u64,
    pub(crate) count_shards: u64,
    pub(crate) check_shards: u64,
    /// In nominal seconds.
    pub(crate) work: f64,
    pub(crate) rate: f64,
}

impl Roster {
    pub(crate) fn of(&mut self, worker: WorkerId) -> &mut Contribution {
        self.workers.entry(worker).or_default()
    }

    pub(crate) fn name(&self, worker: WorkerId) -> String {
        self.workers.get(&worker).map_or_else(|| format!("{:016x}", worker.0), |known| known.name.clone())
    }
}
