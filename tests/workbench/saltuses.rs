//! All-but games, whose values repeat with a rise; and the values that `period` prints.

use mexwave_games::{MoveSet, TableKind, reference};
use serde_json::{Value, json};

use crate::support::Sandbox;

const LARGEST: u64 = u64::MAX;

/// The entry of a heap, as the JSON of `period` describes it.
fn by_pattern(found: &Value, heap: u64) -> u64 {
    let [period, saltus] = ["period", "saltus"].map(|key| found[key].as_str().unwrap().parse::<u64>().unwrap());
    match found["exceptions"].as_array().unwrap().iter().find(|pair| pair[0] == heap) {
        Some(pair) => pair[1].as_u64().unwrap(),
        None => {
            (heap / period * saltus).wrapping_add_signed(found["values"][(heap % period) as usize].as_i64().unwrap())
        }
    }
}

#[test]
fn the_values_and_exceptions_of_a_period_give_every_heap() {
    let sandbox = Sandbox::new();
    let all_but = MoveSet::all_but(&MoveSet::from_moves([2, 3, 6, 8]).unwrap()).unwrap();
    let found = sandbox.json("period --take all-but:2,3,6,8");
    assert_eq!([&found["period"], &found["preperiod"], &found["saltus"]], ["9", "42", "3"]);
    let values = reference::values(TableKind::Nim, &all_but, 300).into_iter().map(u64::from);
    assert!(values.eq((0..300).map(|heap| by_pattern(&found, heap))));
    for heap in [65_537, 200_000, 10_u64.pow(18), LARGEST] {
        assert_eq!(
            sandbox.json(&format!("query stones {heap} --take all-but:2,3,6,8"))["nim_value"],
            by_pattern(&found, heap)
        );
    }

    for (game, measure, table) in [
        ("--code 0.137", "", "nim-values"),
        ("--take 4,9,12", "--outcomes", "outcomes"),
        ("--take all-but:1,3 --misere", "", "outcomes"),
    ] {
        let found = sandbox.json(&format!("period {game} {measure}"));
        let entries: Vec<u128> = (0..300).map(|heap| by_pattern(&found, heap).into()).collect();
        assert_eq!(sandbox.export(&format!("{table} {game} --to 299")), entries, "{game}");
    }
}

/// Winning Ways gives these for Kayles.
#[test]
fn a_short_period_is_printed_as_it_is_published() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("period --code kayles").ok().stdout;
    assert!(
        text.contains("\n  4 1 2 8 1 4 7 2 1 8 2 7\nwith 14 exceptions:\n  G(0)=0 G(3)=3 ")
            && text.ends_with("G(70)=6\n")
    );
    assert_eq!(sandbox.json("period --code kayles")["saltus"], "0");
    assert_eq!(sandbox.run("period --take 1-1000").ok().stdout.lines().count(), 1);
    assert!(sandbox.run("period --take all-but:2,3").ok().stdout.contains("period = 4, preperiod = 0, saltus = 2\n"));
}

#[test]
fn an_export_reaches_the_largest_heap() {
    let sandbox = Sandbox::new();
    let export = |table: &str, flags: &str| sandbox.export(&format!("{table} --take all-but:2,3 {flags}"));
    assert_eq!(export("nim-values", "--from 131070 --to 131073"), [65_534, 65_535, 65_536, 65_537]);
    let top = u128::from(LARGEST / 2);
    assert_eq!(export("nim-values", &format!("--from {} --to {LARGEST}", LARGEST - 2)), [top, top - 1, top]);
    assert_eq!(export("nim-values", &format!("--from {LARGEST} --terms 1")), [top]);
    assert_eq!(export("outcomes", &format!("--from {LARGEST} --to {LARGEST} --misere")), [1]);
    assert_eq!(export("cold", &format!("--to {LARGEST}")), [0, 2]);
    assert_eq!(export("first-occurrences", &format!("--from {top} --to {LARGEST}")), [u128::from(LARGEST - 2)]);
    assert_eq!(
        sandbox.export(&format!("first-occurrences --take all --from {LARGEST} --to {LARGEST}")),
        [LARGEST.into()]
    );
    // Every third heap is cold, and 3 divides 2^64 − 1.
    let last_cold = format!("cold --take 1,2 --from {} --to {LARGEST}", LARGEST / 3 - 1);
    assert_eq!(sandbox.export(&last_cold), [u128::from(LARGEST - 3), LARGEST.into()]);
    let last_cold = format!("cold --take 1,2 --from {}", LARGEST / 3);
    assert_eq!(sandbox.export(&format!("{last_cold} --terms 1")), [LARGEST.into()]);
    sandbox.run(&format!("export {last_cold} --terms 2")).refused(2, &format!("at most {} terms", LARGEST / 3 + 1));
    assert_eq!(sandbox.export(&format!("first-occurrences --take all --from {LARGEST} --terms 1")), [LARGEST.into()]);
    sandbox.run(&format!("export cold --take 1,2 --from {LARGEST} --terms 1")).refused(2, "2^64");
    sandbox.run(&format!("export nim-values --take all --from {LARGEST} --terms 2")).refused(2, "2^64");
    sandbox.run(&format!("export nim-values --take all --to {LARGEST}")).refused(2, "2^64");
}

#[test]
fn a_survey_has_a_saltus_if_any_of_its_games_can() {
    let sandbox = Sandbox::new();
    sandbox.write("games", "all-but:2,3\n1-3\nall-but:2,3,6,8\n");
    let rows = sandbox.run("survey --games games --up-to 30").expect(0, "1 of 3").stdout.clone();
    assert_eq!(rows, "game,period,preperiod,saltus\n\"take 1,4-\",4,0,2\ntake 1-3,4,0,0\n\"take 1,4-5,7,9-\",,,\n");
    sandbox.write("rows.csv", rows);
    let rows = sandbox.run("survey --games rows.csv --json").json_lines();
    assert_eq!(rows.iter().map(|row| &row["saltus"]).collect::<Vec<_>>(), [&json!("2"), &json!("0"), &json!("3")]);
    assert!(sandbox.run("survey --games games --outcomes").stdout.starts_with("game,period,preperiod\n"));
}
