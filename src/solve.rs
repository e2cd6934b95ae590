//! Solving a job: one coordinator, with a worker of its own, a gRPC server, or both.

use std::thread;
use std::time::{Duration, Instant};

use mexwave_checkpoint::{DirectoryLock, write_file};
use mexwave_coordinator::{
    Archive, CatalogEntry, Coordinator, Driver, Ending, Handle, Journal, Notice, Observer, Server, Settings,
};
use mexwave_games::{Job, Table, TableSpec};
use mexwave_proto::{Level, State, Status, WorkerId};

use crate::history::Recorder;
use crate::listener::Listener;
use crate::publish::Publication;
use crate::render::units::{duration, percent};
use crate::seal::Seal;
use crate::{Error, Event, Options, Report, Result, RunDirectory, command_line, keys};

impl RunDirectory {
    /// Solves a job, or what is left of it, and publishes its report in the directory.
    pub fn solve(&self, job: &Job, options: &Options) -> Result<Report> {
        job.validate().map_err(Error::invalid)?;
        let local_worker = options.worker_settings(WorkerId(0), "local".to_owned())?;
        if local_worker.threads == 0 && !options.serves {
            return Err(Error::invalid("with no threads and no workers, nobody would compute"));
        }
        self.refuse_if_held()?;
        self.refuse_if_too_large(job, local_worker.threads)?;
        let listener = options.serves.then(|| Listener::bind(options)).transpose()?;

        let lock = self.lock()?;
        let report = thread::scope(|scope| {
            let recorder = Recorder::start(scope, self, job)?;
            let report = self.coordinate(job, options, (local_worker, listener), &lock, &recorder);
            // A directory that is no longer this run's is not written to.
            if lock.confirm().is_ok() {
                recorder.record(&match &report {
                    Ok((report, _)) => {
                        Notice::new("finished", format!("finished after {}", duration(report.run.seconds)))
                    }
                    Err(Error::Cancelled(message)) => Notice::new("stopped", message.clone()),
                    Err(error) => Notice::warning("failed", error.to_string()),
                });
            }
            report
        });
        if report.is_err() && lock.confirm().is_ok() {
            self.unpublish_if_withdrawn();
        }
        // A coordinator that lingers has held the report for long.
        let (report, seal) = report?;
        seal.inspect(&report)?;
        Ok(report)
    }

    fn coordinate(
        &self,
        job: &Job,
        options: &Options,
        (local_worker, listener): (mexwave_worker::Settings, Option<Listener>),
        lock: &DirectoryLock,
        recorder: &Recorder,
    ) -> Result<(Report, Seal)> {
        let archive = Archive::in_locked_directory(self.path(), lock);
        self.store_long_sets(job)?;
        self.mark_latest_scan(None)?;
        let was_begun = self.jobs().is_ok_and(|jobs| jobs.contains(job));
        if was_begun
            && archive.status(job).is_ok_and(|status| status.is_some_and(|status| status.state == State::Running))
        {
            let message =
                "the last coordinator of this job ended without saving: it was killed, or its machine went down";
            recorder.tell(&Notice::warning("killed", message.to_owned()));
        }
        let launch = serde_json::to_string(options).map_err(Error::invalid)?;
        let (journal, restored) = Journal::open(&archive, CatalogEntry { job: job.clone(), launch })?;
        let mut settings = Settings::default();
        (settings.double_check, settings.checkpoint_every) = (options.double_check, local_worker.checkpoint_every);
        let driver = Driver::new(Coordinator::new(restored, settings), journal);
        let handle = driver.handle();
        say_what_was_kept(recorder, &handle.status(), was_begun);
        let server = listener.map(|listener| listener.open(self, handle.clone())).transpose()?;
        if local_worker.threads > 0 {
            start_local_worker(local_worker, &handle)?;
        }

        let (ending, tables) = driver.run(&mut Relay(self, recorder));
        let report = self.conclude(&archive, job, ending, &tables);
        if let Some(time) = options.linger.filter(|_| report.is_ok() && server.is_some()) {
            self.linger(time);
        }
        server.into_iter().for_each(Server::finish);
        report
    }

    /// Writes each move set that is too long for a command line to the file by which commands name it.
    fn store_long_sets(&self, job: &Job) -> Result<()> {
        for (TableSpec { moves, .. }, _) in job.tables() {
            let path = command_line::file_of(&moves).map(|name| self.path().join(name));
            if let Some(path) = path.filter(|path| !path.exists()) {
                write_file(&path, (moves.to_string().replace(',', "\n") + "\n").as_bytes(), 0o666)?;
            }
        }
        Ok(())
    }

    /// Waits while the server tells late workers that the job is done.
    fn linger(&self, time: Duration) {
        self.log(
            Level::Info,
            format!("The report is stored. Late workers are told so for {}.", duration(time.as_secs_f64())),
        );
        let started = Instant::now();
        while started.elapsed() < time && !self.is_cancelled() {
            thread::sleep(Duration::from_millis(50));
        }
    }

    /// Solves what is left of a job, launched as it was before.
    pub fn resume(&self, job: &Job) -> Result<Report> {
        self.solve(job, &self.options_of(job)?)
    }

    /// How a job was last launched here; for one that is new here, how the latest was.
    pub fn options_of(&self, job: &Job) -> Result<Options> {
        let entries = self.archive.jobs()?;
        let entry = entries.iter().find(|entry| entry.job == *job).or(entries.last());
        Ok(serde_json::from_str(&entry.ok_or_else(|| self.has_no_job())?.launch).unwrap_or_default())
    }

    /// Fails if another process has the directory. A second coordinator asks this before it takes a port, or it would
    /// complain of the port and not of the first.
    pub(crate) fn refuse_if_held(&self) -> Result<()> {
        DirectoryLock::holder(self.path()).map_or(Ok(()), |_| self.lock().map(drop))
    }

    fn conclude(&self, archive: &Archive, job: &Job, ending: Ending, tables: &[Table]) -> Result<(Report, Seal)> {
        match ending {
            Ending::Finished(outcome) => {
                // `verify` may have found a fault in a table meanwhile.
                if archive.is_refuted(job)? {
                    return Err(Error::Refuted(format!("{job}: {}", self.refutation_of(job))));
                }
                let report = archive.finish(job, &outcome, tables, command_line::to_reproduce(job))?;
                let seal = Seal::of(&report);
                Publication::of_job(&report).write(self.path())?;
                keys::mark_finished(self.path(), job)?;
                Ok((report, seal))
            }
            Ending::Stopped => {
                let saved = percent(self.archive.status(job)?.map_or(0.0, |status| status.progress));
                let resume = self.commands.of("resume", job);
                Err(Error::Cancelled(format!("stopped with {saved} of the work saved; `{resume}` carries on")))
            }
            Ending::Failed(error) => Err(Error::Run(Box::new(error))),
        }
    }
}

/// Passes what the coordinator shows to the directory's listener and its history.
struct Relay<'a>(&'a RunDirectory, &'a Recorder<'a>);

impl Observer for Relay<'_> {
    fn note(&mut self, text: &str) {
        self.0.log(Level::Info, text);
    }

    fn notice(&mut self, notice: &Notice) {
        self.1.tell(notice);
    }

    fn show(&mut self, status: &Status, tables: &[Table]) {
        self.0.tell(Event::Solving { status, tables });
    }

    fn wants_to_stop(&mut self) -> bool {
        self.0.is_cancelled()
    }
}

fn say_what_was_kept(recorder: &Recorder, status: &Status, was_begun: bool) {
    let tables = status.phases.iter().filter_map(|phase| Some((&phase.name, phase.frontier?, phase.entries?)));
    let kept = tables.filter(|table| table.1 > 0).map(|(name, kept, all)| format!("{name}: {kept} of {all} entries"));
    let counting = status.phases.iter().filter(|phase| phase.frontier.is_none() && phase.progress > 0.0);
    let kept: Vec<String> =
        kept.chain(counting.map(|phase| format!("{}: {}", phase.name, percent(phase.progress)))).collect();
    let (event, verb) = if was_begun { ("resumed", "Resuming") } else { ("started", "Starting") };
    if was_begun || !kept.is_empty() {
        let (job, share) = (&status.job, percent(status.computed));
        let parts = if kept.is_empty() { String::new() } else { format!(" ({})", kept.join("; ")) };
        recorder.tell(&Notice::new(event, format!("{verb} {job}: kept {share} of the work{parts}")));
    } else {
        recorder.record(&Notice::new(event, format!("{verb} {}", status.job)));
    }
}

/// The same worker as `mexwave worker`, joined by queues. It has no files, and ends with the run.
fn start_local_worker(settings: mexwave_worker::Settings, coordinator: &Handle) -> Result<()> {
    /// Stops the worker when the coordinator drops its session.
    struct Session(mexwave_worker::Handle);

    impl Drop for Session {
        fn drop(&mut self) {
            self.0.stop();
        }
    }

    let driver = mexwave_worker::Driver::new(settings, None).map_err(|error| Error::Worker(Box::new(error)))?;
    let session = Session(driver.handle());
    driver.handle().connect(coordinator.connect_local(Box::new(move |message| {
        let Session(worker) = &session;
        worker.deliver(message);
    })));
    let thread = thread::Builder::new().name("worker".to_owned()).spawn(move || driver.run_logging(&|_| {}));
    thread.map(drop).map_err(Error::system("start a thread"))
}
