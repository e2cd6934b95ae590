//! The figures that are published for a game that splits heaps.

use serde::{Deserialize, Serialize};

use super::Code;
use super::census::count;
use super::mask::Mask;

const MOST_COLD_HEAPS: usize = 100;
const MOST_POINTS: usize = 2000;

/// The sparse space and the distribution of the nim-values of an octal game or of Grundy's game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// At most 2000 heaps, spread over the table, with their values.
    pub sample: Vec<(u64, u16)>,
}

impl Splitting {
    pub(crate) fn new(code: Code, values: &[u16], first_occurrences: &[Option<u64>]) -> Splitting {
        let mut counts = Vec::new();
        count(&mut counts, 0, values);
        let (mask, rare_count) = Mask::best(code, &counts);
        let cold = (0..).zip(values).filter(|&(_, &value)| value == 0).map(|(heap, _)| heap);
        let mut records: Vec<(u64, u16)> = Vec::new();
        for (value, &first) in first_occurrences.iter().enumerate().rev() {
            let is_earlier = |first: &u64| records.last().is_none_or(|larger| *first < larger.0);
            records.extend(first.filter(is_earlier).map(|first| (first, value as u16)));
        }
        records.reverse();
        // One heap from each stretch, at a varying place, since a fixed stride would show only one residue.
        let stride = values.len().div_ceil(MOST_POINTS).max(1);
        let sampled = values.chunks(stride).enumerate().map(|(index, stretch)| {
            let offset = ((index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24) as usize % stretch.len();
            ((index * stride + offset) as u64, stretch[offset])
        });
        Splitting {
            name: code.name().map(str::to_owned),
            mask: mask.bits,
            mask_swaps_for: ["even", "odd"]
                .iter()
                .zip(mask.swaps)
                .find(|(_, swaps)| *swaps)
                .map(|(&name, _)| name.into()),
            rare_count,
            last_rare: (0..values.len()).rfind(|&heap| mask.is_rare(heap, values[heap])).map(|heap| heap as u64),
            cold_count: counts[0].iter().sum(),
            last_cold: values.iter().rposition(|&value| value == 0).unwrap_or(0) as u64,
            first_cold: cold.take(MOST_COLD_HEAPS).collect(),
            histogram: counts.iter().map(|[even, odd]| even + odd).collect(),
            records,
            sample: sampled.collect(),
        }
    }
}
