//! The checks, in the order in which results depend on each other, so that the first fault found is the cause.

use std::ops::Range;

use mexwave_coordinator::{CountShard, FlipOutcome, Outcome, Refutation};
use mexwave_games::{
    Axis, Board, Contradiction, Cost, Factors, Job, Kernel, Table, TableSpec, count_checked_pairs, first_wrong_entry,
    reference,
};
use serde::Serialize;

use super::pool::Pool;

/// The nominal seconds in one piece of a table. Longer pieces start up less often, and share out less evenly.
const PIECE: f64 = 0.1;

/// A stored result that a second computation contradicts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// `entry`, `digest`, `factors`, `count`, `answer` or `report`.
    pub kind: &'static str,
    /// What is wrong, in words.
    pub message: String,
    /// The key of the table, or the axis of the count shard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The wrong entry, or where the wrong count shard starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<u64>,
    #[serde(skip)]
    pub(super) refutation: Option<Refutation>,
    /// Whether only the stored report is wrong, which storing a new one repairs.
    #[serde(skip)]
    pub(crate) is_of_report: bool,
}

impl Mismatch {
    /// A fault in a scan, whose heaps stand up to `position`.
    pub(crate) fn of_scan(message: String, position: u64) -> Mismatch {
        let (within, position) = (None, Some(position));
        Mismatch { kind: "entry", message, within, position, refutation: None, is_of_report: false }
    }

    fn new(kind: &'static str, message: String) -> Mismatch {
        Mismatch { kind, message, within: None, position: None, refutation: None, is_of_report: false }
    }

    pub(super) fn of_report() -> Mismatch {
        let message = "the tables and counts are right, but the stored report differed from them";
        Mismatch { is_of_report: true, ..Mismatch::new("report", message.to_owned()) }
    }

    fn of_entry(spec: &TableSpec, position: u64, is_first: bool) -> Mismatch {
        let which = if is_first { "the first" } else { "a" };
        let message = format!("{which} wrong entry in the table of {spec} is at position {position}");
        let refutation = Some(Refutation::Entry { table: spec.key(), position });
        Mismatch { within: Some(spec.key()), position: Some(position), refutation, ..Mismatch::new("entry", message) }
    }

    fn of_count(job: &Job, axis: Axis, start: u64, message: String) -> Mismatch {
        let refutation = Some(Refutation::Count { job: job.id(), axis, start });
        Mismatch {
            within: Some(axis.name().to_owned()),
            position: Some(start),
            refutation,
            ..Mismatch::new("count", message)
        }
    }
}

/// Checks a job whose complete tables come in the order of [`Job::tables`].
pub fn first_mismatch(job: &Job, outcome: &Outcome, tables: &[Table], kernel: Kernel, pool: &Pool) -> Option<Mismatch> {
    tables.iter().find_map(|table| wrong_entry(pool, kernel, table)).or_else(|| wrong_digest(outcome, tables)).or_else(
        || match (job.board.as_ref()?, &outcome.flip) {
            (board, Some(flip)) => {
                wrong_count(pool, kernel, job, board, Axis::BOTH.map(|axis| &tables[job.table_index(axis)]), flip)
            }
            (_, None) => Some(Mismatch::new("answer", "the board's counts are missing".to_owned())),
        },
    )
}

fn wrong_entry(pool: &Pool, kernel: Kernel, table: &Table) -> Option<Mismatch> {
    let (spec, len) = (table.spec(), table.len());
    let cost = Cost::of_table(spec, len);
    // Very short ranges would read the whole table for a few entries.
    let shortest = spec.kind.longest_slice() / 16;
    // A sample needs enough pieces to come near its share.
    let piece = pool.sample.map_or(PIECE, |share| PIECE.min(share * cost.work(0..len) / 20.0));
    let after = |start: u64| (start < len).then(|| start..cost.end_of(start, piece).max(start + shortest).min(len));
    let pieces =
        std::iter::successors(after(0), |piece| after(piece.end)).map(|piece| (cost.work(piece.clone()), piece));
    let check = |piece: Range<u64>| first_wrong_entry(kernel, table, piece);
    let position = pool.first_fault(&spec.to_string(), pieces, check)?;
    Some(Mismatch::of_entry(spec, position, pool.sample.is_none()))
}

fn wrong_digest(outcome: &Outcome, tables: &[Table]) -> Option<Mismatch> {
    let differs = |(index, table): &(usize, &Table)| table.digest(table.len()).as_ref() != outcome.digests.get(*index);
    let (_, table) = tables.iter().enumerate().find(differs)?;
    Some(Mismatch::new("digest", format!("the job's results came from another table of {}", table.spec())))
}

fn wrong_count(
    pool: &Pool,
    kernel: Kernel,
    job: &Job,
    board: &Board,
    tables: [&Table; 2],
    flip: &FlipOutcome,
) -> Option<Mismatch> {
    let values = Axis::BOTH.map(|axis| &tables[axis as usize].values()[..=board.side(axis) as usize]);
    let factors = Factors::new(values[0], values[1]);
    if factors.board_value().0 != flip.board_value || factors.pairs() != flip.pairs {
        return Some(Mismatch::new("factors", "the board's nim-value or its factors are wrong".to_owned()));
    }
    for axis in Axis::BOTH.into_iter().filter(|_| !flip.pairs.is_empty()) {
        let (table, values, name) = (tables[axis as usize], values[axis as usize], axis.name());
        let shards: Vec<&CountShard> = flip.shards.iter().filter(|shard| shard.axis == axis).collect();
        if let Some(position) = flip.first_gap(board, axis) {
            let message = format!("the {name}'s count shards do not cover position {position} exactly once");
            return Some(Mismatch::of_count(job, axis, position, message));
        }
        let is_wrong = |shard: &CountShard| -> Result<bool, Contradiction> {
            // Cut where the run did not, so that a fault at the edge of a block falls elsewhere.
            let Range { start, end } = shard.range;
            let cut = ((start + (end - start) / 3) | 1).min(end);
            let count = |range| count_checked_pairs(kernel, values, range, table.moves(), factors.targets(axis));
            let (low, high) = (count(start..cut)?, count(cut..end)?);
            Ok(!low.iter().zip(high).map(|(a, b)| a + b).eq(shard.counts.iter().copied()))
        };
        let cost = Cost::of_counting(&table.spec().moves, values.len() as u64);
        let tasks = shards.iter().enumerate().map(|(index, shard)| (cost.work(shard.range.clone()), index));
        let check = |index: usize| match is_wrong(shards[index]) {
            Ok(is_wrong) => is_wrong.then_some((index, None)),
            Err(found) => Some((index, Some(found))),
        };
        if let Some((index, contradiction)) = pool.first_fault(&format!("{name} counts"), tasks, check) {
            // Only a sample can have passed over such an entry.
            if let Some(Contradiction { position, option }) = contradiction {
                let wrong = if reference::entry(table, option) == table.entry(option) { position } else { option };
                return Some(Mismatch::of_entry(table.spec(), wrong, false));
            }
            let CountShard { range: Range { start, end }, worker, .. } = shards[index];
            let message = format!("the {name}'s count shard {start}-{} from worker {worker:?} is wrong", end - 1);
            return Some(Mismatch::of_count(job, axis, *start, message));
        }
    }
    let (right, stored) = (flip.merge().winning_moves(), flip.winning_move_count);
    (right != stored).then(|| Mismatch::new("answer", format!("the counts give {right} winning moves, not {stored}")))
}
