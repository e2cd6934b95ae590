//! Tests of the real coordinator against misbehaving workers, one scenario each, on a simulated clock.

use std::collections::{BTreeMap, VecDeque};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::time::Duration;

use mexwave_checkpoint::{Memory, Storage};
use mexwave_coordinator::{
    Action, Archive, CatalogEntry, Coordinator, Driver, Ending, Error, Event, Journal, Observer, Settings,
};
use mexwave_games::{Heaps, Job, Kernel, RangeSolver, Table, first_wrong_entry, solve_table};
use mexwave_proto::{Finding, FromWorker, Hello, Lease, Prefix, Report, Stamp, Status, Task, ToWorker, WorkerId};

fn job() -> Job {
    Job { nim_values: Some(Heaps::squares(200_000)), ..Job::default() }
}

fn open(disk: &Memory) -> (Coordinator, Journal) {
    let entry = CatalogEntry { job: job(), launch: String::new() };
    let (journal, restored) = Journal::open(&Archive::new(Arc::new(disk.clone())), entry).unwrap();
    let settings = Settings { seed: 1, ..Settings::default() };
    (Coordinator::new(restored, settings), journal)
}

/// A coordinator and its scripted workers. A worker's number is also its session id.
struct Story {
    coordinator: Coordinator,
    now: Duration,
    leases: BTreeMap<u64, Lease>,
    log: String,
    ending: Option<Ending>,
    /// How many inspections each worker has passed. It passes one whenever it is asked to, unless it is `faulty`.
    inspections: BTreeMap<u64, u64>,
    faulty: Option<u64>,
    /// This worker does not answer when it is asked.
    slow: Option<u64>,
    disk: Memory,
    journal: Journal,
}

impl Story {
    fn new() -> Story {
        Story::on(Memory::default())
    }

    fn on(disk: Memory) -> Story {
        let (coordinator, journal) = open(&disk);
        let (leases, inspections) = Default::default();
        let log = String::new();
        Story {
            coordinator,
            now: Duration::ZERO,
            leases,
            log,
            ending: None,
            inspections,
            faulty: None,
            slow: None,
            disk,
            journal,
        }
    }

    /// How many entries a reader of the directory is given.
    fn served(&self) -> u64 {
        Archive::new(Arc::new(self.disk.clone())).sound_prefix(&job().tables()[0].0, 0).unwrap().1
    }

    fn inspect(&mut self, worker: u64) -> FromWorker {
        if self.faulty == Some(worker) {
            return FromWorker::MemoryFault("values of a table".to_owned());
        }
        let passed = self.stamp(worker).inspection;
        self.inspections.insert(worker, passed);
        FromWorker::Intact(passed)
    }

    fn vouch(&mut self, worker: u64) {
        let verdict = self.inspect(worker);
        self.say(worker, verdict);
    }

    fn stamp(&self, worker: u64) -> Stamp {
        Stamp { boot: worker, inspection: self.inspections.get(&worker).unwrap_or(&0) + 1 }
    }

    fn happen(&mut self, event: Event) {
        let mut events = VecDeque::from([event]);
        while let Some(event) = events.pop_front() {
            self.coordinator.handle(self.now, event);
            for action in self.coordinator.poll(self.now) {
                events.extend(self.answer(action));
            }
        }
    }

    fn answer(&mut self, action: Action) -> Option<Event> {
        match action {
            Action::Send(worker, ToWorker::Lease(lease)) => _ = self.leases.insert(worker, lease),
            Action::Send(worker, ToWorker::Revoke(id)) => self.leases.retain(|&w, lease| (w, lease.id) != (worker, id)),
            Action::Send(worker, ToWorker::Feed { .. }) => return Some(Event::Message(worker, FromWorker::Fed)),
            Action::Send(_, ToWorker::Refused(text)) => self.log += &format!("{text}\n"),
            Action::Note(notice) => self.log += &format!("{}\n", notice.message),
            Action::Send(_, ToWorker::Banned) => self.log += "it is told that it is banned\n",
            Action::Send(worker, ToWorker::Inspect(_)) if self.slow == Some(worker) => {}
            Action::Send(worker, ToWorker::Inspect(_)) => return Some(Event::Message(worker, self.inspect(worker))),
            Action::Send(..) => {}
            Action::Close(worker) => _ = self.leases.remove(&worker),
            Action::Audit(audit) => return Some(Event::Audited(audit.run())),
            Action::Save(checkpoint) => match self.journal.save(&checkpoint) {
                Ok(()) => return Some(Event::Saved),
                Err(error) => self.ending = Some(Ending::Failed(error.into())),
            },
            Action::End(ending) => self.ending = Some(ending),
        }
        None
    }

    fn say(&mut self, worker: u64, message: FromWorker) {
        self.happen(Event::Message(worker, message));
    }

    fn join(&mut self, worker: u64) {
        self.join_as(worker, WorkerId(worker));
    }

    fn join_as(&mut self, worker: u64, id: WorkerId) {
        let name = worker.to_string();
        let kernel = "portable".to_owned();
        self.say(worker, FromWorker::Hello(Hello { id, boot: worker, name, threads: 1, kernel }));
        self.say(worker, FromWorker::Ready { prefixes: Vec::new(), begun: Vec::new() });
    }

    /// Advances the clock while these workers send heartbeats.
    fn wait(&mut self, seconds: u32, workers: &[u64]) {
        for _ in 0..10 * seconds {
            self.now += Duration::from_millis(100);
            for &worker in workers.iter() {
                self.say(worker, FromWorker::Heartbeat(BTreeMap::new()));
            }
        }
    }

    fn frontier(&self) -> u64 {
        self.coordinator.tables()[0].len()
    }

    fn holds_the_frontier(&self, worker: u64) -> bool {
        let task = self.leases.get(&worker).map(|lease| &lease.task);
        matches!(task, Some(Task::Table { range, .. }) if range.start <= self.frontier())
    }

    /// What an honest worker would report on its lease, with the entries' bytes then passed through `change`.
    fn solve(&mut self, worker: u64, change: fn(&mut Vec<u8>)) -> Report {
        let Some(Lease { id, epoch, task: Task::Table { range, .. } }) = self.leases.remove(&worker) else { panic!() };
        let table = &self.coordinator.tables()[0];
        let mut entries = RangeSolver::new(Kernel::best(), table, range.clone()).resolve().encode();
        change(&mut entries);
        let prefix = Prefix::of(0, table, range.start).unwrap();
        let finding = Finding::Entries { prefix, end: range.end, entries, overflowed: false };
        self.report(worker, id, epoch, finding)
    }

    fn report(&self, worker: u64, lease: u64, epoch: u64, finding: Finding) -> Report {
        let busy = Duration::from_millis(1);
        Report { job: job().id(), lease, epoch, busy, processor_time: busy, stamp: self.stamp(worker), finding }
    }

    /// Has an honest worker do its lease, which is a range or a check.
    fn work(&mut self, worker: u64) {
        let report = match self.leases[&worker].clone() {
            Lease { id, epoch, task: Task::Check(task) } => {
                let range = task.start..task.prefix.len;
                let first_wrong = first_wrong_entry(Kernel::best(), &self.coordinator.tables()[0], range);
                self.leases.remove(&worker);
                self.report(worker, id, epoch, Finding::Checked { task, first_wrong })
            }
            _ => self.solve(worker, |_| {}),
        };
        self.say(worker, FromWorker::Report(report));
    }

    /// Has worker 1 vouch for some right entries, and then report one range with a wrong entry that no cheap check sees.
    /// Returns where that range starts.
    fn spoil_a_range(&mut self) -> u64 {
        self.join(1);
        while self.frontier() < 20_000 {
            self.work(1);
        }
        self.vouch(1);
        let sound = self.frontier();
        let spoilt = self.solve(1, |bytes| *bytes.iter_mut().step_by(2).rfind(|value| **value > 20).unwrap() -= 8);
        self.say(1, FromWorker::Report(spoilt));
        assert!(self.frontier() > sound, "{}", self.log);
        sound
    }

    fn finish_rightly(&mut self, worker: u64) {
        while self.ending.is_none() {
            self.work(worker);
        }
        let Some(Ending::Finished(outcome)) = &self.ending else { panic!("{:?}", self.ending) };
        let (spec, len) = job().tables().remove(0);
        assert_eq!(Some(outcome.digests[0]), solve_table(Kernel::best(), spec, len).unwrap().digest(len));
        assert_eq!(self.served(), len);
    }
}

#[test]
fn repeated_and_late_reports_count_once() {
    let mut story = Story::new();
    story.join(1);
    let first = story.solve(1, |_| {});
    story.say(1, FromWorker::Report(first.clone()));
    let second = story.solve(1, |_| {});
    for report in [&second, &first, &second] {
        story.say(1, FromWorker::Report(report.clone()));
    }
    assert_eq!(story.coordinator.status().workers[0].table_shards, 2);
    assert!(story.holds_the_frontier(1));
}

#[test]
fn reports_that_make_no_sense_are_refused_and_change_nothing() {
    type Spoiler = fn(&mut Report);
    let spoilers: [(Spoiler, &str); 4] = [
        (|report| report.job ^= 1, "another job"),
        (
            |report| {
                if let Finding::Entries { end, .. } = &mut report.finding {
                    *end = u64::MAX
                }
            },
            "out of bounds",
        ),
        (
            |report| {
                if let Finding::Entries { prefix, .. } = &mut report.finding {
                    prefix.table = 9
                }
            },
            "no such table",
        ),
        (
            |report| {
                if let Finding::Entries { entries, .. } = &mut report.finding {
                    entries.push(0)
                }
            },
            "malformed",
        ),
    ];
    for (spoil, cause) in spoilers {
        let mut story = Story::new();
        story.join(1);
        let mut report = story.solve(1, |_| {});
        spoil(&mut report);
        story.say(1, FromWorker::Report(report));
        story.join(2);
        assert!(story.log.contains(cause) && story.frontier() == 0 && story.holds_the_frontier(2), "{}", story.log);
    }
}

#[test]
fn a_worker_that_heartbeats_without_progress_is_raced_and_then_loses_its_lease() {
    let mut story = Story::new();
    story.join(1);
    let stuck = story.leases[&1].id;
    story.join(2);
    story.wait(1, &[1, 2]);
    assert!(story.holds_the_frontier(1) && story.holds_the_frontier(2));
    story.wait(25, &[1, 2]);
    assert!(story.leases.values().all(|lease| lease.id != stuck));
}

#[test]
fn a_shard_that_kills_every_worker_ends_the_run() {
    let mut story = Story::new();
    for worker in 1..20 {
        story.join(worker);
        story.wait(4, &[worker]);
        story.happen(Event::Closed(worker));
    }
    let Some(Ending::Failed(error @ Error::DeadlyShard { .. })) = story.ending else { panic!("{}", story.log) };
    assert!(error.to_string().contains("nim-values (squares) from position 0"), "{error}");
}

#[test]
fn a_spot_check_bans_a_worker_and_takes_back_all_that_it_said() {
    let mut story = Story::new();
    story.join(1);
    let honest = story.solve(1, |_| {});
    story.say(1, FromWorker::Report(honest));
    while story.leases.contains_key(&1) {
        let wrong = story.solve(1, |bytes| bytes.iter_mut().step_by(2).for_each(|byte| *byte ^= 1));
        story.say(1, FromWorker::Report(wrong));
    }
    story.join(1);
    assert!(story.log.contains("told that it is banned") && story.leases.is_empty(), "{}", story.log);
    assert_eq!(story.frontier(), 0);
}

#[test]
fn of_two_results_that_differ_in_one_bit_the_wrong_one_is_found_whichever_comes_first() {
    for liar_is_first in [true, false] {
        let mut story = Story::new();
        for worker in [1, 2] {
            story.join(worker);
        }
        story.wait(1, &[1, 2]);
        let mut reports = [(1, story.solve(1, |bytes| bytes[154] ^= 1)), (2, story.solve(2, |_| {}))];
        reports.rotate_left(usize::from(!liar_is_first));
        for (worker, report) in reports {
            story.say(worker, FromWorker::Report(report));
        }
        assert!(story.log.contains("worker 1 was wrong about position 77"), "{}", story.log);
        assert!(story.holds_the_frontier(2) && (story.frontier() == 0) == liar_is_first);
    }
}

#[test]
fn two_processes_from_copies_of_one_directory_both_work() {
    let mut story = Story::new();
    story.join(1);
    story.join_as(2, WorkerId(1));
    assert!(story.holds_the_frontier(1) && !story.log.contains("lost"), "{}", story.log);
    assert_eq!(story.coordinator.status().workers.iter().filter(|worker| worker.connected).count(), 2);
}

#[test]
fn a_write_or_sync_that_fails_ends_the_run_with_its_cause() {
    struct Nobody;
    impl Observer for Nobody {
        fn notice(&mut self, _: &mexwave_coordinator::Notice) {}
        fn wants_to_stop(&mut self) -> bool {
            false
        }
        fn show(&mut self, _: &Status, _: &[Table]) {}
    }
    let disk = Memory::default();
    let (coordinator, journal) = open(&disk);
    disk.fail_after(0);
    let (Ending::Failed(error), _) = Driver::new(coordinator, journal).run(&mut Nobody) else { panic!() };
    assert!(error.to_string().contains("simulated failure; the last checkpoint is intact"), "{error}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /proc")]
fn a_bit_that_flips_in_the_coordinator_s_memory_is_found_and_no_worker_is_blamed() {
    let mut story = Story::new();
    story.join(1);
    let first = story.solve(1, |_| {});
    story.say(1, FromWorker::Report(first));
    let sound = story.frontier();
    while story.frontier() < 100_000 {
        let report = story.solve(1, |_| {});
        story.say(1, FromWorker::Report(report));
    }
    story.vouch(1);
    story.wait(6, &[1]);
    let entry = &story.coordinator.tables()[0].values()[sound as usize];
    let memory = std::fs::File::options().write(true).open("/proc/self/mem").unwrap();
    memory.write_all_at(&(entry ^ 1).to_ne_bytes(), std::ptr::from_ref(entry).addr() as u64).unwrap();
    while story.ending.is_none() {
        story.work(1);
    }
    assert!(matches!(story.ending, Some(Ending::Failed(Error::MemoryFault { .. }))), "{:?}", story.ending);
    assert!(!story.log.contains("banned"), "{}", story.log);
    // What was stored before the flip is kept, however early the flipped entry is.
    let mut resumed = Story::on(story.disk);
    assert!(resumed.frontier() >= 100_000);
    resumed.join(1);
    resumed.finish_rightly(1);
}

#[test]
fn an_entry_that_contradicts_the_rules_is_caught_wherever_it_lies() {
    // Spot checks alone would miss one wrong entry nearly always.
    let mut story = Story::new();
    story.join(1);
    while story.frontier() < 20_000 {
        let report = story.solve(1, |_| {});
        story.say(1, FromWorker::Report(report));
    }
    let repeat_a_value = |bytes: &mut Vec<u8>| {
        let at = bytes.len() / 6 * 2;
        bytes.copy_within(at..at + 2, at + 2);
    };
    let frontier = story.frontier();
    let report = story.solve(1, repeat_a_value);
    story.say(1, FromWorker::Report(report));
    let next = story.solve(1, |_| {});
    story.say(1, FromWorker::Report(next));
    assert!(story.log.contains("banned") && story.frontier() <= frontier, "{}", story.log);
}

#[test]
fn entries_that_a_dead_worker_has_not_vouched_for_are_derived_again_first() {
    let mut story = Story::new();
    let sound = story.spoil_a_range();
    story.happen(Event::Closed(1));
    story.join(2);
    // It is fed the table only once it has a range to wait for.
    story.work(2);
    assert!(matches!(&story.leases[&2].task, Task::Check(task) if task.start == sound), "{:?}", story.leases);
    story.work(2);
    assert!(story.frontier() == sound && !story.log.contains("banned"), "{}", story.log);
    story.finish_rightly(2);
}

#[test]
fn entries_in_doubt_are_kept_but_not_served_when_the_coordinator_is_killed() {
    let mut story = Story::new();
    let sound = story.spoil_a_range();
    story.wait(6, &[1]);
    let mut resumed = Story::on(story.disk.clone());
    assert_eq!((resumed.served(), resumed.frontier()), (sound, story.frontier()));
    resumed.join(2);
    resumed.finish_rightly(2);
}

#[test]
fn entries_that_are_salvaged_stay_in_doubt() {
    let mut story = Story::new();
    let sound = story.spoil_a_range();
    story.wait(6, &[1]);
    let name = format!("{}.table", job().tables()[0].0.key());
    let mut bytes = story.disk.read(&name).unwrap().unwrap();
    bytes[3] ^= 1;
    story.disk.replace(&name, &bytes).unwrap();
    let resumed = Story::on(story.disk.clone());
    assert_eq!((resumed.served(), resumed.frontier()), (sound, story.frontier()));
}

#[test]
fn a_worker_that_was_wrong_is_banned_however_late_its_memory_proves_intact() {
    let mut story = Story::new();
    story.join(1);
    story.slow = Some(1);
    while !story.log.contains("cut") {
        let wrong = story.solve(1, |bytes| bytes.fill(0));
        story.say(1, FromWorker::Report(wrong));
    }
    story.happen(Event::Closed(1));
    story.join(2);
    story.wait(1, &[2]);
    assert!(!story.log.contains("banned"), "{}", story.log);
    story.join(1);
    story.vouch(1);
    assert!(story.log.contains("banned"), "{}", story.log);
}

#[test]
fn a_wrong_result_bans_its_worker_only_if_its_memory_was_intact() {
    for has_a_flipped_bit in [true, false] {
        let mut story = Story::new();
        story.join(1);
        while story.frontier() < 20_000 {
            story.work(1);
        }
        story.vouch(1);
        story.faulty = has_a_flipped_bit.then_some(1);
        let sound = story.frontier();
        while story.leases.contains_key(&1) {
            let wrong = story.solve(1, |bytes| bytes.fill(0));
            story.say(1, FromWorker::Report(wrong));
        }
        assert_eq!(story.log.contains("banned"), !has_a_flipped_bit, "{}", story.log);
        assert_eq!(story.frontier(), if has_a_flipped_bit { sound } else { 0 });
    }
}

#[test]
fn a_stop_asks_for_inspections_so_that_nothing_is_done_again() {
    let mut story = Story::new();
    story.join(1);
    story.work(1);
    story.happen(Event::Stop);
    assert!(matches!(story.ending, Some(Ending::Stopped)) && story.served() == story.frontier());
    assert!(story.served() > 0);
}
