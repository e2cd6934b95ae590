//! Tests of the scheduler alone, one scenario each. `cargo bench --bench scaling` measures its overall effect.

use std::ops::Range;
use std::time::Duration;

use mexwave_coordinator::scheduler::{Chore, Order, Scheduler, Shard};
use mexwave_games::{Cost, Family, MoveSet, TableKind, TableSpec};
use mexwave_proto::WorkerId;

const STRIP: TableSpec = TableSpec { kind: TableKind::Strip, moves: MoveSet::SQUARES };
const COLD: TableSpec = TableSpec { kind: TableKind::Cold, moves: MoveSet::SQUARES };

/// A scheduler with one table. Workers are numbered from 0, keep up with the frontier, and send heartbeats unless they
/// are `silent`.
struct Story {
    scheduler: Scheduler,
    cost: Cost,
    now: Duration,
    frontier: u64,
    /// The speed of each worker's threads, in nominal seconds of work per second.
    speeds: Vec<f64>,
    silent: Option<u64>,
    /// The active leases, oldest first.
    out: Vec<Order>,
}

impl Story {
    fn new(spec: TableSpec, frontier: u64, len: u64) -> Story {
        let cost = Cost::of_table(&spec, len);
        let mut scheduler = Scheduler::new(&[(spec, len)]);
        scheduler.advance(Duration::ZERO, 0, frontier);
        Story { scheduler, cost, now: Duration::ZERO, frontier, speeds: Vec::new(), silent: None, out: Vec::new() }
    }

    fn join(&mut self, threads: u32, speed: f64) {
        self.scheduler.join(self.now, WorkerId(self.speeds.len() as u64), threads, false);
        self.speeds.push(speed);
        self.poll();
    }

    fn poll(&mut self) {
        for worker in (0..self.speeds.len() as u64).filter(|&worker| Some(worker) != self.silent).map(WorkerId) {
            self.scheduler.hear(self.now, worker);
            self.scheduler.set_replica(worker, 0, self.frontier);
        }
        for order in self.scheduler.poll(self.now) {
            match order.shard {
                Some(_) => self.out.push(order),
                None => self.out.retain(|other| other.lease != order.lease),
            }
        }
    }

    fn wait(&mut self, milliseconds: u64) {
        for _ in 0..milliseconds / 50 {
            self.now += Duration::from_millis(50);
            self.poll();
        }
    }

    /// The leased ranges, lowest first, each with its worker.
    fn ranges(&self) -> Vec<(u64, Range<u64>)> {
        let range = |order: &Order| match &order.shard {
            Some(Shard::Range { range, .. }) => Some((order.worker.0, range.clone())),
            _ => None,
        };
        let mut ranges: Vec<_> = self.out.iter().filter_map(range).collect();
        ranges.sort_by_key(|(_, range)| range.start);
        ranges
    }

    fn at_the_frontier(&self) -> Vec<u64> {
        self.ranges().into_iter().filter(|(_, range)| range.start == self.frontier).map(|(worker, _)| worker).collect()
    }

    /// The last worker to be given the frontier's range reports it. Returns that worker, and the range's length.
    fn deliver(&mut self) -> (u64, u64) {
        let (worker, range) = self.ranges().into_iter().rfind(|(_, range)| range.start == self.frontier).unwrap();
        let shard = Some(Shard::Range { table: 0, range: range.clone() });
        let order = self.out.remove(self.out.iter().rposition(|order| order.shard == shard).unwrap());
        let busy = Duration::from_secs_f64(self.cost.work(range.clone()) / self.speeds[worker as usize]);
        self.scheduler.finish(self.now, order.worker, order.lease, busy);
        self.frontier = range.end;
        self.scheduler.advance(self.now, 0, range.end);
        self.poll();
        (worker, range.end - range.start)
    }

    /// The length of each worker's ranges, once their rates are known.
    fn settled_lengths(&mut self) -> Vec<f64> {
        let mut lengths = vec![0.0; self.speeds.len()];
        for (worker, len) in (0..400).map(|_| self.deliver()) {
            lengths[worker as usize] = len as f64;
        }
        lengths
    }
}

#[test]
fn a_lone_thread_takes_the_whole_table_in_order() {
    let mut story = Story::new(STRIP, 0, 5_000_000);
    story.join(1, 1.0);
    while story.frontier < 5_000_000 {
        assert_eq!(story.ranges().len(), 1);
        story.deliver();
    }
    assert_eq!((story.frontier, story.ranges()), (5_000_000, vec![]));
}

#[test]
fn every_thread_of_a_large_job_gets_a_range_and_the_ranges_adjoin() {
    let mut story = Story::new(STRIP, 500_000_000, 1_000_000_000);
    for _ in 0..3 {
        story.join(4, 1.0);
    }
    for _ in 0..50 {
        let ranges = story.ranges();
        assert_eq!((ranges.len(), ranges[0].1.start), (12, story.frontier));
        assert!(ranges.is_sorted_by(|(_, lower), (_, upper)| lower.end == upper.start));
        story.deliver();
    }
}

#[test]
fn a_small_job_and_a_handful_of_moves_are_not_shared() {
    let fibonacci = TableSpec { kind: TableKind::Nim, moves: Family::Fibonacci.into() };
    for mut story in [Story::new(STRIP, 0, 50_000), Story::new(fibonacci, 1_000_000, 1_000_000_000)] {
        story.join(8, 1.0);
        for _ in 0..3 {
            assert_eq!(story.ranges().len(), 1);
            story.deliver();
        }
    }
}

#[test]
fn the_look_ahead_is_bounded_however_many_threads_there_are() {
    let mut story = Story::new(STRIP, 5_000_000, 10_000_000);
    story.join(1000, 1.0);
    for _ in 0..20 {
        story.deliver();
    }
    assert!((2..50).contains(&story.ranges().len()), "{} ranges", story.ranges().len());
}

#[test]
fn a_slow_worker_gets_shorter_ranges_whether_time_or_memory_limits_them() {
    for (threads, frontier) in [(1, 100_000_000), (16, 900_000_000)] {
        let mut story = Story::new(STRIP, frontier, 1_000_000_000);
        for speed in [1.0, 0.25] {
            story.join(threads, speed * 0.2 * f64::from(threads).sqrt());
        }
        let lengths = story.settled_lengths();
        assert!((2.0..4.5).contains(&(lengths[0] / lengths[1])), "{threads} threads: {lengths:?}");
    }
}

#[test]
fn a_distant_worker_gets_longer_ranges() {
    let mut story = Story::new(STRIP, 10_000_000, 1_000_000_000);
    for _ in 0..2 {
        story.join(1, 0.02);
    }
    story.scheduler.set_round_trip(WorkerId(1), Duration::from_millis(20));
    let lengths = story.settled_lengths();
    assert!(lengths[1] > 1.5 * lengths[0], "{lengths:?}");
}

#[test]
fn a_sieve_that_seems_ever_slower_does_not_get_ever_shorter_ranges() {
    let mut story = Story::new(COLD, 900_000_000_000, 1_000_000_000_000);
    story.join(2, 0.001);
    assert_eq!(story.settled_lengths(), [TableKind::Cold.longest_slice() as f64]);
}

#[test]
fn a_silent_worker_loses_all_its_ranges_within_two_seconds() {
    let mut story = Story::new(STRIP, 500_000_000, 1_000_000_000);
    for _ in 0..2 {
        story.join(3, 1.0);
    }
    assert_eq!(story.at_the_frontier(), [0]);
    story.silent = Some(0);
    story.wait(1900);
    assert_eq!(story.at_the_frontier(), [1]);
    assert!(story.out.iter().all(|order| order.worker == WorkerId(1)));
}

#[test]
fn a_late_frontier_is_raced_once_and_the_loser_is_passed_over_for_a_while() {
    let mut story = Story::new(STRIP, 500_000_000, 1_000_000_000);
    for _ in 0..3 {
        story.join(1, 1.0);
    }
    story.wait(400);
    assert_eq!(story.at_the_frontier(), [0]);
    story.wait(5000);
    assert!(matches!(story.at_the_frontier()[..], [0, 1 | 2]));
    story.deliver();
    let laggard_works = |story: &Story| story.out.iter().any(|order| order.worker == WorkerId(0));
    assert!(!laggard_works(&story));
    story.wait(2100);
    assert!(laggard_works(&story));
}

#[test]
fn a_frontier_takes_a_thread_from_a_chore() {
    let mut story = Story::new(STRIP, 500_000_000, 1_000_000_000);
    story.join(1, 1.0);
    let chore = story.scheduler.add_chore(Chore { table: 0, needs: 1000, work: 1.0, avoid: None, is_urgent: false });
    story.join(1, 1.0);
    assert_eq!(story.out[1].shard, Some(Shard::Chore(chore)));
    story.scheduler.leave(story.now, WorkerId(0), false);
    story.out.remove(0);
    story.poll();
    assert_eq!((story.at_the_frontier(), story.out.len()), (vec![1], 2));
}

#[test]
fn a_worker_whose_replica_lags_gets_no_range() {
    let mut story = Story::new(STRIP, 500_000_000, 1_000_000_000);
    story.silent = Some(0);
    story.join(4, 1.0);
    assert_eq!(story.ranges(), []);
    story.silent = None;
    story.poll();
    assert_eq!(story.ranges().len(), 4);
}

#[test]
fn a_cut_revokes_every_range_and_starts_again_from_it() {
    let mut story = Story::new(STRIP, 500_000_000, 1_000_000_000);
    story.join(4, 1.0);
    story.frontier = 400_000_000;
    story.scheduler.advance(story.now, 0, story.frontier);
    story.poll();
    assert_eq!(story.at_the_frontier(), [0]);
    assert!(story.ranges().iter().all(|(_, range)| range.end < 500_000_000));
}

#[test]
fn from_eight_workers_on_each_has_one_axis_and_neither_axis_is_left_without() {
    let heights = TableSpec { moves: MoveSet::TRIANGULAR, ..STRIP };
    let mut scheduler = Scheduler::new(&[(STRIP, 1 << 28), (heights, 1 << 28)]);
    let mut now = Duration::ZERO;
    let mut holders = |scheduler: &mut Scheduler, workers: &[u64]| {
        now += Duration::from_millis(100);
        for Order { worker, shard, .. } in scheduler.poll(now) {
            assert!(!matches!(shard, Some(Shard::Range { table, .. }) if !scheduler.needs(worker, table)));
        }
        [0, 1]
            .map(|table| workers.iter().copied().filter(|&id| scheduler.needs(WorkerId(id), table)).collect::<Vec<_>>())
    };
    let mut workers: Vec<u64> = (0..7).collect();
    for &id in workers.iter() {
        scheduler.join(Duration::ZERO, WorkerId(id), 4, false);
    }
    assert_eq!(holders(&mut scheduler, &workers), [workers.clone(), workers.clone()]);
    workers.push(7);
    scheduler.join(Duration::ZERO, WorkerId(7), 4, false);
    scheduler.set_replica(WorkerId(7), 0, 5000);
    let [widths, heights] = holders(&mut scheduler, &workers);
    assert!(widths.len() + heights.len() == 8 && (3..=4).contains(&widths.len()) && widths.contains(&7));

    for &id in widths.iter() {
        scheduler.leave(Duration::ZERO, WorkerId(id), false);
    }
    assert_eq!(holders(&mut scheduler, &heights).map(|ids| ids.len()), [2, heights.len() - 2]);
    for &id in heights[3..].iter() {
        scheduler.leave(Duration::ZERO, WorkerId(id), false);
    }
    assert_eq!(holders(&mut scheduler, &heights[..3]), [&heights[..3]; 2]);
}

#[test]
fn the_counts_of_one_axis_do_not_wait_behind_those_of_the_other() {
    let len = 1 << 28;
    let heights = TableSpec { moves: MoveSet::TRIANGULAR, ..STRIP };
    let mut scheduler = Scheduler::new(&[(STRIP, len), (heights, len)]);
    for table in 0..2 {
        scheduler.advance(Duration::ZERO, table, len);
        (0..100).for_each(|_| {
            _ = scheduler.add_chore(Chore { table, needs: len, work: 0.2, avoid: None, is_urgent: false })
        });
    }
    for worker in (0..8).map(WorkerId) {
        scheduler.join(Duration::ZERO, worker, 4, false);
        for table in 0..2 {
            scheduler.set_replica(worker, table, len);
        }
    }
    assert_eq!(scheduler.poll(Duration::ZERO).len(), 8 * 4);
    assert!(scheduler.needs(WorkerId(0), 0) != scheduler.needs(WorkerId(0), 1));
}

/// Absorbing a pair costs several times as much as resolving it, so it is a thread's last resort.
#[test]
fn a_thread_absorbs_only_if_it_can_neither_fill_another_table_nor_count() {
    let frontier = 1 << 27;
    let len = 1 << 28;
    let heights = TableSpec { moves: MoveSet::TRIANGULAR, ..STRIP };
    let mut scheduler = Scheduler::new(&[(STRIP, len), (heights, len)]);
    for table in 0..2 {
        scheduler.advance(Duration::ZERO, table, frontier);
    }
    scheduler.add_chore(Chore { table: 0, needs: 1000, work: 0.2, avoid: None, is_urgent: false });
    let mut work_of_a_new_thread = |worker| {
        scheduler.join(Duration::ZERO, worker, 1, false);
        for table in 0..2 {
            scheduler.set_replica(worker, table, frontier);
        }
        match &scheduler.poll(Duration::ZERO)[..] {
            [Order { shard: Some(Shard::Range { range, .. }), .. }] if range.start == frontier => "resolve",
            [Order { shard: Some(Shard::Range { .. }), .. }] => "absorb",
            [Order { shard: Some(Shard::Chore(_)), .. }] => "count",
            other => panic!("{other:?}"),
        }
    };
    assert_eq!([0, 1, 2, 3].map(WorkerId).map(&mut work_of_a_new_thread), ["resolve", "resolve", "count", "absorb"]);
}
