//! A sample of a table's values, for a plot.

const MOST_POINTS: usize = 2000;

/// At most 2000 heaps, spread over the table, with their values.
pub(crate) fn of_values(values: &[u16]) -> Vec<(u64, u16)> {
    // One heap from each stretch, at a varying place, since a fixed stride would show only one residue.
    let stride = values.len().div_ceil(MOST_POINTS).max(1);
    let sampled = values.chunks(stride).enumerate().map(|(index, stretch)| {
        let offset = ((index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24) as usize % stretch.len();
        ((index * stride + offset) as u64, stretch[offset])
    });
    sampled.collect()
}
