//! A lock that keeps a directory to one writing process.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::Error;

const LOCK: &str = "lock";
const HEARTBEAT: &str = "heartbeat";
const BEAT: Duration = Duration::from_millis(500);
/// If the heartbeat file does not change for this many beats, its owner is taken to be dead. Watching for a change
/// avoids comparing the clocks of different hosts.
const BEATS_OF_SILENCE: u32 = 10;
/// How long to retry a lock that is taken: [`DirectoryLock::holder`] takes it for a moment, and a killed process takes
/// a moment to release it.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

/// The sole right to write in a directory. It is released when this is dropped or the process dies.
#[derive(Debug)]
pub struct DirectoryLock {
    _file: File,
    _heartbeat: Option<Heartbeat>,
}

impl DirectoryLock {
    /// Makes the directory if need be, and locks it. Where the file system has no locks, a heartbeat file stands in.
    pub fn acquire(directory: &Path) -> Result<DirectoryLock, Error> {
        fs::create_dir_all(directory).map_err(Error::io("create", directory.display()))?;
        let path = directory.join(LOCK);
        let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(Error::io("write in", directory.display()))?;
        let me = format!("mexwave process {} on {}", std::process::id(), gethostname::gethostname().display());
        let started = Instant::now();
        let heartbeat = loop {
            match file.try_lock() {
                Ok(()) => break None,
                Err(TryLockError::Error(_)) => break Some(Heartbeat::start(directory, &me, BEAT)?),
                Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_TIMEOUT => thread::sleep(LOCK_TIMEOUT / 20),
                Err(TryLockError::WouldBlock) => return Err(locked(directory, first_line(&path))),
            }
        };
        // Write through the locked descriptor: on some network file systems, closing another would release the lock.
        let named = file.set_len(0).and_then(|()| std::io::Write::write_all(&mut &file, format!("{me}\n").as_bytes()));
        named.map_err(Error::io("write", path.display()))?;
        Ok(DirectoryLock { _file: file, _heartbeat: heartbeat })
    }

    /// Who holds a directory now, in words.
    pub fn holder(directory: &Path) -> Option<String> {
        let path = directory.join(LOCK);
        match File::open(&path).ok()?.try_lock_shared() {
            Ok(()) => None,
            Err(TryLockError::WouldBlock) => Some(first_line(&path)),
            Err(TryLockError::Error(_)) => Heartbeat::owner(&directory.join(HEARTBEAT), BEAT),
        }
    }
}

fn locked(directory: &Path, holder: String) -> Error {
    Error::Locked { path: directory.display().to_string(), holder }
}

fn first_line(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap_or_default();
    let line: String = text.chars().take_while(|letter| !letter.is_control()).take(200).collect();
    if line.is_empty() { "another process".to_owned() } else { line }
}

/// A thread that keeps changing a file, to show that its process is alive.
#[derive(Debug)]
struct Heartbeat {
    path: PathBuf,
    running: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Heartbeat {
    fn start(directory: &Path, me: &str, beat: Duration) -> Result<Heartbeat, Error> {
        let path = directory.join(HEARTBEAT);
        if let Some(owner) = Heartbeat::owner(&path, beat) {
            return Err(locked(directory, owner));
        }
        // If two processes start together, the one that writes last gets the lock.
        fs::write(&path, me).map_err(Error::io("write", path.display()))?;
        thread::sleep(beat);
        if first_line(&path) != me {
            return Err(locked(directory, first_line(&path)));
        }
        let (stop, stopped) = mpsc::channel();
        let (me, file) = (me.to_owned(), path.clone());
        let thread = thread::spawn(move || {
            for count in 0u64.. {
                // A failing disk stops the run at its next checkpoint, with a better message than could be given here.
                let _ = fs::write(&file, format!("{me}\n{count}\n"));
                if stopped.recv_timeout(beat) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        });
        Ok(Heartbeat { path, running: Some((stop, thread)) })
    }

    fn owner(path: &Path, beat: Duration) -> Option<String> {
        let first = fs::read(path).ok()?;
        let changes = (0..BEATS_OF_SILENCE).any(|_| {
            thread::sleep(beat);
            fs::read(path).is_ok_and(|now| now != first && !now.is_empty())
        });
        changes.then(|| first_line(path))
    }
}

impl Drop for Heartbeat {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
            let _ = fs::remove_file(&self.path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_holder_is_refused_and_told_who_has_it() {
        let directory = tempfile::tempdir().unwrap();
        let lock = DirectoryLock::acquire(directory.path()).unwrap();
        let refusal = DirectoryLock::acquire(directory.path()).unwrap_err().to_string();
        assert!(refusal.contains(&format!("process {}", std::process::id())), "{refusal}");
        drop(lock);
        assert_eq!(DirectoryLock::holder(directory.path()), None);
        DirectoryLock::acquire(directory.path()).unwrap();
    }

    #[test]
    fn a_beating_heart_refuses_others_and_a_dead_one_does_not() {
        let (directory, beat) = (tempfile::tempdir().unwrap(), Duration::from_millis(100));
        fs::write(directory.path().join(HEARTBEAT), "a killed process\n17\n").unwrap();
        let _first = Heartbeat::start(directory.path(), "the first", beat).unwrap();
        assert!(matches!(Heartbeat::start(directory.path(), "the second", beat), Err(Error::Locked { .. })));
    }
}
