//! Bits that flip in the memory of real processes. The tests write to their own children, or themselves, through Linux's `/proc`.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use mexwave::RunDirectory;
use mexwave_games::{Axis, Board, Family, Heaps, Kernel, MoveSet, Play, TableKind, TableSpec, solve_table};
use rustix::process::Signal;

use crate::support::{BINARY, Process, Sandbox, W_4E6, w, wait_until};

const STONES: &str = "--stones 2^29";
const FLIPPED: &str = "a bit has flipped in this machine's memory";

/// The first bytes of a table in memory, and the one in which a bit is to flip.
struct Target {
    start_of_table: Vec<u8>,
    offset: usize,
}

impl Target {
    fn of_values(spec: TableSpec) -> Target {
        let table = solve_table(Kernel::best(), spec, 20_000).unwrap();
        Target {
            start_of_table: table.values().iter().flat_map(|value| value.to_ne_bytes()).collect(),
            offset: 2 * 9000,
        }
    }

    fn of_heights() -> Target {
        Target::of_values(Board::square(1).table(Axis::Height))
    }

    fn of_cold_heaps() -> Target {
        let table = solve_table(Kernel::best(), Heaps::squares(0).table(TableKind::Cold), 1_000_000).unwrap();
        Target { start_of_table: table.cold_heaps(0..u64::MAX).flat_map(u64::to_ne_bytes).collect(), offset: 8 * 9000 }
    }

    /// Waits until the process has this much of the table, and flips the bit. A table begins a page of memory.
    fn flip_in(&self, process: &Process) {
        self.flip_through(&format!("/proc/{}", process.pid().as_raw_nonzero()));
    }

    fn flip_through(&self, folder: &str) {
        let mut is_flipped = false;
        wait_until("the table", || {
            let memory = File::options().read(true).write(true).open(format!("{folder}/mem")).unwrap();
            let has_at = |address: u64, expected: &[u8]| {
                let mut bytes = vec![0; expected.len()];
                memory.read_exact_at(&mut bytes, address).is_ok() && bytes == expected
            };
            let is_table = |&page: &u64| has_at(page, &self.start_of_table[..64]) && has_at(page, &self.start_of_table);
            if let Some(table) = resident_pages(folder).into_iter().find(is_table) {
                memory.write_all_at(&[self.start_of_table[self.offset] ^ 1], table + self.offset as u64).unwrap();
                is_flipped = true;
            }
            is_flipped
        });
    }
}

/// Flips a bit wherever these bytes lie in a process's memory.
fn flip_each_copy(process: &Process, bytes: &[u8]) {
    let folder = format!("/proc/{}", process.pid().as_raw_nonzero());
    let memory = File::options().read(true).write(true).open(format!("{folder}/mem")).unwrap();
    // A copy may reach into the next page.
    let mut buffer = vec![0; rustix::param::page_size() + bytes.len() - 1];
    for address in resident_pages(&folder) {
        // A thread that has ended has taken its pages with it.
        let Ok(len) = memory.read_at(&mut buffer, address) else { continue };
        for (at, _) in (address..).zip(buffer[..len].windows(bytes.len())).filter(|(_, found)| *found == bytes) {
            memory.write_all_at(&[bytes[20] ^ 1], at + 20).unwrap();
        }
    }
}

/// The pages of anonymous memory that a process has written to.
fn resident_pages(folder: &str) -> Vec<u64> {
    let page_len = rustix::param::page_size() as u64;
    let pagemap = File::open(format!("{folder}/pagemap")).unwrap();
    let mut pages = Vec::new();
    for line in fs::read_to_string(format!("{folder}/maps")).unwrap().lines() {
        let fields: Vec<_> = line.split_whitespace().collect();
        let ([range, "rw-p", _, _, "0"] | [range, "rw-p", _, _, "0", "[heap]"]) = fields[..] else { continue };
        let [start, end] =
            <[&str; 2]>::from(range.split_once('-').unwrap()).map(|hex| u64::from_str_radix(hex, 16).unwrap());
        let mut entries = vec![0; 8 * ((end - start) / page_len) as usize];
        pagemap.read_exact_at(&mut entries, 8 * (start / page_len)).unwrap();
        let is_present = entries.as_chunks().0.iter().map(|&entry| u64::from_ne_bytes(entry) >> 63 == 1);
        pages.extend((start..end).step_by(page_len as usize).zip(is_present).filter(|page| page.1).map(|page| page.0));
    }
    pages
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn a_worker_with_a_flipped_bit_starts_over_and_the_job_finishes_right() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--board 4e6");
    let faulty = sandbox.worker("faulty");
    Target::of_heights().flip_in(&faulty);
    faulty.wait_to_say(FLIPPED);
    let _sound = sandbox.worker("sound");
    let exit = coordinator.wait();
    assert!(w(&exit.json()) == W_4E6 && !exit.stderr.contains("banned"), "{exit:?}");
    faulty.wait().expect(0, "starts over");
    assert!(sandbox.run("history").stdout.contains("memory-fault"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn a_run_with_a_flipped_bit_stops_with_the_cause_or_is_killed_first_and_is_right_when_run_again() {
    for is_killed in [false, true] {
        let sandbox = Sandbox::new();
        let run = sandbox.spawn("run --board 4e6 --threads 1 --checkpoint-every 20ms");
        Target::of_heights().flip_in(&run);
        if is_killed {
            thread::sleep(Duration::from_millis(20));
            run.signal(Signal::KILL);
            run.wait();
        } else {
            run.wait().expect(1, &format!("{FLIPPED}, in the values of a table"));
        }
        sandbox.run("report").expect(4, "has not finished");
        assert_eq!(w(&sandbox.json("run --board 4e6")), W_4E6);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn a_flipped_bit_among_the_cold_heaps_reaches_no_result() {
    let sandbox = Sandbox::new();
    let sound = sandbox.json(&format!("run {STONES} --dir sound"));

    let run = sandbox.spawn(&format!("run {STONES} --threads 1 --dir alone"));
    Target::of_cold_heaps().flip_in(&run);
    run.wait().expect(1, &format!("{FLIPPED}, in the list of cold heaps"));
    assert_eq!(sandbox.json("resume --dir alone")["tables"], sound["tables"]);

    let coordinator = sandbox.coordinator(STONES);
    let worker = sandbox.worker("faulty");
    Target::of_cold_heaps().flip_in(&worker);
    assert_eq!(coordinator.wait().expect(0, "has found a flipped bit").json()["tables"], sound["tables"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn a_reader_with_a_flipped_bit_gives_no_more_answers() {
    let sandbox = Sandbox::new();
    let arguments = "query stones - --take cubes".split(' ');
    let mut query = Process::start(sandbox.command(BINARY).args(arguments).stdin(Stdio::piped()));
    let mut input = query.input();
    writeln!(input, "400000 7").unwrap();
    wait_until("an answer", || query.output().contains("400000 + 7"));
    Target::of_values(TableSpec { kind: TableKind::Nim, moves: MoveSet::from(Family::Cubes) }).flip_in(&query);
    writeln!(input, "9000 7").unwrap();
    drop(input);
    assert_eq!(query.wait().expect(1, FLIPPED).stdout.lines().count(), 1);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn a_coordinator_that_lingers_prints_no_report_with_a_flipped_bit() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--board 1e4 --threads 1 --linger 1h");
    coordinator.wait_to_say("The report is stored");
    let report = sandbox.json("report");
    // One flip is enough, but a search can miss a page while the process's threads end and its mappings change.
    for table in report["tables"].as_array().unwrap() {
        flip_each_copy(&coordinator, table["digest"].as_str().unwrap().as_bytes());
    }
    coordinator.signal(Signal::TERM);
    assert!(!coordinator.wait().expect(1, FLIPPED).stdout.contains("digest"));
    assert_eq!(sandbox.json("resume --linger 0")["tables"], report["tables"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn the_library_gives_no_answer_from_a_flipped_bit_however_soon_it_is_asked() {
    // No other test of this process has this table.
    let take = MoveSet::from(Family::Pentagonal);
    let target = Target::of_values(TableSpec { kind: TableKind::Nim, moves: take.clone() });
    let sandbox = Sandbox::new();
    let mut solver = RunDirectory::new(sandbox.path("unused")).heap_solver(take);
    solver.solve(&[400_000, 7], Play::Normal, 0).unwrap();
    target.flip_through("/proc/self");
    for _ in 0..2 {
        assert!(solver.solve(&[9000, 7], Play::Normal, 0).unwrap_err().to_string().contains(FLIPPED));
    }
    solver.solve_in_doubt(&[9000, 7], Play::Normal, 0).unwrap();
    assert!(solver.inspect().is_err());
}
