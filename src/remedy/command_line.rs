//! Remedies as command lines. Every command that a message or a report suggests is built here, so that each can be
//! pasted into a shell.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mexwave_games::{Board, Job, MoveSet};
use os_display::Quotable;

use super::{Argument, Part, Reason, Remedy, ScanStep, Step};

/// The directory that the command uses unless it is given another.
pub(crate) const USUAL_DIRECTORY: &str = "mexwave-run";

/// A move set that takes more characters than this is named by a file.
const LONGEST_SET: usize = 2_000;

/// Where a remedy is run: the run directory, and the files by which the user named move sets.
#[derive(Clone, Debug)]
pub struct Place {
    directory: Arc<Path>,
    set_files: Vec<(MoveSet, PathBuf)>,
}

impl Default for Place {
    fn default() -> Place {
        Place::new(Path::new(USUAL_DIRECTORY))
    }
}

impl Place {
    pub(crate) fn new(directory: &Path) -> Place {
        Place { directory: directory.into(), set_files: Vec::new() }
    }

    /// The run directory.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Makes commands name this set by the file that it was read from.
    pub(crate) fn add_set_file(&mut self, set: MoveSet, file: &Path) {
        self.set_files.push((set, file.to_owned()));
    }

    pub(crate) fn remedy(&self, step: Step) -> Remedy {
        Remedy { step: Box::new(step), place: self.clone() }
    }

    /// `mexwave WORDS`, with the directory unless it is the usual one.
    pub(crate) fn command(&self, words: &str) -> String {
        if self.directory() == Path::new(USUAL_DIRECTORY) {
            format!("mexwave {words}")
        } else {
            format!("mexwave {words} --dir {}", quoted(&self.directory))
        }
    }

    /// `mexwave VERB JOB`.
    pub(crate) fn command_on_job(&self, verb: &str, job: &Job) -> String {
        self.command(&format!("{verb} {}", job.options(|set| self.spell(set))))
    }

    /// `mexwave VERB --scan --code CODE`.
    pub(crate) fn command_on_scan(&self, verb: &str, game: &MoveSet) -> String {
        self.command(&format!("{verb} {}", ScanName(game)))
    }

    /// `mexwave WORDS --take SET`, or with `--code CODE`.
    pub(crate) fn command_on_game(&self, words: &str, take: &MoveSet) -> String {
        self.command(&format!("{words} {} {}", take.flag(), self.spell(take)))
    }

    /// `mexwave WORDS`, with a board's `--widths` and `--heights` unless they are the usual ones.
    pub(crate) fn command_on_rules(&self, words: &str, board: &Board) -> String {
        let mut words = words.to_owned();
        if board.widths != MoveSet::SQUARES {
            words += &format!(" --widths {}", self.spell(&board.widths));
        }
        if board.heights != MoveSet::TRIANGULAR {
            words += &format!(" --heights {}", self.spell(&board.heights));
        }
        self.command(&words)
    }

    /// The same place, for a command that needs nothing from the run directory.
    pub(crate) fn in_the_usual_directory(&self) -> Place {
        Place { set_files: self.set_files.clone(), ..Place::default() }
    }

    /// A set as it can be typed here.
    fn spell(&self, set: &MoveSet) -> String {
        match self.file_with(set) {
            Some(file) => format!("@{}", quoted(&file)),
            None => set.spelling(),
        }
    }

    /// The file by which a long set is named: the user's own, or else the one in the run directory.
    pub fn file_with(&self, set: &MoveSet) -> Option<PathBuf> {
        let is_long = set.label() != set.spelling();
        if is_long && let Some((_, file)) = self.set_files.iter().find(|(other, _)| other == set) {
            return Some(file.clone());
        }
        let file = self.directory.join(file_of(set)?);
        file.exists().then_some(file)
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = &self.place;
        f.write_str(&match &*self.step {
            Step::RunAny => place.command("run"),
            Step::Run(job) => place.command_on_job("run", job),
            Step::Resume(job) => place.command_on_job("resume", job),
            Step::Scan(scan) => place.command(&scan_words(scan)),
            Step::ReportScan(game) => place.command_on_scan("report", game),
            Step::Query { take, heap } => place.command_on_game(&format!("query stones {heap}"), take),
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in self.parts() {
            match part {
                Part::Words(words) => f.write_str(words),
                Part::Job(job) => write!(f, "{job}"),
                Part::Argument(Argument::MaxMoves) => f.write_str("--max-moves"),
                Part::Argument(Argument::Last(last)) => write!(f, "--to {last}"),
                Part::Argument(Argument::Threads(threads)) => write!(f, "--threads {threads}"),
                Part::Argument(Argument::Code) => f.write_str("--code"),
                Part::Argument(Argument::DoubleCheck) => f.write_str("--double-check"),
                Part::Remedy(remedy) => write!(f, "`{remedy}`"),
            }?;
        }
        Ok(())
    }
}

/// The options by which `status`, `report` and the like name the scan of a game.
pub(crate) struct ScanName<'a>(pub &'a MoveSet);

impl fmt::Display for ScanName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--scan --code {}", self.0)
    }
}

/// The words after `mexwave` that run a scan.
pub(crate) fn scan_words(scan: &ScanStep) -> String {
    let mut words = format!("scan --code {}", scan.game);
    if let Some(to) = scan.to {
        words += &format!(" --to {to}");
    }
    if let Some(window) = scan.window {
        words += &format!(" --window {window}");
    }
    words
}

/// The command that solves a job again anywhere, given the files of its long move sets.
pub(crate) fn to_reproduce(job: &Job) -> String {
    format!("mexwave run {}", job.options(portable_spelling))
}

/// A set as it can be typed anywhere, given its file if it is long.
pub(crate) fn portable_spelling(set: &MoveSet) -> String {
    file_of(set).map_or_else(|| set.spelling(), |name| format!("@{name}"))
}

/// The file of a run directory that lists a set, if that is too long to spell out.
pub(crate) fn file_of(set: &MoveSet) -> Option<String> {
    (set.to_string().len() > LONGEST_SET).then(|| format!("moves-{}.txt", &set.fingerprint()[..8]))
}

/// A path as it would be typed in a shell. Control characters and bytes that are no UTF-8 are escaped, as in `$'a\tb'`.
pub(crate) fn quoted(path: &Path) -> String {
    // A leading hyphen would be taken for a flag.
    let start = if path.as_os_str().as_encoded_bytes().starts_with(b"-") { "." } else { "" };
    Path::new(start).join(path).maybe_quote().to_string()
}

#[cfg(test)]
mod tests {
    use mexwave_games::Heaps;

    use super::*;

    #[test]
    fn a_command_spells_out_a_set_that_the_job_s_name_cuts_short() {
        let take = MoveSet::from_moves((1..=13).map(|k| 2 * k)).unwrap();
        let job = Job { stones: Some(Heaps { max_heap: 9, take }), ..Job::default() };
        let options = "--stones 9 --take 2,4,6,8,10,12,14,16,18,20,22,24,26";
        assert_eq!(to_reproduce(&job), format!("mexwave run {options}"));
        assert_eq!(
            Place::new(Path::new("a b")).remedy(Step::Resume(job)).to_string(),
            format!("mexwave resume {options} --dir 'a b'")
        );
    }
}
