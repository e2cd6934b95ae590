//! `report.txt`, `report.json` and `report.html`: in a run directory those of the job that finished last, and in a
//! scan's folder that scan's. Results are never read from them.

use std::io::ErrorKind;
use std::path::Path;
use std::{fs, thread};

use mexwave_checkpoint::{Disk, write_file};
use serde_json::Value;

use super::directory::RunDirectory;
use crate::report::answers;
use crate::{AnyReport, Error, Result, render};

const TEXT: &str = "report.txt";
const JSON: &str = "report.json";
pub(crate) const PAGE: &str = "report.html";
pub(crate) const FILES: [&str; 3] = [TEXT, JSON, PAGE];

/// The texts of the files, in the order of [`FILES`].
fn texts_of(report: &AnyReport) -> [String; 3] {
    [render::text(report), render::json(report) + "\n", render::html(report)]
}

/// Writes the three files. The caller holds the folder's lock.
pub(crate) fn publish(report: impl Into<AnyReport>, folder: &Path) -> Result<()> {
    let texts = texts_of(&report.into());
    // Each write waits for two syncs, which side by side cost a small job little more than one write.
    thread::scope(|scope| {
        let mut writers = Vec::new();
        for (name, text) in FILES.into_iter().zip(&texts) {
            writers.push(scope.spawn(move || write_file(&folder.join(name), text.as_bytes(), 0o666)));
        }
        for writer in writers {
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(())
    })
}

/// The files in `folder` that say something else than `report`. One that is missing says nothing.
pub(crate) fn differing_files(report: impl Into<AnyReport>, folder: &Path) -> Result<Vec<&'static str>> {
    let report = report.into();
    // Another release words and lays out a report in its own way, so only its answers can be compared.
    let is_of_this_release =
        published_json(folder).is_some_and(|json| json["run"]["version"] == env!("CARGO_PKG_VERSION"));
    let answers: Vec<_> = answers::in_words(&report).into_iter().flat_map(|group| group.answers).collect();
    let mut differing = Vec::new();
    for (name, expected) in FILES.into_iter().zip(texts_of(&report)) {
        let path = folder.join(name);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
            bytes => bytes.map_err(Error::system(format!("read {}", path.display())))?,
        };
        let text = String::from_utf8_lossy(&bytes);
        let agrees = match name {
            _ if is_of_this_release => text.lines().eq(expected.lines()),
            TEXT => answers.iter().all(|answer| has_words(&text, &answer.text)),
            JSON => serde_json::from_str(&text).is_ok_and(|json| has_values(&json, &answers::as_json(&report))),
            // A page has so many numbers that it may have these by chance. It was published with the other two.
            _ => differing.len() < 2 && answers.iter().all(|answer| has_words(&text, &answer.number)),
        };
        if !agrees {
            differing.push(name);
        }
    }
    Ok(differing)
}

/// Whether `words` occur in a text, and not just as a part of a longer word or number.
fn has_words(text: &str, words: &str) -> bool {
    text.match_indices(words).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + words.len()..].starts_with(char::is_alphanumeric)
    })
}

/// Whether `json` has the `expected` values, at each key that both have.
fn has_values(json: &Value, expected: &Value) -> bool {
    match (json, expected) {
        (Value::Object(json), Value::Object(expected)) => {
            expected.iter().all(|(key, expected)| json.get(key).is_none_or(|json| has_values(json, expected)))
        }
        (Value::Array(json), Value::Array(expected)) => {
            json.len() == expected.len() && json.iter().zip(expected).all(|(json, expected)| has_values(json, expected))
        }
        _ => json == expected,
    }
}

fn published_json(folder: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(folder.join(JSON)).ok()?).ok()
}

/// The options of the job or scan that the files in `folder` show.
pub(crate) fn published_subject(folder: &Path) -> Option<String> {
    published_json(folder)?["job"].as_str().map(str::to_owned)
}

/// Keeps files that are about to be replaced, as `NAME.damaged`.
pub(crate) fn set_aside(folder: &Path, names: &[&str]) -> Result<()> {
    let disk = Disk::new(folder);
    Ok(names.iter().try_for_each(|name| disk.rename(name, &format!("{name}.damaged")))?)
}

impl RunDirectory {
    /// Deletes the files. Results are never read from them, so one that stays is only worth a warning.
    pub(crate) fn unpublish(&self, folder: &Path) {
        // The JSON says whose they are, so it goes last.
        for name in FILES.into_iter().filter(|&name| name != JSON).chain([JSON]) {
            self.remove_or_warn(&folder.join(name));
        }
    }

    /// Deletes a file that no result depends on, if it is there.
    pub(crate) fn remove_or_warn(&self, path: &Path) {
        if let Err(cause) = fs::remove_file(path)
            && cause.kind() != ErrorKind::NotFound
        {
            self.context.warn(format!("cannot remove {}, which no longer holds: {cause}", path.display()));
        }
    }
}
