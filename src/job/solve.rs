//! Solving a job: one coordinator, with a worker of its own, a gRPC server, or both.

use std::thread;
use std::time::{Duration, Instant};

use mexwave_checkpoint::write_file;
use mexwave_coordinator::{
    Archive, CatalogEntry, Coordinator, Driver, Ending, Handle, Journal, Notice, NoticeKind, Observer, Outcome,
    Settings,
};
use mexwave_games::{Job, Subtotals, Table};
use mexwave_proto::{State, Status, WorkerId};
use mexwave_text::{NoteLevel, duration, percent};

use super::keys;
use super::listener::Listener;
use crate::remedy::{file_of, reason, to_reproduce};
use crate::report::job::LOCAL_WORKER;
use crate::run::publish::publish;
use crate::run::{Context, Finished, Launch, refuse_if_held};
use crate::{Error, ErrorKind, Event, Options, Report, Result, RunDirectory};

impl RunDirectory {
    /// Solves a job, or what is left of it, and publishes its report in the directory.
    pub fn solve(&self, job: &Job, options: &Options) -> Result<Report> {
        job.validate().map_err(Error::invalid)?;
        let local_worker = options.worker_settings(WorkerId(0), LOCAL_WORKER.to_owned())?;
        if local_worker.threads == 0 && !options.serves {
            return Err(Error::invalid("with no threads and no workers, nobody would compute"));
        }
        refuse_if_held(self.path())?;
        self.refuse_if_too_large(job, local_worker.threads)?;
        let listener = if options.serves { Some(Listener::bind(options)?) } else { None };
        let clean_up = |_: &Error| {
            self.unpublish_if_withdrawn();
            Ok(())
        };
        let coordinate = |launch: &Launch| self.coordinate(launch, job, options, local_worker, listener);
        match self.launch(&job.into(), coordinate, clean_up) {
            Err(error) if error.kind() == ErrorKind::Overflow => Err(self.with_periodic_advice(error, job)?),
            ending => ending,
        }
    }

    /// Solves what is left of a job, launched as it was before.
    pub fn resume(&self, job: &Job) -> Result<Report> {
        self.solve(job, &self.options_of(job)?)
    }

    /// How a job was last launched here; for one that is new here, how the latest was.
    pub fn options_of(&self, job: &Job) -> Result<Options> {
        let entries = self.archive.jobs()?;
        let own = entries.iter().find(|entry| entry.job == *job);
        let entry = own.or(entries.last()).ok_or_else(|| self.has_no_job())?;
        Ok(serde_json::from_str(&entry.launch).unwrap_or_default())
    }

    fn coordinate(
        &self,
        launch: &Launch,
        job: &Job,
        options: &Options,
        local_worker: mexwave_worker::Settings,
        listener: Option<Listener>,
    ) -> Result<Finished<Report>> {
        let archive = Archive::in_locked_directory(self.path(), &launch.lock);
        self.store_long_sets(job)?;
        self.mark_latest_scan(None)?;
        // The journal names and mends any damage that these two reads meet.
        let was_begun = self.jobs().is_ok_and(|jobs| jobs.contains(job));
        let was_running = matches!(archive.status(job), Ok(Some(status)) if status.state == State::Running);
        if was_begun && was_running {
            let message =
                "the last coordinator of this job ended without saving: it was killed, or its machine went down";
            launch.tell(&Notice::new(NoticeKind::Killed, message));
        }
        let entry = CatalogEntry { job: job.clone(), launch: serde_json::to_string(options).map_err(Error::invalid)? };
        let (journal, restored) = Journal::open(&archive, entry)?;
        let settings = Settings {
            double_check: options.double_check,
            checkpoint_every: local_worker.checkpoint_every,
            ..Settings::default()
        };
        let driver = Driver::new(Coordinator::new(restored, settings), journal);
        let handle = driver.handle();
        say_what_was_kept(launch, &handle.status(), was_begun);
        let server = listener.map(|listener| listener.open(self, handle.clone())).transpose()?;
        if local_worker.threads > 0 {
            start_local_worker(local_worker, &handle)?;
        }

        let (ending, tables) = driver.run(&mut Relay { context: &self.context, launch });
        let finished = self.conclude(&archive, job, ending, &tables);
        if let Some(server) = server {
            if finished.is_ok()
                && let Some(time) = options.linger
            {
                self.linger(time);
            }
            server.finish();
        }
        finished
    }

    /// Writes each move set that is too long for a command line to the file by which commands name it.
    fn store_long_sets(&self, job: &Job) -> Result<()> {
        for (spec, _) in job.tables() {
            let Some(name) = file_of(&spec.moves) else { continue };
            let path = self.path().join(name);
            if !path.exists() {
                let lines = spec.moves.to_string().replace(',', "\n") + "\n";
                write_file(&path, lines.as_bytes(), 0o666)?;
            }
        }
        Ok(())
    }

    /// Waits while the server tells late workers that the job is done.
    fn linger(&self, time: Duration) {
        let message = format!("The report is stored. Late workers are told so for {}.", duration(time.as_secs_f64()));
        self.context.log(NoteLevel::Info, message);
        let started = Instant::now();
        while started.elapsed() < time && !self.context.is_cancelled() {
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn conclude(&self, archive: &Archive, job: &Job, ending: Ending, tables: &[Table]) -> Result<Finished<Report>> {
        match ending {
            Ending::Finished(outcome) => {
                // `verify` may have found a fault in a table meanwhile.
                if archive.is_refuted(job)? {
                    return Err(self.refuted(job));
                }
                let report = store_report(archive, job, &outcome, tables)?;
                let finished = Finished::new(report.run.seconds, report);
                publish(finished.report(), self.path())?;
                keys::mark_finished(self.path(), job)?;
                Ok(finished)
            }
            Ending::Stopped => {
                let saved = percent(self.archive.status(job)?.map_or(0.0, |status| status.progress));
                let cause = format!("stopped with {saved} of the work saved; ");
                Err(Error::Cancelled(reason![cause, self.resuming(job), " carries on"]))
            }
            Ending::Failed(error) => Err(Error::Run(Box::new(error))),
        }
    }
}

/// Makes and stores the report of a job that has just finished. It keeps what `verify` found of the report before, if the
/// results are still the same.
fn store_report(archive: &Archive, job: &Job, outcome: &Outcome, tables: &[Table]) -> Result<Report> {
    let mut report = Report::of_outcome(job, outcome, tables, to_reproduce(job))?;
    // The counts added up when they were merged.
    if outcome.inconsistency(job).is_some() {
        return Err(mexwave_games::Error::MemoryFault { part: Subtotals::PART }.into());
    }
    // An earlier report that is damaged is simply replaced.
    if let Ok(Some(earlier)) = archive.report::<Report>(job)
        && earlier.agrees_with(&report)
    {
        report.checking.inherit(earlier.checking);
    }
    archive.save_report(job, &report)?;
    Ok(report)
}

/// Passes what the coordinator shows to the listener and the history.
struct Relay<'a> {
    context: &'a Context,
    launch: &'a Launch<'a>,
}

impl Observer for Relay<'_> {
    fn notice(&mut self, notice: &Notice) {
        self.launch.tell(notice);
    }

    fn show(&mut self, status: &Status, tables: &[Table]) {
        self.context.tell(Event::Solving { status, tables });
    }

    fn wants_to_stop(&mut self) -> bool {
        self.context.is_cancelled()
    }
}

fn say_what_was_kept(launch: &Launch, status: &Status, was_begun: bool) {
    let mut kept = Vec::new();
    for phase in &status.phases {
        match (phase.frontier, phase.entries) {
            (Some(frontier @ 1..), Some(all)) => kept.push(format!("{}: {frontier} of {all} entries", phase.name)),
            (None, _) if phase.progress > 0.0 => kept.push(format!("{}: {}", phase.name, percent(phase.progress))),
            _ => {}
        }
    }
    let (kind, verb) = if was_begun { (NoticeKind::Resumed, "Resuming") } else { (NoticeKind::Started, "Starting") };
    let job = &status.job;
    if was_begun || !kept.is_empty() {
        let share = percent(status.computed);
        let parts = if kept.is_empty() { String::new() } else { format!(" ({})", kept.join("; ")) };
        launch.tell(&Notice::new(kind, format!("{verb} {job}: kept {share} of the work{parts}")));
    } else {
        launch.record(&Notice::new(kind, format!("{verb} {job}")));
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

    let driver = mexwave_worker::Driver::new(settings, None)?;
    let session = Session(driver.handle());
    driver.handle().connect(coordinator.connect_local(Box::new(move |message| {
        let Session(worker) = &session;
        worker.deliver(message);
    })));
    let thread = thread::Builder::new().name("worker".to_owned()).spawn(move || driver.run(&|_| {}));
    thread.map(drop).map_err(Error::system("start a thread"))
}
