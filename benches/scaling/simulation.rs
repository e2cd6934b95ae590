//! One job from start to end: the real scheduler, with a model of all that surrounds it.

use std::collections::HashMap;
use std::time::Duration;

use mexwave_coordinator::scheduler::{Chore, ChoreId, Order, Scheduler, Shard};
use mexwave_games::{Axis, Cost, Job, TableSpec};
use mexwave_proto::{LeaseId, WorkerId};

use crate::network::{Agenda, Link, Window};
use crate::rates::{self, RangeCost};
use crate::worker::{Task, Worker};

/// As in the real coordinator: how often it wakes by itself, and the most that it feeds in one message.
const TICK: f64 = 0.05;
const MESSAGE_BYTES: f64 = (1 << 18) as f64;

/// One worker process.
#[derive(Clone, Copy)]
pub struct Machine {
    pub cores: u32,
    pub speed: f64,
}

#[derive(Default)]
pub struct Outcome {
    pub seconds: f64,
    /// The share of the cores' time that went into results that were accepted.
    pub useful: f64,
    /// The longest table's chain of resolving and handing over, had each of its ranges absorbed all that it could.
    pub serial_path: f64,
    /// The time that the coordinator's link was busy.
    pub fan_out: f64,
}

enum Event {
    Tick,
    WindowOpens,
    Report { lease: LeaseId, busy: f64 },
    Lease(LeaseId, Task),
    Revoke(LeaseId),
    Feed { table: usize, len: u64 },
    StintEnds(LeaseId),
}

struct Table {
    spec: TableSpec,
    len: u64,
    frontier: u64,
    /// To each worker.
    sent: Vec<u64>,
    serial_path: f64,
    /// Who computed the latest range, and where it starts. That worker is not sent it.
    latest: (usize, u64),
}

struct Simulation<'a> {
    job: &'a Job,
    link: Link,
    now: f64,
    /// Each event is about one worker.
    agenda: Agenda<(usize, Event)>,
    scheduler: Scheduler,
    tables: Vec<Table>,
    /// The true seconds in each count shard that is still to do.
    counts: HashMap<ChoreId, f64>,
    leases: HashMap<LeaseId, Shard>,
    workers: Vec<Worker>,
    windows: Vec<Window>,
    link_free_at: f64,
    wake_at: f64,
    outcome: Outcome,
}

pub fn simulate(job: &Job, machines: &[Machine], link: Link) -> Outcome {
    let needs = job.tables();
    let table =
        |(spec, len)| Table { spec, len, frontier: 0, sent: vec![0; machines.len()], serial_path: 0.0, latest: (0, 0) };
    let mut simulation = Simulation {
        job,
        link,
        now: 0.0,
        agenda: Agenda::new(),
        scheduler: Scheduler::new(&needs),
        counts: HashMap::new(),
        leases: HashMap::new(),
        workers: machines
            .iter()
            .map(|machine| Worker::new(machine.cores as usize, machine.speed, needs.len()))
            .collect(),
        windows: machines.iter().map(|_| Window::default()).collect(),
        tables: needs.into_iter().map(table).collect(),
        link_free_at: 0.0,
        wake_at: 0.0,
        outcome: Outcome::default(),
    };
    for (worker, machine) in (0..).map(WorkerId).zip(machines) {
        simulation.scheduler.join(Duration::ZERO, worker, machine.cores, false);
        simulation.scheduler.set_round_trip(worker, Duration::from_secs_f64(link.round_trip));
    }
    simulation.agenda.add(0.0, (0, Event::Tick));
    while !(simulation.tables_are_complete() && simulation.counts.is_empty()) {
        let (now, (worker, event)) = simulation.agenda.next().expect("each tick adds the next");
        simulation.now = now;
        simulation.handle(worker, event);
    }
    let cores: u32 = machines.iter().map(|machine| machine.cores).sum();
    Outcome {
        seconds: simulation.now,
        useful: simulation.outcome.useful / (simulation.now * f64::from(cores)),
        serial_path: simulation.tables.iter().map(|table| table.serial_path).fold(0.0, f64::max),
        ..simulation.outcome
    }
}

impl Simulation<'_> {
    fn clock(&self) -> Duration {
        Duration::from_secs_f64(self.now)
    }

    fn tables_are_complete(&self) -> bool {
        self.tables.iter().all(|table| table.frontier == table.len)
    }

    fn handle(&mut self, worker: usize, event: Event) {
        match event {
            Event::Tick => {
                let now = self.clock();
                for worker in 0..self.workers.len() as u64 {
                    self.scheduler.hear(now, WorkerId(worker));
                }
                self.agenda.add(self.now + TICK, (0, Event::Tick));
                return self.dispatch();
            }
            Event::WindowOpens => return self.dispatch(),
            Event::Report { lease, busy } => {
                self.take_report(worker, lease, busy);
                return self.dispatch();
            }
            Event::Lease(lease, task) => self.workers[worker].take_on(lease, task),
            Event::Revoke(lease) => self.workers[worker].give_up(lease),
            Event::Feed { table, len } => self.workers[worker].replicas[table] = len,
            Event::StintEnds(lease) => {
                if let Some(busy) = self.workers[worker].end_stint(self.now, lease) {
                    let delay = match self.leases.get(&lease) {
                        Some(Shard::Range { table, range }) => {
                            let spec = &self.tables[*table].spec;
                            rates::packing(spec, range) + self.link.one_way(rates::bytes(spec, range))
                        }
                        _ => self.link.one_way(0.0),
                    };
                    self.agenda.add(self.now + delay, (worker, Event::Report { lease, busy }));
                }
            }
        }
        self.workers[worker]
            .fill_threads(self.now, |until, lease| self.agenda.add(until, (worker, Event::StintEnds(lease))));
    }

    fn take_report(&mut self, worker: usize, lease: LeaseId, busy: f64) {
        let Some(shard) = self.leases.remove(&lease) else { return };
        self.scheduler.finish(self.clock(), WorkerId(worker as u64), lease, Duration::from_secs_f64(busy));
        self.outcome.useful += busy;
        match shard {
            Shard::Chore(chore) => {
                self.counts.remove(&chore);
                self.scheduler.remove_chore(chore);
            }
            Shard::Range { table: index, range } => {
                let table = &mut self.tables[index];
                let cost = RangeCost::new(&table.spec, range.clone(), range.start);
                table.frontier = range.end;
                table.serial_path += cost.resolving(cost.known_share(range.end - range.start))
                    + rates::packing(&table.spec, &range)
                    + 2.0 * self.link.one_way(rates::bytes(&table.spec, &range));
                table.latest = (worker, range.start);
                self.scheduler.advance(self.clock(), index, range.end);
                if self.tables_are_complete() {
                    self.plan_counts();
                }
            }
        }
    }

    /// Shards of the size that the real coordinator chooses.
    fn plan_counts(&mut self) {
        for (board, axis) in self.job.board.iter().flat_map(|board| Axis::BOTH.map(|axis| (board, axis))) {
            let table = self.job.table_index(axis);
            let len = board.side(axis) + 1;
            let moves = &self.tables[table].spec.moves;
            let cost = Cost::of_counting(moves, len);
            let total = cost.work(0..len);
            let mut start = 0;
            while start < len {
                let end = cost.end_of(start, (total / 32.0).clamp(0.002, 0.25).max(total / 4096.0));
                let chore = self.scheduler.add_chore(Chore {
                    table,
                    needs: end,
                    work: cost.work(start..end),
                    avoid: None,
                    is_urgent: false,
                });
                self.counts.insert(chore, rates::counting(board, moves, start..end));
                start = end;
            }
        }
    }

    /// As the real coordinator does: feeds, leases, and feeds those who now wait for entries.
    fn dispatch(&mut self) {
        self.feed();
        let orders = self.scheduler.poll(self.clock());
        let any = !orders.is_empty();
        for Order { worker, lease, shard } in orders {
            let event = match &shard {
                Some(Shard::Chore(chore)) => Event::Lease(lease, Task::Count { seconds: self.counts[chore] }),
                Some(Shard::Range { table, range }) => {
                    let Table { spec, frontier, .. } = &self.tables[*table];
                    Event::Lease(
                        lease,
                        Task::Range { table: *table, cost: RangeCost::new(spec, range.clone(), *frontier) },
                    )
                }
                None => Event::Revoke(lease),
            };
            match shard {
                Some(shard) => self.leases.insert(lease, shard),
                None => self.leases.remove(&lease),
            };
            self.send(worker.0 as usize, 0.0, event);
        }
        if any {
            self.feed();
        }
    }

    /// Whoever resolves next is served first. Those who hold no range get their entries in large batches.
    fn feed(&mut self) {
        for index in 0..self.tables.len() {
            let Table { len, frontier, ref spec, ref sent, .. } = self.tables[index];
            let batch = if frontier == len { 1 } else { spec.kind.longest_slice() / 8 };
            let waiting = self.scheduler.resolvers(index).map(|worker| worker.0 as usize);
            let idle = (0..sent.len()).filter(|&worker| frontier - sent[worker] >= batch);
            for worker in waiting.filter(|&worker| sent[worker] < frontier).chain(idle).collect::<Vec<_>>() {
                self.feed_one(index, worker);
            }
        }
    }

    fn feed_one(&mut self, index: usize, worker: usize) {
        while self.tables[index].sent[worker] < self.tables[index].frontier
            && self.scheduler.needs(WorkerId(worker as u64), index)
        {
            if let Some(time) = self.windows[worker].full_until(self.now) {
                if self.wake_at <= self.now || time < self.wake_at {
                    self.wake_at = time;
                    self.agenda.add(time, (worker, Event::WindowOpens));
                }
                return;
            }
            let table = &mut self.tables[index];
            let due = table.sent[worker]..table.frontier;
            let is_own = table.latest == (worker, due.start);
            let each = if is_own { 0.0 } else { rates::bytes(&table.spec, &due) / (due.end - due.start) as f64 };
            let len = due.end.min(due.start + table.spec.kind.longest_slice().min((MESSAGE_BYTES / each) as u64));
            table.sent[worker] = len;
            self.scheduler.set_replica(WorkerId(worker as u64), index, len);
            let bytes = each * (len - due.start) as f64;
            let arrival = self.send(worker, bytes, Event::Feed { table: index, len });
            self.windows[worker].add(arrival + self.link.round_trip / 2.0, bytes);
        }
    }

    /// Returns when the message arrives.
    fn send(&mut self, worker: usize, bytes: f64, event: Event) -> f64 {
        self.link_free_at = self.link_free_at.max(self.now) + self.link.sending(bytes);
        self.outcome.fan_out += self.link.sending(bytes);
        let arrival = self.link_free_at + self.link.round_trip / 2.0;
        self.agenda.add(arrival, (worker, event));
        arrival
    }
}
