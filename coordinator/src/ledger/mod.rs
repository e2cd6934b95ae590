//! The record of accepted results, and of the workers that produced them.
//!
//! Every stored record names, by digest, the table prefix that it is about. So each can be read without the others, and
//! a record about a prefix that has since been cut no longer matches the table.

mod doubt;
mod outcome;
mod roster;
mod segments;
mod tally;

use std::collections::BTreeSet;

use mexwave_proto::WorkerId;
use serde::{Deserialize, Serialize};

pub(crate) use doubt::{Blame, Doubt, Reporter, Standing};
pub use outcome::{CountShard, FlipOutcome, Outcome};
pub(crate) use roster::Roster;
pub(crate) use segments::{Segment, Segments};
pub(crate) use tally::{CountLedger, Counted};

/// The workers that were caught with a wrong result.
pub(crate) type Banned = BTreeSet<WorkerId>;

/// The worker that computed a result, and the one that confirmed it, if any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Provenance {
    /// The worker that computed it. `None` if the log that recorded this was lost.
    pub(crate) author: Option<WorkerId>,
    pub(crate) kernel: String,
    /// The worker that got the same result by a second computation.
    pub(crate) checker: Option<WorkerId>,
}

impl Provenance {
    /// Drops the confirmation if it came from a banned worker. Returns whether the result can still be used: it is
    /// confirmed, or its author is not banned.
    pub(crate) fn survives(&mut self, banned: &Banned) -> bool {
        self.checker.take_if(|checker| banned.contains(checker));
        self.checker.is_some() || self.author.is_none_or(|author| !banned.contains(&author))
    }
}
