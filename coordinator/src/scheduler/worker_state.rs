//! What the scheduler knows of one worker.

use std::collections::BTreeSet;
use std::time::Duration;

use mexwave_proto::LeaseId;

/// A worker that sends nothing for this long loses its leases. Heartbeats come several times as often.
const SILENCE: Duration = Duration::from_millis(1500);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// How long a worker that held others up is passed over for new leases. It doubles with each suspension in a row.
const FIRST_SUSPENSION: Duration = Duration::from_secs(2);

/// Nominal work done per second of a thread's time, with recent shards counting most.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rate {
    work: f64,
    seconds: f64,
}

impl Rate {
    /// The rate assumed for a new worker. It is low, to keep its first shard short, and has little weight in the
    /// running average.
    const GUESS: Rate = Rate { work: 0.0003, seconds: 0.001 };

    pub(super) fn get(self) -> f64 {
        (self.work / self.seconds).clamp(1e-6, 1e3)
    }

    pub(super) fn learn(&mut self, work: f64, busy: Duration) {
        *self = Rate { work: 0.6 * self.work + work, seconds: 0.6 * self.seconds + busy.as_secs_f64().max(1e-6) };
    }
}

#[derive(Debug)]
pub(super) struct WorkerState {
    pub(super) threads: usize,
    pub(super) leases: BTreeSet<LeaseId>,
    /// For each table, how much of it the worker has, or will have before it reads its next lease.
    pub(super) replicas: Vec<u64>,
    /// The table of the axis that it does not work on, if the axes are shared out.
    pub(super) excluded_table: Option<usize>,
    /// One for each table, since the cost model can be far off for unusual moves, and a last one for chores.
    pub(super) rates: Vec<Rate>,
    pub(super) overall_rate: Rate,
    pub(super) round_trip: Duration,
    pub(super) silent: bool,
    heard: Duration,
    /// How long it may be silent. This doubles each time that it turns out to have been slow, not gone.
    allowed_silence: Duration,
    suspended_until: Duration,
    /// How often it has been suspended since it last finished a shard.
    suspensions: u32,
}

impl WorkerState {
    pub(super) fn new(now: Duration, threads: usize, tables: usize) -> WorkerState {
        WorkerState {
            threads,
            leases: BTreeSet::new(),
            replicas: vec![0; tables],
            excluded_table: None,
            rates: vec![Rate::GUESS; tables + 1],
            overall_rate: Rate::GUESS,
            round_trip: Duration::ZERO,
            silent: false,
            heard: now,
            allowed_silence: SILENCE,
            suspended_until: Duration::ZERO,
            suspensions: 0,
        }
    }

    pub(super) fn hear(&mut self, now: Duration) {
        if std::mem::take(&mut self.silent) {
            self.allowed_silence = (2 * self.allowed_silence).min(LONGEST_SILENCE);
        }
        self.heard = now;
    }

    pub(super) fn is_overdue(&self, now: Duration) -> bool {
        now > self.heard + self.allowed_silence + 2 * self.round_trip
    }

    pub(super) fn suspend(&mut self, now: Duration) {
        self.suspended_until = now + FIRST_SUSPENSION * (1 << self.suspensions.min(5));
        self.suspensions += 1;
    }

    pub(super) fn is_available(&self, now: Duration) -> bool {
        !self.silent && now >= self.suspended_until
    }

    /// Records a finished shard. `rate` is an index into `rates`.
    pub(super) fn record_result(&mut self, rate: usize, work: f64, busy: Duration) {
        self.rates[rate].learn(work, busy);
        self.overall_rate.learn(work, busy);
        self.suspensions = 0;
        self.allowed_silence = self.allowed_silence.mul_f64(0.9).max(SILENCE);
    }

    pub(super) fn has_free_thread(&self) -> bool {
        self.leases.len() < self.threads
    }
}
