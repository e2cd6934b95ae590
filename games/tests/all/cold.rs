//! The sieve for cold heaps against the reference.

use std::cell::Cell;
use std::ops::Range;

use crate::common::kernels;
use mexwave_games::{
    Family, Kernel, MoveSet, RangeSolver, Slice, Table, TableKind, TableSpec, first_wrong_entry, reference, solve_table,
};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

fn spec(moves: &MoveSet) -> TableSpec {
    TableSpec { kind: TableKind::Cold, moves: moves.clone() }
}

/// Solves a table as a cluster would: in random ranges, several of which absorb, with interruptions, as it grows.
fn check_wavefront(moves: &MoveSet, len: u64, seed: u64) {
    let expected = Slice::of_cold(0..len, reference::cold_heaps(moves, len));
    for kernel in kernels() {
        let case = format!("{kernel}, {}, seed {seed}", moves.label());
        let rng = &mut StdRng::seed_from_u64(seed);
        let table = Table::new(spec(moves), len).unwrap();
        let mut waiting = Vec::new();
        let mut leased = 0;
        while table.len() < len {
            while waiting.len() < 4 && leased < len {
                let longest = [2, 200, len / 50, len / 4][rng.random_range(0..4)];
                let end = len.min(leased + 1 + rng.random_range(0..=longest));
                waiting.push((leased..end, RangeSolver::new(kernel, &table, leased..end)));
                leased = end;
            }
            for _ in 0..rng.random_range(0..8) {
                let polls = Cell::new(rng.random_range(0..40_u32).pow(2) / 9);
                let chosen = rng.random_range(0..waiting.len());
                waiting[chosen].1.absorb(&|| polls.replace(polls.get().saturating_sub(1)) == 0);
            }
            let (range, solver) = waiting.remove(0);
            let slice = solver.resolve();
            assert_eq!(slice.first_difference(&expected.part(range.clone())), None, "{case}, {range:?}");
            table.append(&slice).unwrap();
        }
        assert!(table.slice(0..len) == expected, "{case}");
        assert_eq!(first_wrong_entry(kernel, &table, rng.random_range(0..len)..len), None, "{case}");
    }
}

#[test]
fn kernels_agree_on_every_family() {
    for (seed, &family) in (0..).zip(Family::KNOWN) {
        let len = match family {
            Family::Primes => 70_000,
            Family::PrimesMinusOne | Family::All => 400_000,
            _ => 2_500_000,
        };
        check_wavefront(&family.into(), len, seed);
    }
}

#[test]
fn kernels_agree_on_tiny_sets_and_long_runs() {
    let sets: [&[(u64, u64)]; 9] = [
        &[],
        &[(1, 2)],
        &[(2, 2), (5, 5), (7, 7)],
        &[(63, 65)],
        &[(64, 64), (128, 128)],
        &[(1, 100_000)],
        &[(300, 420), (9000, 9100)],
        &[(3, 3), (200_001, 200_001), (u64::MAX, u64::MAX)],
        &[(70, u64::MAX)],
    ];
    for (seed, runs) in (0..).zip(sets) {
        check_wavefront(&MoveSet::from_runs(runs.iter().map(|&(first, last)| first..=last)).unwrap(), 500_000, seed);
    }
}

#[test]
fn kernels_agree_on_random_sets() {
    for seed in 0..60 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let len = [1, 130, 5000, 90_000, 700_000][seed as usize % 5];
        let count = [5, 100, 140, 600][seed as usize % 4];
        let stride = rng.random_range(1..8);
        let longest = rng.random_range(1..=len);
        let offset = rng.random_range(1..=stride);
        let runs = (0..count).map(|_| {
            let first = rng.random_range(0..longest) / stride * stride + offset;
            first..=first + if rng.random_ratio(1, 150) { 90 } else { 0 }
        });
        check_wavefront(&MoveSet::from_runs(runs).unwrap(), len, seed);
    }
}

#[test]
fn squares_have_their_published_counts() {
    for kernel in kernels() {
        let table = solve_table(kernel, spec(&MoveSet::SQUARES), 10_000_001).unwrap();
        assert_eq!(table.cold_heaps(0..1_000_001).count(), 13_952, "{kernel}");
        assert_eq!(table.cold_heaps(0..10_000_001).count(), 69_489, "{kernel}");
    }
}

/// The cold heaps of `range` by the definition, whatever the table holds before it.
fn continuation(table: &Table, range: Range<u64>) -> Vec<u64> {
    let mut found = Vec::new();
    for heap in range.clone() {
        let is_cold = |to: u64| if to < range.start { table.is_cold(to) } else { found.binary_search(&to).is_ok() };
        if !table.spec().moves.up_to(heap).any(|take| is_cold(heap - take)) {
            found.push(heap);
        }
    }
    found
}

#[test]
fn a_wrong_table_is_continued_by_the_definition_and_read_only_below_the_range() {
    // The longest tables have several chunks of heaps and of moves, and positions beyond 32 bits.
    let cases = [
        (Family::Squares, 600_000, 2),
        (Family::Squares, 600_000, 900),
        (Family::Fibonacci, 900_000, 9),
        (Family::Primes, 100_000, 9000),
        (Family::Cubes, 1 << 34, 1 << 15),
        (Family::Factorials, 1_000_000_000_000_000, 1 << 40),
    ];
    for (family, len, gap) in cases {
        let rng = &mut StdRng::seed_from_u64(gap);
        let moves = MoveSet::from(family);
        let range = len - 900..len - 100;
        let mut heaps: Vec<u64> = (0..len / gap).map(|_| rng.random_range(0..len)).collect();
        heaps.extend(moves.up_to(range.start).step_by(7).take(300).map(|take| range.start + take % 800 - take));
        heaps.extend(range.clone().step_by(3));
        heaps.sort_unstable();
        heaps.dedup();
        let table = Table::new(spec(&moves), len).unwrap();
        table.append(&Slice::of_cold(0..len, heaps)).unwrap();
        let expected = continuation(&table, range.clone());
        for kernel in kernels() {
            let slice = RangeSolver::new(kernel, &table, range.clone()).resolve();
            assert_eq!(slice.cold_heaps(), expected, "{kernel}, {family:?}");
        }
    }
}

#[test]
fn the_second_opinion_names_a_flipped_heap() {
    for family in [Family::Squares, Family::Fibonacci] {
        let right = solve_table(Kernel::best(), spec(&family.into()), 1_500_000).unwrap();
        let mut heaps: Vec<u64> = right.cold_heaps(0..1_500_000).collect();
        let lost = heaps.remove(heaps.len() * 9 / 10);
        let wrong = Table::new(spec(&family.into()), 1_500_000).unwrap();
        wrong.append(&Slice::of_cold(0..1_500_000, heaps)).unwrap();
        for kernel in kernels() {
            assert_eq!(first_wrong_entry(kernel, &wrong, 1_000_000..1_500_000), Some(lost), "{kernel}, {family:?}");
        }
    }
}
