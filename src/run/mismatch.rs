//! A fault that verifying has found.

use std::fmt;

use mexwave_coordinator::Refutation;
use serde::Serialize;

/// A stored result that a second computation contradicts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// What kind of result it is.
    pub kind: MismatchKind,
    /// What is wrong, in words.
    pub message: String,
    /// The key of the table, or the axis of the count shard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The wrong entry, or where the wrong count shard starts. A scan's heaps stand up to here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<u64>,
    /// What a job must compute again, if that is less than its whole outcome.
    #[serde(skip)]
    pub(crate) refutation: Option<Refutation>,
}

impl Mismatch {
    pub(crate) fn new(kind: MismatchKind, message: impl Into<String>) -> Mismatch {
        Mismatch { kind, message: message.into(), within: None, position: None, refutation: None }
    }
}

/// What a [`Mismatch`] is in. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MismatchKind {
    /// An entry of a table, or a heap of a scan.
    Entry,
    /// The digest of the table that the results came from.
    Digest,
    /// The board's nim-value, or its factors.
    Factors,
    /// A count shard.
    Count,
    /// The number that the counts were merged into.
    Answer,
    /// Only the stored report, which storing a new one repairs.
    Report,
}

impl fmt::Display for MismatchKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            MismatchKind::Entry => "entry",
            MismatchKind::Digest => "digest",
            MismatchKind::Factors => "factors",
            MismatchKind::Count => "count",
            MismatchKind::Answer => "answer",
            MismatchKind::Report => "report",
        })
    }
}
