//! Commands that are suggested must work when they are pasted, and exports must say which game they hold.

use std::fs;
use std::path::Path;

use crate::support::{BINARY, Exit, Process, Sandbox};

fn shell(sandbox: &Sandbox, line: &str) -> Exit {
    let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
    Process::start(sandbox.command("sh").args(["-c", line]).env("PATH", path)).wait()
}

/// Runs a command that must fail with `code`, then the one that it suggests, and then the first again.
#[track_caller]
fn follow_advice(sandbox: &Sandbox, line: &str, code: i32) {
    let refusal = shell(sandbox, line);
    let advice = refusal.expect(code, "`mexwave ").stderr.rsplit('`').nth(1).unwrap();
    shell(sandbox, advice).expect(0, "");
    shell(sandbox, line).expect(0, "");
}

#[test]
fn suggested_commands_work_in_a_directory_with_an_odd_name() {
    let sandbox = Sandbox::new();
    let dir = r#"--dir "my run's \$HOME""#;
    let odd_moves = |count: u64| (0..count).map(|k| (2 * k + 1).to_string()).collect::<Vec<_>>().join(",");
    fs::write(sandbox.path("long set.txt"), odd_moves(2000)).unwrap();
    for command in [
        format!("report --stones 100 --take {}", odd_moves(20)),
        "verify --board 30x20 --widths cubes".to_owned(),
        "status --nim-values 9000 --take '@long set.txt'".to_owned(),
        "report --stones 500 --take cubes".to_owned(),
    ] {
        follow_advice(&sandbox, &format!("mexwave {command} {dir}"), 4);
    }

    // The damaged table is not that of the latest job, and the file that gave its moves is gone.
    fs::remove_file(sandbox.path("long set.txt")).unwrap();
    let store = fs::read_dir(sandbox.path("my run's $HOME/store")).unwrap().map(|entry| entry.unwrap().path());
    let is_nim_table = |name: &str| name.starts_with("nim-") && name.ends_with(".table");
    let table = store.into_iter().find(|path| is_nim_table(path.file_name().unwrap().to_str().unwrap()));
    fs::write(table.unwrap(), "").unwrap();
    follow_advice(&sandbox, &format!("mexwave export nim-values {dir}"), 1);
    let report = shell(&sandbox, &format!("mexwave report --json {dir}")).json();
    let again = format!("cd my* && {} --json", report["run"]["command"].as_str().unwrap());
    assert_eq!(shell(&sandbox, &again).json()["tables"], report["tables"]);
}

#[test]
fn no_run_is_advised_for_terms_that_do_not_exist() {
    let sandbox = Sandbox::new();
    sandbox.run("export first-occurrences --terms 10 --take 2,5,7").expect(2, "at most 4 terms");
    sandbox.run("export cold --terms 2 --take all").expect(2, "at most 1 term ");
    // Odd moves give only the values 0 and 1, which the table has to show.
    sandbox.json("run --nim-values 100 --take 1,3,5");
    sandbox.run("export first-occurrences --terms 3").expect(2, "at most 2 terms");
}

#[test]
fn an_export_names_its_game_and_warns_of_others() {
    let sandbox = Sandbox::new();
    sandbox.json("run --stones 1e3");
    assert!(!sandbox.run("export cold").expect(0, "for --take squares").stderr.contains("warning"));
    sandbox.json("run --nim-values 100 --take 2,5,7");
    let written = sandbox.run("export cold --terms 10 --output b.txt --json");
    assert_eq!(written.expect(0, "another is --take squares").json()["game"], "--take 2,5,7");
    let chosen = sandbox.run("export cold --terms 1 --take squares --json");
    assert!(chosen.json()["game"] == "--take squares" && !chosen.stderr.contains("warning"), "{chosen:?}");
}

#[test]
fn the_hint_after_a_stop_names_its_own_job_though_a_scan_has_come_since() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("3e7");
    sandbox.json("scan --code .77");
    coordinator.signal(rustix::process::Signal::TERM);
    coordinator.wait().expect(143, "`mexwave resume --board 30000000 --stones 30000000` carries on");
}
