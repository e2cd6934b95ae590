//! What a period is, and the searches that its proofs share.

use bytemuck::Pod;
use memchr::memmem;
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};

/// The longest move of a set whose period can be searched for. A few windows must fit in memory.
pub const MAX_PERIOD_MOVE: u64 = 1 << 26;

/// What is asked of each heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// Its nim-value.
    NimValues,
    /// 0 if the player to move loses, and otherwise 1.
    Outcomes,
    /// The same, when whoever cannot move wins.
    MisereOutcomes,
}

impl Measure {
    /// What it is called in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Measure::NimValues => "nim-values",
            Measure::Outcomes => "outcomes",
            Measure::MisereOutcomes => "misère outcomes",
        }
    }
}

/// A proved period. In JSON its numbers are decimal strings, and a saltus of 0 is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    /// The least p for which heap n + p is like heap n, for all large n.
    #[serde(with = "As::<DisplayFromStr>")]
    pub period: u64,
    /// The first heap from which that always holds.
    #[serde(with = "As::<DisplayFromStr>")]
    pub preperiod: u64,
    /// By how much the nim-value of heap n + p is larger than that of heap n. Only an all-but game has more than 0.
    #[serde(default, skip_serializing_if = "is_zero", with = "As::<DisplayFromStr>")]
    pub saltus: u64,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

impl Period {
    /// A period with no saltus.
    pub const fn plain(period: u64, preperiod: u64) -> Period {
        Period { period, preperiod, saltus: 0 }
    }
}

/// The period of a code, which has no saltus, as scans store it. Its encoding with bincode is a storage format.
#[derive(Serialize, Deserialize)]
pub struct StoredPeriod {
    #[serde(with = "As::<DisplayFromStr>")]
    period: u64,
    #[serde(with = "As::<DisplayFromStr>")]
    preperiod: u64,
}

impl From<Period> for StoredPeriod {
    fn from(found: Period) -> StoredPeriod {
        StoredPeriod { period: found.period, preperiod: found.preperiod }
    }
}

impl From<StoredPeriod> for Period {
    fn from(stored: StoredPeriod) -> Period {
        Period::plain(stored.period, stored.preperiod)
    }
}

/// How a game's period is proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// One run of moves has a formula.
    Formula,
    /// A finite set's last few entries fix all that follow, so only those are kept.
    Window,
    /// An all-but game's last few values fix all that follow too, but its values rise by a saltus in each period.
    Saltus,
    /// The theorem for octal games needs a table of the nim-values.
    Table,
}

/// Where `window` first occurs in `entries`, in linear time.
pub(crate) fn find<T: Pod>(entries: &[T], window: &[T]) -> Option<usize> {
    let bytes = bytemuck::cast_slice::<T, u8>(entries);
    let mut from = 0;
    let finder = memmem::Finder::new(bytemuck::cast_slice::<T, u8>(window));
    loop {
        match from + finder.find(&bytes[from..])? {
            place if place % size_of::<T>() == 0 => return Some(place / size_of::<T>()),
            place => from = place + 1,
        }
    }
}

/// Where `window` last occurs in `entries`.
pub(crate) fn find_last(entries: &[u16], window: &[u16]) -> Option<usize> {
    let mut bytes = bytemuck::cast_slice::<u16, u8>(entries);
    let window = bytemuck::cast_slice::<u16, u8>(window);
    let finder = memmem::FinderRev::new(window);
    loop {
        match finder.rfind(bytes)? {
            place if place % 2 == 0 => return Some(place / 2),
            place => bytes = &bytes[..place + window.len() - 1],
        }
    }
}

/// The lengths at which to look for a period in `len` entries. Most periods are short, so they start small.
pub(crate) fn growing_prefixes(len: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(len.min(1 << 12)), move |&prefix| (prefix < len).then(|| len.min(8 * prefix)))
}
