//! What a job will take, before it starts. Nothing here changes the disk.

mod memory;
mod pace;
mod stopwatch;
mod strips;
pub mod time;

use mexwave_checkpoint::StoredTable;
use mexwave_games::{Axis, Board, Cost, Job, Kernel, TableSpec};
use mexwave_platform as platform;
use serde::Serialize;

use crate::run::overflow_refusal;
use crate::run::space::check_disk;
use crate::{Error, Options, Result, RunDirectory, Space};
use memory::Memory;
use pace::Pace;
use time::TableWork;

/// The catalog, the outcome and the reports.
const BASE_DISK: f64 = 100e3;
/// Real jobs have taken within this factor of their estimates. A sample shows neither their values nor their caches.
const USUAL_ERROR: f64 = 2.0;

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
    /// The least and the most that it is likely to be.
    pub seconds_range: [f64; 2],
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

/// One table of a job, and how much of it the directory already has.
struct Need {
    spec: TableSpec,
    len: u64,
    stored: u64,
}

/// The work in a job, in seconds of one thread of this machine.
struct Work {
    /// What is left of each table.
    tables: Vec<TableWork>,
    /// The whole of all tables, and of all counting.
    all_tables: f64,
    all_counts: f64,
}

impl Work {
    fn measure(job: &Job, needs: &[Need], kernel: Kernel) -> Result<Work> {
        let mut work = Work { tables: Vec::new(), all_tables: 0.0, all_counts: 0.0 };
        let mut paces = Vec::new();
        for Need { spec, len, stored } in needs {
            let pace = Pace::measure(kernel, spec, *len, longest_side_with(job, spec))?;
            work.tables.push(TableWork::new(spec, *stored..*len, pace));
            work.all_tables += Cost::of_table(spec, *len).work(0..*len) * pace.resolving;
            paces.push(pace);
        }
        if let Some(board) = &job.board {
            let real_paces = strips::real_counting(kernel, board)?;
            for axis in Axis::BOTH {
                let index = job.table_index(axis);
                let len = board.side(axis) + 1;
                let pace = real_paces.map_or(paces[index].counting, |real| real[axis as usize]);
                work.all_counts += Cost::of_counting(&needs[index].spec.moves, len).work(0..len) * pace;
            }
        }
        Ok(work)
    }
}

/// The longest side of a job's board that has this table, if any has.
fn longest_side_with<'a>(job: &'a Job, spec: &TableSpec) -> Option<(&'a Board, Axis)> {
    let board = job.board.as_ref()?;
    let axes = Axis::BOTH.into_iter().filter(|&axis| board.table(axis) == *spec);
    Some((board, axes.max_by_key(|&axis| board.side(axis))?))
}

/// The time that a whole job takes on one core, with nothing stored.
pub(super) fn core_seconds(job: &Job, kernel: Kernel) -> Result<f64> {
    let needs: Vec<_> = job.tables().into_iter().map(|(spec, len)| Need { spec, len, stored: 0 }).collect();
    let work = Work::measure(job, &needs, kernel)?;
    Ok(time::seconds(&work.tables, work.all_counts, 1))
}

/// Each table of a job, with how much of it `open` finds stored.
fn needs(job: &Job, open: impl Fn(&TableSpec) -> Result<Option<StoredTable>, mexwave_checkpoint::Error>) -> Vec<Need> {
    let need = |(spec, len): (TableSpec, u64)| {
        // A table that cannot be read counts as absent: the run will name the damage and compute it again.
        let stored = open(&spec).ok().flatten().and_then(|table| table.positions().ok());
        Need { stored: stored.unwrap_or(0).min(len), spec, len }
    };
    job.tables().into_iter().map(need).collect()
}

/// Fails unless a worker that keeps its replicas in `folder` has the memory for a job.
#[cfg(feature = "cli")]
pub(crate) fn check_room_for_worker(job: &Job, threads: u32, folder: &std::path::Path) -> Result<()> {
    let replicas = mexwave_checkpoint::Disk::new(folder);
    let needs = needs(job, |spec| StoredTable::open(&replicas, spec));
    Memory::new(&job.tables(), threads).check(disk_bytes(&needs), folder)
}

/// The disk space that the rest of a job takes.
fn disk_bytes(needs: &[Need]) -> f64 {
    let growth = |need: &Need| need.spec.about_stored_bytes(need.len) - need.spec.about_stored_bytes(need.stored);
    BASE_DISK + needs.iter().map(growth).sum::<f64>()
}

impl RunDirectory {
    /// The time, memory and disk that the rest of a job takes. It writes nothing, and takes a second or two at most.
    ///
    /// The time is for `cores` like this machine's; by default, for the threads of `options`.
    pub fn estimate(&self, job: &Job, options: &Options, cores: Option<u32>) -> Result<Estimate> {
        job.validate().map_err(Error::invalid)?;
        let cores = cores.or(options.threads).filter(|&cores| cores > 0).unwrap_or_else(platform::cores);
        let kernel = options.kernel()?;
        let needs = self.needs(job);
        let Work { tables, all_tables, all_counts } = match Work::measure(job, &needs, kernel) {
            Ok(work) => work,
            Err(error) => return Err(self.with_periodic_advice(error, job)?),
        };
        let all = all_tables + all_counts;

        // What cannot be read counts as not done, as it does for a run.
        let outcome = self.archive.outcome(job).ok().flatten();
        let progress = self.archive.status(job).ok().flatten().map_or(0.0, |status| status.progress);
        // Counting comes last, so whatever progress the tables do not account for is counts.
        let counts_left = if outcome.is_some() { 0.0 } else { all_counts.min(all * (1.0 - progress)) };
        let is_unchecked = options.double_check && !outcome.is_some_and(|outcome| outcome.double_checked);
        let parallel = counts_left + if is_unchecked { all } else { 0.0 };
        let left = tables.iter().map(|table| table.resolving).sum::<f64>() + counts_left;
        let seconds = time::seconds(&tables, parallel, cores);

        let threads = options.threads.unwrap_or(platform::cores().min(cores));
        let memory = Memory::new(&job.tables(), threads);
        let disk = disk_bytes(&needs);
        let refusal = self.refusal(job, &memory, disk)?;
        Ok(Estimate {
            job: job.to_string(),
            kernel: kernel.name(),
            cores,
            seconds,
            seconds_range: [seconds / USUAL_ERROR, seconds * USUAL_ERROR],
            core_seconds: time::seconds(&tables, parallel, 1),
            least_seconds: time::least_seconds(&tables, parallel).min(seconds),
            stored: (1.0 - left / all).clamp(0.0, 1.0),
            fits: refusal.is_none(),
            space: Space::new(memory.need.resident, disk, self.path(), refusal),
        })
    }

    /// Fails, saying why, if the job's tables cannot fit in the memory or on the disk at hand.
    pub(super) fn refuse_if_too_large(&self, job: &Job, threads: u32) -> Result<()> {
        let memory = Memory::new(&job.tables(), threads);
        self.refusal(job, &memory, disk_bytes(&self.needs(job)))?.map_or(Ok(()), Err)
    }

    fn needs(&self, job: &Job) -> Vec<Need> {
        needs(job, |spec| self.archive.table(spec))
    }

    /// The error that a job is refused with, if any. A cause that lasts is named before one that may pass.
    fn refusal(&self, job: &Job, memory: &Memory, disk: f64) -> Result<Option<Error>> {
        let causes = [
            overflow_refusal(&job.tables()),
            memory.check(disk, self.path()).err(),
            check_disk(disk, self.path()).err(),
        ];
        let may_pass = |error: &Error| matches!(error, Error::Shortage(_));
        let error = causes.into_iter().flatten().min_by_key(may_pass);
        error.map(|error| self.with_periodic_advice(error, job)).transpose()
    }
}
