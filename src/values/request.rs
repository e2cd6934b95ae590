//! What a caller asks for.

use mexwave_games::{Job, TableSpec};

/// The first entries of one or two tables.
pub(super) struct Request<'a> {
    /// Each table, with how many of its entries are asked for.
    pub tables: Vec<(TableSpec, u64)>,
    pub need: Need,
    /// Whether, in place of outcomes, a period of the nim-values is worth a second search.
    pub prefers_nim_values: bool,
    /// The job that stores the entries.
    pub job: &'a Job,
    /// Why that job must be run first, given how many entries are stored.
    pub refusal: &'a dyn Fn(u64) -> String,
}

/// How firm the lengths of a [`Request`] are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Exact,
    /// Any entry beyond those at hand helps, so a value past 16 bits only ends the table early.
    AtMost,
    /// Longer ones are likely to follow, so up to twice as many entries are computed.
    Growing,
}
