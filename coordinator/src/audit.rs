//! Checks workers' results with the slow reference code, as spot checks and to settle disputes between two results.
//!
//! The reference code reads the same table prefix that the worker read, so a worker is never blamed for computing
//! correctly from someone else's wrong entry.

use std::collections::BTreeMap;
use std::ops::Range;

use mexwave_games::{Cost, Digest, Table, reference};
use mexwave_proto::{CountTask, Prefix, WorkerId};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// A result to check with the reference code. That is slow, so it runs off the scheduler's thread.
#[derive(Debug)]
pub struct Audit {
    pub(crate) table: usize,
    pub(crate) entries: Table,
    pub(crate) question: Question,
}

#[derive(Debug)]
pub(crate) enum Question {
    /// Are these entries right? If not, their author is wrong. If so, the worker that disputed them is.
    Entries { positions: Vec<u64>, author: Option<WorkerId>, challenger: Option<WorkerId> },
    /// Which of these claims about a count, or about one block of it, are right?
    Counts { task: CountTask, block: Option<usize>, claims: Vec<(WorkerId, Vec<u64>)> },
    /// Does the value at this position really need 17 bits?
    Overflow { position: u64, claimant: WorkerId },
    /// Does the table still have the digests that were recorded at these lengths?
    Memory { digests: Vec<(u64, Digest)> },
}

/// What an [`Audit`] found.
#[derive(Debug, Default)]
pub struct Verdict {
    /// Each wrong result: the worker that gave it, if known, and a description for the log.
    pub(crate) faults: Vec<(Option<WorkerId>, String)>,
    /// A prefix whose last entry is wrong.
    pub(crate) wrong_entry: Option<Prefix>,
    /// A prefix whose next entry does not fit in 16 bits.
    pub(crate) overflow: Option<Prefix>,
    /// How many entries or blocks were found right.
    pub(crate) confirmed: u64,
    /// The answer to [`Question::Memory`].
    pub(crate) has_digests: Option<bool>,
}

impl Audit {
    /// Recomputes the results in question and compares them.
    pub fn run(self) -> Verdict {
        let Audit { table, entries, question } = self;
        let entry_at = |position: u64| format!("position {position} of the {}", entries.spec());
        let mut verdict = Verdict::default();
        match question {
            Question::Entries { positions, author, challenger } => {
                match positions.iter().find(|&&at| reference::entry(&entries, at) != entries.entry(at)) {
                    Some(&wrong) => {
                        verdict.faults.push((author, entry_at(wrong)));
                        verdict.wrong_entry = Prefix::of(table, &entries, wrong + 1);
                    }
                    None => {
                        verdict.faults.extend(challenger.map(|challenger| (Some(challenger), entry_at(positions[0]))));
                        verdict.confirmed = positions.len() as u64;
                    }
                }
            }
            Question::Counts { task, block, claims } => {
                let moves = block.and_then(|block| task.blocks(&entries).nth(block)).unwrap_or(entries.moves());
                let truth = reference::count_pairs(entries.values(), task.range(), moves, &task.targets);
                let what = format!("the {} count of positions {:?}", task.axis.name(), task.range());
                verdict
                    .faults
                    .extend(claims.iter().filter(|claim| claim.1 != truth).map(|claim| (Some(claim.0), what.clone())));
                verdict.confirmed = verdict.faults.is_empty().into();
            }
            Question::Overflow { position, claimant } => match reference::entry(&entries, position) {
                Some(_) => verdict.faults.push((Some(claimant), entry_at(position))),
                None => verdict.overflow = Prefix::of(table, &entries, position),
            },
            Question::Memory { digests } => verdict.has_digests = Some(entries.has_digests(&digests)),
        }
        verdict
    }
}

/// The time spent on spot checks of a worker's results, as a share of what those results cost.
const SHARE_CHECKED: f64 = 0.007;
/// A worker's first result of each kind is checked at once, but all checks together stay below this share of the job.
const LARGEST_SHARE: f64 = 0.012;
/// Added to every job's budget, so that even the smallest gets some checks. In nominal seconds.
const LEAST_BUDGET: f64 = 0.001;
/// The most entries that are spot-checked in one report.
const MOST_POSITIONS: f64 = 256.0;
/// What the reference code takes to count one pair of a position and a move, in nominal seconds.
const COUNT_PAIR: f64 = 1e-9;
const FIXED_COST: f64 = 2e-6;

/// Decides which results to spot-check.
#[derive(Debug)]
pub(crate) struct Sampler {
    random: SmallRng,
    budget: f64,
    /// The checking time earned and not yet spent, by worker and by table (`None` for counts). Results earn credit and
    /// checks spend it. A check is made whenever the credit is positive, and may overdraw it.
    credits: BTreeMap<(WorkerId, Option<usize>), f64>,
}

impl Sampler {
    pub(crate) fn new(seed: u64, job_work: f64) -> Sampler {
        let budget = LEAST_BUDGET + LARGEST_SHARE * job_work;
        Sampler { random: SmallRng::seed_from_u64(seed), budget, credits: BTreeMap::new() }
    }

    /// Credits an account for a result that cost `work`, and spends the credit on up to `most` checks that cost `price`
    /// each. Returns their number.
    fn earn_checks(&mut self, account: (WorkerId, Option<usize>), work: f64, price: f64, most: f64) -> usize {
        let credit = self.credits.entry(account).or_default();
        *credit += SHARE_CHECKED * work;
        let checks = (*credit / price).ceil().clamp(0.0, most).min((self.budget / price).floor().max(0.0));
        *credit -= checks * price;
        self.budget -= checks * price;
        checks as usize
    }

    /// Picks positions to check in a newly reported segment, in ascending order. Cold heaps are rare, so every other
    /// pick moves on to the next heap that the segment says is cold.
    pub(crate) fn positions(
        &mut self,
        author: WorkerId,
        table: usize,
        entries: &Table,
        segment: Range<u64>,
        cost: &Cost,
    ) -> Vec<u64> {
        let work = cost.work(segment.clone());
        let price = FIXED_COST + cost.reference_seconds(segment.end);
        let picks = (0..self.earn_checks((author, Some(table)), work, price, MOST_POSITIONS)).map(|pick| {
            let position = self.random.random_range(segment.clone());
            entries.cold_heaps(position..segment.end).next().filter(|_| pick % 2 == 0).unwrap_or(position)
        });
        let mut positions: Vec<u64> = picks.collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// Picks a block of moves to check in a newly reported count, if the author's credit allows.
    pub(crate) fn block(&mut self, author: WorkerId, task: &CountTask, entries: &Table, work: f64) -> Option<usize> {
        let mut blocks = task.blocks(entries);
        let count = blocks.len();
        let price = FIXED_COST + COUNT_PAIR * blocks.next()?.len() as f64 * (task.prefix.len - task.start) as f64;
        (self.earn_checks((author, None), work, price, 1.0) > 0).then(|| self.random.random_range(0..count))
    }
}
