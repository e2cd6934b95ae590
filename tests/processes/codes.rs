//! Games that split heaps, on a cluster.

use mexwave_proto::{FromWorker, Hello, Join, ToWorker, WorkerId, connect, wire};
use rustix::process::Signal;
use tokio_stream::StreamExt;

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

#[test]
fn a_worker_that_announces_no_features_is_turned_away_with_the_reason() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--nim-values 99 --code kayles");
    let join = Join::parse(&std::fs::read(sandbox.path("mexwave-run/join")).unwrap()).unwrap();
    let hello = Hello { id: WorkerId(7), boot: 1, name: "old".into(), threads: 1, kernel: "avx2".into() };
    let outgoing = tokio_stream::once(wire::FromWorker::from(FromWorker::Hello(hello))).chain(tokio_stream::pending());
    let answer = tokio::runtime::Runtime::new().unwrap().block_on(async {
        connect(&join).await.unwrap().session(outgoing).await.unwrap().message().await.unwrap().unwrap()
    });
    assert!(matches!(answer.try_into(), Ok(ToWorker::Refused(reason)) if reason.contains("cannot play")));
    coordinator.wait_to_say("worker old was turned away");
}
