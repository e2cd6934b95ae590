//! The `mexwave` command: its flags, and the terminal.

mod args;
mod commands;
mod failure;

mod live;
mod log;
mod metrics;
mod output;
mod progress;
mod signals;
mod stderr;
mod summary;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use args::{Cli, Command};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    ExitCode::from(run(&std::env::args_os().collect::<Vec<_>>()))
}

/// Runs a command line, and returns its exit status. It takes over the process's signals, limits and log.
pub fn run(arguments: &[OsString]) -> u8 {
    mexwave_platform::spare_address_space();
    mexwave_platform::raise_open_files();
    let result = read_and_dispatch(arguments);
    if let Err(error) = &result {
        // Looked for by hand, since it must also be honoured when the arguments do not parse.
        output::report_failure(error, arguments.iter().any(|argument| argument == "--json"));
    }
    stderr::flush();
    result.map_or_else(|error| failure::exit_status(&error), |()| 0)
}

fn read_and_dispatch(arguments: &[OsString]) -> Result<()> {
    let limit = signals::FileSizeLimit::watch()?;
    let Some(cli) = Cli::read(arguments)? else { return Ok(()) };
    dispatch(cli).map_err(|error| limit.explain(error))
}

fn dispatch(Cli { common, command }: Cli) -> Result<()> {
    match command {
        Command::Run(launch) => commands::launch::run(&common, &launch),
        Command::Coordinator { launch, network } => commands::launch::coordinator(&common, &launch, &network),
        Command::Resume { launch, network, choice } => commands::launch::resume(&common, &launch, &network, choice),
        Command::Scan(args) => commands::launch::scan(&common, &args),
        Command::Worker(args) => commands::worker::run(&common, &args),
        Command::Credentials(args) => commands::credentials::run(&common, &args),
        Command::Status(args) => commands::status::run(&common, &args),
        Command::History(args) => commands::history::run(&common, &args),
        Command::Report(args) => commands::report::run(&common, &args),
        Command::Verify(args) => commands::verify::run(&common, &args),
        Command::Remove(args) => commands::remove::run(&common, &args),
        Command::Query(question) => commands::query::run(&common, &question),
        Command::Play(contest) => commands::play::run(&common, &contest),
        Command::Period(args) => commands::period::run(&common, &args),
        Command::Survey(args) => commands::survey::run(&common, &args),
        Command::Export(args) => commands::export::run(&common, &args),
        Command::Completions { shell } => commands::completions::run(shell),
    }
}
