//! Proving the period of an octal game.
//!
//! Guy and Smith: let t be the most stones that a move takes, and n₀ ≥ 1. If G(n + p) = G(n) for n₀ ≤ n < 2n₀ + p + t,
//! it holds for all n ≥ n₀. So the first 2n₀ + 2p + t heaps prove a period. The theorem does not cover Grundy's game.

use crate::moves::Code;
use crate::period::{Period, find, find_last};

/// The last values that are looked for first. In most games that have no period yet, even these do not occur again.
const QUICK_TEST_LEN: usize = 256;

/// The least period and preperiod of the nim-values, if these prove them.
pub(crate) fn in_values(code: Code, values: &[u16]) -> Option<Period> {
    let (len, longest_take) = (values.len(), code.longest_take());
    // If there is a proof, n₀ + p is at most `half`, so all values from there on also occur one period earlier. They
    // span a whole period, so by the theorem of Fine and Wilf they occur at no shorter distance.
    let half = Some(len.saturating_sub(longest_take) / 2).filter(|&half| half > 0 && !code.unequal)?;
    find(
        &values[len.saturating_sub(half + QUICK_TEST_LEN)..len - 1],
        &values[half.max(len.saturating_sub(QUICK_TEST_LEN))..],
    )?;
    let start = find_last(&values[..len - 1], &values[half..])?;
    let period = half - start;
    let preperiod = (0..start).rfind(|&heap| values[heap] != values[heap + period]).map_or(0, |heap| heap + 1);
    (2 * preperiod.max(1) + 2 * period + longest_take <= len).then_some(Period::plain(period as u64, preperiod as u64))
}
