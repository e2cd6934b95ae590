//! `mexwave worker`: computing for a coordinator until its job is done.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use mexwave_proto::{DEFAULT_PORT, Join};
use mexwave_worker::{Dialer, Driver, Ending, Error, Home, JoinSource, Settings};

use crate::Options;
use crate::address::host_and_port;
use crate::cli::args::{Common, WorkerArgs};
use crate::cli::failure::Failure;
use crate::cli::signals::Trap;
use crate::cli::{log, output};
use crate::estimate::memory_refusal;

const JOIN_VARIABLE: &str = "MEXWAVE_JOIN";
/// Names a worker whose directory and host name do not last, so that a ban does.
const IDENTITY_VARIABLE: &str = "MEXWAVE_IDENTITY";
const GIVE_UP_AFTER: Duration = Duration::from_secs(3600);

pub fn run(common: &Common, args: &WorkerArgs) -> Result<()> {
    let no_source = || Failure::Usage(format!("give the join file with --join FILE, or its text in {JOIN_VARIABLE}"));
    let source = join_source(args.join.as_deref())?.ok_or_else(no_source)?;
    let address = args.connect.as_deref().map(|text| host_and_port("--connect", text, DEFAULT_PORT)).transpose()?;
    if let JoinSource::Variable(_) = source {
        source.read(None).map_err(failure)?;
    }
    let trap = Trap::set()?;
    log::start()?;
    let Home { path, id, name, shelf, lock: _lock, .. } = Home::take(&common.worker_dir())?;
    let id =
        std::env::var(IDENTITY_VARIABLE).ok().filter(|text| !text.is_empty()).map_or(id, |text| Home::id_of(&text));
    let mut settings = args.compute.over(Options::default()).worker_settings(id, args.name.clone().unwrap_or(name))?;
    settings.refusal = Some(memory_refusal);
    settings.stays = args.stay;
    let Settings { name, threads, kernel, .. } = settings.clone();
    log::note(&format!("Worker {name}: --threads {threads}, --kernel {kernel}, checkpoints in {}", path.display()));

    let driver = Driver::new(settings, Some(shelf))?;
    let handle = driver.handle();
    let caught = trap.on_signal(move || handle.stop())?;
    let dialer = Dialer {
        source,
        address,
        give_up_after: args.give_up_after.unwrap_or(if args.stay { Duration::MAX } else { GIVE_UP_AFTER }),
    };
    let ending = dialer.serve(driver, &log::note);
    caught.end_work();
    match ending? {
        Ending::Done if common.json => output::print_json(&serde_json::json!({ "state": "finished", "name": name })),
        Ending::Done => {
            log::note("The job is done.");
            Ok(())
        }
        Ending::Stopped => Err(caught.failure("stopped; the same command carries on from the checkpoint".to_owned())),
        Ending::Failed(error) => Err(failure(error)),
    }
}

/// The file given, or else the variable if it is set.
pub fn join_source(file: Option<&Path>) -> Result<Option<JoinSource>> {
    // Any other message would quote it.
    if file.is_some_and(|file| Join::parse(file.as_os_str().as_encoded_bytes()).is_ok()) {
        let advice = format!("--join takes a file's name; its text is a secret, and belongs in {JOIN_VARIABLE}");
        return Err(Failure::Usage(advice).into());
    }
    let is_set = std::env::var_os(JOIN_VARIABLE).is_some_and(|text| !text.is_empty());
    Ok(file.map(|file| JoinSource::File(file.to_owned())).or(is_set.then_some(JoinSource::Variable(JOIN_VARIABLE))))
}

/// A worker's error, with the exit status that suits it.
pub fn failure(error: Error) -> anyhow::Error {
    match error {
        Error::BadJoin { .. } | Error::TooLarge(_) => Failure::Usage(error.to_string()).into(),
        _ => anyhow::anyhow!("{error}"),
    }
}
