//! Jobs: tables and counts that a coordinator shares among workers, and keeps in the directory's `store/`.

pub(crate) mod address;
pub(crate) mod estimate;
pub(crate) mod keys;
mod listener;
mod published;
mod remove;
mod solve;
mod status;
mod verify;

pub use estimate::Estimate;
