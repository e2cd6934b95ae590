//! Games that split heaps, on a cluster.

use rustix::process::Signal;

use crate::support::Sandbox;

#[test]
fn two_workers_and_a_kill_give_the_table_of_one_thread_and_blame_nobody() {
    // Grundy's game has a late rare heap at 82860, where a guess fails.
    for job in ["--nim-values 400000 --code grundy", "--nim-values 60000 --code .06"] {
        let sandbox = Sandbox::new();
        let coordinator = sandbox.coordinator(&format!("{job} --checkpoint-every 20ms"));
        let workers = ["a", "b"].map(|name| sandbox.worker(name));
        sandbox.wait_for_progress(0.0);
        coordinator.signal(Signal::KILL);
        coordinator.wait();
        let report = sandbox.json("resume");
        let alone = sandbox.json(&format!("run {job} --threads 1 --dir alone"));
        assert_eq!([&report["tables"], &report["nim_values"]], [&alone["tables"], &alone["nim_values"]]);
        assert!(!sandbox.run("history").stdout.contains("banned"));
        drop(workers);
    }
}
