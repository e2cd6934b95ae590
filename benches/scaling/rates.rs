//! How long work really takes on one core of a Zen 5 with AVX-512, as `cargo bench --bench kernels` measured it: on real
//! tables of 10^7 and 10^8 entries, and beyond those on made-up strips.
//!
//! The scheduler does not see these figures: it has its own cost model, and learns each worker's rate.

use std::ops::Range;

use mexwave_games::{Axis, Board, MoveSet, TableSpec};

/// The middle of what was measured for each size. Only the first fits in the caches.
const MEASURED_AT: [f64; 4] = [0.75e7, 0.75e8, 2.25e8, 7.5e8];
/// The usual number of targets of boards of 10^7, 10^8 and 10^9.
const TARGETS: [f64; 3] = [16.0, 128.0, 1024.0];

/// Nanoseconds a pair, at each size. Beyond the last a pair is taken to cost the same.
struct Strip {
    resolve: [f64; 4],
    /// For a range that is leased 1 and 16 ranges ahead of the frontier.
    absorb: [[f64; 4]; 2],
    /// For each number of [`TARGETS`].
    count: [f64; 3],
    /// Nanoseconds a position that no absorbing takes over.
    fixed: f64,
}

const WIDTHS: Strip = Strip {
    resolve: [0.027, 0.027, 0.016, 0.011],
    absorb: [[0.044, 0.059, 0.039, 0.038], [0.079, 0.076, 0.071, 0.046]],
    count: [0.046, 0.077, 0.117],
    fixed: 35.0,
};
const HEIGHTS: Strip = Strip {
    resolve: [0.043, 0.028, 0.071, 0.031],
    absorb: [[0.093, 0.065, 0.255, 0.058], [0.125, 0.086, 0.272, 0.128]],
    count: [0.049, 0.067, 0.116],
    fixed: 65.0,
};

fn strip_of(moves: &MoveSet) -> Strip {
    if *moves == MoveSet::SQUARES { WIDTHS } else { HEIGHTS }
}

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

/// Interpolates on a logarithmic scale between the `values` at some ascending `points`.
fn between<const N: usize>(values: [f64; N], points: [f64; N], at: f64) -> f64 {
    let upper = points.partition_point(|&point| point < at).clamp(1, N - 1);
    let share = (at / points[upper - 1]).log(points[upper] / points[upper - 1]).clamp(0.0, 1.0);
    values[upper - 1] + (values[upper] - values[upper - 1]) * share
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
        let len = (range.end - range.start) as f64;
        let middle = range.start.midpoint(range.end).max(1);
        if !spec.kind.holds_values() {
            let sieving = 1e-9 * len * SIEVE_HEAP * (middle as f64 / SIEVED_AT).powf(0.2);
            let set_up = 1e-9 * SIEVE_SET_UP * cold_heaps_below(range.start);
            let fixed = 1e-9 * len * SIEVE_FIXED;
            let rest = sieving + set_up;
            return RangeCost { range, fixed, resolving: rest, absorbing: rest, set_up_share: set_up / rest };
        }
        let strip = strip_of(&spec.moves);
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
    let targets = Board::about_targets(Axis::BOTH.map(|axis| board.about_value_bound(axis)));
    1e-9 * pairs * between(strip_of(moves).count, TARGETS, targets.into())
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
