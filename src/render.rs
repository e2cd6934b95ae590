//! The report of a job or a scan as text, JSON or a page.

use serde::Serialize;

use crate::AnyReport;
use crate::report::sections::{Limits, document};
use crate::report::{html, text};

/// The `format` version in every JSON object. Increase it only when a key changes its meaning or is removed.
const JSON_FORMAT: u32 = 1;

/// The report for a terminal.
pub fn text(report: impl Into<AnyReport>) -> String {
    text::render(&document(&report.into(), Limits::TEXT))
}

/// The report as one line of JSON.
pub fn json(report: impl Into<AnyReport>) -> String {
    serde_json::to_string(&versioned(&report.into())).expect("a report has only strings as keys")
}

/// The report as a self-contained HTML page. It has no script, and loads nothing.
pub fn html(report: impl Into<AnyReport>) -> String {
    html::render(&document(&report.into(), Limits::PAGE))
}

/// Wraps a struct or map so that it serialises with `"format": 1` before its own keys.
#[doc(hidden)]
pub fn versioned(value: &impl Serialize) -> impl Serialize {
    #[derive(Serialize)]
    struct Versioned<T> {
        format: u32,
        #[serde(flatten)]
        value: T,
    }
    Versioned { format: JSON_FORMAT, value }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_time_in_a_stored_report_reads_back_with_every_digit() {
        let stored = "0.0009160000000000001";
        assert_eq!(serde_json::from_str::<f64>(stored).unwrap().to_string(), stored);
    }
}
