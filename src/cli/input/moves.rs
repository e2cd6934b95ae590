//! Move sets: by name, as a list, or in a file.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::OnceLock;

use mexwave_games::{Family, MoveSet, TREBLECROSS_NOTE};

use super::label::check_label;
use super::layout::Layout;
use super::number::{TOO_LARGE, number, number_in_file};
use super::quoted;
use super::syntax::{self, Cells, Reader, Row, split_label};
use super::text::{self, Parsed, is_failed_cell};
use crate::cli::failure::Failure;
use crate::cli::output;

const DROPPED_ZERO: &str = "a move of 0 is no move, and was dropped";
const DROPPED_VAST: &str = "moves of 2^64 or more can never be played, and were dropped";

/// A move set as it was typed. A file is read only by [`SetArg::load`].
#[derive(Clone, Debug, PartialEq)]
pub enum SetArg {
    /// A name or a list.
    Typed { set: MoveSet, notes: Vec<String> },
    /// The code that was given by the name `treblecross`, which counts in strips and not in heaps.
    Treblecross(MoveSet),
    /// `@FILE`, with its set once that has been read.
    File(PathBuf, OnceLock<MoveSet>),
}

impl SetArg {
    /// Reads a code, or the name of one, as `--code` does.
    pub fn from_code(text: &str) -> Result<SetArg, mexwave_games::Error> {
        let set = MoveSet::from_code(text)?;
        Ok(if MoveSet::is_called_treblecross(text) {
            SetArg::Treblecross(set)
        } else {
            SetArg::Typed { set, notes: Vec::new() }
        })
    }

    /// The set. Notes on how it was read go to stderr.
    pub fn load(&self) -> anyhow::Result<MoveSet> {
        match self {
            SetArg::Typed { set, notes } => {
                notes.iter().for_each(|note| output::note(format_args!("note: {note}")));
                Ok(set.clone())
            }
            SetArg::Treblecross(set) => {
                output::note(format_args!("note: {TREBLECROSS_NOTE}"));
                Ok(set.clone())
            }
            SetArg::File(path, loaded) => {
                let set = loaded.get().cloned().map_or_else(|| text::load(path, parse_file), Ok)?;
                Ok(loaded.get_or_init(|| set).clone())
            }
        }
    }

    /// The same for a question about all heaps, such as a period, whose answer depends on every move.
    pub fn load_whole(&self) -> anyhow::Result<MoveSet> {
        match self {
            SetArg::Typed { notes, .. } => {
                require_every_move(notes).map_err(Failure::Usage)?;
                self.load()
            }
            SetArg::Treblecross(_) => self.load(),
            SetArg::File(path, _) => Ok(text::load(path, |text| {
                let parsed = parse_file(text)?;
                require_every_move(&parsed.notes)?;
                Ok(parsed)
            })?),
        }
    }

    /// The file that holds the set, unless that is standard input.
    pub fn file(&self) -> Option<&Path> {
        match self {
            SetArg::File(path, _) if path != Path::new("-") => Some(path),
            _ => None,
        }
    }
}

/// Fails if the notes on a set say that it has lost moves, which only a bounded heap can do without.
pub(super) fn require_every_move(notes: &[String]) -> Result<(), String> {
    if notes.iter().any(|note| note == DROPPED_VAST) {
        return Err("a period depends on every move, and cannot be found with one of 2^64 or more".to_owned());
    }
    Ok(())
}

impl FromStr for SetArg {
    type Err = String;

    fn from_str(text: &str) -> Result<SetArg, String> {
        if let Some(path) = text.strip_prefix('@') {
            return if path.is_empty() {
                Err("a file's name must follow the @".into())
            } else {
                Ok(SetArg::File(path.into(), OnceLock::new()))
            };
        }
        let name = text.trim().to_lowercase().replace('_', "-");
        if let Some(family) = Family::from_name(&name) {
            return Ok(SetArg::Typed { set: family.into(), notes: Vec::new() });
        }
        if let Some(base) = name.strip_prefix("powers-of-") {
            let base = number(base).map_err(|fault| format!("{} is no base: {fault}", quoted(base)))?;
            return Ok(SetArg::Typed {
                set: MoveSet::powers_of(base).map_err(|error| error.to_string())?,
                notes: Vec::new(),
            });
        }
        if let Some(list) = name.strip_prefix("all-but:") {
            // Anything but a list would be refused, and could nest without end.
            let is_list = list.trim_start().starts_with(|c: char| c.is_ascii_digit() || "[({".contains(c));
            let typed = is_list.then(|| text.split_once(':').map_or("", |parts| parts.1).parse()).transpose()?;
            let Some(SetArg::Typed { set, notes }) = typed else {
                return Err("all-but: is followed by the numbers to leave out, as in all-but:2,3".into());
            };
            let set = if set.has_all_up_to(u64::MAX) { MoveSet::from_moves([]) } else { MoveSet::all_but(&set) };
            return Ok(SetArg::Typed { set: set.map_err(|error| error.to_string())?, notes });
        }
        let mut moves = Moves::default();
        let (label, list) = split_label(text).unwrap_or(("", text));
        let mut notes = Vec::from_iter(check_label(label, list)?);
        if name != "none" {
            let mut reader = Reader::default();
            let rows = reader.rows(1, list)?;
            if !SetCells.are_data(&rows, false) {
                if MoveSet::from_code(text).is_ok() {
                    return Err("it is a game that splits heaps, which --code takes, or code= in Python".into());
                }
                let names: Vec<&str> = Family::KNOWN.iter().map(|family| family.name()).collect();
                return Err(format!(
                    "a set is a list such as 1-5,9 or 1,4-, or @FILE, all-but:2,3, powers-of-K, or one of {}",
                    names.join(", ")
                ));
            }
            reader.finish().map_err(|_| "a bracket is not closed")?;
            // In a file these would begin a comment, which would hide the rest of a list here.
            if text.contains('#') || text.contains("//") {
                return Err("a list of moves has no # or //".into());
            }
            rows.iter().try_for_each(|row| moves.add(&row.cells, 0))?;
        }
        notes.extend(moves.notes.iter().map(|&note| note.to_owned()));
        Ok(SetArg::Typed { notes, set: moves.into_set()? })
    }
}

/// The moves read so far.
#[derive(Default)]
struct Moves {
    runs: Vec<RangeInclusive<u64>>,
    notes: BTreeSet<&'static str>,
    /// Whether the last run was written with no end, as `4-`.
    has_open_run: bool,
}

impl Moves {
    /// Adds the cells of a row, after the first `skip`.
    fn add(&mut self, cells: &[&str], skip: usize) -> Result<(), String> {
        for (index, cell) in cells.iter().enumerate().skip(skip) {
            if index > 0 && matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]) {
                return Err(format!(
                    "{} looks like the end of a longer number, but in a set commas and spaces only separate moves",
                    quoted(cell)
                ));
            }
            match run(cell) {
                Err(TOO_LARGE) if !cell.contains(DASHES) => _ = self.notes.insert(DROPPED_VAST),
                Err(fault) => return Err(format!("{} is no move: {fault}", quoted(cell))),
                Ok((first, last)) => {
                    // A range that was typed with a space, or broken at the end of a line, must not pass for one.
                    if std::mem::replace(&mut self.has_open_run, cell.ends_with(DASHES)) {
                        return Err("a run with no end, such as 4-, must stand last; write a range as 1-5".into());
                    }
                    self.notes.extend((first == 0).then_some(DROPPED_ZERO));
                    if last > 0 {
                        self.push(first.max(1)..=last);
                    }
                }
            }
        }
        Ok(())
    }

    fn push(&mut self, run: RangeInclusive<u64>) {
        // Repeats are dropped before the list grows, so that memory follows the set and not the file.
        if self.runs.len() == self.runs.capacity() {
            self.runs.sort_unstable_by_key(|run| (*run.start(), *run.end()));
            self.runs.dedup();
            self.runs.reserve(self.runs.len());
        }
        self.runs.push(run);
    }

    fn into_set(self) -> Result<MoveSet, String> {
        let set = MoveSet::from_runs(self.runs).map_err(|error| error.to_string())?;
        Ok(if self.has_open_run && set.has_all_up_to(u64::MAX) { Family::All.into() } else { set })
    }
}

const DASHES: [char; 2] = ['-', '\u{2013}'];

/// The first and last move of `7`, `1-5` or `4-`.
fn run(cell: &str) -> Result<(u64, u64), &'static str> {
    if let Ok(length) = cell.parse() {
        return Ok((length, length));
    }
    if cell.contains("...") || cell.contains('…') || cell.ends_with("dots") {
        return Err("it stands for moves that are left out, so list them all, or write a range as 1-5");
    }
    if cell.contains("..") || cell.contains(':') {
        return Err("languages differ on where such a range ends, so write it as 1-5");
    }
    if cell.trim_start_matches('0').strip_prefix('.').is_some_and(|rest| rest.contains(|c| matches!(c, '1'..='7')))
        && !cell.contains(['e', 'E'])
    {
        return Err(
            "it looks like the code of an octal game, which --code takes; a set lists how many stones may be taken",
        );
    }
    match cell.split_once(DASHES).filter(|(first, _)| !first.is_empty()) {
        None => number_in_file(cell).map(|length| (length, length)),
        Some((first, "")) => Ok((number(first)?, u64::MAX)),
        Some((first, last)) => {
            Some((number(first)?, number(last)?)).filter(|(first, last)| first <= last).ok_or("it goes backwards")
        }
    }
}

/// Whether a cell is a number or stands in for one, so that it must not pass for a title.
pub(super) fn looks_numeric(cell: &str) -> bool {
    let cell = cell.trim_start_matches(['-', '+', '.', '\u{2212}', '"']);
    let missing = ["nan", "inf", "infinity", "n/a", "na", "null"].iter().any(|word| cell.eq_ignore_ascii_case(word));
    cell.starts_with(char::is_numeric) || missing || is_failed_cell(cell)
}

/// The words of a line, whatever its brackets.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split(|c| " \t,;|[]{}()\"'".contains(c)).filter(|word| !word.is_empty())
}

struct SetCells;

impl Cells for SetCells {
    const WRAPS: bool = true;

    fn are_data(&self, rows: &[Row], _: bool) -> bool {
        rows.first().is_some_and(|row| looks_numeric(row.cells[0]))
    }

    fn check_title(&self, line: u64, text: &str, earlier: usize) -> Result<(), String> {
        let numeric = || words(text).map(|word| number(word).is_ok());
        let labelled_move = earlier > 0 && numeric().eq([false, true]);
        let begins_a_list = text.ends_with(',') && numeric().last() == Some(true);
        if labelled_move || begins_a_list || numeric().zip(numeric().skip(1)).any(|(this, next)| this && next) {
            return Err(format!("line {line} could be a title or moves, so remove its words or put # before it"));
        }
        Ok(())
    }
}

/// Reads a list of moves in any layout, or the second column of a b-file.
pub(super) fn parse_file(text: &str) -> Result<Parsed<MoveSet>, String> {
    // pandas prints a series as a column of labels, a column of values and a last line about them.
    let series = text.trim_end().rsplit_once('\n').filter(|(_, last)| last.contains("dtype: "));
    let text = series.map_or(text, |(rows, _)| rows);
    // It saves one under a heading that has only the column's number.
    let text = text.strip_prefix(",0\n0,").map_or(text, |_| &text[2..]);
    let mut layout = Layout::default();
    let mut notes = syntax::read_file(text, &SetCells, |row| {
        // A first cell that is neither an index nor a move is the fault, whatever the layout.
        if run(row.cells[0]).is_err() && super::signed_number(row.cells[0]).is_err() {
            Moves::default().add(&row.cells[..1], 0).map_err(|fault| format!("line {}: {fault}", row.line))?;
        }
        layout.add(&row, row.cells.iter().filter_map(|cell| run(cell).ok()));
        Ok(())
    })?;
    let above = text.lines().take(layout.first_line.saturating_sub(1) as usize);
    let has_heading = above.map(text::content).last().is_some_and(|line| line.contains([',', ';', '\t']));
    let is_numbered = layout.is_numbered(has_heading, series.is_some())?;
    if is_numbered {
        notes.push("its first column counts the lines, as in a b-file, so the moves are the second".into());
    }
    let mut moves = Moves::default();
    syntax::read_file(text, &SetCells, |Row { line, cells, .. }| {
        moves.add(&cells, usize::from(is_numbered)).map_err(|fault| format!("line {line}: {fault}"))
    })?;
    notes.extend(moves.notes.iter().map(|&note| note.to_owned()));
    Ok(Parsed { value: moves.into_set()?, notes })
}
