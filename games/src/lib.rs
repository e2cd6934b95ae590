//! Exact solvers for impartial games: the Flipping Game, subtraction games such as Stone Game IV, and games that split
//! heaps, such as Kayles.
//!
//! ```
//! use mexwave_games::{Board, winner_square_game, winning_move_count};
//!
//! assert!(!winner_square_game(17)?);
//! assert_eq!(winning_move_count(&Board::square(100))?, 31_395);
//! # Ok::<(), mexwave_games::Error>(())
//! ```
//!
//! Each game is solved by filling a [`Table`] whose entries depend on the earlier ones that the moves of a [`MoveSet`]
//! lead to. [`solve_table`] fills one on the calling thread. To share the work, give each thread a [`RangeSolver`]
//! and append the [`Slice`]s in order. Slow, plain implementations are in [`mod@reference`].
//!
//! Finished tables answer questions: [`solve_heaps`] about sums of heaps, [`Position::solve`] about any board,
//! [`winning_first_moves`] about a large all-white board, and [`WinningMoveCounts`] about all square all-white boards
//! at once. [`search`] solves tiny positions with no table, by searching the game tree.
//!
//! A game with finitely many moves has a [`Period`], so [`Periodic`] knows any heap without a table.
//!
//! This crate does no I/O and starts no threads.

mod cost;
mod entries;
mod error;
mod flipping;
mod game_tree;
mod job;
mod kernel;
mod mex;
mod moves;
mod nimber;
mod period;
mod recurrence;
pub mod reference;
pub mod search;
mod solve;
mod solver;
mod splitting;
mod subtraction;
mod table;

pub use cost::Cost;
pub use entries::{Entries, Lookup, try_each_move};
pub use error::Error;
pub use flipping::count::{Targets, count_pairs};
pub use flipping::factors::{Axis, Factors};
pub use flipping::merge::Merge;
pub use flipping::openings::winning_first_moves;
pub use flipping::position::{Flip, FlipAnswer, Position};
pub use flipping::series::WinningMoveCounts;
pub use job::{Board, Heaps, Job, MAX_BOARD_SIDE, MAX_HEAP, MAX_NIM_HEAP};
pub use kernel::Kernel;
pub use moves::{Family, MoveSet};
pub use nimber::Nimber;
pub use period::{MAX_PERIOD_MOVE, Measure, Period, Periodic};
pub use solve::{extend_table, solve_table, winner_square_game, winning_move_count};
pub use solver::{RangeSolver, first_wrong_entry};
pub use subtraction::figures;
pub use subtraction::lost::{MAX_COUNTED_HEAPS, lost_position_count};
pub use subtraction::period::outcome_periods;
pub use subtraction::play::{HeapValues, Play, Solution, Take};
pub use subtraction::sum::{HeapsAnswer, solve_heaps};
pub use table::{Digest, Slice, Table, TableKind, TableSpec};
