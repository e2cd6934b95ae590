//! Games that split heaps: every kernel against the reference, and the reference against published values.

use std::cell::Cell;

use crate::common::kernels;
use mexwave_games::figures::{NimValues, Stones};
use mexwave_games::*;
use rand::prelude::*;

fn spec(code: &str) -> TableSpec {
    TableSpec { kind: TableKind::Nim, moves: MoveSet::from_code(code).unwrap() }
}

fn solve(code: &str, len: u64) -> Table {
    solve_table(Kernel::best(), spec(code), len).unwrap()
}

fn any_code(rng: &mut StdRng) -> String {
    if rng.random_ratio(1, 8) {
        return "grundy".into();
    }
    let (len, blank) = *[(2, 0.0), (3, 0.0), (4, 0.2), (32, 0.9)].choose(rng).unwrap();
    let digits = (0..len).map(|_| if rng.random_bool(blank) { 0 } else { rng.random_range(0..8) }.to_string());
    let digits: String = digits.collect();
    format!("{}.{digits}", if rng.random_ratio(1, 5) { 4 } else { 0 })
}

fn table_of(spec: &TableSpec, values: &[u16], capacity: usize) -> Table {
    let table = Table::new(spec.clone(), capacity as u64).unwrap();
    table.append(&Slice::of_values(0, values.to_vec())).unwrap();
    table
}

/// `prefix` and the `len` values that follow it by the definition, whether or not the prefix is right.
fn continued(spec: &TableSpec, prefix: &[u16], len: usize) -> Vec<u16> {
    let table = table_of(spec, prefix, prefix.len() + len);
    while table.len() < table.capacity() {
        table.append(&Slice::of_values(table.len(), vec![reference::entry(&table, table.len()).unwrap()])).unwrap();
    }
    table.values().to_vec()
}

/// Fills a table from `known` values on as a cluster does, with three ranges that work ahead at random moments.
fn check_wavefront(spec: &TableSpec, expected: &[u16], known: usize, longest: u64, rng: &mut StdRng) {
    for kernel in kernels() {
        let table = table_of(spec, &expected[..known], expected.len());
        let mut solvers = std::collections::VecDeque::new();
        let mut leased = table.len();
        while table.len() < table.capacity() {
            while solvers.len() < 3 && leased < table.capacity() {
                let end = leased + rng.random_range(1..=longest);
                solvers.push_back(RangeSolver::new(kernel, &table, std::mem::replace(&mut leased, end)..end));
            }
            for solver in &mut solvers {
                let polls_left = Cell::new(*[0, 1, 2, 50, usize::MAX, usize::MAX].choose(rng).unwrap());
                solver.absorb(&|| polls_left.replace(polls_left.get().saturating_sub(1)) == 0);
            }
            table.append(&solvers.pop_front().unwrap().resolve()).unwrap();
        }
        let wrong = table.values().iter().zip(expected).position(|(found, right)| found != right);
        assert_eq!(wrong, None, "{spec} from {known}, {kernel}");
    }
}

#[test]
fn every_kernel_matches_the_reference_on_random_codes() {
    for seed in 0..40 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let spec = spec(&any_code(rng));
        let expected = reference::values(TableKind::Nim, &spec.moves, 3500);
        check_wavefront(&spec, &expected, 0, if seed % 2 == 0 { 300 } else { 3000 }, rng);
    }
}

#[test]
fn a_mask_that_changes_or_takes_in_the_heap_s_parity_changes_no_value() {
    let mask = |code, len| {
        let figures = NimValues::new(&solve(code, len), len).unwrap().splitting.unwrap();
        (figures.mask, figures.mask_swaps_for)
    };
    assert!([".106", ".104", ".127"].iter().all(|code| mask(code, 9000).1.is_some()));
    assert!([".6", ".16", ".56"].iter().all(|code| mask(code, 300) != mask(code, 9000)));
    for code in [".106", ".104", ".127", ".6", ".16", ".56"] {
        let expected = reference::values(TableKind::Nim, &spec(code).moves, 9000);
        check_wavefront(&spec(code), &expected, 0, 1500, &mut StdRng::seed_from_u64(1));
    }
}

/// Made-up tables reach what real ones do only after millions of heaps: large values, and rare heaps that come late.
#[test]
fn made_up_tables_are_continued_by_the_definition() {
    for seed in 0..36 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let spec = spec(&any_code(rng));
        let len = *[700, 3000, 3000, 40_000].choose(rng).unwrap();
        let bound = *[8, 64, 600, 1500].choose(rng).unwrap();
        let mask = rng.random_range(1..bound);
        let rare_share = *[0.002, 0.02, 0.1, 0.5].choose(rng).unwrap();
        let last_rare = *[len / 2, len].choose(rng).unwrap();
        let high = *[0, 0, 0x8000].choose(rng).unwrap();
        let mut prefix = vec![0_u16];
        while prefix.len() < len {
            let is_rare = prefix.len() < last_rare && rng.random_bool(rare_share);
            let mut values = std::iter::repeat_with(|| rng.random_range(0..bound));
            let value = values.find(|value: &u16| (value & mask).count_ones().is_multiple_of(2) == is_rare).unwrap();
            prefix.push(if rng.random_ratio(1, 50) { value | high } else { value });
        }
        check_wavefront(&spec, &continued(&spec, &prefix, 300), len, 100, rng);
    }
}

#[test]
fn a_guess_fails_at_a_planted_rare_heap_and_holds_on_a_deep_witness() {
    // All values are 1 but for one 2 near the middle. So each heap has one witness for 3, and none for 2. Under the
    // mask 3, that makes 2 the right guess. With a second 2 far from it, 3 is the only option between 1 and 4.
    let spec = spec("4.0");
    for (len, late) in [(60_000, 25_000), (1_200_000, 1_100_000)] {
        for planted in [vec![(late, 2)], vec![(late, 2), (5, 3)], vec![(late, 0), (9, 3)], vec![(9, 3), (7, 0)]] {
            let mut prefix = vec![1; len];
            prefix[0] = 0;
            for &(heap, value) in planted.iter() {
                prefix[heap] = value;
            }
            let expected = continued(&spec, &prefix, 24);
            check_wavefront(&spec, &expected, len, 8, &mut StdRng::seed_from_u64(2));
        }
    }
    // Grundy's game itself has rare heaps after long gaps, such as 82860.
    let expected = solve_table(Kernel::PORTABLE, self::spec("grundy"), 83_500).unwrap();
    let rare = NimValues::new(&expected, u64::MAX).unwrap().splitting.unwrap();
    assert_eq!(rare.last_rare, Some(82_860));
    check_wavefront(expected.spec(), expected.values(), 78_000, 1200, &mut StdRng::seed_from_u64(3));
}

/// Splits are searched in vectors, in chunks of 256, and past 64 chunks in another way. The last is the most even one.
#[test]
fn a_lone_witness_is_found_at_each_edge_of_the_search() {
    let rng = &mut StdRng::seed_from_u64(5);
    for (code, take) in [("4.0", 0), (".04", 2)] {
        for middle in [8 * 256, 70 * 256 - 1, 70 * 256, 70 * 256 + 1] {
            let spec = spec(code);
            let left = 2 * middle + 1;
            let edges = [1, 32, 33, 64, 65, 256, 257, 64 * 256, 64 * 256 + 1, middle - 1, middle];
            for small in edges.into_iter().filter(|&small| small <= middle) {
                // Odd values are common. Of the next heap's splits, only 5 ^ 7 gives the rare value 2.
                let mut prefix = vec![1; left + take];
                prefix[0] = 0;
                prefix[100] = 0;
                prefix[small] = 5;
                prefix[left - small] = 7;
                let expected = continued(&spec, &prefix, 2);
                assert_eq!(expected[prefix.len()], 3);
                check_wavefront(&spec, &expected, prefix.len(), 2, rng);
            }
        }
    }
}

#[test]
fn a_period_continues_a_table_only_where_the_definition_would() {
    let spec = spec(".07");
    let rng = &mut StdRng::seed_from_u64(4);
    let right = solve(".07", 3_000_000).values().to_vec();
    assert_eq!(right[1..=1_000_000].iter().filter(|&&value| value != 0).count(), 852_938);
    // Values that repeat but break the rules, and a slip after the period was proved.
    let mut slipped = right[..3000].to_vec();
    slipped[2990] ^= 1;
    for prefix in [vec![1; 3000], [0, 5].repeat(1500), slipped] {
        check_wavefront(&spec, &continued(&spec, &prefix, 200), 3000, 60, rng);
    }
}

#[test]
fn verifying_finds_the_first_wrong_value() {
    for (code, kernel) in [".167", ".06"].into_iter().flat_map(|code| kernels().into_iter().map(move |k| (code, k))) {
        let mut values = solve(code, 4000).values().to_vec();
        let table = table_of(&spec(code), &values, 4000);
        assert!(
            [3000..4000, 0..900, 900..3500].into_iter().all(|range| first_wrong_entry(kernel, &table, range).is_none())
        );
        values[3333] ^= 1;
        assert_eq!(first_wrong_entry(kernel, &table_of(&spec(code), &values, 4000), 3000..4000), Some(3333));
    }
}

#[test]
fn the_first_65536_heaps_have_the_published_figures() {
    for (code, published) in [
        ("grundy", (230, 3_851_051, 0xfe, 1273)),
        (".6", (284, 7_151_097, 0x1ee, 1584)),
        (".167", (52, 897_506, 0x3d, 60)),
        (".007", (722, 15_001_829, 0x3b8, 13_965)),
        (".06", (775, 15_930_142, 0x3a0, 23_288)),
    ] {
        let table = solve(code, 1 << 16);
        let figures = NimValues::new(&table, u64::MAX).unwrap();
        let sum = table.values().iter().map(|&value| u64::from(value)).sum();
        let more = figures.splitting.unwrap();
        assert_eq!((figures.largest, sum, more.mask, more.rare_count), published, "{code}");
        assert_eq!(more.records.last(), Some(&(figures.largest_first_at, figures.largest)));
        if code == "grundy" {
            let stones = Stones::new(&table, u64::MAX).unwrap();
            assert_eq!([(more.cold_count, more.last_cold), (stones.cold_count, stones.last_cold)], [(42, 1222); 2]);
        }
    }
}

#[test]
fn first_occurrences_end_at_a_value_that_is_skipped() {
    let figures = NimValues::new(&solve("kayles", 20), u64::MAX).unwrap();
    assert_eq!((figures.first_occurrences, figures.largest, figures.largest_first_at), (vec![0, 1, 2, 3, 5], 7, 15));
}

#[test]
fn published_periods_are_proved_by_just_the_heaps_that_the_theorem_needs() {
    for (code, period, preperiod, digits) in [
        (".77", 12, 71, 2),
        (".07", 34, 53, 2),
        (".137", 34, 52, 3),
        ("4.330300003", 11_060, 322, 9),
        (".45", 20, 498, 2),
        (".156", 349, 3479, 3),
        (".356", 142, 7315, 3),
        (".16", 149_459, 105_351, 2),
    ] {
        let find = |up_to| Period::find(&spec(code).moves, Measure::NimValues, up_to, |_| true).unwrap();
        let needed = 2 * preperiod + 2 * period + digits;
        assert_eq!(find(needed - 1).map(|found| (found.period, found.preperiod)), Some((period, preperiod)), "{code}");
        assert_eq!(find(needed - 2), None, "{code}");
    }
    assert!(Period::find(&spec("grundy").moves, Measure::NimValues, 1000, |_| true).is_err());
}

#[test]
fn a_proved_period_is_the_least_and_holds_far_beyond_its_proof() {
    let mut proved = 0;
    for code in (0..512).map(|digits| format!("{}.{:03o}", digits % 2 * 4, digits)) {
        let values = reference::values(TableKind::Nim, &spec(&code).moves, 900);
        let outcomes: Vec<u16> = values.iter().map(|&value| value.min(1)).collect();
        for (measure, entries) in [(Measure::NimValues, values), (Measure::Outcomes, outcomes)] {
            let Some(found) = Period::find(&spec(&code).moves, measure, 299, |_| true).unwrap() else { continue };
            let period = (1..300).find(|period| entries[300..900 - period] == entries[300 + period..]).unwrap();
            let preperiod = (0..).find(|&start| entries[start..900 - period] == entries[start + period..]).unwrap();
            assert_eq!((found.period, found.preperiod), (period as u64, preperiod as u64), "{code}");
            proved += 1;
        }
    }
    assert!(proved > 400, "{proved}");
}

#[test]
fn winning_moves_match_a_search_of_the_game_tree() {
    for seed in 0..150 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let code = any_code(rng);
        let heaps: Vec<u64> = (0..rng.random_range(1..4)).map(|_| rng.random_range(0..10)).collect();
        let moves = spec(&code).moves;
        let table = solve(&code, 10);
        let solution = Play::Normal.solve((&mut Lookup::new(table.clone()), true), &moves, &heaps, usize::MAX).unwrap();
        let leaves = solution.leaves.iter().map(|parts| parts.iter().copied().filter(|&part| part > 0).collect());
        let found: Vec<_> = solution.moves.into_iter().zip(leaves).collect();
        assert_eq!(found, search::winning_moves(&heaps, &moves), "{code} {heaps:?}");
        let takes = solve_heaps(&mut Lookup::new(table), &heaps, usize::MAX).unwrap().moves;
        assert_eq!(takes, search::winning_takes(&heaps, &moves), "{code} {heaps:?}");
    }
}

#[test]
fn a_period_gives_the_same_moves_as_a_table() {
    for code in ["kayles", ".07", "4.7", ".45", ".12"] {
        let moves = spec(code).moves;
        let table = solve(code, 3000);
        let periodic = Periodic::find(&moves, Measure::NimValues, 3000, |_| true).unwrap().unwrap();
        for heaps in (2950..3000).map(|heap| [heap, heap % 97]) {
            let expected = Play::Normal.solve((&mut Lookup::new(table.clone()), true), &moves, &heaps, usize::MAX);
            assert_eq!(Play::Normal.solve((&mut &periodic, true), &moves, &heaps, usize::MAX), expected, "{code}");
        }
        let cold = periodic.cold_heaps(0).take_while(|&heap| heap < 3000);
        assert!(cold.eq(reference::cold_heaps(&moves, 3000)), "{code}");
    }
    // Project Euler 306.
    let dawson = Periodic::find(&spec(".07").moves, Measure::NimValues, 1000, |_| true).unwrap().unwrap();
    assert_eq!(1_000_001 - dawson.cold_count(1_000_001), 852_938);
}

#[test]
fn what_cannot_serve_a_code_refuses_it() {
    let moves = spec("kayles").moves;
    for kind in [TableKind::Cold, TableKind::Strip] {
        assert!(Table::new(TableSpec { kind, moves: moves.clone() }, 9).is_err());
    }
    let board = Board { widths: moves.clone(), ..Board::square(5) };
    assert!(winning_move_count(&board).is_err() && reference::winning_move_count(&board).is_err());
    assert!(Play::Misere.moves_for(&moves).is_err() && Play::Misere.moves_for(&spec(".13").moves).is_err());
    assert_eq!(Play::Misere.moves_for(&spec(".303").moves), MoveSet::from_moves([1, 3]));
}
