//! How many positions of several heaps are lost, from how many heaps have each nim-value.
//!
//! A position is a multiset of k heaps, and is lost if their values XOR to 0. Give each value v the sign (−1)^(bits of
//! v & s). If a heaps are then positive and b negative, the positions' signs add up to the coefficient of t^k in
//! (1 − t)^−a (1 + t)^−b. The mean of that over all s counts the positions whose XOR is 0, and the Walsh–Hadamard
//! transform gives a − b for all s at once. If the heaps are told apart, the signs add up to (a − b)^k.

use std::collections::BTreeMap;

pub use num_bigint::BigInt;

use super::play::Play;
use crate::Error;
use crate::nimber::walsh_hadamard;

/// The most heaps in a position that is counted.
pub const MAX_COUNTED_HEAPS: u64 = 10_000;

/// The number of lost positions of `heaps` heaps, order ignored, in decimal. `histogram[v]` heaps have the nim-value v.
///
/// ```
/// use mexwave_games::{Play, lost_position_count};
///
/// // Nim with three heaps of at most 3: 0 0 0, 0 1 1, 0 2 2, 0 3 3 and 1 2 3.
/// assert_eq!(lost_position_count(&[1, 1, 1, 1], 3, Play::Normal)?, "5");
/// # Ok::<(), mexwave_games::Error>(())
/// ```
pub fn lost_position_count(histogram: &[u128], heaps: u64, play: Play) -> Result<String, Error> {
    count_positions(histogram, heaps, play, false).map(|counts| counts.lost.to_string())
}

/// How many positions there are, and how many of them are lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PositionCounts {
    /// All of them.
    pub all: BigInt,
    /// Those that the player to move loses.
    pub lost: BigInt,
}

/// The same as numbers. If `is_ordered`, positions that differ only in the order of their heaps count apart.
pub fn count_positions(histogram: &[u128], heaps: u64, play: Play, is_ordered: bool) -> Result<PositionCounts, Error> {
    let signed = |sum: i128, difference: i128| match is_ordered {
        true => BigInt::from(difference).pow(heaps as u32),
        false => signed_positions(sum, difference, heaps),
    };
    let total = histogram.iter().try_fold(0_i128, |total, &count| total.checked_add(count.try_into().ok()?));
    let Some(total) = total.filter(|&total| total <= 1 << 64 && heaps <= MAX_COUNTED_HEAPS) else {
        return Err(Error::InvalidJob("a counted position can have at most 10000 heaps, each below 2^64".into()));
    };
    let mut sums: Vec<i128> = histogram.iter().map(|&count| count as i128).collect();
    sums.resize(sums.len().next_power_of_two().max(2), 0);
    let zeros = sums[0];
    let ones = sums[1];
    walsh_hadamard(&mut sums);
    let mut repeats = BTreeMap::<i128, u64>::new();
    for &sum in sums.iter() {
        *repeats.entry(sum).or_default() += 1;
    }
    let lost = repeats.into_iter().map(|(sum, times)| signed(total, sum) * times).sum::<BigInt>() / sums.len();
    let lost = match play {
        Play::Normal => lost,
        // Among the positions with no value above 1, those with an odd XOR are lost in place of those with an even one.
        Play::Misere => lost - signed(zeros + ones, zeros - ones),
    };
    Ok(PositionCounts { all: signed(total, total), lost })
}

/// The coefficient of t^`heaps` in (1 − t)^−a (1 + t)^−b, given a + b and a − b. The recurrence is from its derivative.
fn signed_positions(sum: i128, difference: i128, heaps: u64) -> BigInt {
    let mut before = BigInt::ZERO;
    let mut now = BigInt::from(1);
    for k in 0..i128::from(heaps) {
        let next = (&now * difference + before * (sum + k - 1)) / (k + 1);
        before = now;
        now = next;
    }
    now
}
