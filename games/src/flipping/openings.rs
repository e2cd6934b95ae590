//! Lists some winning first moves on an all-white board, without scanning the whole board.

use std::collections::HashMap;

use super::position::Flip;
use crate::{Entries, TableKind};

/// Lists `most` winning first moves on an all-white board of these `sides`, or all if there are fewer, ascending.
///
/// `pairs` are the board's [`Factors::pairs`](crate::Factors::pairs). For a pair (a, b), any column and width that
/// change the width strip's value by a make a winning move with any row and height that change the height strip's value
/// by b. So k moves need only about √k matches on each axis. Columns and rows are visited in a scattered order, since a
/// change can be common in one part of a table and absent from another.
///
/// ```
/// use mexwave_games::{Axis, Board, Factors, Kernel, Lookup, solve_table, winning_first_moves};
///
/// let table = |axis| solve_table(Kernel::best(), Board::square(5).table(axis), 6);
/// let (across, up) = (table(Axis::Width)?, table(Axis::Height)?);
/// let factors = Factors::new(across.values(), up.values());
/// let moves = winning_first_moves([&mut Lookup::new(across), &mut Lookup::new(up)], [5, 5], factors.pairs(), 100)?;
/// assert_eq!(moves.len(), 8);
/// # Ok::<(), mexwave_games::Error>(())
/// ```
pub fn winning_first_moves<T: Entries>(
    tables: [&mut T; 2],
    sides: [u64; 2],
    pairs: &[(u16, u16)],
    most: usize,
) -> Result<Vec<Flip>, T::Error> {
    tables.iter().try_for_each(|table| table.require_kind(&[TableKind::Strip]))?;
    // For each axis, the index of the pair that has a given change on that axis.
    let pair_of: [HashMap<u64, usize>; 2] = [
        pairs.iter().map(|&(a, _)| u64::from(a)).zip(0..).collect(),
        pairs.iter().map(|&(_, b)| u64::from(b)).zip(0..).collect(),
    ];
    let mut orders = sides.map(scattered);
    // For each pair and axis, the ends and lengths found so far.
    let mut found: Vec<[Vec<(u64, u64)>; 2]> = vec![Default::default(); pairs.len()];
    let mut moves = Vec::new();
    for axis in [0, 1].into_iter().cycle().take(2 * sides[0].max(sides[1]) as usize) {
        if moves.len() == most || pairs.is_empty() {
            break;
        }
        let Some(end) = orders[axis].next() else { continue };
        let here = tables[axis].entry(end)?;
        for length in tables[axis].move_set().clone().up_to(end) {
            let Some(&pair) = pair_of[axis].get(&(here ^ tables[axis].entry(end - length)?)) else { continue };
            moves.extend(found[pair][1 - axis].iter().take(most - moves.len()).map(|&other| {
                let ((x, width), (y, height)) = if axis == 0 { ((end, length), other) } else { (other, (end, length)) };
                Flip { x, y, width, height }
            }));
            if found[pair][axis].len() < most {
                found[pair][axis].push((end, length));
            }
        }
    }
    moves.sort_unstable();
    Ok(moves)
}

/// A permutation of `1..=side` that starts at `side` and spreads out evenly, by golden-ratio steps that wrap around.
fn scattered(side: u64) -> impl Iterator<Item = u64> {
    // An odd step visits every residue of a power of two.
    let modulus = side.next_power_of_two();
    let step = (modulus as f64 * 0.618_034) as u64 | 1;
    let offsets = (0..modulus).map(move |index| index.wrapping_mul(step) & (modulus - 1));
    offsets.filter(move |&offset| offset < side).map(move |offset| side - offset)
}
