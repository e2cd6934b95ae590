//! The `mexwave` command: arguments, typed input and the terminal. It is no part of the library's interface.

mod args;
mod commands;
mod failure;
mod input;
mod limits;
mod live;
mod log;
mod metrics;
mod output;
mod progress;
mod signals;
mod stderr;

use std::process::ExitCode;

use anyhow::Result;

use args::{Cli, Command};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    limits::share_one_heap();
    limits::raise_open_files();
    let arguments: Vec<_> = std::env::args_os().collect();
    let Err(error) = Cli::read(&arguments).and_then(|cli| cli.map_or(Ok(()), dispatch)) else {
        stderr::flush();
        return ExitCode::SUCCESS;
    };
    // Looked for by hand, since it must also be honoured when the arguments do not parse.
    output::report_failure(&error, arguments.iter().any(|argument| argument == "--json"));
    stderr::flush();
    ExitCode::from(failure::exit_status(&error))
}

fn dispatch(Cli { common, command }: Cli) -> Result<()> {
    match command {
        Command::Run(launch) => commands::launch::run(&common, &launch),
        Command::Coordinator { launch, network } => commands::launch::coordinator(&common, &launch, &network),
        Command::Resume { launch, network } => commands::launch::resume(&common, &launch, &network),
        Command::Worker(args) => commands::worker::run(&common, &args),
        Command::Credentials(args) => commands::credentials::run(&common, &args),
        Command::Status(args) => commands::status::run(&common, &args),
        Command::History(args) => commands::history::run(&common, &args),
        Command::Report(args) => commands::report::run(&common, &args),
        Command::Verify(args) => commands::verify::run(&common, &args),
        Command::Remove(args) => commands::remove::run(&common, &args),
        Command::Query(question) => commands::query::run(&common, &question),
        Command::Period(args) => commands::period::run(&common, &args),
        Command::Survey(args) => commands::survey::run(&common, &args),
        Command::Export(args) => commands::export::run(&common, &args),
        Command::Completions { shell } => commands::completions::run(shell),
    }
}
