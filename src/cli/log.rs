//! The log of a long command: lines on stderr with their time and level, filtered by `RUST_LOG`.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::Result;
use indicatif::MultiProgress;
use tracing::Level;
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::prelude::*;

use crate::cli::{output, stderr};
use crate::render::units::printable;

/// The progress bars on the terminal, if any, which must make way for each line.
static BARS: Mutex<Option<MultiProgress>> = Mutex::new(None);

/// Starts the log, and the thread that writes it.
pub fn start() -> Result<()> {
    stderr::write_in_background()?;
    let asked =
        std::env::var("RUST_LOG").ok().filter(|text| !text.trim().is_empty()).map(|text| text.parse::<Targets>());
    let usual = || Targets::new().with_default(Level::WARN).with_target("mexwave", Level::INFO);
    let time: fn(&mut Writer) -> std::fmt::Result =
        |out| write!(out, "{}", humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)));
    let lines = tracing_subscriber::fmt::layer().with_timer(time).with_target(false).with_writer(|| Line);
    // The network libraries trace whole requests, which hold the secret.
    let is_safe = filter_fn(|event| event.target().starts_with("mexwave") || *event.level() <= Level::INFO);
    let filter = asked.as_ref().and_then(|asked| asked.as_ref().ok().cloned()).unwrap_or_else(usual);
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(filter).with(is_safe))?;
    if let Some(Err(fault)) = asked {
        tracing::warn!("RUST_LOG is ignored: {fault}");
    }
    Ok(())
}

/// Logs a note of the library, as a warning if it says that it is one. A short command has no log, and just prints it.
pub fn note(text: &str) {
    let text = printable(text);
    match text.strip_prefix("warning: ") {
        _ if !tracing::dispatcher::has_been_set() => output::note(text),
        Some(warning) => tracing::warn!("{warning}"),
        None => tracing::info!("{}", text.strip_prefix("note: ").unwrap_or(&text)),
    }
}

/// Tells the log which bars are shown.
pub fn show_above(bars: Option<MultiProgress>) {
    *BARS.lock().unwrap_or_else(PoisonError::into_inner) = bars;
}

/// Takes one whole line at each write.
struct Line;

impl Write for Line {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line).trim_end().to_owned();
        stderr::submit(move || match BARS.lock().unwrap_or_else(PoisonError::into_inner).as_ref() {
            Some(bars) => bars.suspend(|| output::write_note(&text)),
            None => output::write_note(&text),
        });
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
