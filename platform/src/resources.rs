//! The cores and the memory at hand. Where the system does not say, one core and no other bound is assumed.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use rustix::time::{ClockId, clock_gettime};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The cores that this process may use, which follows its affinity and its container's CPU limit.
pub fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
}

/// The processor time that the calling thread has used. Unlike the clock's, it does not grow while others have the core.
pub fn thread_time() -> Duration {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// How much of a resource this process may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Room {
    /// The bytes that are free now.
    pub free: u64,
    /// The bytes that would be free if nothing else used any.
    pub total: u64,
}

/// The memory that this process may use, and what bounds the part that is free.
pub fn memory() -> Option<(Room, &'static str)> {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    let machine = Some(Room { free: system.available_memory(), total: system.total_memory() });
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let bounds = [
        (machine.filter(|room| room.free > 0), "available on this machine"),
        (room_in_cgroups(Path::new("/sys/fs/cgroup"), &groups), "left under this process's cgroup limit"),
    ];
    let total = bounds.iter().filter_map(|(room, _)| Some(room.as_ref()?.total)).min()?;
    bounds.into_iter().filter_map(|(room, reason)| Some((Room { total, ..room? }, reason))).min()
}

/// How much more address space this process may reserve, if that is limited.
pub fn address_space() -> Option<u64> {
    let limit = getrlimit(Resource::As).current?;
    let used = field(&fs::read_to_string("/proc/self/status").unwrap_or_default(), "VmSize:").unwrap_or(0);
    Some(limit.saturating_sub(used << 10))
}

/// The least room under any limit of the groups in `membership`, or of those above them. Cached files count as room,
/// but those on a tmpfs do not.
fn room_in_cgroups(root: &Path, membership: &str) -> Option<Room> {
    let rooms = membership.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, limit, used) = match controllers {
            "" => (root.to_owned(), "memory.max", ["anon", "shmem"]),
            "memory" => (root.join("memory"), "memory.limit_in_bytes", ["total_rss", "total_shmem"]),
            _ => return None,
        };
        let room = |group: &Path| {
            let read = |name| fs::read_to_string(mount.join(group).join(name)).ok();
            let stat = read("memory.stat").unwrap_or_default();
            let used: u64 = used.iter().filter_map(|name| field(&stat, name)).sum();
            let total: u64 = read(limit)?.trim().parse().ok()?;
            Some(Room { free: total.saturating_sub(used), total })
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(room).min()
    });
    rooms.min()
}

/// The number after the word `name`, which begins a line.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        (words.next()? == name).then(|| words.next()?.parse().ok())?
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_above_the_process_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        write("slurm/job/memory.max", "max\n");
        assert_eq!(room_in_cgroups(root.path(), "0::/slurm/job\n"), None);
        write("slurm/memory.max", "9000\n");
        write("slurm/memory.stat", "anon_thp 7\nanon 700\nfile 5000\nshmem 300\n");
        assert_eq!(room_in_cgroups(root.path(), "0::/slurm/job\n"), Some(Room { free: 8000, total: 9000 }));
        write("memory/memory.limit_in_bytes", "500\n");
        assert_eq!(
            room_in_cgroups(root.path(), "5:cpu:/a\n4:memory:/docker/a\n0::/slurm/job\n"),
            Some(Room { free: 500, total: 500 })
        );
    }
}
