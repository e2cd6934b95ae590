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

mod catalog;
mod cost;
mod entries;
mod error;
mod flipping;
mod game_tree;
mod heaps;
mod integrity;
mod job;
mod kernel;
mod mex;
mod moves;
mod nimber;
mod period;
mod plausibility;
mod recurrence;
pub mod reference;
mod sample;
pub mod search;
pub mod self_test;
mod solve;
mod solver;
mod splitting;
mod subtraction;
mod table;

pub use cost::Cost;
pub use entries::{Entries, Lookup, try_each_move};
pub use error::Error;
pub use flipping::board::{Axis, Board};
pub use flipping::contradiction::Contradiction;
pub use flipping::count::{PairCounts, Targets, count_checked_pairs, count_pairs};
pub use flipping::factors::Factors;
pub use flipping::merge::Merge;
pub use flipping::openings::winning_first_moves;
pub use flipping::position::{Flip, FlipAnswer, Position};
pub use flipping::series::WinningMoveCounts;
pub use flipping::subtotals::Subtotals;
pub use heaps::figures;
pub use heaps::lost::{BigInt, PositionCounts, count_positions};
pub use heaps::lost::{MAX_COUNTED_HEAPS, lost_position_count};
pub use heaps::periodic::Periodic;
pub use heaps::play::{Play, Solution};
pub use heaps::sum::{HeapsAnswer, solve_heaps};
pub use integrity::{Inspection, Sealed, explaining_a_crash, inspection_interval};
pub use job::{Heaps, Job, MAX_BOARD_SIDE, MAX_HEAP, MAX_NIM_HEAP};
pub use kernel::Kernel;
pub use moves::TREBLECROSS_NOTE;
pub use moves::{Family, Game, MoveSet, Take};
pub use nimber::{Nimber, nim_product};
pub use period::{MAX_PERIOD_MOVE, Measure, Period};
pub use period::{Proof, StoredPeriod};
pub use plausibility::{first_implausible_entry, least_counts};
pub use solve::extend_table_in_steps;
pub use solve::{extend_table, solve_table, winner_square_game, winning_move_count};
pub use solver::RangeSolver;
pub use solver::{first_unrepeatable_entry, first_wrong_entry};
pub use splitting::{figures::RareHeapFinder, scan};
pub use subtraction::period::outcome_periods;
pub use table::{Digest, PrefixDigest, Slice, Table, TableKind, TableSpec};
