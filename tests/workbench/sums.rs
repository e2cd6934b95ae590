//! `mexwave query sum`. `games/tests/all/sums.rs` compares its mathematics with a search.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn each_heap_is_played_by_its_own_game() {
    let sandbox = Sandbox::new();
    let expected = json!({
        "format": 1, "games": ["0.77", "squares", "squares"], "heaps": [7, 10, 12], "first_player_wins": true,
        "nim_value": 2, "nim_values": [2, 0, 0],
        "moves": [
            { "heap_index": 0, "take": 1, "leave": [3, 3] },
            { "heap_index": 0, "take": 2, "leave": [1, 4] },
            { "heap_index": 1, "take": 1 },
        ],
    });
    assert_eq!(sandbox.json("query sum kayles:7 squares:10,12"), expected);
    assert_eq!(
        sandbox.run("query sum grundy:5 all-but:2,3:9").ok().stdout,
        "grundy:5 + all-but:2,3:9: the first player wins (nim-value 7)\n\
         The heaps' nim-values give 2 XOR 5 = 7; a move wins if it makes that 0.\n  \
         take 5 from all-but:2,3:9\n"
    );
    // The second heap of a game can be its larger.
    let far = sandbox.json("query sum squares:3 all-but:2,3:1e18 squares:1e5 all:5e17 --max-moves 0");
    assert_eq!(far["nim_value"], sandbox.json("query stones 3 1e5")["nim_value"]);
}

#[test]
fn heaps_of_one_game_have_the_answer_of_query_stones() {
    let sandbox = Sandbox::new();
    sandbox.write("moves", "2 5 7");
    for (game, flags) in [("primes", "--take primes"), ("@moves", "--take 2,5,7 --misere"), ("0.07", "--code 0.07")] {
        let ending = if flags.ends_with("--misere") { "--misere" } else { "" };
        let sum = sandbox.json(&format!("query sum {game}:30,4 {game}:17 {ending}"));
        let stones = sandbox.json(&format!("query stones 30 4 17 {flags}"));
        for key in ["heaps", "first_player_wins", "nim_value", "moves"] {
            assert_eq!(sum[key], stones[key], "{game} {key}");
        }
    }
}

#[test]
fn what_is_no_sum_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    for (sum, status, cause) in [
        ("kayles", 2, "write GAME:HEAP"),
        ("all-but:2,3", 2, "all-but:2,3:9"),
        ("kayles:", 2, "write GAME:HEAP"),
        ("squares:1,000", 2, "commas part heaps"),
        ("squares:4,,5", 2, "is no heap"),
        ("kayle:7", 2, "a set is a list"),
        ("squares:4 kayles:7 --misere", 2, "misère"),
        ("squares:4 grundy:1e9", 4, "run --nim-values 1000000000 --code grundy"),
        ("kayles:1e18", 2, "--max-moves"),
    ] {
        sandbox.run(&format!("query sum {sum}")).refused(status, cause);
    }
}
