//! Convenience functions that solve a whole table or game in one call, on the calling thread.

use crate::{Axis, Board, Error, Factors, Heaps, Job, Kernel, Table, TableKind, TableSpec, catalog};

/// Fills the first `len` entries of a table.
///
/// ```
/// use mexwave_games::{Heaps, Kernel, TableKind, solve_table};
///
/// let table = solve_table(Kernel::best(), Heaps::squares(9).table(TableKind::Nim), 10)?;
/// assert_eq!(table.values(), [0, 1, 0, 1, 2, 0, 1, 0, 1, 2]);
/// # Ok::<(), mexwave_games::Error>(())
/// ```
pub fn solve_table(kernel: Kernel, spec: TableSpec, len: u64) -> Result<Table, Error> {
    catalog::recurrence(&spec).solve(kernel, spec, len)
}

/// Fills the rest of a table, up to its capacity.
pub fn extend_table(kernel: Kernel, table: &Table) -> Result<(), Error> {
    catalog::recurrence(table.spec()).extend(kernel, table, table.capacity())?;
    table.inspect()
}

/// Fills a table up to `len` entries, in steps of about a twentieth of a second. Before each, `carry_on` is told the
/// table's length. Returns whether it always said yes.
pub fn extend_table_in_steps(table: &Table, len: u64, carry_on: &mut dyn FnMut(u64) -> bool) -> Result<bool, Error> {
    let recurrence = catalog::recurrence(table.spec());
    let cost = recurrence.cost(&table.spec().moves, len);
    while table.len() < len && carry_on(table.len()) {
        recurrence.extend(Kernel::best(), table, cost.end_of(table.len(), 0.05))?;
    }
    table.inspect()?;
    Ok(table.len() >= len)
}

/// Whether the first player wins Stone Game IV (subtract-a-square) with a heap of `n` stones.
///
/// ```
/// assert!(mexwave_games::winner_square_game(4)?);
/// assert!(!mexwave_games::winner_square_game(7)?);
/// # Ok::<(), mexwave_games::Error>(())
/// ```
pub fn winner_square_game(n: u64) -> Result<bool, Error> {
    let heaps = Heaps::squares(n);
    let spec = heaps.table(TableKind::Cold);
    Job { stones: Some(heaps), ..Job::default() }.validate()?;
    Ok(!solve_table(Kernel::best(), spec, n + 1)?.is_cold(n))
}

/// The number of winning first moves of the Flipping Game on an all-white board: W(N), for [`Board::square`].
///
/// ```
/// use mexwave_games::{Board, winning_move_count};
///
/// assert_eq!(winning_move_count(&Board::square(5))?, 8);
/// # Ok::<(), mexwave_games::Error>(())
/// ```
pub fn winning_move_count(board: &Board) -> Result<u128, Error> {
    Job { board: Some(board.clone()), ..Job::default() }.validate()?;
    let kernel = Kernel::best();
    let solve = |axis: Axis| solve_table(kernel, board.table(axis), board.side(axis) + 1);
    let across = solve(Axis::Width)?;
    let up = solve(Axis::Height)?;
    Ok(Factors::count(kernel, board, [&across, &up])?.1)
}
