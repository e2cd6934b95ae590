//! Every kernel for strip values and nim-values, against the reference.

use std::cell::Cell;
use std::ops::Range;

use crate::common::kernels;
use mexwave_games::{
    Family, Kernel, MoveSet, RangeSolver, Slice, Table, TableKind, TableSpec, first_wrong_entry, reference, solve_table,
};
use rand::prelude::*;

const KINDS: [TableKind; 2] = [TableKind::Strip, TableKind::Nim];

fn spec(kind: TableKind, moves: &MoveSet) -> TableSpec {
    TableSpec { kind, moves: moves.clone() }
}

/// A number from 1 to `most`, with every order of magnitude as likely.
fn any_size(rng: &mut StdRng, most: usize) -> usize {
    ((most as f64 + 1.0).powf(rng.random()) as usize).clamp(1, most)
}

fn grow(table: &Table, entries: &[u16], len: usize) {
    table.append(&Slice::of_values(table.len(), entries[table.len() as usize..len].to_vec())).unwrap();
}

/// Solves a range while the table grows towards it, absorbing at random moments and for random spells.
fn solve_in_passing(kernel: Kernel, table: &Table, entries: &[u16], range: Range<usize>, rng: &mut StdRng) -> Vec<u16> {
    let mut solver = RangeSolver::new(kernel, table, range.start as u64..range.end as u64);
    for _ in 0..rng.random_range(0..6) {
        let gap = solver.gap() as usize;
        if gap > 0 && rng.random() {
            grow(table, entries, range.start - any_size(rng, gap));
        }
        let polls_left = Cell::new(if rng.random_bool(0.3) { usize::MAX } else { any_size(rng, 3000) });
        solver.absorb(&|| polls_left.replace(polls_left.get().saturating_sub(1)) == 0);
    }
    grow(table, entries, range.start);
    solver.resolve().values().to_vec()
}

/// What follows `prefix` by the definition, whether or not the prefix is right.
fn continuation(table: &Table, prefix: &[u16], len: usize) -> Vec<u16> {
    let mut entries = prefix.to_vec();
    while entries.len() < prefix.len() + len
        && let Some(value) = reference::next_value(table.kind(), &entries, table.moves())
    {
        entries.push(value);
    }
    entries.split_off(prefix.len())
}

fn assert_same(found: &[u16], expected: &[u16], case: &str) {
    assert_eq!(found.iter().zip(expected).position(|(a, b)| a != b), None, "{case}: first wrong offset");
    assert_eq!(found.len(), expected.len(), "{case}");
}

/// Holds every kernel against the reference for the `len` entries after `prefix`, and returns those.
fn check_continuation(spec: &TableSpec, prefix: &[u16], len: usize, seed: u64) -> Vec<u16> {
    let rng = &mut StdRng::seed_from_u64(seed);
    let range = prefix.len()..prefix.len() + len;
    let empty = || Table::new(spec.clone(), range.end as u64).unwrap();
    let expected = continuation(&empty(), prefix, len);
    let overgrown: Vec<u16> = prefix.iter().copied().chain((0..len).map(|_| rng.random_range(0..5000))).collect();
    for kernel in kernels() {
        let case = format!("{spec}, {range:?}, seed {seed}, {kernel}");
        let table = empty();
        assert_same(&solve_in_passing(kernel, &table, prefix, range.clone(), rng), &expected, &case);

        // Neither wrong entries in the range nor what solving past them has left in the table may matter.
        grow(&table, &overgrown, range.end);
        RangeSolver::new(kernel, &table, table.len() - 1..table.len()).resolve();
        let again = RangeSolver::new(kernel, &table, range.start as u64..range.end as u64).resolve();
        assert_same(again.values(), &expected, &case);
    }
    expected
}

#[test]
fn whole_tables_of_any_moves_in_any_ranges() {
    let rng = &mut StdRng::seed_from_u64(1);
    let mut sets: Vec<MoveSet> = Family::KNOWN.iter().map(|&family| family.into()).collect();
    let lists: [&[u64]; 7] = [&[], &[1], &[63], &[64], &[65], &[2, 63, 64, 127, 128, 129], &[4096, u64::MAX]];
    sets.extend(lists.map(|list| MoveSet::from_moves(list.iter().copied()).unwrap()));
    sets.push(MoveSet::from_runs([60..=700]).unwrap());
    for _ in 0..12 {
        let count = any_size(rng, 2000);
        let longest = any_size(rng, 6000) as u64;
        sets.push(MoveSet::from_moves((0..count).map(|_| rng.random_range(1..=longest))).unwrap());
    }
    for (moves, kind) in sets.iter().flat_map(|moves| KINDS.map(|kind| (moves, kind))) {
        let expected = reference::values(kind, moves, 6000);
        for kernel in kernels() {
            let table = Table::new(spec(kind, moves), 6000).unwrap();
            let mut start = 0;
            while start < expected.len() {
                let range = start..expected.len().min(start + any_size(rng, 5000));
                let found = solve_in_passing(kernel, &table, &expected, range.clone(), rng);
                assert_same(&found, &expected[range.clone()], &format!("{}, {range:?}, {kernel}", table.spec()));
                start = range.end;
            }
        }
    }
}

#[test]
fn the_height_table_past_its_ninth_bit() {
    let expected = reference::values(TableKind::Strip, &MoveSet::TRIANGULAR, 500_000);
    assert!(expected[..450_000].iter().any(|&value| value > 255));
    for kernel in kernels() {
        let table = solve_table(kernel, spec(TableKind::Strip, &MoveSet::TRIANGULAR), 500_000).unwrap();
        assert_same(table.values(), &expected, kernel.name());
    }
}

/// Prefixes that wander among values of up to 16 bits, from smoothly (as strips do) to at random (as garbage does).
#[test]
fn ranges_after_prefixes_of_any_roughness() {
    for seed in 0..64 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let bits = [7, 8, 9, 10, 10, 11, 12, 16][seed as usize % 8];
        let step = 1 << rng.random_range(5..=bits);
        let leap_every = any_size(rng, 3000) as u32;
        let mut value = 0;
        let prefix: Vec<u16> = (0..rng.random_range(5_000..80_000))
            .map(|_| {
                let reach = if rng.random_ratio(1, leap_every) { 1 << bits } else { step };
                value ^= rng.random_range(0..reach);
                value as u16
            })
            .collect();
        // Enough moves that searches go far, and few enough that many values are reached only once.
        let count = (rng.random_range(2..8) << bits).min(9000);
        let len = any_size(rng, 3000) + if seed % 3 == 0 { 8200 } else { 0 };
        let longest = (prefix.len() + len) as u64;
        let moves = MoveSet::from_moves((0..count).map(|_| 1 + (rng.random::<f64>().powi(2) * longest as f64) as u64));
        check_continuation(&spec(KINDS[usize::from(seed % 5 == 0)], &moves.unwrap()), &prefix, len, seed);
    }
}

#[test]
fn values_gain_each_bit_and_stop_before_the_seventeenth() {
    // With every move legal, a heap's value is its size, and a strip's is the Gray code of its length.
    for kind in KINDS {
        let entry = |position: usize| (if kind == TableKind::Nim { position } else { position ^ position >> 1 }) as u16;
        for bits in 7..=16 {
            let prefix: Vec<u16> = (0..(1 << bits) - 100).map(entry).collect();
            let expected: Vec<u16> = (prefix.len()..(prefix.len() + 200).min(1 << 16)).map(entry).collect();
            assert_eq!(check_continuation(&spec(kind, &Family::All.into()), &prefix, 200, bits), expected);
        }
    }
}

#[test]
fn a_range_ends_with_the_last_value_of_16_bits() {
    // With every move legal, a heap's value is its size.
    let prefix: Vec<u16> = (0..u16::MAX).collect();
    assert_eq!(check_continuation(&spec(TableKind::Nim, &Family::All.into()), &prefix, 3, 0), [u16::MAX]);
}

#[test]
fn absorbing_polls_often_and_stops_when_told() {
    let entries: Vec<u16> = (0..200).cycle().take(200_000).collect();
    for kernel in kernels() {
        let table = Table::new(spec(TableKind::Nim, &Family::All.into()), 300_000).unwrap();
        grow(&table, &entries, entries.len());
        let mut solver = RangeSolver::new(kernel, &table, 200_001..200_002);
        let polls = Cell::new(0);
        solver.absorb(&|| polls.replace(polls.get() + 1) >= 50);
        assert_eq!(polls.get(), 51, "{kernel}");
    }
}

/// Short searches among many moves, which the vector kernels answer from rows, where a signed comparison would err.
#[test]
fn smooth_strips_at_both_ends_and_the_middle_of_16_bits() {
    for (seed, centre) in (0..).zip([0_u16, 1 << 15, (1 << 15) - 1, u16::MAX].repeat(3)) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let mut value = centre;
        let prefix: Vec<u16> = (0..30_000)
            .map(|position| {
                value ^= rng.random_range(0..32) ^ if rng.random_ratio(1, 50) { rng.random_range(0..256) } else { 0 };
                value ^ if (9000..12_000).contains(&position) { 1 << 15 } else { 0 }
            })
            .collect();
        let moves = MoveSet::from_moves((0..700 << (seed / 4)).map(|_| rng.random_range(1..31_000))).unwrap();
        check_continuation(&spec(TableKind::Strip, &moves), &prefix, 900, seed);
    }
}

/// Searches from 0 that pass several spans of rows, among values that differ from the small ones only in bit 15.
#[test]
fn nim_values_far_above_most_entries() {
    for (seed, reach) in (0..).zip([200, 241, 256, 500, 1000, 2100]) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let mut entry = |position| match position {
            ..40_000 => rng.random_range(0..reach) | u16::from(rng.random_ratio(1, 9)) << 15,
            _ => rng.random_range(0..50),
        };
        let prefix: Vec<u16> = (0..45_000).map(&mut entry).collect();
        let moves = MoveSet::from_moves((1..9 * u64::from(reach)).map(|index| 5000 + index * 4 + index % 3)).unwrap();
        check_continuation(&spec(TableKind::Nim, &moves), &prefix, 300, seed);
    }
}

/// Long stretches of one high byte, so that the outline skips most runs. The low bytes of the other stretches, and of
/// single strays, would pass for options.
#[test]
fn strips_whose_high_byte_seldom_changes() {
    for seed in 0..24 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let highs = [[0, 1, 2], [1, 0, 3], [0x80, 0, 0x7f], [0xff, 0x7f, 0]][seed as usize % 4];
        let mut high = highs[0];
        let stretch = [150, 700, 5000][seed as usize % 3];
        let prefix: Vec<u16> = (0..30_000)
            .map(|position| {
                if rng.random_ratio(1, stretch) {
                    high = *highs.choose(rng).unwrap();
                }
                let high = if position >= 29_000 { highs[0] } else { high ^ u16::from(rng.random_ratio(1, 900)) };
                high << 8 | rng.random_range(0..256) & if position >= 25_000 { 0x8f } else { 0xff }
            })
            .collect();
        let moves = MoveSet::from_moves((0..900 << (seed % 2)).map(|_| rng.random_range(1..35_000))).unwrap();
        check_continuation(&spec(TableKind::Strip, &moves), &prefix, if seed < 4 { 4500 } else { 400 }, seed);
    }
}

/// Only the first 2^25 entries have a copy in bytes. These moves lead to both sides of its end, and across it.
#[test]
fn ranges_whose_moves_straddle_the_end_of_the_byte_copy() {
    const COPIED: usize = 1 << 25;
    let rng = &mut StdRng::seed_from_u64(1);
    let mut prefix = vec![0; COPIED - 1500];
    prefix.extend((0..3000).map(|_| rng.random_range(0..64)));
    prefix.resize(prefix.len() + 4096, 0);
    let moves = MoveSet::from_moves((0..150).map(|index| 4200 + 19 * index)).unwrap();
    for kind in KINDS {
        let range = prefix.len() as u64..prefix.len() as u64 + 200;
        let table = Table::new(spec(kind, &moves), range.end).unwrap();
        grow(&table, &prefix, prefix.len());
        let expected = continuation(&table, &prefix, 200);
        for kernel in kernels() {
            let found = RangeSolver::new(kernel, &table, range.clone()).resolve();
            assert_same(found.values(), &expected, &format!("{kind:?}, {kernel}"));
        }
    }
}

/// The pass that merges bytes drops a value where one that is nearer to the middle of a step shares its lane. Here most
/// entries lie on such a middle, or on 0, so most other values are dropped. The reaches select each kind of pass.
#[test]
fn nim_values_that_few_moves_reach_among_many_that_reach_small_ones() {
    for (seed, count) in (0..).zip([130, 1040, 1100, 2500, 4300, 9000, 40, 200, 900]) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let reach = [40, 70, 253, 254, 255, 300, 14, 60, 125][seed as usize];
        let common: Vec<u16> = [0, 32, 96, 160].into_iter().filter(|&value| value < reach).collect();
        let mut entry =
            |_| if rng.random_ratio(2, 3) { *common.choose(rng).unwrap() } else { rng.random_range(0..reach) };
        let prefix: Vec<u16> = (0..30_000).map(&mut entry).collect();
        let moves = MoveSet::from_moves((0..count).map(|index| 300 + 3 * index)).unwrap();
        check_continuation(&spec(TableKind::Nim, &moves), &prefix, 200, seed);
    }
}

/// Verifying takes another method than computing.
#[test]
fn verifying_accepts_right_tables_and_finds_a_wrong_entry() {
    for (kind, moves) in KINDS.map(|kind| (kind, MoveSet::TRIANGULAR)) {
        let mut entries = reference::values(kind, &moves, 40_000);
        entries[39_000] ^= 1;
        let table = Table::new(spec(kind, &moves), 40_000).unwrap();
        grow(&table, &entries, entries.len());
        for kernel in kernels() {
            assert_eq!(first_wrong_entry(kernel, &table, 0..40_000), Some(39_000), "{kind:?}, {kernel}");
        }
    }
}

/// The low bytes of small values must not pass for options from 256 on, in the block where values first reach that.
#[test]
fn nim_values_that_outgrow_a_byte_within_a_block() {
    let moves = MoveSet::from_runs([1..=252, 256..=256, 506..=509]).unwrap();
    let prefix = reference::values(TableKind::Nim, &moves, 500);
    assert_eq!(check_continuation(&spec(TableKind::Nim, &moves), &prefix, 10, 0)[6..], [253, 254, 255, 256]);

    // Every value below `bound` is an option, and the short moves then add one value after another.
    let moves = MoveSet::from_moves((1..40).chain((10..650).map(|index| 1 + 7 * index))).unwrap();
    for bound in 220..=258 {
        let prefix: Vec<u16> = (0..4600).map(|position| position / 7 % bound).collect();
        let found = check_continuation(&spec(TableKind::Nim, &moves), &prefix, 100, bound.into());
        assert!(found.iter().any(|&value| value >= 256), "{bound}");
    }
}

/// A later span skips the moves that lead to before its first value. Here the only such value is an option of a single
/// position of the block, by the longest move that may not be skipped, or nearly.
#[test]
fn the_first_large_nim_value_is_an_option_of_every_position_that_reaches_it() {
    // The moves from 5000 on lead to every value below 254.
    let moves = MoveSet::from_moves([1000].into_iter().chain(5000..5254)).unwrap();
    for (planted, reached_at) in [(9024, 63), (9024, 0), (9023, 63), (9025, 63), (9087, 0), (9087, 63)] {
        let mut prefix: Vec<u16> = (0..planted + 1000 - reached_at).map(|position| (position % 254) as u16).collect();
        prefix[planted] = 254;
        let found = check_continuation(&spec(TableKind::Nim, &moves), &prefix, 64, 0);
        assert_eq!(found.iter().position(|&value| value != 254), Some(reached_at));
    }
}

/// The last entries are small, so the searches begin in byte rows. They then need more spans than a block may have.
#[test]
fn nim_values_that_are_far_larger_than_the_last_ones() {
    let prefix: Vec<u16> = (0..3000).map(|position| position % 1100).chain([0; 5000]).collect();
    let moves = MoveSet::from_runs([6000..=7099]).unwrap();
    assert_eq!(check_continuation(&spec(TableKind::Nim, &moves), &prefix, 100, 0), [1100; 100]);
}
