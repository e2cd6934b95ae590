//! Proving the period of an octal game.
//!
//! Guy and Smith: let t be the most stones that a move takes, and n₀ ≥ 1. If G(n + p) = G(n) for n₀ ≤ n < 2n₀ + p + t,
//! it holds for all n ≥ n₀. So the first 2n₀ + 2p + t heaps prove a period. The theorem does not cover Grundy's game.

use super::Code;
use crate::period::{find, find_last};
use crate::solve::extend_table_to;
use crate::{Cost, Error, Kernel, Measure, Period, Table};

/// The last values that are looked for first. In most games that have no period yet, even these do not occur again.
const QUICK_TEST_LEN: usize = 256;
/// The nominal seconds of computing between two chances to stop.
const STEP_SECONDS: f64 = 0.05;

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
    (2 * preperiod.max(1) + 2 * period + longest_take <= len)
        .then_some(Period { period: period as u64, preperiod: preperiod as u64 })
}

/// The least period and preperiod of which heaps are cold, from those of the values.
pub(crate) fn of_outcomes(values: &[u16], Period { period, preperiod }: Period) -> Period {
    let differs = |heap: u64, distance: u64| (values[heap as usize] == 0) != (values[(heap + distance) as usize] == 0);
    let repeats =
        |&shorter: &u64| period % shorter == 0 && !(preperiod..preperiod + period).any(|heap| differs(heap, shorter));
    let period = (1..period).find(repeats).unwrap_or(period);
    Period { period, preperiod: (0..preperiod).rfind(|&heap| differs(heap, period)).map_or(0, |heap| heap + 1) }
}

/// See [`Period::by_extending`].
pub(crate) fn by_extending(
    code: Code,
    table: &Table,
    measure: Measure,
    carry_on: &mut dyn FnMut(u64) -> bool,
) -> Result<Option<Period>, Error> {
    if code.unequal {
        return Err(Error::InvalidMoves("no theorem is known that could prove a period of Grundy's game".into()));
    }
    let mut next_test = table.len().max(1 << 7);
    loop {
        let end = next_test.min(table.capacity());
        let cost = Cost::of_table(table.spec(), end);
        while table.len() < end {
            if !carry_on(table.len()) {
                return Ok(None);
            }
            extend_table_to(Kernel::best(), table, cost.end_of(table.len(), STEP_SECONDS))?;
        }
        match in_values(code, table.values()) {
            Some(found) if measure == Measure::NimValues => return Ok(Some(found)),
            Some(found) => return Ok(Some(of_outcomes(table.values(), found))),
            None if end == table.capacity() => return Ok(None),
            None => next_test = end + end / 4,
        }
    }
}
