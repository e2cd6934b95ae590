//! A position of the Flipping Game, drawn in a text file with its top row first.

use std::path::Path;

use mexwave_games::Position;

use super::parting::Parting;
use super::quoted;
use super::syntax::{self, Cells, Row};
use super::text::{self, Parsed, content};
use crate::Result;

const LEGEND: &str = "a white disk is O, W, H or 1, and a black one is ., B, T or 0";

/// Reads a position from a file, or from standard input for `-`.
pub fn position(path: &Path) -> Result<Parsed<Position>> {
    text::load(path, parse)
}

fn is_white(character: char) -> Option<bool> {
    match character {
        'O' | 'o' | 'W' | 'w' | 'H' | 'h' | '1' | '○' => Some(true),
        '.' | 'B' | 'b' | 'T' | 't' | '0' | '●' | '·' => Some(false),
        _ => None,
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || ",;|\"'[]{}()\u{feff}".contains(character)
}

/// The characters of a line that stand for something.
fn marks(line: &str) -> impl Iterator<Item = char> + Clone {
    line.chars().filter(|&character| !is_separator(character))
}

fn is_row(line: &str) -> bool {
    marks(line).next().is_some() && marks(line).all(|mark| is_white(mark).is_some())
}

/// What a whole line has. One line may hold all rows of a board, so it is searched only once.
#[derive(Clone, Copy)]
struct LineFacts {
    line: u64,
    has_quotes: bool,
    /// Whether it has a digit or a letter of `1e0`, so that its disks are values and not a drawing.
    has_values: bool,
    has_commas: bool,
    has_tabs: bool,
    /// A semicolon at its end does not count.
    has_semicolons: bool,
}

impl LineFacts {
    fn of(row: &Row) -> LineFacts {
        LineFacts {
            line: row.line,
            has_quotes: row.text.contains(['"', '\'']),
            has_values: row.text.contains(['1', '0', 'e', 'E']),
            has_commas: row.text.contains(','),
            has_tabs: row.text.contains('\t'),
            has_semicolons: row.text.trim_end_matches(';').contains(';'),
        }
    }
}

/// The disk of a cell that is a value and not a drawing: `True`, `1.0`, or NumPy's `1.` beside other cells.
fn value_of(cell: &str, row: &Row, facts: LineFacts) -> Option<char> {
    let is_drawn = cell == "1." && (row.cells.len() == 1 && row.depth == 0 || facts.has_quotes);
    let mantissa = cell.trim_end_matches("e+00").trim_end_matches("E+00");
    let is_float = matches!(mantissa.trim_end_matches('0'), "0." | "1.") || matches!(mantissa, "0" | "1");
    match cell {
        "True" | "true" | "TRUE" => Some('1'),
        "False" | "false" | "FALSE" => Some('0'),
        _ if is_float && !is_drawn => cell.chars().next(),
        _ => None,
    }
}

/// The characters that stand for a cell's disks.
fn disks_of<'a>(cell: &'a str, row: &Row, facts: LineFacts) -> impl Iterator<Item = char> + Clone + use<'a> {
    let value = value_of(cell, row, facts);
    value.into_iter().chain(marks(cell).filter(move |_| value.is_none()))
}

struct BoardCells {
    /// How many disks the first line that has nothing else holds.
    width: usize,
}

impl Cells for BoardCells {
    const WRAPS: bool = false;

    fn are_data(&self, rows: &[Row], is_labelled: bool) -> bool {
        let facts = LineFacts::of(&rows[0]);
        let has_only_disks = |row: &Row| row.cells.iter().flat_map(|cell| disks_of(cell, row, facts)).all(is_disk);
        let begins_a_list = rows[0].depth > 0 && disks_of(rows[0].cells[0], &rows[0], facts).all(is_disk);
        begins_a_list || !is_labelled && rows.iter().all(has_only_disks)
    }

    fn check_title(&self, line: u64, text: &str, _: usize) -> Result<(), String> {
        let stray = text.chars().find(|&mark| !is_separator(mark) && !is_disk(mark));
        match stray {
            None => Err(format!("line {line}: its brackets do not match")),
            Some(_) if is_title(text, self.width) => Ok(()),
            Some(stray) => Err(no_disk(line, text, stray)),
        }
    }
}

fn is_disk(mark: char) -> bool {
    is_white(mark).is_some()
}

fn no_disk(line: u64, text: &str, stray: char) -> String {
    let column = text.chars().take_while(|&mark| mark != stray).count() + 1;
    format!("line {line}, character {column}: {} is no disk; {LEGEND}", quoted(&stray.to_string()))
}

pub(super) fn parse(text: &str) -> Result<Parsed<Position>, String> {
    let drawn = (1_u64..).zip(text.lines()).filter(|(_, line)| is_row(content(line)));
    let width = drawn.clone().next().map_or(0, |(_, line)| marks(content(line)).count());
    if let Some((number, _)) = (1..).zip(text.lines()).find(|(_, line)| draws_with_hashes(line, width)) {
        return Err(format!("line {number}: # begins a comment, but here it could be a disk; {LEGEND}"));
    }
    let mut grid = Grid::default();
    let mut parting = Parting::new(text);
    let notes = syntax::read_file(text, &BoardCells { width }, |row| {
        grid.add(&row)?;
        parting.check(&row, grid.rows.len())
    })?;
    let Some(&(first, mut width)) = grid.rows.first() else { return Err(format!("it has no row of disks; {LEGEND}")) };
    if let Some((number, disks)) = grid.rows.iter().find(|row| row.1 != width) {
        return Err(format!("line {number} has {disks} disks, but line {first} has {width}"));
    }
    match grid.first {
        Some(top) if top.depth == 0 && grid.symbols.0.contains(&None) => refuse_blanks_as_disks(drawn)?,
        // MATLAB's column, `[1; 0; 1]`.
        Some(top) if top.depth == 1 && grid.rows.len() == 1 && top.has_semicolons => width = 1,
        _ => {}
    }
    Ok(Parsed::new(Position::new(width, grid.white).map_err(|error| error.to_string())?, notes))
}

/// The disks read so far.
#[derive(Default)]
struct Grid {
    white: Vec<bool>,
    /// The line of each row, and how many disks it has.
    rows: Vec<(u64, usize)>,
    symbols: Symbols,
    first: Option<TopRow>,
    /// Those of the line of the last row.
    facts: Option<LineFacts>,
}

#[derive(Clone, Copy)]
struct TopRow {
    depth: usize,
    has_semicolons: bool,
}

impl Grid {
    fn add(&mut self, row: &Row) -> Result<(), String> {
        let Row { line, depth, .. } = *row;
        let facts = self.facts.filter(|facts| facts.line == line).unwrap_or_else(|| LineFacts::of(row));
        self.facts = Some(facts);
        let top = *self.first.get_or_insert(TopRow { depth, has_semicolons: facts.has_semicolons });
        if depth != top.depth || depth > 2 {
            return Err(format!("line {line}: a board is a list of rows, and a row is a list of disks"));
        }
        let is_long = |cell: &&str| disks_of(cell, row, facts).nth(1).is_some();
        let has_long = row.cells.iter().any(is_long);
        let has_short = !row.cells.iter().all(is_long);
        if row.has_gap || depth == 0 && has_short && has_empty_cell_at_an_end(row, facts) {
            return Err(format!("line {line} has an empty cell, which could be a disk or nothing; {LEGEND}"));
        }
        if has_short && row.cells.contains(&"...") && facts.has_values {
            return Err(format!("line {line}: '...' stands for disks that are left out, so print the whole board"));
        }
        // A list of drawings, `["O.O", "..O"]`, has a row in each cell.
        let has_row_in_each_cell = has_long && depth > 0;
        for (index, cell) in row.cells.iter().enumerate() {
            // A line continues the previous row only inside the inner list of `[[...], [...]]`.
            if has_row_in_each_cell || index == 0 && !(row.continues && depth == 2) {
                self.rows.push((line, 0));
            }
            for mark in disks_of(cell, row, facts) {
                if !is_disk(mark) {
                    return Err(no_disk(line, row.text, mark));
                }
                self.white.push(self.symbols.read(mark).map_err(|fault| format!("line {line}: {fault}"))?);
                if let Some((_, disks)) = self.rows.last_mut() {
                    *disks += 1;
                }
            }
        }
        if has_long && depth == 0 && row.cells.len() > 1 && (facts.has_commas || facts.has_semicolons) {
            return Err(format!("line {line}: a cell has several disks, so put each row on a line of its own"));
        }
        Ok(())
    }
}

/// Whether a row of a table begins or ends with an empty cell.
fn has_empty_cell_at_an_end(row: &Row, facts: LineFacts) -> bool {
    let ends_as_in_matlab = row.text.ends_with(';') && !facts.has_semicolons && row.cells.len() > 1;
    // After a lone disk, or disks with spaces between them, a tab is only a blank.
    let has_delimiters = facts.has_commas || facts.has_tabs || row.text.contains(';');
    row.indent > 0 || row.ends_open && has_delimiters && !ends_as_in_matlab
}

/// The character that the file uses for black, and that for white. A second one is more likely a slip than a disk.
#[derive(Default)]
struct Symbols([Option<char>; 2]);

impl Symbols {
    fn read(&mut self, mark: char) -> Result<bool, String> {
        let white = is_white(mark) == Some(true);
        let first = *self.0[usize::from(white)].get_or_insert(mark);
        if !first.eq_ignore_ascii_case(&mark) {
            let colour = if white { "white" } else { "black" };
            return Err(format!("both '{first}' and '{mark}' stand for a {colour} disk, so keep to one of them"));
        }
        if self.0 == [Some('0'), Some('O')] {
            return Err("the letter O (white) and the digit 0 (black) look alike, so use O and ., or 1 and 0".into());
        }
        Ok(white)
    }
}

/// Whether a line above the board is words, and not a row with a slip in it.
fn is_title(line: &str, width: usize) -> bool {
    let mut strays = marks(line).filter(|&mark| is_white(mark).is_none());
    let len = marks(line).count();
    let stray_count = strays.clone().count();
    let first = strays.next();
    let second = strays.find(|&mark| Some(mark) != first);
    let varied = strays.any(|mark| Some(mark) != first && Some(mark) != second);
    let disks: usize = line.split(is_separator).filter(|word| is_row(word)).map(|word| word.chars().count()).sum();
    let nearly_a_row = disks > 0 && disks + 1 >= width;
    !nearly_a_row && (varied || width > 0 && len != width && 2 * stray_count >= len)
}

/// Whether a line would make sense as a row in which `#` is a disk.
fn draws_with_hashes(line: &str, width: usize) -> bool {
    let Some((before, after)) = line.split_once('#') else { return false };
    let touches_a_disk = before.chars().next_back().and_then(is_white).is_some();
    let only_disks = marks(line).all(|mark| mark == '#' || is_white(mark).is_some());
    let fills_a_row = width > 1 && marks(line).count() == width;
    only_disks && (touches_a_disk || fills_a_row || marks(after).any(|mark| mark != '#'))
}

/// With only one colour drawn, rows that do not line up suggest that blanks were meant as the other.
fn refuse_blanks_as_disks<'a>(mut rows: impl Iterator<Item = (u64, &'a str)>) -> Result<(), String> {
    let places = |line: &'a str| {
        let disks = line.trim_start_matches('\u{feff}').chars().take_while(|&c| c != '#' && c != '/').enumerate();
        disks.filter_map(|(place, character)| is_white(character).map(|_| place))
    };
    let Some((first, top)) = rows.next() else { return Ok(()) };
    let top_places: Vec<usize> = places(top).collect();
    match rows.find(|(_, line)| !places(line).eq(top_places.iter().copied())) {
        Some((number, _)) => {
            Err(format!("line {number} does not line up with line {first}, and a blank is no disk; {LEGEND}"))
        }
        None => Ok(()),
    }
}
