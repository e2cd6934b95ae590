//! Noticing that the guesses of a sparse game repeat, by Brent's method.
//!
//! Past the rare heaps, a guess depends only on the last few values, its *state*. The state at each power of two is
//! remembered until the next, and looked for in the values between. Its first recurrence gives the least period.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::folded::Folded;
use crate::Digest;
use crate::table::slice::encode_values;

/// The last values of a state are kept as they are. All of it is compared only where they match.
const NEEDLE: usize = 1024;
/// The length of the pieces that are looked up among those of the needle.
const PIECE: usize = 24;
/// The fewest values in a state.
pub(super) const SHORTEST_STATE: usize = 64;

/// The state before one heap.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct State {
    pub heap: u64,
    /// How many values it has.
    len: usize,
    needle: Vec<u16>,
    hash: Digest,
}

pub(super) fn digest_of(values: &[u16]) -> Digest {
    let mut hasher = blake3::Hasher::new();
    for values in values.chunks(1 << 15) {
        hasher.update(&encode_values(values));
    }
    Digest(hasher.finalize().into())
}

impl State {
    pub fn before(values: &Folded, heap: u64, len: usize) -> State {
        let state = values.get(heap - len as u64..heap);
        State { heap, len, needle: state[len.saturating_sub(NEEDLE)..].to_vec(), hash: digest_of(state) }
    }

    /// Whether it can be looked for in a scan whose states have this many values.
    pub fn suits(&self, len: usize) -> bool {
        self.len == len && self.needle.len() == len.min(NEEDLE)
    }

    /// The first of these heaps before which the same values stand.
    pub fn recurrence_in(&self, values: &Folded, heaps: Range<u64>) -> Option<u64> {
        let all = values.values();
        let ends = values.index(heaps.start)..values.index(heaps.end);
        let is_same =
            |&end: &usize| all[..end].ends_with(&self.needle) && digest_of(&all[end - self.len..end]) == self.hash;
        let pieces: HashSet<&[u16]> = self.needle.windows(PIECE).collect();
        // A needle that ends within one stride covers the piece before that stride. So most strides need one look.
        let stride = self.needle.len() - PIECE + 1;
        let starts = ends.clone().step_by(stride).filter(|&start| pieces.contains(&all[start - PIECE..start]));
        starts.flat_map(|start| start..ends.end.min(start + stride)).find(is_same).map(|end| values.heap(end))
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn a_recurrence_is_found_at_every_place_of_a_stride_and_a_near_one_at_none() {
        let rng = &mut StdRng::seed_from_u64(0);
        for len in [SHORTEST_STATE, NEEDLE + 6] {
            let mut all: Vec<u16> = (0..3 * len).map(|_| rng.random_range(0..4)).collect();
            // A copy of the first state but for its first value, and later a whole one.
            all.extend_from_within(..len);
            all[3 * len] ^= 1;
            all.extend_from_within(..len + 9);
            let mut values = Folded::new(1 << 16);
            values.push(&all).unwrap();
            let state = State::before(&values, len as u64, len);
            let found = 5 * len as u64;
            for start in found - len as u64 - 2..=found {
                assert_eq!(state.recurrence_in(&values, start..found + 1), Some(found), "{len} values from {start}");
                assert_eq!(state.recurrence_in(&values, start..found), None, "{len} values from {start}");
            }
            assert_eq!(state.recurrence_in(&values, found + 1..found + 10), None);
        }
    }
}
