//! Text files, whichever editor or spreadsheet saved them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;

use crate::{Error, Result};

/// The size of the largest file that is read.
const LARGEST_FILE: u64 = 100 << 20;

/// What a text holds, and what its reader should be told about how it was understood.
#[derive(Clone, Debug, PartialEq)]
pub struct Parsed<T> {
    /// What it holds.
    pub value: T,
    /// What was dropped from it, or taken in one of several ways.
    pub notes: Vec<String>,
    /// Whether it listed moves of 2^64 or more, which were dropped.
    pub(super) has_lost_moves: bool,
}

impl<T> Parsed<T> {
    pub(super) fn new(value: T, notes: Vec<String>) -> Parsed<T> {
        Parsed { value, notes, has_lost_moves: false }
    }

    /// Fails if moves were dropped, which only a bounded heap can do without.
    pub(super) fn with_every_move(self) -> Result<Parsed<T>, String> {
        if self.has_lost_moves {
            return Err("a period depends on every move, and cannot be found with one of 2^64 or more".to_owned());
        }
        Ok(self)
    }
}

/// Reads and parses a file, or standard input for `-`. Its notes and its faults name the file.
pub(super) fn load<T>(path: &Path, parse: impl Fn(&str) -> Result<Parsed<T>, String>) -> Result<Parsed<T>> {
    let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
    let bytes = read(path).map_err(|cause| Error::invalid(format!("cannot read {name}: {cause}")))?;
    let parsed = decode(&bytes).and_then(|text| parse(&text));
    let mut parsed = parsed.map_err(|fault| Error::invalid(format!("{name}: {fault}")))?;
    for note in &mut parsed.notes {
        *note = format!("{name}: {note}");
    }
    Ok(parsed)
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        return Err(io::Error::other("it is larger than the limit of 100 MB"));
    }
    Ok(bytes)
}

/// The text of a file, with lines that end in LF. It is UTF-8, unless a byte-order mark says otherwise.
pub(super) fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, _, _) = UTF_8.decode(bytes);
    check_plain(&text)?;
    // On Windows, Python's `csv` ends a line with CR CR LF, unless its file is opened with care.
    Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

/// Fails on the control characters of a binary file. Zeros are also what a crash leaves in place of lost data.
pub(super) fn check_plain(text: &str) -> Result<(), String> {
    if text.contains(|c| matches!(c, '\0'..='\x08' | '\x1a')) {
        return Err("it is not plain text, so save it as text or CSV, in UTF-8".into());
    }
    Ok(())
}

/// A line without its comment and the blanks around it. Byte-order marks can begin any line of joined files, and
/// neither a Markdown fence nor Excel's `sep=` is content.
pub(super) fn content(whole: &str) -> &str {
    // Nearly every line of a large file is only digits and spaces.
    if whole.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ') {
        return whole.trim_ascii();
    }
    let comment = whole.match_indices('#').find(|&(at, _)| !is_failed_cell(&whole[at..]));
    let line = comment.map_or(whole, |(at, _)| &whole[..at]);
    let line = line.split_once("//").map_or(line, |(before, _)| before);
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if line.starts_with("```") || is_sep_line(whole) { "" } else { line }
}

/// Whether this is the line, such as `sep=;`, from which Excel reads the delimiter of a CSV.
fn is_sep_line(line: &str) -> bool {
    line.trim_matches(['"', ' ', '\u{feff}'])
        .strip_prefix("sep=")
        .is_some_and(|delimiter| [",", ";", "\t", "|"].contains(&delimiter))
}

/// Whether text begins with what a spreadsheet writes in place of a number that it could not compute.
pub(super) fn is_failed_cell(text: &str) -> bool {
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"].iter().any(|error| text.starts_with(error))
}
