//! Commands at the limits of a process or a disk.

use std::fs;

use crate::support::{BINARY, Exit, Process, Sandbox, W_1E6, left_out, w};

/// Runs a script in which `$0` is the command.
fn script(sandbox: &Sandbox, script: &str) -> Exit {
    Process::start(sandbox.command("sh").args(["-c", script, BINARY])).wait()
}

#[test]
fn a_file_that_meets_its_size_limit_stops_a_command_with_a_message() {
    let sandbox = Sandbox::new();
    for command in ["run --board 1e6", "survey --largest 16 --output rows.csv"] {
        script(&sandbox, &format!("ulimit -f 200 && exec \"$0\" {command}")).expect(1, "(ulimit -f)");
    }
    assert_eq!(w(&sandbox.json("resume")), W_1E6);
    sandbox.run("survey --largest 16 --output rows.csv").expect(0, "");
    assert!(fs::read_to_string(sandbox.path("rows.csv")).unwrap() == sandbox.run("survey --largest 16").stdout);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's ulimit -v")]
fn a_scan_whose_window_exceeds_the_address_space_is_refused() {
    let sandbox = Sandbox::new();
    let limited = |flags: &str| script(&sandbox, &format!("ulimit -v 2000000 && exec \"$0\" scan --code .167 {flags}"));
    limited("--window 2^30").expect(2, "ulimit -v");
    assert!(!sandbox.path("mexwave-run").exists());
    assert_eq!(limited("--window 2^30 --dry-run --json").json()["fits"], false);
    limited("--window 2^30 --to 1e5").expect(0, "");
}

/// The mount is in a namespace of the script's own, and goes with it.
#[test]
fn jobs_and_scans_can_be_removed_from_a_disk_that_is_full() {
    let sandbox = Sandbox::new();
    let mount = "mkdir -p disk && mount -t tmpfs -o size=4m none disk";
    let on_small_disk = |lines: &str| {
        fs::write(sandbox.path("script"), format!("{mount} && cd disk && {lines}")).unwrap();
        script(&sandbox, r#"exec unshare -rm sh -c "$(cat script)" "$0""#)
    };
    if on_small_disk("true").code != Some(0) {
        return left_out("the test of removing on a full disk, which needs to mount a small tmpfs");
    }
    let exit = on_small_disk(
        r#"fill() { head -c 5000000 /dev/zero >> filler 2> /dev/null; true; }
        for job in "run 1000" "run 1e5" "run --nim-values 1e4" "scan --code .167 --to 1e4"; do "$0" $job > /dev/null || exit; done
        fill; "$0" remove --nim-values 1e4 || exit
        fill; "$0" remove --all && find mexwave-run -type f | sort"#,
    );
    let left: Vec<&str> = exit.expect(0, "").stdout.lines().skip(2).collect();
    assert_eq!(left, ["mexwave-run/history.jsonl", "mexwave-run/lock", "mexwave-run/scans/latest"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn many_viewers_at_once_start_no_more_threads_than_one() {
    use std::io::{Read, Write};

    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("1000 --http 0");
    let address = coordinator.log().split("http://").nth(1).unwrap().split('/').next().unwrap().to_owned();
    let threads_after = |viewers: usize| {
        let ask = |_| {
            let mut stream = std::net::TcpStream::connect(&address).unwrap();
            stream.write_all(b"GET / HTTP/1.1\r\nHost: test\r\n\r\n").unwrap();
            stream
        };
        for mut stream in (0..viewers).map(ask).collect::<Vec<_>>() {
            let mut page = String::new();
            stream.read_to_string(&mut page).unwrap();
            assert!(page.starts_with("HTTP/1.1 200"), "{page}");
        }
        fs::read_dir(format!("/proc/{}/task", coordinator.pid().as_raw_nonzero())).unwrap().count()
    };
    threads_after(1);
    let threads = threads_after(1);
    assert!(threads_after(50) <= threads);
}
