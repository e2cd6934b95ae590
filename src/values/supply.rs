//! Choosing where the entries of a request come from.

use mexwave_games::{Cost, Measure, Periodic, TableKind, TableSpec};
use mexwave_text::NoteLevel;

use super::known::Values;
use super::provider::{Plan, Provider};
use super::request::{Need, Request};
use super::source::Source;
use crate::Result;
use crate::run::{Budget, Runs};

/// The user is told before a computation that takes more nominal seconds than this.
const NOTICEABLE: f64 = 1.0;

fn as_values(sources: Vec<Source>) -> Vec<Values> {
    sources.into_iter().map(Values::of_table).collect()
}

impl Provider {
    /// The entries of each table of a request.
    pub(super) fn values(&self, request: &Request) -> Result<Vec<Values>> {
        self.values_beyond(None, request)
    }

    /// The same, but it goes on from the tables that an earlier request has computed.
    pub(super) fn values_beyond(&self, earlier: Option<Vec<Source>>, request: &Request) -> Result<Vec<Values>> {
        let Request { tables, need, job, .. } = request;
        let budget = self.context.budget;
        if let Some(rising) = self.rising_values(request)? {
            return Ok(vec![rising]);
        }
        let open = || tables.iter().map(|(spec, len)| Source::open(self, spec, *len)).collect::<Result<Vec<_>>>();
        if budget.runs == Runs::Always && self.run_if_allowed(job)? {
            return Ok(as_values(open()?));
        }
        // Only a heap game can have a formula or a period.
        let heap_table = tables.first().filter(|(spec, _)| spec.kind != TableKind::Strip);
        if let Some((spec, _)) = heap_table
            && let Some(formula) = Periodic::of_one_run(&spec.moves)
        {
            return Ok(vec![Values::Periodic(formula, Measure::NimValues)]);
        }

        let mut sources = earlier.map_or_else(open, Ok)?;
        let stored = sources.iter().map(Source::len).min().unwrap_or(0);
        if sources.iter().zip(tables).all(|(source, (_, len))| *len <= source.len()) {
            return Ok(as_values(sources));
        }

        let wished = |source: &Source, len: u64| match need {
            Need::Growing => source.reach(budget.seconds).clamp(len, len.saturating_mul(2)),
            Need::Exact | Need::AtMost => len,
        };
        if let Some((_, len)) = heap_table {
            let len = wished(&sources[0], *len);
            let seconds = sources[0].seconds(len).min(budget.seconds);
            if let Some(periodic) = sources[0].periodic(seconds, len, request.prefers_nim_values)? {
                return Ok(vec![periodic]);
            }
        }

        let seconds = sources.iter().zip(tables).map(|(source, (_, len))| source.seconds(*len)).sum();
        if self.plan(seconds, job, || (request.refusal)(stored))? == Plan::Read {
            return Ok(as_values(open()?));
        }
        for (source, (spec, len)) in sources.iter_mut().zip(tables) {
            if *len <= source.len() {
                continue;
            }
            let wished = wished(source, *len);
            if source.seconds(wished) > NOTICEABLE {
                let hint = format!("computing the {spec} up to {}; `mexwave run` would keep them", wished - 1);
                self.context.log(NoteLevel::Hint, hint);
            }
            let needed = if *need == Need::AtMost { source.len() + 1 } else { *len };
            source.hold_between(needed, wished)?;
        }
        Ok(as_values(sources))
    }

    /// The nim-values of an all-but game, where no table of 16 bits can give them. A table that is quicker than a search
    /// for their period would otherwise be chosen, and fail.
    fn rising_values(&self, request: &Request) -> Result<Option<Values>> {
        let [(spec, len)] = &request.tables[..] else { return Ok(None) };
        // No value is above its heap.
        let could_overflow = *len > 1 << u16::BITS && spec.moves.largest_excluded().is_some();
        let seconds = match spec.kind {
            TableKind::Nim if could_overflow => self.context.budget.seconds.max(Budget::MOMENT.seconds),
            TableKind::Cold if could_overflow && request.prefers_nim_values => Budget::MOMENT.seconds,
            _ => return Ok(None),
        };
        let mut source = Source::open(self, &TableSpec { kind: TableKind::Nim, moves: spec.moves.clone() }, 0)?;
        if spec.kind == TableKind::Nim && *len <= source.len() {
            return Ok(None);
        }
        let found = source.periodic(seconds, *len, true)?;
        // A table that can hold the values is better for an export, since it has a digest.
        Ok(found.filter(|values| request.prefers_nim_values || values.largest_below(*len) > u16::MAX.into()))
    }

    /// How many entries of a table are stored or take only a moment.
    pub(super) fn entries_at_hand(&self, spec: &TableSpec) -> Result<u64> {
        if self.context.budget.runs == Runs::Always {
            return Ok(0);
        }
        // Values stay within 16 bits at least this far.
        let safe = if spec.moves.about_how_many(1 << 22) < 6e4 { 1 << 22 } else { 1 << 16 };
        let cheap = Cost::of_table(spec, safe).end_of(0, Budget::MOMENT.seconds);
        Ok(Source::open(self, spec, 0)?.len().max(cheap))
    }
}
