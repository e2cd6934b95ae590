//! Accepting the counts that workers report, and what counting finds wrong in a table.

use mexwave_games::{Contradiction, Inspection, Sealed, Subtotals, least_counts};
use mexwave_proto::CountTask;

use super::audit::Question;
use super::chores::ChoreKey;
use super::reports::{MOST_OPEN_AUDITS, Refusal};
use super::{Coordinator, Ending};
use crate::ledger::{Blame, Counted, Provenance, Reporter};

impl Coordinator {
    /// Sums each target's subtotals over all blocks. Returns `None` if the task is not a currently planned shard.
    pub(super) fn add_up(&self, task: &CountTask, subtotals: &Subtotals) -> Result<Option<Subtotals>, Refusal> {
        if self.tally.as_ref().and_then(|tally| tally.find(task)).is_none() {
            return Ok(None);
        }
        let blocks = task.blocks(&self.tables[task.prefix.table]);
        let targets = task.targets.len();
        if subtotals.counts.len() != blocks.len() * targets {
            return Err("it has the wrong number of subtotals");
        }
        let mut counts = vec![0; targets];
        for (moves, subtotals) in blocks.zip(subtotals.counts.chunks(targets)) {
            let pairs = moves.len() as u128 * u128::from(task.prefix.len - task.start);
            if subtotals.iter().map(|&count| u128::from(count)).sum::<u128>() > pairs {
                return Err("it counts more pairs than there are");
            }
            for (count, subtotal) in counts.iter_mut().zip(subtotals) {
                *count += subtotal;
            }
        }
        let totals = Subtotals { counts, checksum: subtotals.checksum };
        if totals.inspect(&mut Inspection::default()).is_err() {
            return Err("its counts do not have their checksum");
        }
        Ok(Some(totals))
    }

    /// `totals` are the `subtotals`, added up.
    pub(super) fn take_counts(
        &mut self,
        reporter: Reporter,
        reported: &CountTask,
        totals: Subtotals,
        subtotals: &[u64],
    ) {
        let Some(tally) = &self.tally else { return };
        let Some((shard, earlier)) = tally.find(reported) else { return };
        let task = CountTask::clone(&shard.task);
        let work = shard.work;
        let is_second_opinion = reported.recheck_of.is_some();
        match earlier {
            Some(earlier) if earlier.counts != totals.counts => {
                let first_claim = (tally.blame(earlier), Subtotals::new(earlier.counts.clone()));
                if let Err(fault) = earlier.inspect(Subtotals::PART, &mut Inspection::default()) {
                    return self.end(Ending::Failed(fault.into()));
                }
                self.remove_chore(ChoreKey::Count(task.axis, task.start));
                let claims = vec![first_claim, (Blame::IfIntact(reporter), totals)];
                self.audit(task.prefix.table, Question::Counts { task, block: None, claims });
            }
            Some(earlier) if is_second_opinion && earlier.origin.checker.is_none() => {
                self.confirm_count(reporter, &task, work);
            }
            // A recount is never accepted as the first result, or a duplicate of its report could confirm it.
            None if !is_second_opinion => {
                self.spot_check_count(reporter, &task, work, &totals, subtotals);
                self.record_count(reporter, task, work, totals);
            }
            _ => {}
        }
    }

    fn spot_check_count(
        &mut self,
        reporter: Reporter,
        task: &CountTask,
        work: f64,
        totals: &Subtotals,
        subtotals: &[u64],
    ) {
        let table = task.prefix.table;
        let question = |block, claim| Question::Counts {
            task: task.clone(),
            block,
            claims: vec![(Blame::IfIntact(reporter), claim)],
        };
        let least = least_counts(self.tables[table].values(), task.range(), &task.targets);
        if totals.counts.iter().zip(least).any(|(&count, least)| count < least) {
            self.audit(table, question(None, totals.clone()));
        } else if self.open_audits < MOST_OPEN_AUDITS
            && let Some(block) = self.sampler.block(reporter.worker, task, &self.tables[table], work)
        {
            let claim = subtotals[block * task.targets.len()..][..task.targets.len()].to_vec();
            self.audit(table, question(Some(block), Subtotals::new(claim)));
        }
    }

    fn record_count(&mut self, reporter: Reporter, task: CountTask, work: f64, totals: Subtotals) {
        let contribution = self.roster.of(reporter.worker);
        contribution.count_shards += 1;
        contribution.work += work;
        let origin = Provenance { author: Some(reporter.worker), kernel: contribution.kernel.clone(), checker: None };
        let worker_name = contribution.name.clone();
        let counted = Sealed::new(Counted { task: task.clone(), counts: totals.counts, origin, worker_name });
        // The seal takes over from the checksum that came with the counts.
        if Subtotals::checksum_of(&counted.counts) != totals.checksum {
            return self.end(Ending::Failed(mexwave_games::Error::MemoryFault { part: Subtotals::PART }.into()));
        }
        self.plan_count(task, work, Some(&counted.origin));
        if let Some(tally) = &mut self.tally {
            tally.record(counted, reporter);
        }
    }

    fn confirm_count(&mut self, checker: Reporter, task: &CountTask, work: f64) {
        self.credit_check(checker.worker, work);
        self.remove_chore(ChoreKey::Count(task.axis, task.start));
        let Some(tally) = &mut self.tally else { return };
        let confirmed = tally.confirm(task, checker.worker).cloned();
        // One that is in doubt is logged when it is vouched for.
        if !tally.is_in_doubt(task) {
            self.unsaved.counts.extend(confirmed);
        }
    }

    /// Has the reference code decide which of two equal entries is wrong. The earlier one goes first, since the later
    /// one differs from the reference's in either case.
    pub(super) fn take_contradiction(&mut self, reporter: Reporter, task: &CountTask, found: Contradiction) {
        if self.chores.asking_for(task).is_some() {
            self.remove_chore(ChoreKey::Count(task.axis, task.start));
        }
        self.dispute(task.prefix.table, &[found.option, found.position], Some(reporter));
    }
}
