//! How long a game that splits heaps takes. The code does not show whether it is sparse, so its first heaps are solved.

use super::census::count;
use super::mask::Mask;
use crate::cost::CostParameters;
use crate::moves::{Code, Forecast};
use crate::recurrence::Recurrence;
use crate::{Cost, Kernel, MoveSet, TableKind, TableSpec};

/// The heaps that are solved to see what kind of game it is. Up to there, any game is costed as a dense one.
const PROBED: u64 = 1 << 14;
/// A game is expected to be sparse if fewer than one of those heaps in this many is rare.
const SPARSE_FROM: u64 = 6;
/// The longest range of a dense game. The splits that reach into the range before it must wait, and are the likeliest
/// witnesses.
const LONGEST_DENSE_RANGE: u64 = 1 << 10;

fn forecast(code: Code, moves: &MoveSet) -> Forecast {
    let table = code.solve(Kernel::best(), TableSpec { kind: TableKind::Nim, moves: moves.clone() }, PROBED);
    let values = table.as_ref().map_or(&[][..], |table| table.values());
    let mut counts = Vec::new();
    let second_half = &values[values.len() / 2..];
    count(&mut counts, 0, values);
    let (mask, rare) = Mask::best(code, &counts);
    let late = (values.len() / 2..).zip(second_half).filter(|&(heap, &value)| mask.is_rare(heap, value)).count();
    Forecast {
        // As many rare heaps are expected to follow as the last doubling had.
        rares: (rare * SPARSE_FROM < PROBED).then_some(rare as f64 + late as f64),
        is_periodic: super::period::in_values(code, values).is_some(),
        mean_value: second_half.iter().map(|&value| f64::from(value)).sum::<f64>() / second_half.len().max(1) as f64,
    }
}

pub(super) fn of_solving(code: Code, moves: &MoveSet, len: u64) -> Cost {
    let takes = code.splitting_takes().count() as f64;
    let unprobed = Forecast { rares: None, mean_value: 100.0, is_periodic: false };
    let Forecast { rares, mean_value, is_periodic } =
        if len > PROBED { moves.forecast(|| forecast(code, moves)) } else { unprobed };
    // A sparse game's guesses are serial, and take about as long as their proofs.
    let serial_share = if is_periodic {
        1.0
    } else if rares.is_some() {
        0.45
    } else {
        0.0
    };
    let parameters = CostParameters {
        reference_pair_seconds: 2e-9,
        waiting_bytes_per_move: 0.0,
        shortest_shared_range: if rares.is_some() { 1 << 15 } else { 1 << 9 },
        short_move_cost_factor: 1.0,
        least_serial_share: serial_share,
    };
    let cost = Cost::sample(moves, len, parameters, |heap, splits| {
        let pairs = rares.map_or(splits, |rares| (2.5 * rares * takes).min(splits.max(heap)));
        if is_periodic && heap > PROBED as f64 { 10.0 } else { 40.0 + pairs * (0.03 + 3e-4 * mean_value) }
    });
    cost.with_range_limits(
        1,
        if rares.is_some() || is_periodic || takes == 0.0 { u64::MAX } else { LONGEST_DENSE_RANGE },
    )
}
