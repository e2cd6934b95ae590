//! The README's commands, as printed.

use std::path::Path;

use crate::support::{BINARY, Process, Sandbox, W_1E6};

const README: &str = include_str!("../../README.md");

fn block_with(words: &str) -> &'static str {
    README
        .split("```sh\n")
        .skip(1)
        .filter_map(|text| text.split("```").next())
        .find(|block| block.contains(words))
        .unwrap()
}

/// Cargo stands aside for the binary that it has built for the tests.
#[test]
fn its_commands_solve_a_job_and_then_kill_and_resume_a_cluster() {
    let first = block_with("cargo").lines().next().unwrap();
    // However fast the machine is, the kill comes as soon as both workers have joined.
    let joined = "until [ $(mexwave status --join mexwave-run/join 2>&1 | grep -c ' ago$') = 2 ]; do sleep 0.01; done;";
    let (first, cluster) = (first.replace("cargo run --release --", "mexwave"), block_with("sleep 1;"));
    let script = format!("set -e\n{first}\n{}\nwait", cluster.replace("sleep 1;", joined));
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let sandbox = Sandbox::new();
    let exit = Process::start(sandbox.command("sh").args(["-c", &script]).env("PATH", path)).wait();
    assert_eq!(exit.expect(0, "Resuming").stderr.matches("The job is done").count(), 2, "{exit:?}");
    // The second is also what benches/yardstick.c finds.
    for answer in [W_1E6, "7231067726119384"] {
        assert!(exit.stdout.contains(answer) && README.contains(answer), "{answer}: {exit:?}");
    }
}
