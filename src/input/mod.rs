//! Reading what people type and save. Where text has two readings, the error says so: nothing is guessed in silence.
//!
//! The parsers print nothing. They return their notes, which the command prints and Python turns into warnings.
//!
//! These texts have two readings:
//!
//! | text | why |
//! |---|---|
//! | `1,296` alone on a line | one number or two; in quotes it is one |
//! | `1.23E+11` | a spreadsheet may have rounded it |
//! | `NaN`, `#DIV/0!` | a missing number, not a title or a comment |
//! | two columns whose first skips a number | a damaged b-file or a list |
//! | `moves = 1`, with more lines below | a title or a move |
//! | `1, 4, ..., 81` | the list was shortened for printing |
//! | a numbered column beside an empty one; `1,,0` or `1,0,` in a board | values may be missing |
//! | a blank line, or a comment such as `# board 2`, between the rows of a board | one board or two |
//! | heaps in two columns whose first counts up, as `export` writes them | pairs, or heaps with their indexes; `cut -d ' ' -f 2` keeps the heaps |
//! | `"4,9,12",21,18` in a list of games with no heading | one set, or a set with its period |
//! | a bare `5` in a table of games, unless its period follows | a move, a row's number or a part of a set; write `take 5` |
//! | `except: 2, 3`; the title `Not allowed` | the words may change the meaning |
//! | `O#O` | `#` could be a disk or begin a comment |
//! | rows of one colour that do not line up | the blanks could be meant as disks |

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
