//! Convenience functions that solve a whole table or game in one call, on the calling thread.

use crate::{Axis, Board, Error, Factors, Heaps, Job, Kernel, RangeSolver, Table, TableKind, TableSpec};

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
    let table = Table::new(spec, len)?;
    extend_table(kernel, &table)?;
    Ok(table)
}

/// Fills the rest of a table, up to its capacity.
pub fn extend_table(kernel: Kernel, table: &Table) -> Result<(), Error> {
    extend_table_to(kernel, table, table.capacity())
}

/// Fills a table up to `len` entries, which must be within its capacity.
pub(crate) fn extend_table_to(kernel: Kernel, table: &Table, len: u64) -> Result<(), Error> {
    while table.len() < len {
        // A game that splits heaps looks for its period only between ranges.
        let doubled = if table.spec().moves.is_code() { table.len().max(1 << 10) } else { u64::MAX };
        let end = len.min(table.len() + table.kind().longest_slice().min(doubled));
        table.append(&RangeSolver::new(kernel, table, table.len()..end).resolve())?;
        if table.len() < end {
            return Err(Error::ValueOverflow { position: table.len() });
        }
    }
    Ok(())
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
    let (across, up) = (solve(Axis::Width)?, solve(Axis::Height)?);
    Ok(Factors::count(kernel, board, [&across, &up])?.1)
}
