//! A block's options as a *row* for each position.
//!
//! A run has one option of each position, but a search wants all the options of one position side by side, so that it
//! can test a vector of them at a time. So the runs are transposed, into one of two forms:
//!
//! - [`ByteRows`] have a byte for each option, and serve one span of at most 254 values. They suit short searches.
//! - [`WideRows`] keep the options whole, and serve any values. Long searches and `flags::transposed` read them.
//!
//! The `passes` tell which bytes a row holds.

mod bytes;
mod passes;
mod transpose;
mod wide;

pub(super) use bytes::{ByteRows, LONGEST_SPAN};
pub(super) use passes::Row;
pub(super) use wide::WideRows;
