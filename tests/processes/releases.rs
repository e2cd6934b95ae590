//! What earlier releases stored opens whole. Their fixtures must never be made again: they stand for what users have.

use mexwave::games::{MoveSet, TableKind, reference};
use serde_json::Value;

use crate::support::{Sandbox, files_in, w};

/// An earlier release's reports are laid out differently, which is no disagreement.
fn assert_verifies_as_published(sandbox: &Sandbox) {
    let verdict = sandbox.json("verify");
    assert!(verdict["ok"] == true && verdict["differing_reports"] == serde_json::json!([]), "{verdict}");
}

/// Made by the first release, with `run --board 300x200 --heights 1-3,7 --stones 20000 --nim-values 900 --take 2,5,7`.
#[test]
fn a_finished_directory_of_format_1_opens_whole_and_verifies() {
    let sandbox = Sandbox::with_fixture("format-1-finished");
    let published = std::fs::read_to_string(sandbox.path("mexwave-run/report.txt")).unwrap();
    let report = sandbox.json("report");
    assert_eq!(
        report,
        serde_json::from_slice::<serde_json::Value>(&std::fs::read(sandbox.path("mexwave-run/report.json")).unwrap())
            .unwrap()
    );
    let text = sandbox.run("report").expect(0, "").stdout.clone();
    let figures: Vec<&str> = published.lines().filter(|line| line.contains(" = ") || line.contains("digest")).collect();
    assert!(figures.len() > 6 && figures.iter().all(|line| text.contains(line)), "{text}");
    assert_verifies_as_published(&sandbox);
    let resumed = sandbox.run("resume --json").expect(0, "kept 100.0%").json();
    let mut tables = resumed["tables"].clone();
    for table in tables.as_array_mut().unwrap() {
        assert!(table.as_object_mut().unwrap().remove("prefixes").is_some());
    }
    assert_eq!((w(&resumed), &tables), (w(&report), &report["tables"]));
    assert_eq!(resumed["checking"]["level"], "verified");
}

/// The fixture was made by the first release and must never be made again: it stands for what users have stored.
#[test]
fn a_half_finished_directory_of_format_1_resumes() {
    let sandbox = Sandbox::with_fixture("format-1");
    let keys = std::fs::read(sandbox.path("mexwave-run/credentials")).unwrap();
    let status = sandbox.status();
    assert!(status["state"] == "stopped" && (0.2..0.9).contains(&status["progress"].as_f64().unwrap()), "{status}");
    assert_eq!(w(&sandbox.json("report 3000")), "55837744");
    sandbox.json("verify 3000");

    let worker = sandbox.worker("old");
    let exit = sandbox.run("resume --json");
    let report = exit.expect(0, "Resuming").json();
    assert_eq!((w(&report), report["stones"]["cold_count"].as_u64()), ("2477885152", Some(69_489)));
    let logs = worker.wait().expect(0, "2 finished").stderr.clone() + &exit.stderr;
    assert!(!logs.contains("damaged") && !logs.contains("missing"), "{logs}");
    assert_eq!(std::fs::read(sandbox.path("mexwave-run/credentials")).unwrap(), keys);
    sandbox.json("verify");
}

/// Made by the first release, whose `avx512` kernel counted no winning move here. It must never be made again.
#[test]
fn a_count_that_version_0_1_0_skipped_is_not_served_and_is_made_again() {
    let sandbox = Sandbox::with_fixture("skipped-count");
    sandbox.run("report").expect(4, "has not finished");
    // The reference's count.
    assert_eq!(sandbox.json("query flip --board 16500x1 --widths all --max-moves 0")["winning_move_count"], "117");
    assert_eq!(w(&sandbox.json("resume --kernel auto")), "117");
}

/// Made by release 0.1.1, with `run --nim-values 3000 --stones 2000 --code .156` and `verify`.
#[test]
fn a_finished_job_of_a_code_opens_with_its_history() {
    let sandbox = Sandbox::with_fixture("code-finished");
    let stored: Value =
        serde_json::from_slice(&std::fs::read(sandbox.path("mexwave-run/report.json")).unwrap()).unwrap();
    let report = sandbox.json("report");
    for part in ["/tables", "/checking", "/stones/cold_count", "/nim_values/splitting", "/run/processor_seconds"] {
        assert!(report.pointer(part).is_some() && report.pointer(part) == stored.pointer(part), "{part}");
    }
    assert!(sandbox.run("report").stdout.contains("Octal game: heaps 0 to 2000, code: 0.156"));
    let history = sandbox.run("history --json").stdout;
    let events = history.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["event"].clone());
    assert_eq!(events.collect::<Vec<_>>(), ["started", "finished", "verified"]);
    assert_verifies_as_published(&sandbox);
    assert_eq!(sandbox.run("resume --json").expect(0, "kept 100.0%").json()["checking"]["level"], "verified");
}

/// Made by release 0.1.1, which finished `--nim-values 1000 --code .06` and was killed on the way to 60000.
#[test]
fn a_killed_job_of_a_code_resumes() {
    let sandbox = Sandbox::with_fixture("code-killed");
    assert_eq!(sandbox.status()["state"], "stopped");
    sandbox.run("export nim-values").expect(4, "--to 28648");
    let stored = sandbox.run("export nim-values --to 28648").expect(0, "").stdout.clone();
    let right = reference::values(TableKind::Nim, &MoveSet::from_code(".06").unwrap(), 3000);
    assert!(stored.lines().count() > 10_000);
    assert!(stored.lines().zip(right).all(|(line, value)| line.ends_with(&format!(" {value}"))));
    sandbox.json("report --nim-values 1000 --code .06");
    let resumed = sandbox.run("resume --kernel auto --json").expect(0, "kept 23.7%").json();
    assert_eq!(resumed["tables"], Sandbox::new().json("run --nim-values 60000 --code .06")["tables"]);
    assert!(sandbox.run("history").stdout.contains("killed"));
}

/// Made by release 0.1.1, which was stopped during this survey.
#[test]
fn a_stopped_survey_resumes() {
    let sandbox = Sandbox::with_fixture("survey-stopped");
    let survey = "survey --largest 25 --outcomes --longest";
    let resumed = sandbox.run(survey).expect(0, "Resuming the survey").stdout.clone();
    assert!(files_in(&sandbox.path("")).is_empty());
    assert_eq!(resumed, sandbox.run(survey).stdout);
}

/// Made by release 0.1.2, which was stopped after four rows of `survey --games games.txt --output rows.csv`.
#[test]
fn a_half_written_survey_resumes_and_comes_out_in_one_form() {
    let survey = "survey --games games.txt --output rows.csv";
    let rows = "game,period,preperiod\ntake 1-3,4,0\n\"take 1,100\",101,0\ncode 4.0,2,1\ncode 0.161,,\ncode 0.06,,\n\
                code 0.04,,\n\"take 2,5,7\",22,0\ncode 0.77,12,71\n";
    let sandbox = Sandbox::with_fixture("survey-half-written");
    let written = || std::fs::read_to_string(sandbox.path("rows.csv")).unwrap();
    // Its sets had the limit of codes, so the default of today is another survey.
    sandbox.run(survey).expect(0, "whose default for such a list was --up-to 65536");
    assert_eq!(written(), rows);
    std::fs::write(sandbox.path("rows.csv"), "").unwrap();
    sandbox.run(&format!("{survey} --up-to 65536")).expect(0, "kept 4 of 8 games");
    assert_eq!(written(), rows);
    assert_eq!(files_in(&sandbox.path("")).len(), 2);
}

/// Made by release 0.1.2, with `scan --code .167 --to 6000 --window 2^12` and `verify`.
#[test]
fn a_scan_opens_and_carries_on() {
    let sandbox = Sandbox::with_fixture("scan-finished");
    let stored: Value =
        serde_json::from_slice(&std::fs::read(sandbox.path("mexwave-run/scans/0.167/report.json")).unwrap()).unwrap();
    let report = sandbox.json("report");
    for key in ["digest", "prefixes", "histogram", "rare_count", "checking"] {
        assert!(!stored[key].is_null() && report[key] == stored[key], "{key}");
    }
    assert_verifies_as_published(&sandbox);
    let further = sandbox.run("scan --code .167 --to 20000 --json").expect(0, "kept 6001 heaps").json();
    assert_eq!(further["digest"], sandbox.json("run --nim-values 20000 --code .167")["tables"][0]["digest"]);
}
