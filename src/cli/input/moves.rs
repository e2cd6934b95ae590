//! Move sets: by name, as a list, or in a file.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::OnceLock;

use mexwave_games::{Family, MoveSet};

use super::number::{is_grouped, number, number_in_file};
use super::quoted;
use super::text::{self, Parsed, content, is_failed_cell};
use crate::cli::output;

const DROPPED_ZERO: &str = "a move of 0 is no move, and was dropped";
/// It takes this many numbered rows to tell a b-file from a list that happens to have two moves on each line.
const ROWS_OF_A_B_FILE: usize = 3;

/// A move set as it was typed. A file is read only by [`SetArg::load`].
#[derive(Clone, Debug, PartialEq)]
pub enum SetArg {
    /// A name or a list.
    Typed { set: MoveSet, had_zero: bool },
    /// `@FILE`, with its set once that has been read.
    File(PathBuf, OnceLock<MoveSet>),
}

impl SetArg {
    /// The set. Notes on how it was read go to stderr.
    pub fn load(&self) -> anyhow::Result<MoveSet> {
        match self {
            SetArg::Typed { set, had_zero } => {
                if *had_zero {
                    output::note(format_args!("note: {DROPPED_ZERO}"));
                }
                Ok(set.clone())
            }
            SetArg::File(path, loaded) => {
                let set = loaded.get().cloned().map_or_else(|| text::load(path, parse_file), Ok)?;
                Ok(loaded.get_or_init(|| set).clone())
            }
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
            return Ok(SetArg::Typed { set: family.into(), had_zero: false });
        }
        let mut moves = Moves::default();
        if name != "none" {
            if !fields(text).next().is_some_and(looks_numeric) {
                let names: Vec<&str> = Family::KNOWN.iter().map(|family| family.name()).collect();
                return Err(format!("a set is a list such as 1-5,9, or @FILE, or one of {}", names.join(", ")));
            }
            moves.add_line(text, 0)?;
        }
        Ok(SetArg::Typed { had_zero: moves.had_zero, set: moves.into_set()? })
    }
}

/// The moves read so far.
#[derive(Default)]
struct Moves {
    runs: Vec<RangeInclusive<u64>>,
    had_zero: bool,
}

impl Moves {
    /// Adds the fields of a line, after the first `skip`.
    fn add_line(&mut self, line: &str, skip: usize) -> Result<(), String> {
        for (index, field) in fields(line).enumerate().skip(skip) {
            if index > 0 && matches!(field.as_bytes(), [b'0', b'0'..=b'9', ..]) {
                return Err(format!(
                    "{} looks like the end of a longer number, but in a set commas and spaces only separate moves",
                    quoted(field)
                ));
            }
            let (first, last) = run(field).map_err(|fault| format!("{} is no move: {fault}", quoted(field)))?;
            self.had_zero |= first == 0;
            if last > 0 {
                self.push(first.max(1)..=last);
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
        MoveSet::from_runs(self.runs).map_err(|error| error.to_string())
    }
}

/// The first and last move of `7` or `1-5`.
fn run(field: &str) -> Result<(u64, u64), &'static str> {
    if let Ok(length) = field.parse() {
        return Ok((length, length));
    }
    match field.split_once(['-', '\u{2013}']).filter(|(first, _)| !first.is_empty()) {
        None => number_in_file(field).map(|length| (length, length)),
        Some((first, last)) => {
            Some((number(first)?, number(last)?)).filter(|(first, last)| first <= last).ok_or("it goes backwards")
        }
    }
}

/// The fields of a line. Quotes keep a field together, as they do `"1,296"` in a CSV file.
pub(super) fn fields(line: &str) -> impl Iterator<Item = &str> + Clone {
    let parts = line.split('"').enumerate().flat_map(|(index, part)| {
        let whole = index % 2 == 1 && is_grouped(part.trim(), &[',']);
        part.split(move |c| !whole && matches!(c, ' ' | '\t' | ',' | ';' | '|' | '[' | ']' | '{' | '}' | '(' | ')'))
    });
    parts.map(|field| field.trim().trim_matches('\'')).filter(|field| !field.is_empty())
}

/// Whether a field is a number or stands in for one, so that it must not pass for a title.
pub(super) fn looks_numeric(field: &str) -> bool {
    let field = field.trim_start_matches(['-', '+', '.', '\u{2212}']);
    let missing = ["nan", "inf", "infinity", "n/a", "na", "null"].iter().any(|word| field.eq_ignore_ascii_case(word));
    field.starts_with(char::is_numeric) || missing || is_failed_cell(field)
}

/// A line that holds something, and its number.
type Row<'a> = (usize, &'a str);

/// Reads a list of moves in any layout, or the second column of a b-file.
pub(super) fn parse_file(text: &str) -> Result<Parsed<MoveSet>, String> {
    let has_fields = |line: &str| line.starts_with(|c: char| c.is_ascii_digit()) || fields(line).next().is_some();
    let rows = (1..).zip(text.lines().map(content)).filter(|(_, line)| has_fields(line));
    let is_title = |(_, line): &Row| !fields(line).next().is_some_and(looks_numeric);
    let mut notes = Vec::new();
    for (index, (line, title)) in rows.clone().take_while(is_title).enumerate() {
        let numeric = || fields(title).map(|field| number(field).is_ok());
        let labelled_move = index > 0 && numeric().eq([false, true]);
        if labelled_move || numeric().zip(numeric().skip(1)).any(|(this, next)| this && next) {
            return Err(format!("line {line} could be a title or moves, so remove its words or put # before it"));
        }
        if index == 0 || numeric().any(|numeric| numeric) && notes.len() < 5 {
            notes.push(format!("line {line}, {}, was taken for a title", quoted(title)));
        }
    }
    let rows = rows.skip_while(is_title);
    if rows.clone().next().is_none() {
        return Err("it lists no moves".into());
    }
    let one_on_each_line = rows.clone().all(|(_, row)| row.bytes().all(|byte| byte.is_ascii_digit()));
    let numbered = !one_on_each_line && is_b_file(rows.clone())?;
    if numbered {
        notes.push("its first column counts the lines, as in a b-file, so the moves are the second".into());
    } else if !one_on_each_line {
        refuse_grouped_digits(rows.clone())?;
    }
    let mut moves = Moves::default();
    for (line, row) in rows {
        moves.add_line(row, usize::from(numbered)).map_err(|fault| format!("line {line}: {fault}"))?;
    }
    notes.extend(moves.had_zero.then(|| DROPPED_ZERO.into()));
    Ok(Parsed { value: moves.into_set()?, notes })
}

/// Whether the rows are `index value` pairs. It is an error if they are nearly so.
fn is_b_file<'a>(rows: impl Iterator<Item = Row<'a>> + Clone) -> Result<bool, String> {
    let index = |(_, row): Row| fields(row).next().and_then(|field| super::signed_number(field).ok());
    let width = |(_, row): Row| fields(row).count();
    let steps = rows.clone().zip(rows.clone().skip(1));
    let counts_on = |(above, row): (Row, Row)| index(above).is_some_and(|i| index(row) == i.checked_add(1));
    let Some((line, _)) = rows.clone().next() else { return Ok(false) };
    let (mut len, mut pairs, mut numbered, mut expected) = (0, 0, 0, None);
    for row in rows.clone() {
        let width = width(row);
        let index = if width > 1 { index(row) } else { None };
        (len, pairs) = (len + 1, pairs + usize::from(width == 2));
        numbered += usize::from(index.is_some() && index == expected);
        expected = index.and_then(|index| index.checked_add(1));
    }
    if pairs == len && numbered + 1 == len && len >= ROWS_OF_A_B_FILE {
        return Ok(true);
    }
    let lengths = rows.clone().flat_map(|(_, row)| fields(row)).filter_map(|field| run(field).ok());
    let two_columns = len > 1 && pairs == len && !lengths.is_sorted();
    if !two_columns && (numbered == 0 || 2 * numbered + 1 < len) {
        return Ok(false);
    }
    let odd_width = rows.clone().find(|&row| width(row) != 2).map(|(line, _)| (line, "it does not have two columns"));
    let odd_index =
        steps.clone().find(|&step| !counts_on(step)).map(|(_, (line, _))| (line, "its index is not the next"));
    let (line, why) = odd_width.into_iter().chain(odd_index).min().unwrap_or((line, "two lines are too few to tell"));
    Err(format!("line {line}: this could be a b-file or a list of moves ({why}), so write one move on each line"))
}

/// Refuses `1,296` and `1 296`, unless other lines show that the same mark separates moves.
fn refuse_grouped_digits<'a>(rows: impl Iterator<Item = Row<'a>> + Clone) -> Result<(), String> {
    for (mark, others) in [(',', " \t;|[]{}()"), (' ', ",\t;|[]{}()")] {
        let pieces = rows.clone().flat_map(|(line, row)| {
            let unquoted = row.split('"').step_by(2).flat_map(|part| part.split(|c| others.contains(c)));
            unquoted.map(move |piece| (line, piece.trim_matches(mark)))
        });
        let mut marked = pieces.filter(|(_, piece)| piece.contains(mark));
        let one_spaced_line = mark == ' ' && rows.clone().nth(1).is_none();
        if !one_spaced_line
            && marked.clone().all(|(_, piece)| is_grouped(piece, &[mark]))
            && let Some((line, piece)) = marked.next()
        {
            let piece = quoted(piece);
            return Err(format!(
                "line {line}: {piece} could be one move or several, so write one move on each line, in plain digits"
            ));
        }
    }
    Ok(())
}
