//! One table's wavefront: its frontier, the ranges leased ahead of it, and how long the next should be.
//!
//! While a range waits for the frontier, its worker *absorbs*: it takes in the moves that lead to entries already
//! known, and keeps their values in a *seen-set* for each position. When the frontier arrives, the worker *resolves*
//! the range, that is, computes its entries in order. Only resolving is serial.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use mexwave_games::{Cost, TableSpec};
use mexwave_proto::LeaseId;

use super::Losses;
use super::worker_state::WorkerState;

/// How long a range should take. Longer ranges waste less on round trips. Shorter ones shorten the serial path, and the
/// wait for a lost one.
const USUAL_SECONDS: f64 = 0.25;
/// The longest that a range may take, for a worker with a long round trip.
const LONGEST_SECONDS: f64 = 0.5;
const SHORTEST_SECONDS: f64 = 0.002;
/// With less than this left, handing a table from thread to thread costs more than it gains.
const WORTH_SHARING_SECONDS: f64 = 0.01;
/// The memory that the seen-sets of one waiting range may take, besides its thread's part of the share below.
const SEEN_SET_BYTES: f64 = 24e6;
/// The memory that all of a worker's seen-sets may take, as a share of its replica of the table. More allows longer
/// ranges, and so fewer handovers.
const SEEN_SET_SHARE: f64 = 0.25;
/// The time that it takes to pass the frontier from one thread to the next, besides the round trip.
const HANDOVER_SECONDS: f64 = 0.0001;
/// The longest that the first range may be. Later ones may be as long as the table before them, if that is more.
const FIRST_RANGE: u64 = 1 << 12;

/// The size and speed of the pool of threads, over all workers, that could work on a table.
#[derive(Clone, Copy, Debug)]
pub(super) struct PoolStats {
    pub(super) workers: usize,
    pub(super) threads: usize,
    /// The mean rate on this table of the busy threads, or 0 if there are none. Idle workers are left out, since their
    /// rates may be long out of date.
    pub(super) rate: f64,
}

/// A leased range of a table. Its start is its key in [`Wavefront::leased`].
#[derive(Debug)]
pub(super) struct LeasedRange {
    pub(super) end: u64,
    /// The first lease on it, and a second if the first is late.
    pub(super) holders: Vec<LeaseId>,
}

/// The scheduling state of one table.
#[derive(Debug)]
pub(super) struct Wavefront {
    pub(super) spec: TableSpec,
    pub(super) len: u64,
    pub(super) cost: Cost,
    pub(super) frontier: u64,
    /// The leased ranges, by start. They do not overlap, and each ends beyond the frontier.
    pub(super) leased: BTreeMap<u64, LeasedRange>,
    pub(super) losses: Losses,
    /// Multiplies the time that a range is allowed. It doubles whenever a late range is given to a second worker, so
    /// that a slow cluster is not made slower by doing everything twice.
    pub(super) deadline_factor: f64,
}

impl Wavefront {
    pub(super) fn new(spec: TableSpec, len: u64) -> Wavefront {
        let cost = Cost::of_table(&spec, len);
        Wavefront {
            spec,
            len,
            cost,
            frontier: 0,
            leased: BTreeMap::new(),
            losses: Losses::default(),
            deadline_factor: 1.0,
        }
    }

    pub(super) fn remaining(&self) -> f64 {
        self.cost.work(self.frontier..self.len)
    }

    /// The leased range at the frontier, which all later ones wait for, with its start.
    pub(super) fn front(&self) -> Option<(u64, &LeasedRange)> {
        self.leased
            .first_key_value()
            .map(|(&start, leased_range)| (start, leased_range))
            .filter(|&(start, _)| start <= self.frontier)
    }

    pub(super) fn needs_resolver(&self, now: Duration) -> bool {
        self.frontier < self.len && self.front().is_none() && self.losses.may_retry(now)
    }

    /// Whether a worker works on this table, which has this number, and has nearly all of it.
    pub(super) fn is_caught_up(&self, table: usize, state: &WorkerState) -> bool {
        state.excluded_table != Some(table) && state.replicas[table] + self.spec.kind.longest_slice() >= self.frontier
    }

    /// The lowest positions that nobody holds.
    fn first_gap(&self) -> Range<u64> {
        let mut start = self.frontier;
        for (&next, leased_range) in &self.leased {
            if next > start {
                return start..next;
            }
            start = leased_range.end;
        }
        start..self.len
    }

    /// The next range for a worker with this rate.
    pub(super) fn next_range(&self, state: &WorkerState, rate: f64, pool: PoolStats) -> Range<u64> {
        let Range { start, end } = self.first_gap();
        let round_trip = state.round_trip.as_secs_f64();
        let longest = (50.0 * round_trip).clamp(USUAL_SECONDS, LONGEST_SECONDS);
        // Ranges shrink toward the end, so that all threads finish together. The wait for the last range is about its
        // length, so they stop shrinking where that equals the time in all the handovers that are left.
        let left = self.remaining() / rate;
        let fair = if pool.threads == 1 { longest } else { left / (16 * pool.threads) as f64 };
        let seconds = fair
            .max((left * (round_trip + HANDOVER_SECONDS)).sqrt())
            .max(SHORTEST_SECONDS)
            .max(20.0 * round_trip)
            .min(longest);
        let mut most = self.spec.kind.longest_slice().min(start.max(FIRST_RANGE));
        let each = self.cost.waiting_bytes(start);
        if pool.threads > 1 && each > 0.0 {
            let budget = SEEN_SET_BYTES + SEEN_SET_SHARE * 2.0 * start as f64 / state.threads as f64;
            // A slow worker gets less, or the frontier would reach its range before it had absorbed it.
            most = most.min((budget / each * (rate / pool.rate).clamp(0.1, 1.0)) as u64);
        }
        let work = seconds * rate / f64::from(1 << self.losses.count);
        start..self.cost.end_of(start, work).min(start + most).min(end)
    }

    /// A range to absorb while the frontier approaches, or `None` if one more range would not speed the table up.
    pub(super) fn range_ahead(&self, state: &WorkerState, rate: f64, pool: PoolStats) -> Option<Range<u64>> {
        if self.front().is_none() || self.remaining() / rate < WORTH_SHARING_SECONDS {
            return None;
        }
        let range = Some(self.next_range(state, rate, pool)).filter(|range| !range.is_empty())?;
        let serial_share = self.cost.serial_share(range.clone());
        let seconds = self.cost.work(range.clone()) / rate;
        // The rate is mostly that of absorbing, and resolving is faster. A range too many costs less than an idle thread.
        let serial_seconds = 0.5 * serial_share * seconds + state.round_trip.as_secs_f64();
        (serial_share < 0.7 && self.leased.len() as f64 <= 1.5 * seconds / serial_seconds).then_some(range)
    }
}
