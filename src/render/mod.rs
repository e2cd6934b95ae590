//! A [`Report`] as text, as JSON and as a page.

pub(crate) mod html;
mod text;
pub(crate) mod units;
pub(crate) mod words;

use serde::Serialize;

use crate::Report;

/// The `format` of every JSON object. It rises only when a key changes its meaning or goes away.
const JSON_FORMAT: u32 = 1;

/// The report for a terminal.
pub fn text(report: &Report) -> String {
    text::render(report)
}

/// The report as one line of JSON.
pub fn json(report: &Report) -> String {
    serde_json::to_string(&versioned(report)).expect("a report has only strings as keys")
}

/// The report as one page that needs no other file.
pub fn html(report: &Report) -> String {
    html::report_page(report).into_string()
}

/// A struct or map with `"format": 1` before its own keys.
pub(crate) fn versioned(value: &impl Serialize) -> impl Serialize {
    #[derive(Serialize)]
    struct Versioned<T> {
        format: u32,
        #[serde(flatten)]
        value: T,
    }
    Versioned { format: JSON_FORMAT, value }
}
