//! The simulated host of a worker: its process, threads, disk and crashes.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use mexwave_checkpoint::Memory;
use mexwave_coordinator::SessionId;
use mexwave_games::{Job, Kernel};
use mexwave_proto::WorkerId;
use mexwave_worker::{
    Action, Checkpoint, Ending, Error, Event, InspectionRun, Settings, TaskRun, TaskRunId, Worker, WorkerStore,
};
use rand::Rng;
use rand::rngs::SmallRng;

use crate::world::{SimEvent, World};

pub struct Node {
    /// Whether it lives in the coordinator's process.
    pub is_local: bool,
    pub lies: bool,
    /// Every name that the coordinator's log may use for it. A coordinator that has lost its roster uses ids.
    pub names: BTreeSet<String>,
    pub boot: u64,
    pub session: Option<SessionId>,
    pub process: Option<Process>,
    disk: Memory,
    threads: u32,
    /// Very slow, so that a small table takes many ranges.
    time_per_position: Duration,
}

pub struct Process {
    pub worker: Worker,
    store: WorkerStore,
    disk_queue: VecDeque<DiskWork>,
    inspections: VecDeque<InspectionRun>,
    /// The task runs in progress, each with whether it has been asked to stop.
    task_runs: BTreeMap<TaskRunId, (TaskRun, bool)>,
}

enum DiskWork {
    Load(Job),
    Save(Checkpoint),
}

impl Node {
    pub fn new(random: &mut SmallRng) -> Node {
        let threads = random.random_range(1..=3);
        let time_per_position = Duration::from_micros(random.random_range(100..1000));
        Node {
            is_local: false,
            lies: false,
            names: BTreeSet::new(),
            boot: 0,
            session: None,
            process: None,
            disk: Memory::default(),
            threads,
            time_per_position,
        }
    }
}

impl World<'_> {
    pub fn start_node(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        if node.is_local {
            node.disk = Memory::default();
        }
        let store = WorkerStore::open(Arc::new(node.disk.clone()), self.random.random()).unwrap();
        let mut settings = Settings::new(WorkerId(store.identity()), index.to_string());
        let kernels = Kernel::available();
        settings.boot = self.random.random();
        settings.threads = node.threads;
        // Each fault of its memory gives it the next boot.
        let aliases = (0..3).map(|faults| settings.id.0 ^ settings.boot.wrapping_add(faults));
        let ids: Vec<u64> = if node.is_local { (0..100).collect() } else { aliases.chain([settings.id.0]).collect() };
        node.names.extend(ids.iter().map(|id| format!("{id:016x}")).chain([settings.name.clone()]));
        settings.kernel = kernels[index % kernels.len()];
        settings.checkpoint_every = Duration::from_millis(self.random.random_range(100..1000));
        node.process = Some(Process {
            worker: Worker::new(settings),
            store,
            disk_queue: VecDeque::new(),
            inspections: VecDeque::new(),
            task_runs: BTreeMap::new(),
        });
        self.dial(index);
    }

    /// Loses power, perhaps in the middle of a checkpoint.
    pub fn crash_node(&mut self, index: usize) {
        let Some(mut process) = self.nodes[index].process.take() else { return };
        self.trace(format_args!("worker {index} goes down"));
        let disk = self.nodes[index].disk.clone();
        if let Some(DiskWork::Save(checkpoint)) = process.disk_queue.pop_front() {
            disk.fail_after(self.random.random_range(0..10));
            if process.store.save(&checkpoint).is_err() {
                self.count("torn save");
            }
        }
        disk.crash(|n| self.random.random_range(0..n));
        if self.fault_occurs(0.2) {
            self.damage(&disk);
        }
        self.nodes[index].boot += 1;
        self.send_up(index, None);
        self.nodes[index].session = None;
        self.after(0..1500, SimEvent::StartNode(index));
    }

    pub fn node_event(&mut self, index: usize, event: Event) {
        if let Some(process) = &mut self.nodes[index].process {
            process.worker.handle(self.now, event);
            self.poll_node(index);
        }
    }

    pub fn node_disk(&mut self, index: usize) {
        let process = self.nodes[index].process.as_mut().unwrap();
        let event = match process.disk_queue.pop_front().unwrap() {
            DiskWork::Load(job) => Event::Loaded(process.store.load(&job).unwrap()),
            DiskWork::Save(checkpoint) => process.store.save(&checkpoint).map(|()| Event::Saved).unwrap(),
        };
        self.node_event(index, event);
    }

    pub fn node_inspection(&mut self, index: usize) {
        let inspection = self.nodes[index].process.as_mut().unwrap().inspections.pop_front().unwrap();
        self.node_event(index, Event::Inspected(inspection.run()));
    }

    pub fn end_task_run(&mut self, index: usize, id: TaskRunId) {
        let Some((task_run, is_interrupted)) = self.nodes[index].process.as_mut().unwrap().task_runs.remove(&id) else {
            return;
        };
        let polls_left = Cell::new(if is_interrupted { self.random.random_range(0..3) } else { u32::MAX });
        let result = task_run.run(&|| polls_left.replace(polls_left.get().saturating_sub(1)) == 0);
        self.node_event(index, Event::Ran(result));
    }

    pub fn poll_node(&mut self, node: usize) {
        let (boot, Some(process)) = (self.nodes[node].boot, &mut self.nodes[node].process) else { return };
        for action in process.worker.poll(self.now) {
            let Node { process, threads, time_per_position, lies, .. } = &mut self.nodes[node];
            let process = process.as_mut().unwrap();
            match action {
                Action::Send(message) => self.send_up(node, Some(message)),
                Action::HangUp => self.send_up(node, None),
                Action::Load(job) => {
                    process.disk_queue.push_back(DiskWork::Load(job));
                    self.after(1..100, SimEvent::NodeDisk { node, boot });
                }
                Action::Save(checkpoint) => {
                    process.disk_queue.push_back(DiskWork::Save(checkpoint));
                    self.after(1..200, SimEvent::NodeDisk { node, boot });
                }
                Action::Run(task_run) => {
                    let id = task_run.id();
                    let positions = task_run.range().count() as f64;
                    let usual = time_per_position.mul_f64(positions * self.random.random_range(0.5..1.5));
                    process.task_runs.insert(id, (task_run, false));
                    assert!(process.task_runs.len() <= *threads as usize, "more task runs than threads");
                    let time = if self.fault_occurs(0.005) { Duration::from_secs(40) } else { usual };
                    self.at(self.now + time, SimEvent::TaskRunEnds { node, boot, task_run: id });
                }
                Action::Inspect(inspection) => {
                    process.inspections.push_back(inspection);
                    self.after(0..700, SimEvent::NodeInspection { node, boot });
                }
                Action::Interrupt(task_run) => {
                    process.task_runs.entry(task_run).and_modify(|(_, is_interrupted)| *is_interrupted = true);
                    self.count("interruption");
                    self.after(1..150, SimEvent::TaskRunEnds { node, boot, task_run });
                }
                Action::Note(text) => self.trace(format_args!("worker {node}: {text}")),
                Action::End(Ending::Failed(error)) => {
                    let is_deserved = match error {
                        Error::Banned => *lies,
                        Error::FaultyMemory { .. } => self.has_had_a_flip,
                        _ => false,
                    };
                    assert!(is_deserved, "worker {node} failed: {error}");
                    self.crash_node(node);
                }
                Action::End(_) => self.crash_node(node),
            }
        }
    }
}
