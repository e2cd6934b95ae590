//! The log of a long command: lines on stderr with their time and level, filtered by `RUST_LOG`.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use indicatif::MultiProgress;
use jiff::Timestamp;
use parking_lot::Mutex;
use tracing::Level;
use tracing_subscriber::filter::{ParseError, Targets, filter_fn};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::prelude::*;

use crate::cli::{output, stderr};
use mexwave_text::{Note, NoteLevel, printable};

/// The progress bars on the terminal, if any, which must make way for each line.
static BARS: Mutex<Option<MultiProgress>> = Mutex::new(None);

/// Starts the log, and the thread that writes it.
pub fn start() -> Result<()> {
    stderr::write_in_background()?;
    let asked = filter(&std::env::var("RUST_LOG").unwrap_or_default());
    let time: fn(&mut Writer) -> std::fmt::Result = |out| write!(out, "{:.0}", Timestamp::now());
    let lines = tracing_subscriber::fmt::layer().with_timer(time).with_target(false).with_writer(|| Line);
    // The network libraries trace whole requests, which hold the secret.
    let is_safe = filter_fn(|event| event.target().starts_with("mexwave") || *event.level() <= Level::INFO);
    let filter = asked.as_ref().map_or_else(|_| with_usual_levels(Targets::new()), Targets::clone);
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(filter).with(is_safe))?;
    if let Err(fault) = asked {
        tracing::warn!("RUST_LOG is ignored: {fault}");
    }
    Ok(())
}

/// The filter that `RUST_LOG` asks for. It may have been set for another program.
fn filter(directives: &str) -> Result<Targets, ParseError> {
    // The parser would take an empty directive for the level `error`.
    let directives: Vec<&str> = directives.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    Ok(with_usual_levels(if directives.is_empty() { Targets::new() } else { directives.join(",").parse()? }))
}

/// Gives whatever a filter does not speak of its usual level.
fn with_usual_levels(asked: Targets) -> Targets {
    match (asked.default_level(), asked.iter().any(|(target, _)| target == "mexwave")) {
        (Some(_), _) => asked,
        (None, true) => asked.with_default(Level::WARN),
        (None, false) => asked.with_default(Level::WARN).with_target("mexwave", Level::INFO),
    }
}

/// Logs a note at its level. A short command has no log, and just prints it.
pub fn note(note: &Note) {
    let text = printable(&note.text);
    match note.level {
        _ if !tracing::dispatcher::has_been_set() => output::note(note),
        NoteLevel::Warning => tracing::warn!("{text}"),
        NoteLevel::Info | NoteLevel::Hint => tracing::info!("{text}"),
    }
}

/// Logs what is going on. A short command has no log, and says nothing.
pub fn info(text: impl Display) {
    tracing::info!("{}", printable(&text.to_string()));
}

/// Tells the log which bars are shown.
pub fn show_above(bars: Option<MultiProgress>) {
    *BARS.lock() = bars;
}

/// Takes one whole line at each write.
struct Line;

impl Write for Line {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line).trim_end().to_owned();
        stderr::submit(move || match BARS.lock().as_ref() {
            Some(bars) => bars.suspend(|| output::write_note(&text)),
            None => output::write_note(&text),
        });
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
