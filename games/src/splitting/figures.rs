//! The figures that are published for a game that splits heaps.

use serde::{Deserialize, Serialize};

use super::mask::Mask;
use super::statistics::Statistics;
use crate::moves::Code;
use crate::{MoveSet, sample};

/// How nim-values are distributed. The reports of codes and scans, and the rows of surveys, take these figures from here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Distribution {
    /// The largest heap.
    pub max_heap: u64,
    /// The largest value.
    pub largest: u16,
    /// The first heap that has it.
    pub largest_first_at: u64,
    /// How many heaps have the value 0, heap 0 included.
    pub cold_count: u64,
    /// The largest of them.
    pub last_cold: u64,
    /// The smallest 100 of them.
    pub first_cold: Vec<u64>,
    /// How many heaps have the value 0, 1, 2 and so on.
    pub histogram: Vec<u64>,
    /// Each heap whose value is larger than all before it, with that value.
    pub records: Vec<(u64, u16)>,
}

impl Distribution {
    /// The distribution of the values of the heaps from 0 on.
    pub fn of_values(values: &[u16]) -> Distribution {
        let mut statistics = Statistics::default();
        statistics.extend(values);
        Distribution::new(&statistics)
    }

    pub(super) fn new(statistics: &Statistics) -> Distribution {
        // From the largest value down, a value sets a record if it first occurs before all larger ones.
        let mut records: Vec<(u64, u16)> = Vec::new();
        for (value, occurrences) in statistics.values.iter().enumerate().rev() {
            if let Some(first) = occurrences.first
                && records.last().is_none_or(|&(first_larger, _)| first < first_larger)
            {
                records.push((first, value as u16));
            }
        }
        records.reverse();

        let (largest_first_at, largest) = records.last().copied().unwrap_or_default();
        let cold = statistics.values.first().copied().unwrap_or_default();
        Distribution {
            max_heap: statistics.len.saturating_sub(1),
            largest,
            largest_first_at,
            cold_count: cold.counts.iter().sum(),
            last_cold: cold.last.into_iter().flatten().max().unwrap_or(0),
            first_cold: statistics.first_cold.clone(),
            histogram: statistics.counts().iter().map(|[even, odd]| even + odd).collect(),
            records,
        }
    }
}

/// The sparse space and the distribution of the nim-values of an octal game or of Grundy's game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Splitting {
    /// The game's usual name, if it has one.
    pub name: Option<String>,
    /// The mask that leaves the fewest rare heaps. A heap is rare if an even number of its value's bits lie in it.
    pub mask: u16,
    /// `even` or `odd`, if heaps of that parity are instead rare with an odd number of those bits.
    pub mask_swaps_for: Option<String>,
    /// How many heaps are rare, counted from heap 0.
    pub rare_count: u64,
    /// The largest of them.
    pub last_rare: Option<u64>,
    /// How many heaps have the value 0, heap 0 included.
    pub cold_count: u64,
    /// The largest of them.
    pub last_cold: u64,
    /// The smallest 100 of them.
    pub first_cold: Vec<u64>,
    /// How many heaps have the value 0, 1, 2 and so on.
    pub histogram: Vec<u64>,
    /// Each heap whose value is larger than all before it, with that value.
    pub records: Vec<(u64, u16)>,
    /// At most 2000 heaps, spread over the table, with their values. A scan has none.
    pub sample: Vec<(u64, u16)>,
}

impl Splitting {
    pub(crate) fn of_table(code: Code, values: &[u16]) -> Splitting {
        let mut statistics = Statistics::default();
        statistics.extend(values);
        Splitting { sample: sample::of_values(values), ..Splitting::new(code, &statistics) }
    }

    /// The figures, with no sample.
    pub(super) fn new(code: Code, statistics: &Statistics) -> Splitting {
        let (mask, rare_count) = Mask::best(code, &statistics.counts());
        let Distribution { cold_count, last_cold, first_cold, histogram, records, .. } = Distribution::new(statistics);
        Splitting {
            name: code.name().map(str::to_owned),
            mask: mask.bits,
            mask_swaps_for: ["even", "odd"]
                .iter()
                .zip(mask.swaps)
                .find(|(_, swaps)| *swaps)
                .map(|(&name, _)| name.into()),
            rare_count,
            last_rare: statistics.last_rare(mask),
            cold_count,
            last_cold,
            first_cold,
            histogram,
            records,
            sample: Vec::new(),
        }
    }
}

/// Tells the heaps that [`Splitting::rare_count`] counts, once it has been given all values in order.
#[derive(Default)]
pub struct RareHeapFinder(Statistics);

impl RareHeapFinder {
    /// Takes in the values of the next heaps.
    pub fn extend(&mut self, values: &[u16]) {
        self.0.extend(values);
    }

    /// Whether a heap with a value is rare. `None` unless the game is given by a code.
    pub fn test(&self, moves: &MoveSet) -> Option<impl Fn(u64, u16) -> bool + use<>> {
        let (mask, _) = Mask::best(moves.code()?, &self.0.counts());
        Some(move |heap: u64, value| mask.is_rare(heap as usize, value))
    }
}
