//! `mexwave export`.

use std::fs;

use mexwave_games::{Board, Heaps, Kernel, MoveSet, TableKind, reference, solve_table};
use serde_json::json;

use crate::shortcuts::wide;
use crate::support::{Sandbox, wait_until};

fn sha256(text: &str) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn b_files_are_those_of_the_oeis_byte_for_byte() {
    const B030193: &str = "5ae7b8748744d84f1c7a63dba8d6e73363f1dca8450a2933f13abd3f18626ec7";
    const B014586: &str = "931eb17bcf07d057955b4b21f68683a5d7741a507e2f2a19c693a1f59b1e19c5";
    let sandbox = Sandbox::after("--stones 9e6 --nim-values 20000");
    for (arguments, hash) in [
        ("cold --to 8388607", B030193),
        ("cold --terms 61300", B030193),
        ("nim-values --to 10000", B014586),
        ("nim-values --terms 10001 --offset 0", B014586),
        ("nim-values 10000", B014586),
    ] {
        assert_eq!(sha256(&sandbox.run(&format!("export {arguments}")).ok().stdout), hash, "{arguments}");
    }
}

#[test]
fn every_table_in_every_form_matches_the_reference() {
    let sandbox = Sandbox::after("--board 1200x60 --stones 20000 --nim-values 1500");
    let cold = reference::cold_heaps(&MoveSet::SQUARES, 20_001);
    let nim = reference::values(TableKind::Nim, &MoveSet::SQUARES, 1501);
    let lone =
        |moves, side: u64| wide(reference::values(TableKind::Strip, moves, side + 1).windows(2).map(|p| p[0] ^ p[1]));
    let firsts = (0..).map_while(|value| nim.iter().position(|&other| other == value));
    let counts = (1..=60).map(|side| reference::winning_move_count(&Board::square(side)).unwrap());
    for (table, first, item_len, expected) in [
        ("cold", 0, 8, wide(cold.clone())),
        ("outcomes", 0, 1, wide((0..=20_000).map(|heap| cold.binary_search(&heap).is_err()))),
        ("nim-values", 0, 2, wide(nim.clone())),
        ("first-occurrences", 0, 8, wide(firsts.map(|heap| heap as u64))),
        ("width-values", 1, 2, lone(&MoveSet::SQUARES, 1200)),
        ("height-values", 1, 2, lone(&MoveSet::TRIANGULAR, 60)),
        ("w", 1, 8, wide(counts)),
    ] {
        let lines = |first: i64, mark: &str, terms: usize| -> String {
            (first..).zip(&expected).take(terms).map(|(index, value)| format!("{index}{mark}{value}\n")).collect()
        };
        let text = |flags: &str| sandbox.run(&format!("export {table} {flags}")).ok().stdout;
        assert_eq!(text(""), lines(first, " ", usize::MAX), "{table}");
        assert_eq!(text("--format csv"), format!("index,value\n{}", lines(first, ",", usize::MAX)));
        assert_eq!(text("--terms 7 --offset -2"), lines(-2, " ", 7));
        assert_eq!(text("--terms 0"), "");

        let summary = sandbox.json(&format!("export {table} --output a.npy"));
        let game = match table {
            "width-values" => "--widths squares",
            "height-values" => "--heights triangular",
            "w" => "--widths squares --heights triangular",
            _ => "--take squares",
        };
        assert_eq!(
            summary,
            json!({ "format": 1, "table": table, "game": game, "terms": expected.len(), "output": "a.npy" })
        );
        let array = fs::read(sandbox.path("a.npy")).unwrap();
        let (header, items) = array.split_at(128);
        assert!(String::from_utf8_lossy(header).contains(&format!("'shape': ({},)", expected.len())));
        assert!(
            items.iter().copied().eq(expected.iter().flat_map(|value| value.to_le_bytes().into_iter().take(item_len)))
        );
    }
    let last = sandbox.run("export w --to 5 --json").ok().json_lines().pop();
    assert_eq!(
        last,
        Some(json!({ "format": 1, "index": 5, "value": "8", "game": "--widths squares --heights triangular" }))
    );
}

#[test]
fn the_latest_job_that_has_the_table_is_meant() {
    let sandbox = Sandbox::after("--nim-values 20");
    assert_eq!(sandbox.export("cold"), [0, 2, 5, 7, 10, 12, 15, 17, 20]);
    assert_eq!(sandbox.export("outcomes --to 5"), [0, 1, 0, 1, 1, 0]);
    sandbox.run("run --stones 9 --take 1-2").ok();
    sandbox.run("run --board 3").ok();
    assert_eq!(sandbox.export("cold"), [0, 3, 6, 9]);
    assert_eq!(sandbox.export("cold --take squares --to 6"), [0, 2, 5]);
    assert_eq!(sandbox.export("w"), [1, 0, 12]);
    sandbox.run("export w --stones 9").refused(2, "has no table for w");
    sandbox.run("export w --take cubes").refused(2, "--take has no effect on w");
}

#[test]
fn a_small_table_is_computed_and_a_large_one_names_the_run_that_stores_it() {
    let small =
        ["cold --to 100", "cold --terms 300", "first-occurrences --terms 20", "w --to 9 --widths 1-3", "outcomes 9e4"];
    let sandbox = Sandbox::new();
    let stored = Sandbox::after("--board 9 --widths 1-3 --stones 9e4 --nim-values 9e4");
    for arguments in small {
        assert_eq!(sandbox.export(arguments), stored.export(arguments), "{arguments}");
    }
    assert!(sandbox.snapshot().is_empty());
    sandbox.run("export cold --to 1e11").refused(4, "`mexwave run --stones 100000000000`");
    sandbox.run("export cold --terms 1e11").refused(4, "`mexwave run --stones ");
    sandbox.run("export w --to 1e8 --heights cubes").refused(4, "`mexwave run --board 100000000 --heights cubes`");
    sandbox.run("export outcomes --terms 1e19").refused(2, "at most 10^15");
}

#[test]
fn a_table_grows_no_further_than_its_terms_need() {
    let sandbox = Sandbox::new();
    let values = reference::values(TableKind::Nim, &MoveSet::from_runs([1..=1, 4..=u64::MAX]).unwrap(), 200);
    let firsts = (0..100).map(|value| values.iter().position(|&other| other == value).unwrap() as u64);
    let exported = sandbox.export("first-occurrences --take 1,4- --terms 100");
    assert!(exported == wide(firsts) && exported[99] == 197);
    // Doubling passes heap 131072, whose value fits in no table.
    assert_eq!(sandbox.export("first-occurrences --take 1,4- --from 65535 --terms 2"), [131_069, 131_072]);
    sandbox.run("export first-occurrences --terms 1e9").expect(2, "past 16 bits");

    assert_eq!(sandbox.export("cold --take 1,4- --terms 2"), [0, 2]);
    assert_eq!(sandbox.export("cold --take 1,4- --misere --terms 2"), [1, 3]);
    sandbox.run("export cold --take 1,4- --terms 3").refused(2, "at most 2 terms");
}

#[test]
fn the_stored_part_of_an_unfinished_job_is_exported_only_when_it_is_asked_for() {
    let sandbox = Sandbox::after("--nim-values 1000");
    let coordinator = sandbox.coordinator("--nim-values 2^26 --checkpoint-every 20ms");
    let worker = sandbox.worker("only");
    wait_until("a checkpoint", || sandbox.status()["progress"].as_f64() > Some(1e-4));
    // Without a worker the job stays unfinished, however fast the machine is.
    drop(worker);
    coordinator.wait_to_say("was lost");
    let whole = sandbox.run("export nim-values --output whole.txt");
    whole.expect(4, "`mexwave resume --nim-values 67108864`");
    assert!(!sandbox.path("whole.txt").exists());
    sandbox.run("export first-occurrences").refused(4, "has not finished");
    let last: u64 = whole.stderr.split("--to ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    let table = solve_table(Kernel::best(), Heaps::squares(0).table(TableKind::Nim), last + 1).unwrap();
    assert!(last >= 1000 && sandbox.export(&format!("nim-values --to {last}")) == wide(table.values().iter().copied()));
    sandbox.run("export nim-values --to 2^26").refused(4, "--nim-values 67108864");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /dev/full")]
fn an_export_that_cannot_fit_is_refused_and_one_that_just_fits_is_not() {
    let sandbox = Sandbox::after("--nim-values 20000");
    let blocks = sandbox.run("export nim-values").ok().stdout.len().div_ceil(1024);
    sandbox.write("b.txt", "the old file");
    let before = sandbox.snapshot();
    for (limit, flags) in [(1, "-o b.txt"), (blocks - 1, "-o b.txt"), (1, "--format npy >> b.txt")] {
        sandbox.shell(&format!("ulimit -f {limit}; mexwave export nim-values {flags}")).refused(2, "this export needs");
    }
    sandbox.run("export nim-values -o nowhere/b.txt").refused(2, "its directory does not exist");
    sandbox.run("export nim-values -o mexwave-run/store/nim-squares.table").refused(2, "tables are kept");
    assert!(sandbox.snapshot() == before);
    sandbox.shell(&format!("ulimit -f {blocks}; mexwave export nim-values -o b.txt")).ok();
    assert_eq!(fs::read_to_string(sandbox.path("b.txt")).unwrap().lines().count(), 20_001);
    sandbox.shell("mexwave export nim-values > /dev/full").refused(1, "cannot write to standard output");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let sandbox = Sandbox::after("--stones 1e6");
    for flags in ["", "--output /dev/stdout"] {
        let ran = sandbox.shell(&format!("mexwave export outcomes {flags} | head -n 1")).ok();
        assert_eq!((&*ran.stdout, &*ran.stderr), ("0 0\n", ""));
    }
}

#[test]
fn a_damaged_table_is_never_exported_and_resume_mends_it() {
    let sandbox = Sandbox::after("--nim-values 30000");
    let sound = sandbox.run("export nim-values").ok().stdout;
    sandbox.damage("nim-squares", 0.7);
    let ran = sandbox.run("export nim-values");
    assert!(ran.code == Some(1) && ran.stderr.contains("is damaged") && sound.starts_with(&ran.stdout));
    let before = sandbox.snapshot();
    sandbox.run("export nim-values -o b.txt").refused(1, "mexwave resume");
    assert!(sandbox.snapshot() == before);
    sandbox.run("resume").ok();
    assert!(sandbox.run("export nim-values").ok().stdout == sound);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn an_output_that_is_an_open_descriptor_is_added_to() {
    let sandbox = Sandbox::new();
    sandbox.shell("ln -s /dev/stdout link").ok();
    let survey = ("survey --largest 1", "game,period,preperiod\ntake 1,2,0\n");
    for (command, rows) in [("export cold --to 5", "0 0\n1 2\n2 5\n"), survey] {
        for output in ["/dev/stderr 2>>log", "/proc/self/fd/1 >>log", "link >>log", "/dev/fd/3 3>>log"] {
            sandbox.shell(&format!("echo before >log; mexwave {command} --output {output}")).ok();
            let log = fs::read_to_string(sandbox.path("log")).unwrap();
            assert!(log.starts_with(&format!("before\n{rows}")), "{output}: {log}");
        }
        sandbox.shell(&format!("mexwave {command} --output /dev/stdout >log 2>&1")).ok();
        assert!(fs::read_to_string(sandbox.path("log")).unwrap().starts_with(rows));

        let write = format!("mexwave {command} --output dangling");
        let script =
            format!("rm -f rows; ln -sf rows dangling; {write}; chmod 640 rows; {write}; stat -c %a rows; cat rows");
        assert_eq!(sandbox.shell(&script).ok().stdout, format!("640\n{rows}"));
        assert!(sandbox.path("dangling").is_symlink());
    }
    sandbox.shell("ln -s loop loop; mexwave export cold --to 5 --output loop").refused(2, "circle");
}
