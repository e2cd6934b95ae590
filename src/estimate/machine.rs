//! The cores, memory and disk space at hand. Where the system does not say, one core and no other bound is assumed.

use std::fs;
use std::path::Path;

use rustix::process::{Resource, getrlimit};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The cores that this process may use, which follows its affinity and its container's CPU limit.
pub fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
}

/// How many more bytes of memory this process may use, and what sets that bound.
pub fn memory() -> Option<(u64, &'static str)> {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    let free = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let bounds = [
        (free, "available on this machine"),
        (room_in_cgroups(Path::new("/sys/fs/cgroup"), &groups), "left under this process's cgroup limit"),
    ];
    bounds.into_iter().filter_map(|(bytes, reason)| Some((bytes?, reason))).min()
}

/// How much more address space this process may reserve, if that is limited.
pub fn address_space() -> Option<u64> {
    let limit = getrlimit(Resource::As).current?;
    let used = field(&fs::read_to_string("/proc/self/status").unwrap_or_default(), "VmSize:").unwrap_or(0);
    Some(limit.saturating_sub(used << 10))
}

/// The free bytes of the file system that `dir` is on, or will be on once it is made.
pub fn disk(dir: &Path) -> Option<u64> {
    let dir = std::path::absolute(dir).ok()?;
    let found = dir.ancestors().find_map(|place| rustix::fs::statvfs(place).ok())?;
    // Some network and user-space file systems report no size at all.
    (found.f_blocks > 0).then(|| found.f_bavail.saturating_mul(found.f_frsize))
}

/// The least room under any limit of the groups in `membership`, or of those above them. Cached files count as room.
fn room_in_cgroups(root: &Path, membership: &str) -> Option<u64> {
    let rooms = membership.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, limit, used) = match controllers {
            "" => (root.to_owned(), "memory.max", "anon"),
            "memory" => (root.join("memory"), "memory.limit_in_bytes", "total_rss"),
            _ => return None,
        };
        let room = |group: &Path| {
            let read = |name| fs::read_to_string(mount.join(group).join(name)).ok();
            let used = read("memory.stat").and_then(|stat| field(&stat, used)).unwrap_or(0);
            Some(read(limit)?.trim().parse::<u64>().ok()?.saturating_sub(used))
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
        write("slurm/memory.stat", "anon_thp 7\nanon 1000\nfile 5000\n");
        assert_eq!(room_in_cgroups(root.path(), "0::/slurm/job\n"), Some(8000));
        write("memory/memory.limit_in_bytes", "500\n");
        assert_eq!(room_in_cgroups(root.path(), "5:cpu:/a\n4:memory:/docker/a\n0::/slurm/job\n"), Some(500));
    }
}
