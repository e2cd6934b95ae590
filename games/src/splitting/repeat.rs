//! Continuing a table by its period, once that is proved. A periodic game can be dense, and would stay quadratic.

use std::ops::Range;

use super::period;
use crate::moves::Code;

/// The shortest and the longest prefix that are searched for a period. The lengths between them double.
const TESTED_LENS: Range<usize> = 1 << 10..1 << 23;

/// What a table has shown of a period so far.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Repeat {
    tested_len: usize,
    /// The period, and the table lengths at which it is known to give the next value.
    found: Option<(usize, Range<usize>)>,
}

impl Repeat {
    /// The period with which the values after `known` repeat, if that is proved.
    ///
    /// The theorem assumes that the values of the last period obey the rules, and the table may hold a faulty worker's.
    /// So `solve` derives them again. The result is then what the definition gives, whatever the table holds.
    pub fn period_after(
        &mut self,
        code: Code,
        known: &[u16],
        solve: impl Fn(Range<usize>) -> Vec<u16>,
    ) -> Option<usize> {
        while self.found.is_none() {
            let len = TESTED_LENS.start.max(2 * self.tested_len);
            if len >= TESTED_LENS.end {
                return None;
            }
            let values = known.get(..len)?;
            let period = period::in_values(code, values).map(|found| found.period as usize);
            let period = period.filter(|period| solve(len - period..len) == values[len - period..]);
            (self.tested_len, self.found) = (len, period.map(|period| (period, len..len + 1)));
        }
        let (period, lens) = self.found.as_mut()?;
        let checked = lens.end - 1;
        if known.len() > checked && known[checked..] == known[checked - *period..known.len() - *period] {
            lens.end = known.len() + 1;
        }
        lens.contains(&known.len()).then_some(*period)
    }
}
