//! The gRPC client: connects and reconnects to the coordinator, and passes messages to and from the driver.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use mexwave_proto::{ConnectError, FromWorker, Join, Timeout, ToWorker, cause_of_break, connect, wire};
use mexwave_text::{Note, NoteLevel};
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::driver::Input;
use crate::{Ending, Error, Event, Handle};

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Looking for the join file puts no load on the coordinator, so it is retried more often than dialling.
const LONGEST_PAUSE_FOR_A_FILE: Duration = Duration::from_millis(200);
/// How long to retry a join file that is invalid or rejected, since it may be half copied or about to be replaced.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(3);
/// A worker that starts with the join file of a finished job waits this long for the coordinator of another.
const FINISHED_JOB_TIMEOUT: Duration = Duration::from_secs(15);
/// A session in which a worker was admitted for this long was sound, even if there was no work for it.
const IDLE_SESSION: Duration = Duration::from_secs(60);
/// A wait that is longer than this is spoken of as having no end.
const FOR_EVER: Duration = Duration::from_secs(365 * 86_400);
/// At shutdown, how long to wait for the last messages to reach the coordinator.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

/// Where the join file is.
#[derive(Clone)]
pub enum JoinSource {
    /// In a file, which is read anew for each try.
    File(PathBuf),
    /// In the environment variable of this name.
    Variable(&'static str),
}

impl JoinSource {
    /// The join file as it is now, with `address` in place of its own, or `None` if it is missing or empty.
    pub fn read(&self, address: Option<&str>) -> Result<Option<Join>, Error> {
        let bad = |cause: String| Error::BadJoin { origin: self.to_string(), cause };
        let mut bytes = Vec::new();
        match self {
            JoinSource::File(path) => {
                match File::open(path).and_then(|file| file.take(Join::LONGEST).read_to_end(&mut bytes)) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(bad(error.to_string())),
                    _ => {}
                }
            }
            JoinSource::Variable(name) => bytes = std::env::var_os(name).unwrap_or_default().into_encoded_bytes(),
        }
        if bytes.is_empty() {
            return Ok(None);
        }
        let mut join = Join::parse(&bytes).map_err(|error| bad(error.to_string()))?;
        join.address = address.map_or(join.address, str::to_owned);
        Ok(Some(join))
    }
}

impl std::fmt::Display for JoinSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            JoinSource::File(path) => write!(f, "the join file {}", path.display()),
            JoinSource::Variable(name) => f.write_str(name),
        }
    }
}

/// Connects a worker to its coordinator, and reconnects whenever the session is lost.
#[derive(Clone)]
pub struct Dialer {
    /// Where the join file is.
    pub source: JoinSource,
    /// Where to dial instead of the join file's address.
    pub address: Option<String>,
    /// How long the coordinator may be out of reach.
    pub give_up_after: Duration,
    /// How long a session may be silent.
    pub timeout: Timeout,
}

/// Why an attempt at a session failed or ended.
enum NoSession {
    /// A session was open, and ended.
    Lost {
        /// Why, unless the coordinator had said that its job is done.
        cause: Option<String>,
        /// How long the worker had been admitted, and whether any entries or counts changed hands.
        admitted_for: Duration,
        made_progress: bool,
    },
    NoFile,
    /// The join file says that the job is finished, and nobody answers.
    Finished,
    Unreachable(String),
    Refused(Error),
}

impl Dialer {
    /// Runs a driver on this thread, and dials for it on another.
    pub fn serve(self, driver: crate::Driver, log: &dyn Fn(&Note)) -> Result<Ending, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let handle = driver.handle();
        let in_session = Arc::new(AtomicBool::new(false));
        let flag = in_session.clone();
        let stays = driver.stays;
        thread::Builder::new().name("network".to_owned()).spawn(move || {
            let ending = runtime.block_on(self.keep_dialling(&handle, &flag, stays));
            handle.send(Input::Event(Event::End(ending)));
        })?;
        let ending = driver.run(log);
        let ended = Instant::now();
        while in_session.load(Ordering::Relaxed) && ended.elapsed() < SHUTDOWN_GRACE {
            thread::sleep(Duration::from_millis(1));
        }
        Ok(ending)
    }

    async fn keep_dialling(&self, worker: &Handle, in_session: &AtomicBool, stays: bool) -> Ending {
        let mut since = Instant::now();
        let mut pause = FIRST_PAUSE;
        let mut refused_since = None;
        let mut last_note = String::new();
        let mut job_was_open = false;
        let mut stale_mark = None;
        while !worker.has_ended() {
            let reason = self.try_session(worker, in_session, &mut stale_mark).await;
            let mut timeout = self.give_up_after;
            let mut longest_pause = LONGEST_PAUSE;
            job_was_open |= !matches!(reason, NoSession::Finished);
            refused_since = matches!(reason, NoSession::Refused(_)).then(|| refused_since.unwrap_or_else(Instant::now));
            let level = match &reason {
                NoSession::NoFile | NoSession::Finished => NoteLevel::Info,
                NoSession::Lost { cause: None, .. } => NoteLevel::Info,
                _ => NoteLevel::Warning,
            };
            let (cause, ending_on_timeout) = match reason {
                NoSession::Lost { cause, admitted_for, made_progress } => {
                    // Sessions that fail again and again must not keep the worker from giving up.
                    if made_progress || admitted_for >= IDLE_SESSION {
                        since = Instant::now();
                        pause = FIRST_PAUSE;
                    } else {
                        since += admitted_for;
                    }
                    match cause {
                        Some(cause) => (format!("lost the coordinator: {cause}"), None),
                        None => ("the coordinator has no more work".to_owned(), None),
                    }
                }
                NoSession::NoFile => {
                    longest_pause = LONGEST_PAUSE_FOR_A_FILE;
                    (format!("{} is not there", self.source), None)
                }
                NoSession::Finished if stays => {
                    longest_pause = LONGEST_PAUSE_FOR_A_FILE;
                    (format!("{} belongs to a finished job", self.source), Some(Ending::Done))
                }
                NoSession::Finished if job_was_open => return Ending::Done,
                NoSession::Finished => {
                    timeout = timeout.min(FINISHED_JOB_TIMEOUT);
                    longest_pause = LONGEST_PAUSE_FOR_A_FILE;
                    (format!("{} belongs to a finished job", self.source), Some(Ending::Done))
                }
                NoSession::Unreachable(cause) => (cause, None),
                NoSession::Refused(error) => {
                    if refused_since.is_some_and(|since| since.elapsed() >= REFUSAL_TIMEOUT) {
                        return Ending::Failed(error);
                    }
                    longest_pause = REFUSAL_TIMEOUT / 4;
                    (error.to_string(), Some(Ending::Failed(error)))
                }
            };
            let Some(left) = timeout.checked_sub(since.elapsed()) else {
                return ending_on_timeout
                    .unwrap_or(Ending::Failed(Error::GaveUp { seconds: timeout.as_secs_f64(), cause }));
            };
            if cause != last_note && !worker.has_ended() {
                let limit =
                    if left > FOR_EVER { String::new() } else { format!(" for up to {:.0} s", left.as_secs_f64()) };
                worker.send(Input::Note(Note::new(level, format!("{cause}; waiting{limit}"))));
                last_note = cause;
            }
            // At random, so that the workers of a restarted coordinator do not all dial at once.
            tokio::time::sleep(pause.mul_f64(rand::random_range(0.5..1.0)).min(left)).await;
            pause = longest_pause.min(2 * pause);
        }
        Ending::Stopped
    }

    /// Connects, and passes on messages until the session ends.
    ///
    /// A copied join file may still mark an earlier job as finished. If a session opens in spite of the mark, it is
    /// remembered in `stale_mark` and ignored from then on.
    async fn try_session(&self, worker: &Handle, in_session: &AtomicBool, stale_mark: &mut Option<u64>) -> NoSession {
        let join = match self.source.read(self.address.as_deref()) {
            Ok(Some(join)) => join,
            Ok(None) => return NoSession::NoFile,
            Err(error) => return NoSession::Refused(error),
        };
        stale_mark.take_if(|mark| join.finished != Some(*mark));
        let (outbox, outgoing) = tokio::sync::mpsc::unbounded_channel();
        let open = async { connect(&join, self.timeout).await?.session(UnboundedReceiverStream::new(outgoing)).await };
        let mut incoming = match open.await {
            Ok(incoming) => incoming,
            Err(_) if join.finished != *stale_mark => return NoSession::Finished,
            Err(ConnectError::Unreachable(cause)) => {
                return NoSession::Unreachable(format!("cannot reach the coordinator at {}: {cause}", join.address));
            }
            Err(error) => {
                return NoSession::Refused(Error::Rejected { address: join.address, cause: error.to_string() });
            }
        };
        *stale_mark = join.finished;
        in_session.store(true, Ordering::Relaxed);
        worker.send(Input::Note(Note::new(NoteLevel::Info, format!("connected to {}", join.address))));
        worker.connect(Box::new(move |message: FromWorker| _ = outbox.send(wire::FromWorker::from(message))));
        let mut admitted_at = None;
        let mut made_progress = false;
        let mut is_done = false;
        let cause = loop {
            match incoming.message().await.map(|message| message.map(ToWorker::try_from)) {
                Ok(Some(Ok(message))) => {
                    is_done |= matches!(message, ToWorker::Done);
                    made_progress |= matches!(message, ToWorker::Feed { .. } | ToWorker::Settled(_));
                    if !matches!(message, ToWorker::Welcome { .. }) {
                        admitted_at.get_or_insert_with(Instant::now);
                    }
                    worker.deliver(message);
                }
                Ok(Some(Err(malformed))) => break malformed.to_string(),
                Ok(None) => break "it closed the session".to_owned(),
                Err(status) => break format!("the connection broke: {}", cause_of_break(&status)),
            }
        };
        in_session.store(false, Ordering::Relaxed);
        worker.send(Input::Event(Event::Disconnected));
        let cause = if is_done { None } else { Some(cause) };
        NoSession::Lost { cause, admitted_for: admitted_at.map_or(Duration::ZERO, |at| at.elapsed()), made_progress }
    }
}
