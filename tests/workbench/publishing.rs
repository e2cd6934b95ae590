//! Questions as problems pose them, and evidence that others can compare.

use mexwave_games::{MoveSet, TableKind, reference};
use serde_json::{Value, json};

use crate::support::Sandbox;

#[test]
fn counts_from_any_heap_and_in_order_match_a_list_of_all_positions() {
    let sandbox = Sandbox::new();
    let values = reference::values(TableKind::Nim, &MoveSet::from_moves([2, 3, 7]).unwrap(), 12);
    let triples = (3..12).flat_map(|a| (3..12).flat_map(move |b| (3..12).map(move |c| [a, b, c])));
    for flags in ["", "--ordered", "--misere", "--ordered --misere"] {
        let positions: Vec<_> =
            triples.clone().filter(|heaps| flags.contains("ordered") || heaps.is_sorted()).collect();
        let is_lost = |heaps: &&[usize; 3]| {
            let is_reversed = flags.contains("misere") && heaps.iter().all(|&heap| values[heap] <= 1);
            heaps.iter().fold(0, |sum, &heap| sum ^ values[heap]) == u16::from(is_reversed)
        };
        let lost = positions.iter().filter(is_lost).count();
        let answer = sandbox.json(format!("query count --heaps 3 --from 3 --to 11 --take 2,3,7 {flags}").trim());
        assert_eq!(answer["lost_position_count"], lost.to_string(), "{flags}");
        assert_eq!(answer["won_position_count"], (positions.len() - lost).to_string(), "{flags}");
    }
    // Project Euler 649 and 888 give these.
    assert_eq!(sandbox.json("query count --heaps 6 --to 8 --ordered --take 2,3,5,7")["won_position_count"], "450304");
    let nine = sandbox.json("query count --heaps 9 --from 1 --to 124 --code 4.330300003");
    assert_eq!(nine["lost_position_count"], "2259208528408");
    assert_eq!(sandbox.json("query count --heaps 10000 --to 1 --take 1")["lost_position_count"], "5001");
    sandbox.run("query count --heaps 2 --from 5 --to 4").expect(2, "no heap has from 5 to 4");
    assert_eq!(sandbox.json("query nimber 8 4"), json!({ "format": 1, "sum": "12", "product": "11" }));
}

#[test]
fn sets_by_rule_share_their_tables_with_their_lists_and_are_named_in_answers() {
    let sandbox = Sandbox::new();
    for (rule, same, name) in [("all-but:2,3", "1,4-", "1,4-"), ("all-but:1-3", "4-", "4-"), ("1-", "all", "all")] {
        let [by_rule, listed] = [rule, same].map(|set| sandbox.json(&format!("run --nim-values 3000 --take {set}")));
        assert_eq!(by_rule["tables"], listed["tables"]);
        assert_eq!(by_rule["run"]["command"], format!("mexwave run --nim-values 3000 --take {name}"));
        assert_eq!(sandbox.json(&format!("query stones 9 --take {rule}"))["game"], name);
    }
    let first = reference::values(TableKind::Nim, &MoveSet::from_moves([1].into_iter().chain(4..3000)).unwrap(), 3000);
    let exported = sandbox.run("export nim-values --take all-but:2,3 --to 2999").stdout;
    assert_eq!(exported, (0..).zip(first).map(|(heap, value)| format!("{heap} {value}\n")).collect::<String>());
    let answer = sandbox.run("query stones 27 --take powers-of-3");
    assert!(answer.stdout.ends_with("take 1 or 3 or 9 or 27\n"), "{answer:?}");
    assert_eq!(sandbox.json("query stones 27 --take powers-of-3")["game"], "powers-of-3");
    for (set, cause) in
        [("4-,7", "stand last"), ("powers-of-1", "at least 2"), ("all-but:squares", "numbers to leave out")]
    {
        sandbox.run(&format!("query stones 9 --take {set}")).expect(2, cause);
    }
    sandbox.run("period --take squares").expect(2, "squares is an infinite set");
}

#[test]
fn a_short_run_confirms_the_start_of_a_long_one() {
    let sandbox = Sandbox::new();
    let long = sandbox.json("run --board 3000 --stones 3000 --nim-values 3000");
    for up_to in [1, 1000, 2048] {
        let short = sandbox.json(&format!("run --board {up_to} --stones {up_to} --nim-values {up_to} --dir {up_to}"));
        for index in 0..4 {
            let prefixes = long["tables"][index]["prefixes"].as_array().unwrap();
            assert!(prefixes.contains(&json!({ "up_to": up_to, "digest": short["tables"][index]["digest"] })));
        }
    }
}

#[test]
fn a_header_says_where_a_b_file_comes_from_and_its_command_writes_it_again() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("run --nim-values 5000 --code .167");
    assert!(sandbox.run("export rare --header").stdout.contains("# Checking: spot-checked"));
    let verdict = sandbox.json("verify");
    assert_eq!(verdict["made_with"], sandbox.json("report")["checking"]["made_with"]);
    let file = sandbox.run("export rare --header --offset 1 --from 2").stdout;
    for part in [report["tables"][0]["digest"].as_str().unwrap(), "verified", "--code 0.167", env!("CARGO_PKG_VERSION")]
    {
        assert!(file.lines().any(|line| line.starts_with("# ") && line.contains(part)), "{part}: {file}");
    }
    let Value::Object(figures) = &report["nim_values"]["splitting"] else { panic!("{report}") };
    assert_eq!(file.lines().last().unwrap(), format!("{} {}", figures["rare_count"], figures["last_rare"]));
    let command = file.lines().find_map(|line| line.strip_prefix("# Command: mexwave ")).unwrap();
    assert_eq!(sandbox.run(command).stdout, file);
    sandbox.run("export cold --header --format csv").expect(2, "b-file");
    sandbox.run("export rare --take 1,2").expect(2, "given by a code");
}
