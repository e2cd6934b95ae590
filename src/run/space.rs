//! Whether work fits in the memory and on the disk at hand. Jobs, scans and exports are all refused here.

use std::path::Path;

use mexwave_platform::{self as platform, Room};
use mexwave_text::bytes;
use serde::Serialize;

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
            disk_available_bytes: platform::disk(directory).map(|room| room.free),
            refusal: refusal.map(|error| error.to_string()),
        }
    }
}

/// Fails unless this much memory is free. `work` says what needs it, such as "job".
pub(crate) fn check_memory(work: &str, needed: f64) -> Result<()> {
    let Some((room, bound)) = platform::memory() else { return Ok(()) };
    let size = bytes(needed);
    let free = bytes(room.free as f64);
    check(needed, room, format!("this {work} needs about {size} of memory, but only {free} is {bound}"))
}

/// Fails unless this much is free on the disk of `directory`.
pub(crate) fn check_disk(work: &str, needed: f64, directory: &Path) -> Result<()> {
    let Some(room) = platform::disk(directory) else { return Ok(()) };
    let more = bytes(needed);
    let free = bytes(room.free as f64);
    let place = directory.display();
    let cause = format!("this {work} needs about {more} more disk space in {place}, but only {free} is free there");
    check(needed, room, cause)
}

/// The kind of error says whether the bytes could ever be free.
fn check(needed: f64, room: Room, cause: String) -> Result<()> {
    if needed <= room.free as f64 {
        Ok(())
    } else if needed <= room.total as f64 {
        Err(Error::Shortage(cause.into()))
    } else {
        Err(Error::Invalid(cause.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortage_lasts_only_if_the_machine_is_too_small() {
        let verdicts = [10.0, 20.0, 21.0].map(|needed| check(needed, Room { free: 10, total: 20 }, String::new()));
        assert!(matches!(verdicts, [Ok(()), Err(Error::Shortage(_)), Err(Error::Invalid(_))]));
    }
}
