//! The lines of a stream, each as soon as it has ended. Whoever types one waits for its answer.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, UTF_8};

/// Decodes a stream as it arrives. It is UTF-8, unless a byte-order mark says otherwise.
pub(super) struct Lines<R> {
    input: BufReader<R>,
    decoder: Decoder,
    /// What has been decoded. All before `start` has been returned.
    text: String,
    start: usize,
    /// Whether the last line ended in CR, so that an LF after it ends no line.
    is_after_carriage_return: bool,
    has_ended: bool,
}

/// What a stream has to offer, without another read.
pub(super) enum Next<'a> {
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
        }
    }

    pub fn next(&mut self) -> Next<'_> {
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
    pub fn read_more(&mut self) -> io::Result<()> {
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
