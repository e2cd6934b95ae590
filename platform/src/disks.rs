//! The space of a file system, and whether that is memory.

use std::os::fd::AsFd;
use std::path::Path;

use rustix::fs::StatFs;

use crate::Room;

/// The file system that some files are on.
#[derive(Clone, Copy, Debug)]
pub struct FileSystem {
    /// Its space.
    pub room: Room,
    /// Whether it is a tmpfs, whose files take memory for as long as they exist.
    pub is_in_memory: bool,
}

/// The file system that `path` is on, or will be on once it is made.
pub fn disk(path: &Path) -> Option<FileSystem> {
    let path = std::path::absolute(path).ok()?;
    FileSystem::new(&path.ancestors().find_map(|place| rustix::fs::statfs(place).ok())?)
}

/// The file system of an open file.
pub fn disk_of_file(file: impl AsFd) -> Option<FileSystem> {
    FileSystem::new(&rustix::fs::fstatfs(file).ok()?)
}

impl FileSystem {
    /// It takes `statfs`, since on macOS the counts of `statvfs` have only 32 bits.
    fn new(found: &StatFs) -> Option<FileSystem> {
        let block_len = block_len(found);
        let room =
            Room { free: found.f_bavail.saturating_mul(block_len), total: found.f_blocks.saturating_mul(block_len) };
        // Some network and user-space file systems report no size at all.
        (room.total > 0).then_some(FileSystem { room, is_in_memory: is_tmpfs(found) })
    }
}

#[cfg(target_os = "linux")]
fn block_len(found: &StatFs) -> u64 {
    found.f_frsize as u64
}

#[cfg(not(target_os = "linux"))]
fn block_len(found: &StatFs) -> u64 {
    found.f_bsize.into()
}

fn is_tmpfs(found: &StatFs) -> bool {
    cfg!(target_os = "linux") && found.f_type == 0x0102_1994
}
