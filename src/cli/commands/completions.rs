//! `mexwave completions`: a script that teaches a shell the command line.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::args::Cli;
use crate::cli::output;

/// Prints the script for one shell.
pub fn run(shell: Shell) -> Result<()> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mexwave", &mut script);
    output::print(String::from_utf8_lossy(&script))
}
