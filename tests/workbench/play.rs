//! `mexwave play`, through a pipe.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::json;

use crate::support::Sandbox;

fn played(sandbox: &Sandbox, game: &str, lines: &str) -> String {
    let shown = sandbox.run_with_input(&format!("play {game}"), lines).expect(0, "").stdout.clone();
    assert!(shown.lines().all(|line| line.chars().count() <= 80), "{shown}");
    shown.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Lines of which some are moves, with enough `auto` among them to end any small game.
fn guesses(random: &mut StdRng, is_board: bool) -> String {
    let mut line = || {
        let [a, b, c, d] = [(); 4].map(|()| random.random_range(1..7));
        match random.random_range(0..8) {
            0 => "auto\n".to_owned(),
            _ if is_board => format!("{}x{} at ({c}, {d})\n", [1, 4][a % 2], [1, 3][b % 2]),
            1..4 => format!("take {a} from {}\n", b + c),
            _ => format!("take {} and leave {b} + {}\n", a % 3, c - 1),
        }
    };
    (0..2000).map(|_| line()).collect()
}

#[test]
fn the_solver_wins_whenever_it_can() {
    let sandbox = Sandbox::new();
    let random = &mut StdRng::seed_from_u64(35);
    let rules =
        ["", "--misere", "--take all --misere", "--take 2,5,7", "--code kayles", "--code grundy", "--code 4.33"];
    let mut games: Vec<String> =
        ["4", "5", "6x3", "3 --widths 2 --heights 1,2"].map(|board| format!("flip {board}")).into();
    for rules in rules {
        for count in [1, 2, 3] {
            let heaps: Vec<String> = (0..count).map(|_| random.random_range(0..13).to_string()).collect();
            games.push(format!("stones {} {rules}", heaps.join(" ")));
        }
    }
    for game in games {
        let is_won = sandbox.json(&format!("query {game}"))["first_player_wins"] == true;
        let (for_mexwave, for_you) = if is_won { ("--second", "") } else { ("", "--second") };
        let lines = guesses(random, game.starts_with("flip"));
        let record = sandbox.run_with_input(&format!("play {game} {for_mexwave} --json"), &lines).json();
        assert_eq!([&record["winner"], &record["resigned"]], [&json!("mexwave"), &json!(false)], "{game}");
        assert!(played(&sandbox, &format!("{game} {for_you}"), &"auto\n".repeat(100)).ends_with("You win."), "{game}");
    }
}

#[test]
fn a_refused_move_is_explained_and_costs_no_turn() {
    let sandbox = Sandbox::new();
    for (game, line, why) in [
        ("stones 21", "3", "from 21 it can take 1, 4, 9 or 16"),
        ("stones 21", "0", "at least one stone"),
        ("stones 21", "25", "there are only 21 stones in the largest heap"),
        ("stones 21", "four", "'four' is no move"),
        ("stones 21", "undo", "no move to undo"),
        ("stones 21", "1 leaving 10 + 10", "no move of this game splits"),
        ("stones 4 7", "1", "say which heap"),
        ("stones 4 7", "1 from 5", "no heap has 5 stones"),
        ("stones 4 7", "9 from 7", "has only 7"),
        ("stones 7 --code kayles", "1 from 7 and leave 3 + 4", "must add up to 6"),
        ("stones 18446744073709551615 --code kayles", "1 and leave 18446744073709551615 + 7", "no heap has that"),
        ("stones 7 --code 0.4", "1", "`take 1 from 7 and leave 1 + 5`"),
        ("stones 6 --code grundy", "split 6 into 3 + 3", "two of different sizes"),
        ("stones 6 --code grundy", "split 6", "`split 6 into 1 + 5`"),
        ("flip 5", "2x1 at (5, 5)", "the width must be 1 or 4"),
        ("flip 5", "1x0 at (5, 5)", "the height must be 1 or 3"),
        ("flip 5", "4x1 at (3, 3)", "the left edge"),
        ("flip 5", "1x3 at (3, 2)", "the bottom edge"),
        ("flip 5", "6 1", "not on the board"),
        ("flip 5 --second", "4 1", "(4, 1) is black"),
    ] {
        let shown = played(&sandbox, game, line);
        let after_the_line = shown.split_once("Your move:").unwrap().1;
        assert!(after_the_line.contains(why) && !after_the_line.contains("mexwave's move"), "{shown}");
        assert!(shown.ends_with("You resign. mexwave wins."), "{shown}");
    }
}

#[test]
fn a_hint_can_be_typed_back_and_undo_takes_back_a_round() {
    let sandbox = Sandbox::new();
    assert!(played(&sandbox, "stones 21", "hint").contains("Hint: take 16 from 21. That leaves mexwave a lost"));
    assert!(played(&sandbox, "stones 20", "hint").contains("Hint: no move wins"));
    assert!(played(&sandbox, "stones 21", "4\nundo").contains("Taken back: take 4 from 21, and take 1 from 17."));
    let lines = "\u{feff}# a game\r\n4\r\n\r\nUNDO\r\ntake 16 from 21\r\n4";
    let record = sandbox.run_with_input("play stones 21 --json", lines).json();
    assert_eq!(record["moves"], json!(["take 16 from 21", "take 1 from 5", "take 4 from 4"]));
    assert_eq!(record["winner"], "you");
    assert!(played(&sandbox, "stones 0", "").ends_with("You have no move. mexwave wins."));
    assert!(played(&sandbox, "stones 0 --misere", "").ends_with("You have no move. You win."));
    assert!(played(&sandbox, "stones 1e18 --take all-but:2,3", "auto").ends_with("You win."));
}

#[test]
fn a_game_that_cannot_be_played_is_refused_before_it_is_drawn() {
    let sandbox = Sandbox::new();
    sandbox.run("play flip 100").refused(2, "at most 99");
    sandbox.run("play flip --position -").refused(2, "must be in a file");
    sandbox.run("play stones 5 --code kayles --misere").refused(2, "misère");
    sandbox.run("play stones 1e13").refused(4, "run --stones");
}
