//! The statistics of a game's values, gathered in one pass and in constant memory.

use serde::{Deserialize, Serialize};

use super::mask::Mask;

const MOST_COLD_HEAPS: usize = 100;
/// The values that are counted at once, in counters that fit the L1 cache.
const BLOCK: usize = 1 << 15;

/// How one value occurs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Occurrences {
    /// How many even heaps have it, and how many odd ones.
    pub counts: [u64; 2],
    pub first: Option<u64>,
    /// The last even heap that has it, and the last odd one.
    pub last: [Option<u64>; 2],
}

/// Running totals of the values so far. A scan's snapshots hold them, so their encoding with bincode is a storage format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Statistics {
    pub len: u64,
    /// For each value up to the largest.
    pub values: Vec<Occurrences>,
    /// The smallest heaps with the value 0.
    pub first_cold: Vec<u64>,
}

impl Statistics {
    /// Takes in the values of the next heaps.
    pub fn extend(&mut self, values: &[u16]) {
        values.chunks(BLOCK).for_each(|block| self.add_block(block));
    }

    fn add_block(&mut self, block: &[u16]) {
        let largest = usize::from(block.iter().fold(0, |largest, &value| value.max(largest)));
        self.values.resize(self.values.len().max(largest + 1), Occurrences::default());
        // Heaps are taken in groups of four, with a cell for each value at each place in a group, so that equal neighbours
        // do not wait for one counter. A cell holds a count, and the last group that had the value at that place.
        let mut cells = vec![[[0_u32; 2]; 4]; (largest + 1).next_power_of_two()];
        let last_cell = cells.len() - 1;
        let mut add = |group: usize, values: &[u16]| {
            for (place, &value) in values.iter().enumerate() {
                let cell = &mut cells[usize::from(value) & last_cell][place];
                cell[0] += 1;
                cell[1] = group as u32;
            }
        };
        let (groups, rest) = block.as_chunks::<4>();
        groups.iter().enumerate().for_each(|(group, values)| add(group, values));
        add(groups.len(), rest);

        let start = self.len;
        let heaps_with = |value: usize| (start..).zip(block).filter(move |(_, other)| usize::from(**other) == value);
        for (value, (total, cells)) in self.values.iter_mut().zip(&cells).enumerate() {
            for (place, &[count, group]) in (0..).zip(cells).filter(|(_, [count, _])| *count > 0) {
                let last = start + 4 * u64::from(group) + place;
                let parity = (last % 2) as usize;
                total.counts[parity] += u64::from(count);
                total.last[parity] = total.last[parity].max(Some(last));
                total.first = total.first.or_else(|| heaps_with(value).map(|(heap, _)| heap).next());
            }
        }
        if self.values[0].last.iter().any(|&last| last >= Some(start)) {
            let room = MOST_COLD_HEAPS.saturating_sub(self.first_cold.len());
            self.first_cold.extend(heaps_with(0).map(|(heap, _)| heap).take(room));
        }
        self.len += block.len() as u64;
    }

    /// Whether the counts add up to the number of heaps.
    pub fn adds_up(&self) -> bool {
        let total: u128 = self.values.iter().flat_map(|value| value.counts).map(u128::from).sum();
        total == u128::from(self.len)
    }

    /// Whether these statistics can have come from the `earlier` ones by adding more heaps.
    pub fn continues(&self, earlier: &Statistics) -> bool {
        let is_new = |heap: Option<u64>| heap.is_some_and(|heap| (earlier.len..self.len).contains(&heap));
        let value_continues = |(now, before): (&Occurrences, &Occurrences)| {
            let first_holds = now.first == before.first || before.first.is_none() && is_new(now.first);
            let last_holds = |parity: usize| {
                let has_recurred = now.counts[parity] > before.counts[parity];
                if has_recurred { is_new(now.last[parity]) } else { now.last[parity] == before.last[parity] }
            };
            first_holds && last_holds(0) && last_holds(1)
        };
        self.adds_up()
            && self.values.iter().zip(&earlier.values).all(value_continues)
            && self.first_cold.starts_with(&earlier.first_cold)
    }

    /// Whether these can be the values of its last heaps: each value last occurs among them where it is said to.
    pub fn ends_with(&self, latest: &[u16]) -> bool {
        let Some(start) = self.len.checked_sub(latest.len() as u64) else { return false };
        let mut lasts = vec![[None; 2]; self.values.len()];
        for (heap, &value) in (start..).zip(latest) {
            let Some(last) = lasts.get_mut(usize::from(value)) else { return false };
            last[(heap % 2) as usize] = Some(heap);
        }
        let among_latest = |value: &Occurrences| value.last.map(|last| last.filter(|&heap| heap >= start));
        self.values.iter().map(among_latest).eq(lasts)
    }

    pub fn counts(&self) -> Vec<[u64; 2]> {
        self.values.iter().map(|value| value.counts).collect()
    }

    pub fn last_rare(&self, mask: Mask) -> Option<u64> {
        let lasts =
            (0..=u16::MAX).zip(&self.values).flat_map(|(value, found)| found.last.map(|last| Some((last?, value))));
        lasts.flatten().filter(|&(heap, value)| mask.is_rare(heap as usize, value)).map(|(heap, _)| heap).max()
    }
}
