//! Positions of heaps, one on each line of a stream.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::Result;

use super::moves::{fields, looks_numeric};
use super::number::{is_grouped, number, number_in_file};
use super::quoted;
use super::text::{ByteOrder, content, utf16_order};
use crate::cli::failure::Failure;

const LONGEST_LINE: usize = 1 << 20;

/// A heap on the command line.
pub fn heap(text: &str) -> Result<u64, Failure> {
    let cause = |fault| if text == "-" { "it stands for standard input, and must come alone" } else { fault };
    number(text).map_err(|fault| Failure::Usage(format!("{} is no heap: {}", quoted(text), cause(fault))))
}

/// Reads lines of heaps as they arrive, in UTF-8 or UTF-16, with any line ends.
pub struct HeapLines<R> {
    input: BufReader<R>,
    note: fn(String),
    /// The encoding, once the first bytes have shown it.
    utf16: Option<Option<ByteOrder>>,
    line: Vec<u8>,
    line_number: u64,
    after_carriage_return: bool,
    /// Whether a line of heaps has been seen, after which there can be no title.
    begun: bool,
    heaps: Vec<u64>,
}

impl<R: Read> HeapLines<R> {
    /// `note` is told of each line that is taken for a title.
    pub fn new(input: R, note: fn(String)) -> HeapLines<R> {
        HeapLines {
            input: BufReader::with_capacity(1 << 16, input),
            note,
            utf16: None,
            line: Vec::new(),
            line_number: 0,
            after_carriage_return: false,
            begun: false,
            heaps: Vec::new(),
        }
    }

    /// The heaps of the next line that has any. `before_waiting` is called before each read that could block.
    pub fn next(&mut self, mut before_waiting: impl FnMut() -> io::Result<()>) -> Result<Option<&[u64]>> {
        while self.read_line(&mut before_waiting)? {
            let text = String::from_utf8_lossy(&self.line);
            let line = content(text.trim_end_matches('\x1a'));
            self.heaps.clear();
            if let Ok(heap) = line.parse() {
                self.heaps.push(heap);
            } else if !self.begun && is_title(line) {
                let (number, title) = (self.line_number, quoted(line));
                (self.note)(format!("note: standard input: line {number}, {title}, was taken for a title"));
            } else if let Err(fault) = parse_line(line, &mut self.heaps) {
                return Err(self.fault(&fault));
            }
            if !self.heaps.is_empty() {
                self.begun = true;
                return Ok(Some(&self.heaps));
            }
        }
        Ok(None)
    }

    fn fault(&self, fault: &str) -> anyhow::Error {
        Failure::Usage(format!("standard input: line {}: {fault}", self.line_number)).into()
    }

    /// Reads a line into `self.line` as UTF-8, and says whether there was one.
    fn read_line(&mut self, before_waiting: &mut impl FnMut() -> io::Result<()>) -> Result<bool> {
        self.line.clear();
        self.line_number += 1;
        while let Some(first) = self.byte(before_waiting)? {
            let mut unit = u16::from(first);
            let start = [first, self.input.buffer().first().copied().unwrap_or(b'\n')];
            if let Some(order) = *self.utf16.get_or_insert_with(|| utf16_order(&start)) {
                let second = self.byte(before_waiting)?;
                unit = order([first, second.ok_or_else(|| self.fault("it looks like UTF-16 that was cut short"))?]);
            }
            let ends_a_pair = std::mem::replace(&mut self.after_carriage_return, unit == 13) && unit == 10;
            match unit {
                _ if ends_a_pair => {}
                10 | 13 => return Ok(true),
                0 => return Err(self.fault("it is not plain text")),
                _ if self.line.len() >= LONGEST_LINE => return Err(self.fault("it is longer than the limit of 1 MB")),
                0x80.. if self.utf16.flatten().is_some() => {
                    let character = char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER);
                    self.line.extend(character.encode_utf8(&mut [0; 4]).bytes());
                }
                _ => self.line.push(unit as u8),
            }
        }
        Ok(!self.line.is_empty())
    }

    fn byte(&mut self, before_waiting: &mut impl FnMut() -> io::Result<()>) -> Result<Option<u8>> {
        if self.input.buffer().is_empty() {
            before_waiting()?;
            self.input.fill_buf().map_err(|cause| Failure::Usage(format!("cannot read standard input: {cause}")))?;
        }
        let byte = self.input.buffer().first().copied();
        self.input.consume(1);
        Ok(byte)
    }
}

/// Whether a line is words alone. One with a number in it could be a position with a slip in it.
fn is_title(line: &str) -> bool {
    fields(line).next().is_some() && !fields(line).any(looks_numeric)
}

/// Adds the heaps of a line, which spaces, tabs, commas, semicolons or plus signs separate.
fn parse_line(line: &str, heaps: &mut Vec<u64>) -> Result<(), String> {
    let padded = |field: &str| matches!(field.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let mut add = |field: &str| {
        if padded(field) && !heaps.is_empty() {
            return Err(format!(
                "{} looks like the end of a longer number, so write it in plain digits",
                quoted(field)
            ));
        }
        heaps.push(number_in_file(field).map_err(|fault| format!("{} is no heap: {fault}", quoted(field)))?);
        Ok(())
    };
    for (index, part) in line.split('"').enumerate() {
        for piece in part.split([' ', '\t', ';', '|']).filter(|&piece| piece != "+") {
            let piece = piece.trim_matches(|c| ",[]{}()".contains(c));
            if !is_grouped(piece, &[',']) {
                fields(piece).try_for_each(&mut add)?;
            } else if index % 2 == 1 || piece.split(',').any(padded) {
                add(piece)?;
            } else {
                let piece = quoted(piece);
                return Err(format!(
                    "{piece} could be one heap or several, so use plain digits, with spaces between heaps"
                ));
            }
        }
    }
    Ok(())
}
