//! How long work really takes, as `cargo bench --bench kernels -- 1e7 1e8` measured it on one core of a Zen 5.
//!
//! The scheduler does not see these figures: it has its own cost model, and learns each worker's rate.

use std::ops::Range;

use mexwave_games::{Board, MoveSet, TableSpec};

/// The middle of what was measured for the sizes 10^7 and 10^8. Outside them a pair is taken to cost the same.
const MEASURED_AT: [f64; 2] = [0.75e7, 0.75e8];

/// Nanoseconds a pair, at the two sizes.
struct Strip {
    resolve: [f64; 2],
    /// For a range that is leased 1 and 16 ranges ahead of the frontier.
    absorb: [[f64; 2]; 2],
    /// Nanoseconds a position that no absorbing takes over.
    fixed: f64,
}

const WIDTHS: Strip = Strip { resolve: [0.033, 0.047], absorb: [[0.060, 0.119], [0.108, 0.148]], fixed: 30.0 };
const HEIGHTS: Strip = Strip { resolve: [0.069, 0.048], absorb: [[0.159, 0.112], [0.198, 0.152]], fixed: 50.0 };
/// Nanoseconds a pair for 12 targets at 10^7, and for 255 at 10^8. That is an eighth of all values, as at 10^9.
const COUNT: [f64; 2] = [0.035, 0.130];

/// The sieve at heap 7.5·10^9, in nanoseconds: for each heap, growing as n^0.2; of that, what no absorbing takes over;
/// and for each range, for each cold heap before it. Absorbing costs the same as resolving.
const SIEVED_AT: f64 = 7.5e9;
const SIEVE_HEAP: f64 = 5.0;
const SIEVE_FIXED: f64 = 0.15;
const SIEVE_SET_UP: f64 = 5.4;

/// The assumed bytes of a packed strip entry. Those of W(10^6) take 0.6, and searches grow longer with the table.
const PACKED_BYTES: f64 = 1.0;
/// The assumed nanoseconds an entry for packing once and unpacking twice.
const PACKING: f64 = 8.0;

/// Interpolates on a logarithmic scale.
fn between([low, high]: [f64; 2], [from, to]: [f64; 2], at: f64) -> f64 {
    low + (high - low) * (at / from).log(to / from).clamp(0.0, 1.0)
}

/// Eppstein's fit.
fn cold_heaps_below(heap: u64) -> f64 {
    0.897 * (heap as f64).powf(0.698)
}

/// The seconds in one range of a table.
pub struct RangeCost {
    pub range: Range<u64>,
    /// What the frontier must wait for in any case.
    fixed: f64,
    /// The rest, if it is all resolved, and if it is all absorbed.
    resolving: f64,
    absorbing: f64,
    /// The share of that which is spent on each earlier cold heap, and not on each pair.
    set_up_share: f64,
}

impl RangeCost {
    /// The cost of a range that is leased when the table has `frontier` entries.
    pub fn new(spec: &TableSpec, range: Range<u64>, frontier: u64) -> RangeCost {
        let (len, middle) = ((range.end - range.start) as f64, range.start.midpoint(range.end).max(1));
        if !spec.kind.holds_values() {
            let sieving = 1e-9 * len * SIEVE_HEAP * (middle as f64 / SIEVED_AT).powf(0.2);
            let set_up = 1e-9 * SIEVE_SET_UP * cold_heaps_below(range.start);
            let (fixed, rest) = (1e-9 * len * SIEVE_FIXED, sieving + set_up);
            return RangeCost { range, fixed, resolving: rest, absorbing: rest, set_up_share: set_up / rest };
        }
        let strip = if spec.moves == MoveSet::SQUARES { WIDTHS } else { HEIGHTS };
        let all_pairs =
            |costs| 1e-9 * len * spec.moves.about_how_many(middle) * between(costs, MEASURED_AT, middle as f64);
        let ahead = range.start.saturating_sub(frontier) as f64 / len;
        let absorbing = between(strip.absorb.map(all_pairs), [1.0, 16.0], ahead);
        RangeCost {
            range,
            fixed: 1e-9 * len * strip.fixed,
            resolving: all_pairs(strip.resolve),
            absorbing,
            set_up_share: 0.0,
        }
    }

    /// The share of its work whose source is known while the frontier is `gap` away. Moves thin out as squares do.
    pub fn known_share(&self, gap: u64) -> f64 {
        let unknown = ((gap + (self.range.end - self.range.start) / 2) as f64 / self.range.end as f64).min(1.0);
        1.0 - self.set_up_share * unknown - (1.0 - self.set_up_share) * unknown.sqrt()
    }

    /// Absorbing this share of the work.
    pub fn absorbing(&self, share: f64) -> f64 {
        share * self.absorbing
    }

    /// Resolving, once this share of the work is absorbed.
    pub fn resolving(&self, absorbed: f64) -> f64 {
        self.fixed + (1.0 - absorbed) * self.resolving
    }
}

/// The seconds in a count shard.
pub fn counting(board: &Board, moves: &MoveSet, range: Range<u64>) -> f64 {
    let pairs = (range.end - range.start) as f64 * moves.about_how_many(range.start.midpoint(range.end));
    1e-9 * pairs * between(COUNT, [1e7, 1e9], board.width as f64)
}

/// The seconds that packing a slice takes its author, and unpacking it the coordinator and then the next worker.
pub fn packing(spec: &TableSpec, range: &Range<u64>) -> f64 {
    if spec.kind.holds_values() { 1e-9 * PACKING * (range.end - range.start) as f64 } else { 0.0 }
}

/// The size of a slice on the wire: two bytes for a cold heap, and less for a packed value.
pub fn bytes(spec: &TableSpec, range: &Range<u64>) -> f64 {
    let cold_heaps = || cold_heaps_below(range.end) - cold_heaps_below(range.start);
    if spec.kind.holds_values() { PACKED_BYTES * (range.end - range.start) as f64 } else { 2.0 * cold_heaps() }
}
