//! Positions of heaps, one on each line of a stream.

use std::collections::VecDeque;
use std::io::Read;

use super::label::{check_label, check_title};
use super::lines::{LONGEST_LINE, Lines};
use super::moves::{looks_numeric, words};
use super::number::{number, number_in_file};
use super::numbering::{Numbering, check_heading};
use super::quoted;
use super::syntax::{Reader, Row, split_label};
use super::text::{check_plain, content};
use crate::{Error, Result};

/// A heap on the command line.
pub fn heap(text: &str) -> Result<u64> {
    if text == "-" {
        return Err(Error::invalid("'-' is no heap: it stands for standard input, and must come alone"));
    }
    number(text).map_err(|fault| Error::invalid(format!("{} is no heap: {fault}", quoted(text))))
}

/// Reads positions as they arrive. Each is a line, or a list in brackets.
pub struct HeapLines<R> {
    lines: Lines<R>,
    /// A stream may never end, so its notes are passed on as they come.
    note: fn(String),
    line: String,
    reader: Reader,
    /// Whether a line of heaps has been seen, after which there can be no title.
    begun: bool,
    has_title: bool,
    numbering: Numbering,
    /// Positions that have been read and not yet returned. While a list is open, the last may still grow.
    waiting: VecDeque<Vec<u64>>,
    heaps: Vec<u64>,
}

impl<R: Read> HeapLines<R> {
    /// `note` is told of each line that is taken for a title.
    pub fn new(input: R, note: fn(String)) -> HeapLines<R> {
        let mut reader = Reader::default();
        reader.keeps_thousands = true;
        HeapLines {
            lines: Lines::new(input),
            note,
            line: String::new(),
            reader,
            begun: false,
            has_title: false,
            numbering: Numbering::default(),
            waiting: VecDeque::new(),
            heaps: Vec::new(),
        }
    }

    /// The heaps of the next position. `before_waiting` is called before each read that could block.
    pub fn next(&mut self, mut before_waiting: impl FnMut() -> Result<()>) -> Result<Option<&[u64]>> {
        while self.waiting.len() <= usize::from(self.reader.depth() > 0) {
            if !self.lines.read_into(&mut self.line, &mut before_waiting)? {
                self.reader.finish().map_err(|fault| Error::invalid(format!("standard input: {fault}")))?;
                return Ok(None);
            }
            // Nearly every line of a long stream is one plain number.
            if self.reader.depth() == 0
                && let Ok(heap) = self.line.parse()
            {
                self.begun = true;
                self.numbering = Numbering::None;
                self.heaps.clear();
                self.heaps.push(heap);
                return Ok(Some(&self.heaps));
            }
            self.parse_line().map_err(|fault| self.lines.fault(&fault))?;
        }
        self.heaps = self.waiting.pop_front().unwrap_or_default();
        Ok(Some(&self.heaps))
    }

    /// After an error, whether it puts the positions before it in doubt too, so that their answers should be withheld.
    pub fn has_refused_all(&self) -> bool {
        matches!(self.numbering, Numbering::Refused)
    }

    fn parse_line(&mut self) -> Result<(), String> {
        let line = &self.line;
        check_plain(line)?;
        if !self.begun {
            check_heading(content(line))?;
        }
        let labelled = split_label(line).filter(|(_, rest)| rest.contains(['[', '{', '(']));
        let (label, text) = labelled.unwrap_or(("", line));
        // A line with a number in it could be a position with a slip in it.
        let is_title = |text| words(text).any(|word| !word.ends_with("array")) && !words(text).any(looks_numeric);
        if !self.begun && is_title(content(text)) {
            check_title(content(line))?;
            self.has_title = true;
            let number = self.lines.line_number;
            let title = quoted(content(line));
            (self.note)(format!("standard input: line {number}, {title}, was taken for a title"));
            return Ok(());
        }
        // One note is enough where every line has a label.
        if let Some(note) = check_label(label, text)?
            && !self.begun
        {
            (self.note)(format!("standard input: line {}: {note}", self.lines.line_number));
        }
        for row in self.reader.rows(self.lines.line_number, text)? {
            self.begun = true;
            match self.waiting.back_mut() {
                _ if row.continues && row.is_indexed => return Err("put each position on one line".into()),
                Some(heaps) if row.continues => {
                    if heaps.len() > LONGEST_LINE {
                        return Err("its list has over a million heaps".into());
                    }
                    heaps.extend(heaps_of(&row)?);
                }
                _ => {
                    let heaps = heaps_of(&row)?;
                    self.numbering.add(&row, &heaps, self.has_title)?;
                    self.waiting.push_back(heaps);
                }
            }
        }
        self.waiting.retain(|heaps| !heaps.is_empty());
        Ok(())
    }
}

/// The heaps of a row, which may have plus signs between them.
fn heaps_of(row: &Row) -> Result<Vec<u64>, String> {
    let is_padded = |digits: &str| matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let heap = |(index, &cell): (usize, &&str)| {
        if index > 0 && is_padded(cell) {
            return Err(format!("{} looks like the end of a longer number, so write it in plain digits", quoted(cell)));
        }
        if cell.contains(',') && !cell.starts_with('"') && !cell.split(',').any(is_padded) {
            let cell = quoted(cell);
            return Err(format!("{cell} could be one heap or several, so use plain digits, with spaces between heaps"));
        }
        number_in_file(cell).map_err(|fault| format!("{} is no heap: {fault}", quoted(cell)))
    };
    row.cells.iter().filter(|&&cell| cell != "+").enumerate().map(heap).collect()
}
