//! Directories that are damaged, newer, full, read-only or taken.

use std::fs;
use std::path::PathBuf;

use crate::support::{BINARY, Process, Sandbox, W_1E6, files_in, left_out, w, write_files};

const JOB: &str = "--board 3000 --stones 1e5";
/// From github.com/kmmbvnr/rank.
const W_3000: &str = "55837744";

type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
const DAMAGES: [Damage; 5] = [
    |_| None,
    |_| Some(Vec::new()),
    |bytes| Some(bytes[..bytes.len() * 2 / 3].to_vec()),
    |bytes| Some((0..bytes.len()).map(|at| if at * 3 / bytes.len() == 1 { 0 } else { bytes[at] }).collect()),
    |bytes| Some((0..bytes.len()).map(|at| bytes[at] ^ u8::from(at == bytes.len() / 2)).collect()),
];

#[test]
fn any_damage_to_any_file_is_named_and_mended_and_never_served() {
    let sandbox = Sandbox::new();
    let sound = sandbox.json(&format!("run {JOB}"));
    let dir = sandbox.path("mexwave-run");
    let files = files_in(&dir);
    for (path, bytes) in files.iter().filter(|(path, _)| path.starts_with("store")) {
        for damaged in DAMAGES.map(|damage| damage(bytes.clone())) {
            fs::remove_dir_all(&dir).unwrap();
            write_files(&dir, &files);
            damaged
                .as_ref()
                .map_or_else(|| fs::remove_file(dir.join(path)), |bytes| fs::write(dir.join(path), bytes))
                .unwrap();

            let served = sandbox.run("report --json");
            if served.code == Some(0) {
                let mut served = served.json();
                let missing = served["checking"].as_object_mut().unwrap().remove("missing_files");
                assert!(served == sound && missing.is_none_or(|files| files[0] == path.to_str().unwrap()), "{path:?}");
            }
            // These four are made anew by every run, so one that is missing is no loss.
            let is_derived = ["status", "outcome", "report", "roster"]
                .iter()
                .any(|kind| path.extension().is_some_and(|end| end == *kind));
            let name = if is_derived && damaged.is_none() { "" } else { path.to_str().unwrap() };
            let report = sandbox.run("resume --json").expect(0, name).json();
            assert_eq!((w(&report), &report["tables"]), (W_3000, &sound["tables"]), "{path:?}");
        }
    }
}

#[test]
fn a_worker_mends_its_own_files() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--board 4e6 --checkpoint-every 50ms");
    let worker = sandbox.worker("a --kernel portable");
    sandbox.wait_for_progress(0.2);
    worker.signal(rustix::process::Signal::TERM);
    worker.wait().expect(143, "stopped");
    let replica = sandbox.path("mexwave-worker/slot-1/strip-triangular.table");
    fs::write(&replica, DAMAGES[4](fs::read(&replica).unwrap()).unwrap()).unwrap();
    sandbox.worker("a").wait().expect(0, "strip-triangular.table is damaged");
    assert_eq!(w(&coordinator.wait().json()), crate::support::W_4E6);
}

#[test]
fn a_file_of_a_newer_format_is_refused_and_nothing_is_touched() {
    let sandbox = Sandbox::new();
    sandbox.json(&format!("run {JOB}"));
    let table = sandbox.path("mexwave-run/store/cold-squares.table");
    let mut bytes = fs::read(&table).unwrap();
    bytes[8] = 3;
    let checksum = crc32fast::hash(&bytes[..12]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    fs::write(&table, bytes).unwrap();
    let before = files_in(&sandbox.path("mexwave-run/store"));
    for command in ["resume", "run 5", "verify"] {
        sandbox.run(command).expect(2, "cold-squares.table has format 3");
    }
    assert!(files_in(&sandbox.path("mexwave-run/store")) == before);
}

#[test]
fn a_second_coordinator_is_told_who_holds_the_directory_until_that_one_is_killed() {
    let sandbox = Sandbox::new();
    let first = sandbox.coordinator(JOB);
    for second in ["run 5", "coordinator 5", "resume"] {
        sandbox.run(second).expect(1, &format!("process {}", first.pid().as_raw_nonzero()));
    }
    drop(first);
    assert_eq!(w(&sandbox.json("resume --threads 1")), W_3000);
}

#[test]
fn a_directory_that_cannot_be_made_is_bad_input() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("file"), "").unwrap();
    assert_eq!(sandbox.run("run 5 --dir file/run").expect(2, "file/run").stderr.lines().count(), 1);
    assert_eq!(files_in(&sandbox.path("")), [(PathBuf::from("file"), Vec::new())]);
}

/// The mounts are in a namespace of the script's own, and go with it.
#[test]
fn a_full_or_read_only_disk_stops_a_run_which_resumes_once_it_is_mended() {
    let sandbox = Sandbox::new();
    let in_namespace = |script: &str| {
        let script = format!("mkdir -p disk && mount -t tmpfs -o size=8m none disk && {script}");
        Process::start(sandbox.command("sh").args(["-c", r#"exec unshare -rm sh -c "$1" "$0""#, BINARY, &script]))
            .wait()
    };
    if in_namespace("true").code != Some(0) {
        return left_out("the test on a full disk, which needs to mount a small tmpfs");
    }
    // Each disk fills after the start, when the space has been found to be enough.
    let exit = in_namespace(
        r#""$0" coordinator 1e6 --dir disk/run --listen 0 --checkpoint-every 20ms & coordinator=$!
        until [ -e disk/run/join ]; do sleep 0.02; done
        head -c 7000000 /dev/zero > disk/filler
        "$0" worker --join disk/run/join --give-up-after 5m 2> /dev/null & worker=$!
        wait $coordinator; echo "full $?" >&2
        rm disk/filler; mount -o remount,ro disk
        "$0" resume --dir disk/run; echo "read-only $?" >&2
        mount -o remount,rw disk
        "$0" resume --dir disk/run --json && wait $worker

        "$0" coordinator --board 4e6 --dir other --listen 0 > /dev/null & coordinator=$!
        "$0" worker --join other/join --dir disk/worker --checkpoint-every 20ms; echo "worker $?" >&2
        kill $coordinator"#,
    );
    for words in [
        "No space left",
        "mend that and resume",
        "full 1",
        "Read-only",
        "read-only 2",
        "start the worker again",
        "worker 1",
    ] {
        exit.expect(0, words);
    }
    assert_eq!(w(&exit.json()), W_1E6);
}

#[test]
fn a_damaged_page_costs_only_that_page() {
    let sandbox = Sandbox::new();
    let sound = sandbox.json("run --board 1e5 --stones 1e7 --nim-values 5e4");
    let tables = files_in(&sandbox.path("mexwave-run/store"));
    for (name, bytes) in tables.iter().filter(|(name, _)| name.extension().is_some_and(|end| end == "table")) {
        let mut bytes = bytes.clone();
        let header = if name.starts_with("nim-squares.table") { 3 } else { 20 };
        for at in [header, 1500, 9000] {
            bytes[at] ^= 1;
        }
        fs::write(sandbox.path("mexwave-run/store").join(name), bytes).unwrap();
    }
    // A smaller job must not lose what only the larger one needs.
    sandbox.run("run --board 10").expect(0, "100001 entries are kept");
    let resumed = sandbox.run("resume --board 1e5 --stones 1e7 --nim-values 5e4 --json");
    let report = resumed.expect(0, "kept 100").json();
    assert_eq!((&report["tables"], w(&report)), (&sound["tables"], w(&sound)));
    assert_eq!(report["run"]["workers"][0]["table_shards"], sound["run"]["workers"][0]["table_shards"]);
}
