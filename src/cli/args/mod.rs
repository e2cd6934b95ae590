//! The command line: every command and flag, and nothing of what they do.

mod ask;
mod board;
mod game;
mod job;
mod periods;
mod play;
mod scan;
mod service;
mod set;
mod timeout;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::Error;
use crate::RunDirectory;

use crate::cli::progress::ProgressDisplay;
use crate::remedy::USUAL_DIRECTORY;
pub use ask::*;
pub use board::BoardArgs;
pub use game::GameArgs;
pub use job::*;
pub use periods::{PeriodArgs, SurveyArgs};
pub use play::{Contest, PlayFlipArgs, PlayStonesArgs};
pub use scan::ScanChoice;
pub use service::*;
pub use set::{SetArg, load_or};
pub use timeout::timeout;

/// Solves the Flipping Game, subtraction games and octal games exactly, on one machine or many
#[derive(Debug, Parser)]
#[command(
    name = "mexwave",
    version,
    propagate_version = true,
    max_term_width = 110,
    after_help = "Examples:
  mexwave run 1e6                  W(10^6), and Stone Game IV up to 10^6
  mexwave query stones 4 7         who wins these two heaps, and how
  mexwave play flip 5              play the Flipping Game against the solver
  mexwave export cold --terms 100  the first cold heaps, as an OEIS b-file

Numbers can be typed as 1000000, 1_000_000, 1,000,000, 1e6 or 10^6.
Exit status: 0 finished, 1 failed, 2 bad usage or input, 3 mismatch, 4 needs a run first, 128+signal stopped."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

/// The flags that every command takes.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Every command")]
pub struct Common {
    /// Where tables, checkpoints and reports are kept [default: mexwave-run; for a worker, mexwave-worker]
    #[arg(long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    /// Print the result, or the failure, as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Common {
    /// The directory of every command but `worker`.
    pub fn run_dir(&self) -> PathBuf {
        self.dir.clone().unwrap_or_else(|| USUAL_DIRECTORY.into())
    }

    /// That directory, with its notes on stderr. The commands that it suggests name `sets` by the files that were given.
    pub fn directory(&self, sets: &[&Option<SetArg>]) -> Result<RunDirectory> {
        let mut run = RunDirectory::new(self.run_dir()).on_event(ProgressDisplay::listener(None));
        run.refuse_inner_folder()?;
        for set in sets.iter().copied().flatten() {
            if let Some(path) = set.file() {
                run.place.add_set_file(set.load()?, path);
            }
        }
        Ok(run)
    }

    /// The directory of a worker.
    pub fn worker_dir(&self) -> PathBuf {
        self.dir.clone().unwrap_or_else(|| "mexwave-worker".into())
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Solve a job on this machine
    #[command(after_help = "Examples:
  mexwave run 1e6                        both games; the same command again resumes
  mexwave run --board 4e6 --threads 2    only the Flipping Game
  mexwave run --nim-values 1e6 --take cubes
  mexwave run --nim-values 2^20 --code grundy
  mexwave run --stones 2^40 --dry-run    only estimate time, memory and disk")]
    Run(LaunchArgs),
    /// Share a job among workers, and merge their results
    #[command(after_help = "Examples:
  mexwave coordinator 1e7                                       for workers on this machine
  mexwave coordinator 1e8 --listen 0.0.0.0 --advertise node1    for workers anywhere
  mexwave coordinator 1e9 --dry-run --cores 256                 only estimate")]
    Coordinator {
        #[command(flatten)]
        launch: LaunchArgs,
        #[command(flatten)]
        network: NetworkArgs,
    },
    /// Compute for a coordinator until its job is done
    #[command(after_help = "Examples:
  mexwave worker --join mexwave-run/join
  mexwave worker --join join --connect localhost:7459 --threads 8    through a tunnel")]
    Worker(WorkerArgs),
    /// Carry on with a stopped job, launched as before unless told otherwise
    #[command(after_help = "Examples:
  mexwave resume                            the directory's latest job
  mexwave resume --board 4e6 --threads 4    an earlier one, on four threads")]
    Resume {
        #[command(flatten)]
        launch: LaunchArgs,
        #[command(flatten)]
        network: NetworkArgs,
        #[command(flatten)]
        choice: ScanChoice,
    },
    /// Go through the heaps of a sparse octal game, with no table
    #[command(after_help = "Examples:
  mexwave scan --code .167 --to 2^30          the same command again resumes, and a larger --to carries on
  mexwave scan --code 4.404                   until its period is proved
  mexwave scan --code grundy --to 1e12 --dry-run")]
    Scan(ScanArgs),
    /// Make the keys and the join file ahead of time
    #[command(after_help = "Examples:
  mexwave credentials --advertise node1:7459 --dir keys")]
    Credentials(CredentialsArgs),
    /// Show how far the jobs of a directory, or a running coordinator, have come
    #[command(after_help = "Examples:
  mexwave status
  mexwave status --join join --json    ask the coordinator, from any machine")]
    Status(StatusArgs),
    /// Say what happened in a directory, and when
    #[command(after_help = "Examples:
  mexwave history                        every job's starts, workers, cuts and ends
  mexwave history --board 1e8 --since 12h")]
    History(HistoryArgs),
    /// Print the report of a finished job
    #[command(after_help = "Examples:
  mexwave report
  mexwave report 1e6 --format html > report.html")]
    Report(ReportArgs),
    /// Derive every entry and count of a job again, with another kernel
    #[command(after_help = "Examples:
  mexwave verify
  mexwave verify --sample 1
  mexwave verify --board 4e6 --kernel portable")]
    Verify(VerifyArgs),
    /// Forget a job, and delete the tables that no other job needs
    #[command(after_help = "Examples:
  mexwave remove --board 1e8 --dry-run
  mexwave remove --stones 2^34
  mexwave remove --scan --code .167
  mexwave remove --all")]
    Remove(RemoveArgs),
    /// Say who wins a position, and with which moves
    #[command(
        subcommand,
        after_help = "Examples:
  mexwave query stones 4 7
  mexwave query sum kayles:7 squares:10
  mexwave query flip 5"
    )]
    Query(Question),
    /// Play a game against the solver
    #[command(
        subcommand,
        after_help = "Examples:
  mexwave play stones 21
  mexwave play stones 7 --code kayles
  mexwave play flip 5

Each line of input is a move, or hint, auto (the solver moves for you), undo or quit."
    )]
    Play(Contest),
    /// Prove the period of a finite set of moves, an all-but game or an octal game
    #[command(after_help = "Examples:
  mexwave period --take 2,5,7
  mexwave period --code kayles
  mexwave period --take all-but:2,3    its values rise by a saltus in each period
  mexwave period --take 2,16,61,75,77 --outcomes")]
    Period(PeriodArgs),
    /// Find the periods of a whole family of games
    #[command(after_help = "Examples:
  mexwave survey --moves 3 --largest-up-to 25 --output three.csv
  mexwave survey --digits 2
  mexwave survey --games open.txt --figures --up-to 1e9 --output open.csv
  mexwave survey --largest 24 --outcomes --longest")]
    Survey(SurveyArgs),
    /// Write a table as an OEIS b-file, CSV, NumPy array or SVG plot
    #[command(after_help = "Examples:
  mexwave export cold --terms 10000 --output b030193.txt
  mexwave export nim-values --format npy --output nim.npy
  mexwave export rare --code .167 --to 1e6 --header
  mexwave export w --to 100 --format csv
  mexwave export nim-values --code grundy --to 1e5 --output grundy.svg")]
    Export(ExportArgs),
    /// Print a completion script for a shell
    #[command(after_help = "Examples:
  eval \"$(mexwave completions bash)\"
  mexwave completions fish > ~/.config/fish/completions/mexwave.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Cli {
    /// Parses a command line. `None` means that it asked for help or the version, which have been printed.
    pub fn read(arguments: &[OsString]) -> Result<Option<Cli>> {
        let matches = accepting_negative_numbers(Cli::command()).try_get_matches_from(arguments);
        let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
            Ok(cli) => cli,
            Err(error) if !error.use_stderr() => {
                // It fails only if nobody is reading.
                let _ = error.print();
                return Ok(None);
            }
            Err(error) if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
                let _ = error.print();
                return Err(Error::invalid("name one of the commands above").into());
            }
            Err(error) => {
                let advice = advice(error.kind(), arguments).map_or(String::new(), |advice| format!("; {advice}"));
                return Err(Error::invalid(one_sentence(&error) + &advice).into());
            }
        };
        if let Command::Run(LaunchArgs { compute, .. }) | Command::Worker(WorkerArgs { compute, .. }) = &cli.command
            && compute.threads == Some(0)
        {
            return Err(Error::invalid("--threads must be at least 1: only a coordinator can do without").into());
        }
        Ok(Some(cli))
    }
}

/// What to type, where a newcomer's first guess is often refused.
fn advice(fault: ErrorKind, arguments: &[OsString]) -> Option<&'static str> {
    let matches = Cli::command().ignore_errors(true).try_get_matches_from(arguments).ok()?;
    match (matches.subcommand_name()?, fault) {
        ("query", ErrorKind::InvalidSubcommand) => {
            Some("a query is one of stones, sum, flip, count and nimber, as in `mexwave query stones 7`")
        }
        ("play", ErrorKind::InvalidSubcommand) => {
            Some("play flip or stones, which is any game of heaps, as in `mexwave play stones 7 --code kayles`")
        }
        ("export", ErrorKind::MissingRequiredArgument) => {
            Some("name one such as cold, nim-values or w, as in `mexwave export cold`; `mexwave export -h` lists all")
        }
        _ => None,
    }
}

/// Hands `-5` to the parser of the value, which can say what is wrong with it, instead of taking it for a flag.
fn accepting_negative_numbers(command: clap::Command) -> clap::Command {
    let accept = |argument: clap::Arg| {
        let takes_values = argument.get_action().takes_values();
        argument.allow_negative_numbers(takes_values)
    };
    command.mut_args(accept).mut_subcommands(accepting_negative_numbers)
}

/// The complaint and its suggestions, without the usage text that follows them.
fn one_sentence(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let paragraphs = text.trim_start_matches("error: ").split("\n\n");
    let complaint = paragraphs.take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
    let parts = complaint.flat_map(|paragraph| paragraph.split("tip: ")).filter(|part| !part.starts_with("to pass"));
    let parts = parts.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<Option<Cli>> {
        Cli::read(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn every_command_has_examples_and_they_parse() {
        fn check(command: &clap::Command) {
            let help = command.get_after_help().expect("examples").to_string();
            let examples: Vec<&str> = help.lines().filter_map(|line| Some(&line[line.find("mexwave ")?..])).collect();
            assert!(!examples.is_empty(), "{}", command.get_name());
            for example in examples {
                let line = example.split("  ").flat_map(|text| text.split(['>', '<', ')'])).next().unwrap();
                assert!(read(line.trim()).unwrap().is_some(), "{line}");
            }
            command.get_subcommands().for_each(check);
        }
        Cli::command().debug_assert();
        check(&Cli::command());
    }

    #[test]
    fn bad_usage_is_one_line_that_names_the_cause() {
        for (line, cause) in [
            ("mexwave run -5", "negative"),
            ("mexwave run --board 0x0", "at least one row"),
            ("mexwave run --threads 0", "at least 1"),
            ("mexwave coordinator --threads 4097", "4096"),
            ("mexwave run --bord 5", "--board"),
            ("mexwave run --cores 5", "--dry-run"),
            ("mexwave export colt", "cold"),
            ("mexwave export --output a.svg", "nim-values"),
            ("mexwave play kayles 7", "play stones 7 --code kayles"),
            ("mexwave query 7", "stones, sum, flip, count and nimber"),
        ] {
            let error = read(line).unwrap_err();
            assert_eq!(crate::cli::failure::exit_status(&error), 2);
            assert!(error.to_string().contains(cause) && !error.to_string().contains('\n'), "{line}: {error}");
        }
    }
}
