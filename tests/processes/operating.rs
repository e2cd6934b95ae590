//! Running a directory for long: standing workers, freeing disk space and cheap checks.

use std::sync::Arc;

use mexwave_checkpoint::{DirectoryLock, Memory};
use mexwave_coordinator::Archive;
use rustix::process::Signal;

use crate::support::{Sandbox, W_1E6, files_in, w};

#[test]
fn a_standing_worker_serves_one_job_after_another_from_its_replicas() {
    let sandbox = Sandbox::new();
    sandbox.json("run 10");
    let worker = sandbox.worker("a --stay");
    worker.wait_to_say("is not there");
    assert_eq!(w(&sandbox.coordinator("--board 100 --stones 1e4").wait().json()), "31395");
    worker.wait_to_say("replicas are kept");
    assert_eq!(w(&sandbox.coordinator("--board 1e6").wait().json()), W_1E6);
    worker.signal(Signal::TERM);
    worker.wait().expect(143, "table entries");
    let has = |table: &str| sandbox.path("mexwave-worker/slot-1").join(table).exists();
    assert!(has("strip-squares.table") && !has("cold-squares.table"));
}

#[test]
fn removing_a_job_frees_what_only_it_needs() {
    let sandbox = Sandbox::new();
    let small = sandbox.json("run --board 1e4");
    sandbox.json("run --board 1e5 --stones 1e6");
    let size = || files_in(&sandbox.path("mexwave-run/store")).iter().map(|file| file.1.len() as f64).sum::<f64>();
    let before = size();
    let command = "remove --board 1e5 --stones 1e6";
    assert!((0.9..=1.0).contains(&(sandbox.status()["jobs"][1]["disk_bytes"].as_f64().unwrap() / before)));
    sandbox.run("remove").expect(2, "name the job");
    sandbox.run("remove --board 7").expect(2, "has no job");
    let lock = DirectoryLock::acquire(&sandbox.path("mexwave-run")).unwrap();
    sandbox.run(command).expect(1, "in use");
    drop(lock);
    let promised = sandbox.json(&format!("{command} --dry-run"))["freed_bytes"].as_f64().unwrap();
    assert_eq!(size(), before);
    sandbox.json(command);
    assert!((0.95..1.05).contains(&((before - size()) / promised)) && size() < before / 5.0);
    assert_eq!(sandbox.json("report"), small);
    sandbox.json("verify");
    assert_eq!(w(&sandbox.run("run --board 1e6 --json").expect(0, "").json()), W_1E6);
}

#[test]
fn removing_all_jobs_can_be_repeated_after_a_crash_at_any_step() {
    let sandbox = Sandbox::new();
    sandbox.json("run --board 3000");
    sandbox.json("run --board 1e4 --stones 1e4");
    let files = files_in(&sandbox.path("mexwave-run/store"));
    for steps in 0.. {
        let disk = Memory::default();
        let archive = Archive::new(Arc::new(disk.clone()));
        for (name, bytes) in &files {
            archive.storage().replace(name.to_str().unwrap(), bytes).unwrap();
        }
        archive.storage().replace("notes.log", b"not mexwave's").unwrap();
        disk.fail_after(steps);
        let is_whole = archive.remove_all().is_ok();
        disk.crash(|choices| steps as usize % choices);
        archive.remove_all().unwrap();
        assert_eq!(archive.storage().list().unwrap(), ["notes.log"]);
        if is_whole {
            return assert!(steps > 10);
        }
    }
}

#[test]
fn a_removal_that_crashes_at_any_write_harms_no_other_job_and_can_be_repeated() {
    let sandbox = Sandbox::new();
    sandbox.json("run --board 3000");
    sandbox.json("run --board 1e4 --stones 1e4");
    let files = files_in(&sandbox.path("mexwave-run/store"));
    for writes in 0.. {
        let disk = Memory::default();
        let archive = Archive::new(Arc::new(disk.clone()));
        for (name, bytes) in files.iter() {
            archive.storage().replace(name.to_str().unwrap(), bytes).unwrap();
        }
        let [kept, removed] = [0, 1].map(|job| archive.jobs().unwrap()[job].job.clone());
        disk.fail_after(writes);
        let is_whole = archive.remove(&removed).is_ok();
        disk.crash(|choices| writes as usize % choices);
        for (spec, len) in kept.tables() {
            assert_eq!(archive.table(&spec).unwrap().unwrap().load(len).unwrap().len(), len);
        }
        assert!(archive.outcome(&kept).unwrap().is_some());
        archive.remove(&removed).unwrap();
        assert_eq!((archive.jobs().unwrap().len(), archive.removable_bytes(&removed).unwrap()), (1, 0));
        if is_whole {
            return assert!(writes > 10);
        }
    }
}

#[test]
fn a_sample_checks_about_its_share_and_marks_nothing_as_verified() {
    let sandbox = Sandbox::new();
    sandbox.json("run --board 1e6");
    let share = sandbox.json("verify --sample 10%")["share_checked"].as_f64().unwrap();
    assert!((0.02..0.4).contains(&share), "{share}");
    assert_eq!(sandbox.json("verify --sample 100")["share_checked"], 1.0);
    assert_eq!(sandbox.json("report")["checking"]["level"], "spot-checked");
    assert!(sandbox.json("verify --dry-run")["seconds"].as_f64() > Some(0.0));
    sandbox.run("verify --sample 0").expect(2, "above 0");
}
