//! A file that a thread keeps changing, to show other hosts that its process is alive.
//!
//! Its lines are the owner in words, the owner's kernel and process table, its process id and start time, and a count.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, UNIX_EPOCH};

use mexwave_platform::{is_dying, living_process, process_table, sync_file};

use crate::Error;
use crate::claim::Claim;

pub(crate) const BEAT: Duration = Duration::from_millis(500);
/// If the file does not change for this many beats, its owner is taken to be dead. Watching for a change avoids
/// comparing the clocks of different hosts.
const BEATS_OF_SILENCE: u32 = 10;
/// A file that is older than this by the local clock is not watched. Clocks that share a disk are closer.
const SURELY_DEAD: Duration = Duration::from_secs(3600);
/// How long a killed owner is waited for. One that hangs on a dead disk may never end.
const LONGEST_DEATH: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(crate) struct Heartbeat {
    pub(crate) claim: Claim,
    running: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

/// Who wrote a lock or heartbeat file.
pub(crate) fn first_line(bytes: &[u8]) -> String {
    let line: String =
        String::from_utf8_lossy(bytes).chars().take_while(|letter| !letter.is_control()).take(200).collect();
    if line.is_empty() { "another process".to_owned() } else { line }
}

/// A lock must be had on a full disk too, since freeing space takes one. Its files then name nobody at first.
pub(crate) fn unless_disk_is_full(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => Ok(()),
        written => written,
    }
}

/// A heartbeat's owner that ran among the processes that this one can see.
struct LocalOwner {
    id: String,
    /// Its id and start time, which no other process has.
    identity: String,
}

impl LocalOwner {
    fn of(heartbeat: &[u8]) -> Option<LocalOwner> {
        let text = String::from_utf8_lossy(heartbeat);
        let [_, table, identity, ..] = text.lines().collect::<Vec<_>>()[..] else { return None };
        let id = identity.split(' ').next()?;
        (process_table()? == table).then(|| LocalOwner { id: id.to_owned(), identity: identity.to_owned() })
    }
}

/// Whether a heartbeat's owner ran where this process does, and has ended. That spares the wait after a kill.
fn has_ended_here(heartbeat: &[u8]) -> bool {
    LocalOwner::of(heartbeat).is_some_and(|owner| living_process(&owner.id) != Some(owner.identity))
}

/// If the owner of a heartbeat file has just been killed on this host, waits until it holds nothing any more.
pub(crate) fn wait_for_killed_owner(path: &Path) {
    let Some(owner) = fs::read(path).ok().and_then(|heartbeat| LocalOwner::of(&heartbeat)) else { return };
    let started = Instant::now();
    while is_dying(&owner.id) && started.elapsed() < LONGEST_DEATH {
        thread::sleep(Duration::from_millis(2));
    }
}

impl Heartbeat {
    /// Starts beating, or returns who does already.
    pub(crate) fn start(path: &Path, me: &str, beat: Duration) -> Result<Result<Heartbeat, String>, Error> {
        let failed = || Error::io("write", path.display());
        let earlier = fs::read(path).ok();
        if earlier.is_some() {
            if let Some(owner) = Heartbeat::owner(path, beat) {
                return Ok(Err(owner));
            }
            // If it cannot be removed, creating it fails below.
            let _ = fs::remove_file(path);
        }
        let file = match File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return Ok(Err(first_line(&fs::read(path).unwrap_or_default())));
            }
            file => Arc::new(file.map_err(failed())?),
        };
        // From here on, a failure removes the file.
        let mut heartbeat = Heartbeat { claim: Claim { path: path.to_owned(), file: file.clone() }, running: None };
        let [table, process] = [process_table(), living_process("self")].map(Option::unwrap_or_default);
        let lines = format!("{me}\n{table}\n{process}\n");
        unless_disk_is_full(file.write_all_at(lines.as_bytes(), 0)).map_err(failed())?;
        // Two hosts may have found the same dead heartbeat. The one that replaces it last keeps it.
        if earlier.is_some_and(|earlier| !has_ended_here(&earlier)) {
            thread::sleep(beat);
            if heartbeat.claim.confirm().is_err() {
                return Ok(Err(first_line(&fs::read(path).unwrap_or_default())));
            }
        }
        let (stop, stopped) = mpsc::channel();
        let keep_beating = move || {
            for count in (0u64..).take_while(|_| stopped.recv_timeout(beat) == Err(RecvTimeoutError::Timeout)) {
                // A failing disk stops the run at its next checkpoint, with a better message than could be given here.
                // Without the sync, a network file system would not show the change to others.
                let _ = file.write_all_at(format!("{lines}{count}\n").as_bytes(), 0).and_then(|()| sync_file(&file));
            }
        };
        let thread = thread::Builder::new().name("heartbeat".to_owned()).spawn(keep_beating);
        heartbeat.running = Some((stop, thread.map_err(Error::io("start a thread for", path.display()))?));
        Ok(Ok(heartbeat))
    }

    /// The process that holds the heartbeat file, if it is still alive.
    pub(crate) fn owner(path: &Path, beat: Duration) -> Option<String> {
        let mut file = File::open(path).ok()?;
        let mut first = Vec::new();
        file.read_to_end(&mut first).ok()?;
        if file.metadata().ok()?.modified().ok()?.elapsed().is_ok_and(|age| age > SURELY_DEAD) {
            return None;
        }
        for _ in 0..10 * BEATS_OF_SILENCE {
            if has_ended_here(&first) {
                return None;
            }
            thread::sleep(beat / 10);
            let now = fs::read(path).ok()?;
            if now != first && !now.is_empty() {
                return Some(first_line(&now));
            }
        }
        // An old date spares the next process this wait. If the owner was only frozen, its next beat undoes that. Only
        // the file's user may set it, and others wait again.
        let _ = file.set_modified(UNIX_EPOCH);
        None
    }
}

impl Drop for Heartbeat {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
        if self.claim.confirm().is_ok() {
            // One that is left behind is found dead by the next holder.
            let _ = fs::remove_file(&self.claim.path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_beating_heart_refuses_others_and_a_dead_one_does_not() {
        let directory = tempfile::tempdir().unwrap();
        let beat = Duration::from_millis(200);
        let path = directory.path().join("heartbeat");
        fs::write(&path, "a killed process on another host\n17\n").unwrap();
        let _first = Heartbeat::start(&path, "the first", beat).unwrap().unwrap();
        assert_eq!(Heartbeat::start(&path, "the second", beat).unwrap().unwrap_err(), "the first");
    }

    #[test]
    fn a_silent_heartbeat_is_waited_for_once_unless_it_beats_again() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("heartbeat");
        let is_watched = || fs::metadata(&path).unwrap().modified().unwrap().elapsed().unwrap() < SURELY_DEAD;
        let frozen = Heartbeat::start(&path, "the first", Duration::from_secs(3600)).unwrap().unwrap();
        assert_eq!(Heartbeat::owner(&path, Duration::from_millis(1)), None);
        assert!(!is_watched());
        assert_eq!(Heartbeat::owner(&path, Duration::from_secs(3600)), None);

        frozen.claim.confirm().unwrap();
        frozen.claim.file.write_all_at(b"T", 0).unwrap();
        assert!(is_watched());
    }

    #[test]
    fn an_owner_that_froze_for_too_long_finds_that_it_has_lost_the_directory() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("heartbeat");
        let frozen = Heartbeat::start(&path, "the first", Duration::from_secs(3600)).unwrap().unwrap();
        let second = Heartbeat::start(&path, "the second", Duration::from_millis(10)).unwrap().unwrap();
        assert!(matches!(frozen.claim.confirm(), Err(Error::Lost { .. })));
        drop(frozen);
        second.claim.confirm().unwrap();
    }
}
