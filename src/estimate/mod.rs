//! What a job will take, before it starts. Nothing here changes the disk.

pub mod machine;
mod memory;
mod pace;
pub mod time;

use std::path::Path;

use mexwave_coordinator::Archive;
use mexwave_games::{Axis, Cost, Job, Kernel, TableSpec};
use serde::Serialize;

use crate::render::units::bytes;
use crate::{Error, Options, Result, RunDirectory};
use memory::Memory;
use pace::Pace;
use time::TableWork;

/// The catalog, the outcome and the reports.
const BASE_DISK: f64 = 100e3;

/// One table of a job, and how much of it the directory already has.
struct Need {
    spec: TableSpec,
    len: u64,
    stored: u64,
}

fn needs(job: &Job, archive: &Archive) -> Vec<Need> {
    let need = |(spec, len): (TableSpec, u64)| {
        // A table that cannot be read counts as absent: the run will name the damage and compute it again.
        let stored = archive.table(&spec).ok().flatten().and_then(|table| table.positions().ok());
        Need { stored: stored.unwrap_or(0).min(len), spec, len }
    };
    job.tables().into_iter().map(need).collect()
}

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
    fn new(needs: &[Need], dir: &Path, threads: u32) -> Space {
        let tables: Vec<_> = needs.iter().map(|need| (need.spec.clone(), need.len)).collect();
        let memory = Memory::new(&tables, threads);
        let growth = |need: &Need| need.spec.about_stored_bytes(need.len) - need.spec.about_stored_bytes(need.stored);
        let disk = BASE_DISK + needs.iter().map(growth).sum::<f64>();
        let disk_at_hand = machine::disk(dir);
        let short_of_disk = disk_at_hand.filter(|&free| disk > free as f64).map(|free| {
            let (disk, free, dir) = (bytes(disk), bytes(free as f64), dir.display());
            format!("this job needs about {disk} more disk space in {dir}, but only {free} is free there")
        });
        Space {
            memory_bytes: memory.needed as u64,
            memory_available_bytes: memory.at_hand,
            disk_bytes: disk as u64,
            disk_available_bytes: disk_at_hand,
            refusal: overflow_refusal(&tables).or(memory.refusal).or(short_of_disk),
        }
    }
}

/// Why a job cannot finish on any machine, if a value is known to need more than 16 bits.
pub(crate) fn overflow_refusal(tables: &[(TableSpec, u64)]) -> Option<String> {
    tables.iter().find_map(|(spec, len)| {
        let position = spec.first_overflow().filter(|position| position < len)?;
        Some(format!(
            "the value at position {position} of the {spec} does not fit in 16 bits, so a job must end before it"
        ))
    })
}

/// The time that a whole job takes on one core, with nothing stored.
pub(crate) fn core_seconds(job: &Job, kernel: Kernel) -> Result<f64> {
    let empty = Archive::new(std::sync::Arc::new(mexwave_checkpoint::Memory::default()));
    Ok(Estimate::new(job, &empty, Path::new("."), kernel, 1, &Options::default())?.core_seconds)
}

/// Why a worker with this many threads cannot hold a job's tables here, if so.
#[cfg(feature = "cli")]
pub(crate) fn memory_refusal(job: &Job, threads: u32) -> Option<String> {
    Memory::new(&job.tables(), threads).refusal
}

impl RunDirectory {
    /// The time, memory and disk that the rest of a job takes. It writes nothing, and takes a fraction of a second.
    ///
    /// The time is for `cores` like this machine's; by default, for the threads of `options`.
    pub fn estimate(&self, job: &Job, options: &Options, cores: Option<u32>) -> Result<Estimate> {
        job.validate().map_err(Error::invalid)?;
        let cores = cores.or(options.threads).filter(|&cores| cores > 0).unwrap_or_else(machine::cores);
        let kernel = options.chosen_kernel()?.unwrap_or_else(Kernel::best);
        let mut estimate = Estimate::new(job, &self.archive, self.path(), kernel, cores, options)?;
        estimate.space.refusal = estimate.space.refusal.take().map(|reason| self.with_advice(reason, job));
        Ok(estimate)
    }

    fn with_advice(&self, refusal: String, job: &Job) -> String {
        self.periodic_advice(job).into_iter().fold(refusal, |refusal, advice| format!("{refusal}. {advice}"))
    }

    /// Fails, saying why, if the job's tables cannot fit in the memory or on the disk at hand.
    pub(crate) fn refuse_if_too_large(&self, job: &Job, threads: u32) -> Result<()> {
        Space::new(&needs(job, &self.archive), self.path(), threads)
            .refusal
            .map_or(Ok(()), |reason| Err(Error::Invalid(self.with_advice(reason, job))))
    }
}

/// What the rest of a job will take.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The options that name the job.
    pub job: String,
    /// The kernel that was timed.
    pub kernel: &'static str,
    /// The cores that `seconds` is for.
    pub cores: u32,
    /// The time that is left.
    pub seconds: f64,
    /// The time on one core.
    pub core_seconds: f64,
    /// The time on the best number of cores.
    pub least_seconds: f64,
    /// The share of the job's work that is already on disk.
    pub stored: f64,
    /// Whether the job would be accepted here.
    pub fits: bool,
    /// Its memory and disk space.
    #[serde(flatten)]
    pub space: Space,
}

impl Estimate {
    fn new(
        job: &Job,
        archive: &Archive,
        dir: &Path,
        kernel: Kernel,
        cores: u32,
        options: &Options,
    ) -> Result<Estimate> {
        let needs = needs(job, archive);
        let is_counted =
            |spec: &TableSpec| job.board.iter().any(|board| Axis::BOTH.iter().any(|&axis| board.table(axis) == *spec));
        let paces = needs.iter().map(|need| Pace::measure(kernel, &need.spec, need.len, is_counted(&need.spec)));
        let paces = paces.collect::<Result<Vec<_>, _>>()?;
        let tables: Vec<TableWork> = needs
            .iter()
            .zip(&paces)
            .map(|(need, &pace)| TableWork::new(&need.spec, need.stored..need.len, pace))
            .collect();
        let whole =
            |(need, pace): (&Need, &Pace)| Cost::of_table(&need.spec, need.len).work(0..need.len) * pace.resolving;
        let all_tables: f64 = needs.iter().zip(&paces).map(whole).sum();
        let sides = job.board.iter().flat_map(|board| Axis::BOTH.map(|axis| (axis, board.side(axis) + 1)));
        let counts = sides.map(|(axis, len)| {
            let index = job.table_index(axis);
            Cost::of_counting(&needs[index].spec.moves, len).work(0..len) * paces[index].counting
        });
        let all_counts: f64 = counts.sum();
        let all = all_tables + all_counts;

        // Counting comes last, so whatever progress the tables do not account for is counts.
        let outcome = archive.outcome(job).ok().flatten();
        let progress = archive.status(job).ok().flatten().map_or(0.0, |status| status.progress);
        let counts_left = if outcome.is_some() { 0.0 } else { all_counts.min(all * (1.0 - progress)) };
        let unchecked = options.double_check && !outcome.is_some_and(|outcome| outcome.double_checked);
        let parallel = counts_left + if unchecked { all } else { 0.0 };
        let left = tables.iter().map(|table| table.resolving).sum::<f64>() + counts_left;

        let space = Space::new(&needs, dir, options.threads.unwrap_or(machine::cores().min(cores)));
        let seconds = time::seconds(&tables, parallel, cores);
        Ok(Estimate {
            job: job.to_string(),
            kernel: kernel.name(),
            cores,
            seconds,
            core_seconds: time::seconds(&tables, parallel, 1),
            least_seconds: time::least_seconds(&tables, parallel).min(seconds),
            stored: (1.0 - left / all).clamp(0.0, 1.0),
            fits: space.refusal.is_none(),
            space,
        })
    }
}
