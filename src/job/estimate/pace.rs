//! How fast this machine is, from a moment of real work. [`Cost`] carries that over to the size of the job.

use std::hint::black_box;
use std::ops::Range;

use mexwave_games::{Axis, Board, Cost, Error, Kernel, RangeSolver, Slice, Table, TableSpec};

use super::stopwatch::{least_of_three, median, timed};
use super::strips::Strip;

/// A table is sampled until this many seconds are spent. More would reach sizes that are more like the job's.
const SAMPLING: f64 = 0.12;
/// The nominal seconds in one range of the sample: long enough to time, and short enough to have many.
const STEP: f64 = 0.004;
/// A run reads and encodes each entry again for its digest, for the disk, for the last check and for the report.
const PASSES_AFTER_SOLVING: usize = 4;

/// The seconds that one thread of this machine takes for a nominal second of each kind of work on one table.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub resolving: f64,
    pub absorbing: f64,
    pub counting: f64,
}

impl Pace {
    /// Solves the start of a table of `len` entries, which may be the `side` of a board. Medians keep a busy moment from spoiling the result.
    pub fn measure(kernel: Kernel, spec: &TableSpec, len: u64, side: Option<(&Board, Axis)>) -> Result<Pace, Error> {
        let cost = Cost::of_table(spec, len);
        let table = Table::new(spec.clone(), cost.end_of(0, 10.0 * SAMPLING))?;
        let next =
            |start: u64| start..cost.end_of(start, STEP).min(start + spec.kind.longest_slice()).min(table.capacity());
        let mut spent = 0.0;
        let mut samples = Vec::new();
        while table.len() < table.capacity() && spent < SAMPLING {
            let range = next(table.len());
            let (appended, seconds) = timed(|| solve_and_hand_over(kernel, &table, range.clone()));
            appended?;
            spent += seconds;
            samples.push((seconds, cost.work(range.clone())));
            if table.len() != range.end {
                return Err(Error::ValueOverflow { position: table.len() });
            }
        }
        let mut resolving = median(samples[samples.len() / 2..].iter().map(|(seconds, work)| seconds / work).collect());
        if !spec.kind.holds_values() {
            // A few ranges list the sieve's moves, for many to come. The median leaves that out, and the mean overrates it.
            let mean = samples.iter().map(|sample| sample.0).sum::<f64>() / cost.work(0..table.len());
            resolving = (resolving * mean).sqrt();
        }

        let ahead = next(table.len() + 1);
        let absorb = || timed(|| RangeSolver::new(kernel, &table, ahead.clone()).absorb(&|| false)).1;
        let absorbing = if ahead.is_empty() { 0.0 } else { least_of_three(absorb) / cost.work(ahead.clone()) };

        let pace = Pace { resolving, absorbing: absorbing.max(resolving), counting: 0.0 };

        let Some((board, axis)) = side else { return Ok(pace) };
        let strip = Strip::new(board, axis);
        let absorbing = strip.absorbing_growth(&table) * pace.absorbing;
        Ok(Pace { resolving, absorbing, counting: strip.counting(kernel, &table) })
    }
}

/// Solves a range, and does to its entries what a run does. With few moves, that takes longer than solving.
fn solve_and_hand_over(kernel: Kernel, table: &Table, range: Range<u64>) -> Result<(), Error> {
    let solved = RangeSolver::new(kernel, table, range.clone()).resolve();
    table.append(&Slice::decode(table.kind(), solved.range(), &solved.encode())?)?;
    for _ in 0..PASSES_AFTER_SOLVING {
        black_box(table.slice(range.clone()).encode());
    }
    Ok(())
}
