//! Checks that are so cheap that they cover every entry and count of every job. Each tests something that the rules
//! imply. A result that fails one is only suspect, since an earlier entry may be the wrong one; the reference decides.

use std::ops::Range;

use crate::table::Table;
use crate::table::spec::TableKind;

/// The first position in `range` whose entry contradicts an earlier one.
pub fn first_implausible_entry(table: &Table, range: Range<u64>) -> Option<u64> {
    let table = table.snapshot().before(range.end);
    let moves = &table.spec().moves;
    let values = table.values();
    let range = range.start.min(table.len())..table.len();
    let shortest = moves.shortest_plain_move();
    if table.spec().kind == TableKind::Cold {
        // No move leads from one cold heap to another. Only neighbours in the list are compared.
        let take = shortest?;
        let mut previous = None;
        let cold = table.cold_heaps(range.start.saturating_sub(take)..range.end);
        return cold
            .into_iter()
            .find(|&heap| previous.replace(heap).is_some_and(|before| heap.wrapping_sub(before) == take));
    }
    let start = range.start as usize;
    let end = range.end as usize;
    if let Some(take) = shortest.filter(|&take| take < range.end).map(|take| take as usize) {
        // A value is none of its options. In a subtraction game, Ferguson's pairing says more: a heap is worth 1 just
        // if the shortest move leaves a cold one.
        let pairs_up = table.spec().kind == TableKind::Nim && moves.only_subtracts();
        let is_wrong = |value: u16, option: u16| (value == option) | pairs_up & ((value == 1) != (option == 0));
        if let Some(position) = first_where(values, start.max(take + 1).min(end)..end, take, is_wrong) {
            return Some(position);
        }
    }
    // A mex is at most the number of options. A strip's value differs from the one before by a mex.
    let most = (2.0 * moves.about_how_many(range.end) + 64.0) as u16;
    let is_strip = table.spec().kind == TableKind::Strip;
    first_where(values, start.max(1).min(end)..end, 1, |value, before| value ^ if is_strip { before } else { 0 } > most)
}

/// The first position in `range` that `is_wrong`, given its value and the one `distance` before it.
fn first_where(
    values: &[u16],
    range: Range<usize>,
    distance: usize,
    is_wrong: impl Fn(u16, u16) -> bool,
) -> Option<u64> {
    let earlier = values.get(range.start.checked_sub(distance)?..)?;
    let pairs = || values[range.clone()].iter().zip(earlier).map(|(&value, &earlier)| is_wrong(value, earlier));
    // The first pass has no branch, so it is done in vectors.
    pairs()
        .fold(false, |any, wrong| any | wrong)
        .then(|| pairs().position(|wrong| wrong))?
        .map(|at| (range.start + at) as u64)
}

/// For each target, a number of pairs that [`count_pairs`](crate::count_pairs) must find at least, over all moves.
///
/// A strip's value changes at x by g, the mex of what the moves from x change the value before it by. So some move
/// makes each change c with `g ^ c < g`, which are those whose top bit is set in g.
pub fn least_counts(values: &[u16], positions: Range<u64>, targets: &[u16]) -> Vec<u64> {
    let end = (positions.end as usize).min(values.len());
    let start = (positions.start as usize).max(1).min(end);
    let with_bit = |bit: u32| {
        let steps = values[start..end].chunks(1 << 15).zip(values[start.saturating_sub(1)..].chunks(1 << 15));
        let count =
            |(at, before): (&[u16], &[u16])| at.iter().zip(before).map(|(a, b)| (a ^ b) >> bit & 1).sum::<u16>();
        steps.map(count).map(u64::from).sum::<u64>()
    };
    let mut by_bit = [None; 16];
    let least = |&target: &u16| {
        target.checked_ilog2().map_or(0, |bit| *by_bit[bit as usize].get_or_insert_with(|| with_bit(bit)))
    };
    targets.iter().map(least).collect()
}
