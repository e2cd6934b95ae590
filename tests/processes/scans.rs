//! Scans as jobs: resuming, damage, checking, and their place among the other commands.

use std::fs;
use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Sandbox, wait_until};

pub const FOLDER: &str = "mexwave-run/scans/0.167";

pub fn files(sandbox: &Sandbox, folder: &str, kind: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.path(folder)).into_iter().flatten().flatten();
    let is_of_kind = |entry: &fs::DirEntry| {
        entry.file_name().to_str().unwrap().strip_prefix(kind).is_some_and(|len| len.parse::<u64>().is_ok())
    };
    let mut paths: Vec<_> = entries.filter(is_of_kind).map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

#[test]
fn a_scan_that_is_killed_and_stopped_has_the_figures_and_digests_of_a_table() {
    let sandbox = Sandbox::new();
    for (signal, saves) in [(Signal::KILL, 14), (Signal::TERM, 1)] {
        let saves = saves + files(&sandbox, FOLDER, "snapshot-").len();
        let scan = sandbox.spawn("scan --code .167 --checkpoint-every 1ms");
        wait_until("checkpoints", || files(&sandbox, FOLDER, "snapshot-").len() > saves);
        assert_eq!(sandbox.status()["state"], "running");
        scan.signal(signal);
        let exit = scan.wait();
        if signal == Signal::TERM {
            exit.expect(143, "`mexwave scan --code 0.167` carries on").expect(143, "Resuming");
        }
        assert_eq!(sandbox.status()["state"], "stopped");
    }
    let to = sandbox.json("report")["max_heap"].as_u64().unwrap() + 50_000;
    let scan = sandbox.run(&format!("scan --code .167 --to {to} --json")).expect(0, "Resuming").json();
    let table = sandbox.json(&format!("run --code .167 --nim-values {to}"));
    assert_eq!([&scan["digest"], &scan["prefixes"]], [&table["tables"][0]["digest"], &table["tables"][0]["prefixes"]]);
    for key in ["mask", "rare_count", "last_rare", "cold_count", "last_cold", "histogram", "records"] {
        assert_eq!(scan[key], table["nim_values"]["splitting"][key], "{key}");
    }
    assert_eq!([&scan["period"], &scan["preperiod"]], [&Value::Null; 2]);
    let events = sandbox.run("history --scan").stdout;
    assert!(
        ["started", "killed", "resumed", "stopped", "finished"].iter().all(|event| events.contains(event)),
        "{events}"
    );

    // The job was launched last, so the scan must now be named.
    assert!(sandbox.json("report")["tables"].is_array() && sandbox.json("report --scan")["digest"] == scan["digest"]);
    assert_eq!(sandbox.status()["scans"][0]["job"], "--scan --code 0.167");
    assert!(sandbox.run("report --scan --format html").stdout.contains(scan["digest"].as_str().unwrap()));
    assert!(sandbox.json("remove --scan --code .167")["freed_bytes"].as_u64().unwrap() > 100_000);
    sandbox.run("report --scan --code .167").expect(4, "mexwave scan --code 0.167");
}

#[test]
fn what_cannot_be_scanned_is_refused_with_what_to_do() {
    let sandbox = Sandbox::new();
    sandbox.run("scan --code .06 --to 1e5").expect(2, "`mexwave run --nim-values 100000 --code 0.06`");
    assert!(!sandbox.path("mexwave-run/scans/0.06").exists());
    let running = sandbox.spawn("scan --code .167 --threads 1 --kernel portable --dir busy");
    wait_until("its start", || sandbox.path("busy/scans/latest").exists());
    for command in ["scan --code .167", "remove --all"] {
        sandbox.run(&format!("{command} --dir busy")).expect(1, "mexwave process");
    }
    drop(running);
    sandbox.run("scan --code .167 --window 5").expect(2, "from 2^12");
    sandbox.run("scan --code .167 --to 2^60").expect(2, "2^52");
    sandbox.run("scan --code .167 --threads 0").expect(2, "at least one thread");
    let narrow = sandbox.run("scan --code .6 --window 2^12");
    narrow.expect(2, "a window of 4096 heaps is too small").expect(2, "--window 65536");
    // Officers has rare heaps from 16563 to 20627.
    sandbox.run("scan --code officers --to 3e4 --window 2^14").expect(2, "heap 16563").expect(2, "--window 32768");
    assert_eq!(sandbox.json("report")["max_heap"], 16563 - 1);
    assert_eq!(sandbox.json("scan --code officers --to 3e4 --window 2^15")["last_rare"], 20_627);
    let estimate = sandbox.json("scan --code .106 --to 1e12 --dry-run --dir elsewhere");
    assert!(estimate["seconds"].as_f64() > Some(100.0) && estimate["memory_bytes"].as_u64() < Some(350_000_000));
    assert!(!sandbox.path("elsewhere").exists());
}

#[test]
fn a_period_ends_a_scan_and_serves_period_and_surveys() {
    let sandbox = Sandbox::new();
    let scan = sandbox.json("scan --code .56");
    assert_eq!([&scan["period"], &scan["preperiod"]], ["144", "326640"]);
    assert!(sandbox.json("verify")["ok"] == true && sandbox.status()["state"] == "finished");
    assert_eq!(sandbox.json("period --code .56")["period"], "144");
    // No table of this length would fit.
    assert_eq!(sandbox.json("period --code .16 --up-to 1e15")["preperiod"], "105351");

    fs::write(sandbox.path("games.txt"), "game\r\n.56\r\n\"2,5,7\"\r\n.06 # dense\r\n").unwrap();
    let rows = sandbox.run("survey --games games.txt --up-to 1000").stdout;
    assert_eq!(rows, "game,period,preperiod\ncode 0.56,,\n\"take 2,5,7\",22,0\ncode 0.06,,\n");
    let rows = sandbox.run("survey --games games.txt --figures --up-to 3000 --json").stdout;
    for (row, game) in rows.lines().zip(["--code .56", "--take 2,5,7", "--code .06"]) {
        let row: Value = row.parse().unwrap();
        let table = sandbox.json(&format!("run --nim-values 3000 {game}"));
        assert_eq!([&row["digest"], &row["largest"]], [&table["tables"][0]["digest"], &table["nim_values"]["largest"]]);
        assert_eq!(row["rare_count"], table["nim_values"]["splitting"]["rare_count"]);
    }
    assert_eq!(rows.lines().count(), 3);
    sandbox.json("remove --all");
    sandbox.run("status").expect(4, "");
}

#[test]
fn progress_counts_within_a_long_game_and_to_no_end_that_is_not_known() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("games.txt"), ".167").unwrap();
    let survey = sandbox.spawn("survey --games games.txt --up-to 2e10 --threads 1");
    let scan = sandbox.spawn("scan --code .167 --threads 1");
    wait_until("a share above 0", || {
        survey.log().lines().any(|line| line.contains(" left") && !line.contains(" 0.0%"))
    });
    assert!(!survey.log().contains("years"), "{}", survey.log());
    scan.wait_to_say("heaps a second, until a period is proved\n");
}

#[test]
fn a_survey_resumes_in_the_middle_of_a_long_game() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("games.txt"), "kayles\n.167\n").unwrap();
    let scans = || {
        fs::read_dir(sandbox.path(""))
            .unwrap()
            .flatten()
            .find(|entry| entry.file_name().to_str().unwrap().ends_with(".scans"))
    };
    let snapshots = || {
        scans().map_or(Vec::new(), |scans| {
            files(&sandbox, &format!("{}/1", scans.file_name().to_str().unwrap()), "snapshot-")
        })
    };
    let survey = "survey --games games.txt --figures --up-to 1e15 --output rows.csv";
    let first = sandbox.spawn(survey);
    wait_until("a checkpoint", || !snapshots().is_empty());
    first.signal(Signal::KILL);
    first.wait();
    // Only a survey that reads this snapshot stores its progress before its own first checkpoint.
    let kept = snapshots().pop().unwrap();
    let has_gone_on = |tenths: u64| {
        let second = sandbox.spawn(survey);
        second.wait_to_say("surveying");
        std::thread::sleep(std::time::Duration::from_millis(100 * tenths));
        second.signal(Signal::TERM);
        second.wait().expect(143, "kept 1 of 2 games");
        snapshots().pop().unwrap() > kept
    };
    // A busy machine may need a while to read it.
    assert!([1, 5, 20, 40].into_iter().any(has_gone_on));
}
