//! Tests a kernel against the reference code before it is given work. It takes a few milliseconds.
//!
//! A kernel picks among its routines by the size of the values and the number of moves or targets. Real tables would
//! have to be long to reach them all, so these start with made-up entries. The rules for the next entry apply whatever
//! the earlier ones are. `.ci/kernel_coverage.py` measures that every line with a vector operation is reached.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{
    Error, Kernel, MoveSet, PairCounts, RangeSolver, Slice, Table, TableKind, TableSpec, Targets, count_pairs,
    first_wrong_entry, reference,
};

/// The made-up entries that a table of values starts with.
const PREFIX: usize = 4600;
/// The entries that are computed after them, in two ranges. Each is a whole block and part of another.
const COMPUTED: u64 = 134;
/// How many of those are verified.
const VERIFIED: u64 = 40;

/// Tables of values, each with the bound on its entries and on the XOR of two neighbours. They are chosen to reach each
/// of the kernels' routines: each pass over byte rows, from bytes and from whole entries, wide rows, marking one to eight
/// pages with shuffles or bit matrices, and flags.
const VALUES: [(TableKind, u16, u16); 10] = [
    (TableKind::Strip, 256, 16),
    (TableKind::Strip, 512, 16),
    (TableKind::Nim, 256, 16),
    (TableKind::Nim, 128, 128),
    (TableKind::Nim, 32, 32),
    (TableKind::Nim, 8, 8),
    (TableKind::Strip, 512, 512),
    (TableKind::Strip, 768, 1024),
    (TableKind::Strip, 1024, 1024),
    (TableKind::Strip, 8192, 8192),
];

/// Sets of targets, each as the step between targets and their number. They are chosen to reach each counting routine:
/// comparing with each size of batch, each size of filter, the histogram of bytes, and the perfect hash in each of its
/// sizes, with and without all small values.
const TARGETS: [(u16, u16); 17] = [
    (9, 1),
    (7, 2),
    (9, 3),
    (9, 4),
    (9, 5),
    (9, 6),
    (11, 20),
    (7, 100),
    (5, 150),
    (4, 220),
    (1, 260),
    (1, 330),
    (1, 400),
    (1, 480),
    (7, 290),
    // These reach 2^14, which the perfect hash does not take.
    (2048, 9),
    (512, 40),
];

/// What a kernel computes wrongly, in words, if anything.
pub fn first_failure(kernel: Kernel) -> Result<Option<&'static str>, Error> {
    let mut failure = None;
    let mut require = |holds: bool, what| failure = failure.or((!holds).then_some(what));
    let random = &mut SmallRng::seed_from_u64(0);
    let moves = MoveSet::from_moves((0..650).map(|index| 1 + 7 * index))?;
    for (kind, bound, step) in VALUES {
        let spec = TableSpec { kind, moves: moves.clone() };
        let prefix = random_walk(random, PREFIX, bound, step);
        require(continues_rightly(kernel, spec, prefix)?, "a table of values");
    }
    // Long searches. Every value below the bound is an option, but for the multiples of a gap. The nim-values go into a
    // second span of byte rows, or through wide rows. The strip leaps from one missing value to another, in wide rows.
    for (kind, bound, gap) in [(TableKind::Nim, 260, 260), (TableKind::Nim, 512, 512), (TableKind::Strip, 512, 85)] {
        // The factor has no divisor in common with a bound, and puts neighbours far apart by XOR.
        let values = (0..PREFIX).map(|position| (position * 149 % bound) as u16);
        let prefix = values.map(|value| if value > 0 && value % gap == 0 { value ^ 1 } else { value }).collect();
        let spec = TableSpec { kind, moves: moves.clone() };
        require(continues_rightly(kernel, spec, prefix)?, "long searches");
    }
    // Only the longest moves lead to entries other than 0. They are listed in a later batch of runs, and some become
    // legal in the middle of a block.
    let mut prefix = random_walk(random, 700, 64, 64);
    prefix.resize(30_000, 0);
    let moves = MoveSet::from_moves((0..4400).map(|index| 1 + 7 * index))?;
    for kind in [TableKind::Strip, TableKind::Nim] {
        let spec = TableSpec { kind, moves: moves.clone() };
        require(continues_rightly(kernel, spec, prefix.clone())?, "a table with many moves");
    }
    // A sparse game, whose values are all odd but for the first few. It has over a thousand pairs of a rare heap and a
    // take, so that its rows are long. Then dense games, with the smallest and the largest bitmap.
    let spec_of = |code| Ok::<_, Error>(TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code(code)? });
    for (code, len, bound, common_bit) in
        [("0.677777", 2000, 600, 1), ("grundy", 1100, 100, 0), ("0.77", 4400, 2048, 0)]
    {
        let mut prefix = random_walk(random, len, bound, 2048);
        for value in prefix[420..].iter_mut() {
            *value |= common_bit;
        }
        require(continues_rightly(kernel, spec_of(code)?, prefix)?, "a game that splits heaps");
    }
    // Sparse games with small values, for each number of planes in which those are guessed. The last has only
    // long moves.
    for (code, bound) in [("0.6", 32), ("0.6", 64), ("0.6", 128), ("0.000006", 32)] {
        let mut prefix = random_walk(random, 4100, bound, bound);
        for value in prefix[40..].iter_mut() {
            *value |= 1;
        }
        require(guesses_rightly(kernel, spec_of(code)?, prefix)?, "a sparse game");
    }
    // Both sets have enough scattered moves to need the sieve by residue classes. The first is dense, so it is
    // overlaid.
    let dense = MoveSet::from_moves((0..140).map(|index| 900 + 4 * index + index % 3))?;
    require(sieves_rightly(kernel, dense, 4000)? && sieves_rightly(kernel, MoveSet::SQUARES, 20_000)?, "cold heaps");

    // The high byte of the values is constant in the first part, and has more and more bits that vary in the next three.
    // The last has large values.
    let parts = [(1400, 256), (700, 512), (700, 1024), (700, 2048)];
    let mut values: Vec<u16> = parts.iter().flat_map(|&(len, bound)| random_walk(random, len, bound, bound)).collect();
    values.extend(random_walk(random, 200, 64, 64).iter().map(|value| value * 512));
    let moves = [1, 70];
    // The perfect hash takes no large values, so it runs only where the last part is left out.
    let cases = [0..1400, 1400..3500, 3400..3700];
    let cases = cases.map(|positions| (reference::histogram(&values, positions.clone(), &moves), positions));
    for (step, count) in TARGETS {
        let targets = Targets::new((1..=count).map(|index| index * step).collect());
        for (histogram, positions) in &cases {
            let by_target = targets.values().iter().map(|&target| histogram[usize::from(target)]).collect();
            let expected = PairCounts { by_target, unchanged: histogram[0] };
            require(count_pairs(kernel, &values, positions.clone(), &moves, &targets) == expected, "counts");
        }
    }
    Ok(failure)
}

/// Random values below `bound`. Each is the XOR of the one before and a number below `step`, but for a rare jump.
fn random_walk(random: &mut SmallRng, len: usize, bound: u16, step: u16) -> Vec<u16> {
    let next = |value: &u16| {
        let largest_change = if random.random_ratio(1, 64) { bound } else { step };
        Some((value ^ random.random_range(0..largest_change)) % bound)
    };
    std::iter::successors(Some(0), next).take(len).collect()
}

/// Resolves one range after the prefix, and another that was absorbed before the first was known. Then it verifies the
/// last entries, which takes another method.
fn continues_rightly(kernel: Kernel, spec: TableSpec, prefix: Vec<u16>) -> Result<bool, Error> {
    let start = prefix.len() as u64;
    let table = Table::new(spec, start + COMPUTED)?;
    table.append(&Slice::of_values(0, prefix))?;
    solve_in_two(kernel, &table, start + COMPUTED / 2)?;
    let is_right = |position| table.entry(position) == reference::entry(&table, position);
    let last = table.capacity() - VERIFIED..table.capacity();
    Ok((start..table.capacity()).all(is_right) && first_wrong_entry(kernel, &table, last).is_none())
}

/// Resolves a range that is long enough to be proved by overlays, and checks some heaps of it.
fn guesses_rightly(kernel: Kernel, spec: TableSpec, prefix: Vec<u16>) -> Result<bool, Error> {
    let range = prefix.len() as u64..prefix.len() as u64 + 1030;
    let table = Table::new(spec, range.end)?;
    table.append(&Slice::of_values(0, prefix))?;
    table.append(&RangeSolver::new(kernel, &table, range.clone()).resolve())?;
    Ok(range.step_by(31).all(|position| table.entry(position) == reference::entry(&table, position)))
}

/// Tests a table of cold heaps.
fn sieves_rightly(kernel: Kernel, moves: MoveSet, len: u64) -> Result<bool, Error> {
    let table = Table::new(TableSpec { kind: TableKind::Cold, moves: moves.clone() }, len)?;
    table.append(&RangeSolver::new(kernel, &table, 0..1000).resolve())?;
    solve_in_two(kernel, &table, 1500)?;
    Ok(table.cold_heaps(0..len).eq(reference::cold_heaps(&moves, len)))
}

/// Fills a table up to `middle`, and then the rest, which absorbs first.
fn solve_in_two(kernel: Kernel, table: &Table, middle: u64) -> Result<(), Error> {
    let mut later = RangeSolver::new(kernel, table, middle..table.capacity());
    later.absorb(&|| false);
    table.append(&RangeSolver::new(kernel, table, table.len()..middle).resolve())?;
    if later.gap() == 0 {
        table.append(&later.resolve())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_passes() {
        Kernel::with_variants()
            .into_iter()
            .for_each(|kernel| assert_eq!(first_failure(kernel), Ok(None), "{kernel:?}"));
    }
}
