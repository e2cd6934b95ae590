//! Move sets of every kind, through `mexwave run`, against the reference.

use mexwave_games::{Board, Family, MoveSet, TableKind, reference};

use crate::shortcuts::wide;
use crate::support::Sandbox;

fn check(set: &MoveSet) {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&format!(
        "run --board 301x200 --widths {set} --heights {set} --stones 30000 --nim-values 4000 --take {set} --threads 2"
    ));
    let board = Board { width: 301, height: 200, widths: set.clone(), heights: set.clone() };
    let cold = reference::cold_heaps(set, 30_001);
    let nim = reference::values(TableKind::Nim, set, 4001);
    assert_eq!(
        report["flip"]["winning_move_count"],
        reference::winning_move_count(&board).unwrap().to_string(),
        "{set}"
    );
    assert_eq!(report["stones"]["cold_count"], cold.len(), "{set}");
    assert_eq!(report["stones"]["first_player_wins"], cold.last() != Some(&30_000), "{set}");
    assert_eq!(report["nim_values"]["largest"], *nim.iter().max().unwrap(), "{set}");
    assert!(sandbox.export("cold") == wide(cold) && sandbox.export("nim-values") == wide(nim), "{set}");
}

#[test]
fn every_named_set() {
    for &family in Family::KNOWN.iter() {
        check(&family.into());
    }
}

#[test]
fn sets_without_one_with_no_legal_move_dense_and_tiny() {
    let runs: [&[(u64, u64)]; 7] =
        [&[(2, 2), (7, 9)], &[(150, 150)], &[(99_999, u64::MAX)], &[], &[(3, 2500)], &[(1, 2)], &[(1, 1)]];
    for runs in runs.iter() {
        check(&MoveSet::from_runs(runs.iter().map(|run| run.0..=run.1)).unwrap());
    }
}

#[test]
fn one_set_spelled_many_ways_has_one_table_and_one_job() {
    let sandbox = Sandbox::after("--stones 5000 --take 1-3,9");
    let tables = || {
        let files = sandbox.snapshot().into_iter();
        files.filter(|(path, _)| path.extension().is_some_and(|end| end == "table")).collect::<Vec<_>>()
    };
    let before = tables();
    sandbox.write("b.txt", "\u{feff}# A000000\r\n0 0\r\n1 1\r\n2 2\r\n3 3\r\n4 9\r\n");
    for (spelling, has_zero) in [("9,3,2,1,1", false), ("1-2,2-3,3^2", false), ("0-3,9", true), ("@b.txt", true)] {
        let ran = sandbox.run(&format!("run --stones 5000 --take {spelling} --json")).ok();
        assert_eq!(ran.json_lines()[0]["stones"]["take_set"], "1-3,9");
        assert_eq!(ran.stderr.matches("a move of 0 is no move, and was dropped").count(), usize::from(has_zero));
    }
    assert!(before.len() == 1 && tables() == before);
    assert_eq!(sandbox.json("status")["jobs"].as_array().unwrap().len(), 1);
}

#[test]
fn a_value_past_16_bits_stops_the_run_and_keeps_the_table() {
    let sandbox = Sandbox::new();
    for job in ["run --nim-values 65536 --take all", "run --board 65536x1 --widths 1-70000"] {
        sandbox.run(job).expect(2, "position 65536");
    }
    assert!(!sandbox.path("mexwave-run").exists());
    // Here heap n has the value n / 2, which is not known beforehand.
    let ran = sandbox.run("run --nim-values 140000 --take 2-");
    assert!(ran.code == Some(2) && ran.stderr.contains("position 131072") && ran.stderr.contains("16 bits"), "{ran:?}");
    assert!(sandbox.export("nim-values --to 131071") == wide((0..=u16::MAX).flat_map(|value| [value; 2])));
    sandbox.run("export nim-values").refused(4, "--to 131071");
    assert_eq!(sandbox.status()["state"], "failed");
}
