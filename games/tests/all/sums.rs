//! Sums of heaps of different games, and the rules of single moves, against a search of the game tree.

use std::collections::HashMap;

use mexwave_games::*;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

fn games() -> Vec<MoveSet> {
    let left_out = MoveSet::from_moves([2, 3]).unwrap();
    let sets = [MoveSet::SQUARES, Family::All.into(), MoveSet::all_but(&left_out).unwrap(), left_out];
    let codes = ["0.303", "kayles", "grundy", "4.305", "0.137", "0.04"].map(|code| MoveSet::from_code(code).unwrap());
    sets.into_iter().chain(codes).collect()
}

/// Each move from a heap, by the words of the rules: the stones that it takes, and the parts that it leaves.
fn options(game: &MoveSet, heap: u64) -> Vec<(u64, [u64; 2])> {
    if !game.is_code() {
        return game.up_to(heap).map(|take| (take, [0, heap - take])).collect();
    }
    let mut options = Vec::new();
    for (take, digit) in (0..=heap).zip(game.digits()) {
        for small in 0..=(heap - take) / 2 {
            let parts = [small, heap - take - small];
            let heaps_left = parts.iter().filter(|&&part| part > 0).count();
            if digit >> heaps_left & 1 == 1 && (game.game() != Game::Grundy || parts[0] != parts[1]) {
                options.push((take, parts));
            }
        }
    }
    options
}

struct Search {
    games: Vec<MoveSet>,
    play: Play,
    known: HashMap<Vec<(usize, u64)>, bool>,
}

impl Search {
    fn wins(&mut self, mut heaps: Vec<(usize, u64)>) -> bool {
        heaps.retain(|&(_, heap)| heap > 0);
        heaps.sort_unstable();
        if let Some(&wins) = self.known.get(&heaps) {
            return wins;
        }
        let is_over = heaps.iter().all(|&(game, heap)| options(&self.games[game], heap).is_empty());
        let wins = if is_over { self.play == Play::Misere } else { !self.winning_moves(&heaps).is_empty() };
        self.known.insert(heaps, wins);
        wins
    }

    fn winning_moves(&mut self, heaps: &[(usize, u64)]) -> Vec<(Take, [u64; 2])> {
        let mut winning = Vec::new();
        for (heap_index, &(game, heap)) in heaps.iter().enumerate() {
            for (stones, parts) in options(&self.games[game], heap) {
                let mut next = heaps.to_vec();
                next.splice(heap_index..=heap_index, parts.map(|part| (game, part)));
                if !self.wins(next) {
                    winning.push((Take { heap_index, stones }, parts));
                }
            }
        }
        winning
    }
}

#[test]
fn a_sum_of_different_games_has_the_winning_moves_of_its_game_tree() {
    let random = &mut StdRng::seed_from_u64(20);
    // Misère play is only for the first five, which are subtraction games.
    for (play, count) in [(Play::Normal, 10), (Play::Misere, 5)] {
        let table = |moves| solve_table(Kernel::best(), TableSpec { kind: TableKind::Nim, moves }, 9).unwrap();
        let mut tables: Vec<Lookup> = games().into_iter().map(table).map(Lookup::new).collect();
        let mut tables: Vec<&mut Lookup> = tables.iter_mut().collect();
        let mut search = Search { games: games(), play, known: HashMap::new() };
        for _ in 0..150 {
            let heaps = [(); 3].map(|()| (random.random_range(0..count), random.random_range(0..9)));
            let solution = play.solve_games(&mut tables[..count], &heaps, usize::MAX).unwrap();
            assert_eq!(solution.first_player_wins, search.wins(heaps.into()), "{play:?} {heaps:?}");
            let moves: Vec<_> = solution.moves.into_iter().zip(solution.leaves).collect();
            assert_eq!(moves, search.winning_moves(&heaps), "{play:?} {heaps:?}");
        }
        assert_eq!(play.solve_games(&mut tables, &[(5, 3)], 0).is_ok(), play == Play::Normal);
        assert!(play.solve_games(&mut tables[..1], &[(1, 3)], 0).is_err());
    }
}

#[test]
fn a_move_is_allowed_just_if_the_rules_list_it() {
    for game in games() {
        for heap in 0..14 {
            let all = (0..=heap).flat_map(|take| (0..=(heap - take) / 2).map(move |small| (take, small)));
            let all = all.map(|(take, small)| (take, [small, heap - take - small]));
            let allowed: Vec<_> = all.filter(|&(take, parts)| game.may_leave(take, parts)).collect();
            assert_eq!(allowed, options(&game, heap), "{game} {heap}");
            assert_eq!(game.first_move(heap), allowed.first().copied(), "{game} {heap}");
        }
    }
}
