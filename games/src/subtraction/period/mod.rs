//! The periods of subtraction games with finitely many moves.
//!
//! If the longest move is m, the last m entries, the *window*, fix all that follow. So the first window that occurs
//! again proves a period, and nothing less is taken for a proof.

mod lanes;
mod stream;

use crate::period::{find, growing_prefixes};
use crate::{Error, MAX_PERIOD_MOVE, Measure, MoveSet, Period, Table};
pub use lanes::outcome_periods;
pub(crate) use stream::Stream;

/// How many entries a window has, if the set is finite.
fn window_of(moves: &MoveSet) -> Option<u64> {
    Some(moves.runs()?.last().map_or(1, |run| run.1))
}

/// See [`Period::find`].
pub(crate) fn search_set(
    moves: &MoveSet,
    measure: Measure,
    up_to: u64,
    carry_on: &mut impl FnMut(u64) -> bool,
) -> Result<Option<Period>, Error> {
    let infinite =
        || Error::InvalidMoves(format!("{moves} is an infinite set, and only a finite one is sure to have a period"));
    let (window, len) = (window_of(moves).ok_or_else(infinite)?, up_to.saturating_add(1));
    // One run of moves gives the values 0, 1, 2 and so on, each as often as its first move is long.
    let found = if let Some(&[(first, last)]) = moves.runs() {
        first.checked_add(last).map(|period| Period { period, preperiod: 0 })
    } else if window > MAX_PERIOD_MOVE {
        return Err(Error::InvalidMoves("a period can be found only if no move is above 2^26".into()));
    } else if window < len {
        search(Stream::new(moves, measure), len, carry_on)?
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
    growing_prefixes(len).filter(|&prefix| prefix > window).find_map(|prefix| {
        if table.kind().holds_values() {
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
    Some(Period { period: period as u64, preperiod: preperiod as u64 })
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
