//! A thread that does all the writing to stderr during a long command, so that a terminal stopped by Ctrl-S or a full
//! pipe holds up neither the work nor its end.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

/// Writes beyond this many that are waiting are dropped.
const MOST_WAITING: usize = 10_000;
/// At the end, the writes that are waiting are given up once none has gone through for this long.
const PATIENCE: Duration = Duration::from_secs(1);

type Write = Box<dyn FnOnce() + Send>;

static QUEUE: OnceLock<Sender<Write>> = OnceLock::new();
static WAITING: AtomicUsize = AtomicUsize::new(0);

/// Starts the thread. Until then, each write is made by its caller.
pub fn write_in_background() -> Result<()> {
    let (queue, writes) = mpsc::channel::<Write>();
    let work = move || {
        for write in writes {
            write();
            WAITING.fetch_sub(1, Ordering::Release);
        }
    };
    thread::Builder::new().name("stderr".to_owned()).spawn(work).context("cannot start a thread")?;
    QUEUE.get_or_init(|| queue);
    Ok(())
}

/// Runs something that writes to stderr, after all that came before it.
pub fn submit(write: impl FnOnce() + Send + 'static) {
    match QUEUE.get() {
        None => write(),
        Some(queue) if waiting() < MOST_WAITING => {
            WAITING.fetch_add(1, Ordering::Relaxed);
            // The thread lasts as long as the process.
            let _ = queue.send(Box::new(write));
        }
        Some(_) => {}
    }
}

/// How many writes have not been finished.
pub fn waiting() -> usize {
    WAITING.load(Ordering::Acquire)
}

/// Waits until all is written, unless stderr is blocked.
pub fn flush() {
    let Some(queue) = QUEUE.get() else { return };
    let (done, reached) = mpsc::channel();
    let mut before = WAITING.fetch_add(1, Ordering::Relaxed) + 1;
    let _ = queue.send(Box::new(move || _ = done.send(())));
    while reached.recv_timeout(PATIENCE).is_err() {
        let now = waiting();
        if now >= before {
            return;
        }
        before = now;
    }
}
