//! How fast this machine is, from a moment of real work. [`Cost`] carries that over to the size of the job.

use std::hint::black_box;
use std::ops::Range;
use std::time::Instant;

use mexwave_games::{Cost, Error, Kernel, RangeSolver, Slice, Table, TableSpec, Targets, count_pairs};

/// A table is sampled until this many seconds are spent. More would reach sizes that are more like the job's.
const SAMPLING: f64 = 0.12;
/// The nominal seconds in one range of the sample: long enough to time, and short enough to be rarely preempted.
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
    /// Solves the start of a table of `len` entries. Medians keep a busy moment from spoiling the result.
    pub fn measure(kernel: Kernel, spec: &TableSpec, len: u64, is_counted: bool) -> Result<Pace, Error> {
        let cost = Cost::of_table(spec, len);
        let table = Table::new(spec.clone(), cost.end_of(0, 10.0 * SAMPLING))?;
        let next =
            |start: u64| start..cost.end_of(start, STEP).min(start + spec.kind.longest_slice()).min(table.capacity());
        let (started, mut samples) = (Instant::now(), Vec::new());
        while table.len() < table.capacity() && (samples.is_empty() || started.elapsed().as_secs_f64() < SAMPLING) {
            let range = next(table.len());
            let (appended, seconds) = timed(|| solve_and_hand_over(kernel, &table, range.clone()));
            appended?;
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

        let counting = if is_counted { counting(kernel, &table, len) } else { 0.0 };
        Ok(Pace { resolving, absorbing: absorbing.max(resolving), counting })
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

/// The pace of counting, from the start of a table that will have `len` entries.
///
/// The targets are known only once the tables are, so it guesses how many there will be.
fn counting(kernel: Kernel, table: &Table, len: u64) -> f64 {
    let (moves, positions) = (&table.spec().moves, table.len() / 2..table.len());
    let pairs_in_upper_half = |len: u64| (len - len / 2) as f64 * moves.about_how_many(len * 3 / 4).max(1.0);
    let seconds_a_pair = |targets: Vec<u16>| {
        let targets = Targets::new(targets);
        let count = || black_box(count_pairs(kernel, table.values(), positions.clone(), table.moves(), &targets));
        least_of_three(|| timed(count).1) / pairs_in_upper_half(table.len())
    };
    // Values grow about as the number of moves to the power 2/3.
    let growth = (moves.about_how_many(len) / moves.about_how_many(table.len()).max(1.0)).max(1.0).powf(2.0 / 3.0);
    let bound = ((f64::from(table.largest()) * growth) as u32 + 1).next_power_of_two().min(1 << 16);
    // The nimbers below 256 form a field. If both sides of a board end on one, each of them but 0 is a target.
    let all_small = seconds_a_pair((1..bound.min(256) as u16).collect());
    let seconds = if bound <= 256 {
        all_small
    } else {
        // Otherwise two changes below the bound multiply to the board's value about once in 2^16 times.
        let usual = (1..=(bound / 256).pow(2)).map(|index| (index * 37 % bound) as u16);
        let chance_of_small = (256.0 / f64::from(bound)).powi(2);
        chance_of_small * all_small + (1.0 - chance_of_small) * seconds_a_pair(usual.collect())
    };
    seconds * pairs_in_upper_half(len) / Cost::of_counting(moves, len).work(len / 2..len)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64())
}

fn least_of_three(seconds: impl Fn() -> f64) -> f64 {
    seconds().min(seconds()).min(seconds())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(1.0)
}
