//! Games that split heaps, in each command that takes `--code`.

use mexwave::games::{MoveSet, TableKind, reference};
use serde_json::json;

use crate::support::Sandbox;

fn terms(sandbox: &Sandbox, arguments: &str) -> Vec<u64> {
    let text = sandbox.run(&format!("export {arguments}")).ok().stdout;
    text.lines().map(|line| line.split_once(' ').unwrap().1.parse().unwrap()).collect()
}

#[test]
fn a_name_and_its_code_share_a_table_whose_report_has_the_published_figures() {
    let sandbox = Sandbox::new();
    assert!(sandbox.json("run --nim-values 65535 --code officers --dry-run")["seconds"].as_f64() > Some(0.0));
    let report = sandbox.json("run --nim-values 65535 --code officers --double-check");
    let figures = &report["nim_values"]["splitting"];
    assert_eq!([&report["nim_values"]["largest"], &figures["mask"], &figures["rare_count"]], [284, 0x1ee, 1584]);
    assert_eq!(
        figures["histogram"].as_array().unwrap().iter().map(|count| count.as_u64().unwrap()).sum::<u64>(),
        65_536
    );
    let page = sandbox.run("report --code .60 --format html").ok().stdout;
    assert!(["id=\"scatter\"", "id=\"histogram\"", "mask 0x1ee"].iter().all(|part| page.contains(part)));
    assert_eq!(sandbox.json("verify")["ok"], true);
    let larger = sandbox.run("run --stones 70000 --code 0.6 --json").ok();
    assert!(larger.stderr.contains("65536 of 70001 entries"), "{larger:?}");
    assert_eq!(larger.json()["stones"]["cold_count"], figures["cold_count"]);
    assert_eq!(sandbox.json("run --nim-values 200 --code kayles")["nim_values"]["period"], "12");
    assert_eq!(sandbox.json("run --stones 0 --nim-values 0 --code 0.0")["nim_values"]["largest"], 0);
}

#[test]
fn a_query_lists_what_each_winning_move_leaves() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json("query stones 3 --code kayles");
    assert_eq!(answer["moves"], json!([{ "heap_index": 0, "take": 1, "leave": [1, 1] }]));
    assert_eq!(
        sandbox.json("query stones 2 --code kayles")["moves"],
        json!([{ "heap_index": 0, "take": 2, "leave": [] }])
    );
    let text = sandbox.run("query stones 5 4 --code grundy").ok().stdout;
    assert_eq!(text, "5 + 4: the first player wins (nim-value 2); split 5 into 1 + 4\n");
    // 10^18 is 4 mod 12, and the period of Kayles gives such heaps the value 1.
    let far = sandbox.json("query stones 1e18 --code kayles --max-moves 2");
    assert_eq!((&far["nim_value"], far["moves"].as_array().unwrap().len()), (&json!(1), 2));
    sandbox.run("query stones 1e18 --code kayles").refused(2, "--max-moves");
    sandbox.run("query stones 1e9 --code grundy").refused(4, "run --nim-values 1000000000 --code grundy");
    let computed = sandbox.json("query stones 30000 777 --code .167");
    sandbox.json("run --nim-values 40000 --code .167");
    assert_eq!(sandbox.json("query stones 30000 777 --code .167"), computed);
    // Project Euler 306 counts the other heaps from 1 on.
    assert_eq!(sandbox.json("query count --heaps 1 --to 1e6 --code .07")["lost_position_count"], "147063");
    let [code, set] =
        ["--code .303", "--take 1,3"].map(|game| sandbox.json(&format!("query stones 8 6 --misere {game}")));
    assert_eq!(
        [&code["first_player_wins"], &code["moves"][0]["take"]],
        [&set["first_player_wins"], &set["moves"][0]["take"]]
    );
}

#[test]
fn exports_agree_with_the_reference_from_a_table_and_from_a_period() {
    let sandbox = Sandbox::new();
    sandbox.json("run --nim-values 3000 --code .06");
    for code in [".06", "kayles", "grundy"] {
        let values = reference::values(TableKind::Nim, &MoveSet::from_code(code).unwrap(), 3001);
        let heaps_with =
            |wanted: u16| (0..).zip(&values).filter(move |(_, value)| **value == wanted).map(|(heap, _)| heap);
        let export = |table: &str| terms(&sandbox, &format!("{table} --to 3000 --code {code}"));
        assert!(export("nim-values").into_iter().eq(values.iter().map(|&value| u64::from(value))), "{code}");
        assert!(export("outcomes").into_iter().eq(values.iter().map(|&value| u64::from(value > 0))), "{code}");
        assert!(export("cold").into_iter().eq(heaps_with(0)), "{code}");
        assert!(
            export("first-occurrences").into_iter().eq((0..).map_while(|value| heaps_with(value).next())),
            "{code}"
        );
    }
    assert_eq!(terms(&sandbox, "cold --to 1e15 --code kayles"), [0]);
    sandbox.run("export cold --terms 2 --code kayles").refused(2, "at most 1 term");
    assert_eq!(terms(&sandbox, "cold --terms 3 --misere --code .33"), [1, 4, 7]);
}

#[test]
fn periods_are_proved_from_a_stored_table_or_by_computing() {
    let sandbox = Sandbox::new();
    let period = |arguments: &str| {
        let found = sandbox.json(&format!("period {arguments}"));
        [found["period"].clone(), found["preperiod"].clone()]
    };
    assert_eq!(period("--code dawsons-chess"), ["34", "52"]);
    assert_eq!(period("--code kayles --outcomes"), ["1", "1"]);
    sandbox.run("period --code .156 --up-to 5000").refused(4, "--code 0.156");
    sandbox.json("run --nim-values 5000 --code .156");
    assert_eq!(period("--code .156"), ["349", "3479"]);
    let rows = sandbox.run("survey --digits 2 --up-to 1100").ok().stdout;
    assert_eq!(rows.lines().count(), 1 + 128);
    assert!(
        ["\ncode 0.07,34,53\n", "\ncode 0.45,20,498\n", "\ncode 0.6,,\n", "\ncode 0.77,12,71\ncode 4.0,"]
            .iter()
            .all(|row| rows.contains(row))
    );
}

#[test]
fn what_cannot_be_played_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("run --nim-values 9 --code 0.8", "up to 7"),
        ("run --nim-values 9 --code 77", "point"),
        ("run --nim-values 9 --code .77 --take 1,2", "cannot be used with"),
        ("run --nim-values 9 --take 0.77", "--code"),
        ("run --nim-values 9 --take kayles", "--code"),
        ("run --board 9 --code .77", "--code has no effect"),
        ("run --stones 2^35 --code .77", "2^34"),
        ("query stones 9 --code .77 --misere", "splits heaps"),
        ("query count --heaps 2 --to 9 --code grundy --misere", "splits heaps"),
        ("export cold --to 9 --code .12 --misere", "digit 1 or 2"),
        ("period --code .77 --misere", "splits heaps"),
        ("period --code grundy", "no theorem"),
        ("period", "--code"),
        ("survey --digits 2 --misere", "split heaps"),
        ("survey --digits 21", "2^63"),
    ] {
        sandbox.run(arguments).refused(2, cause);
    }
    assert!(sandbox.snapshot().is_empty());
}

#[test]
fn treblecross_says_which_strip_a_heap_stands_for() {
    let sandbox = Sandbox::new();
    let answer = sandbox.run("query stones 8 --code Treblecross").ok();
    assert!(answer.stdout.starts_with("8 (a strip of 6): the first player loses") && answer.stderr.contains("n - 2"));
    assert_eq!(sandbox.json("query stones 8 5 --code treblecross")["strips"], json!([6, 3]));
    assert_eq!(sandbox.json("query stones 8 --code .007")["strips"], json!(null));
    sandbox.run("run --stones 8 --nim-values 9 --code treblecross").ok();
    for format in ["text", "html"] {
        let report = sandbox.run(&format!("report --format {format}")).ok().stdout;
        assert!(report.contains("Heap 8 is a strip of 6") && report.contains("Heap 9 is a strip of 7"));
    }
}

#[test]
fn a_growth_law_is_stated_only_where_it_fits() {
    let sandbox = Sandbox::new();
    assert!(sandbox.json("run --nim-values 1e5 --code officers")["nim_values"]["fit"].is_null());
    assert!(sandbox.json("run --stones 1e6 --take primes")["stones"]["fit"].is_null());
    let squares = sandbox.json("run --stones 1e6 --nim-values 1e6");
    assert!(squares["stones"]["fit"].is_object() && squares["nim_values"]["fit"].is_object());
}
