//! The files of a scan when they are damaged, misplaced, refuted, shared or cannot be written.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::scans::{FOLDER, files};
use crate::support::{BINARY, Process, Sandbox, files_in, left_out, write_files};

/// A scan of .167 with snapshots at 100,001, 200,001 and 300,001 heaps.
fn three_stretches() -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    let [_, _, last] =
        [1, 2, 3].map(|part| sandbox.json(&format!("scan --code .167 --to {part}e5 --checkpoint-every 1h")));
    (sandbox, last)
}

#[test]
fn a_damaged_snapshot_costs_only_its_stretch() {
    for kind in ["snapshot-", "values-"] {
        let (sandbox, sound) = three_stretches();
        let last = files(&sandbox, FOLDER, kind).pop().unwrap();
        let mut bytes = fs::read(&last).unwrap();
        bytes[100] ^= 1;
        fs::write(&last, bytes).unwrap();
        sandbox.run("verify").expect(1, "`mexwave scan --code 0.167 --to 300000` makes it again");
        let exit = sandbox.run("resume --json");
        assert_eq!(exit.expect(0, "kept 200001 heaps").expect(0, "damaged").json()["digest"], sound["digest"]);
        assert!(last.with_extension("damaged").exists());
        // A smaller scan takes nothing from the larger one.
        assert_eq!(sandbox.json("scan --code .167 --to 1e4")["digest"], prefix(&sound, 10_000));
        sandbox.run("scan --code .167 --to 3e5").expect(0, "kept 300001 heaps");
    }
}

fn prefix(report: &Value, up_to: u64) -> Value {
    report["prefixes"].as_array().unwrap().iter().find(|prefix| prefix["up_to"] == up_to).unwrap()["digest"].clone()
}

/// Changes one of the digests in a snapshot, and keeps its checksums valid. A wrong operation could leave it so.
fn forge(snapshot: &Path, digest: &Value) {
    let hex = digest.as_str().unwrap();
    let digest: Vec<u8> = (0..32).map(|at| u8::from_str_radix(&hex[2 * at..][..2], 16).unwrap()).collect();
    let mut bytes = fs::read(snapshot).unwrap();
    let at = bytes.windows(32).position(|window| window == digest).unwrap();
    bytes[at] ^= 1;
    let of_payload = crc32fast::hash(&bytes[28..]);
    bytes[20..24].copy_from_slice(&of_payload.to_le_bytes());
    let of_head = crc32fast::hash(&bytes[16..24]);
    bytes[24..28].copy_from_slice(&of_head.to_le_bytes());
    fs::write(snapshot, bytes).unwrap();
}

fn with_a_wrong_last_stretch() -> (Sandbox, Value) {
    let (sandbox, sound) = three_stretches();
    forge(&files(&sandbox, FOLDER, "snapshot-")[2], &prefix(&sound, 1 << 18));
    (sandbox, sound)
}

fn cut_short(path: &Path) {
    fs::File::options().write(true).open(path).unwrap().set_len(30).unwrap();
}

#[test]
fn verifying_confirms_a_scan_and_gives_its_answers() {
    let (sandbox, sound) = three_stretches();
    let sample = sandbox.json("verify --sample 1");
    assert!((0.3..0.4).contains(&sample["share_checked"].as_f64().unwrap()) && sample["answers"].is_null());
    assert_eq!(sandbox.json("report")["checking"]["level"], "spot-checked");
    let published = sandbox.path(FOLDER).join("report.txt");
    fs::write(&published, fs::read_to_string(&published).unwrap().replace("1303", "1304")).unwrap();
    let verdict = sandbox.json("verify");
    assert!(verdict["ok"] == true && verdict["made_with"] == sound["run"]["kernels"]);
    assert_eq!(
        [&verdict["answers"]["digest"], &verdict["differing_reports"][0]],
        [&sound["digest"], &"report.txt".into()]
    );
    assert_eq!(sandbox.json("report")["checking"]["verified_with"], verdict["kernel"]);
}

#[test]
fn a_refutation_stands_until_the_heaps_are_made_again_whatever_becomes_of_the_record() {
    for lost in [&[][..], &["scan"], &["scan", "scan.copy"]] {
        let (sandbox, sound) = with_a_wrong_last_stretch();
        sandbox.run("verify").expect(3, "heaps 200001 to 300000");
        for name in lost.iter() {
            cut_short(&sandbox.path(FOLDER).join(name));
        }
        sandbox.run("report").expect(if lost.len() == 2 { 1 } else { 3 }, "`mexwave scan --code 0.167 --to ");
        assert!(sandbox.status()["state"] == "failed" && !sandbox.path(FOLDER).join("report.json").exists());
        let again = sandbox.run(if lost.len() == 2 { "scan --code .167 --to 3e5 --json" } else { "resume --json" });
        assert_eq!(again.expect(0, "kept 200001 heaps").json()["prefixes"], sound["prefixes"]);
    }
}

/// Storage format 1 has a refutation only in the record, of which there is no copy.
#[test]
fn an_earlier_release_s_scan_whose_record_is_lost_is_verified_before_it_is_used() {
    let sandbox = Sandbox::with_fixture("scan-finished");
    let sound = sandbox.json("report");
    forge(&files(&sandbox, FOLDER, "snapshot-")[0], &prefix(&sound, 1000));
    cut_short(&sandbox.path(FOLDER).join("scan"));
    sandbox.run("report").expect(1, "`mexwave scan --code 0.167 --to 6000`");
    let again = sandbox.run("scan --code .167 --to 6000 --json");
    assert_eq!(again.expect(0, "were refuted").json()["prefixes"], sound["prefixes"]);
}

#[test]
fn a_scan_that_is_moved_to_another_game_s_folder_answers_nothing_and_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.json("scan --code .77");
    fs::rename(sandbox.path("mexwave-run/scans/0.77"), sandbox.path("mexwave-run/scans/0.6")).unwrap();
    sandbox.run("period --code .6 --up-to 5000").expect(4, "belongs to the scan of another game");
    for command in ["report", "verify"] {
        sandbox.run(&format!("{command} --scan --code .6")).expect(1, "another game");
    }
    let scan = sandbox.json("scan --code .6 --to 3000");
    assert_eq!(scan["digest"], sandbox.json("run --code .6 --nim-values 3000")["tables"][0]["digest"]);
    assert!(sandbox.path("mexwave-run/scans/0.6/snapshot-0000000000001024.damaged").exists());

    let old = Sandbox::with_fixture("scan-finished");
    fs::rename(old.path(FOLDER), old.path("mexwave-run/scans/0.6")).unwrap();
    old.run("report --scan --code .6").expect(1, "another game");
}

#[test]
fn files_of_another_snapshot_are_not_taken_for_its_own() {
    for kinds in [&["values-"][..], &["snapshot-"], &["snapshot-", "values-"]] {
        let (sandbox, _) = three_stretches();
        for kind in kinds {
            let all = files(&sandbox, FOLDER, kind);
            fs::copy(&all[1], &all[2]).unwrap();
        }
        let further = sandbox.run("scan --code .167 --to 5e5 --json").expect(0, "kept 200001 heaps").json();
        assert!(further["period"].is_null());
        assert_eq!(further["digest"], sandbox.json("run --code .167 --nim-values 5e5")["tables"][0]["digest"]);
    }
}

#[test]
fn a_scan_that_has_lost_its_end_is_not_passed_off_as_whole() {
    let (sandbox, sound) = three_stretches();
    fs::remove_file(&files(&sandbox, FOLDER, "values-")[2]).unwrap();
    sandbox.run("verify").expect(1, "values-0000000000300001 is damaged: it is missing");
    assert!(sandbox.run("report").expect(0, "").stdout.contains("can no longer be verified"));
    fs::remove_file(&files(&sandbox, FOLDER, "snapshot-")[2]).unwrap();
    for command in ["verify", "report"] {
        sandbox.run(command).expect(1, "snapshot-0000000000300001 is damaged: it is missing");
    }
    assert_eq!(sandbox.json("resume")["digest"], sound["digest"]);

    // Officers has a rare heap at 16563.
    sandbox.run("scan --code officers --to 3e4 --window 2^14").expect(2, "heap 16563");
    assert_eq!(sandbox.json("report")["unfinished_to"], 30_000);
    assert!(sandbox.run("verify").expect(0, "").stdout.contains("unfinished: it is to go to heap 30000"));
}

#[test]
fn a_right_scan_verifies_without_the_snapshot_at_which_it_chose_its_mask() {
    let sandbox = Sandbox::new();
    sandbox.json("scan --code 0.651 --window 4096 --to 3813");
    sandbox.run("scan --code 0.651 --window 4096 --to 5103").expect(2, "heap 4116 of 0.651 cannot be settled");
    fs::remove_file(&files(&sandbox, "mexwave-run/scans/0.651", "snapshot-")[0]).unwrap();
    assert_eq!(sandbox.json("verify")["answers"]["max_heap"], 4115);
}

#[test]
fn scans_of_different_games_start_together_and_a_refused_one_is_not_the_latest() {
    let sandbox = Sandbox::new();
    for _ in 0..4 {
        let scans = [".167", ".174", ".106", ".77", ".137", ".6"]
            .map(|code| sandbox.spawn(&format!("scan --code {code} --to 999")));
        for scan in scans {
            scan.wait().expect(0, "");
        }
    }
    sandbox.json("scan --code .167 --to 2000");
    sandbox.run("scan --code .06 --to 1e5 --window 2^12").expect(2, "is sparse");
    assert_eq!(sandbox.json("report")["game"], "0.167");
}

#[test]
fn removing_a_scan_spares_the_user_s_files() {
    let (sandbox, _) = three_stretches();
    let own = [("notes.txt", "mine"), ("plots/first.svg", "<svg/>"), ("snapshot-old", "mine too")];
    let own = own.map(|(name, text)| (name.into(), text.as_bytes().to_vec()));
    write_files(&sandbox.path(FOLDER), &own);
    sandbox.json("remove --all");
    assert_eq!(files_in(&sandbox.path(FOLDER)), own);
    sandbox.run("status").expect(4, "");
}

/// The mounts are in a namespace of the script's own, and go with it.
#[test]
fn verify_gives_its_verdict_on_a_read_only_or_full_disk() {
    let in_namespace = |sandbox: &Sandbox, script: &str| {
        let script = format!(
            "mkdir -p disk && mount -t tmpfs -o size=2m none disk && cp -r mexwave-run disk && cd disk && {script}"
        );
        Process::start(sandbox.command("sh").args(["-c", r#"exec unshare -rm sh -c "$1" "$0""#, BINARY, &script]))
            .wait()
    };
    let right = three_stretches().0;
    let wrong = with_a_wrong_last_stretch().0;
    if in_namespace(&right, "true").code != Some(0) {
        return left_out("the test of a scan on a full disk, which needs to mount a small tmpfs");
    }
    let read_only = "mount -o remount,ro .";
    let full = "cat /dev/zero > filler";
    for state in [read_only, full] {
        let exit = in_namespace(&right, &format!(r#"{state}; "$0" verify"#));
        assert!(exit.expect(0, "not updated").stdout.starts_with("Verified"), "{exit:?}");
    }
    in_namespace(&wrong, &format!(r#"{read_only}; "$0" verify"#)).expect(3, "not on record");
    in_namespace(&wrong, &format!(r#"{full}; "$0" verify; [ $? = 3 ] && "$0" report"#))
        .expect(3, "does those heaps again");
}
