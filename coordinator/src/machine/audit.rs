//! Checks workers' results with the slow reference code, as spot checks and to settle disputes between two results.
//!
//! The reference code reads the same table prefix that the worker read, so a worker is never blamed for computing
//! correctly from someone else's wrong entry.

use std::collections::BTreeMap;
use std::ops::Range;

use mexwave_games::{Cost, Inspection, Subtotals, Table, explaining_a_crash, reference};
use mexwave_proto::{CountTask, Prefix, WorkerId};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::ledger::Blame;

/// A result to check with the reference code. That is slow, so it runs off the scheduler's thread.
#[derive(Debug)]
pub struct Audit {
    pub(crate) table: usize,
    pub(crate) entries: Table,
    pub(crate) question: Question,
}

#[derive(Debug)]
pub(crate) enum Question {
    /// Are these entries right? They ascend, and each comes with its author. If all are, whoever disputed them is wrong.
    Entries { entries: Vec<(u64, Blame)>, challenger: Option<Blame> },
    /// Which of these claims about a count, or about one block of it, are right?
    Counts { task: CountTask, block: Option<usize>, claims: Vec<(Blame, Subtotals)> },
    /// Does the value at this position really need 17 bits?
    Overflow { position: u64, claimant: Blame },
}

/// What an [`Audit`] found.
#[derive(Debug, Default)]
pub struct Verdict {
    /// Each wrong result: who answers for it, and a description for the log.
    pub(crate) faults: Vec<(Blame, String)>,
    /// A prefix whose last entry is wrong.
    pub(crate) wrong_entry: Option<Prefix>,
    /// A count about which a claim was wrong.
    pub(crate) wrong_count: Option<CountTask>,
    /// A prefix whose next entry does not fit in 16 bits.
    pub(crate) overflow: Option<Prefix>,
    /// How many entries or blocks were found right.
    pub(crate) confirmed: u64,
    /// A flipped bit in what the audit has read. If there is one, nothing else was found.
    pub(crate) memory_fault: Option<mexwave_games::Error>,
}

impl Audit {
    /// Recomputes the results in question and compares them.
    pub fn run(mut self) -> Verdict {
        let verdict = explaining_a_crash(&mut self, |audit| audit.judge(), Audit::inspect).and_then(|verdict| {
            // The reference code reads this process's memory. A flipped bit here must not be blamed on a worker.
            if !verdict.faults.is_empty() || verdict.overflow.is_some() {
                self.inspect()?;
            }
            Ok(verdict)
        });
        verdict.unwrap_or_else(|fault| Verdict { memory_fault: Some(fault), ..Verdict::default() })
    }

    fn inspect(&self) -> Result<(), mexwave_games::Error> {
        if let Question::Counts { claims, .. } = &self.question {
            claims.iter().try_for_each(|(_, counts)| counts.inspect(&mut Inspection::default()))?;
        }
        self.entries.inspect()
    }

    fn judge(&self) -> Verdict {
        let table = &self.entries;
        let entry_at = |position: u64| format!("position {position} of the {}", table.spec());
        let mut verdict = Verdict::default();
        match &self.question {
            Question::Entries { entries, challenger } => {
                match entries.iter().find(|&&(at, _)| reference::entry(table, at) != table.entry(at)) {
                    Some(&(wrong, author)) => {
                        verdict.faults.push((author, entry_at(wrong)));
                        verdict.wrong_entry = Prefix::of(self.table, table, wrong + 1);
                    }
                    None => {
                        verdict.faults.extend(challenger.map(|challenger| (challenger, entry_at(entries[0].0))));
                        verdict.confirmed = entries.len() as u64;
                    }
                }
            }
            Question::Counts { task, block, claims } => {
                let moves = block.and_then(|block| task.blocks(table).nth(block)).unwrap_or(table.moves());
                let truth = reference::count_pairs(table.values(), task.range(), moves, &task.targets);
                let what = format!("the {} count of positions {:?}", task.axis.name(), task.range());
                for (claimant, _) in claims.iter().filter(|(_, claim)| claim.counts != truth) {
                    verdict.faults.push((*claimant, what.clone()));
                    verdict.wrong_count = Some(task.clone());
                }
                verdict.confirmed = verdict.faults.is_empty().into();
            }
            &Question::Overflow { position, claimant } => match reference::entry(table, position) {
                Some(_) => verdict.faults.push((claimant, entry_at(position))),
                None => verdict.overflow = Prefix::of(self.table, table, position),
            },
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
            // Cold heaps are few, so every other check seeks one out.
            if pick % 2 == 0 { entries.cold_heaps(position..segment.end).next().unwrap_or(position) } else { position }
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
