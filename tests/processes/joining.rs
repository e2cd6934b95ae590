//! Who gets in, and how.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use mexwave_proto::wire::coordinator_client::CoordinatorClient;
use mexwave_proto::wire::from_worker::Message;
use mexwave_proto::{FromWorker, Hello, Join, ToWorker, WorkerId, connect, wire};
use serde_json::json;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::support::{BINARY, Process, Sandbox, files_in, w};

/// From Project Euler 459.
const W_100: &str = "31395";

fn join_of(sandbox: &Sandbox, dir: &str) -> Join {
    Join::parse(&fs::read(sandbox.path(dir).join("join")).unwrap()).unwrap()
}

#[test]
fn keys_made_ahead_work_through_a_tunnel_and_the_environment_and_stay_secret() {
    let sandbox = Sandbox::new();
    sandbox.json("credentials --advertise 127.0.0.1:1 --dir keys");
    let text = fs::read_to_string(sandbox.path("keys/join")).unwrap();
    let coordinator = sandbox.coordinator("100 --credentials keys/credentials");
    let address = join_of(&sandbox, "mexwave-run").address;
    let status = sandbox.json(&format!("status --join keys/join --connect {address}"));
    assert_eq!((&status["state"], &status["waiting_for_workers"]), (&json!("running"), &json!(true)));
    assert!(sandbox.run("status --join mexwave-run/join").stdout.contains("waiting for workers"));

    let worker =
        Process::start(sandbox.command(BINARY).args(["worker", "--connect", &address]).env("MEXWAVE_JOIN", &text));
    let exits = [coordinator.wait(), worker.wait()];
    assert_eq!((w(&exits[0].json()), exits[1].code), (W_100, Some(0)));
    let secret = text.lines().find_map(|line| line.strip_prefix("secret ")).unwrap();
    assert!(!format!("{exits:?}").contains(secret));
    for (path, bytes) in files_in(&sandbox.path("")) {
        let is_private = fs::metadata(sandbox.path("").join(&path)).unwrap().permissions().mode() & 0o777 == 0o600;
        let holds_it = path.ends_with("credentials") || String::from_utf8_lossy(&bytes).contains(secret);
        assert!(is_private || !holds_it, "{path:?}");
    }
}

#[test]
fn a_worker_refuses_a_coordinator_with_another_certificate() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("100");
    sandbox.json(&format!("credentials --advertise {} --dir other", join_of(&sandbox, "mexwave-run").address));
    sandbox.run("worker --join other/join").expect(1, "certificate");
    sandbox.run("status --join other/join").expect(1, "certificate");
}

#[test]
fn a_worker_without_a_coordinator_gives_up_and_says_why() {
    let sandbox = Sandbox::new();
    sandbox.run("worker").expect(2, "--join");
    sandbox.run("worker --join nothing --give-up-after 200ms").expect(1, "gave up");
    fs::write(sandbox.path("junk"), "hello").unwrap();
    sandbox.run("worker --join junk --give-up-after 200ms").expect(2, "not a join file");
    drop(sandbox.coordinator("100"));
    sandbox.run("worker --join mexwave-run/join --give-up-after 200ms").expect(1, "gave up");
    sandbox.json("resume --threads 1");
    sandbox.run("worker --join mexwave-run/join --give-up-after 200ms").expect(0, "The job is done");
}

#[tokio::test]
async fn strangers_see_only_the_health_service_and_bad_messages_do_no_harm() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("100");
    let client = connect(&join_of(&sandbox, "mexwave-run"), mexwave_proto::Timeout::default()).await.unwrap();
    let health = HealthClient::new(client.channel()).check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(health.get_ref().status(), ServingStatus::Serving);

    let mut stranger = CoordinatorClient::new(client.channel());
    assert_eq!(stranger.status(wire::StatusRequest {}).await.unwrap_err().code(), Code::Unauthenticated);
    assert_eq!(stranger.session(tokio_stream::empty()).await.unwrap_err().code(), Code::Unauthenticated);

    let oversized = Message::Failed(wire::Failed { lease: 1, reason: "x".repeat(5 << 20) });
    for message in [None, Some(Message::Report(wire::Report::default())), Some(oversized)] {
        let mut replies = client.session(tokio_stream::once(wire::FromWorker { message })).await.unwrap();
        assert!(replies.message().await.is_err());
    }
    drop(client);
    let _worker = sandbox.worker("honest");
    assert_eq!(w(&coordinator.wait().json()), W_100);
}

#[tokio::test]
async fn a_worker_of_an_earlier_protocol_is_told_to_upgrade_and_that_is_recorded() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("100");
    let join = join_of(&sandbox, "mexwave-run");
    let bearer = format!("Bearer {}", join.to_text().lines().find_map(|line| line.strip_prefix("secret ")).unwrap());
    let mut service =
        CoordinatorClient::new(connect(&join, mexwave_proto::Timeout::default()).await.unwrap().channel());
    let request = |version: &str| {
        let hello = Hello { id: WorkerId(7), boot: 1, name: "old".into(), threads: 1, kernel: "avx2".into() };
        let mut request = tonic::Request::new(tokio_stream::once(wire::FromWorker::from(FromWorker::Hello(hello))));
        request.metadata_mut().insert("authorization", bearer.parse().unwrap());
        request.metadata_mut().insert("mexwave-protocol", version.parse().unwrap());
        request
    };
    let answer = service.session(request("1")).await.unwrap().into_inner().message().await.unwrap().unwrap();
    assert!(matches!(answer.try_into(), Ok(ToWorker::Refused(reason)) if reason.contains("upgrade it")));
    let later = service.session(request("99")).await.unwrap_err();
    assert!(later.code() == Code::FailedPrecondition && later.message().contains("version 99"), "{later}");
    coordinator.wait_to_say("worker old was turned away");
    let _worker = sandbox.worker("new");
    assert_eq!(w(&coordinator.wait().json()), W_100);
    assert!(sandbox.run("history --json").stdout.contains(r#""event":"worker-refused""#));
}

#[tokio::test]
async fn a_shard_that_fails_is_a_warning_and_the_report_counts_it() {
    let sandbox = Sandbox::new();
    let mut coordinator = sandbox.coordinator("100");
    coordinator.expects_failed_shards = true;
    let hello = Hello { id: WorkerId(7), boot: 7, name: "faulty".into(), threads: 1, kernel: "portable".into() };
    let messages = [
        FromWorker::Hello(hello),
        FromWorker::Ready { prefixes: Vec::new(), begun: Vec::new() },
        FromWorker::Failed { lease: 1, reason: "its kernel crashed".into() },
    ];
    let client = connect(&join_of(&sandbox, "mexwave-run"), mexwave_proto::Timeout::default()).await.unwrap();
    let mut replies = client.session(tokio_stream::iter(messages.map(wire::FromWorker::from))).await.unwrap();
    while let Ok(Some(_)) = replies.message().await {}
    let _worker = sandbox.worker("honest");
    let report = coordinator.wait().expect(0, "WARN worker faulty could not do a shard").json();
    assert_eq!((w(&report), &report["run"]["failed_shards"]), (W_100, &1.into()));
    assert!(sandbox.run("report").stdout.contains("One shard failed"));
}

#[test]
fn the_text_of_a_join_file_is_not_echoed_when_it_is_given_as_its_name() {
    let sandbox = Sandbox::new();
    sandbox.json("credentials --advertise 127.0.0.1:1");
    let text = fs::read_to_string(sandbox.path("mexwave-run/join")).unwrap();
    for command in ["worker", "status"] {
        let exit = Process::start(sandbox.command(BINARY).args([command, "--join", &text])).wait();
        assert!(!exit.expect(2, "MEXWAVE_JOIN").stderr.contains("cert "));
    }
}

#[test]
fn a_copy_that_calls_an_earlier_job_finished_does_not_end_a_later_one() {
    let sandbox = Sandbox::new();
    sandbox.json("coordinator 5 --listen 0 --threads 1");
    fs::copy(sandbox.path("mexwave-run/join"), sandbox.path("copy")).unwrap();
    let coordinator = sandbox.coordinator("--board 1e8");
    let address = join_of(&sandbox, "mexwave-run").address;
    let worker = sandbox.spawn(&format!("worker --join copy --connect {address} --threads 1 --give-up-after 2s"));
    coordinator.wait_to_say("joined");
    drop(coordinator);
    worker.wait().expect(1, "gave up");
}
