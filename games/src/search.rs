//! Game-tree search, which knows the rules and no theory. It is the reference for tiny positions.

pub use crate::flipping::reference::winning_flips;
pub use crate::subtraction::reference::winning_takes;
