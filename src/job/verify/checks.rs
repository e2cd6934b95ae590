//! The checks, in the order in which results depend on each other, so that the first fault found is the cause.

use std::ops::Range;

use mexwave_coordinator::{CountShard, FlipOutcome, Outcome, Refutation};
use mexwave_games::{
    Axis, Board, Contradiction, Cost, Factors, Job, Kernel, Table, TableSpec, count_checked_pairs, first_wrong_entry,
    reference,
};

use super::sampler::{Sampler, Task};
use crate::{Mismatch, MismatchKind, Result};

/// The nominal seconds in one piece of a table. Longer pieces start up less often, and share out less evenly.
const PIECE: f64 = 0.1;

/// A finished job, and the means to check it.
pub(super) struct Checks<'a> {
    pub job: &'a Job,
    pub outcome: &'a Outcome,
    /// Complete, and in the order of [`Job::tables`].
    pub tables: &'a [Table],
    pub kernel: Kernel,
    pub sampler: &'a Sampler<'a>,
}

impl Checks<'_> {
    pub fn first_mismatch(&self) -> Result<Option<Mismatch>> {
        for table in self.tables {
            if let Some(mismatch) = self.wrong_entry(table)? {
                return Ok(Some(mismatch));
            }
        }
        if let Some(mismatch) = self.wrong_digest() {
            return Ok(Some(mismatch));
        }
        match (&self.job.board, &self.outcome.flip) {
            (None, _) => Ok(None),
            (Some(_), None) => Ok(Some(Mismatch::new(MismatchKind::Answer, "the board's counts are missing"))),
            (Some(board), Some(flip)) => self.wrong_answer(board, flip),
        }
    }

    fn wrong_entry(&self, table: &Table) -> Result<Option<Mismatch>> {
        let spec = table.spec();
        let len = table.len();
        let cost = Cost::of_table(spec, len);
        // Very short ranges would read the whole table for a few entries.
        let shortest = spec.kind.longest_slice() / 16;
        // A sample needs enough pieces to come near its share.
        let seconds = self.sampler.sample.map_or(PIECE, |share| PIECE.min(share * cost.work(0..len) / 20.0));
        let mut pieces = Vec::new();
        let mut start = 0;
        while start < len {
            let end = cost.end_of(start, seconds).max(start + shortest).min(len);
            pieces.push(Task { work: cost.work(start..end), what: start..end });
            start = end;
        }
        let kernel = self.kernel;
        let found =
            self.sampler.first_fault(&spec.to_string(), pieces, |piece| first_wrong_entry(kernel, table, piece))?;
        Ok(found.map(|position| wrong_entry_at(spec, position, self.sampler.sample.is_none())))
    }

    fn wrong_digest(&self) -> Option<Mismatch> {
        for (index, table) in self.tables.iter().enumerate() {
            if table.digest(table.len()).as_ref() != self.outcome.digests.get(index) {
                let message = format!("the job's results came from another table of {}", table.spec());
                return Some(Mismatch::new(MismatchKind::Digest, message));
            }
        }
        None
    }

    /// The strip values of one side of the board.
    fn strip(&self, board: &Board, axis: Axis) -> &[u16] {
        &self.tables[self.job.table_index(axis)].values()[..=board.side(axis) as usize]
    }

    fn wrong_answer(&self, board: &Board, flip: &FlipOutcome) -> Result<Option<Mismatch>> {
        let factors = Factors::new(self.strip(board, Axis::Width), self.strip(board, Axis::Height));
        if factors.board_value().0 != flip.board_value || factors.pairs() != flip.pairs {
            return Ok(Some(Mismatch::new(MismatchKind::Factors, "the board's nim-value or its factors are wrong")));
        }
        // A lost board has no factors, so nothing was counted.
        if !flip.pairs.is_empty() {
            for axis in Axis::BOTH {
                if let Some(mismatch) = self.wrong_count(board, axis, flip, &factors)? {
                    return Ok(Some(mismatch));
                }
            }
        }
        let right = flip.merge().winning_moves();
        let stored = flip.winning_move_count;
        let message = format!("the counts give {right} winning moves, not {stored}");
        Ok((right != stored).then(|| Mismatch::new(MismatchKind::Answer, message)))
    }

    fn wrong_count(
        &self,
        board: &Board,
        axis: Axis,
        flip: &FlipOutcome,
        factors: &Factors,
    ) -> Result<Option<Mismatch>> {
        let job = self.job;
        let name = axis.name();
        if let Some(position) = flip.first_gap(board, axis) {
            let message = format!("the {name}'s count shards do not cover position {position} exactly once");
            return Ok(Some(wrong_count_at(job, axis, position, message)));
        }
        let kernel = self.kernel;
        let table = &self.tables[job.table_index(axis)];
        let values = self.strip(board, axis);
        let recount = |shard: &CountShard| -> Result<Vec<u64>, Contradiction> {
            // Cut where the run did not, so that a fault at the edge of a block falls elsewhere.
            let Range { start, end } = shard.range;
            let cut = ((start + (end - start) / 3) | 1).min(end);
            let count = |range| count_checked_pairs(kernel, values, range, table.moves(), factors.targets(axis));
            let low = count(start..cut)?;
            let high = count(cut..end)?;
            Ok(low.iter().zip(high).map(|(low, high)| low + high).collect())
        };
        let check = |shard: &CountShard| match recount(shard) {
            Ok(counts) if counts == shard.counts => None,
            Ok(_) => {
                let CountShard { range: Range { start, end }, worker, .. } = shard;
                let message = format!("the {name}'s count shard {start}-{} from worker {worker:?} is wrong", end - 1);
                Some(wrong_count_at(job, axis, *start, message))
            }
            // Only a sample can have passed over such an entry.
            Err(Contradiction { position, option }) => {
                let wrong = if reference::entry(table, option) == table.entry(option) { position } else { option };
                Some(wrong_entry_at(table.spec(), wrong, false))
            }
        };
        let cost = Cost::of_counting(&table.spec().moves, values.len() as u64);
        let shards = flip.shards.iter().filter(|shard| shard.axis == axis);
        let tasks = shards.map(|shard| Task { work: cost.work(shard.range.clone()), what: shard }).collect();
        self.sampler.first_fault(&format!("{name} counts"), tasks, check)
    }
}

fn wrong_entry_at(spec: &TableSpec, position: u64, is_first: bool) -> Mismatch {
    let which = if is_first { "the first" } else { "a" };
    let message = format!("{which} wrong entry in the table of {spec} is at position {position}");
    Mismatch {
        within: Some(spec.key()),
        position: Some(position),
        refutation: Some(Refutation::Entry { table: spec.key(), position }),
        ..Mismatch::new(MismatchKind::Entry, message)
    }
}

fn wrong_count_at(job: &Job, axis: Axis, start: u64, message: String) -> Mismatch {
    Mismatch {
        within: Some(axis.name().to_owned()),
        position: Some(start),
        refutation: Some(Refutation::Count { job: job.id(), axis, start }),
        ..Mismatch::new(MismatchKind::Count, message)
    }
}
