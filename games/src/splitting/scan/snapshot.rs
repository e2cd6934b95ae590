//! What is stored of a scan. Any later stretch can be made again from it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_with::{As, FromInto};

use super::folded::MARGIN;
use super::recurrence::{SHORTEST_STATE, State, digest_of};
use super::setup::{LEAST_WINDOW, MAX_SCANNED_HEAP, MAX_WINDOW, Setup};
use super::summary::Summary;
use crate::moves::Code;
use crate::splitting::census::Census;
use crate::splitting::figures::{Distribution, Splitting};
use crate::splitting::mask::Mask;
use crate::{Digest, Period, PrefixDigest, StoredPeriod};

/// The depth at which a scan starts, which is enough for most games and keeps their values in the caches.
pub(super) const SHALLOW: usize = 1 << 17;

/// The rare heaps so far. All other values follow from them by guessing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct RareHeaps {
    /// `None` while the game is dense.
    pub mask: Option<Mask>,
    /// From heap 1 on, each with its value.
    pub heaps: Vec<(usize, u16)>,
}

impl RareHeaps {
    pub fn new(census: &Census, values: &[u16]) -> RareHeaps {
        RareHeaps { mask: census.mask, heaps: census.rares.iter().map(|&heap| (heap, values[heap])).collect() }
    }

    pub fn census(&self, len: usize) -> Option<Census> {
        Some(Census::fixed(self.mask?, self.heaps.iter().map(|&(heap, _)| heap).collect(), len))
    }

    pub fn last(&self) -> usize {
        self.heaps.last().map_or(0, |&(heap, _)| heap)
    }
}

/// How many of the values before a heap its guess depends on, at most.
pub(super) fn state_len(code: Code, last_rare: usize) -> usize {
    (last_rare + code.longest_take()).max(SHORTEST_STATE)
}

/// A scan at one heap. Its encoding with bincode is a storage format, which leaves out the latest values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot<'a> {
    /// The game, as its code is written.
    pub(super) game: String,
    pub(super) summary: Summary,
    pub(super) rare: RareHeaps,
    pub(super) depth: usize,
    /// The last values. They are all values, or they start at an odd heap. They can be many, so they are stored apart.
    #[serde(skip)]
    pub latest: Cow<'a, [u16]>,
    /// Their digest, which ties them to this snapshot. It is stored apart too, and not at all in storage format 1.
    #[serde(skip)]
    pub latest_digest: Option<Digest>,
    #[serde(with = "As::<Option<FromInto<StoredPeriod>>>")]
    pub(super) period: Option<Period>,
}

impl Snapshot<'_> {
    /// How many of the last values a snapshot should hold, at least.
    pub(super) fn latest_len(depth: usize, state_len: usize) -> usize {
        depth.min(SHALLOW).max(state_len.next_multiple_of(256)) + MARGIN
    }

    /// How many heaps are proved, from heap 0 on.
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> u64 {
        self.summary.statistics.len
    }

    /// A bound on the smaller part of every split that has decided a value so far.
    pub fn depth(&self) -> u64 {
        self.depth as u64
    }

    /// How many heaps the portable kernel has derived again.
    pub fn spot_checks(&self) -> u64 {
        self.summary.spot_checks
    }

    /// A copy that borrows nothing.
    pub fn to_owned_values(&self) -> Snapshot<'static> {
        let Snapshot { game, summary, rare, depth, latest, latest_digest, period } = self.clone();
        Snapshot { game, summary, rare, depth, latest: latest.into_owned().into(), latest_digest, period }
    }

    /// Whether a scan that goes on from it starts with little memory.
    pub fn is_shallow(&self) -> bool {
        self.depth <= SHALLOW
    }

    /// The period, if it is proved. The scan has then ended.
    pub fn period(&self) -> Option<Period> {
        self.period
    }

    /// Whether both cover the same heaps with the same results, whatever their windows were.
    pub fn agrees_with(&self, other: &Snapshot) -> bool {
        let shared = self.latest.len().min(other.latest.len());
        self.summary.statistics == other.summary.statistics
            && (self.rare.mask != other.rare.mask || self.rare == other.rare)
            && self.summary.digest == other.summary.digest
            && self.latest.ends_with(&other.latest[other.latest.len() - shared..])
    }

    pub(super) fn first_latest(&self) -> u64 {
        self.len() - self.latest.len() as u64
    }

    /// The game, as its code is written.
    pub fn game(&self) -> &str {
        &self.game
    }

    /// Whether its histogram adds up to its heaps.
    pub fn adds_up(&self) -> bool {
        self.summary.statistics.adds_up()
    }

    /// Without a digest, the latest values must at least agree with what the figures say of the last heaps.
    fn has_its_own_values(&self) -> bool {
        let Summary { statistics, digest, .. } = &self.summary;
        match self.latest_digest {
            Some(expected) => digest_of(&self.latest) == expected,
            None => statistics.ends_with(&self.latest) && digest.ends_with(self.len(), &self.latest),
        }
    }

    /// Whether it is of this game, and its parts fit together well enough to go on from it.
    pub fn is_sound(&self, setup: Setup) -> bool {
        let code = setup.code;
        let Some(first_latest) = self.len().checked_sub(self.latest.len() as u64) else { return false };
        let last_rare = self.rare.last();
        let is_in_range = self.depth.is_power_of_two() && (LEAST_WINDOW..=MAX_WINDOW).contains(&(self.depth as u64));
        if self.game != code.to_string() || !is_in_range || last_rare > self.depth || self.len() > MAX_SCANNED_HEAP + 1
        {
            return false;
        }
        let state_len = state_len(code, last_rare);
        let can_guess = self.rare.mask.is_some_and(|mask| mask.bits != 0) && first_latest % 2 == 1;
        let is_of_this_scan =
            |state: &State| state.suits(state_len) && (state_len as u64..=self.len()).contains(&state.heap);
        self.rare.heaps.is_sorted_by(|a, b| a.0 < b.0)
            && self.adds_up()
            && self.has_its_own_values()
            && (first_latest == 0 || can_guess && self.latest.len() >= state_len)
            && self.summary.reference.as_ref().is_none_or(is_of_this_scan)
            && self.summary.recurs_after.is_none_or(|period| (1..=self.len()).contains(&period))
            && self
                .period
                .is_none_or(|found| found.period > 0 && found.period.saturating_add(found.preperiod) <= self.len())
    }
}

/// The figures of the heaps that a scan has proved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScanFigures {
    /// The game's code.
    pub game: String,
    /// The largest heap.
    pub max_heap: u64,
    /// The largest nim-value.
    pub largest: u16,
    /// The first heap that has it.
    pub largest_first_at: u64,
    /// The mask, the rare and the cold heaps, and the histogram.
    #[serde(flatten)]
    pub splitting: Splitting,
    /// The digest of a table of the heaps `0..=max_heap`, in hexadecimal.
    pub digest: String,
    /// The digests of shorter tables.
    pub prefixes: Vec<PrefixDigest>,
}

impl ScanFigures {
    /// The figures of a snapshot's heaps.
    pub fn new(setup: Setup, snapshot: &Snapshot) -> ScanFigures {
        let summary = &snapshot.summary;
        let Distribution { max_heap, largest, largest_first_at, .. } = Distribution::new(&summary.statistics);
        ScanFigures {
            game: setup.code.to_string(),
            max_heap,
            largest,
            largest_first_at,
            splitting: Splitting::new(setup.code, &summary.statistics),
            digest: summary.digest.digest().to_string(),
            prefixes: summary.digest.prefixes(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Scan;
    use super::super::folded::Folded;
    use super::*;
    use crate::{Kernel, MoveSet};

    #[test]
    fn a_snapshot_is_unsound_if_its_remembered_state_begins_before_heap_0() {
        let setup = Setup::new(&MoveSet::from_code(".106").unwrap(), Kernel::PORTABLE, LEAST_WINDOW).unwrap();
        let mut values = Folded::new(LEAST_WINDOW as usize);
        values.push(&[0; SHORTEST_STATE]).unwrap();
        let mut state = State::before(&values, SHORTEST_STATE as u64, SHORTEST_STATE);
        state.heap = 0;
        let scan = Scan::new(setup);
        let mut snapshot = scan.snapshot().unwrap();
        assert!(snapshot.is_sound(setup));
        snapshot.summary.reference = Some(state);
        assert!(!snapshot.is_sound(setup));
    }
}
