//! Positions of heaps, one on each line of a stream.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use anyhow::Result;
use mexwave_proto::as_text;

use super::label::{check_label, check_title};
use super::moves::{looks_numeric, words};
use super::number::{number, number_in_file};
use super::quoted;
use super::syntax::{Reader, Row, split_label};
use super::text::{content, plain};
use crate::cli::failure::Failure;

const LONGEST_LINE: usize = 1 << 20;

/// A heap on the command line.
pub fn heap(text: &str) -> Result<u64, Failure> {
    let cause = |fault| if text == "-" { "it stands for standard input, and must come alone" } else { fault };
    number(text).map_err(|fault| Failure::Usage(format!("{} is no heap: {}", quoted(text), cause(fault))))
}

/// Reads positions as they arrive. Each is a line, or a list in brackets.
pub struct HeapLines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    note: fn(String),
    line: Vec<u8>,
    line_number: u64,
    after_carriage_return: bool,
    reader: Reader,
    /// Whether a line of heaps has been seen, after which there can be no title.
    begun: bool,
    /// Positions that have been read and not yet returned. While a list is open, the last may still grow.
    waiting: VecDeque<Vec<u64>>,
    heaps: Vec<u64>,
}

/// The decoder waits for three bytes, to look for a byte-order mark, but whoever types `2` and Enter waits for the
/// answer. So a read of one short line is filled up with NUL, which means nothing.
struct Padded<R> {
    input: R,
    has_begun: bool,
}

impl<R: Read> Read for Padded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        match (std::mem::replace(&mut self.has_begun, true), buffer) {
            (false, [_, b'\n' | b'\r', third, ..]) if len == 2 => {
                *third = 0;
                Ok(3)
            }
            _ => Ok(len),
        }
    }
}

impl<'a> HeapLines<'a> {
    /// `note` is told of each line that is taken for a title.
    pub fn new(input: impl Read + 'a, note: fn(String)) -> HeapLines<'a> {
        let mut reader = Reader::default();
        reader.keeps_thousands = true;
        HeapLines {
            input: BufReader::with_capacity(1 << 16, Box::new(as_text(Padded { input, has_begun: false }))),
            note,
            line: Vec::new(),
            line_number: 0,
            after_carriage_return: false,
            reader,
            begun: false,
            waiting: VecDeque::new(),
            heaps: Vec::new(),
        }
    }

    /// The heaps of the next position. `before_waiting` is called before each read that could block.
    pub fn next(&mut self, mut before_waiting: impl FnMut() -> Result<()>) -> Result<Option<&[u64]>> {
        while self.waiting.len() <= usize::from(self.reader.depth() > 0) {
            if !self.read_line(&mut before_waiting)? {
                self.reader.finish().map_err(|fault| Failure::Usage(format!("standard input: {fault}")))?;
                return Ok(None);
            }
            let heap = str::from_utf8(&self.line).ok().and_then(|line| line.parse().ok());
            if let Some(heap) = heap.filter(|_| self.reader.depth() == 0) {
                self.begun = true;
                self.heaps.clear();
                self.heaps.push(heap);
                return Ok(Some(&self.heaps));
            }
            self.parse_line().map_err(|fault| self.fault(&fault))?;
        }
        self.heaps = self.waiting.pop_front().unwrap_or_default();
        Ok(Some(&self.heaps))
    }

    fn parse_line(&mut self) -> Result<(), String> {
        let line = plain(&String::from_utf8_lossy(&self.line))?;
        let labelled = split_label(&line).filter(|(_, rest)| rest.contains(['[', '{', '(']));
        let (label, text) = labelled.unwrap_or(("", &line));
        // A line with a number in it could be a position with a slip in it.
        let is_title = |text| words(text).any(|word| !word.ends_with("array")) && !words(text).any(looks_numeric);
        if !self.begun && is_title(content(text)) {
            check_title(content(&line))?;
            let (number, title) = (self.line_number, quoted(content(&line)));
            (self.note)(format!("note: standard input: line {number}, {title}, was taken for a title"));
            return Ok(());
        }
        // One note is enough where every line has a label.
        if let Some(note) = check_label(label, text)?.filter(|_| !self.begun) {
            (self.note)(format!("note: standard input: line {}: {note}", self.line_number));
        }
        for row in self.reader.rows(self.line_number, text)? {
            self.begun = true;
            match self.waiting.back_mut().filter(|_| row.continues) {
                _ if row.continues && row.is_indexed => return Err("put each position on one line".into()),
                Some(heaps) if heaps.len() > LONGEST_LINE => return Err("its list has over a million heaps".into()),
                Some(heaps) => heaps.extend(heaps_of(&row)?),
                None => self.waiting.push_back(heaps_of(&row)?),
            }
        }
        self.waiting.retain(|heaps| !heaps.is_empty());
        Ok(())
    }

    fn fault(&self, fault: &str) -> anyhow::Error {
        Failure::Usage(format!("standard input: line {}: {fault}", self.line_number)).into()
    }

    /// Reads a line into `self.line`, and says whether there was one.
    fn read_line(&mut self, before_waiting: &mut impl FnMut() -> Result<()>) -> Result<bool> {
        self.line.clear();
        self.line_number += 1;
        loop {
            if self.input.buffer().is_empty() {
                before_waiting()?;
            }
            let unreadable = |cause| Failure::Usage(format!("cannot read standard input: {cause}"));
            let Some(&byte) = self.input.fill_buf().map_err(unreadable)?.first() else {
                return Ok(!self.line.is_empty());
            };
            self.input.consume(1);
            let ends_a_pair = byte != 0 && std::mem::replace(&mut self.after_carriage_return, byte == b'\r');
            match byte {
                b'\n' if ends_a_pair => self.line.clear(),
                b'\n' | b'\r' => return Ok(true),
                _ if self.line.len() >= LONGEST_LINE => return Err(self.fault("it is longer than the limit of 1 MB")),
                _ => self.line.push(byte),
            }
        }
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
