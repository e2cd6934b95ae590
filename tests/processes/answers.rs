//! Published values, through the whole program.

use serde_json::json;

use crate::support::{Sandbox, W_1E6, files_in, w};

#[test]
fn the_main_job_is_the_default_and_leaves_three_reports() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("run");
    // The cold heaps: github.com/sen-ltd/subtract-a-square, and other public solvers.
    assert_eq!((w(&report), &report["stones"]["cold_count"]), (W_1E6, &json!(13952)));
    assert_eq!(sandbox.json("report"), report);
    for name in ["report.txt", "report.json", "report.html"] {
        assert!(std::fs::read_to_string(sandbox.path("mexwave-run").join(name)).unwrap().contains(W_1E6), "{name}");
    }
}

#[test]
fn growing_jobs_extend_the_tables_and_each_keeps_its_report() {
    // Project Euler 459 (1, 2, 5, 100), github.com/kmmbvnr/rank (3000, 10^4) and several public solvers (10^5).
    let known = [
        (1, "1"),
        (2, "0"),
        (5, "8"),
        (100, "31395"),
        (3000, "55837744"),
        (10_000, "2477885152"),
        (100_000, "2475200726993"),
    ];
    let sandbox = Sandbox::new();
    for (index, (side, count)) in known.into_iter().enumerate() {
        let exit = sandbox.run(&format!("run --board {side} --json"));
        assert_eq!(w(&exit.json()), count);
        assert!(index == 0 || exit.stderr.contains(&format!("width table: {} of", known[index - 1].0 + 1)), "{exit:?}");
    }
    for (side, count) in known {
        assert_eq!(w(&sandbox.json(&format!("report --board {side}"))), count);
    }
    assert_eq!(sandbox.status()["jobs"].as_array().unwrap().len(), known.len());
    // Unpublished; two independent programs agree.
    assert_eq!(w(&sandbox.json("run --board 7")), "51");
    assert_eq!(w(&sandbox.json("run --board 1e5")), "2475200726993");
}

#[test]
fn small_heaps_have_their_published_outcomes() {
    // LeetCode 1510; the empty heap is lost by definition.
    for (heap, wins) in [(0, false), (1, true), (2, false), (4, true), (7, false), (17, false)] {
        let report = Sandbox::new().json(&format!("run --stones {heap} --nim-values {heap}"));
        assert_eq!((&report["stones"]["first_player_wins"], report.get("flip")), (&json!(wins), None));
    }
}

#[test]
fn workers_of_different_kernels_give_the_tables_of_one_thread() {
    let job = "--board 1e6 --stones 1e8 --nim-values 1e6";
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator(job);
    let workers =
        [sandbox.worker("fast"), sandbox.spawn("worker --join mexwave-run/join --threads 2 --kernel portable")];
    let report = coordinator.wait().json();
    for worker in workers {
        worker.wait().expect(0, "The job is done");
    }
    // The same public solvers.
    assert_eq!((w(&report), &report["stones"]["cold_count"]), (W_1E6, &json!(346_814)));
    assert_eq!(report["nim_values"]["largest"], 168);
    assert_eq!(report["tables"], sandbox.json(&format!("run {job} --threads 1 --dir alone"))["tables"]);
    let left: usize = files_in(&sandbox.path("mexwave-worker")).iter().map(|file| file.1.len()).sum();
    assert!(left < 1000, "the workers kept {left} bytes");
}
