//! A coordinator and worker processes on loopback.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mexwave_proto::{Join, Status};
use rustix::process::Signal;
use serde_json::Value;

use crate::meter::Meter;
use crate::process::{Process, Usage};

/// The coordinator renews its status five times a second, so a standstill is known to within 0.2 s.
const ASK_EVERY: Duration = Duration::from_millis(40);

/// Makes the command `mexwave ARGUMENTS --dir DIRECTORY`.
pub type Mexwave<'a> = &'a dyn Fn(&[&str], &Path) -> Command;

pub struct Cluster<'a> {
    mexwave: Mexwave<'a>,
    run: PathBuf,
    coordinator: Process,
    /// Each is named by its place here.
    workers: Vec<Process>,
}

impl<'a> Cluster<'a> {
    /// With `meters`, each worker is connected through a new one.
    pub fn start(
        mexwave: Mexwave<'a>,
        job: &[String],
        directory: &Path,
        workers: u32,
        mut meters: Option<&mut Vec<Meter>>,
    ) -> Result<Cluster<'a>> {
        let run = directory.join("run");
        let mut command = mexwave(&["coordinator", "--listen", "127.0.0.1:0"], &run);
        let mut coordinator = Process::start(command.args(job), directory, "coordinator")?;
        while !run.join("join").exists() {
            ensure!(coordinator.poll()?.is_none(), "the coordinator wrote no join file");
            coordinator.pause();
        }
        // Or the first of a crowd could finish the job before the last had started.
        coordinator.signal(Signal::STOP)?;
        let workers = (0..workers).map(|index| {
            let name = index.to_string();
            let mut command = mexwave(&["worker", "--threads", "1", "--name", &name], &directory.join(&name));
            if let Some(meters) = &mut meters {
                let meter = Meter::start(Join::parse(&fs::read(run.join("join"))?)?.address)?;
                command.arg("--connect").arg(meter.address.to_string());
                meters.push(meter);
            }
            Process::start(command.arg("--join").arg(run.join("join")), directory, &name)
        });
        let workers = workers.collect::<Result<_>>()?;
        coordinator.signal(Signal::CONT)?;
        Ok(Cluster { mexwave, run, coordinator, workers })
    }

    /// What the coordinator took, from its start to its end. Every worker must have joined.
    pub fn finish(&mut self) -> Result<Usage> {
        let usage = loop {
            if let Some(usage) = self.coordinator.poll()? {
                break usage;
            }
            self.workers.iter_mut().try_for_each(|worker| worker.poll().map(drop))?;
            self.coordinator.pause();
        };
        let report: Value = serde_json::from_slice(&fs::read(self.run.join("report.json"))?)?;
        let joined = report["run"]["workers"].as_array().map_or(0, Vec::len);
        ensure!(joined == self.workers.len(), "only {joined} of {} workers joined", self.workers.len());
        Ok(usage)
    }

    /// Stops the worker that has lately delivered most, which holds the frontier or is next in line for it. The time
    /// returned is the longest for which the table then stands still.
    pub fn freeze_one(&mut self) -> Result<Usage> {
        let mut shards = vec![0; self.workers.len()];
        let mut frontier = 0;
        let victim = loop {
            let Some(status) = self.status()? else { anyhow::bail!("the job ended before a worker could be stopped") };
            let mut gains = Vec::new();
            for worker in status.workers.iter().filter(|worker| worker.connected) {
                let index: usize = worker.name.parse()?;
                gains.push((worker.table_shards - std::mem::replace(&mut shards[index], worker.table_shards), index));
            }
            let under_way = status.phases[0].progress > 0.1 && gains.len() == self.workers.len();
            if under_way && let Some((1.., index)) = gains.into_iter().max() {
                ensure!(status.phases[0].progress < 0.8, "the table was nearly done before a worker could be stopped");
                break index;
            }
        };
        self.workers[victim].signal(Signal::STOP)?;
        let mut moved = Instant::now();
        let mut longest = Duration::ZERO;
        loop {
            let table = self.status()?.map(|mut status| status.phases.swap_remove(0));
            longest = longest.max(moved.elapsed());
            match table.filter(|table| table.frontier < table.entries).and_then(|table| table.frontier) {
                Some(reached) if reached > frontier => (frontier, moved) = (reached, Instant::now()),
                Some(_) => {}
                None => return Ok(Usage { seconds: longest.as_secs_f64(), ..self.finish()? }),
            }
        }
    }

    /// The live status, until the coordinator ends.
    fn status(&mut self) -> Result<Option<Status>> {
        while self.coordinator.poll()?.is_none() {
            thread::sleep(ASK_EVERY);
            let mut command = (self.mexwave)(&["status", "--json"], &self.run);
            let output = command.arg("--join").arg(self.run.join("join")).output()?;
            if output.status.success() {
                return Ok(Some(serde_json::from_slice(&output.stdout)?));
            }
        }
        Ok(None)
    }
}
