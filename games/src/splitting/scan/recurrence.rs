//! Noticing that the guesses of a sparse game repeat, by Brent's method.
//!
//! Past the rare heaps, a guess depends only on the last few values, its *state*. The state at each power of two is
//! remembered until the next, and looked for in the values between. Its first recurrence gives the least period. The
//! preperiod is found later, by bisecting the snapshots.
//!
//! # Why that proves a period
//!
//! Let R be the last rare heap, t the longest take, L the length of a state (at least R + t and 2), and D the depth.
//! Suppose that the state before heap m ≥ 2L comes again before heap m + p, and that all heaps below m + p + D + t are
//! proved by witnesses whose smaller part is at most D, with no rare heap after R. A move that leaves one heap counts
//! as a split with a part of 0, and no heap from m on can be taken whole. Then G(n + p) = G(n) for all n ≥ m − L.
//!
//! 1. If the mask takes in the parity, p is even: heaps m − 1 and m + p − 1 have one value, and it is common for both.
//! 2. While no later heap is rare, every split with a common value has 0 or a known rare heap as a part. So a guess
//!    depends only on its state and its parity, and the guesses from m − L on have the period p.
//! 3. Take a heap n ≥ m + p + D + t, and let all smaller heaps equal their guesses. So does n − p, and it has a witness
//!    for each rare value below its guess, whose smaller part is at most D. That holds by the scan, or else by this
//!    step. The witness's larger part is at least m, so p heaps later it has the same value. The same move is therefore
//!    a witness for n, and n equals its guess.
//!
//! Grundy's game needs only that the two parts differ. They do in step 3, since the larger one grows. In step 2, two
//! equal parts give 0, which is rare for an even heap.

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
