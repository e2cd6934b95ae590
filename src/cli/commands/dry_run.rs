//! What `--dry-run` prints.

use crate::estimate::time;
use crate::render::units::{bytes, duration, printable};
use crate::{Estimate, Space};

pub fn text(estimate: &Estimate) -> String {
    let of = |free: Option<u64>| free.map_or(String::new(), |free| format!(", of {} at hand", bytes(free as f64)));
    let Space { memory_bytes, memory_available_bytes, disk_bytes, disk_available_bytes, refusal } = &estimate.space;
    let cores = if estimate.cores == 1 { "1 core".to_owned() } else { format!("{} cores", estimate.cores) };
    let mut lines = vec![
        format!("Estimate for {} (nothing was run or written)", estimate.job),
        format!(
            "  time:    about {} on {cores} like this machine's, {} kernel",
            duration(estimate.seconds),
            estimate.kernel
        ),
        format!(
            "           {} on one core; at least {} on any number",
            duration(estimate.core_seconds),
            duration(estimate.least_seconds)
        ),
        format!("  memory:  about {} in each process{}", bytes(*memory_bytes as f64), of(*memory_available_bytes)),
        format!("  disk:    about {} more{}", bytes(*disk_bytes as f64), of(*disk_available_bytes)),
    ];
    if estimate.cores > time::CORES_PER_MACHINE {
        let (cores, gigabits) = (time::CORES_PER_MACHINE, time::GIGABITS_PER_SECOND);
        lines.push(format!("  assumed: machines of {cores} cores on a local network, fed at {gigabits} Gbit/s in all"));
    }
    if estimate.stored > 0.0005 {
        lines.push(format!("  stored:  {:.1}% of the work is already on disk", 100.0 * estimate.stored));
    }
    lines.extend(refusal.as_ref().map(|reason| format!("It would be refused here: {reason}.")));
    lines.iter().map(|line| printable(line) + "\n").collect()
}
