//! Lists of moves, as they are typed or saved in a file.

use std::ops::RangeInclusive;

use mexwave_games::{Family, MoveSet};

use super::label::check_label;
use super::layout::Layout;
use super::number::{NumberFault, number, number_in_file};
use super::quoted;
use super::syntax::{self, Cells, Reader, Row, split_label};
use super::text::{self, Parsed, is_failed_cell};

/// Reads a list on one line, such as `1-5,9`. It is `None` if the text does not begin as a list does.
pub(super) fn parse_list(text: &str) -> Result<Option<Parsed<MoveSet>>, String> {
    let (label, list) = split_label(text).unwrap_or(("", text));
    let notes = Vec::from_iter(check_label(label, list)?);
    let mut reader = Reader::default();
    let rows = reader.rows(1, list)?;
    if !SetCells.are_data(&rows, false) {
        return Ok(None);
    }
    reader.finish().map_err(|_| "a bracket is not closed")?;
    // In a file these would begin a comment, which would hide the rest of a list here.
    if text.contains('#') || text.contains("//") {
        return Err("a list of moves has no # or //".into());
    }
    let mut moves = Moves::default();
    for row in &rows {
        moves.add(&row.cells, 0)?;
    }
    moves.into_set(notes).map(Some)
}

/// The moves read so far.
#[derive(Default)]
struct Moves {
    runs: Vec<RangeInclusive<u64>>,
    /// Whether a move of 0 was dropped, and whether one of 2^64 or more was.
    had_zero: bool,
    had_vast: bool,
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
                Err(MoveFault::Number(NumberFault::TooLarge)) if !cell.contains(DASHES) => self.had_vast = true,
                Err(fault) => return Err(format!("{} is no move: {fault}", quoted(cell))),
                Ok((first, last)) => {
                    // A range that was typed with a space, or broken at the end of a line, must not pass for one.
                    if std::mem::replace(&mut self.has_open_run, cell.ends_with(DASHES)) {
                        return Err("a run with no end, such as 4-, must stand last; write a range as 1-5".into());
                    }
                    self.had_zero |= first == 0;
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

    /// The set, with its own notes after the earlier `notes`.
    fn into_set(self, mut notes: Vec<String>) -> Result<Parsed<MoveSet>, String> {
        if self.had_zero {
            notes.push("a move of 0 is no move, and was dropped".to_owned());
        }
        if self.had_vast {
            notes.push("moves of 2^64 or more can never be played, and were dropped".to_owned());
        }
        let set = MoveSet::from_runs(self.runs).map_err(|error| error.to_string())?;
        let value = if self.has_open_run && set.has_all_up_to(u64::MAX) { Family::All.into() } else { set };
        Ok(Parsed { value, notes, has_lost_moves: self.had_vast })
    }
}

const DASHES: [char; 2] = ['-', '\u{2013}'];

/// Why a cell is neither a move nor a run of moves.
#[derive(Debug, thiserror::Error)]
enum MoveFault {
    #[error(transparent)]
    Number(#[from] NumberFault),
    #[error("it stands for moves that are left out, so list them all, or write a range as 1-5")]
    Ellipsis,
    #[error("languages differ on where such a range ends, so write it as 1-5")]
    DoubtfulRange,
    #[error("it looks like the code of an octal game; a set lists how many stones may be taken")]
    OctalCode,
    #[error("it goes backwards")]
    Backwards,
}

/// The first and last move of `7`, `1-5` or `4-`.
fn run(cell: &str) -> Result<(u64, u64), MoveFault> {
    if let Ok(length) = cell.parse() {
        return Ok((length, length));
    }
    if cell.contains("...") || cell.contains('…') || cell.ends_with("dots") {
        return Err(MoveFault::Ellipsis);
    }
    if cell.contains("..") || cell.contains(':') {
        return Err(MoveFault::DoubtfulRange);
    }
    let fraction = cell.trim_start_matches('0').strip_prefix('.').unwrap_or_default();
    if fraction.contains(|c| matches!(c, '1'..='7')) && !cell.contains(['e', 'E']) {
        return Err(MoveFault::OctalCode);
    }
    let (first, last) = match cell.split_once(DASHES) {
        None | Some(("", _)) => number_in_file(cell).map(|length| (length, length))?,
        Some((first, "")) => (number(first)?, u64::MAX),
        Some((first, last)) => (number(first)?, number(last)?),
    };
    if first <= last { Ok((first, last)) } else { Err(MoveFault::Backwards) }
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
    moves.into_set(notes)
}
