//! Exhaustive game-tree search, which uses only the rules and no nim-values. It is the reference for tiny positions.

pub use crate::flipping::reference::winning_flips;
pub use crate::subtraction::reference::winning_takes;
