//! Figures that others have published, each with its source.

use mexwave_games::{
    Axis, Board, Family, Heaps, Kernel, Table, TableKind, TableSpec, WinningMoveCounts, solve_table,
    winner_square_game, winning_move_count,
};

fn squares(kind: TableKind, max_heap: u64) -> Table {
    solve_table(Kernel::best(), Heaps::squares(max_heap).table(kind), max_heap + 1).unwrap()
}

#[test]
fn winning_first_moves() {
    let project_euler_459 = [(1, 1), (2, 0), (5, 8), (100, 31_395)];
    // From github.com/kmmbvnr/rank.
    let rank = [(3000, 55_837_744), (10_000, 2_477_885_152)];
    let [across, up] = Axis::BOTH.map(|axis| solve_table(Kernel::best(), Board::square(1).table(axis), 10_001));
    let series: Vec<u128> = WinningMoveCounts::new(across.unwrap(), up.unwrap()).collect();
    for (side, count) in project_euler_459.into_iter().chain(rank) {
        assert_eq!((winning_move_count(&Board::square(side)).unwrap(), series[side as usize - 1]), (count, count));
    }
    // Several public solvers of Project Euler 459 agree on it.
    assert_eq!(winning_move_count(&Board::square(1_000_000)).unwrap(), 3_996_390_106_631);
}

#[test]
fn the_examples_of_leetcode_1510() {
    assert_eq!([1, 2, 4, 7, 17].map(|n| winner_square_game(n).unwrap()), [true, false, true, false, false]);
}

#[test]
fn cold_heaps() {
    let table = squares(TableKind::Cold, 40_000_000);
    let a030193 = [0, 2, 5, 7, 10, 12, 15, 17, 20, 22, 34, 39, 44, 52, 57, 62, 65, 67, 72, 85, 95, 109, 119];
    assert_eq!(table.cold_heaps(0..120).collect::<Vec<_>>(), a030193);
    // From github.com/sen-ltd/subtract-a-square.
    assert_eq!([1_000_000, 10_000_000].map(|last| table.cold_heaps(0..last + 1).count()), [13_952, 69_489]);
    // From Wikipedia, "Subtract a square".
    assert_eq!(table.cold_heaps(0..40_000_000).filter(|heap| heap % 10 == 6).collect::<Vec<_>>(), [11_356]);
}

#[test]
fn nim_values() {
    let table = squares(TableKind::Nim, 1_000_000);
    let a297963 = [0, 1, 4, 25, 28, 29, 75, 103, 200, 234, 315, 364, 479, 633, 802, 1054];
    let first = |value| table.values().iter().position(|&other| other == value).unwrap();
    assert_eq!((0..16).map(first).collect::<Vec<_>>(), a297963);
    // From github.com/sen-ltd/subtract-a-square.
    assert_eq!(table.largest(), 168);
}

#[test]
fn the_cold_triples_of_project_euler_310() {
    let table = squares(TableKind::Nim, 100_000);
    let triples = |last: usize| {
        let mut counts = [0_u64; 256];
        for &value in table.values()[..=last].iter() {
            counts[usize::from(value)] += 1;
        }
        let ordered: u64 =
            (0..256 * 256).map(|i| counts[i / 256] * counts[i % 256] * counts[(i / 256) ^ (i % 256)]).sum();
        // Burnside's lemma over the six orders of three heaps. Two equal heaps cancel, so the third must be cold.
        (ordered + 3 * (last as u64 + 1) * counts[0] + 2 * counts[0]) / 6
    };
    assert_eq!([29, 100_000].map(triples), [1160, 2_586_528_661_783]);
}

#[test]
fn the_ruler_game_of_fergusons_game_theory() {
    let table = solve_table(Kernel::best(), TableSpec { kind: TableKind::Strip, moves: Family::All.into() }, 17);
    let lone_coins: Vec<u16> = table.unwrap().values().windows(2).map(|pair| pair[0] ^ pair[1]).collect();
    assert_eq!(lone_coins, [1, 2, 1, 4, 1, 2, 1, 8, 1, 2, 1, 4, 1, 2, 1, 16]);
}
