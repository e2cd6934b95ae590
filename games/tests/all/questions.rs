//! Answers about positions, against game-tree search and the plain histograms.

use mexwave_games::{
    Axis, Board, Entries, Error, Factors, Family, Kernel, Lookup, MoveSet, Position, Table, TableKind, TableSpec,
    WinningMoveCounts, figures, reference, search, solve_heaps, solve_table, try_each_move, winning_first_moves,
    winning_move_count,
};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// Every family, and sets without 1, with one move, with none that is legal and with none at all.
fn sets() -> Vec<MoveSet> {
    let lists: [&[u64]; 6] = [&[2, 3], &[2, 5, 7], &[1], &[1, 3, 4], &[1_000_000], &[]];
    let lists = lists.map(|moves| MoveSet::from_moves(moves.iter().copied()).unwrap());
    Family::KNOWN.iter().map(|&family| family.into()).chain(lists).collect()
}

fn table(kind: TableKind, moves: &MoveSet, last: u64) -> Table {
    solve_table(Kernel::best(), TableSpec { kind, moves: moves.clone() }, last + 1).unwrap()
}

fn strips(board: &Board) -> [Table; 2] {
    Axis::BOTH.map(|axis| table(TableKind::Strip, &board.table(axis).moves, board.side(axis)))
}

fn any_board(rng: &mut StdRng, width: u64, height: u64) -> Board {
    let mut set = || sets().choose(rng).unwrap().clone();
    Board { width, height, widths: set(), heights: set() }
}

#[test]
fn heaps_and_sums_agree_with_search() {
    let rng = &mut StdRng::seed_from_u64(1);
    for take in sets() {
        let [mut cold, mut nim] = [TableKind::Cold, TableKind::Nim].map(|kind| Lookup::new(table(kind, &take, 70)));
        for heap in 0..=70 {
            let expected = search::winning_takes(&[0, heap], &take);
            for table in [&mut cold, &mut nim] {
                let answer = solve_heaps(table, &[0, heap], usize::MAX).unwrap();
                assert_eq!((answer.value != 0, &answer.moves), (!expected.is_empty(), &expected), "{heap} by {take}");
            }
        }
        for _ in 0..20 {
            let heaps: Vec<u64> = (0..rng.random_range(2..=3)).map(|_| rng.random_range(0..14)).collect();
            let expected = search::winning_takes(&heaps, &take);
            let answer = solve_heaps(&mut nim, &heaps, usize::MAX).unwrap();
            assert_eq!((answer.value != 0, &answer.moves), (!expected.is_empty(), &expected), "{heaps:?} by {take}");
            assert_eq!(solve_heaps(&mut nim, &heaps, 2).unwrap().moves, expected[..expected.len().min(2)]);
        }
        assert!(solve_heaps(&mut cold, &[71], 1).is_err());
    }
}

#[test]
fn a_lookup_finds_the_moves_that_trying_each_finds() {
    let rng = &mut StdRng::seed_from_u64(2);
    for (take, kind) in sets().iter().flat_map(|take| [(take, TableKind::Cold), (take, TableKind::Nim)]) {
        let mut lookup = Lookup::new(table(kind, take, 9000));
        for _ in 0..40 {
            let heap = rng.random_range(0..=9000);
            let wanted = rng.random_range(0..3);
            let most = *[0, 1, 70, usize::MAX].choose(rng).unwrap();
            assert_eq!(lookup.entry(heap).ok(), lookup.table().entry(heap).map(u64::from));
            assert_eq!(lookup.moves_to(heap, wanted, most), try_each_move(&mut lookup, heap, wanted, most));
        }
    }
}

#[test]
fn any_position_agrees_with_search() {
    for seed in 0..400 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (width, height) = *[(1, 1), (11, 1), (1, 11), (5, 2), (2, 6), (4, 3), (3, 4)].choose(rng).unwrap();
        let board = if seed % 4 == 0 { Board::new(width, height) } else { any_board(rng, width, height) };
        let share = *[0.2, 0.5, 1.0].choose(rng).unwrap();
        let position = Position::new(width as usize, (0..width * height).map(|_| rng.random_bool(share)).collect());
        let position = position.unwrap();
        let [across, up] = strips(&board);
        let expected = search::winning_flips(&position, &board.widths, &board.heights);
        let answer = position.solve(&across, &up, usize::MAX).unwrap();
        assert_eq!((answer.value.0 != 0, &answer.moves), (!expected.is_empty(), &expected), "seed {seed}");
        let few = position.solve(&across, &up, 2).unwrap();
        assert_eq!((few.winning_move_count, few.moves.len()), (expected.len() as u128, expected.len().min(2)));
    }
}

#[test]
fn first_moves_are_those_of_the_white_position() {
    for seed in 0..60 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let width = rng.random_range(1..50);
        let height = rng.random_range(1..50);
        let board = any_board(rng, width, height);
        let [across, up] = strips(&board);
        let white = Position::new(width as usize, vec![true; (width * height) as usize]).unwrap();
        let expected = white.solve(&across, &up, usize::MAX).unwrap().moves;
        assert_eq!(expected.len() as u128, winning_move_count(&board).unwrap(), "seed {seed}");
        let factors = Factors::new(across.values(), up.values());
        let mut tables = [across, up].map(Lookup::new);
        let mut list = |most| winning_first_moves(tables.each_mut(), [width, height], factors.pairs(), most).unwrap();
        assert_eq!(list(usize::MAX), expected, "seed {seed}");
        let few = list(7);
        assert_eq!(few.len(), expected.len().min(7));
        assert!(few.is_sorted_by(|a, b| a < b) && few.iter().all(|flip| expected.binary_search(flip).is_ok()));
    }
}

#[test]
fn every_count_to_300_equals_the_full_histograms() {
    let [across, up] = strips(&Board::square(300));
    let series: Vec<u128> = WinningMoveCounts::new(across, up).collect();
    assert_eq!(series.len(), 300);
    for (side, count) in (1..).zip(series) {
        let board = Board::square(side);
        let expected = reference::winning_move_count(&board).unwrap();
        assert_eq!((count, winning_move_count(&board).unwrap()), (expected, expected), "W({side})");
    }
}

#[test]
fn the_series_holds_for_any_moves() {
    for seed in 0..24 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let board = any_board(rng, 700, 600);
        let [across, up] = strips(&board);
        let series: Vec<u128> = WinningMoveCounts::new(across, up).collect();
        assert_eq!(series.len(), 600);
        for side in [1, 2, 255, 256, 257, 600, rng.random_range(1..600)] {
            let square = Board { width: side, height: side, ..board.clone() };
            assert_eq!(series[side as usize - 1], reference::winning_move_count(&square).unwrap(), "seed {seed}");
        }
    }
}

#[test]
fn a_table_of_the_wrong_kind_is_an_error() {
    let [strip, nim, cold] =
        [TableKind::Strip, TableKind::Nim, TableKind::Cold].map(|kind| table(kind, &MoveSet::SQUARES, 9));
    let is_refused = |error: Option<Error>| matches!(error, Some(Error::WrongTable { .. }));
    let lookup = |table: &Table| Lookup::new(table.clone());
    assert!(is_refused(solve_heaps(&mut lookup(&cold), &[1, 4], 9).err()));
    assert!(is_refused(solve_heaps(&mut lookup(&strip), &[4], 9).err()));
    assert!(is_refused(Position::new(1, vec![true]).unwrap().solve(&strip, &nim, 9).err()));
    assert!(is_refused(Factors::count(Kernel::best(), &Board::square(5), [&nim, &strip]).err()));
    assert!(is_refused(winning_first_moves([&mut lookup(&nim), &mut lookup(&strip)], [5, 5], &[(1, 1)], 9).err()));
    assert!(is_refused(figures::Stones::new(&nim, 9).err()) && is_refused(figures::NimValues::new(&strip, 9).err()));
    assert_eq!(WinningMoveCounts::new(nim, strip).next(), None);
}
