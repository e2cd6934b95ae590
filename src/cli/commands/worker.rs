//! `mexwave worker`: computing for a coordinator until its job is done.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use mexwave_games::Job;
use mexwave_proto::{DEFAULT_PORT, Join};
use mexwave_worker::{Dialer, Driver, Ending, Handle, Home, JoinSource, Settings};
use parking_lot::Mutex;

use super::retry::RetryBackoff;
use crate::cli::args::{Common, WorkerArgs, timeout};
use crate::cli::signals::Trap;
use crate::cli::{log, output};
use crate::job::address::host_and_port;
use crate::job::estimate::check_room_for_worker;
use crate::{Error, Options};

const JOIN_VARIABLE: &str = "MEXWAVE_JOIN";
/// Names a worker whose directory and host name do not last, so that a ban does.
const IDENTITY_VARIABLE: &str = "MEXWAVE_IDENTITY";
const GIVE_UP_AFTER: Duration = Duration::from_secs(3600);

pub fn run(common: &Common, args: &WorkerArgs) -> Result<()> {
    let no_source = || Error::invalid(format!("give the join file with --join FILE, or its text in {JOIN_VARIABLE}"));
    let source = join_source(args.join.as_deref())?.ok_or_else(no_source)?;
    let address = args.connect.as_deref().map(|text| host_and_port("--connect", text, DEFAULT_PORT)).transpose()?;
    if let JoinSource::Variable(_) = source {
        source.read(None).map_err(Error::from)?;
    }
    let give_up_after = args.give_up_after.unwrap_or(if args.stay { Duration::MAX } else { GIVE_UP_AFTER });
    let dialer = Dialer { source, address, give_up_after, timeout: timeout()? };
    let trap = Trap::set()?;
    log::start()?;
    let stop = Arc::new(Mutex::new(Stop::default()));
    let asked = stop.clone();
    let caught = trap.on_signal(move || asked.lock().ask())?;
    let mut backoff = RetryBackoff::default();
    let (name, ending) = loop {
        match serve(common, args, &dialer, &stop, backoff.is_first_try())? {
            (name, Ending::Failed(error)) if args.stay && error.concerns_one_job() => {
                if let Some(ending) = backoff.wait(&error, &dialer, || stop.lock().is_asked) {
                    break (name, ending);
                }
            }
            ended => break ended,
        }
    };
    caught.end_work();
    match ending {
        Ending::Done if common.json => output::print_json(&serde_json::json!({ "state": "finished", "name": name })),
        Ending::Done => {
            log::info("The job is done.");
            Ok(())
        }
        Ending::Stopped => Err(caught.failure("stopped; the same command carries on from the checkpoint".to_owned())),
        Ending::Failed(error) => Err(Error::from(error).into()),
    }
}

/// A stop request, and the worker to forward it to.
#[derive(Default)]
struct Stop {
    is_asked: bool,
    worker: Option<Handle>,
}

impl Stop {
    fn ask(&mut self) {
        self.is_asked = true;
        if let Some(worker) = &self.worker {
            worker.stop();
        }
    }

    fn watch(&mut self, worker: Handle) {
        self.worker = Some(worker);
        if self.is_asked {
            self.ask();
        }
    }
}

/// Runs a worker until it ends, and returns its name with the ending.
fn serve(
    common: &Common,
    args: &WorkerArgs,
    dialer: &Dialer,
    stop: &Mutex<Stop>,
    is_first: bool,
) -> Result<(String, Ending)> {
    let Home { path, id, name, store, lock: _lock, .. } =
        Home::take(&common.worker_dir()).map_err(|error| Error::from(mexwave_worker::Error::Storage(error)))?;
    let id =
        std::env::var(IDENTITY_VARIABLE).ok().filter(|text| !text.is_empty()).map_or(id, |text| Home::id_of(&text));
    let mut settings = args.compute.over(Options::default()).worker_settings(id, args.name.clone().unwrap_or(name))?;
    let folder = path.clone();
    settings.check_room = Arc::new(move |job, threads| check_room(job, threads, &folder));
    settings.stays = args.stay;
    let Settings { name, threads, kernel, .. } = settings.clone();
    if is_first {
        log::info(format!("Worker {name}: --threads {threads}, --kernel {kernel}, checkpoints in {}", path.display()));
    }
    let driver = Driver::new(settings, Some(store)).map_err(Error::from)?;
    stop.lock().watch(driver.handle());
    Ok((name, dialer.clone().serve(driver, &log::note).map_err(Error::from)?))
}

/// Fails if this machine cannot hold a job's tables.
fn check_room(job: &Job, threads: u32, folder: &Path) -> Result<(), mexwave_worker::Error> {
    check_room_for_worker(job, threads, folder).map_err(|refusal| match refusal {
        Error::Shortage(cause) => mexwave_worker::Error::Shortage(cause.to_string()),
        lasting => mexwave_worker::Error::TooLarge(lasting.to_string()),
    })
}

/// The file given, or else the variable if it is set.
pub fn join_source(file: Option<&Path>) -> Result<Option<JoinSource>> {
    // Any other message would quote it.
    if file.is_some_and(|file| Join::parse(file.as_os_str().as_encoded_bytes()).is_ok()) {
        let advice = format!("--join takes a file's name; its text is a secret, and belongs in {JOIN_VARIABLE}");
        return Err(Error::invalid(advice).into());
    }
    let is_set = std::env::var_os(JOIN_VARIABLE).is_some_and(|text| !text.is_empty());
    Ok(file.map(|file| JoinSource::File(file.to_owned())).or(is_set.then_some(JoinSource::Variable(JOIN_VARIABLE))))
}
