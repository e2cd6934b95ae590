//! What Linux tells of processes in `/proc`. Elsewhere the answers are `None` and `false`.

use std::fs;
use std::path::Path;

use rustix::process::Signal;

/// A name for the processes that this one can see, which differs between hosts, boots and containers.
pub fn process_table() -> Option<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(format!("{} {}", boot.trim(), fs::read_link("/proc/self/ns/pid").ok()?.display()))
}

/// The id and start time of a process that has not ended. `self` is this one.
pub fn living_process(id: &str) -> Option<String> {
    let stat = fs::read_to_string(Path::new("/proc").join(id).join("stat")).ok()?;
    // Field 3 is the state and field 22 the start time. The name before them may hold anything.
    let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let is_alive = !matches!(*fields.first()?, "Z" | "X");
    let (id, _) = stat.split_once(' ')?;
    let start_time = fields.get(19)?;
    is_alive.then(|| format!("{id} {start_time}"))
}

/// Whether a hangup would end the process. Under `nohup` it would not, and where the system does not say it is left so.
pub fn heeds_hangup() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask >> (Signal::HUP.as_raw() - 1) & 1 == 0)
}
