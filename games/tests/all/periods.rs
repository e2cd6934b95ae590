//! Periods, misère play and counts of lost positions, each against a plain computation from the rules.

use std::collections::HashMap;

use mexwave_games::figures::{NimValues, Stones};
use mexwave_games::*;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

const MEASURES: [Measure; 3] = [Measure::NimValues, Measure::Outcomes, Measure::MisereOutcomes];

fn entries(moves: &MoveSet, measure: Measure, len: u64) -> Vec<u64> {
    let mut entries: Vec<u64> = Vec::new();
    for heap in 0..len {
        let options: Vec<u64> = moves.up_to(heap).map(|take| entries[(heap - take) as usize]).collect();
        entries.push(match measure {
            Measure::NimValues => (0..).find(|value| !options.contains(value)).unwrap(),
            Measure::Outcomes => options.contains(&0).into(),
            _ => (options.contains(&0) || options.is_empty()).into(),
        });
    }
    entries
}

/// The period and preperiod, from the first window that has been seen before.
fn plain_period(moves: &MoveSet, measure: Measure, len: u64) -> Option<(u64, u64)> {
    let entries = entries(moves, measure, len);
    let mut seen = HashMap::new();
    let mut windows = entries.windows(moves.up_to(u64::MAX).last().unwrap_or(1) as usize).zip(0..);
    windows.find_map(|(window, heap)| seen.insert(window, heap).map(|first| (heap - first, first)))
}

fn pair(found: Option<Period>) -> Option<(u64, u64)> {
    found.map(|found| (found.period, found.preperiod))
}

fn found(moves: &MoveSet, measure: Measure, up_to: u64) -> Option<(u64, u64)> {
    pair(Period::find(moves, measure, up_to, |_| true).unwrap())
}

/// Up to five runs of moves, or none. One set in four has long runs, and so many moves.
fn random_set(random: &mut StdRng) -> MoveSet {
    let (reach, longest) = if random.random_ratio(1, 4) { (90, 70) } else { (14, 2) };
    let count = random.random_range(0..6);
    let runs = (0..count).map(|_| (random.random_range(1..reach), random.random_range(0..longest)));
    MoveSet::from_runs(runs.map(|(first, more)| first..=first + more)).unwrap()
}

fn all_but(excluded: impl IntoIterator<Item = u64>) -> MoveSet {
    MoveSet::all_but(&MoveSet::from_moves(excluded).unwrap()).unwrap()
}

fn random_all_but(random: &mut StdRng) -> MoveSet {
    let count = random.random_range(1..9);
    all_but((0..count).map(|_| random.random_range(1..14)))
}

#[test]
fn known_saltuses() {
    for (excluded, period, preperiod, saltus) in [
        (&[][..], 1, 0, 1),
        (&[2, 3], 4, 0, 2),
        (&[1, 2, 3], 4, 0, 1),
        (&[3, 6, 7, 9], 12, 0, 3),
        (&[2, 3, 6, 8], 9, 42, 3),
        (&[2, 5, 7, 13], 30, 0, 10),
        // With one move k left out, each stretch of k values comes twice. These pass 16 bits within one period.
        (&[70_000], 140_000, 0, 70_000),
    ] {
        let found = Period::find(&all_but(excluded.to_vec()), Measure::NimValues, 1 << 20, |_| true).unwrap();
        assert_eq!(found, Some(Period { period, preperiod, saltus }), "{excluded:?}");
    }
    let game = periodic(&all_but([2, 3]), Measure::NimValues);
    assert_eq!((game.value(u64::MAX), game.largest()), (u64::MAX / 2, u64::MAX / 2));
    assert_eq!(game.moves_to(u64::MAX, 1, 9).unwrap(), [u64::MAX - 3, u64::MAX - 1]);
    assert_eq!((game.first_with(u64::MAX / 2), game.first_with(1 << 63)), (Some(u64::MAX - 2), None));
}

/// The least period that holds, with one rise, over the last two thirds of some entries.
fn plain_period_with_saltus(entries: &[u64]) -> Option<Period> {
    (1..entries.len() / 3).find_map(|period| {
        let rises: Vec<u64> = entries.iter().zip(&entries[period..]).map(|(a, b)| b.wrapping_sub(*a)).collect();
        let saltus = rises[rises.len() - 1];
        let preperiod = rises.iter().rposition(|&rise| rise != saltus).map_or(0, |heap| heap + 1);
        (preperiod < entries.len() / 3).then_some(Period { period: period as u64, preperiod: preperiod as u64, saltus })
    })
}

#[test]
fn an_all_but_game_has_the_period_of_its_table_exactly_when_the_heaps_prove_it() {
    let random = &mut StdRng::seed_from_u64(19);
    let mut with_a_preperiod = 0;
    for moves in (0..150).map(|_| random_all_but(random)) {
        for measure in MEASURES {
            let expected = plain_period_with_saltus(&entries(&moves, measure, 600)).unwrap();
            let last = expected.preperiod + expected.period + 2 * moves.largest_excluded().unwrap() - 1;
            let found = [last - 1, last, 9999].map(|up_to| Period::find(&moves, measure, up_to, |_| true).unwrap());
            assert_eq!(found, [None, Some(expected), Some(expected)], "{moves} {measure:?}");
            with_a_preperiod += u32::from(expected.saltus > 0 && expected.preperiod > 0);
        }
    }
    assert!(with_a_preperiod >= 5, "{with_a_preperiod}");
}

#[test]
fn published_periods() {
    for (moves, outcomes, values) in [
        (&[2, 4, 7][..], (3, 4), (3, 8)),
        (&[2, 5, 7], (22, 0), (22, 0)),
        (&[4, 9, 12], (21, 14), (21, 18)),
        // Althöfer and Bültermann.
        (&[2, 8, 25, 33], (675, 0), (675, 53)),
        (&[2, 16, 61, 75, 77], (3_539_830, 0), (3_539_830, 131)),
        (&[2, 3, 5, 7, 9, 10, 13, 14, 16, 18, 20, 21, 22, 23], (119, 0), (3570, 1012)),
    ] {
        let moves = MoveSet::from_moves(moves.iter().copied()).unwrap();
        assert_eq!(
            [Measure::Outcomes, Measure::NimValues].map(|of| found(&moves, of, 1 << 23)),
            [Some(outcomes), Some(values)]
        );
    }
}

#[test]
fn a_period_is_given_exactly_when_the_heaps_prove_it() {
    let random = &mut StdRng::seed_from_u64(15);
    for _ in 0..250 {
        let moves = random_set(random);
        for measure in MEASURES {
            let expected = plain_period(&moves, measure, 1500);
            assert_eq!(found(&moves, measure, 1499), expected, "{moves} {measure:?}");
            let Some((period, preperiod)) = expected else { continue };
            let last = preperiod + period + moves.up_to(u64::MAX).last().unwrap_or(1) - 1;
            assert_eq!(
                [last - 1, last].map(|up_to| found(&moves, measure, up_to)),
                [None, expected],
                "{moves} {measure:?}"
            );
            let table = |kind| solve_table(Kernel::best(), TableSpec { kind, moves: moves.clone() }, 5000).unwrap();
            let reported = |up_to| match measure {
                Measure::NimValues => pair(NimValues::new(&table(TableKind::Nim), up_to).unwrap().period),
                _ => pair(Stones::new(&table(TableKind::Cold), up_to).unwrap().period),
            };
            if measure != Measure::MisereOutcomes {
                assert_eq!([last - 1, last, 4999].map(reported), [None, expected, expected], "{moves} {measure:?}");
            }
        }
    }
    assert!(Period::find(&MoveSet::SQUARES, Measure::Outcomes, 99, |_| true).is_err());
}

#[test]
fn every_kernel_finds_the_periods_of_many_sets() {
    let random = &mut StdRng::seed_from_u64(16);
    for (bits, up_to) in [(9, 200), (24, 5000), (32, 400), (33, 5000), (64, 5000)] {
        let sparse = |_| (random.random::<u64>() & random.random::<u64>()) >> (64 - bits);
        let sets: Vec<u64> = (0..203).map(sparse).collect();
        let moves = |set: u64| MoveSet::from_moves((1..=64).filter(|length| set >> (length - 1) & 1 == 1)).unwrap();
        let expected: Vec<_> = sets.iter().map(|&set| found(&moves(set), Measure::Outcomes, up_to)).collect();
        for kernel in Kernel::available() {
            let periods = outcome_periods(kernel, &sets, up_to);
            assert!(periods.iter().filter(|&&period| period > 0).count() > 100, "{kernel} {bits}");
            for (period, expected) in periods.into_iter().zip(&expected).filter(|(period, _)| *period > 0) {
                assert_eq!(Some(period.into()), expected.map(|expected| expected.0), "{kernel} {bits}");
            }
        }
    }
}

fn periodic(moves: &MoveSet, measure: Measure) -> Periodic {
    Periodic::find(moves, measure, 1 << 22, |_| true).unwrap().unwrap()
}

#[test]
fn a_periodic_game_has_the_values_moves_and_histogram_of_its_table() {
    let random = &mut StdRng::seed_from_u64(17);
    let mut sets: Vec<MoveSet> = (0..120).map(|_| random_set(random)).collect();
    sets.extend((0..120).map(|_| random_all_but(random)));
    for moves in sets.into_iter().chain([Family::All.into()]) {
        let game = periodic(&moves, Measure::NimValues);
        let values = entries(&moves, Measure::NimValues, 500);
        assert!((0..500).map(|heap| game.value(heap)).eq(values.iter().copied()), "{moves}");
        let bound = values.iter().max().unwrap() + 3;
        for (heap, wanted) in (0..40).map(|_| (random.random_range(0..500), random.random_range(0..bound))) {
            let expected: Vec<u64> =
                moves.up_to(heap).filter(|take| values[(heap - take) as usize] == wanted).collect();
            assert_eq!(game.moves_to(heap, wanted, usize::MAX).unwrap(), expected, "{moves} {heap} {wanted}");
            let mut cold = (0..500).filter(|&heap| values[heap as usize] == 0);
            assert_eq!(game.cold_count(heap), cold.clone().filter(|&cold| cold < heap).count() as u64, "{moves}");
            assert_eq!(
                game.cold_heaps(heap / 4).next().filter(|&heap| heap < 500),
                cold.nth(heap as usize / 4),
                "{moves}"
            );
            let first = values.iter().position(|&value| value == wanted).map(|heap| heap as u64);
            assert_eq!(game.first_with(wanted).filter(|&heap| heap < 500), first, "{moves}");
            assert_eq!(game.value_count(heap), values[..heap as usize].iter().max().map_or(0, |largest| largest + 1));
            let count = values[..=heap as usize].iter().filter(|&&value| value == wanted).count() as u128;
            assert_eq!(
                game.histogram(heap).unwrap().get(wanted as usize).copied().unwrap_or(0),
                count,
                "{moves} {heap}"
            );
        }
    }
    let nim = periodic(&Family::All.into(), Measure::NimValues);
    assert_eq!((nim.value(u64::MAX), nim.moves_to(u64::MAX, 1, 9).unwrap()), (u64::MAX, vec![u64::MAX - 1]));
}

/// The winning moves by a search of the whole game tree, and whether the player to move wins.
fn search(moves: &MoveSet, play: Play, heaps: &[u64], known: &mut HashMap<Vec<u64>, bool>) -> (bool, Vec<Take>) {
    let takes = (0..heaps.len())
        .flat_map(|heap_index| moves.up_to(heaps[heap_index]).map(move |stones| Take { heap_index, stones }));
    let mut takes: Vec<Take> = takes.collect();
    let is_over = takes.is_empty();
    takes.retain(|take| {
        let mut next = heaps.to_vec();
        next[take.heap_index] -= take.stones;
        if !known.contains_key(&next) {
            let wins = search(moves, play, &next, known).0;
            known.insert(next.clone(), wins);
        }
        !known[&next]
    });
    (!takes.is_empty() || is_over && play == Play::Misere, takes)
}

#[test]
fn positions_and_counts_agree_with_the_game_tree_under_both_endings() {
    let random = &mut StdRng::seed_from_u64(18);
    for (moves, play) in
        (0..60).map(|_| random_set(random)).flat_map(|moves| [(moves.clone(), Play::Normal), (moves, Play::Misere)])
    {
        let values = periodic(&moves, Measure::NimValues);
        let outcomes = periodic(&moves, Measure::Outcomes);
        let known = &mut HashMap::new();
        let mut lost = 0;
        for heaps in (0..12).flat_map(|a| (a..12).flat_map(move |b| (b..12).map(move |c| [c, a, b]))) {
            let solution = play.solve((&mut &values, true), &moves, &heaps, usize::MAX).unwrap();
            lost += u32::from(!solution.first_player_wins);
            assert_eq!(
                (solution.first_player_wins, solution.moves),
                search(&moves, play, &heaps, known),
                "{moves} {heaps:?}"
            );
        }
        assert_eq!(lost_position_count(&values.histogram(11).unwrap(), 3, play).unwrap(), lost.to_string(), "{moves}");
        for heap in 0..60 {
            let solution = play.solve((&mut &outcomes, false), &moves, &[heap], usize::MAX).unwrap();
            assert_eq!(
                (solution.first_player_wins, solution.moves),
                search(&moves, play, &[heap], known),
                "{moves} {heap}"
            );
            for (take, reply) in solution.replies {
                assert_eq!(reply, search(&moves, play, &[heap - take], known).1.first().map(|reply| reply.stones));
            }
        }
    }
}

#[test]
fn counts_are_exact_past_128_bits() {
    // With no moves every position is lost, and there are C(2^64 + 2, 3).
    let all = lost_position_count(&[1 << 64], 3, Play::Normal).unwrap();
    assert_eq!(all, "1046183622564446794142772753995080301088228792484459708416");
    let small = |heaps| lost_position_count(&[2, 3], heaps, Play::Normal).unwrap();
    assert_eq!([0, 1, 2, 4].map(small), ["1", "2", "9", "38"]);
}
