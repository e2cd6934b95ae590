//! The simulation's clock and event loop.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use mexwave_coordinator::SessionId;
use mexwave_proto::{FromWorker, ToWorker};
use mexwave_worker::TaskRunId;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::cases::Case;
use crate::coordinator_host::CoordinatorHost;
use crate::network::Network;
use crate::node::Node;

/// Once the faults stop, the job must end within this time.
const DEADLINE: Duration = Duration::from_secs(900);
const TICK: Duration = Duration::from_millis(100);

/// How often each kind of fault or notable event happened.
pub type Tally = BTreeMap<String, u64>;

/// A scheduled event. One with a `boot` is ignored if its process has gone down since it was scheduled.
pub enum SimEvent {
    Tick,
    Fault,
    Replay,
    Flip,
    /// Of a worker, or else of the coordinator.
    Kill {
        node: Option<usize>,
        boot: u64,
    },
    StartCoordinator,
    CoordinatorDisk {
        boot: u64,
    },
    CoordinatorAudit {
        boot: u64,
    },
    StartNode(usize),
    Dial {
        node: usize,
        boot: u64,
    },
    NodeDisk {
        node: usize,
        boot: u64,
    },
    NodeInspection {
        node: usize,
        boot: u64,
    },
    TaskRunEnds {
        node: usize,
        boot: u64,
        task_run: TaskRunId,
    },
    /// `None` is the end of the session.
    Up(SessionId, Option<FromWorker>),
    Down(SessionId, Option<ToWorker>),
}

pub struct World<'a> {
    pub case: &'a Case,
    pub random: SmallRng,
    pub now: Duration,
    pub faults_end_at: Duration,
    pub double_check: bool,
    pub kind_of_lie: u64,
    pub has_had_a_flip: bool,
    pub coordinator_host: CoordinatorHost,
    pub nodes: Vec<Node>,
    pub network: Network,
    pub is_finished: bool,
    event_queue: BTreeMap<(Duration, u64), SimEvent>,
    last_entry: u64,
    tally: Tally,
    is_verbose: bool,
}

impl<'a> World<'a> {
    pub fn new(seed: u64, cases: &'a [Case], is_verbose: bool) -> World<'a> {
        let mut random = SmallRng::seed_from_u64(seed);
        // From 8 workers on, each gets one axis of a board.
        let counts = if random.random_ratio(1, 8) { 8..=10 } else { 1..=4 };
        let double_check = random.random_bool(0.5);
        let count = random.random_range(counts);
        let mut nodes: Vec<Node> = (0..count).map(|_| Node::new(&mut random)).collect();
        nodes[0].is_local = random.random_bool(0.2);
        nodes[count - 1].lies = double_check && (count > 1 || nodes[0].is_local) && random.random_bool(0.7);
        World {
            case: &cases[random.random_range(0..cases.len())],
            faults_end_at: Duration::from_millis(random.random_range(1000..40_000)),
            random,
            now: Duration::ZERO,
            double_check,
            kind_of_lie: [0, 0, 1, 1, 2][seed as usize % 5],
            has_had_a_flip: false,
            coordinator_host: CoordinatorHost::default(),
            nodes,
            network: Network::default(),
            is_finished: false,
            event_queue: BTreeMap::new(),
            last_entry: 0,
            tally: Tally::new(),
            is_verbose,
        }
    }

    pub fn run(mut self) -> Tally {
        for event in (0..self.nodes.len()).map(SimEvent::StartNode).chain([
            SimEvent::StartCoordinator,
            SimEvent::Tick,
            SimEvent::Fault,
        ]) {
            self.after(0..300, event);
        }
        if self.random.random_bool(0.5) {
            self.after(0..3000, SimEvent::Flip);
        }
        while !self.is_finished {
            let ((time, _), event) = self.event_queue.pop_first().expect("the clock ticks");
            self.now = time;
            assert!(time < self.faults_end_at + DEADLINE, "the job does not end, though the faults have");
            match event {
                SimEvent::Tick => {
                    self.poll_coordinator();
                    for node in 0..self.nodes.len() {
                        self.poll_node(node);
                    }
                    self.at(time + TICK, SimEvent::Tick);
                }
                SimEvent::Fault if self.faults_are_on() => {
                    self.inject_fault();
                    self.after(0..1000, SimEvent::Fault);
                }
                SimEvent::Flip if self.faults_are_on() => {
                    self.flip_a_bit();
                    self.after(0..2000, SimEvent::Flip);
                }
                SimEvent::Kill { node, boot } => self.kill_after_a_flip(node, boot),
                SimEvent::NodeInspection { node, boot } if boot == self.nodes[node].boot => self.node_inspection(node),
                SimEvent::Replay => self.replay_a_report(),
                SimEvent::StartCoordinator => self.start_coordinator(),
                SimEvent::CoordinatorDisk { boot } if boot == self.coordinator_host.boot => {
                    self.finish_coordinator_save()
                }
                SimEvent::CoordinatorAudit { boot } if boot == self.coordinator_host.boot => self.finish_audit(),
                SimEvent::StartNode(node) => self.start_node(node),
                SimEvent::Dial { node, boot } if boot == self.nodes[node].boot => self.dial(node),
                SimEvent::NodeDisk { node, boot } if boot == self.nodes[node].boot => self.node_disk(node),
                SimEvent::TaskRunEnds { node, boot, task_run } if boot == self.nodes[node].boot => {
                    self.end_task_run(node, task_run)
                }
                SimEvent::Up(session, message) => self.arrive_up(session, message),
                SimEvent::Down(session, message) => self.arrive_down(session, message),
                _ => {}
            }
        }
        self.tally
    }

    pub fn faults_are_on(&self) -> bool {
        self.now < self.faults_end_at
    }

    /// True with this probability, until the faults stop.
    pub fn fault_occurs(&mut self, probability: f64) -> bool {
        self.faults_are_on() && self.random.random_bool(probability)
    }

    pub fn at(&mut self, time: Duration, event: SimEvent) {
        self.last_entry += 1;
        self.event_queue.insert((time, self.last_entry), event);
    }

    pub fn after(&mut self, milliseconds: Range<u64>, event: SimEvent) {
        let delay = Duration::from_millis(self.random.random_range(milliseconds));
        self.at(self.now + delay, event);
    }

    pub fn count(&mut self, what: &str) {
        *self.tally.entry(what.to_owned()).or_default() += 1;
        self.trace(format_args!("{what}"));
    }

    pub fn trace(&self, text: std::fmt::Arguments) {
        if self.is_verbose {
            println!("{:8.3} {text}", self.now.as_secs_f64());
        }
    }
}
