//! Periods, misère play, counts and surveys, through the command.

use std::fs;

use serde_json::json;

use crate::support::{Sandbox, files_in, wait_until};

fn printed(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run(arguments).expect(0, "").stdout.clone()
}

fn terms(sandbox: &Sandbox, arguments: &str) -> Vec<u64> {
    let rows = printed(sandbox, &format!("export {arguments}"));
    rows.lines().map(|row| row.split_once(' ').unwrap().1.parse().unwrap()).collect()
}

#[test]
fn a_period_is_stated_only_once_it_is_proved() {
    let sandbox = Sandbox::new();
    let found = sandbox.json("period --take 2,4,7 --outcomes");
    assert_eq!([&found["period"], &found["preperiod"]], ["3", "4"]);
    let refusal = sandbox.run("period --take 2,5,7 --up-to 27");
    let further =
        refusal.expect(4, "prove no period").stderr.split('`').nth(1).unwrap().strip_prefix("mexwave ").unwrap();
    assert!(printed(&sandbox, further).contains("period = 22, preperiod = 0"));
    sandbox.run("period --take squares").expect(2, "infinite");

    let report = sandbox.json("run --stones 27 --nim-values 28 --take 2,5,7");
    assert_eq!([&report["stones"]["period"], &report["nim_values"]["period"]], [&json!(null), &json!("22")]);
    assert!(printed(&sandbox, "report").contains("period = 22"));
    sandbox.json("verify");
    assert!(printed(&sandbox, "run --stones 1000 --code kayles").contains("outcomes (who wins): period = 1,"));
}

/// The move 1 alone has the period 2, and with the move 2^64 it has the period 2^64 + 1.
#[test]
fn no_period_is_stated_of_a_set_that_has_lost_a_move() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("set.txt"), "1, 18446744073709551616\n").unwrap();
    for arguments in ["period --take 1,2^64", "period --take @set.txt", "survey --games set.txt"] {
        assert_eq!(sandbox.run(arguments).expect(2, "depends on every move").stdout, "");
    }
    sandbox.run("query stones 3 --take @set.txt").expect(0, "were dropped");
}

#[test]
fn any_heap_of_a_finite_set_needs_no_run() {
    let sandbox = Sandbox::new();
    // 10^18 is 12 more than a multiple of 22, and 2^64 − 1 is 15 more.
    let far = sandbox.json("query stones 1e18 18446744073709551615 --take 2,5,7");
    let near = sandbox.json("query stones 34 37 --take 2,5,7");
    assert_eq!([&far["nim_value"], &far["moves"]], [&near["nim_value"], &near["moves"]]);
    assert_eq!(
        sandbox.json("query stones 1e18 5 --take all")["moves"],
        json!([{ "heap_index": 0, "take": 999_999_999_999_999_995_u64 }])
    );
    assert_eq!(sandbox.json("query stones 1001000000000007 --take 1-1000")["nim_value"], 7);
    assert_eq!(
        terms(&sandbox, "nim-values --take 2,5,7 --from 1e18 --terms 30"),
        terms(&sandbox, "nim-values --take 2,5,7 --to 41")[12..]
    );
    assert_eq!(terms(&sandbox, "cold --take 1-1e15 --terms 2"), [0, 1_000_000_000_000_001]);
    assert_eq!(terms(&sandbox, "cold --take 1,4 --from 1e12 --terms 2"), [2_500_000_000_000, 2_500_000_000_002]);
    assert_eq!(terms(&sandbox, "first-occurrences --take all --from 70000 --terms 2"), [70_000, 70_001]);
    sandbox
        .run("run --stones 1e15 --take 2,5,7")
        .expect(2, "`mexwave query stones 1000000000000000 --take 2,5,7` needs no run");
    assert!(!sandbox.path("mexwave-run").exists());
}

#[test]
fn misere_play_counts_and_explanations_match_published_values() {
    let sandbox = Sandbox::new();
    // OEIS A224839.
    let cold = [1, 3, 6, 8, 11, 13, 16, 18, 21, 23, 35, 40];
    assert_eq!(terms(&sandbox, "cold --misere --terms 12"), cold);
    assert_eq!(terms(&sandbox, "cold --misere --from 10 --to 40"), cold[10..]);
    let outcomes: Vec<u64> = (0..=40).map(|heap| u64::from(!cold.contains(&heap))).collect();
    assert_eq!(terms(&sandbox, "outcomes --misere --to 40"), outcomes);
    assert_eq!(terms(&sandbox, "outcomes --misere --from 5 --to 40"), outcomes[5..]);
    assert_eq!(sandbox.json("query stones 35 --misere")["first_player_wins"], false);
    sandbox.run("export nim-values --misere --to 9").expect(2, "misère");
    // Project Euler 310, first computed and then from a stored table.
    let count = |to: &str| sandbox.json(&format!("query count --heaps 3 --to {to}"))["lost_position_count"].clone();
    assert_eq!([count("29"), count("1e5")], ["1160", "2586528661783"]);
    sandbox.json("run --nim-values 2e5");
    assert_eq!(count("1e5"), "2586528661783");
    assert_eq!(
        sandbox.json("query stones 7")["replies"],
        json!([{ "take": 1, "reply": 1 }, { "take": 4, "reply": 1 }])
    );
}

#[test]
fn surveys_give_the_published_longest_periods() {
    let sandbox = Sandbox::new();
    let longest = |flags: &str, largest: usize| {
        let row = sandbox.json(&format!("survey --largest {} --longest {flags}", largest + 1));
        assert_eq!(row["lower_bound"], false);
        row["period"].as_str().unwrap().parse::<u64>().unwrap()
    };
    // OEIS A389689 and A389690.
    let outcomes = [2, 4, 6, 8, 10, 12, 22, 25, 28, 45, 54, 61, 76, 94, 168, 168, 204, 314, 309, 266];
    assert_eq!(std::array::from_fn(|largest| longest("--outcomes", largest)), outcomes);
    assert_eq!(
        std::array::from_fn(|largest| longest("", largest)),
        [2, 4, 6, 8, 10, 12, 22, 25, 28, 58, 54, 87, 114, 144]
    );
    let longest_row =
        |flags: &str| sandbox.run(&format!("survey --largest 12 --longest {flags}")).expect(0, "").stdout.clone();
    let bound = longest_row("--up-to 40");
    let settled = longest_row("");
    assert!(
        bound.starts_with("game,period,preperiod,lower_bound\n")
            && bound.contains(",29,")
            && bound.ends_with(",true\n")
    );
    assert!(settled.contains(",87,") && settled.ends_with(",false\n"), "{settled}");
    sandbox.run("survey --largest 14 --longest --outcomes --up-to 60").expect(0, "only a lower bound");
    sandbox.run("survey --moves 50 --largest-up-to 200").expect(2, "too many to count");
    assert_eq!(sandbox.json("survey --largest 40 --dry-run")["games"], 1_u64 << 39);
}

#[test]
fn a_survey_has_the_same_rows_however_it_is_threaded_split_or_killed() {
    let sandbox = Sandbox::new();
    let family = "survey --moves 3 --largest-up-to 25 --up-to 200";
    let whole = printed(&sandbox, &format!("{family} --threads 1"));
    assert!(whole.lines().count() == 2301 && whole.contains("\n\"take 2,5,7\",22,0\n") && whole.contains(",,\n"));
    let part = |part| {
        printed(&sandbox, &format!("{family} --threads 5 --part {part}/7")).split_once('\n').unwrap().1.to_owned()
    };
    assert_eq!(format!("game,period,preperiod\n{}", (1..=7).map(part).collect::<String>()), whole);

    // It is stopped until a checkpoint is due, so that it cannot finish first however fast the machine is.
    let command = "survey --largest 18 --threads 1 --output first/rows.csv";
    fs::create_dir(sandbox.path("first")).unwrap();
    let killed = sandbox.spawn(command);
    let has_rows = || files_in(&sandbox.path("")).iter().any(|(_, bytes)| bytes.starts_with(b"game,"));
    wait_until("some rows", has_rows);
    killed.signal(rustix::process::Signal::STOP);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    killed.signal(rustix::process::Signal::CONT);
    let is_checkpoint =
        |entry: std::io::Result<fs::DirEntry>| entry.unwrap().path().extension().unwrap() == "checkpoint";
    wait_until("a checkpoint", || fs::read_dir(sandbox.path("first")).unwrap().any(is_checkpoint));
    drop(killed);
    // The folder moves, and the file is named in another way, with another run directory.
    fs::rename(sandbox.path("first"), sandbox.path("moved")).unwrap();
    sandbox.run("survey --largest 18 --output moved/../moved/rows.csv --dir other").expect(0, "Resuming the survey");
    assert!(fs::read_to_string(sandbox.path("moved/rows.csv")).unwrap() == printed(&sandbox, "survey --largest 18"));
    assert_eq!(files_in(&sandbox.path("")).len(), 1);
}
