//! The games and their solvers, with no directory and no threads.
//!
//! ```
//! use mexwave::games::{Board, winner_square_game, winning_move_count};
//!
//! assert!(!winner_square_game(17)?);
//! assert_eq!(winning_move_count(&Board::square(100))?, 31_395);
//! # Ok::<(), mexwave::games::Error>(())
//! ```
//!
//! A [`Job`] names a [`Board`] or [`Heaps`], whose moves are a [`MoveSet`]. [`solve_table`] fills the [`Table`] of one
//! of them, and [`solve_heaps`] and [`Position::solve`] answer questions from it. A game with finitely many moves has a
//! [`Period`], so [`Periodic`] knows any heap without a table. Slow, plain solvers are in [`mod@reference`] and [`search`].
//!
//! A later release may add variants to these enums, and fields to the structs that hold results.

pub use mexwave_games::{
    Axis, Board, Digest, Entries, Error, Factors, Family, Flip, FlipAnswer, Game, Heaps, HeapsAnswer, Job, Kernel,
    Lookup, MAX_BOARD_SIDE, MAX_COUNTED_HEAPS, MAX_HEAP, MAX_NIM_HEAP, MAX_PERIOD_MOVE, Measure, MoveSet, Nimber,
    Period, Periodic, Play, Position, PrefixDigest, RangeSolver, Slice, Solution, Table, TableKind, TableSpec, Take,
    WinningMoveCounts, extend_table, figures, lost_position_count, nim_product, reference, search, solve_heaps,
    solve_table, try_each_move, winner_square_game, winning_first_moves, winning_move_count,
};
