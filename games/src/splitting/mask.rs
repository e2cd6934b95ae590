//! The sparse space of a game: which values are rare.
//!
//! A value is *common* if an odd number of its bits lie in the mask, and otherwise *rare*. The XOR of two common values
//! is rare, so a split with a common value has a rare part. Any mask gives the right values. It saves work if few heaps
//! have rare values.

use serde::{Deserialize, Serialize};

use crate::moves::Code;

/// How many even and how many odd heaps have each value.
pub(super) type Counts = [[u64; 2]];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Mask {
    /// With no bits, every value is rare.
    pub bits: u16,
    /// Whether rare and common swap for the even heaps, and for the odd ones. That works only if all takes that split
    /// have one parity, and then for the heaps of the other parity.
    pub swaps: [bool; 2],
}

impl Mask {
    /// The mask that leaves the fewest rare heaps, and their number. The Walsh–Hadamard transform rates all at once.
    pub fn best(code: Code, counts: &Counts) -> (Mask, u64) {
        let total: u64 = counts.iter().flatten().sum();
        let swappable = [0, 1].map(|parity| code.splitting_takes().all(|take| take % 2 != parity));
        let mut best = (Mask::default(), total);
        for swaps in [[false; 2], [swappable[0], false], [false, swappable[1]]] {
            let signed = |parity: usize, count: u64| if swaps[parity] { -(count as i64) } else { count as i64 };
            let mut excess: Vec<i64> = counts.iter().map(|&[even, odd]| signed(0, even) + signed(1, odd)).collect();
            excess.resize(counts.len().next_power_of_two(), 0);
            crate::nimber::walsh_hadamard(&mut excess);
            // Each entry is now the number of rare heaps less the number of common ones.
            for (bits, excess) in excess.into_iter().enumerate().skip(1) {
                let rare = ((total as i64 + excess) / 2) as u64;
                if rare < best.1 {
                    best = (Mask { bits: bits as u16, swaps }, rare);
                }
            }
        }
        best
    }

    /// The top bit of the keys of the values that are rare for this heap.
    #[inline(always)]
    pub fn rare_class(self, heap: usize) -> u16 {
        u16::from(self.swaps[heap % 2]) << 15
    }

    /// The top bit of the keys of the values that are common for this heap.
    #[inline(always)]
    pub fn common_class(self, heap: usize) -> u16 {
        self.rare_class(heap) ^ 1 << 15
    }

    #[inline(always)]
    pub fn is_rare(self, heap: usize, value: u16) -> bool {
        self.class(value) == self.rare_class(heap)
    }

    /// The parity of a value's bits in the mask, in the top bit. These shifts vectorise, unlike a count of the bits.
    #[inline(always)]
    pub fn class(self, value: u16) -> u16 {
        let mut folded = value & self.bits;
        for shift in [8, 4, 2, 1] {
            folded ^= folded << shift;
        }
        folded & 1 << 15
    }

    /// The bits below the mask's lowest.
    #[inline(always)]
    fn low_bits(self) -> u16 {
        !self.bits & self.bits.wrapping_sub(1)
    }

    /// A value's *key*: its class in the top bit, and below it its rank among the values of that class. The key of an
    /// XOR is the XOR of the keys. With no mask, the key is the value.
    #[inline(always)]
    pub fn key(self, value: u16) -> u16 {
        self.class(value) | self.rank(value) as u16
    }

    /// How many values of its own class are below this one.
    #[inline(always)]
    pub fn rank(self, value: u16) -> usize {
        usize::from(value & self.low_bits() | value >> 1 & !self.low_bits())
    }

    /// The value that has this key.
    #[inline(always)]
    pub fn value(self, key: u16) -> u16 {
        let low = self.low_bits();
        let others = key & low | (key & !low) << 1;
        if self.class(others) == key & 1 << 15 { others } else { others | low.wrapping_add(1) }
    }

    /// How many values of the other class are below this one. The mask must have a bit.
    #[inline(always)]
    pub fn others_below(self, value: u16) -> usize {
        let low = self.low_bits();
        usize::from(value >> 1 & !low) + usize::from(value & (low + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_rank_the_values_of_each_class() {
        for bits in [1, 6, 0x1ee, 0x3a0, 0x8000] {
            let (mask, mut below) = (Mask { bits, ..Mask::default() }, [0, 0]);
            for value in 0..=u16::MAX {
                let class = (value & bits).count_ones() as usize % 2;
                assert_eq!(usize::from(mask.key(value)), class << 15 | below[class]);
                assert_eq!((mask.value(mask.key(value)), mask.others_below(value)), (value, below[1 - class]));
                below[class] += 1;
            }
        }
        assert!((0..=u16::MAX).all(|value| [Mask::default().key(value), Mask::default().value(value)] == [value; 2]));
    }
}
