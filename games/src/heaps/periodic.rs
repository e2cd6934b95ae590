//! A periodic game, in which the value of any heap is known at once.

use super::figures::first_heaps;
use super::play::MOST_LISTED;
use super::rising::Rising;
use crate::integrity::{Inspection, Sealed};
use crate::period::{Measure, Period, Proof};
use crate::{Entries, Error, Family, MoveSet, Table, TableKind, TableSpec, catalog};

/// The nim-values or the outcomes of all heaps that fit in 64 bits.
#[derive(Clone, Debug)]
pub struct Periodic {
    moves: MoveSet,
    /// The table that has the same entries: that of the nim-values, or of the cold heaps.
    kind: TableKind,
    shape: Shape,
}

#[derive(Clone, Debug)]
enum Shape {
    /// Any number of stones from `first` to `last` may be taken. Heap n is worth (n mod (first + last)) / first.
    Run { first: u64, last: u64 },
    /// The entries of the preperiod and of one period.
    Cycle { period: Period, entries: Sealed<Vec<u16>> },
    /// The nim-values of an all-but game.
    Rising(Rising),
}

impl Periodic {
    /// The nim-values of `all` or of a set such as `3-10`, which need no search.
    pub fn of_one_run(moves: &MoveSet) -> Option<Periodic> {
        let shape = match moves.runs() {
            Some(&[(first, last)]) => Shape::Run { first, last },
            _ if moves.family() == Some(Family::All) => Shape::Run { first: 1, last: u64::MAX },
            _ => return None,
        };
        Some(Periodic { moves: moves.clone(), kind: TableKind::Nim, shape })
    }

    /// A game from the entries of its preperiod and of one period.
    fn of_cycle(moves: &MoveSet, kind: TableKind, period: Period, entries: Vec<u16>) -> Periodic {
        Periodic { moves: moves.clone(), kind, shape: Shape::Cycle { period, entries: Sealed::new(entries) } }
    }

    /// The moves of the game.
    pub fn move_set(&self) -> &MoveSet {
        &self.moves
    }

    /// The nim-values of an octal game, if [`Period::by_extending`] proves their period.
    pub fn by_extending(table: &Table, carry_on: impl FnMut(u64) -> bool) -> Result<Option<Periodic>, Error> {
        Ok(Period::by_extending(table, Measure::NimValues, carry_on)?.map(|period| Periodic::of_table(period, table)))
    }

    /// The nim-values of a table that has proved their period.
    pub fn of_table(period: Period, table: &Table) -> Periodic {
        let entries = table.values()[..(period.preperiod + period.period) as usize].to_vec();
        Periodic::of_cycle(&table.spec().moves, TableKind::Nim, period, entries)
    }

    /// The entries of a game, if [`Period::find`] proves their period. It keeps two bytes for each heap of the preperiod
    /// and the period, or for an all-but game up to twelve. That, one run of moves and a code give nim-values, whichever
    /// measure is asked for.
    pub fn find(
        moves: &MoveSet,
        measure: Measure,
        up_to: u64,
        mut carry_on: impl FnMut(u64) -> bool,
    ) -> Result<Option<Periodic>, Error> {
        if measure == Measure::MisereOutcomes {
            return Err(Error::InvalidJob("misère play is answered from the usual entries".into()));
        }
        if let Some(run) = Periodic::of_one_run(moves) {
            return Ok(Some(run));
        }
        let game = catalog::heap_game(moves);
        if game.proof()? == Proof::Table {
            let found = Period::in_a_new_table(moves, Measure::NimValues, up_to, &mut carry_on)?;
            return Ok(found.map(|(period, table)| Periodic::of_table(period, &table)));
        }
        if game.proof()? == Proof::Saltus {
            let Some(period) = game.search_period(Measure::NimValues, up_to, &mut carry_on)? else { return Ok(None) };
            let shape = Shape::Rising(Rising::new(moves, period)?);
            return Ok(Some(Periodic { moves: moves.clone(), kind: TableKind::Nim, shape }));
        }
        let Some(period) = game.search_period(measure, up_to, &mut carry_on)? else { return Ok(None) };
        let entries = game.first_entries(measure, period.preperiod + period.period)?;
        let kind = if measure == Measure::NimValues { TableKind::Nim } else { TableKind::Cold };
        Ok(Some(Periodic::of_cycle(moves, kind, period, entries)))
    }

    /// Fails if a bit has flipped in the entries that it keeps.
    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        match &self.shape {
            Shape::Run { .. } => Ok(()),
            Shape::Rising(game) => game.inspect(inspection),
            Shape::Cycle { entries, .. } => entries.inspect("entries of a period", inspection),
        }
    }

    /// The entry of a heap.
    pub fn value(&self, heap: u64) -> u64 {
        match &self.shape {
            &Shape::Run { first, last } => first.checked_add(last).map_or(heap, |period| heap % period) / first,
            Shape::Rising(game) => game.value(heap),
            Shape::Cycle { period: Period { period, preperiod, .. }, entries } => {
                entries[heap.checked_sub(*preperiod).map_or(heap, |late| preperiod + late % period) as usize].into()
            }
        }
    }

    /// No heap has a larger entry.
    pub fn largest(&self) -> u64 {
        match &self.shape {
            Shape::Run { first, last } => last.div_ceil(*first),
            Shape::Cycle { entries, .. } => entries.iter().copied().max().unwrap_or(0).into(),
            Shape::Rising(game) => game.largest_up_to(u64::MAX),
        }
    }

    /// No heap below `end` has a larger entry. Where values pass 16 bits, one of them has it.
    pub fn largest_below(&self, end: u64) -> u64 {
        match &self.shape {
            Shape::Cycle { .. } => self.largest(),
            Shape::Run { .. } | Shape::Rising(_) => self.value_count(end).saturating_sub(1),
        }
    }

    /// How many of the heaps below `end` are cold.
    pub fn cold_count(&self, end: u64) -> u64 {
        match &self.shape {
            &Shape::Run { first, last } => {
                let (periods, rest) = first.checked_add(last).map_or((0, end), |period| (end / period, end % period));
                periods * first + rest.min(first)
            }
            Shape::Rising(game) => game.heaps_with(0).take_while(|&heap| heap < end).count() as u64,
            Shape::Cycle { period: Period { period, preperiod, .. }, entries } => {
                let count = |entries: &[u16]| entries.iter().filter(|&&entry| entry == 0).count() as u64;
                let periods = end.saturating_sub(*preperiod) / period;
                periods * count(&entries[*preperiod as usize..]) + count(&entries[..(end - periods * period) as usize])
            }
        }
    }

    /// The cold heaps after the first `skip`, ascending.
    pub fn cold_heaps(&self, skip: u64) -> Box<dyn Iterator<Item = u64> + '_> {
        match self.shape {
            Shape::Run { first, last } => Box::new((skip..=u64::MAX).map_while(move |index| {
                let periods = index / first;
                periods.checked_mul(first)?.checked_add(periods.checked_mul(last)?)?.checked_add(index % first)
            })),
            Shape::Rising(ref game) => Box::new(game.heaps_with(0).skip(skip as usize)),
            Shape::Cycle { period: Period { period, preperiod, .. }, .. } => {
                let early = self.cold_count(preperiod);
                let through_one = self.cold_count(preperiod + period);
                let Some(periods) = skip.saturating_sub(early).checked_div(through_one - early) else {
                    // A game that splits heaps can have a period with no cold heap.
                    return Box::new((0..preperiod).filter(|&heap| self.value(heap) == 0).skip(skip as usize));
                };
                let start = if periods == 0 {
                    Some(0)
                } else {
                    periods.checked_mul(period).and_then(|far| far.checked_add(preperiod))
                };
                let rest = start.map_or(0, |start| skip - self.cold_count(start));
                let heaps = start.into_iter().flat_map(|start| start..=u64::MAX);
                Box::new(heaps.filter(|&heap| self.value(heap) == 0).skip(rest as usize))
            }
        }
    }

    /// The first heap with this entry, if any has it.
    pub fn first_with(&self, value: u64) -> Option<u64> {
        match &self.shape {
            Shape::Run { .. } if value > self.largest() => None,
            Shape::Run { first, .. } => value.checked_mul(*first),
            Shape::Rising(game) => game.first_with(value),
            Shape::Cycle { entries, .. } => {
                entries.iter().position(|&entry| u64::from(entry) == value).map(|heap| heap as u64)
            }
        }
    }

    /// The least entry that none of the heaps below `end` has.
    pub fn value_count(&self, end: u64) -> u64 {
        match &self.shape {
            Shape::Run { first, .. } => end.div_ceil(*first).min(self.largest().saturating_add(1)),
            Shape::Rising(game) => end.checked_sub(1).map_or(0, |last_heap| game.largest_up_to(last_heap) + 1),
            Shape::Cycle { entries, .. } => {
                let firsts = first_heaps(&entries[..entries.len().min(end as usize)]);
                firsts.iter().take_while(|first| first.is_some()).count() as u64
            }
        }
    }

    /// The `most` shortest moves from a heap to one whose entry is `wanted`, ascending. Over 10^7 are an error.
    pub fn moves_to(&self, heap: u64, wanted: u64, most: usize) -> Result<Vec<u64>, Error> {
        let most = most.min(MOST_LISTED + 1);
        let found: Vec<u64> = match &self.shape {
            Shape::Cycle { period, .. } => {
                self.moves.takes_to(Some(*period), |heap| Ok::<_, Error>(self.value(heap)), heap, wanted, most)?
            }
            &Shape::Run { first, last } if wanted <= self.largest() => {
                // Moves reach into the heap's own period and the one before. Each has one stretch with that value.
                let [heap, first, last, wanted] = [heap, first, last, wanted].map(i128::from);
                let period = first + last;
                let takes = |start: i128| {
                    let low = start + wanted * first;
                    let high = start + ((wanted + 1) * first).min(period) - 1;
                    (heap - high).max(first)..=(heap - low).min(last).min(heap)
                };
                let start = heap - heap % period;
                takes(start).chain(takes(start - period)).take(most).map(|take| take as u64).collect()
            }
            Shape::Run { .. } => Vec::new(),
            Shape::Rising(game) => {
                let takes = game.heaps_with(wanted).rev().filter_map(|option| heap.checked_sub(option));
                takes.filter(|&take| self.moves.has_move(take)).take(most).collect()
            }
        };
        if found.len() > MOST_LISTED { Err(Error::TooManyMoves) } else { Ok(found) }
    }

    /// For each entry from 0 on, how many of the heaps `0..=last_heap` have it. Entries of 2^22 or more are an error.
    pub fn histogram(&self, last_heap: u64) -> Result<Vec<u128>, Error> {
        let len = u128::from(last_heap) + 1;
        match &self.shape {
            &Shape::Run { first, last } => {
                let largest = countable(self.largest().min(last_heap / first))?;
                let first = u128::from(first);
                let period = first + u128::from(last);
                let below = |end: u128, value: u128| end.saturating_sub(value * first).min(first);
                Ok((0..=largest.into())
                    .map(|value| len / period * below(period, value) + below(len % period, value))
                    .collect())
            }
            Shape::Cycle { period: Period { period, preperiod, .. }, entries } => {
                let mut counts = vec![0; self.largest() as usize + 1];
                for (heap, &entry) in (0..=last_heap).zip(entries.iter()) {
                    counts[usize::from(entry)] +=
                        1 + u128::from(if heap < *preperiod { 0 } else { (last_heap - heap) / period });
                }
                Ok(counts)
            }
            Shape::Rising(game) => countable(game.largest_up_to(last_heap)).map(|_| game.histogram(last_heap)),
        }
    }
}

/// The largest entry of a histogram, unless that makes it too long.
fn countable(largest: u64) -> Result<u64, Error> {
    if largest >= 1 << 22 {
        return Err(Error::InvalidJob("positions can be counted only while nim-values are below 2^22".into()));
    }
    Ok(largest)
}

impl Entries for &Periodic {
    type Error = Error;

    fn move_set(&self) -> &MoveSet {
        &self.moves
    }

    fn require_kind(&self, kinds: &[TableKind]) -> Result<(), Error> {
        TableSpec { kind: self.kind, moves: self.moves.clone() }.require_kind(kinds)
    }

    fn entry(&mut self, heap: u64) -> Result<u64, Error> {
        Ok(self.value(heap))
    }

    fn moves_to(&mut self, heap: u64, wanted: u64, most: usize) -> Result<Vec<u64>, Error> {
        Periodic::moves_to(self, heap, wanted, most)
    }

    fn period(&self) -> Option<Period> {
        match &self.shape {
            Shape::Run { .. } => None,
            Shape::Cycle { period, .. } => Some(*period),
            Shape::Rising(game) => Some(game.period),
        }
    }
}
