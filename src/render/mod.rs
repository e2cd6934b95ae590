//! Renders a [`Report`] or a [`ScanReport`] as text, JSON or HTML.

pub(crate) mod answers;
pub(crate) mod html;
mod reasons;
mod terms;
mod text;
pub(crate) mod units;
pub(crate) mod words;

use serde::Serialize;

use crate::{Report, ScanReport};

/// The `format` version in every JSON object. Increase it only when a key changes its meaning or is removed.
const JSON_FORMAT: u32 = 1;

/// The report for a terminal.
pub fn text(report: &Report) -> String {
    text::render(report)
}

/// The report as one line of JSON.
pub fn json(report: &Report) -> String {
    serde_json::to_string(&versioned(report)).expect("a report has only strings as keys")
}

/// The report as a self-contained HTML page.
pub fn html(report: &Report) -> String {
    html::report_page(report).into_string()
}

/// The report of a scan for a terminal.
pub fn scan_text(report: &ScanReport) -> String {
    text::render_scan(report)
}

/// The report of a scan as one line of JSON.
pub fn scan_json(report: &ScanReport) -> String {
    serde_json::to_string(&versioned(report)).expect("a report has only strings as keys")
}

/// The report of a scan as a self-contained HTML page.
pub fn scan_html(report: &ScanReport) -> String {
    html::scan_page(report).into_string()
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
