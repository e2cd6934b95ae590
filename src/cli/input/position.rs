//! A position of the Flipping Game, drawn in a text file with its top row first.

use std::path::Path;

use mexwave_games::Position;

use super::quoted;
use super::text::{self, Parsed, content};
use crate::cli::failure::Failure;

const LEGEND: &str = "a white disk is O, W or 1, and a black one is ., B or 0";

/// Reads a position from a file, or from standard input for `-`.
pub fn position(path: &Path) -> Result<Position, Failure> {
    text::load(path, parse)
}

fn is_white(character: char) -> Option<bool> {
    match character {
        'O' | 'o' | 'W' | 'w' | '1' | '○' => Some(true),
        '.' | 'B' | 'b' | '0' | '●' | '·' => Some(false),
        _ => None,
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || ",;|\"'[]\u{feff}".contains(character)
}

/// The characters of a line that stand for something.
fn marks(line: &str) -> impl Iterator<Item = char> + Clone {
    line.chars().filter(|&character| !is_separator(character))
}

fn is_row(line: &str) -> bool {
    marks(line).next().is_some() && marks(line).all(|mark| is_white(mark).is_some())
}

pub(super) fn parse(text: &str) -> Result<Parsed<Position>, String> {
    let lines = (1_u64..).zip(text.lines());
    let first = lines.clone().find(|(_, line)| is_row(content(line)));
    let width = first.map_or(0, |(_, line)| marks(content(line)).count());
    let (mut white, mut notes, mut symbols) = (Vec::new(), Vec::new(), Symbols::default());
    for (number, whole) in lines.clone() {
        let line = content(whole);
        if draws_with_hashes(whole, width) {
            return Err(format!("line {number}: # begins a comment, but here it could be a disk; {LEGEND}"));
        }
        if let Some((column, stray)) = (1..).zip(line.chars()).find(|&(_, c)| !is_separator(c) && is_white(c).is_none())
        {
            if !white.is_empty() || !is_title(line, width) {
                return Err(format!(
                    "line {number}, character {column}: {} is no disk; {LEGEND}",
                    quoted(&stray.to_string())
                ));
            }
            if notes.len() < 5 {
                notes.push(format!("line {number}, {}, was taken for a title", quoted(line)));
            }
            continue;
        }
        let before = white.len();
        for mark in marks(line) {
            white.push(symbols.read(mark).map_err(|fault| format!("line {number}: {fault}"))?);
        }
        let disks = white.len() - before;
        if let Some((first, _)) = first.filter(|_| disks != 0 && disks != width) {
            return Err(format!("line {number} has {disks} disks, but line {first} has {width}"));
        }
    }
    if white.is_empty() {
        return Err(format!("it has no row of disks; {LEGEND}"));
    }
    if symbols.0.contains(&None) {
        refuse_blanks_as_disks(lines.filter(|(_, line)| is_row(content(line))))?;
    }
    Ok(Parsed { value: Position::new(width, white).map_err(|error| error.to_string())?, notes })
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
    let (len, stray_count) = (marks(line).count(), strays.clone().count());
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
    match rows.find(|(_, line)| !places(line).eq(places(top))) {
        Some((number, _)) => {
            Err(format!("line {number} does not line up with line {first}, and a blank is no disk; {LEGEND}"))
        }
        None => Ok(()),
    }
}
