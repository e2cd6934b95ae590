//! Who computed each part of a table.

use std::collections::BTreeMap;
use std::ops::Range;

use mexwave_games::{Cost, Digest, Table};
use mexwave_proto::WorkerId;
use serde::{Deserialize, Serialize};

use super::{Banned, Blame, Doubt, Provenance};

/// Entries of unknown origin are split into segments of this many nominal seconds, to be checked one at a time.
const UNKNOWN_SEGMENT_SECONDS: f64 = 0.2;

/// Consecutive entries from one report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub(crate) range: Range<u64>,
    /// The digest of the table up to the end of this segment.
    pub(crate) digest: Digest,
    pub(crate) origin: Provenance,
}

/// A table's segments, which cover it without gap or overlap.
#[derive(Debug)]
pub(crate) struct Segments {
    pub(crate) cost: Cost,
    by_start: BTreeMap<u64, Segment>,
    /// The segments that are in doubt, by their starts.
    pub(crate) doubts: BTreeMap<u64, Doubt>,
    /// The total cost of the segments that a second computation has confirmed.
    confirmed_work: f64,
}

impl Segments {
    /// Rebuilds the segments from a table's log, in which a later record replaces those that it overlaps. Also returns
    /// what [`Segments::matching_len`] says of the stored table.
    pub(crate) fn restore(table: &Table, log: Vec<Segment>, doubted_from: Option<u64>) -> (Segments, Option<u64>) {
        let cost = Cost::of_table(table.spec(), table.capacity());
        let mut segments = Segments { cost, by_start: BTreeMap::new(), doubts: BTreeMap::new(), confirmed_work: 0.0 };
        for segment in log.into_iter().filter(|segment| !segment.range.is_empty()) {
            while let Some((&start, earlier)) = segments.by_start.range(..segment.range.end).next_back()
                && earlier.range.end > segment.range.start
            {
                segments.by_start.remove(&start);
            }
            segments.push(segment);
        }
        // This job's table may end inside a segment that a larger job logged. That part keeps its author, but counts as
        // unconfirmed, since the logged digest covers more entries than are loaded.
        if let Some(Segment { range, origin, .. }) = segments.holding(table.len()).cloned()
            && range.start < table.len()
            && let Some(digest) = table.digest(table.len())
        {
            segments.push(Segment {
                range: range.start..table.len(),
                digest,
                origin: Provenance { checker: None, ..origin },
            });
        }
        segments.by_start.retain(|_, segment| segment.range.end <= table.len());
        let matching_len = segments.matching_len(table);
        segments.fit(table);
        let is_doubted = |segment: &&Segment| doubted_from.is_some_and(|position| position < segment.range.end);
        let doubt = Doubt { reporter: None, needs_check: true };
        segments.doubts = segments.iter().filter(is_doubted).map(|segment| (segment.range.start, doubt)).collect();
        (segments, matching_len)
    }

    /// Compares the table with the digests recorded for its segments. Returns `None` if all match, and otherwise the
    /// end of the last segment before the first mismatch.
    fn matching_len(&self, table: &Table) -> Option<u64> {
        let altered = self.iter().find(|segment| table.digest(segment.range.end) != Some(segment.digest))?;
        Some(self.by_start.range(..altered.range.start).next_back().map_or(0, |(_, segment)| segment.range.end))
    }

    /// Makes the segments cover exactly the table, after it was loaded or cut: drops those past its end, and fills gaps
    /// with segments of unknown origin.
    pub(crate) fn fit(&mut self, table: &Table) {
        self.by_start.retain(|_, segment| segment.range.end <= table.len());
        self.doubts.retain(|start, _| self.by_start.contains_key(start));
        let known: Vec<Range<u64>> = self.iter().map(|segment| segment.range.clone()).collect();
        let mut start = 0;
        for next in known.into_iter().chain(std::iter::once(table.len()..table.len())) {
            while start < next.start {
                let end = self.cost.end_of(start, UNKNOWN_SEGMENT_SECONDS).min(next.start);
                self.push(Segment {
                    range: start..end,
                    digest: table.digest(end).unwrap_or_default(),
                    origin: Provenance::default(),
                });
                start = end;
            }
            start = next.end;
        }
        let confirmed = self.iter().filter(|segment| segment.origin.checker.is_some());
        self.confirmed_work = confirmed.map(|segment| self.cost.work(segment.range.clone())).sum();
    }

    pub(crate) fn push(&mut self, segment: Segment) {
        self.by_start.insert(segment.range.start, segment);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Segment> {
        self.by_start.values()
    }

    pub(crate) fn holding(&self, position: u64) -> Option<&Segment> {
        self.by_start
            .range(..=position)
            .next_back()
            .map(|(_, segment)| segment)
            .filter(|segment| position < segment.range.end)
    }

    /// Where the first segment in doubt starts.
    pub(crate) fn first_doubt(&self) -> Option<u64> {
        self.doubts.keys().next().copied()
    }

    /// Who answers for an entry.
    pub(crate) fn blame(&self, position: u64) -> Blame {
        let Some(segment) = self.holding(position) else { return Blame::Unknown };
        match self.doubts.get(&segment.range.start) {
            Some(doubt) => doubt.reporter.map_or(Blame::LostMemory, Blame::IfIntact),
            None => Blame::of_author(segment.origin.author),
        }
    }

    /// Marks the segment with exactly this range as confirmed by `checker`, and returns it. Returns `None` if there is
    /// no such segment, or it was already confirmed.
    pub(crate) fn confirm(&mut self, range: Range<u64>, checker: WorkerId) -> Option<&Segment> {
        let segment = self
            .by_start
            .get_mut(&range.start)
            .filter(|segment| segment.range == range && segment.origin.checker.is_none())?;
        segment.origin.checker = Some(checker);
        self.confirmed_work += self.cost.work(range);
        Some(segment)
    }

    pub(crate) fn confirmed_work(&self) -> f64 {
        self.confirmed_work
    }

    /// The start of the first segment that has a banned author and no valid confirmation. Confirmations by banned
    /// workers are dropped on the way.
    pub(crate) fn first_tainted(&mut self, banned: &Banned) -> Option<u64> {
        self.by_start.values_mut().find_map(|segment| (!segment.origin.survives(banned)).then_some(segment.range.start))
    }
}
