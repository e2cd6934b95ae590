//! The one grammar of move sets, heaps and boards. It cuts text into rows of cells, and leaves their meaning to them.
//!
//! A row ends with its line, at a bracket, or at a semicolon as in `[1 0; 0 1]`. Blanks, commas, semicolons and bars
//! separate its cells. What programs print around their data is understood and dropped: a label (`S =`, `Out[1]=`), a
//! constructor (`array(`, `c(`), and R's indexes (`[5]`, `[2,]`). Any other word is a cell, so it cannot go unnoticed.

use std::cell::LazyCell;

use super::label::{check_label, check_title};
use super::number::is_grouped;
use super::quoted;
use super::text::content;

/// Functions that make a list of just what they are given.
const CONSTRUCTORS: [&str; 11] =
    ["array", "c", "frozenset", "list", "mat", "matrix", "set", "tensor", "tuple", "vec!", "vecsmall"];
const MOST_OPEN_BRACKETS: usize = 8;
const MOST_NOTES: usize = 5;

/// Cells that belong together, on one line.
#[derive(Clone, Debug, Default)]
pub(super) struct Row<'a> {
    pub line: u64,
    /// The line, without its comment and its label.
    pub text: &'a str,
    pub cells: Vec<&'a str>,
    /// How many lists it is inside.
    pub depth: usize,
    /// How many outermost lists have begun, its own included.
    pub outer_lists: u64,
    /// Whether it carries on the list of the row before.
    pub continues: bool,
    /// Whether it follows the index of its first cell, as the lines of an R vector do.
    pub is_indexed: bool,
    /// The empty cells before its first.
    pub indent: usize,
    /// Whether there is an empty cell between two of its cells.
    pub has_gap: bool,
    /// Whether a comma, a semicolon or a tab follows its last cell.
    pub ends_open: bool,
}

#[derive(Clone, Copy)]
struct Bracket {
    closer: char,
    line: u64,
    /// False for the parentheses of `array([1, 4])` and of `np.int64(4)`.
    is_list: bool,
}

/// Reads lines in order, and remembers the brackets that they leave open.
#[derive(Clone, Default)]
pub(super) struct Reader {
    /// Whether `1,296` stays one cell. In quotes it always does, and keeps them.
    pub keeps_thousands: bool,
    open: Vec<Bracket>,
    outer_lists: u64,
    /// Whether the innermost open list has had a cell.
    is_in_row: bool,
    next_index: Option<u64>,
}

impl Reader {
    /// The rows of a line that has no label.
    pub fn rows<'a>(&mut self, line: u64, whole: &'a str) -> Result<Vec<Row<'a>>, String> {
        let (mut rest, index) = self.after_index(content(whole))?;
        let blank = Row { line, text: rest, ..Row::default() };
        // Tabs are delimiters in a table that has no others, and blanks anywhere else.
        let tabs_delimit = self.open.is_empty() && !rest.contains([',', ';', '[', '{', '(']);
        let indent = whole.bytes().take_while(|&byte| byte == b'\t').count();
        let mut delimiters = if tabs_delimit && !rest.contains(' ') { indent } else { 0 };
        let is_column = LazyCell::new(|| blank.text.split_once(';').is_some_and(is_column));
        let mut rows = Vec::new();
        let mut row = Row { continues: self.is_in_row, ..blank.clone() };
        while let Some(first) = rest.chars().next() {
            let mut len = first.len_utf8();
            let mut ends_row = false;
            match first {
                '[' | '{' | '(' => ends_row = self.push(first, line, true)?,
                ']' | '}' | ')' => match self.open.pop() {
                    Some(bracket) if bracket.closer == first => ends_row = bracket.is_list,
                    // The item of a numbered list: `1) 4`.
                    None if first == ')' && rows.is_empty() && row.cells.len() == 1 => {}
                    _ => return Err(format!("'{first}' closes no bracket of its kind")),
                },
                ';' if self.depth() == 1 && row.cells.len() > 1 && !*is_column => {
                    ends_row = true;
                }
                ',' | ';' => delimiters += 1,
                '\t' => delimiters += usize::from(tabs_delimit),
                '\\' if rest[1..].starts_with(['{', '}']) => {}
                _ => {
                    let word = self.word(rest);
                    len = len.max(word.len());
                    let cell = word.trim().trim_matches('\'');
                    let after = &rest[len..];
                    if let Some(is_list) = constructor(cell, after) {
                        if after.starts_with('(') {
                            len += 1;
                            ends_row = self.push('(', line, is_list)?;
                        }
                    } else if !cell.is_empty() && !cell.starts_with("dtype=") {
                        if row.cells.is_empty() {
                            row.depth = self.depth();
                            row.outer_lists = self.outer_lists;
                            row.indent = delimiters;
                        }
                        row.has_gap |= delimiters > 1 && !row.cells.is_empty();
                        row.cells.push(cell);
                        delimiters = 0;
                    }
                }
            }
            if ends_row {
                let ended = std::mem::replace(&mut row, blank.clone());
                if !ended.cells.is_empty() {
                    rows.push(ended);
                }
                delimiters = 0;
            }
            rest = &rest[len..];
        }
        self.is_in_row = !self.open.is_empty() && (row.continues || !row.cells.is_empty());
        if let Some(index) = index {
            row.depth = 1;
            row.is_indexed = true;
            row.continues = self.next_index.is_some();
            self.next_index = Some(index.saturating_add(row.cells.len() as u64));
        }
        row.ends_open = delimiters > 0 || tabs_delimit && whole.ends_with('\t');
        if !row.cells.is_empty() {
            rows.push(row);
        }
        Ok(rows)
    }

    /// Fails if a bracket is still open, which suggests that the text was cut short.
    pub fn finish(&self) -> Result<(), String> {
        let unclosed = |open: &Bracket| format!("line {}: its bracket has no closing '{}'", open.line, open.closer);
        self.open.first().map_or(Ok(()), |open| Err(unclosed(open)))
    }

    pub fn depth(&self) -> usize {
        self.open.iter().filter(|bracket| bracket.is_list).count()
    }

    /// Opens a bracket, and returns `is_list`.
    fn push(&mut self, opener: char, line: u64, is_list: bool) -> Result<bool, String> {
        if self.open.len() == MOST_OPEN_BRACKETS {
            return Err("its brackets are nested too deeply".into());
        }
        let closer = match opener {
            '[' => ']',
            '{' => '}',
            _ => ')',
        };
        self.outer_lists += u64::from(is_list && self.depth() == 0);
        self.open.push(Bracket { closer, line, is_list });
        Ok(is_list)
    }

    /// The word that `text` begins with, which is empty if it begins with a blank or a quote.
    fn word<'a>(&self, text: &'a str) -> &'a str {
        let ends =
            |c: char| matches!(c, ' ' | '\t' | ';' | '|' | '[' | ']' | '{' | '}' | '(' | ')' | '"' | '$' | '\u{feff}');
        let in_quotes = text.strip_prefix('"').and_then(|text| text.split_once('"'));
        if let Some((number, _)) = in_quotes.filter(|(number, _)| is_grouped(number, &[','])) {
            return &text[..number.len() + 2];
        }
        // No number that fits 64 bits is longer, and looking further would make a long line slow.
        let ahead = text.get(..text.len().min(28)).unwrap_or_default();
        let number = ahead.split(ends).next().unwrap_or_default().trim_end_matches(',');
        if self.keeps_thousands && is_grouped(number, &[',']) {
            return number;
        }
        let word = text.split(|c| c == ',' || ends(c)).next().unwrap_or_default();
        if text[word.len()..].starts_with('}') { word.trim_end_matches('\\') } else { word }
    }

    /// A line without the index that R prints before it, and that index if it is a vector's.
    fn after_index<'a>(&mut self, text: &'a str) -> Result<(&'a str, Option<u64>), String> {
        let split = text.strip_prefix(['[', '(']).and_then(|text| text.split_once([']', ')']));
        let is_data = |rest: &str| rest.trim_start().starts_with(|c: char| c.is_alphanumeric() || c == '"');
        let Some((index, rest)) = split.filter(|(_, rest)| self.open.is_empty() && is_data(rest)) else {
            return Ok((text, None));
        };
        let Ok(number) = index.trim_end_matches(',').parse::<u64>() else { return Ok((text, None)) };
        if self.next_index.map_or(number > 1, |next| next != number) {
            return Err(format!("[{index}] looks like an index, but it does not follow from the lines above"));
        }
        if index.ends_with(',') {
            self.next_index = Some(number.saturating_add(1));
            return Ok((rest.trim_start(), None));
        }
        Ok((rest.trim_start(), Some(number)))
    }
}

/// Whether a list has one cell before its first semicolon, as `[1; 0; 1]` has.
fn is_column((before, _): (&str, &str)) -> bool {
    !before.trim_start_matches(['[', '{', '(', ' ']).trim_end().contains([' ', ',', '\t'])
}

/// If `word` is a constructor and `after` its arguments, whether the bracket that follows is itself the list.
fn constructor(word: &str, after: &str) -> Option<bool> {
    let arguments = if word == "vec!" && after.starts_with('[') { after } else { after.strip_prefix('(')? };
    let name = word.rsplit('.').next()?.to_ascii_lowercase();
    let is_number_type = ["int", "uint", "float", "bool_"].contains(&name.trim_end_matches(char::is_numeric));
    let is_list = !is_number_type && !arguments.trim_start().starts_with(['[', '{']);
    (is_number_type || CONSTRUCTORS.contains(&name.as_str())).then_some(is_list)
}

/// The inside of a JSON object or a Python dictionary, whose key is then a label. Any other text is returned whole.
fn without_braces(text: &str) -> &str {
    let inside = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')).map(str::trim);
    inside.filter(|inside| inside.starts_with(['"', '\''])).unwrap_or(text)
}

/// The label, and what follows it, of a line such as `moves = [1, 4]`, `x <- c(1, 4)` or `{"moves": [1, 4]}`.
pub(super) fn split_label(line: &str) -> Option<(&str, &str)> {
    let line = without_braces(content(line));
    if line.starts_with(|c: char| c.is_numeric() || "[{(".contains(c)) {
        return None;
    }
    let is_list = |(_, rest): &(&str, &str)| !rest.trim_start().starts_with(char::is_numeric) || rest.contains(',');
    let (label, rest) = line
        .split_once('=')
        .or(line.split_once("<<-"))
        .or(line.split_once("<-"))
        .or(line.split_once(':').filter(is_list))?;
    // The sign must not be inside a bracket, as that of `array([1], dtype=int)` is.
    let count = |brackets: [char; 3]| label.matches(brackets).count();
    (count(['[', '{', '(']) == count([']', '}', ')']) && !label.contains(',') && !label.ends_with("dtype"))
        .then_some((label, rest))
}

/// Whether a line is one of the headings that R and MATLAB print above columns.
fn is_column_heading(line: &str) -> bool {
    let words = || content(line).split_whitespace();
    let is_matlab = matches!(words().collect::<Vec<_>>()[..], ["Columns", _, "through", _] | ["Column", _]);
    is_matlab || words().next().is_some() && words().all(|word| word.starts_with("[,") && word.ends_with(']'))
}

/// What the cells of a file are.
pub(super) trait Cells {
    /// Whether the data may be printed in blocks of columns, one below the other.
    const WRAPS: bool;
    /// Whether these rows, of a line that has a label or not, are data and not a title.
    fn are_data(&self, rows: &[Row], is_labelled: bool) -> bool;
    /// Fails unless a line above the data is safe to skip. `earlier` lines were skipped.
    fn check_title(&self, line: u64, text: &str, earlier: usize) -> Result<(), String>;
}

/// Passes each row of a file to `take`. Returns a note for each of the first titles above them.
pub(super) fn read_file<'a, C: Cells>(
    text: &'a str,
    cells: &C,
    mut take: impl FnMut(Row<'a>) -> Result<(), String>,
) -> Result<Vec<String>, String> {
    let mut reader = Reader::default();
    let mut notes = Vec::new();
    let mut titles = 0;
    // The line of a label that has had data, and whether that data is complete.
    let mut has_begun = false;
    let mut label = None;
    let mut label_is_done = false;
    for (line, whole) in (1..).zip(text.lines()) {
        // Nearly every line of a large file is one plain number.
        if has_begun
            && label.is_none()
            && reader.open.is_empty()
            && !whole.is_empty()
            && whole.bytes().all(|byte| byte.is_ascii_digit())
        {
            take(Row { line, text: whole, cells: vec![whole], ..Row::default() })?;
            continue;
        }
        if whole.contains(['[', 'C']) && is_column_heading(whole) && (C::WRAPS || !has_begun) {
            continue;
        }
        let labelled = if has_begun { None } else { split_label(whole) };
        let at_line = |fault: String| format!("line {line}: {fault}");
        let before = (!has_begun).then(|| reader.clone());
        let rows = reader.rows(line, labelled.map_or(whole, |(_, rest)| rest));
        let is_data = |rows: &Vec<Row>| rows.is_empty() || cells.are_data(rows, labelled.is_some());
        if let Some(before) = before
            && !rows.as_ref().map_or(content(whole).starts_with(|c: char| c.is_numeric() || c == '['), is_data)
        {
            cells.check_title(line, content(whole), titles)?;
            check_title(content(whole)).map_err(at_line)?;
            if titles < MOST_NOTES {
                notes.push(format!("line {line}, {}, was taken for a title", quoted(content(whole))));
            }
            reader = before;
            titles += 1;
            continue;
        }
        let rows = rows.map_err(at_line)?;
        if let Some((label, data)) = labelled
            && let Some(note) = check_label(label, data).map_err(at_line)?
            && notes.len() < MOST_NOTES
        {
            notes.push(at_line(note));
        }
        let Some(last) = rows.last() else { continue };
        if label_is_done && let Some(label) = label {
            return Err(format!("line {label} could be a title or data, so remove its words or put # before it"));
        }
        has_begun = true;
        label = label.or(labelled.map(|_| line));
        label_is_done = reader.open.is_empty() && !last.ends_open;
        rows.into_iter().try_for_each(&mut take)?;
    }
    reader.finish().map(|()| notes)
}
