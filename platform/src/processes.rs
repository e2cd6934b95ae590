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

/// Whether a process has been sent SIGKILL, but may still hold its memory, locks and ports. `kill` returns at once,
/// while the process must first free its memory and finish any wait for a disk.
pub fn is_dying(id: &str) -> bool {
    let Some(status) = ProcessStatus::of(id) else { return false };
    // The first thread may be a zombie while the others still hold what they all shared.
    let is_zombie = status.field("State").is_some_and(|state| state.starts_with(['Z', 'X']));
    let has_ended = is_zombie && status.field("Threads") == Some("1");
    status.has_signal("ShdPnd", Signal::KILL) == Some(true) && !has_ended
}

/// Whether a hangup would end the process. Under `nohup` it would not, and where the system does not say it is left so.
pub fn heeds_hangup() -> bool {
    ProcessStatus::of("self").and_then(|status| status.has_signal("SigIgn", Signal::HUP)) == Some(false)
}

/// The text of `/proc/ID/status`.
struct ProcessStatus(String);

impl ProcessStatus {
    fn of(id: &str) -> Option<ProcessStatus> {
        fs::read_to_string(Path::new("/proc").join(id).join("status")).ok().map(ProcessStatus)
    }

    fn field(&self, name: &str) -> Option<&str> {
        self.0.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
    }

    /// Whether a field that is a set of signals has this one.
    fn has_signal(&self, name: &str, signal: Signal) -> Option<bool> {
        let mask = u64::from_str_radix(self.field(name)?, 16).ok()?;
        Some(mask >> (signal.as_raw() - 1) & 1 == 1)
    }
}
