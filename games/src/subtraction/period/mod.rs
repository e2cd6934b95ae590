//! The periods of games with finitely many moves.
//!
//! If the longest move is m, the last m entries, the *window*, fix all that follow. So the first window that occurs
//! again proves a period, and nothing less is taken for a proof.

mod any_heap;
mod lanes;
mod stream;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::{Error, MoveSet, Table};
pub use any_heap::Periodic;
pub use lanes::outcome_periods;
use stream::Stream;

/// The longest move of a set whose period can be searched for. A few windows must fit in memory.
pub const MAX_PERIOD_MOVE: u64 = 1 << 26;

/// What is asked of each heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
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

/// A proved period. In JSON both numbers are decimal strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Period {
    /// The least p for which heap n + p is like heap n, for all large n.
    #[serde(with = "decimal")]
    pub period: u64,
    /// The first heap from which that always holds.
    #[serde(with = "decimal")]
    pub preperiod: u64,
}

mod decimal {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(number: &u64, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}

/// How many entries a window has, if the set is finite.
fn window_of(moves: &MoveSet) -> Option<u64> {
    Some(moves.runs()?.last().map_or(1, |run| run.1))
}

/// Where `window` first occurs in `entries`, in linear time.
fn find(entries: &[u16], window: &[u16]) -> Option<usize> {
    let (bytes, mut from) = (bytemuck::cast_slice::<u16, u8>(entries), 0);
    let finder = memmem::Finder::new(bytemuck::cast_slice::<u16, u8>(window));
    loop {
        match from + finder.find(&bytes[from..])? {
            place if place % 2 == 0 => return Some(place / 2),
            place => from = place + 1,
        }
    }
}

impl Period {
    /// The period of a finite set, if the heaps `0..=up_to` prove it: if they hold the preperiod, one period and a window.
    ///
    /// It takes memory in proportion to the longest move. `carry_on` is told now and then how many heaps have been
    /// computed, which can reach three times `up_to`. If it returns `false`, the result is `None`.
    ///
    /// ```
    /// use mexwave_games::{Measure, MoveSet, Period};
    ///
    /// let found = Period::find(&MoveSet::from_moves([4, 9, 12])?, Measure::NimValues, 1000, |_| true)?.unwrap();
    /// assert_eq!((found.period, found.preperiod), (21, 18));
    /// # Ok::<(), mexwave_games::Error>(())
    /// ```
    pub fn find(
        moves: &MoveSet,
        measure: Measure,
        up_to: u64,
        mut carry_on: impl FnMut(u64) -> bool,
    ) -> Result<Option<Period>, Error> {
        let infinite = || {
            Error::InvalidMoves(format!("{moves} is an infinite set, and only a finite one is sure to have a period"))
        };
        let (window, len) = (window_of(moves).ok_or_else(infinite)?, up_to.saturating_add(1));
        // One run of moves gives the values 0, 1, 2 and so on, each as often as its first move is long.
        let found = if let Some(&[(first, last)]) = moves.runs() {
            first.checked_add(last).map(|period| Period { period, preperiod: 0 })
        } else if window > MAX_PERIOD_MOVE {
            return Err(Error::InvalidMoves("a period can be found only if no move is above 2^26".into()));
        } else if window < len {
            search(Stream::new(moves, measure), len, &mut carry_on)?
        } else {
            None
        };
        let needed = |found: &Period| found.preperiod.saturating_add(found.period).saturating_add(window);
        Ok(found.filter(|found| needed(found) <= len))
    }

    /// The period that the first `len` entries of a table prove, if any. Of cold heaps, 2^26 at most are looked at.
    pub(crate) fn in_table(table: &Table, len: u64) -> Option<Period> {
        let window = usize::try_from(window_of(&table.spec().moves)?).ok()?;
        let len = len.min(if table.kind().holds_values() { table.len() } else { table.len().min(1 << 26) }) as usize;
        // Most periods are short, so the prefix that is searched starts small.
        let longer = |&prefix: &usize| (prefix < len).then(|| len.min(8 * prefix));
        std::iter::successors(Some(len.min(1 << 12)), longer).filter(|&prefix| prefix > window).find_map(|prefix| {
            if table.kind().holds_values() {
                return Period::in_entries(&table.values()[..prefix], window);
            }
            let mut outcomes = vec![1; prefix];
            table.cold_heaps(0..prefix as u64).for_each(|heap| outcomes[heap as usize] = 0);
            Period::in_entries(&outcomes, window)
        })
    }

    /// If the last window occurs earlier, the entries are periodic, and its first two occurrences are a period apart.
    fn in_entries(entries: &[u16], window: usize) -> Option<Period> {
        let last = &entries[entries.len() - window..];
        let first = find(&entries[..entries.len() - 1], last)?;
        let period = find(&entries[first + 1..], last)? + 1;
        let preperiod = (0..first).rfind(|&heap| entries[heap] != entries[heap + period]).map_or(0, |heap| heap + 1);
        Some(Period { period: period as u64, preperiod: preperiod as u64 })
    }
}

/// Brent's method: keep a window, look for it in a stretch of the entries that follow, and repeat with the window at the
/// end of that stretch and a stretch twice as long. It gives up once a window past `len` entries has not come again
/// within `len` more.
fn search(start: Stream, len: u64, carry_on: &mut impl FnMut(u64) -> bool) -> Result<Option<Period>, Error> {
    let (mut stream, window) = (start.clone(), start.window().len());
    let mut stretch = 4 * window as u64;
    stream.advance(window)?;
    let period = 'rounds: loop {
        let (kept, kept_at) = (stream.window().to_vec(), stream.len());
        while stream.len() - kept_at < stretch {
            let before = stream.len();
            if !carry_on(before) {
                return Ok(None);
            }
            let entries = stream.advance_at_most(stretch - (before - kept_at))?;
            if let Some(place) = find(&entries[1..], &kept) {
                break 'rounds before - kept_at + place as u64 + 1;
            }
        }
        if kept_at >= len && stretch >= len {
            return Ok(None);
        }
        stretch = stretch.saturating_mul(2).min(len);
    };

    // Two streams one period apart differ for the last time at the preperiod, and then agree for a whole window.
    let (mut behind, mut ahead, mut preperiod) = (start.clone(), start, 0);
    while ahead.len() < period && carry_on(stream.len() + ahead.len()) {
        ahead.advance_at_most(period - ahead.len())?;
    }
    while behind.len() < preperiod + window as u64 {
        if ahead.len() < period || !carry_on(stream.len() + ahead.len() + behind.len()) {
            return Ok(None);
        }
        let (first, most) = (behind.len(), window as u64 + behind.len() / 2);
        let pairs = behind.advance_at_most(most)?[window..].iter().zip(&ahead.advance_at_most(most)?[window..]);
        preperiod = pairs
            .map(|(early, late)| early != late)
            .rposition(|differs| differs)
            .map_or(preperiod, |place| first + place as u64 + 1);
    }
    Ok(Some(Period { period, preperiod }))
}
