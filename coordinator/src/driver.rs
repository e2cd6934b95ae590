//! Runs the [`Coordinator`] state machine on real threads, a real clock and a real disk.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use mexwave_games::Table;
use mexwave_proto::{FromWorker, State, Status, Timeout, ToWorker};
use parking_lot::Mutex;

use crate::{Action, Audit, Checkpoint, Coordinator, Ending, Error, Event, Journal, LOCAL_SESSION, Notice, SessionId};

const TICK: Duration = Duration::from_millis(50);
const SHOW_EVERY: Duration = Duration::from_millis(200);
const STORE_STATUS_EVERY: Duration = Duration::from_secs(1);
/// Senders block when this many messages are queued. That bounds memory, since a report can take 2 MiB.
const INBOX_LEN: usize = 64;

/// Queues a message for one worker without blocking. If it cannot, it says why, and the session must be closed.
pub(crate) type Outlet = Box<dyn Fn(ToWorker) -> Result<(), String> + Send>;

#[expect(clippy::large_enum_variant, reason = "nearly every input is an event, so a box would save nothing")]
pub(crate) enum Input {
    Opened(SessionId, Outlet),
    Event(Event),
    DiskFailed(mexwave_checkpoint::Error),
}

enum DiskWork {
    Checkpoint(Box<Checkpoint>),
    Status(Box<Status>),
}

/// Shows a run's progress to the user. It is called on the scheduler's thread, so it must be quick.
pub trait Observer {
    /// Receives an event for the log and the history.
    fn notice(&mut self, notice: &Notice);

    /// Receives the current status, at the start and then several times a second.
    fn show(&mut self, status: &Status, tables: &[Table]);
    /// Whether to save and end. It is called at least twenty times a second.
    fn wants_to_stop(&mut self) -> bool;
}

/// Lets other threads talk to a running coordinator.
#[derive(Clone)]
pub struct Handle {
    pub(crate) inbox: flume::Sender<Input>,
    latest: Arc<Mutex<LatestStatus>>,
}

struct LatestStatus {
    status: Status,
    /// When it was made. `None` once the run is over.
    made_at: Option<Instant>,
}

impl Handle {
    /// The latest status, which is refreshed several times a second.
    pub fn status(&self) -> Status {
        self.latest.lock().status.clone()
    }

    /// Whether the run's loop has stood still for so long that workers are not being served.
    pub(crate) fn is_stuck(&self, timeout: Timeout) -> bool {
        self.latest.lock().made_at.is_some_and(|made_at| made_at.elapsed() > timeout.for_the_scheduler())
    }

    /// Whether the run is over, with the answer.
    pub(crate) fn has_finished(&self) -> bool {
        let latest = self.latest.lock();
        latest.made_at.is_none() && latest.status.state == State::Finished
    }

    /// Opens the session of the worker in this process. `deliver` passes a message to that worker, and must not block.
    /// The worker sends its own messages by calling the returned function.
    pub fn connect_local(&self, deliver: Box<dyn Fn(ToWorker) + Send>) -> Box<dyn Fn(FromWorker) + Send> {
        let inbox = self.inbox.clone();
        let outlet = move |message| {
            deliver(message);
            Ok(())
        };
        let _ = inbox.send(Input::Opened(LOCAL_SESSION, Box::new(outlet)));
        Box::new(move |message| _ = inbox.send(Input::Event(Event::Message(LOCAL_SESSION, message))))
    }
}

/// Runs a coordinator. The disk and the audits each get a thread, so that neither delays the frontier.
pub struct Driver {
    coordinator: Coordinator,
    journal: Journal,
    handle: Handle,
    inbox: flume::Receiver<Input>,
}

impl Driver {
    /// A driver that has not started.
    pub fn new(mut coordinator: Coordinator, journal: Journal) -> Driver {
        let (sender, inbox) = flume::bounded(INBOX_LEN);
        let latest = LatestStatus { status: coordinator.status(), made_at: Some(Instant::now()) };
        let handle = Handle { inbox: sender, latest: Arc::new(Mutex::new(latest)) };
        Driver { coordinator, journal, handle, inbox }
    }

    /// A way to reach the run from other threads.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Runs on this thread until the job finishes, fails or is stopped. Returns how it ended, and the tables.
    pub fn run(self, observer: &mut dyn Observer) -> (Ending, Vec<Table>) {
        let Driver { mut coordinator, journal, handle, inbox } = self;
        let (disk, disk_work) = flume::unbounded();
        let (auditor, audits) = flume::unbounded::<Audit>();
        let to_disk = handle.inbox.clone();
        let to_auditor = handle.inbox.clone();
        let audit =
            move || audits.iter().try_for_each(|audit| to_auditor.send(Input::Event(Event::Audited(audit.run()))).ok());
        let threads = thread::Builder::new()
            .spawn(audit)
            .and_then(|_| thread::Builder::new().spawn(move || write(journal, &disk_work, &to_disk)));
        let writer = match threads {
            Ok(writer) => writer,
            Err(error) => return (Ending::Failed(error.into()), Vec::new()),
        };

        let started = Instant::now();
        let mut outlets: HashMap<SessionId, Outlet> = HashMap::new();
        let mut next_show = Duration::ZERO;
        let mut next_store = STORE_STATUS_EVERY;
        let ending = 'run: loop {
            let now = started.elapsed();
            if observer.wants_to_stop() {
                coordinator.handle(now, Event::Stop);
            }
            for action in coordinator.poll(now) {
                match action {
                    Action::Send(session, message) => {
                        if let Some(Err(cause)) = outlets.get(&session).map(|outlet| outlet(message)) {
                            outlets.remove(&session);
                            coordinator.handle(now, Event::Broken(session, cause));
                        }
                    }
                    Action::Close(session) => _ = outlets.remove(&session),
                    Action::Audit(audit) => _ = auditor.send(audit),
                    Action::Save(checkpoint) => _ = disk.send(DiskWork::Checkpoint(checkpoint)),
                    Action::Note(notice) => observer.notice(&notice),
                    Action::End(ending) => break 'run ending,
                }
            }
            if now >= next_show {
                next_show = now + SHOW_EVERY;
                let status = coordinator.status();
                observer.show(&status, coordinator.tables());
                if now >= next_store && status.state == State::Running && disk.is_empty() {
                    next_store = now + STORE_STATUS_EVERY;
                    let _ = disk.send(DiskWork::Status(Box::new(status.clone())));
                }
                *handle.latest.lock() = LatestStatus { status, made_at: Some(Instant::now()) };
            }
            for input in inbox.recv_timeout(TICK).into_iter().chain(inbox.try_iter().take(INBOX_LEN)) {
                match input {
                    Input::Opened(session, outlet) => _ = outlets.insert(session, outlet),
                    Input::Event(Event::Message(session, _)) if !outlets.contains_key(&session) => {}
                    Input::Event(event) => {
                        if let Event::Closed(session) | Event::Broken(session, _) = &event {
                            outlets.remove(session);
                        }
                        coordinator.handle(started.elapsed(), event);
                    }
                    Input::DiskFailed(error) => break 'run Ending::Failed(error.into()),
                }
            }
        };
        let mut last = coordinator.status();
        if let Ending::Failed(error) = &ending {
            last.state = State::Failed;
            last.failure = Some(error.for_a_status());
            last.eta_seconds = None;
        }
        *handle.latest.lock() = LatestStatus { status: last, made_at: None };
        drop((disk, inbox));
        if let (Ending::Failed(Error::Storage(_) | Error::MemoryFault { .. }), Ok(journal)) = (&ending, writer.join()) {
            // Best effort: a checkpoint may just have failed, and so may this.
            let _ = journal.save_status(&handle.status());
        }
        (ending, coordinator.tables().to_vec())
    }
}

/// The disk thread: writes checkpoints and statuses until the channel closes. It stops at the first error, because a
/// file's contents are unknown after a failed sync.
fn write(mut journal: Journal, work: &flume::Receiver<DiskWork>, inbox: &flume::Sender<Input>) -> Journal {
    let mut saved = Status::default();
    let written = work.iter().try_for_each(|work| match work {
        DiskWork::Checkpoint(checkpoint) => {
            tracing::debug!(progress = checkpoint.status.progress, "writing a checkpoint");
            saved.clone_from(&checkpoint.status);
            journal.save(&checkpoint).map(|()| _ = inbox.send(Input::Event(Event::Saved)))
        }
        DiskWork::Status(mut status) => {
            // This status may date from before the last checkpoint was written, so update what it says is saved.
            status.progress = saved.progress;
            status.saved_phases = saved.phases.clone();
            journal.save_status(&status)
        }
    });
    if let Err(error) = written {
        let _ = inbox.send(Input::DiskFailed(error));
    }
    journal
}
