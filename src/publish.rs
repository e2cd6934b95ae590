//! `report.txt`, `report.json` and `report.html`: in a run directory those of the job that finished last, and in a
//! scan's folder that scan's. Results are never read from them.

use std::io::ErrorKind;
use std::path::Path;
use std::{fs, thread};

use mexwave_checkpoint::{Disk, write_file};
use mexwave_coordinator::Validity;
use mexwave_games::Job;
use serde_json::Value;

use crate::render::answers::{self, Answer};
use crate::{Error, Report, Result, RunDirectory, ScanReport, render};

const TEXT: &str = "report.txt";
const JSON: &str = "report.json";
pub(crate) const FILES: [&str; 3] = [TEXT, JSON, "report.html"];

/// A report in the forms in which it is published.
pub(crate) struct Publication {
    /// In the order of [`FILES`].
    texts: [String; 3],
    answers: Vec<Answer>,
    /// The same, under the keys that the JSON file has them at.
    answers_as_json: Value,
}

impl Publication {
    pub fn of_job(report: &Report) -> Publication {
        let texts = [render::text(report), render::json(report) + "\n", render::html(report)];
        let answers = answers::of_job(report).into_iter().flat_map(|group| group.1).collect();
        Publication { texts, answers, answers_as_json: answers::job_json(report) }
    }

    pub fn of_scan(report: &ScanReport) -> Publication {
        let texts = [render::scan_text(report), render::scan_json(report) + "\n", render::scan_html(report)];
        let answers = answers::of_scan(report).into_iter().flat_map(|group| group.1).collect();
        Publication { texts, answers, answers_as_json: answers::scan_json(report) }
    }

    /// Writes the three files. The caller holds the folder's lock.
    pub fn write(&self, folder: &Path) -> Result<()> {
        // Each write waits for two syncs, which side by side cost a small job little more than one write.
        thread::scope(|scope| {
            let write = |(name, text): (&'static str, &String)| write_file(&folder.join(name), text.as_bytes(), 0o666);
            let files = FILES.into_iter().zip(&self.texts);
            let writers: Vec<_> = files.map(|file| scope.spawn(move || write(file))).collect();
            writers
                .into_iter()
                .try_for_each(|writer| Ok(writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?))
        })
    }

    /// The files in `folder` that say something else. One that is missing says nothing.
    pub fn differing_files(&self, folder: &Path) -> Result<Vec<&'static str>> {
        // Another release words and lays out a report in its own way, so only its answers can be compared.
        let version = published_json(folder).and_then(|json| json["run"]["version"].as_str().map(str::to_owned));
        let is_of_this_release = version.is_some_and(|version| version == env!("CARGO_PKG_VERSION"));
        let mut differing = Vec::new();
        for (name, expected) in FILES.into_iter().zip(&self.texts) {
            let path = folder.join(name);
            let bytes = match fs::read(&path) {
                Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
                bytes => bytes.map_err(Error::system(format!("read {}", path.display())))?,
            };
            let text = String::from_utf8_lossy(&bytes);
            let agrees = match name {
                _ if is_of_this_release => text.lines().eq(expected.lines()),
                TEXT => self.answers.iter().all(|answer| has_words(&text, &answer.text)),
                JSON => serde_json::from_str(&text).is_ok_and(|json| has_values(&json, &self.answers_as_json)),
                // A page has so many numbers that it may have these by chance. It was published with the other two.
                _ => differing.len() < 2 && self.answers.iter().all(|answer| has_words(&text, &answer.number)),
            };
            if !agrees {
                differing.push(name);
            }
        }
        Ok(differing)
    }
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

/// Keeps files that are about to be replaced, as `NAME.damaged`.
pub(crate) fn set_aside(folder: &Path, names: &[&str]) -> Result<()> {
    let disk = Disk::new(folder);
    Ok(names.iter().try_for_each(|name| disk.rename(name, &format!("{name}.damaged")))?)
}

/// Deletes the files, as far as it can.
pub(crate) fn unpublish(folder: &Path) {
    FILES.iter().for_each(|name| _ = fs::remove_file(folder.join(name)));
}

impl RunDirectory {
    /// The options of the job that the files show.
    pub(crate) fn published_job(&self) -> Option<String> {
        published_json(self.path())?["job"].as_str().map(str::to_owned)
    }

    /// Whether the files are those of a finished job. If they name none of the directory's, they are the latest's.
    pub(crate) fn is_published(&self, job: &Job) -> Result<bool> {
        let jobs = self.jobs()?;
        Ok(match self.published_job().filter(|shown| jobs.iter().any(|other| other.to_string() == *shown)) {
            Some(shown) => shown == job.to_string(),
            None => jobs.last() == Some(job) && FILES.iter().any(|name| self.path().join(name).exists()),
        })
    }

    /// Deletes the files unless their job's results are known to be still good.
    pub(crate) fn unpublish_if_withdrawn(&self) {
        let Some(shown) = self.published_job() else { return };
        let jobs = self.jobs().unwrap_or_default();
        let mut jobs = jobs.iter().filter(|job| shown == job.to_string()).peekable();
        let is_withdrawn = |job| !matches!(self.validity(job), Ok(Validity::Good));
        if jobs.peek().is_some() && jobs.all(is_withdrawn) {
            unpublish(self.path());
        }
    }
}
