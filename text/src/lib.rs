//! Text for people to read: the notes of a long call, units, and text from a peer or a file made safe to print.

#![forbid(unsafe_code)]

mod note;
mod printable;
mod units;

pub use note::{Note, NoteLevel};
pub use printable::{printable, printable_start};
pub use units::{bytes, duration, heap_rate, percent};
