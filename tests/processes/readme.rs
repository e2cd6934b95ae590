//! The README's commands, as printed.

use std::path::Path;

use crate::support::{BINARY, Process, Sandbox, W_1E6, W_4E6};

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
    let first = first.replace("cargo run --release --", "mexwave");
    let cluster = block_with("sleep 1;");
    // The cluster's board is smaller here. `deploy/tests/packages.sh` checks the count that the README gives for it.
    let cluster = cluster.replace("sleep 1;", joined).replace("coordinator 1e7", "coordinator 4e6");
    let script = format!("set -e\n{first}\n{cluster}\nwait");
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let sandbox = Sandbox::new();
    let exit = Process::start(sandbox.command("sh").args(["-c", &script]).env("PATH", path)).wait();
    assert_eq!(exit.expect(0, "Resuming").stderr.matches("The job is done").count(), 2, "{exit:?}");
    assert!(exit.stdout.contains(W_1E6) && README.contains(W_1E6) && exit.stdout.contains(W_4E6), "{exit:?}");
}

/// The command of each block that shows a terminal, and the lines below it.
fn terminals() -> impl Iterator<Item = (&'static str, &'static str)> {
    let blocks = README.split("```console terminal\n$ mexwave ").skip(1);
    blocks.filter_map(|text| text.split("```").next()?.split_once('\n'))
}

#[test]
fn its_terminals_show_what_the_command_prints() {
    let sandbox = Sandbox::new();
    assert_eq!(terminals().count(), 2);
    for (command, shown) in terminals() {
        let typed: String = shown.split_inclusive('\n').filter_map(|line| line.strip_prefix("Your move: ")).collect();
        let printed = if typed.is_empty() {
            sandbox.on_a_terminal(command)
        } else {
            sandbox.run_with_input(command, &typed).stdout
        };
        let without_time = |line: &str| match line.strip_prefix("Computed in ") {
            Some(rest) => rest.split_once(',').unwrap().1.to_owned(),
            None => line.to_owned(),
        };
        let printed: Vec<String> = printed.lines().map(without_time).collect();
        let start: Vec<String> = shown.trim_end_matches("...\n").lines().map(without_time).collect();
        assert!(if shown.ends_with("...\n") { printed.starts_with(&start) } else { printed == start }, "{printed:#?}");
    }
}
