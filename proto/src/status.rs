//! A snapshot of a run, for people and scripts. It travels and is stored as JSON, so keys can be added.

use serde::{Deserialize, Serialize};

/// Where a run stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// A coordinator is at work, or is waiting for workers.
    Running,
    /// It was interrupted, and can be resumed.
    #[default]
    Stopped,
    /// It ended with an error.
    Failed,
    /// The answer is known.
    Finished,
}

/// One job at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    /// The options that name the job.
    pub job: String,
    /// Where it stands.
    pub state: State,
    /// The share of the job's work that is safely on disk.
    pub progress: f64,
    /// The share of the job's work that is done.
    pub computed: f64,
    /// The time spent so far, over all resumptions.
    pub seconds: f64,
    /// The time left at the mean rate of the present workers, once that is known.
    pub eta_seconds: Option<f64>,
    /// Whether there is work and nobody to do it: no worker is connected, or all are silent.
    pub waiting_for_workers: bool,
    /// Whether it is running, and no shard has come any further for 20 s.
    pub stalled: bool,
    /// While it runs, the time since a shard last came further, or else since the coordinator started.
    pub last_progress_seconds: Option<f64>,
    /// While it runs, the age of the newest checkpoint on disk.
    pub checkpoint_age_seconds: Option<f64>,
    /// How long that checkpoint took to write.
    pub checkpoint_duration_seconds: Option<f64>,
    /// Its dates and effort, unless it was begun by release 0.1.0.
    #[serde(flatten)]
    pub timeline: Option<Timeline>,
    /// Why it failed.
    pub failure: Option<String>,
    /// The tables, then counting and checking.
    pub phases: Vec<Phase>,
    /// In a status that was stored between checkpoints, the phases as of the last checkpoint.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub saved_phases: Vec<Phase>,
    /// Everyone who has taken part.
    pub workers: Vec<WorkerStatus>,
}

/// When a job was computed, and with how much effort. Times are in RFC 3339.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// When it was first launched.
    pub started: String,
    /// When it finished.
    pub finished: Option<String>,
    /// How often it was resumed before it had finished.
    pub restarts: u64,
    /// The processor time that all workers spent computing.
    pub processor_seconds: f64,
    /// How often a worker could not do a shard, as when its kernel crashed. Each such shard was given out again.
    #[serde(default)]
    pub failed_shards: u64,
}

/// One part of a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Phase {
    /// The name shown to the user.
    pub name: String,
    /// The share of its work that is done.
    pub progress: f64,
    /// For a table, how many entries are finished.
    pub frontier: Option<u64>,
    /// For a table, how many entries the job needs.
    pub entries: Option<u64>,
}

/// One worker's part in a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkerStatus {
    /// The name shown in logs and reports.
    pub name: String,
    /// The kernel that it uses.
    pub kernel: String,
    /// How many tasks it works on at once.
    pub threads: u32,
    /// Whether it has a session now.
    pub connected: bool,
    /// Whether its last session broke off, since the coordinator started, without its taking leave.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lost: bool,
    /// Whether it was caught with a wrong result.
    pub banned: bool,
    /// Its speed while at work, all threads together, in nominal cores: see [`mexwave_games::Cost`].
    pub rate: f64,
    /// Its share of the work that this job has done.
    pub share: f64,
    /// How many table shards it computed.
    pub table_shards: u64,
    /// How many count shards it computed.
    pub count_shards: u64,
    /// How many shards of either kind it confirmed.
    pub check_shards: u64,
    /// The time since it was last heard from, if that was since the coordinator started.
    pub last_contact_seconds: Option<f64>,
}

/// What a worker is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkerState {
    /// It is connected, and answers.
    Working,
    /// It is connected, but frozen or cut off.
    Silent,
    /// Its session broke off.
    Lost,
    /// It left, or has not joined since the coordinator started.
    Gone,
    /// It was caught with a wrong result.
    Banned,
}

impl WorkerState {
    /// Every state.
    pub const ALL: [WorkerState; 5] =
        [WorkerState::Working, WorkerState::Silent, WorkerState::Lost, WorkerState::Gone, WorkerState::Banned];

    /// The state in one word.
    pub fn name(self) -> &'static str {
        match self {
            WorkerState::Working => "working",
            WorkerState::Silent => "silent",
            WorkerState::Lost => "lost",
            WorkerState::Gone => "gone",
            WorkerState::Banned => "banned",
        }
    }
}

impl WorkerStatus {
    /// What it is doing.
    pub fn state(&self) -> WorkerState {
        if self.banned {
            WorkerState::Banned
        } else if self.is_silent() {
            WorkerState::Silent
        } else if self.connected {
            WorkerState::Working
        } else if self.lost {
            WorkerState::Lost
        } else {
            WorkerState::Gone
        }
    }

    /// Whether it is connected, but has missed so many heartbeats that it must be frozen or cut off.
    pub fn is_silent(&self) -> bool {
        self.connected && self.last_contact_seconds.is_some_and(|seconds| seconds > 3.0)
    }
}
