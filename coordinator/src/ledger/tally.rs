//! The count shards of a board, and their merge.

use std::collections::BTreeMap;
use std::ops::Range;

use mexwave_games::{Axis, Board, Cost, Error, Factors, Inspection, Job, Sealed, Subtotals, Table};
use mexwave_proto::{CountTask, Prefix, WorkerId};
use serde::{Deserialize, Serialize};

use super::outcome::{CountShard, FlipOutcome};
use super::{Banned, Blame, Provenance, Reporter};

/// Enough shards for a few workers to finish together, where the limits below allow.
const WANTED_SHARDS: f64 = 32.0;
/// The least and the most work in a shard, in nominal seconds. A shorter shard is mostly overhead, and a longer one
/// leaves the other threads waiting at the end of the job.
const SHARD_SECONDS: (f64, f64) = (0.002, 0.25);
/// Each shard is a line of the report and keeps a count for every target, so very large jobs get longer shards instead
/// of more.
const MOST_SHARDS: f64 = 4096.0;

/// An accepted count. Its encoding with bincode is a storage format.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Counted {
    /// The original task: its `recheck_of` is always `None`.
    pub(crate) task: CountTask,
    pub(crate) counts: Vec<u64>,
    pub(crate) origin: Provenance,
    pub(crate) worker_name: String,
}

impl Counted {
    /// Whether this may be a false zero. Version 0.1.0's `avx512` kernel answers 0 without counting if every target is
    /// 2^14 or more.
    pub(crate) fn may_be_skipped(&self) -> bool {
        let is_unconfirmed_avx512 = self.origin.kernel == "avx512" && self.origin.checker.is_none();
        is_unconfirmed_avx512
            && self.task.targets.iter().all(|&target| target >= 1 << 14)
            && self.counts.iter().all(|&count| count == 0)
    }
}

/// A count shard that the job needs, with its cost in nominal seconds.
#[derive(Debug)]
pub(crate) struct PlannedShard {
    pub(crate) task: Sealed<CountTask>,
    pub(crate) work: f64,
}

/// What the merge needs of a board's [`Factors`].
#[derive(Debug, Hash)]
struct Factoring {
    board_value: u16,
    pairs: Vec<(u16, u16)>,
}

/// How much of a board's counting is done, in nominal seconds.
#[derive(Default)]
pub(crate) struct CountWork {
    pub(crate) all: f64,
    pub(crate) counted: f64,
    /// The part of `counted` that is in doubt, and so in no checkpoint.
    pub(crate) doubted: f64,
    pub(crate) confirmed: f64,
}

/// Plans a board's count shards and collects their results.
///
/// The shards exist only while both of the board's tables are complete. Results are kept after a cut, since the table
/// may grow back the same.
#[derive(Debug)]
pub(crate) struct CountLedger {
    board: Board,
    tables: [usize; 2],
    costs: [Cost; 2],
    factors: Option<Sealed<Factoring>>,
    shards: BTreeMap<(Axis, u64), PlannedShard>,
    /// By axis and start. While shards are planned, every result belongs to one of them.
    results: BTreeMap<(Axis, u64), Sealed<Counted>>,
    /// The results that are in doubt. None of them is logged.
    doubts: BTreeMap<(Axis, u64), Reporter>,
}

fn key(task: &CountTask) -> (Axis, u64) {
    (task.axis, task.start)
}

impl CountLedger {
    /// Rebuilds the results from the job's log, in which a later record replaces an earlier one of the same shard.
    /// Returns `None` if the job has no board.
    pub(crate) fn restore(job: &Job, log: Vec<Counted>) -> Option<CountLedger> {
        let board = job.board.clone()?;
        let log = log.into_iter().filter(|counted| !counted.may_be_skipped());
        Some(CountLedger {
            tables: Axis::BOTH.map(|axis| job.table_index(axis)),
            costs: Axis::BOTH.map(|axis| Cost::of_counting(&board.table(axis).moves, board.side(axis) + 1)),
            board,
            factors: None,
            shards: BTreeMap::new(),
            results: log.map(|counted| (key(&counted.task), Sealed::new(counted))).collect(),
            doubts: BTreeMap::new(),
        })
    }

    /// Lays the shards out if the tables have just become complete, and says whether it did.
    pub(crate) fn plan(&mut self, tables: &[Table]) -> bool {
        let side = |axis: Axis| tables[self.tables[axis as usize]].values().get(..=self.board.side(axis) as usize);
        let (None, Some(across), Some(up)) = (&self.factors, side(Axis::Width), side(Axis::Height)) else {
            return false;
        };
        let factors = Factors::new(across, up);
        self.results.retain(|_, counted| {
            let Counted { task, counts, .. } = &**counted;
            let fits = task.prefix.table == self.tables[task.axis as usize]
                && task.prefix.len <= self.board.side(task.axis) + 1;
            let same_targets =
                task.targets == factors.targets(task.axis).values() && counts.len() == task.targets.len();
            fits && same_targets && !task.range().is_empty() && task.prefix.is_in(tables)
        });
        // A lost board has no factors, and nothing to count.
        let axes = if factors.pairs().is_empty() { &[] } else { &Axis::BOTH[..] };
        for &axis in axes {
            let table = self.tables[axis as usize];
            for range in self.ranges(axis) {
                let Some(prefix) = Prefix::of(table, &tables[table], range.end) else { continue };
                let targets = factors.targets(axis).values().to_vec();
                let task = CountTask { axis, start: range.start, prefix, targets, recheck_of: None };
                let work = self.costs[axis as usize].work(range);
                self.shards.insert(key(&task), PlannedShard { task: Sealed::new(task), work });
            }
        }
        self.results.retain(|key, counted| self.shards.get(key).is_some_and(|shard| *shard.task == counted.task));
        self.doubts.retain(|key, _| self.results.contains_key(key));
        let factoring = Factoring { board_value: factors.board_value().0, pairs: factors.pairs().to_vec() };
        self.factors = Some(Sealed::new(factoring));
        true
    }

    /// Splits one side of the board into shards: ranges that already have results are kept, and the rest follow a fixed
    /// grid. A restarted coordinator thus plans the same shards, and its workers' half-done counts still fit.
    fn ranges(&self, axis: Axis) -> Vec<Range<u64>> {
        let cost = &self.costs[axis as usize];
        let len = self.board.side(axis) + 1;
        let total = cost.work(0..len);
        let work = (total / WANTED_SHARDS).clamp(SHARD_SECONDS.0, SHARD_SECONDS.1).max(total / MOST_SHARDS);
        let mut ranges = Vec::new();
        let mut start = 0;
        let mut line = 0;
        while start < len {
            while line <= start {
                line = cost.end_of(line, work);
            }
            let end = match self.results.range((axis, start)..(axis, line)).next() {
                Some((_, counted)) if counted.task.start == start => counted.task.prefix.len,
                Some((_, counted)) => counted.task.start,
                None => line,
            };
            ranges.push(start..end);
            start = end;
        }
        ranges
    }

    /// Forgets the shards if a table was cut back to less than the board needs.
    pub(crate) fn fit(&mut self, tables: &[Table]) {
        if Axis::BOTH.iter().any(|&axis| tables[self.tables[axis as usize]].len() <= self.board.side(axis)) {
            self.factors = None;
            self.shards.clear();
        }
    }

    /// Drops the result of one shard.
    pub(crate) fn forget(&mut self, axis: Axis, start: u64) {
        self.results.remove(&(axis, start));
        self.doubts.remove(&(axis, start));
    }

    /// Drops the results that have a banned author and no valid confirmation, and says whether there were any.
    pub(crate) fn purge(&mut self, banned: &Banned) -> bool {
        let before = self.results.len();
        self.results
            .retain(|_, counted| banned.is_empty() || counted.change(|counted| counted.origin.survives(banned)));
        self.doubts.retain(|key, _| self.results.contains_key(key));
        self.results.len() < before
    }

    pub(crate) fn shards(&self) -> impl Iterator<Item = (&PlannedShard, Option<&Sealed<Counted>>)> {
        self.shards.iter().map(|(key, shard)| (shard, self.results.get(key)))
    }

    /// The planned shard that a count or a recount is about, with its result if it has one.
    pub(crate) fn find(&self, task: &CountTask) -> Option<(&PlannedShard, Option<&Sealed<Counted>>)> {
        let same = |shard: &&PlannedShard| shard.task.prefix == task.prefix && shard.task.targets == task.targets;
        Some((self.shards.get(&key(task)).filter(same)?, self.results.get(&key(task))))
    }

    /// Records the first result of a shard, which is in doubt.
    pub(crate) fn record(&mut self, counted: Sealed<Counted>, reporter: Reporter) {
        self.doubts.insert(key(&counted.task), reporter);
        self.results.insert(key(&counted.task), counted);
    }

    /// Records that a worker has confirmed a shard's result, and returns that.
    pub(crate) fn confirm(&mut self, task: &CountTask, checker: WorkerId) -> Option<&Sealed<Counted>> {
        let counted = self.results.get_mut(&key(task))?;
        counted.change(|counted| counted.origin.checker = Some(checker));
        Some(counted)
    }

    /// The shards whose results are in doubt, by axis and start.
    pub(crate) fn doubts(&self) -> impl Iterator<Item = ((Axis, u64), Reporter)> {
        self.doubts.iter().map(|(&key, &reporter)| (key, reporter))
    }

    pub(crate) fn is_in_doubt(&self, task: &CountTask) -> bool {
        self.doubts.contains_key(&key(task))
    }

    /// Takes a shard's result out of doubt, and returns it.
    pub(crate) fn vouch(&mut self, axis: Axis, start: u64) -> Option<&Sealed<Counted>> {
        self.doubts.remove(&(axis, start));
        self.results.get(&(axis, start))
    }

    /// The shard that is planned at this place.
    pub(crate) fn shard(&self, axis: Axis, start: u64) -> Option<&PlannedShard> {
        self.shards.get(&(axis, start))
    }

    /// Who answers for a result.
    pub(crate) fn blame(&self, counted: &Counted) -> Blame {
        let doubt = self.doubts.get(&key(&counted.task));
        doubt.map_or(Blame::of_author(counted.origin.author), |&reporter| Blame::IfIntact(reporter))
    }

    /// Fails if a bit has flipped in the factors, the shards or their results.
    pub(crate) fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.factors.iter().try_for_each(|factors| factors.inspect("factors of a board", inspection))?;
        self.shards.values().try_for_each(|shard| shard.task.inspect("targets of a shard", inspection))?;
        self.results.values().try_for_each(|counted| counted.inspect(Subtotals::PART, inspection))
    }

    pub(crate) fn work(&self) -> CountWork {
        let mut work = CountWork::default();
        if self.factors.is_none() {
            work.all = self.costs.iter().map(|cost| cost.work(0..u64::MAX)).sum();
        }
        for (shard, result) in self.shards() {
            work.all += shard.work;
            let Some(result) = result else { continue };
            work.counted += shard.work;
            if self.is_in_doubt(&shard.task) {
                work.doubted += shard.work;
            } else if result.origin.checker.is_some() {
                work.confirmed += shard.work;
            }
        }
        work
    }

    /// The answer, once every shard has its result.
    pub(crate) fn merge(&self) -> Option<FlipOutcome> {
        if self.results.len() != self.shards.len() {
            return None;
        }
        let factors = self.factors.as_ref()?;
        let shards = self.results.values().map(|counted| CountShard {
            axis: counted.task.axis,
            range: counted.task.range(),
            worker: counted.worker_name.clone(),
            counts: counted.counts.clone(),
        });
        let board_value = factors.board_value;
        let pairs = factors.pairs.clone();
        let outcome = FlipOutcome { winning_move_count: 0, board_value, pairs, shards: shards.collect() };
        Some(FlipOutcome { winning_move_count: outcome.merge().winning_moves(), ..outcome })
    }
}
