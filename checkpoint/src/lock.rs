//! A lock that keeps a directory to one writing process.
//!
//! It is held twice: by `flock`, which is exact where it works, and by a [`Heartbeat`], which also reaches the other
//! hosts of a file system whose locks are local to each, or that has none.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::Error;
use crate::claim::Claim;
use crate::heartbeat::{BEAT, Heartbeat, first_line, unless_disk_is_full, wait_for_killed_owner};

const LOCK: &str = "lock";
const HEARTBEAT: &str = "heartbeat";
/// How long to retry a lock that is taken: [`DirectoryLock::holder`] takes it for a moment, and so does a killed
/// process that `/proc` does not show, such as one in another container.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

/// The sole right to write in a directory. It is released when this is dropped or the process dies.
#[derive(Debug)]
pub struct DirectoryLock {
    // Dropped first, so that whoever gets the `flock` next finds no heartbeat.
    _heartbeat: Heartbeat,
    _file: Unlocking,
    pub(crate) claim: Claim,
}

/// A file that is unlocked when this is dropped. Closing it would not do, if a forked child has it open too.
#[derive(Debug)]
pub struct Unlocking(pub File);

impl Drop for Unlocking {
    fn drop(&mut self) {
        // It fails only on a file system that has no locks.
        let _ = self.0.unlock();
    }
}

impl DirectoryLock {
    /// The files that it keeps in its directory.
    pub const FILES: [&str; 2] = [LOCK, HEARTBEAT];

    /// Makes the directory if need be, and locks it.
    pub fn acquire(directory: &Path) -> Result<DirectoryLock, Error> {
        fs::create_dir_all(directory).map_err(Error::io("create", directory.display()))?;
        let path = directory.join(LOCK);
        let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(Error::io("write in", directory.display()))?;
        let locked = |holder| Error::Locked { path: directory.display().to_string(), holder };
        wait_for_killed_owner(&directory.join(HEARTBEAT));
        let started = Instant::now();
        // Any other error means that the file system has no locks.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if started.elapsed() >= LOCK_TIMEOUT {
                return Err(locked(first_line(&fs::read(&path).unwrap_or_default())));
            }
            thread::sleep(LOCK_TIMEOUT / 20);
        }
        let me = format!("mexwave process {} on {}", std::process::id(), gethostname::gethostname().display());
        let heartbeat = Heartbeat::start(&directory.join(HEARTBEAT), &me, BEAT)?.map_err(locked)?;
        // Write through the locked descriptor: on some network file systems, closing another would release the lock.
        let named = file.set_len(0).and_then(|()| std::io::Write::write_all(&mut &file, format!("{me}\n").as_bytes()));
        unless_disk_is_full(named).map_err(Error::io("write", path.display()))?;
        Ok(DirectoryLock { claim: heartbeat.claim.clone(), _heartbeat: heartbeat, _file: Unlocking(file) })
    }

    /// Who holds a directory now, in words. A holder that has just been killed is waited for, so that its memory and
    /// its ports are free as well.
    pub fn holder(directory: &Path) -> Option<String> {
        wait_for_killed_owner(&directory.join(HEARTBEAT));
        let path = directory.join(LOCK);
        if let Err(TryLockError::WouldBlock) = File::open(&path).ok()?.try_lock_shared() {
            return Some(first_line(&fs::read(&path).unwrap_or_default()));
        }
        Heartbeat::owner(&directory.join(HEARTBEAT), BEAT)
    }

    /// Fails if the directory has been deleted or replaced, or another process has taken it over.
    pub fn confirm(&self) -> Result<(), Error> {
        self.claim.confirm()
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
    fn a_holder_that_flock_does_not_show_is_found_by_its_heartbeat() {
        let directory = tempfile::tempdir().unwrap();
        let lock = DirectoryLock::acquire(directory.path()).unwrap();
        // Locking a new file succeeds, as locking the same one does on another host of some file systems.
        fs::remove_file(directory.path().join(LOCK)).unwrap();
        assert!(matches!(DirectoryLock::acquire(directory.path()), Err(Error::Locked { .. })));
        assert!(DirectoryLock::holder(directory.path()).is_some() && lock.confirm().is_ok());
    }
}
