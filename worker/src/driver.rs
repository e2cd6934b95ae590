//! Runs the [`Worker`] state machine on real threads, a real clock and a real disk.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use mexwave_games::Job;
use mexwave_platform::thread_time;
use mexwave_proto::{FromWorker, ToWorker};
use mexwave_text::Note;

use crate::self_test::self_test;
use crate::{
    Action, Checkpoint, Ending, Error, Event, InspectionRun, Restored, Settings, TaskRun, TaskRunId, Worker,
    WorkerStore,
};

const TICK: Duration = Duration::from_millis(50);
/// The most messages handled between two polls, so that a long feed does not hold up a heartbeat.
const MOST_AT_ONCE: usize = 16;

/// Hands a message to the coordinator. Dropping it ends the session.
type Outlet = Box<dyn Fn(FromWorker) + Send>;

pub(crate) enum Input {
    Connected(Outlet),
    Event(Event),
    Note(Note),
}

enum DiskWork {
    Load(Job),
    Save(Checkpoint),
    Clear,
}

/// Lets other threads talk to a running worker. None of its methods blocks.
#[derive(Clone)]
pub struct Handle(flume::Sender<Input>);

impl Handle {
    /// Opens a session in which the worker sends its messages by calling `outlet`.
    pub fn connect(&self, outlet: Box<dyn Fn(FromWorker) + Send>) {
        self.send(Input::Connected(outlet));
    }

    /// Passes on what the coordinator said.
    pub fn deliver(&self, message: ToWorker) {
        self.send(Input::Event(Event::Message(message)));
    }

    /// Asks the worker to save and end.
    pub fn stop(&self) {
        self.send(Input::Event(Event::End(Ending::Stopped)));
    }

    pub(crate) fn send(&self, input: Input) {
        // It fails only once the worker has ended.
        let _ = self.0.send(input);
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.0.is_disconnected()
    }
}

/// Runs a worker. The disk and the inspections each have a thread, so that they delay neither a frontier nor a
/// heartbeat.
pub struct Driver {
    worker: Worker,
    pub(crate) stays: bool,
    handle: Handle,
    inbox: flume::Receiver<Input>,
    task_runs: flume::Sender<(TaskRun, Arc<AtomicBool>)>,
    inspections: flume::Sender<InspectionRun>,
    disk: flume::Sender<DiskWork>,
    writer: thread::JoinHandle<Result<(), Error>>,
}

impl Driver {
    /// Tests the kernel and starts the threads. Without a store, the worker must be in its coordinator's process.
    pub fn new(settings: Settings, store: Option<WorkerStore>) -> Result<Driver, Error> {
        self_test(settings.kernel)?;
        let (sender, inbox) = flume::unbounded();
        let handle = Handle(sender);
        let (task_runs, queue) = flume::unbounded::<(TaskRun, Arc<AtomicBool>)>();
        for _ in 0..settings.threads {
            let queue = queue.clone();
            let handle = handle.clone();
            thread::Builder::new().name("compute".to_owned()).spawn(move || {
                for (task_run, interrupted) in queue {
                    let before = thread_time();
                    let mut output = task_run.run(&|| interrupted.load(Ordering::Relaxed));
                    output.processor_time = thread_time().saturating_sub(before);
                    handle.send(Input::Event(Event::Ran(output)));
                }
            })?;
        }
        let (inspections, queue) = flume::unbounded::<InspectionRun>();
        let to_worker = handle.clone();
        thread::Builder::new().name("inspector".to_owned()).spawn(move || {
            for inspection in queue {
                to_worker.send(Input::Event(Event::Inspected(inspection.run())));
            }
        })?;
        let (disk, work) = flume::unbounded();
        let to_worker = handle.clone();
        let writer = thread::Builder::new().name("disk".to_owned()).spawn(move || write(store, &work, &to_worker))?;
        Ok(Driver {
            stays: settings.stays,
            worker: Worker::new(settings),
            handle,
            inbox,
            task_runs,
            inspections,
            disk,
            writer,
        })
    }

    /// A way to reach the worker from other threads.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Runs on this thread until the worker ends. A task run that cannot be interrupted may go on for a moment after.
    pub fn run(self, log: &dyn Fn(&Note)) -> Ending {
        let Driver { mut worker, stays, inbox, task_runs, inspections, disk, writer, .. } = self;
        let started = Instant::now();
        let mut outlet: Option<Outlet> = None;
        let mut flags: HashMap<TaskRunId, Arc<AtomicBool>> = HashMap::new();
        let ending = 'run: loop {
            for action in worker.poll(started.elapsed()) {
                match action {
                    Action::Send(message) => {
                        if let Some(send) = &outlet {
                            send(message);
                        }
                    }
                    Action::HangUp => outlet = None,
                    Action::Load(job) => _ = disk.send(DiskWork::Load(job)),
                    Action::Save(checkpoint) => _ = disk.send(DiskWork::Save(checkpoint)),
                    Action::Run(task_run) => {
                        let flag = flags.entry(task_run.id()).or_default().clone();
                        let _ = task_runs.send((task_run, flag));
                    }
                    Action::Inspect(inspection) => _ = inspections.send(inspection),
                    Action::Interrupt(task_run) => flags.entry(task_run).or_default().store(true, Ordering::Relaxed),
                    Action::Note(note) => log(&note),
                    Action::End(ending) => break 'run ending,
                }
            }
            for input in inbox.recv_timeout(TICK).into_iter().chain(inbox.try_iter().take(MOST_AT_ONCE)) {
                match input {
                    Input::Connected(new) => {
                        worker.handle(started.elapsed(), Event::Connected);
                        outlet = Some(new);
                    }
                    Input::Event(event) => {
                        match &event {
                            Event::Ran(result) => _ = flags.remove(&result.id),
                            Event::Disconnected => outlet = None,
                            _ => {}
                        }
                        worker.handle(started.elapsed(), event);
                    }
                    Input::Note(_) if worker.has_ended() => {}
                    Input::Note(note) => log(&note),
                }
            }
        };
        if matches!(ending, Ending::Done) && !stays {
            let _ = disk.send(DiskWork::Clear);
        }
        drop(disk);
        match writer.join() {
            Ok(Err(error)) => Ending::Failed(error),
            _ => ending,
        }
    }
}

/// The disk thread: loads, saves and clears the store. After an error a file's contents are unknown, so it stops the
/// worker and touches the disk no more, but still answers each save so that the worker can end.
fn write(mut store: Option<WorkerStore>, work: &flume::Receiver<DiskWork>, worker: &Handle) -> Result<(), Error> {
    let mut health = Ok(());
    for work in work {
        let is_save = matches!(work, DiskWork::Save(_));
        let loaded = |restored| worker.send(Input::Event(Event::Loaded(restored)));
        health = health.and_then(|()| match (work, &mut store) {
            (DiskWork::Load(job), Some(store)) => store.load(&job).map(loaded),
            (DiskWork::Load(job), None) => Restored::empty(&job).map(loaded),
            (DiskWork::Save(checkpoint), Some(store)) => store.save(&checkpoint),
            (DiskWork::Clear, Some(store)) => store.clear(),
            (_, None) => Ok(()),
        });
        if health.is_err() {
            worker.stop();
        }
        if is_save {
            worker.send(Input::Event(Event::Saved));
        }
    }
    Ok(health?)
}
