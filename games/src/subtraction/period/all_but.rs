//! The period and the saltus of an all-but game, in which any move but finitely many is allowed.
//!
//! Let m be the longest move that is excluded. The heaps up to n − m − 1 are all options of heap n. Values first occur
//! in rising order, so those heaps have just the values 0 to b − 1, for some b: the *base* of heap n. The last m values,
//! each less the base, then fix the next value less the base, and whether the base grows. They are bounded, so they come
//! again. If they do after p heaps, while the base has grown by s, then G(n + p) = G(n) + s from there on.

use std::collections::{BTreeSet, VecDeque};

use super::brent::{Windowed, least_period};
use crate::integrity::require_intact;
use crate::{Error, Measure, MoveSet, Period};

/// The longest excluded move of a game whose period can be searched for. A search holds some 30 bytes for each.
pub(super) const MAX_EXCLUDED: u64 = 1 << 24;
/// About how many steps are taken between two calls of `carry_on`, unless a window takes more.
const STEPS_AT_ONCE: usize = 1 << 16;

/// The nim-values, one after another. From one heap to the next, each run of moves gains an option and loses one.
struct Values<'a> {
    /// The runs of moves below the one that has no end.
    runs: &'a [(u64, u64)],
    largest_excluded: usize,
    /// The values of the last heaps, the latest first.
    recent: VecDeque<u64>,
    base: u64,
    /// For each value from the base up to the largest so far, how many moves of `runs` lead to it.
    counts: VecDeque<u32>,
    /// Those of them to which none leads.
    unreached: BTreeSet<u64>,
}

impl<'a> Values<'a> {
    fn new(moves: &'a MoveSet) -> Values<'a> {
        let runs = moves.runs().and_then(<[_]>::split_last).map_or(&[][..], |(_, runs)| runs);
        Values {
            runs,
            largest_excluded: moves.largest_excluded().unwrap_or(0) as usize,
            recent: VecDeque::new(),
            base: 0,
            counts: VecDeque::new(),
            unreached: BTreeSet::new(),
        }
    }

    /// The value of the next heap.
    fn next_value(&mut self) -> u64 {
        let value = self.unreached.first().copied().unwrap_or_else(|| self.new_value());
        self.recent.push_front(value);
        // A move of k from the heap after this one leads to `recent[k - 1]`.
        for &(first, last) in self.runs {
            if let Some(gained) = self.recent_from_base(first - 1) {
                self.add_option(gained);
            }
            if let Some(lost) = self.recent_from_base(last) {
                self.remove_option(lost);
            }
        }
        if self.recent.len() > self.largest_excluded && self.recent.pop_back() == Some(self.base) {
            self.counts.pop_front();
            self.unreached.remove(&self.base);
            self.base += 1;
        }
        value
    }

    /// Makes room for the least value that no heap has had.
    fn new_value(&mut self) -> u64 {
        let value = self.base + self.counts.len() as u64;
        self.counts.push_back(0);
        self.unreached.insert(value);
        value
    }

    /// One of `recent`, unless it is below the base. Those are options of all later heaps, so they are not counted.
    fn recent_from_base(&self, index: u64) -> Option<u64> {
        self.recent.get(index as usize).copied().filter(|&value| value >= self.base)
    }

    fn add_option(&mut self, value: u64) {
        let count = &mut self.counts[(value - self.base) as usize];
        if *count == 0 {
            self.unreached.remove(&value);
        }
        *count += 1;
    }

    fn remove_option(&mut self, value: u64) {
        let count = &mut self.counts[(value - self.base) as usize];
        *count -= 1;
        if *count == 0 {
            self.unreached.insert(value);
        }
    }

    /// How many heaps are computed between two calls of `carry_on`.
    fn heaps_at_once(&self) -> u64 {
        (STEPS_AT_ONCE.max(4 * self.largest_excluded) / self.runs.len().max(1)).max(1) as u64
    }
}

/// For each heap, twice its value less its base, plus 1 if the next heap's base is larger. The last m of these say what
/// the last m values less the present base are, so they are a window.
struct Offsets<'a> {
    values: Values<'a>,
    /// The window before the last call of `advance_at_most`, and then what that call computed.
    entries: Vec<u32>,
    len: u64,
}

impl Windowed for Offsets<'_> {
    type Entry = u32;

    fn len(&self) -> u64 {
        self.len
    }

    fn window(&self) -> &[u32] {
        &self.entries[self.entries.len() - self.values.largest_excluded..]
    }

    fn advance_at_most(&mut self, most: u64) -> Result<&[u32], Error> {
        self.entries.drain(..self.entries.len() - self.values.largest_excluded);
        for _ in 0..most.min(self.values.heaps_at_once()) {
            let base = self.values.base;
            let offset = self.values.next_value() - base;
            let growth = self.values.base - base;
            self.entries.push((2 * offset + growth) as u32);
            self.len += 1;
        }
        Ok(&self.entries)
    }
}

/// The first `len` nim-values of a game whose proof is by its saltus. No value is above its heap, so they fit.
pub(crate) fn first_values(moves: &MoveSet, len: u32) -> Vec<u32> {
    let mut values = Values::new(moves);
    (0..len).map(|_| values.next_value() as u32).collect()
}

/// See [`Period::find`]. The longest move that the set excludes is `largest_excluded`.
pub(super) fn search(
    moves: &MoveSet,
    largest_excluded: u64,
    measure: Measure,
    up_to: u64,
    carry_on: &mut dyn FnMut(u64) -> bool,
) -> Result<Option<Period>, Error> {
    let len = up_to.saturating_add(1);
    let stretch = largest_excluded.saturating_mul(2);
    if stretch > len {
        return Ok(None);
    }
    let shortest = moves.up_to(u64::MAX).next().unwrap_or(1);
    let is_one_run = shortest > largest_excluded;
    // Any heap above the excluded moves can be taken whole, so the cold heaps end there.
    let end_of_cold = || if is_one_run { shortest } else { end_of_cold_heaps(moves, largest_excluded) };
    let found = match measure {
        Measure::NimValues if is_one_run => Some(Period { period: shortest, preperiod: 0, saltus: 1 }),
        Measure::NimValues => search_values(moves, len, carry_on)?,
        Measure::Outcomes => Some(Period::plain(1, end_of_cold())),
        // A misère heap plays as a normal one that is smaller by the shortest move.
        Measure::MisereOutcomes => end_of_cold().checked_add(shortest).map(|end| Period::plain(1, end)),
    };
    Ok(found.filter(|found| found.preperiod.saturating_add(found.period).saturating_add(stretch) <= len))
}

/// The heap after the last cold one.
fn end_of_cold_heaps(moves: &MoveSet, largest_excluded: u64) -> u64 {
    let values = first_values(moves, largest_excluded as u32 + 1);
    values.iter().rposition(|&value| value == 0).map_or(0, |heap| heap as u64 + 1)
}

fn search_values(moves: &MoveSet, len: u64, carry_on: &mut dyn FnMut(u64) -> bool) -> Result<Option<Period>, Error> {
    let values = Values::new(moves);
    let window = values.largest_excluded;
    let mut offsets = Offsets { values, entries: vec![0; window], len: 0 };
    // A base looks back over two windows, so the windows of offsets repeat from at most three past the preperiod.
    let Some(period) = least_period(&mut offsets, len.saturating_add(window as u64), carry_on)? else {
        return Ok(None);
    };
    let searched = offsets.len;
    drop(offsets);
    with_saltus(moves, period, searched, carry_on)
}

/// The preperiod and the saltus, given the period that the first `searched` heaps have shown. It makes the values again,
/// and fails if they do not repeat as they did. `None` if `carry_on` ends it.
fn with_saltus(
    moves: &MoveSet,
    period: u64,
    searched: u64,
    carry_on: &mut dyn FnMut(u64) -> bool,
) -> Result<Option<Period>, Error> {
    let mut behind = Values::new(moves);
    let mut ahead = Values::new(moves);
    let heaps_at_once = ahead.heaps_at_once();
    let mut is_wanted = |done: u64| !done.is_multiple_of(heaps_at_once) || carry_on(searched + done);
    for heap in 0..period {
        if !is_wanted(heap) {
            return Ok(None);
        }
        ahead.next_value();
    }
    // The values one period apart differ by the saltus from the preperiod on, and just before it by something else.
    // Once that has held for 2m + 1 heaps it holds for good: the last m of them, and the base, fix the next value,
    // and the base is 1 more than the largest of the m + 1 before those.
    let steady_enough = 2 * ahead.largest_excluded as u64 + 1;
    let mut found = Period::plain(period, 0);
    let mut heap = 0;
    while heap < found.preperiod + steady_enough {
        if !is_wanted(period + heap) {
            return Ok(None);
        }
        let rise = ahead.next_value().wrapping_sub(behind.next_value());
        if rise != found.saltus {
            found = Period { period, preperiod: heap, saltus: rise };
        }
        require_intact("search for a period", found.preperiod <= searched)?;
        heap += 1;
    }
    Ok(Some(found))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A flipped bit can send a search into a cycle that the game never enters.
    #[test]
    fn a_period_that_does_not_come_again_is_a_fault() {
        let moves = MoveSet::all_but(&MoveSet::from_moves([2, 3, 6, 8]).unwrap()).unwrap();
        let given = |period| with_saltus(&moves, period, 200, &mut |_| true);
        assert_eq!(given(9), Ok(Some(Period { period: 9, preperiod: 42, saltus: 3 })));
        assert_eq!(given(10), Err(Error::MemoryFault { part: "search for a period" }));
    }
}
