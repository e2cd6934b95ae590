//! The nim-values of an all-but game, which repeat with a fixed rise.

use crate::integrity::{Inspection, Sealed};
use crate::subtraction::period::first_values_of_all_but;
use crate::{Error, MoveSet, Period};

/// The nim-values of all heaps that fit in 64 bits. They first occur in rising order.
#[derive(Clone, Debug)]
pub(super) struct Rising {
    pub period: Period,
    largest_excluded: u64,
    /// The values of the preperiod and of one period.
    values: Sealed<Vec<u32>>,
    /// The first heap with each value: for those of `values`, and then for as many more as the saltus. Only heaps past
    /// `values` have those further ones, so a value larger by the saltus first occurs one period later.
    firsts: Sealed<Vec<u64>>,
}

impl Rising {
    /// The game with these moves, whose period has been proved.
    pub fn new(moves: &MoveSet, period: Period) -> Result<Rising, Error> {
        let len = u32::try_from(period.preperiod + period.period)
            .map_err(|_| Error::InvalidJob("a period of 2^32 heaps or more cannot be kept".into()))?;
        let values = first_values_of_all_but(moves, len);
        let value_count = values.iter().max().map_or(0, |&largest| u64::from(largest) + 1);
        let mut game = Rising {
            period,
            largest_excluded: moves.largest_excluded().unwrap_or(0),
            values: Sealed::new(values),
            firsts: Sealed::default(),
        };
        let mut firsts = Vec::new();
        let mut heap = 0;
        while (firsts.len() as u64) < value_count + period.saltus {
            if game.value(heap) == firsts.len() as u64 {
                firsts.push(heap);
            }
            heap += 1;
        }
        game.firsts = Sealed::new(firsts);
        Ok(game)
    }

    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.values.inspect("entries of a period", inspection)?;
        self.firsts.inspect("entries of a period", inspection)
    }

    pub fn value(&self, heap: u64) -> u64 {
        let Period { period, preperiod, saltus } = self.period;
        let periods = heap.saturating_sub(preperiod) / period;
        u64::from(self.values[(heap - periods * period) as usize]) + periods * saltus
    }

    /// The largest value of the heaps `0..=last_heap`. Each of them is larger than the values of all heaps that lie
    /// further back than the longest excluded move.
    pub fn largest_up_to(&self, last_heap: u64) -> u64 {
        let last_few = last_heap.saturating_sub(self.largest_excluded)..=last_heap;
        last_few.map(|heap| self.value(heap)).max().unwrap_or(0)
    }

    pub fn first_with(&self, value: u64) -> Option<u64> {
        let Period { period, saltus, .. } = self.period;
        let least_repeating = self.firsts.len() as u64 - saltus;
        let periods = value.saturating_sub(least_repeating) / saltus;
        self.firsts[(value - periods * saltus) as usize].checked_add(periods.checked_mul(period)?)
    }

    /// The heaps with this value, ascending. No move leads from one to another, so they lie close together.
    pub fn heaps_with(&self, value: u64) -> impl DoubleEndedIterator<Item = u64> + '_ {
        let near_the_first = |first: u64| first..=first.saturating_add(self.largest_excluded);
        self.first_with(value).into_iter().flat_map(near_the_first).filter(move |&heap| self.value(heap) == value)
    }

    /// For each value up to the largest, how many of the heaps `0..=last_heap` have it.
    pub fn histogram(&self, last_heap: u64) -> Vec<u128> {
        let Period { period, preperiod, saltus } = self.period;
        let saltus = saltus as usize;
        let len = self.largest_up_to(last_heap) as usize + 1;
        // A heap of the period stands for a series of values, a saltus apart. Each series is marked where it begins and
        // after its end, and the marks are then summed in steps of the saltus.
        let mut counts = vec![0_i128; len + saltus];
        for (heap, &value) in (0..=last_heap).zip(self.values.iter()) {
            let repeats = if heap < preperiod { 1 } else { (last_heap - heap) / period + 1 };
            counts[value as usize] += 1;
            counts[value as usize + repeats as usize * saltus] -= 1;
        }
        for value in saltus..len {
            counts[value] += counts[value - saltus];
        }
        counts[..len].iter().map(|&count| count as u128).collect()
    }
}
