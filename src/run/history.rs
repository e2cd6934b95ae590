//! What happened in a run directory, and when: one line of JSON for each event, in `history.jsonl`.
//!
//! Each line is written at once and by one call, so a killed process loses none. No result depends on the file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::SystemTime;

use jiff::Timestamp;
use mexwave_coordinator::Notice;
use mexwave_games::Job;
use serde::{Deserialize, Serialize};

use super::directory::RunDirectory;
use super::subject::Subject;
use crate::{Error, Result};

/// The older part of the history, and the part that is written to.
const FILES: [&str; 2] = ["history.old.jsonl", "history.jsonl"];
/// A file that has grown to this size replaces the older one.
const LONGEST_FILE: u64 = 2 << 20;
/// Events beyond this many that wait for a slow disk are dropped.
const MOST_WAITING: usize = 10_000;

/// One event in the history of a directory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HistoryEntry {
    /// When, in RFC 3339.
    pub time: String,
    /// What kind of thing, such as `resumed` or `worker-lost`.
    pub event: String,
    /// The options that name the job.
    pub job: String,
    /// The worker that it is about, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worker: Option<String>,
    /// What happened, in words.
    pub message: String,
}

impl HistoryEntry {
    fn now(subject: String, notice: &Notice) -> HistoryEntry {
        HistoryEntry {
            time: format!("{:.0}", Timestamp::now()),
            event: notice.kind.name().to_owned(),
            job: subject,
            worker: notice.worker.clone(),
            message: notice.message.clone(),
        }
    }

    /// The entry on a stored line, with its time. It is `None` if the line is damaged.
    fn read(line: &[u8]) -> Option<(SystemTime, HistoryEntry)> {
        let entry: HistoryEntry = serde_json::from_slice(line).ok()?;
        let time: Timestamp = entry.time.parse().ok()?;
        Some((time.into(), entry))
    }

    fn append_to(&self, directory: &Path) -> io::Result<()> {
        let [older, newer] = FILES.map(|name| directory.join(name));
        if fs::metadata(&newer).is_ok_and(|file| file.len() >= LONGEST_FILE) {
            fs::rename(&newer, older)?;
        }
        let mut file = File::options().create(true).read(true).append(true).open(newer)?;
        // A full disk or a power cut may have left half a line.
        let mut last = [b'\n'];
        if let Some(end) = file.metadata()?.len().checked_sub(1) {
            file.read_exact_at(&mut last, end)?;
        }
        let start = if last == [b'\n'] { "" } else { "\n" };
        file.write_all(format!("{start}{}\n", serde_json::to_string(self)?).as_bytes())
    }
}

/// Whose events [`RunDirectory::history`] gives. A job or a scan converts into its own, and `None` into all.
#[derive(Clone, Debug)]
pub struct Scope(Option<Subject>);

impl<S: Into<Subject>> From<S> for Scope {
    fn from(subject: S) -> Scope {
        Scope(Some(subject.into()))
    }
}

impl From<Option<&Job>> for Scope {
    fn from(job: Option<&Job>) -> Scope {
        Scope(job.map(Subject::from))
    }
}

/// Writes the notices of a launch on a thread of its own, so that a slow disk does not hold up the work. Dropping it
/// waits until all are written.
pub(super) struct Recorder {
    subject: String,
    /// Both are `None` only while it is dropped.
    queue: Option<flume::Sender<HistoryEntry>>,
    writer: Option<JoinHandle<()>>,
}

impl Recorder {
    pub fn start(run: &RunDirectory, subject: &Subject) -> Result<Recorder> {
        let (queue, entries) = flume::bounded::<HistoryEntry>(MOST_WAITING);
        let run = run.clone();
        let write = move || {
            let mut has_warned = false;
            for entry in entries {
                if let Err(cause) = entry.append_to(run.path())
                    && !has_warned
                {
                    run.warn_of_unwritten_history(&cause);
                    has_warned = true;
                }
            }
        };
        let writer = thread::Builder::new().name("history".to_owned()).spawn(write);
        let writer = writer.map_err(Error::system("start a thread"))?;
        Ok(Recorder { subject: subject.to_string(), queue: Some(queue), writer: Some(writer) })
    }

    pub fn record(&self, notice: &Notice) {
        if let Some(queue) = &self.queue {
            // A full queue drops the event, so that the work need not wait.
            let _ = queue.try_send(HistoryEntry::now(self.subject.clone(), notice));
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.queue = None;
        if let Some(writer) = self.writer.take() {
            // Only the caller's listener can have panicked, and its panic has been printed.
            let _ = writer.join();
        }
    }
}

impl RunDirectory {
    /// The events of one job or scan, or with `None` of all, oldest first, as far back as the last 2 MB at least.
    /// Damaged lines are counted in a note.
    pub fn history(&self, of: impl Into<Scope>, since: Option<SystemTime>) -> Result<Vec<HistoryEntry>> {
        let subject = of.into().0.map(|subject| subject.to_string());
        let mut entries = Vec::new();
        let mut damaged = 0;
        for path in FILES.map(|name| self.path().join(name)) {
            let bytes = match fs::read(&path) {
                Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
                bytes => bytes.map_err(Error::system(format!("read {}", path.display())))?,
            };
            for line in bytes.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
                let Some((time, entry)) = HistoryEntry::read(line) else {
                    damaged += 1;
                    continue;
                };
                let is_recent = since.is_none_or(|since| since <= time);
                if is_recent && subject.as_ref().is_none_or(|subject| *subject == entry.job) {
                    entries.push(entry);
                }
            }
        }
        if damaged > 0 {
            self.context.warn(format!("damaged lines of the history were skipped: {damaged}"));
        }
        Ok(entries)
    }

    /// Adds an event outside a launch. No result depends on it, so a failure is only a warning.
    pub(crate) fn add_to_history(&self, subject: &Subject, notice: &Notice) {
        if let Err(cause) = HistoryEntry::now(subject.to_string(), notice).append_to(self.path()) {
            self.warn_of_unwritten_history(&cause);
        }
    }

    fn warn_of_unwritten_history(&self, cause: &io::Error) {
        self.context.warn(format!("cannot write {}: {cause}", self.path().join(FILES[1]).display()));
    }
}

#[cfg(test)]
mod tests {
    use mexwave_coordinator::NoticeKind;

    use super::*;

    #[test]
    fn it_stays_bounded_keeps_the_newest_and_survives_half_a_line() {
        let scratch = tempfile::tempdir().unwrap();
        let job = Subject::Job(Job::default());
        let run = RunDirectory::new(scratch.path());
        for index in 0..700 {
            run.add_to_history(&job, &Notice::new(NoticeKind::Cut, format!("{index:010000}")));
        }
        File::options().append(true).open(scratch.path().join(FILES[1])).unwrap().write_all(b"{\"time").unwrap();
        run.add_to_history(&job, &Notice::new(NoticeKind::Cut, "700"));
        let kept: Vec<u32> =
            run.history(None, None).unwrap().iter().map(|entry| entry.message.parse().unwrap()).collect();
        assert!((200..420).contains(&kept.len()) && kept.iter().copied().eq(kept[0]..=700), "{kept:?}");
    }
}
