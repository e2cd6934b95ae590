//! Whether work fits in the memory and on the disk at hand. Jobs, scans and exports are all refused here.

use std::path::Path;

use mexwave_platform::{self as platform, FileSystem, Room};
use mexwave_text::bytes;
use serde::Serialize;

use crate::remedy::{Reason, reason};
use crate::{Error, Result};

/// The bytes that a job needs, and those that there are.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Space {
    /// The memory that each process needs.
    pub memory_bytes: u64,
    /// The memory at hand, if the system says.
    pub memory_available_bytes: Option<u64>,
    /// The disk space that it needs, beyond what is already stored.
    pub disk_bytes: u64,
    /// The free disk space, if the system says.
    pub disk_available_bytes: Option<u64>,
    /// Why the job would be refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

impl Space {
    /// Sets these needs beside what is free now, for work in `directory`.
    pub(crate) fn new(memory: f64, disk: f64, directory: &Path, refusal: Option<Error>) -> Space {
        let free_memory = platform::memory().map(|(room, _)| room.free);
        Space {
            memory_bytes: memory as u64,
            memory_available_bytes: free_memory.into_iter().chain(platform::address_space()).min(),
            disk_bytes: disk as u64,
            disk_available_bytes: platform::disk(directory).map(|disk| disk.room.free),
            refusal: refusal.map(|error| error.to_string()),
        }
    }
}

/// The memory that some work needs.
pub(crate) struct MemoryNeed {
    /// What is in use at a usual moment.
    pub resident: f64,
    /// The address space at the peak, since running out of that aborts the process.
    pub reserved: f64,
}

impl MemoryNeed {
    /// The address space of the stacks of a process with this many threads that compute.
    pub fn stacks(threads: u32) -> f64 {
        const STACK: f64 = 2.2e6;
        const OTHER_THREADS: f64 = 20.0;
        STACK * (f64::from(threads) + OTHER_THREADS)
    }

    /// Fails unless this process can have it. `work` says what needs it, such as "this job".
    pub fn check(&self, work: Reason) -> Result<()> {
        if let Some(allowed) = platform::address_space()
            && self.reserved > allowed as f64
        {
            let need = format!(
                " needs about {} of virtual memory, but only {} is allowed by this process's address-space limit (ulimit -v)",
                bytes(self.reserved),
                bytes(allowed as f64)
            );
            return Err(Error::Invalid(reason![work, need]));
        }
        check_memory(self.resident, work)
    }

    /// The same for work that adds `file_bytes` to `directory`. If that is on a tmpfs, they take memory too.
    pub fn check_with_files(&self, work: Reason, file_bytes: f64, directory: &Path) -> Result<()> {
        self.check(work.clone())?;
        if platform::disk(directory).is_some_and(|disk| disk.is_in_memory) {
            let files = format!(", with its files in {}, which is a tmpfs,", directory.display());
            check_memory(self.resident + file_bytes, reason![work, files])?;
        }
        Ok(())
    }
}

fn check_memory(needed: f64, work: Reason) -> Result<()> {
    let Some((room, bound)) = platform::memory() else { return Ok(()) };
    let size = bytes(needed);
    let free = bytes(room.free as f64);
    check(needed, room, reason![work, format!(" needs about {size} of memory, but only {free} is {bound}")])
}

/// Fails unless this much is free on the disk of `directory`.
pub(crate) fn check_disk(needed: f64, directory: &Path) -> Result<()> {
    let Some(FileSystem { room, .. }) = platform::disk(directory) else { return Ok(()) };
    let more = bytes(needed);
    let free = bytes(room.free as f64);
    let place = directory.display();
    let cause = format!("this job needs about {more} more disk space in {place}, but only {free} is free there");
    check(needed, room, cause.into())
}

/// The kind of error says whether the bytes could ever be free.
fn check(needed: f64, room: Room, cause: Reason) -> Result<()> {
    if needed <= room.free as f64 {
        Ok(())
    } else if needed <= room.total as f64 {
        Err(Error::Shortage(cause))
    } else {
        Err(Error::Invalid(cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's /dev/shm")]
    fn files_on_a_tmpfs_count_as_memory() {
        let check = |file_bytes, place| {
            MemoryNeed { resident: 1.0, reserved: 1.0 }.check_with_files("it".into(), file_bytes, Path::new(place))
        };
        let refusal = check(1e18, "/dev/shm/run").unwrap_err().to_string();
        assert!(
            refusal.starts_with("it, with its files in /dev/shm/run, which is a tmpfs, needs about 1.0 EB"),
            "{refusal}"
        );
        assert!(check(1.0, "/dev/shm/run").is_ok() && check(1e18, "/usr/run").is_ok());
    }

    #[test]
    fn a_shortage_lasts_only_if_the_machine_is_too_small() {
        let verdicts = [10.0, 20.0, 21.0].map(|needed| check(needed, Room { free: 10, total: 20 }, Reason::default()));
        assert!(matches!(verdicts, [Ok(()), Err(Error::Shortage(_)), Err(Error::Invalid(_))]));
    }
}
