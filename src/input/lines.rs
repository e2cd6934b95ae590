//! The lines of a stream, each as soon as it has ended. Whoever types one waits for its answer.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, UTF_8};

use crate::{Error, Result};

/// The bytes of a line.
pub(super) const LONGEST_LINE: usize = 1 << 20;

/// Decodes standard input as it arrives. It is UTF-8, unless a byte-order mark says otherwise.
pub(super) struct Lines<R> {
    input: BufReader<R>,
    decoder: Decoder,
    /// What has been decoded. All before `start` has been returned.
    text: String,
    start: usize,
    /// Whether the last line ended in CR, so that an LF after it ends no line.
    is_after_carriage_return: bool,
    has_ended: bool,
    /// That of the line that was read last, from 1.
    pub line_number: u64,
}

/// What a stream has to offer, without another read.
enum Next<'a> {
    /// A line, without its end.
    Line(&'a str),
    /// No whole line, but this many bytes of one.
    Unfinished(usize),
    End,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Lines<R> {
        Lines {
            input: BufReader::with_capacity(1 << 16, input),
            decoder: UTF_8.new_decoder(),
            text: String::new(),
            start: 0,
            is_after_carriage_return: false,
            has_ended: false,
            line_number: 0,
        }
    }

    /// Reads a line, and says whether there was one. `before_waiting` is called before each read that could block.
    pub fn read_into(&mut self, line: &mut String, before_waiting: &mut impl FnMut() -> Result<()>) -> Result<bool> {
        self.line_number += 1;
        loop {
            match self.next() {
                Next::End => return Ok(false),
                Next::Line(text) if text.len() <= LONGEST_LINE => {
                    text.clone_into(line);
                    return Ok(true);
                }
                Next::Unfinished(len) if len <= LONGEST_LINE => {
                    before_waiting()?;
                    let unreadable = |cause| Error::invalid(format!("cannot read standard input: {cause}"));
                    self.read_more().map_err(unreadable)?;
                }
                Next::Line(_) | Next::Unfinished(_) => return Err(self.fault("it is longer than the limit of 1 MB")),
            }
        }
    }

    /// The error for a fault in the line that was read last.
    pub fn fault(&self, fault: &str) -> Error {
        Error::invalid(format!("standard input: line {}: {fault}", self.line_number))
    }

    fn next(&mut self) -> Next<'_> {
        if self.is_after_carriage_return && self.start < self.text.len() {
            self.is_after_carriage_return = false;
            self.start += usize::from(self.text[self.start..].starts_with('\n'));
        }
        let rest = &self.text[self.start..];
        match rest.bytes().position(|byte| byte == b'\n' || byte == b'\r') {
            Some(len) => {
                self.is_after_carriage_return = rest.as_bytes()[len] == b'\r';
                self.start += len + 1;
                Next::Line(&rest[..len])
            }
            None if !self.has_ended => Next::Unfinished(rest.len()),
            None if rest.is_empty() => Next::End,
            None => {
                self.start = self.text.len();
                Next::Line(rest)
            }
        }
    }

    /// Waits for more of the stream.
    fn read_more(&mut self) -> io::Result<()> {
        self.text.drain(..self.start);
        self.start = 0;
        let bytes = self.input.fill_buf()?;
        self.has_ended = bytes.is_empty();
        // The decoder fills only the room that the string already has.
        self.text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (_, used, _) = self.decoder.decode_to_string(bytes, &mut self.text, self.has_ended);
        self.input.consume(used);
        Ok(())
    }
}
