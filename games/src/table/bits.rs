//! Bitmaps as slices of words, lowest bit first.

use std::ops::Range;

/// The set bits in `range`, ascending, of the bitmap whose words `word` gives.
#[inline]
pub(crate) fn ones(range: Range<u64>, word: impl Fn(u64) -> u64) -> impl Iterator<Item = u64> {
    let words = if range.is_empty() { 0..0 } else { range.start / 64..range.end.div_ceil(64) };
    words.flat_map(move |index| {
        ones_in_word(word(index) & part_of_word(index, &range)).map(move |bit| 64 * index + bit as u64)
    })
}

/// The set bits of a word, ascending.
#[inline(always)]
pub(crate) fn ones_in_word(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// The clear bits, ascending.
#[inline]
pub(crate) fn zeros(words: &[u64]) -> impl Iterator<Item = u64> {
    ones(0..64 * words.len() as u64, |index| !words[index as usize])
}

#[inline]
pub(crate) fn count_zeros(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_zeros() as usize).sum()
}

#[inline]
pub(crate) fn get(words: &[u64], bit: u64) -> bool {
    words[(bit / 64) as usize] >> (bit % 64) & 1 == 1
}

#[inline]
pub(crate) fn set(words: &mut [u64], bit: u64) {
    words[(bit / 64) as usize] |= 1 << (bit % 64);
}

/// Sets the bits of `range` that the bitmap has.
pub(crate) fn fill(words: &mut [u64], range: Range<u64>) {
    let range = range.start..range.end.min(64 * words.len() as u64);
    if !range.is_empty() {
        for index in range.start / 64..range.end.div_ceil(64) {
            words[index as usize] |= part_of_word(index, &range);
        }
    }
}

/// The bits of word `index` that lie in `range`, which must overlap it.
#[inline]
pub(crate) fn part_of_word(index: u64, range: &Range<u64>) -> u64 {
    (u64::MAX << range.start.saturating_sub(64 * index)) & (u64::MAX >> (64 * index + 64).saturating_sub(range.end))
}

/// The 64 bits that start `shift` bits into `low` and go on into `high`.
#[inline(always)]
pub(crate) fn straddle(low: u64, high: u64, shift: u32) -> u64 {
    low >> shift | high << 1 << (63 - shift)
}
