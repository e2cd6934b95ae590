//! A coordinator and three workers on hosts of their own, one of them cut off and later restored.
//!
//! The hosts are network namespaces, which need Linux, root and `ip`. Without them the test says so and passes,
//! unless `MEXWAVE_REQUIRE_HOSTS=1`.

mod support;

use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;

use support::{BINARY, Process, Sandbox, W_1E6, left_out, w, wait_until};

/// All three kinds of table, and more work than any machine does while the test cuts a host off and restores it.
const ENDLESS_JOB: &str = "--board 2e8 --stones 1e11 --nim-values 2e8";
/// It takes over the start of those tables.
const JOB: &str = "--board 1e6 --stones 1e8 --nim-values 6e5";
const COORDINATOR: &str = "hub";
const WORKERS: [&str; 3] = ["first", "second", "third"];

/// The coordinator's host, and the workers' hosts on a bridge of it. Nothing leads out.
struct Network {
    made: Vec<String>,
}

impl Network {
    fn new() -> Result<Network, String> {
        let mut network = Network { made: Vec::new() };
        for host in WORKERS.into_iter().chain([COORDINATOR]) {
            ip(&format!("netns add {}", namespace(host)))?;
            network.made.push(namespace(host));
            ip(&format!("-n {} link set lo up", namespace(host)))?;
        }
        let hub = namespace(COORDINATOR);
        ip(&format!("-n {hub} link add switch up type bridge"))?;
        ip(&format!("-n {hub} address add 192.0.2.1/24 dev switch"))?;
        for (number, host) in (2..).zip(WORKERS) {
            let own = namespace(host);
            ip(&format!("-n {hub} link add to-{host} up master switch type veth peer name eth0 netns {own}"))?;
            ip(&format!("-n {own} address add 192.0.2.{number}/24 dev eth0"))?;
            ip(&format!("-n {own} link set eth0 up"))?;
        }
        Ok(network)
    }

    /// The host's link stays up, so its packets vanish and neither side is told.
    fn cut_off(&self, host: &str) {
        ip(&format!("-n {} link set to-{host} nomaster", namespace(COORDINATOR))).unwrap();
    }

    fn restore(&self, host: &str) {
        ip(&format!("-n {} link set to-{host} master switch", namespace(COORDINATOR))).unwrap();
    }

    fn spawn(&self, host: &str, sandbox: &Sandbox, arguments: &str) -> Process {
        let mut command = sandbox.command("ip");
        Process::start(command.args(["netns", "exec", &namespace(host), BINARY]).args(arguments.split(' ')))
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        for name in &self.made {
            let _ = ip(&format!("netns delete {name}"));
        }
    }
}

fn namespace(host: &str) -> String {
    format!("mexwave-{}-{host}", std::process::id())
}

fn ip(line: &str) -> Result<(), String> {
    let output = Command::new("ip").args(line.split(' ')).output().map_err(|error| format!("ip: {error}"))?;
    let complaint = || format!("ip {line}: {}", String::from_utf8_lossy(&output.stderr).trim());
    output.status.success().then_some(()).ok_or_else(complaint)
}

/// How many shards a worker has finished, by a status.
fn shards(status: &Value, name: &str) -> u64 {
    let named = status["workers"].as_array().unwrap().iter().filter(|worker| worker["name"] == name);
    named.map(|worker| worker["table_shards"].as_u64().unwrap() + worker["count_shards"].as_u64().unwrap()).sum()
}

fn is_connected(status: &Value, name: &str) -> bool {
    status["workers"].as_array().unwrap().iter().any(|worker| worker["name"] == name && worker["connected"] == true)
}

fn solve_on_hosts(network: &Network, sandbox: &Sandbox) {
    let launch =
        |job| network.spawn(COORDINATOR, sandbox, &format!("coordinator {job} --listen 0.0.0.0 --advertise 192.0.2.1"));
    let coordinator = launch(ENDLESS_JOB);
    coordinator.wait_to_say("Listening on");
    let workers = WORKERS.map(|name| {
        network.spawn(name, sandbox, &format!("worker --join mexwave-run/join --threads 1 --name {name} --dir {name}"))
    });
    let status = || network.spawn(COORDINATOR, sandbox, "status --join mexwave-run/join --json").wait().json();
    let [first, second, third] = WORKERS;

    wait_until("all three to have worked", || WORKERS.iter().all(|name| shards(&status(), name) > 0));
    network.cut_off(third);
    let others = |status: Value| shards(&status, first) + shards(&status, second);
    let at_the_cut = others(status());
    wait_until("the others to go on", || others(status()) > at_the_cut + 4);

    // Frozen, they leave the machine idle until the third has lost its session, come back and worked again.
    for worker in workers[..2].iter() {
        worker.signal(Signal::STOP);
    }
    wait_until("the third to be given up", || !is_connected(&status(), third));
    let before = shards(&status(), third);
    network.restore(third);
    wait_until("the third to work again", || shards(&status(), third) > before + 1);
    for worker in workers[..2].iter() {
        worker.signal(Signal::CONT);
    }

    coordinator.signal(Signal::TERM);
    coordinator.wait().expect(143, "stopped");
    for process in [launch(JOB)].into_iter().chain(workers) {
        process.wait().expect(0, "");
    }
}

#[test]
fn three_hosts_with_one_cut_off_agree_with_one_thread() {
    let network = match Network::new() {
        Ok(network) => network,
        Err(cause) => return left_out(&format!("the job on four hosts, which needs network namespaces ({cause})")),
    };
    let shared = Sandbox::impatient();
    let alone = Sandbox::new();
    solve_on_hosts(&network, &shared);

    let [mut found, mut wanted] = [shared.json("report"), alone.json(&format!("run {JOB} --threads 1"))];
    assert_eq!(w(&found), W_1E6);
    assert_eq!(found["stones"]["cold_count"], 346_814);
    // How the counting was divided is not a result.
    for report in [&mut found, &mut wanted] {
        report["flip"]["count_shards"].take();
    }
    for part in ["flip", "stones", "nim_values", "tables"] {
        assert!(!found[part].is_null());
        assert_eq!(found[part], wanted[part]);
    }
    for table in ["cold", "nim-values", "width-values", "height-values"] {
        let [found, wanted] = [&shared, &alone].map(|sandbox| {
            sandbox.run(&format!("export {table} --output {table}.npy")).expect(0, "");
            std::fs::read(sandbox.path(&format!("{table}.npy"))).unwrap()
        });
        assert!(found.len() > 1_000_000 && found == wanted, "the exports of {table} differ");
    }
}
