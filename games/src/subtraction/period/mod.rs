//! The periods of subtraction games.
//!
//! If the longest move is m, the last m entries, the *window*, fix all that follow. So the first window that occurs
//! again proves a period, and nothing less is taken for a proof. `all_but.rs` does the like for a set with no end.

mod all_but;
mod brent;
mod lanes;
mod stream;

use crate::integrity::require_intact;
use crate::period::{Proof, find, growing_prefixes};
use crate::table::snapshot::Snapshot;
use crate::{Error, MAX_PERIOD_MOVE, Measure, MoveSet, Period};
pub(crate) use all_but::first_values as first_values_of_all_but;
use brent::{Windowed, least_period};
pub use lanes::outcome_periods;
use stream::{Stream, window_of};

/// How the period of a set is proved, or why it cannot be.
pub(crate) fn proof(moves: &MoveSet) -> Result<Proof, Error> {
    let refuse = |why: String| Err(Error::InvalidMoves(why));
    if let Some(largest) = moves.largest_excluded() {
        return match moves.runs() {
            None | Some([_]) => Ok(Proof::Formula),
            _ if largest <= all_but::MAX_EXCLUDED => Ok(Proof::Saltus),
            _ => refuse("a period can be found only if no excluded move is above 2^24".into()),
        };
    }
    match (moves.runs(), window_of(moves)) {
        (Some([_]), _) => Ok(Proof::Formula),
        (_, Some(..=MAX_PERIOD_MOVE)) => Ok(Proof::Window),
        (_, Some(_)) => refuse("a period can be found only if no move is above 2^26".into()),
        (_, None) => refuse(format!(
            "{} is an infinite set, and only a finite set or an all-but game is sure to have a period",
            moves.label()
        )),
    }
}

/// The first `len` entries of a finite set.
pub(crate) fn first_entries(moves: &MoveSet, measure: Measure, len: u64) -> Result<Vec<u16>, Error> {
    let mut stream = Stream::new(moves, measure);
    let mut entries = Vec::with_capacity(len as usize);
    let window = stream.window().len();
    while stream.len() < len {
        entries.extend(&stream.advance_at_most(len - stream.len())?[window..]);
    }
    Ok(entries)
}

/// See [`Period::find`]. The set must have a [`proof`].
pub(crate) fn search_set(
    moves: &MoveSet,
    measure: Measure,
    up_to: u64,
    carry_on: &mut dyn FnMut(u64) -> bool,
) -> Result<Option<Period>, Error> {
    if let Some(largest) = moves.largest_excluded() {
        return all_but::search(moves, largest, measure, up_to, carry_on);
    }
    let Some(window) = window_of(moves) else { return Ok(None) };
    let len = up_to.saturating_add(1);
    // One run of moves gives the values 0, 1, 2 and so on, each as often as its first move is long.
    let found = match moves.runs() {
        Some(&[(first, last)]) => first.checked_add(last).map(|period| Period::plain(period, 0)),
        _ if window < len => search(moves, measure, len, carry_on)?,
        _ => None,
    };
    let needed = |found: &Period| found.preperiod.saturating_add(found.period).saturating_add(window);
    Ok(found.filter(|found| needed(found) <= len))
}

/// The period that a table proves, if any. Of cold heaps, 2^26 at most are looked at.
pub(crate) fn in_table(table: Snapshot) -> Option<Period> {
    let window = usize::try_from(window_of(&table.spec().moves)?).ok()?;
    let len = if table.spec().kind.holds_values() { table.len() } else { table.len().min(1 << 26) } as usize;
    growing_prefixes(len).filter(|&prefix| prefix > window).find_map(|prefix| {
        if table.spec().kind.holds_values() {
            return in_entries(&table.values()[..prefix], window);
        }
        let mut outcomes = vec![1; prefix];
        table.cold_heaps(0..prefix as u64).for_each(|heap| outcomes[heap as usize] = 0);
        in_entries(&outcomes, window)
    })
}

/// If the last window occurs earlier, the entries are periodic, and its first two occurrences are a period apart.
fn in_entries(entries: &[u16], window: usize) -> Option<Period> {
    let last = &entries[entries.len() - window..];
    let first = find(&entries[..entries.len() - 1], last)?;
    let period = find(&entries[first + 1..], last)? + 1;
    let preperiod = (0..first).rfind(|&heap| entries[heap] != entries[heap + period]).map_or(0, |heap| heap + 1);
    Some(Period::plain(period as u64, preperiod as u64))
}

/// The period of a finite set, by Brent's method, and then its preperiod.
fn search(
    moves: &MoveSet,
    measure: Measure,
    len: u64,
    carry_on: &mut dyn FnMut(u64) -> bool,
) -> Result<Option<Period>, Error> {
    let mut stream = Stream::new(moves, measure);
    let Some(period) = least_period(&mut stream, len, carry_on)? else { return Ok(None) };
    let searched = stream.len();
    drop(stream);
    let preperiod = preperiod(moves, measure, period, searched, carry_on)?;
    Ok(preperiod.map(|preperiod| Period::plain(period, preperiod)))
}

/// The preperiod, given the period that the first `searched` entries have shown. It makes the entries again, and fails if
/// they do not repeat as they did. `None` if `carry_on` ends it.
fn preperiod(
    moves: &MoveSet,
    measure: Measure,
    period: u64,
    searched: u64,
    carry_on: &mut dyn FnMut(u64) -> bool,
) -> Result<Option<u64>, Error> {
    // Two streams one period apart differ for the last time at the preperiod, and then agree for a whole window.
    let mut behind = Stream::new(moves, measure);
    let mut ahead = Stream::new(moves, measure);
    let window = behind.window().len();
    let mut preperiod = 0;
    while ahead.len() < period && carry_on(searched + ahead.len()) {
        ahead.advance_at_most(period - ahead.len())?;
    }
    while behind.len() < preperiod + window as u64 {
        if ahead.len() < period || !carry_on(searched + ahead.len() + behind.len()) {
            return Ok(None);
        }
        let first = behind.len();
        let most = window as u64 + behind.len() / 2;
        let pairs = behind.advance_at_most(most)?[window..].iter().zip(&ahead.advance_at_most(most)?[window..]);
        preperiod = pairs
            .map(|(early, late)| early != late)
            .rposition(|differs| differs)
            .map_or(preperiod, |place| first + place as u64 + 1);
        require_intact("search for a period", preperiod <= searched)?;
    }
    Ok(Some(preperiod))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A flipped bit can send a search into a cycle that the game never enters.
    #[test]
    fn a_period_that_does_not_come_again_is_a_fault() {
        let moves = MoveSet::from_moves([4, 9, 12]).unwrap();
        let given = |period| preperiod(&moves, Measure::NimValues, period, 100, &mut |_| true);
        assert_eq!(given(21), Ok(Some(18)));
        assert_eq!(given(20), Err(Error::MemoryFault { part: "search for a period" }));
    }
}
