//! `mexwave query`.

use std::io::Write;
use std::process::Stdio;

use mexwave_games::{Flip, MoveSet, Position, nim_product, reference, search};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{BINARY, Process, Sandbox, wait_until};

#[test]
fn sums_agree_with_search_whether_stored_or_computed() {
    let positions: Vec<Vec<u64>> = (0..150).map(|n| [n % 19, n % 7, n % 4][..1 + n as usize % 3].to_vec()).collect();
    let lines: String = positions.iter().map(|heaps| format!("{heaps:?}\n")).collect();
    for (take, set) in [("squares", MoveSet::SQUARES), ("2,3,7", MoveSet::from_moves([2, 3, 7]).unwrap())] {
        for sandbox in [Sandbox::new(), Sandbox::after(&format!("--nim-values 10 --take {take}"))] {
            sandbox.write("heaps", &lines);
            let before = sandbox.snapshot();
            let answers =
                sandbox.shell(&format!("mexwave query stones - --json --take {take} < heaps")).ok().json_lines();
            assert_eq!(answers.len(), positions.len());
            for (heaps, answer) in positions.iter().zip(answers) {
                let takes = search::winning_takes(heaps, &set).into_iter();
                let moves: Vec<Value> =
                    takes.map(|t| json!({ "heap_index": t.heap_index, "take": t.stones })).collect();
                assert_eq!(answer["first_player_wins"], !moves.is_empty());
                assert_eq!((&answer["heaps"], &answer["moves"]), (&json!(heaps), &json!(moves)));
            }
            assert!(sandbox.snapshot() == before);
        }
    }
}

#[test]
fn stored_heaps_have_every_winning_move() {
    let sandbox = Sandbox::after("--stones 3e5");
    let cold = reference::cold_heaps(&MoveSet::SQUARES, 300_001);
    let answers = sandbox.shell("seq 300000 -997 0 | mexwave query stones - --json").ok().json_lines();
    assert_eq!(answers.len(), 301);
    for (heap, answer) in (0..=300_000_u64).rev().step_by(997).zip(answers) {
        let takes = MoveSet::SQUARES.up_to(heap).filter(|take| cold.binary_search(&(heap - take)).is_ok());
        assert_eq!(answer["moves"], takes.map(|take| json!({ "heap_index": 0, "take": take })).collect::<Value>());
    }
}

#[test]
fn answers_about_heaps_read_as_sentences() {
    let text = |arguments| Sandbox::new().run(arguments).ok().stdout;
    assert_eq!(
        text("query stones 6 7 --each"),
        "6: the first player wins (nim-value 1); take 1 or 4\n\
         7: the first player loses (nim-value 0); taking 1 is answered by 1, 4 is answered by 1\n"
    );
    assert_eq!(text("query stones 4 7"), "4 + 7: the first player wins (nim-value 2); take 4 from 4\n");
    assert_eq!(text("query stones 6 --max-moves 0"), "6: the first player wins (nim-value 1)\n");
}

#[test]
fn each_line_is_answered_before_the_next_is_sent() {
    let sandbox = Sandbox::new();
    let mut query = Process::start(sandbox.command(BINARY).args(["query", "stones", "-"]).stdin(Stdio::piped()));
    let mut input = query.input();
    for (line, answer) in [("2\n", "2: the first player loses"), ("11356\r\n", "11356: the first player loses")] {
        input.write_all(line.as_bytes()).unwrap();
        wait_until(answer, || query.output().lines().last().is_some_and(|last| last.starts_with(answer)));
    }
}

#[test]
fn a_stream_stops_at_a_bad_line_or_a_closed_pipe() {
    let ran = Sandbox::new().shell(r"printf '2\n-5\n7\n' | mexwave query stones - --max-moves 0");
    assert_eq!((ran.code, &*ran.stdout), (Some(2), "2: the first player loses (nim-value 0)\n"));
    assert!(ran.stderr.contains("line 2: '-5' is no heap"));
    assert_eq!(Sandbox::new().shell("mexwave query stones - < <(yes 2 2>&-) | head -n 1").ok().stderr, "");
}

#[test]
fn a_long_computation_is_left_to_run() {
    let sandbox = Sandbox::new();
    sandbox.write("my moves", (1..40_u64).map(|n| format!("{}\n", n.pow(7))).collect::<String>());
    for (arguments, command) in [
        ("stones 1e13", "--stones 10000000000000"),
        ("stones 1 1e10 --take cubes --dir 'a b'", "--nim-values 10000000000 --take cubes --dir 'a b'"),
        ("stones 1e14 --take '@my moves'", "--stones 100000000000000 --take @'my moves'"),
        ("flip --board 1e9x5", "--board 1000000000x5"),
    ] {
        sandbox.shell(&format!("mexwave query {arguments}")).refused(4, &format!("`mexwave run {command}`"));
    }
    assert_eq!(sandbox.snapshot().len(), 1);
}

#[test]
fn only_the_pages_that_a_question_needs_are_read_and_a_damaged_one_is_never_believed() {
    let sandbox = Sandbox::after("--nim-values 1e5 --take 1,3,4");
    sandbox.damage(&format!("nim-{}", MoveSet::from_moves([1, 3, 4]).unwrap().fingerprint()), 0.5);
    // The values repeat 0 1 0 1 2 3 2.
    assert_eq!(sandbox.json("query stones 4 99999 --take 1,3,4")["nim_value"], 0);
    let ran = sandbox.shell("seq 1000 2 99999 | mexwave query stones - --take 1,3,4 --json");
    assert!(ran.code == Some(1) && ran.stderr.contains("is damaged"), "{}", ran.stderr);
    for answer in ran.json_lines().iter().filter(|answer| answer.get("error").is_none()) {
        assert_eq!(answer["first_player_wins"], ![0, 2].contains(&(answer["heaps"][0].as_u64().unwrap() % 7)));
    }
}

#[test]
fn the_board_of_five_shows_its_eight_moves() {
    let text = Sandbox::new().run("query flip --board 5").ok().stdout;
    assert!(text.contains("with 8 winning moves"));
    assert_eq!((text.matches(" at (4, ").count(), text.matches("O O O * O").count()), (8, 5 + 3 * 3));
    let one = Sandbox::new().json("query flip --board 1");
    assert_eq!((&one["first_player_wins"], &one["winning_move_count"]), (&json!(true), &json!("1")));
    assert_eq!(one["moves"], json!([{ "x": 1, "y": 1, "width": 1, "height": 1 }]));
}

#[test]
fn drawn_positions_agree_with_search() {
    let sandbox = Sandbox::new();
    let widths = MoveSet::from_moves([1, 2]).unwrap();
    for drawing in ["O..\n.OO\n..O\nO..\n", "...\n", ".OO.O\nO...O\n", "O\n.\nO\nO\n"] {
        let white = drawing.lines().flat_map(str::chars).map(|disk| disk == 'O').collect();
        let position = Position::new(drawing.find('\n').unwrap(), white).unwrap();
        let expected = search::winning_flips(&position, &widths, &MoveSet::TRIANGULAR);
        sandbox.write("board", drawing);
        let answer = sandbox.json("query flip --position board --widths 1-2");
        assert_eq!((&answer["moves"], &answer["first_player_wins"]), (&json!(expected), &json!(!expected.is_empty())));
        assert_eq!(answer["winning_move_count"], expected.len().to_string());
        let text = sandbox.shell("mexwave query flip --position - < board").ok().stdout;
        assert!(text.replace(' ', "").contains(drawing), "{text}");
    }
}

#[test]
fn a_stored_board_gives_the_answer_that_computing_gives() {
    let stored = Sandbox::after("--board 3000");
    let fresh = Sandbox::new();
    for board in ["3000", "100", "2999x3007", "2"] {
        let arguments = format!("query flip --board {board} --max-moves 500");
        assert_eq!(stored.json(&arguments), fresh.json(&arguments));
    }
    let answer = stored.json("query flip --board 3000");
    assert_eq!((&answer["winning_move_count"], answer["moves"].as_array().unwrap().len()), (&json!("55837744"), 100));
    stored.run("query flip --board 3000 --max-moves 1e9").refused(2, "lower --max-moves");
}

#[test]
fn the_values_of_columns_and_rows_give_a_board_s_value_and_its_moves() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json("query flip 9x7 --max-moves 1000");
    let [columns, rows] = ["column_values", "row_values"].map(|key| Vec::<u64>::deserialize(&answer[key]).unwrap());
    let xor = |values: &[u64]| values.iter().fold(0, |xor, value| xor ^ value);
    assert_eq!([&answer["width_value"], &answer["height_value"]], [xor(&columns), xor(&rows)]);
    assert_eq!(answer["nim_value"], nim_product(xor(&columns), xor(&rows)));
    let moves = Vec::<Flip>::deserialize(&answer["moves"]).unwrap();
    assert!(!moves.is_empty());
    for Flip { x, y, width, height } in moves {
        let a = xor(&columns[(x - width) as usize..x as usize]);
        let b = xor(&rows[(y - height) as usize..y as usize]);
        assert_eq!(answer["nim_value"], nim_product(a, b));
    }

    let report = sandbox.json("run --board 9x7");
    assert_eq!([&report["flip"]["column_values"], &report["flip"]["row_values"]], [&json!(columns), &json!(rows)]);
    for command in ["query flip 1000x20", "run --board 1000x20"] {
        assert!(sandbox.run(command).stdout.contains("P(1000) ⊗ Q(20) = 23 ⊗ 2 = 41"), "{command}");
    }
}

#[test]
fn a_report_leads_with_who_wins_and_has_a_move_for_each_won_heap() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("run --stones 9").stdout;
    let lines: Vec<String> = report.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(lines[1], "heap 9: the first player wins, since taking 4 leaves the opponent the cold heap 5");
    assert!(lines.contains(&"wins, taking - 1 - 1 4 - 1 - 1 4".to_owned()), "{report}");
    let splits = sandbox.json("run --stones 9 --code grundy");
    assert_eq!(splits["stones"]["first_moves"][5], json!({ "take": 0, "leave": [1, 4] }));
}
