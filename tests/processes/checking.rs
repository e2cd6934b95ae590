//! A wrong entry with sound checksums, as a wrong operation of the processor leaves it.

use mexwave_checkpoint::{DirectoryLock, Store, read_record, write_record};
use mexwave_coordinator::Archive;
use mexwave_games::{Axis, Board, Kernel, Slice, Table, TableKind, reference};

use crate::support::{BINARY, Process, Sandbox, files_in, w};

/// From github.com/kmmbvnr/rank.
const W_1E4: &str = "2477885152";

fn with_a_wrong_entry() -> Sandbox {
    let sandbox = Sandbox::new();
    let spec = Board::square(1).table(Axis::Height);
    let mut values = reference::values(TableKind::Strip, &spec.moves, 3001);
    values[3000] ^= 4;
    plant(&sandbox, values);
    sandbox
}

/// Stores the start of the table of heights, as entries that are in no doubt.
fn plant(sandbox: &Sandbox, values: Vec<u16>) {
    let table = Table::new(Board::square(1).table(Axis::Height), values.len() as u64).unwrap();
    table.append(&Slice::of_values(0, values)).unwrap();
    let mut store = Store::open(Archive::in_directory(&sandbox.path("mexwave-run")).storage().clone()).unwrap();
    store.extend_table(&table, table.len()).unwrap();
    store.vouch_for_table(table.spec(), table.len());
    store.commit().unwrap();
}

#[test]
fn verify_names_the_position_and_a_double_check_repairs_it() {
    let sandbox = with_a_wrong_entry();
    assert_ne!(w(&sandbox.json("run --board 1e4")), W_1E4);
    let verdict: serde_json::Value =
        serde_json::from_str(&sandbox.run("verify --json").expect(3, "3000").stdout).unwrap();
    assert_eq!((verdict["ok"].as_bool(), verdict["mismatch"]["position"].as_u64()), (Some(false), Some(3000)));
    sandbox.run("verify").expect(3, "3000");
    let report = sandbox.run("resume --double-check --json").expect(0, "cutting").json();
    assert_eq!((w(&report), report["checking"]["level"].as_str()), (W_1E4, Some("double-checked")));
    assert_eq!(sandbox.json("verify")["ok"], true);
}

#[test]
fn a_cluster_s_double_check_blames_nobody_who_built_on_it() {
    let sandbox = with_a_wrong_entry();
    let coordinator = sandbox.coordinator("--board 1e4 --double-check");
    let _workers = [sandbox.worker("a"), sandbox.worker("b")];
    let exit = coordinator.wait();
    assert!(w(&exit.expect(0, "position 3000").json()) == W_1E4 && !exit.stderr.contains("banned"), "{exit:?}");
}

#[test]
fn a_report_that_rested_on_it_is_withdrawn() {
    let sandbox = with_a_wrong_entry();
    sandbox.json("run --board 1e4");
    sandbox.json("run --board 5000 --double-check");
    sandbox.run("report --board 1e4").expect(4, "has not finished");
    assert_eq!(w(&sandbox.json("resume --board 1e4")), W_1E4);
}

#[test]
fn a_refuted_table_is_served_to_nobody_and_the_next_job_repairs_it() {
    let sandbox = with_a_wrong_entry();
    sandbox.json("run --board 5000");
    sandbox.run("verify").expect(3, "3000");
    sandbox.run("report").expect(3, "found a fault");
    sandbox.run("export height-values").expect(1, "found a wrong entry");
    assert_eq!(sandbox.status()["state"], "failed");
    assert!(std::fs::read_to_string(sandbox.path("mexwave-run/report.txt")).unwrap().contains("Do not trust"));
    assert_eq!(w(&sandbox.json("run --board 1e4")), W_1E4);
    sandbox.run("export height-values").expect(0, "");
}

#[test]
fn a_stored_table_that_is_not_the_reported_one_is_made_again() {
    let sandbox = Sandbox::new();
    sandbox.json("run --board 1e4");
    let archive = Archive::in_directory(&sandbox.path("mexwave-run"));
    let spec = Board::square(1).table(Axis::Height);
    let mut store = Store::open(archive.storage().clone()).unwrap();
    let mut values = store.load_table(&spec, 10_001).unwrap().values().to_vec();
    values[10_000] ^= 1;
    let table = Table::new(spec.clone(), 10_001).unwrap();
    table.append(&Slice::of_values(0, values)).unwrap();
    store
        .cut_table(&spec, 9000)
        .and_then(|()| store.extend_table(&table, 10_001))
        .and_then(|()| store.commit())
        .unwrap();
    assert_eq!(w(&sandbox.run("resume --json").expect(0, "not those that were reported").json()), W_1E4);
}

#[test]
fn verify_avoids_the_kernel_of_an_earlier_job_that_made_the_table() {
    let sandbox = Sandbox::new();
    let second = Kernel::other_than("");
    sandbox.json(&format!("run --stones 1e6 --kernel {second}"));
    sandbox.json("run --stones 9e5");
    assert_eq!(sandbox.json("verify")["kernel"], Kernel::other_than(second.name()).name());
}

#[test]
fn a_query_does_not_repeat_a_refuted_count() {
    let sandbox = Sandbox::new();
    sandbox.json("run --board 1e4");
    let archive = Archive::in_directory(&sandbox.path("mexwave-run"));
    let storage = &**archive.storage();
    let name = format!("job-{:016x}.outcome", archive.jobs().unwrap()[0].job.id());
    let text: String = read_record(storage, &name).unwrap().unwrap();
    let mut outcome: serde_json::Value = serde_json::from_str(&text).unwrap();
    outcome["flip"]["shards"][0]["counts"][0] = 1.into();
    outcome["flip"]["winning_move_count"] = 1.into();
    write_record(storage, &name, &outcome.to_string()).unwrap();
    sandbox.run("verify").expect(3, "count shard");
    assert_eq!(sandbox.json("query flip --board 1e4")["winning_move_count"], W_1E4);
    assert_eq!(w(&sandbox.json("resume")), W_1E4);
    sandbox.json("verify");
}

/// Changes a JSON record of the first job, and keeps its checksums valid.
fn tamper(sandbox: &Sandbox, record: &str, pointer: &str, value: serde_json::Value) {
    let archive = Archive::in_directory(&sandbox.path("mexwave-run"));
    let storage = &**archive.storage();
    let name = format!("job-{:016x}.{record}", archive.jobs().unwrap()[0].job.id());
    let mut json: serde_json::Value =
        serde_json::from_str(&read_record::<String>(storage, &name).unwrap().unwrap()).unwrap();
    *json.pointer_mut(pointer).unwrap() = value;
    write_record(storage, &name, &json.to_string()).unwrap();
}

#[test]
fn every_kind_of_mismatch_stops_every_reader_even_if_the_directory_was_in_use() {
    let faults = [
        ("outcome", "/flip/winning_move_count", 1.into()),
        ("outcome", "/flip/board_value", 1.into()),
        ("outcome", "/digests/0", serde_json::json!(vec![0; 32])),
        ("report", "/flip/winning_move_count", "1".into()),
    ];
    for ((record, pointer, value), is_in_use) in faults.iter().flat_map(|fault| [(fault, false), (fault, true)]) {
        let sandbox = Sandbox::new();
        sandbox.json("run --board 1e4");
        tamper(&sandbox, record, pointer, value.clone());
        let lock = is_in_use.then(|| DirectoryLock::acquire(&sandbox.path("mexwave-run")).unwrap());
        sandbox.run("verify").expect(3, "");
        drop(lock);
        assert_eq!(sandbox.json("query flip --board 1e4")["winning_move_count"], W_1E4);
        // With the lock, `verify` repairs a wrong report itself.
        if *record == "outcome" || is_in_use {
            sandbox.run("report").expect(3, "found a fault");
            assert_eq!(sandbox.status()["state"], "failed");
            let published = std::fs::read_to_string(sandbox.path("mexwave-run/report.txt"));
            assert!(published.ok().is_none_or(|text| text.contains("Do not trust")));
            sandbox.json("resume");
        }
        assert_eq!(w(&sandbox.json("report")), W_1E4);
        sandbox.json("verify");
    }
}

#[test]
fn a_fault_that_a_sample_finds_goes_on_record() {
    let sandbox = with_a_wrong_entry();
    sandbox.json("run --board 1e4");
    sandbox.run("verify --sample 100").expect(3, "position 3000");
    sandbox.run("report").expect(3, "found a fault");
    sandbox.run("verify --sample 1").expect(3, "found a fault");
}

#[test]
fn a_refuted_entry_spoils_every_larger_job_and_no_smaller_one() {
    let sandbox = with_a_wrong_entry();
    for side in ["2900", "5000", "1e4"].iter() {
        sandbox.json(&format!("run --board {side}"));
    }
    sandbox.run("verify --board 5000").expect(3, "3000");
    assert!(!sandbox.path("mexwave-run/report.json").exists());
    sandbox.run("export height-values --to 4000").expect(1, "`mexwave resume --board 5000`");
    for side in ["5000", "1e4"].iter() {
        sandbox.json(&format!("remove --board {side}"));
    }
    assert_eq!(sandbox.run("export height-values").expect(0, "").stdout.lines().count(), 2900);
    let advice = "run --board 3000x1 --widths triangular";
    sandbox.run("export height-values --to 4000").expect(1, &format!("`mexwave {advice}`"));
    sandbox.json(advice);
    sandbox.run("export height-values --to 4000").expect(0, "");
}

#[test]
fn a_result_is_not_served_once_its_table_was_made_anew() {
    let sandbox = with_a_wrong_entry();
    let wrong = sandbox.json("run --board 1e4");
    sandbox.run("verify").expect(3, "3000");
    std::fs::remove_file(sandbox.path("mexwave-run/store/strip-triangular.table")).unwrap();
    sandbox.json("run --board 2e4");
    sandbox.run("report --board 1e4").expect(4, "no longer those");
    assert_eq!(sandbox.json("status --board 1e4")["state"], "failed");
    assert!(w(&wrong) != W_1E4 && sandbox.json("query flip --board 1e4")["winning_move_count"] == W_1E4);
    assert_eq!(w(&sandbox.json("resume --board 1e4")), W_1E4);
}

#[test]
fn a_result_whose_tables_are_deleted_says_that_it_can_no_longer_be_verified() {
    let sandbox = Sandbox::new();
    for side in ["2e4", "1e4"].iter() {
        sandbox.json(&format!("run --board {side}"));
    }
    sandbox.json("run --board 3e4 --double-check");
    for table in ["squares", "triangular"] {
        std::fs::remove_file(sandbox.path(&format!("mexwave-run/store/strip-{table}.table"))).unwrap();
    }
    let report = sandbox.json("report --board 1e4");
    assert_eq!((w(&report), &report["checking"]["missing_files"][0]), (W_1E4, &"store/strip-squares.table".into()));
    for format in ["text", "html"] {
        assert!(
            sandbox.run(&format!("report --board 1e4 --format {format}")).stdout.contains("can no longer be verified")
        );
    }
    sandbox.run("export width-values --to 9").expect(1, "it is missing");
    assert!(sandbox.json("resume --board 1e4")["checking"]["missing_files"].is_null());
    // The double check of the largest job was of the deleted entries, and says nothing of the new ones.
    let header = sandbox.run("export width-values --to 9 --header");
    assert!(header.stdout.contains("# Checking: spot-checked"), "{header:?}");
    sandbox.json("verify");
}

#[test]
fn verify_gives_the_answers_and_names_each_published_report_that_differed() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("run 1e4");
    let verdict = sandbox.json("verify");
    for pointer in ["/flip/winning_move_count", "/stones/cold_count", "/tables/2/digest"] {
        assert!(report.pointer(pointer).is_some() && verdict["answers"].pointer(pointer) == report.pointer(pointer));
    }
    assert_eq!(verdict["differing_reports"], serde_json::json!([]));
    for name in ["report.txt", "report.json", "report.html"] {
        let path = sandbox.path("mexwave-run").join(name);
        let edited = std::fs::read_to_string(&path).unwrap().replacen(W_1E4, "2477885153", 1);
        std::fs::write(&path, &edited).unwrap();
        let said = sandbox.run("verify").expect(0, "").stdout.clone();
        assert!(
            said.contains(&format!("W(10000) = {W_1E4}\n")) && said.contains(&format!("published {name} differed")),
            "{said}"
        );
        assert_eq!(std::fs::read_to_string(sandbox.path(&format!("mexwave-run/{name}.damaged"))).unwrap(), edited);
        assert_eq!(sandbox.json("verify")["differing_reports"], serde_json::json!([]));
    }

    let old = Sandbox::with_fixture("format-1-finished");
    let path = old.path("mexwave-run/report.txt");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replacen("= 5456", "= 54560", 1)).unwrap();
    assert_eq!(old.json("verify")["differing_reports"], serde_json::json!(["report.txt"]));

    // The right number still stands elsewhere in the file.
    let old = Sandbox::with_fixture("format-1-finished");
    let path = old.path("mexwave-run/report.json");
    let mut json: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    json["note"] = std::mem::replace(&mut json["flip"]["winning_move_count"], "1".into());
    std::fs::write(&path, json.to_string()).unwrap();
    assert_eq!(old.json("verify")["differing_reports"], serde_json::json!(["report.json"]));
}

/// A table whose last entry equals one of its options, though not that of the shortest move.
fn with_a_contradiction() -> Sandbox {
    let sandbox = Sandbox::new();
    let spec = Board::square(1).table(Axis::Height);
    let mut values = reference::values(TableKind::Strip, &spec.moves, 3001);
    values[3000] = values[3000 - 6];
    plant(&sandbox, values);
    sandbox
}

#[test]
fn counting_finds_an_entry_that_equals_an_option_and_the_job_repairs_it() {
    let sandbox = with_a_contradiction();
    sandbox.run("query flip --board 3000").expect(1, "entry 3000 of a strip table equals entry");
    sandbox.run("export w --to 3000 --output w.txt").expect(1, "entry 3000 of a strip table");
    assert_eq!(w(&sandbox.run("run --board 1e4 --json").expect(0, "position 3000").json()), W_1E4);

    let sandbox = with_a_contradiction();
    let coordinator = sandbox.coordinator("--board 1e4");
    let _workers = [sandbox.worker("a"), sandbox.worker("b")];
    let exit = coordinator.wait();
    assert!(w(&exit.expect(0, "position 3000").json()) == W_1E4 && !exit.stderr.contains("banned"), "{exit:?}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /dev/full")]
fn a_fault_found_in_a_locked_directory_is_kept_twice_and_decides_the_exit_status() {
    let sandbox = with_a_wrong_entry();
    sandbox.json("run --board 5000");
    let lock = DirectoryLock::acquire(&sandbox.path("mexwave-run")).unwrap();
    let full = ["-c", r#""$0" verify --json > /dev/full"#, BINARY];
    Process::start(sandbox.command("sh").args(full)).wait().expect(3, "cannot write to standard output");
    drop(lock);
    assert!(sandbox.run("history").stdout.contains("refuted"));
    let files = files_in(&sandbox.path("mexwave-run/store"));
    let (mark, _) = files.iter().find(|(name, _)| name.extension().is_some_and(|end| end == "refuted")).unwrap();
    std::fs::remove_file(sandbox.path("mexwave-run/store").join(mark)).unwrap();
    sandbox.run("report").expect(3, "found a fault");
}

#[test]
fn standing_workers_take_a_queue_of_jobs_and_then_check_one() {
    let sandbox = Sandbox::new();
    let mut worker = None;
    for job in ["--board 1e4", "--stones 1e5"] {
        let coordinator = sandbox.coordinator(job);
        worker.get_or_insert_with(|| sandbox.worker("standing --stay"));
        assert_eq!(coordinator.wait().json()["checking"]["level"], "spot-checked");
    }
    let report = sandbox.run("report --board 1e4").stdout;
    let suggested = report.split('`').find_map(|part| part.strip_prefix("mexwave coordinator ")).unwrap();
    let checked = sandbox.coordinator(suggested).wait().json();
    assert_eq!((w(&checked), checked["checking"]["level"].as_str()), (W_1E4, Some("double-checked")));
    assert!(checked["run"]["workers"][0]["check_shards"].as_u64() > Some(0));
    assert!(sandbox.on_a_terminal("resume --stones 1e5").contains("mexwave resume --double-check --stones 100000\n"));
    assert!(!sandbox.run("run 5").stdout.contains("--double-check"));
}
