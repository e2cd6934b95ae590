//! Text files, whichever editor or spreadsheet saved them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use mexwave_proto::as_text;

use crate::cli::failure::Failure;
use crate::cli::output;

/// The size of the largest file that is read.
const LARGEST_FILE: u64 = 100 << 20;

/// What a file holds, and what its reader should be told about how it was understood.
#[derive(Debug, PartialEq)]
pub(super) struct Parsed<T> {
    pub value: T,
    pub notes: Vec<String>,
}

/// Reads and parses a file, or standard input for `-`. Its notes go to stderr, and its faults are usage errors.
pub(super) fn load<T>(path: &Path, parse: impl Fn(&str) -> Result<Parsed<T>, String>) -> Result<T, Failure> {
    let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
    let bytes = read(path).map_err(|cause| Failure::Usage(format!("cannot read {name}: {cause}")))?;
    let parsed = decode(&bytes).and_then(|text| parse(&text));
    let Parsed { value, notes } = parsed.map_err(|fault| Failure::Usage(format!("{name}: {fault}")))?;
    notes.iter().for_each(|note| output::note(format_args!("note: {name}: {note}")));
    Ok(value)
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

/// The text of a file, with lines that end in LF.
pub(super) fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = io::read_to_string(as_text(bytes)).map_err(|error| error.to_string())?;
    Ok(plain(&text)?.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Text without NUL, which means nothing, or the Ctrl-Z that ends a file from DOS.
pub(super) fn plain(text: &str) -> Result<String, String> {
    // A run of zeros is also what a crash leaves in place of lost data.
    if text.contains(|c| matches!(c, '\x01'..='\x08')) || text.contains("\0\0\0\0") {
        return Err("it is not plain text, so save it as text or CSV".into());
    }
    Ok(text.replace('\0', "").trim_end_matches('\x1a').to_owned())
}

/// A line without its comment and the blanks around it. Byte-order marks can begin any line of joined files, and
/// a Markdown fence is no content.
pub(super) fn content(line: &str) -> &str {
    // Nearly every line of a large file is only digits and spaces.
    if line.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ') {
        return line.trim_ascii();
    }
    let comment = line.match_indices('#').find(|&(at, _)| !is_failed_cell(&line[at..]));
    let line = comment.map_or(line, |(at, _)| &line[..at]);
    let line = line.split_once("//").map_or(line, |(before, _)| before);
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if line.starts_with("```") { "" } else { line }
}

/// Whether text begins with what a spreadsheet writes in place of a number that it could not compute.
pub(super) fn is_failed_cell(text: &str) -> bool {
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"].iter().any(|error| text.starts_with(error))
}
