//! A table with a column of games, such as the CSV of a survey, also after a spreadsheet has saved it.

use csv::{ReaderBuilder, StringRecord};

use super::quoted;
use super::text::content;

/// What a column of games may be headed. Of several such columns, the one whose name comes first here is read.
const NAMES: [&str; 8] = ["game", "games", "code", "codes", "set", "sets", "take", "moves"];
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// Whether this is what a column of games may be headed.
pub(super) fn names_games(cell: &str) -> bool {
    NAMES.iter().any(|name| cell.eq_ignore_ascii_case(name))
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
        .into_records()
}

/// How many cells a record has, but for the empty ones at its end.
fn width(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| content(cell).is_empty()).count()
}

/// The first and the last move of a set that is written as `5` or `1-3`.
fn one_run(set: &str) -> Option<(u64, u64)> {
    let (first, last) = set.split_once('-').unwrap_or((set, set));
    Some((first.parse().ok()?, last.parse().ok()?))
}

/// Whether a line is the names of several columns. In a title, a blank would follow each comma.
pub(super) fn has_column_names(line: &str) -> bool {
    let mut cells = line.split(DELIMITERS.map(char::from)).map(|cell| cell.trim_start_matches('"'));
    cells.clone().nth(1).is_some() && cells.all(|cell| cell.starts_with(char::is_alphabetic))
}

/// The line that names the columns of a table.
pub(super) struct Heading {
    cells: StringRecord,
    delimiter: u8,
    /// The column of the games.
    column: usize,
}

impl Heading {
    /// It is `None` unless the line has several cells, one of which names the games.
    pub fn of(line: &str) -> Option<Heading> {
        DELIMITERS.into_iter().find_map(|delimiter| {
            let cells = records(line, delimiter).next()?.ok().filter(|cells| width(cells) > 1)?;
            let column_of = |name: &&str| cells.iter().position(|cell| content(cell).eq_ignore_ascii_case(name));
            let column = NAMES.iter().find_map(column_of)?;
            Some(Heading { cells, delimiter, column })
        })
    }

    /// Says which column is read, unless it is a survey's own.
    pub fn note(&self) -> Option<String> {
        let name = content(&self.cells[self.column]);
        (!name.eq_ignore_ascii_case(NAMES[0])).then(|| format!("the games are read from the column {}", quoted(name)))
    }

    /// Passes the line number and the game of each row to `take`. The heading is on `heading_line` of `text`.
    pub fn for_each_game(
        &self,
        text: &str,
        heading_line: usize,
        mut take: impl FnMut(usize, &str) -> Result<(), String>,
    ) -> Result<(), String> {
        let start: usize = text.split_inclusive('\n').take(heading_line).map(str::len).sum();
        let rows = &text[start..];
        for record in records(rows, self.delimiter) {
            let record = record.map_err(|error| error.to_string())?;
            let line = heading_line + record.position().map_or(0, |position| position.line() as usize);
            // Such a cell would swallow all the rows after it.
            if record.iter().next_back().is_some_and(|cell| cell.ends_with('\n')) && rows.matches('"').count() % 2 == 1
            {
                return Err(format!("line {line}: a quote is not closed"));
            }
            if self.is_no_row(&record) {
                continue;
            }
            if width(&record) > self.cells.len() {
                return Err(format!("line {line} has more cells than the heading, so put a set with commas in quotes"));
            }
            match record.get(self.column).map(content) {
                None | Some("") => return Err(format!("line {line} has no game")),
                Some(game) if self.could_be_no_whole_game(game, &record) => {
                    return Err(format!(
                        "line {line}: {} could be a row's number or only a part of a game; write each game in full and \
                         in quotes, as in \"take 2,5,7\" or \"code 4.0\"",
                        quoted(game)
                    ));
                }
                Some(game) => take(line, game)?,
            }
        }
        Ok(())
    }

    /// Whether the `game` of a record may be its number, a number that a spreadsheet made of a game, or the start of a
    /// set whose other moves are in the next cells.
    fn could_be_no_whole_game(&self, game: &str, record: &StringRecord) -> bool {
        if game.matches('"').count() % 2 == 1 {
            return true;
        }
        let named_set = game.strip_prefix("take ");
        let Some((first, last)) = one_run(named_set.unwrap_or(game)) else { return false };
        let next_number = record.get(self.column + 1).and_then(|cell| content(cell).parse::<u64>().ok());
        let is_next_a_period = self.cells.get(self.column + 1).is_some_and(|name| content(name) == "period");
        // The period of one run of moves is the sum of its ends, so this is a row as a survey wrote it.
        if is_next_a_period && next_number == Some(first.saturating_add(last)) {
            return false;
        }
        let could_go_on = self.delimiter == b',' && next_number.is_some();
        match named_set {
            Some(_) => could_go_on && is_next_a_period,
            None => could_go_on || first == last,
        }
    }

    /// Whether a record is blank, a comment, or the heading again, as in the joined parts of a survey.
    fn is_no_row(&self, record: &StringRecord) -> bool {
        let is_comment = record.get(0).is_some_and(|first| !first.trim().is_empty() && content(first).is_empty());
        is_comment || width(record) == 0 || record.iter().map(content).eq(self.cells.iter().map(content))
    }
}

/// Whether a line with no heading above it may be a game with its period, and not just the moves of one set.
pub(super) fn could_be_a_row(line: &str) -> bool {
    // A survey needs no quotes for a set that is one run of moves, and its preperiod is 0 or missing.
    let third_cell = line.split([',', ';', '\t']).nth(2).map(|cell| cell.trim_matches([' ', '"']));
    let has_preperiod = matches!(third_cell, Some("0" | ""));

    let has_quoted_commas = line.split('"').skip(1).step_by(2).any(|cell| cell.contains(','));
    let is_one_cell = line.matches('"').count() == 2 && line.starts_with('"') && line.ends_with('"');

    let pieces = || line.split([' ', '\t', ';', '|']).filter(|piece| !piece.is_empty());
    let are_two_numbers =
        |(left, right): (&str, &str)| left.ends_with(char::is_numeric) && right.starts_with(char::is_numeric);
    let has_two_separators = line.contains(',') && pieces().zip(pieces().skip(1)).any(are_two_numbers);

    has_preperiod || has_quoted_commas && !is_one_cell || has_two_separators
}
