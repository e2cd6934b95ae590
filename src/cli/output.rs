//! Results go to stdout and everything else to stderr. Neither a closed pipe nor a full disk causes a panic.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use textwrap::{Options, WordSplitter};

use crate::cli::failure::Failure;
use crate::cli::stderr;
use crate::input::Parsed;
use crate::render::versioned;
use mexwave_text::{Note, NoteLevel, printable};

/// The columns of the smallest usual terminal.
pub const SCREEN_WIDTH: usize = 80;

/// Whether results go to a terminal, where a long one would scroll its own start away.
pub fn is_on_screen() -> bool {
    io::stdout().is_terminal()
}

/// Sentences, on lines that fit a screen.
pub fn wrapped(text: &str) -> Vec<String> {
    wrapped_after("", text)
}

/// The same, set in from the margin.
pub fn indented(text: &str) -> Vec<String> {
    wrapped_after("  ", text)
}

fn wrapped_after(indent: &str, text: &str) -> Vec<String> {
    // A number, a path or a flag stays whole.
    let options = Options::new(SCREEN_WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    let lines = textwrap::wrap(text, options.initial_indent(indent).subsequent_indent(indent));
    lines.into_iter().map(String::from).collect()
}

/// Prints a result, ending it with a newline if it has none. A reader that has gone away is no error.
pub fn print(text: impl Display) -> Result<()> {
    let mut text = text.to_string();
    if !text.ends_with('\n') {
        text.push('\n');
    }
    // On a terminal, a result must not overtake the notes.
    stderr::flush();
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints some lines, without anything that could steer a terminal.
pub fn print_lines(lines: impl IntoIterator<Item = String>) -> Result<()> {
    print(lines.into_iter().map(|line| printable(line.trim_end()) + "\n").collect::<String>())
}

/// Prints a struct or map as one line of JSON, with `"format": 1` first.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string(&versioned(value))?)
}

/// Prints one line on stderr, without anything that could steer a terminal.
pub fn note(text: impl Display) {
    let text = text.to_string();
    stderr::submit(move || write_note(&text));
}

/// What was parsed, once its notes are printed.
pub fn with_notes<T>(parsed: Parsed<T>) -> T {
    parsed.notes.into_iter().for_each(parser_note);
    parsed.value
}

/// Prints what a parser says of how it has read some input.
pub fn parser_note(text: String) {
    note(Note::new(NoteLevel::Hint, text));
}

/// The same as [`note`], for code that [`stderr::submit`] runs.
pub fn write_note(text: &str) {
    let line = printable(text) + "\n";
    // There is nowhere left to report that stderr failed.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Says why the command failed: on stderr, and with `json` also as an object on stdout.
pub fn report_failure(error: &anyhow::Error, json: bool) {
    let message = format!("{error:#}");
    note(format_args!("mexwave: {message}"));
    if json && !matches!(error.downcast_ref(), Some(Failure::Mismatch(_))) {
        // The failure is already on stderr, and it is the one that decides the exit status.
        let _ = print_json(&serde_json::json!({ "error": { "message": message } }));
    }
}

/// Streams to stdout. What was written before a failure still arrives, and a reader that has gone away is no error.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let Err(error) = write(&mut out).and(out.flush().map_err(Into::into)) else { return Ok(()) };
    match write_failure(&error).map(io::Error::kind) {
        Some(io::ErrorKind::BrokenPipe) => Ok(()),
        Some(_) => Err(error.context("cannot write to standard output")),
        None => Err(error),
    }
}

/// What the system said, if the error is that an output could not be written.
pub fn write_failure(error: &anyhow::Error) -> Option<&io::Error> {
    match error.downcast_ref() {
        Some(crate::Error::Write(cause)) => Some(cause),
        _ => error.downcast_ref(),
    }
}
