//! Every recurrence and kernel as a worker drives it: ranges that lag behind the table by any distance, absorbing that
//! is interrupted, and a table that another thread grows meanwhile.
//!
//! A solver gives what the rules derive from whatever the table holds. So the tables are made up, to reach the large
//! values, long gaps and odd sizes that real jobs reach only after hours. Sizes are drawn from beside the kernels'
//! thresholds. `MEXWAVE_SEEDS=FIRST..END` tries other seeds.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use mexwave_games::{MoveSet, RangeSolver, Slice, Table, TableKind, TableSpec, first_wrong_entry, reference};
use rand::prelude::*;

use crate::common::kernels;

/// A made-up table, of which `known` entries are there when the ranges after it are given out.
struct Case {
    spec: TableSpec,
    made_up: Slice,
    known: u64,
    range_lens: Vec<u64>,
}

/// One of the thresholds, or a number next to it.
fn beside(rng: &mut StdRng, thresholds: &[u64]) -> u64 {
    (thresholds.choose(rng).unwrap() + rng.random_range(0..3)).saturating_sub(1).max(1)
}

/// Values below `bound` that change in their low `calm` bits, and in any bit once in `leap_every` times.
fn wandering(rng: &mut StdRng, len: u64, bound: u64, calm: u32, leap_every: u64) -> Vec<u16> {
    // `rand` is slow in a debug build, so it only seeds a linear congruential generator.
    let mut value = 0;
    let mut state = rng.random::<u64>();
    let mut step = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        value ^= state >> if (state >> 20).is_multiple_of(leap_every) { 48 } else { 64 - calm };
        value %= bound;
        value as u16
    };
    (0..len).map(|_| step()).collect()
}

fn any_moves(rng: &mut StdRng, count: u64, longest: u64) -> MoveSet {
    let power = rng.random_range(1..=2);
    let mut moves = std::collections::BTreeSet::from_iter((1..64).filter(|_| rng.random_ratio(1, 8)));
    let count = moves.len() + count.min(longest / 3) as usize;
    while moves.len() < count {
        moves.insert(64 + (rng.random::<f64>().powi(power) * longest as f64) as u64);
    }
    MoveSet::from_moves(moves).unwrap()
}

fn case_of_values(rng: &mut StdRng, kind: TableKind) -> Case {
    // Blocks, stretches and steps of the outline; windows, pages, spans and bands; rows, shuffles and batches of runs.
    let len = beside(rng, &[64, 128, 4096, 8192, 32_768, 70_000]);
    let bound = beside(rng, &[16, 64, 128, 254, 256, 384, 508, 1024, 2032, 4096, 32_768, 65_535]);
    let count = beside(rng, &[6, 12, 64, 128, 700, 2048, 4096, 8192]);
    let calm = rng.random_range(3..12);
    let leap_every = beside(rng, &[2, 64, 4096]);
    let range_lens: Vec<u64> =
        (0..2).map(|_| beside(rng, &[1, 32, 64, 64, 300, 4096]).min(2_000_000 / count)).collect();
    let moves = any_moves(rng, count, len + range_lens[0]);
    let made_up = Slice::of_values(0, wandering(rng, len, bound, calm, leap_every));
    let known = len.saturating_sub(beside(rng, &[1, 64, 1000, 4096, 30_000]));
    Case { spec: TableSpec { kind, moves }, made_up, known, range_lens }
}

fn case_of_cold_heaps(rng: &mut StdRng) -> Case {
    // Stages, rows, and the count at which the list becomes a bitmap; the most runs of the simple sieve.
    let len = beside(rng, &[2048, 16_384, 65_536, 262_144, 600_000]);
    let count = beside(rng, &[2, 120, 128, 300, 2000]);
    let one_in = beside(rng, &[3, 64, 200, 2000]);
    let moves = match rng.random_range(0..4) {
        0 => MoveSet::SQUARES,
        1 => MoveSet::from_runs((0..count.min(130)).map(|run| run * 900 + 70..=run * 900 + 70 + run % 100)).unwrap(),
        _ => any_moves(rng, count, len),
    };
    // Real cold heaps crowd into a few residue classes.
    let modulus = rng.random_range(1..9);
    let noise = wandering(rng, len, 65_536, 16, 1);
    let cold = (0..len).filter(|&heap| heap % modulus < 2 && u64::from(noise[heap as usize]) % one_in == 0);
    let range_lens = (0..2).map(|_| beside(rng, &[1, 64, 2048, 9000]).min(1_000_000 / count)).collect();
    let known = len.saturating_sub(beside(rng, &[1, 2048, 50_000, 400_000]));
    Case {
        spec: TableSpec { kind: TableKind::Cold, moves },
        made_up: Slice::of_cold(0..len, cold.collect()),
        known,
        range_lens,
    }
}

fn case_of_a_code(rng: &mut StdRng) -> Case {
    let codes =
        ["grundy", "4.", ".6", ".06", ".167", ".127", ".77777", "4.3", ".0003", ".00000000000000000000000000000075"];
    let moves = MoveSet::from_code(codes.choose(rng).unwrap()).unwrap();
    // The first heap of the vector kernels, the prefixes that are searched for a period, and the depth of sparse rows.
    let len = beside(rng, &[600, 640, 1024, 4096, 16_384, 33_000]);
    let bound = beside(rng, &[8, 16, 256, 512, 1500]);
    let rare_one_in = beside(rng, &[2, 8, 30, 2000]);
    let mask = rng.random_range(1..bound) as u16;
    let last_rare = len / rng.random_range(1..4);
    let mut values = wandering(rng, len, bound, 16, 1);
    for (heap, value) in (0..).zip(&mut values) {
        let is_rare = heap < last_rare && (heap * 7919) % rare_one_in == 0;
        if (*value & mask).count_ones().is_multiple_of(2) != is_rare {
            *value ^= mask & mask.wrapping_neg();
        }
    }
    values[0] = 0;
    let range_lens = (0..2).map(|_| beside(rng, &[1, 16, 32, 64])).collect();
    let known = len.saturating_sub(beside(rng, &[1, 2, 20, 256, 1000]));
    Case { spec: TableSpec { kind: TableKind::Nim, moves }, made_up: Slice::of_values(0, values), known, range_lens }
}

fn any_case(rng: &mut StdRng, recurrence: u64) -> Case {
    match recurrence {
        0 => case_of_values(rng, TableKind::Strip),
        1 => case_of_values(rng, TableKind::Nim),
        2 => case_of_cold_heaps(rng),
        _ => case_of_a_code(rng),
    }
}

impl Case {
    /// The made-up entries, and then those that follow by the definition.
    fn expected(&self) -> Table {
        let table =
            Table::new(self.spec.clone(), self.made_up.range().end + self.range_lens.iter().sum::<u64>()).unwrap();
        table.append(&self.made_up).unwrap();
        for position in table.len()..table.capacity() {
            let entry = reference::entry(&table, position).unwrap();
            let cold = || Slice::of_cold(position..position + 1, Vec::from_iter((entry == 0).then_some(position)));
            let slice = if table.kind().holds_values() { Slice::of_values(position, vec![entry]) } else { cold() };
            table.append(&slice).unwrap();
        }
        table
    }

    /// Gives each range to a thread of its own, while this one grows the table. It appends a little at each of the
    /// solvers' steps, so that they meet every length, and it does not wait for them to finish a step.
    fn check(&self, seed: u64) {
        let expected = self.expected();
        let start = self.made_up.range().end;
        for kernel in kernels() {
            let case = format!("seed {seed}, {kernel}, {}", self.spec);
            let table = match seed % 3 {
                0 => expected.truncated(self.known.midpoint(expected.len())).unwrap().rewound(self.known).unwrap(),
                _ => expected.truncated(self.known).unwrap(),
            };
            let steps = AtomicUsize::new(0);
            let solve = |range: Range<u64>| {
                let rng = &mut StdRng::seed_from_u64(seed ^ range.end << 32);
                let mut solver = RangeSolver::new(kernel, &table, range.clone());
                for step in 0.. {
                    let polls =
                        if step == 0 && seed.is_multiple_of(2) { usize::MAX } else { 1 << rng.random_range(0..9) >> 1 };
                    let polls_left = Cell::new(polls);
                    solver.absorb(&|| polls_left.replace(polls_left.get().saturating_sub(1)) == 0);
                    steps.fetch_add(1, Ordering::Relaxed);
                    if solver.gap() == 0 {
                        break;
                    }
                    thread::yield_now();
                }
                let found = solver.resolve();
                let right = expected.slice(range);
                assert!(found == right, "{case}: {:?} is wrong at {:?}", found.range(), found.first_difference(&right));
            };
            thread::scope(|scope| {
                let ranges = self.range_lens.iter().scan(start, |end, len| {
                    *end += len;
                    Some(*end - len..*end)
                });
                let solvers: Vec<_> = ranges.map(|range| scope.spawn(|| solve(range))).collect();
                let rng = &mut StdRng::seed_from_u64(seed);
                while table.len() < table.capacity() {
                    let before = steps.load(Ordering::Relaxed);
                    while steps.load(Ordering::Relaxed) == before && !solvers.iter().all(|solver| solver.is_finished())
                    {
                        thread::yield_now();
                    }
                    let left = table.capacity() - table.len();
                    let stride = rng.random_range(1..=left.div_ceil(2).max(left.min(40)));
                    for len in [stride.saturating_sub(20)].into_iter().chain(std::iter::repeat_n(1, 20)) {
                        table.append(&expected.slice(table.len()..table.len() + len)).unwrap();
                    }
                }
            });
            // Verifying starts a little before its range, where a made-up entry need not follow the rules.
            assert_eq!(first_wrong_entry(kernel, &table, start + 15..table.len()), None, "{case}");
        }
    }
}

#[test]
fn every_recurrence_and_kernel_continues_any_table_while_it_grows() {
    let given = std::env::var("MEXWAVE_SEEDS").ok();
    let (first, end) = given.as_deref().map_or(("0", "240"), |seeds| seeds.split_once("..").expect("FIRST..END"));
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        any_case(&mut StdRng::seed_from_u64(seed), seed / 2 % 4).check(seed);
    }
}

#[test]
fn a_rewound_table_hides_the_wrong_entries_that_it_had_and_takes_no_others() {
    for seed in 0..40 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let case = any_case(rng, seed % 4);
        let expected = case.expected();
        let start = case.made_up.range().end;
        let right = expected.slice(start..expected.len());
        let wrong = if expected.kind().holds_values() {
            Slice::of_values(start, right.values().iter().map(|value| value ^ 0x4001).collect())
        } else {
            Slice::of_cold(right.range(), right.range().filter(|&heap| !expected.is_cold(heap)).collect())
        };
        let longer = expected.truncated(start).unwrap();
        longer.append(&wrong).unwrap();
        assert_ne!(longer.digest(longer.len()), expected.digest(longer.len()));

        let table = longer.rewound(start).unwrap();
        assert!(table.slice(0..u64::MAX) == case.made_up && table.digest(start) == expected.digest(start));
        assert!(table.entry(start).is_none() && table.digest(start + 1).is_none());
        for kernel in kernels() {
            assert!(RangeSolver::new(kernel, &table, right.range()).resolve() == right, "seed {seed}, {kernel}");
        }
        assert!(table.departs_from(&right) && table.append(&right).is_err() && table.len() == start);
        assert!(!table.departs_from(&wrong) && table.append(&wrong).is_ok());
    }
}

/// The values reach each size of bitmap, and fill its first spans. The ranges lie a little and far beyond the table.
#[test]
fn a_dense_code_is_absorbed_and_solved_with_any_size_of_values() {
    let many_takes = format!("4.{}", "7".repeat(32));
    for (code, known, gap, bound) in [
        (".77777", 3_400_000, 840_000, 32),
        (&many_takes, 520_000, 127_009, 32),
        ("grundy", 9000, 300, 500),
        (".06", 20_000, 1, 1000),
        (".6", 30_000, 2000, 2048),
        (".77", 60_000, 100, 5000),
        ("4.", 70_000, 50, 60_000),
    ] {
        let spec = TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code(code).unwrap() };
        let mut values = wandering(&mut StdRng::seed_from_u64(gap), known + gap, bound, 16, 1);
        values[0] = 0;
        Case { spec, made_up: Slice::of_values(0, values), known, range_lens: vec![if gap < 9999 { 20 } else { 2 }] }
            .check(0);
    }
}

/// Long ranges after a few early rare heaps are guessed in planes and proved by overlays. Where the common values are
/// few, some rare ones have hardly a witness, so that guesses fail.
#[test]
fn a_sparse_code_is_guessed_and_proved_in_long_ranges() {
    for seed in 0..48 {
        let rng = &mut StdRng::seed_from_u64(seed);
        // The last seeds have few ranks, and a shortest move on each side of the length from which heaps overlap.
        let (codes, bounds): (&[&str], &[u64]) = match seed {
            0..36 => (&["grundy", ".6", ".167", ".127", ".36", "4.03"], &[16, 32, 64, 128, 200, 1100]),
            _ => (&[".00006", ".000006", ".00000777"], &[16, 32]),
        };
        let code = codes[seed as usize % codes.len()];
        let len = beside(rng, &[4097, 6000]);
        let bound = *bounds.choose(rng).unwrap();
        let mask = rng.random_range(1..16);
        let last_rare = beside(rng, &[4, 40, 300]);
        let swaps = code == ".167" && seed % 4 == 0;
        let mut values = wandering(rng, len, bound, 16, 1);
        for (heap, value) in (0..).zip(&mut values) {
            if seed % 5 < 2 && heap % 97 != 0 && heap > last_rare {
                *value &= !2;
            }
            let is_rare = (heap <= last_rare && heap % 2 == 0) != (swaps && heap % 2 == 1);
            if (*value & mask).count_ones().is_multiple_of(2) != is_rare {
                *value ^= mask & mask.wrapping_neg();
            }
        }
        values[0] = 0;
        let spec = TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code(code).unwrap() };
        let range_lens = vec![beside(rng, &[1025, 2100])];
        Case { spec, made_up: Slice::of_values(0, values), known: len - seed % 3, range_lens }.check(seed);
    }
}

#[test]
fn a_set_whose_last_run_has_no_end_continues_any_table() {
    for seed in 0..24 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let left_out =
            MoveSet::from_moves((1..beside(rng, &[4, 70, 9000])).filter(|_| rng.random_ratio(1, 3))).unwrap();
        let moves = MoveSet::all_but(&MoveSet::from_moves(left_out.up_to(9999).chain([2])).unwrap()).unwrap();
        let len = beside(rng, &[1, 70, 8000]);
        // Ascending values fill whole words and groups of the bitmap.
        let values = if seed % 2 == 0 {
            (0..len).map(|heap| (heap * 2 / 3) as u16).collect()
        } else {
            wandering(rng, len, 200, 8, 1)
        };
        let spec = TableSpec { kind: TableKind::Nim, moves };
        Case { spec, made_up: Slice::of_values(0, values), known: len / 2, range_lens: vec![40, 30] }.check(seed);
    }
}

/// Sampling sees small values, and then the search has to go through thousands.
#[test]
fn a_nim_value_may_lie_far_above_those_before_it() {
    let spec = TableSpec { kind: TableKind::Nim, moves: MoveSet::from_runs([9000..=14_000]).unwrap() };
    let values = (0..5000).chain([0; 9000]).collect();
    Case { spec, made_up: Slice::of_values(0, values), known: 14_000, range_lens: vec![40] }.check(0);
}

/// The rows of a sparse game cannot show the last key of a page, which is looked for apart. Here it is the next value.
#[test]
fn the_last_common_value_of_a_page_may_be_missing_or_not() {
    for (seed, common_values) in [(0, 255), (1, 256)] {
        let spec = TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code(".6").unwrap() };
        let rng = &mut StdRng::seed_from_u64(seed);
        let draw =
            |heap| if heap == 0 || rng.random_ratio(1, 12) { 0 } else { 2 * rng.random_range(0..common_values) + 1 };
        let made_up = Slice::of_values(0, (0..40_000).map(draw).collect());
        Case { spec, made_up, known: 40_000, range_lens: vec![20] }.check(0);
    }
}

#[test]
fn a_range_ends_before_a_value_that_outgrows_16_bits_and_may_be_empty() {
    let table =
        Table::new(TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code("4.").unwrap() }, 140_010).unwrap();
    // The splits of the next heap pair each value with 0.
    let values = (0..140_000_u32).map(|heap| if heap < 70_000 { heap as u16 } else { 0 });
    table.append(&Slice::of_values(0, values.collect())).unwrap();
    assert_eq!(reference::entry(&table, 140_000), None);
    let cold = Table::new(TableSpec { kind: TableKind::Cold, moves: MoveSet::SQUARES }, 10).unwrap();
    for kernel in kernels() {
        assert_eq!(RangeSolver::new(kernel, &table, 140_000..140_010).resolve().range(), 140_000..140_000);
        assert_eq!(RangeSolver::new(kernel, &cold, 0..0).resolve(), Slice::of_cold(0..0, Vec::new()));
    }
}

/// A solver once took the table's values, and then its length after another thread had appended.
#[test]
fn a_table_may_grow_between_any_two_looks_at_it() {
    let spec = TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code(".06").unwrap() };
    let values = wandering(&mut StdRng::seed_from_u64(1), 600, 64, 16, 1);
    for _ in 0..300 {
        let table = Table::new(spec.clone(), 700).unwrap();
        let mut solver = RangeSolver::new(kernels()[0], &table, 600..601);
        thread::scope(|scope| {
            scope.spawn(|| {
                (0..).zip(&values).for_each(|(at, &value)| table.append(&Slice::of_values(at, vec![value])).unwrap())
            });
            while solver.gap() > 0 {
                solver.absorb(&|| true);
            }
        });
        assert_eq!(solver.resolve().values(), [reference::entry(&table, 600).unwrap()]);
    }
}

/// The last key of a page is looked for apart. Here it is a rare value with no witness, but lies above the guess.
#[test]
fn a_rare_value_above_the_guess_needs_no_witness() {
    let spec = TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code("4.").unwrap() };
    let rng = &mut StdRng::seed_from_u64(0);
    let len = 20_001;
    let mut values = vec![0; len];
    for small in 1..=len / 2 {
        // The first heaps are rare, and lead to the common values below 491. No other split is worth 510.
        let first = if small <= 245 { 0 } else { 2 * rng.random_range(0..256) + 1 };
        let second = if small <= 245 { 2 * small as u16 - 1 } else { first ^ (2 * rng.random_range(0..255)) };
        values[small] = first;
        values[len - small] = second;
    }
    let case = Case { spec, made_up: Slice::of_values(0, values), known: len as u64, range_lens: vec![1] };
    assert_eq!(case.expected().entry(len as u64), Some(491));
    case.check(0);
}

/// Guessing in planes holds 16, 32 or 64 ranks. Here a rare heap has the first rank that is too large for each.
#[test]
fn a_rare_value_may_be_just_too_large_for_the_planes() {
    for rank in [16, 32, 64] {
        let spec = TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code(".6").unwrap() };
        let mut values = wandering(&mut StdRng::seed_from_u64(0), 3000, 32, 16, 1);
        for value in values.iter_mut() {
            *value |= 1;
        }
        // The last two keep the mask from taking in that bit.
        values[..5].copy_from_slice(&[0, 2 * rank, 2, 2 * rank + 1, 2 * rank + 1]);
        Case { spec, made_up: Slice::of_values(0, values), known: 3000, range_lens: vec![100] }.check(0);
    }
}
