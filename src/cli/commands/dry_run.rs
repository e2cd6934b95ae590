//! What `--dry-run` prints.

use anyhow::Result;

use crate::cli::args::Common;
use crate::cli::output;
use crate::job::estimate::time;
use crate::{Estimate, ScanEstimate, Space};
use mexwave_text::{bytes, duration, heap_rate};

fn of(free: Option<u64>) -> String {
    free.map_or(String::new(), |free| format!(", of {} at hand", bytes(free as f64)))
}

fn cores(count: u32) -> String {
    if count == 1 { "1 core".to_owned() } else { format!("{count} cores") }
}

pub fn print_for_scan(common: &Common, estimate: &ScanEstimate) -> Result<()> {
    if common.json {
        return output::print_json(estimate);
    }
    let Space { memory_bytes, memory_available_bytes, disk_bytes, disk_available_bytes, refusal } = &estimate.space;
    let time = match estimate.seconds {
        Some(seconds) => format!("about {}", duration(seconds)),
        None => "until a period is proved, or it is stopped".to_owned(),
    };
    let rate = heap_rate(estimate.heaps_per_second);
    let mut lines = vec![
        format!("Estimate for {} (nothing was written)", estimate.job),
        format!("  time:    {time}"),
        format!("           {rate} on {}, {} kernel, in a short trial", cores(estimate.cores), estimate.kernel),
        format!("  memory:  at most {}{}", bytes(*memory_bytes as f64), of(*memory_available_bytes)),
        format!("  disk:    about {} more{}", bytes(*disk_bytes as f64), of(*disk_available_bytes)),
    ];
    if estimate.stored_heaps > 0 {
        lines.push(format!("  stored:  {} heaps", estimate.stored_heaps));
    }
    lines.extend(refusal.as_ref().map(|reason| format!("It would be refused here: {reason}.")));
    output::print_lines(lines)
}

pub fn print_for_job(common: &Common, estimate: &Estimate) -> Result<()> {
    if common.json {
        return output::print_json(estimate);
    }
    let Space { memory_bytes, memory_available_bytes, disk_bytes, disk_available_bytes, refusal } = &estimate.space;
    let cores = cores(estimate.cores);
    let mut lines = vec![
        format!("Estimate for {} (nothing was run or written)", estimate.job),
        format!(
            "  time:    about {} on {cores} like this machine's, {} kernel",
            duration(estimate.seconds),
            estimate.kernel
        ),
        format!(
            "           likely between {} and {}",
            duration(estimate.seconds_range[0]),
            duration(estimate.seconds_range[1])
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
        let cores = time::CORES_PER_MACHINE;
        let gigabits = time::GIGABITS_PER_SECOND;
        lines.push(format!("  assumed: machines of {cores} cores on a local network, fed at {gigabits} Gbit/s in all"));
    }
    if estimate.stored > 0.0005 {
        lines.push(format!("  stored:  {:.1}% of the work is already on disk", 100.0 * estimate.stored));
    }
    lines.extend(refusal.as_ref().map(|reason| format!("It would be refused here: {reason}.")));
    output::print_lines(lines)
}
