//! Reading what people type and save. Where text has two readings, the error says so: nothing is guessed in silence.
//!
//! The parsers print nothing. They return their notes, which the command prints and Python turns into warnings.

mod duration;
#[cfg(test)]
mod fuzz;
mod game_table;
mod games;
mod heaps;
mod label;
mod layout;
mod lines;
mod moves;
mod number;
mod numbering;
mod parting;
mod position;
mod set_text;
mod summand;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod turns;

pub use duration::{duration, moment};
pub use games::{game, games};
pub use heaps::{HeapLines, heap};

pub use number::{NumberFault, board_size, index, number, number_in, signed_number};
pub use position::position;
pub use set_text::SetText;
pub use summand::{Summand, summand};
pub use text::Parsed;
pub use turns::{Turn, Turns, TypedTake, flip, take};

/// A piece of input in quotes, cut short if it is long, for a message.
fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let shown: String = text.chars().take(LONGEST).collect();
    format!("'{}{}'", mexwave_text::printable(&shown), if shown.len() < text.len() { "..." } else { "" })
}
