//! Results that no inspection has vouched for yet, and who answers for a result that is wrong.

use mexwave_proto::{Stamp, WorkerId};

/// The worker that reported a result, and its inspection that will vouch for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reporter {
    pub(crate) worker: WorkerId,
    pub(crate) stamp: Stamp,
}

/// Where a result stands with the inspection that is to vouch for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// It has passed.
    Vouched,
    /// The worker is in touch, and has yet to say.
    Awaited,
    /// The worker has died, fallen silent or found a fault.
    Abandoned,
}

/// Why a segment is in doubt.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Doubt {
    /// `None` if the segment was reported before the coordinator started.
    pub(crate) reporter: Option<Reporter>,
    /// Whether it must be derived again, since no inspection is expected to vouch for it.
    pub(crate) needs_check: bool,
}

/// Who answers for a result, should it be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blame {
    /// A worker whose memory was intact.
    Worker(WorkerId),
    /// This worker, if its memory turns out to have been intact. A flipped bit spoils only what it did since its last
    /// inspection, so that would be no reason to drop the rest.
    IfIntact(Reporter),
    /// Memory that can no longer be inspected.
    LostMemory,
    /// The log that named the worker was lost.
    Unknown,
}

impl Blame {
    /// For a result that is not in doubt.
    pub(crate) fn of_author(author: Option<WorkerId>) -> Blame {
        author.map_or(Blame::Unknown, Blame::Worker)
    }
}
