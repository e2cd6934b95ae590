//! What a player types in `mexwave play`: one move or request on each line.

use std::io::Read;

use mexwave_games::Flip;

use super::lines::Lines;
use super::number::{NumberFault, number};
use super::quoted;
use super::text::{check_plain, content};

/// One line from the player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Turn {
    /// Any other text, in lower case. The game says whether it is a move.
    Move(String),
    /// Asks for a winning move.
    Hint,
    /// Lets the solver move.
    Auto,
    /// Takes back the player's last move, and the reply to it.
    Undo,
    /// Asks for the rules.
    Help,
    /// Gives up.
    Quit,
}

/// Reads turns as they arrive.
pub struct Turns<R> {
    lines: Lines<R>,
    line: String,
}

impl<R: Read> Turns<R> {
    /// The turns in a stream.
    pub fn new(input: R) -> Turns<R> {
        Turns { lines: Lines::new(input), line: String::new() }
    }

    /// The next line without its comment, which may leave it empty. It is `None` at the end of the input.
    pub fn next_line(&mut self) -> crate::Result<Option<&str>> {
        if !self.lines.read_into(&mut self.line, &mut || Ok(()))? {
            return Ok(None);
        }
        check_plain(&self.line).map_err(|fault| self.lines.fault(&fault))?;
        Ok(Some(content(&self.line)))
    }
}

impl Turn {
    /// What a line says, unless it is empty.
    pub fn of_line(line: &str) -> Option<Turn> {
        let text = line.trim_matches(|c: char| c.is_whitespace() || "\"'`".contains(c)).to_lowercase();
        Some(match text.as_str() {
            "" => return None,
            "hint" | "why" => Turn::Hint,
            "auto" => Turn::Auto,
            "undo" => Turn::Undo,
            "help" | "?" => Turn::Help,
            "quit" | "exit" | "q" => Turn::Quit,
            _ => Turn::Move(text),
        })
    }
}

/// A move in a game of heaps, with as much as the player has said of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypedTake {
    /// How many stones it takes.
    pub stones: u64,
    /// The size of the heap.
    pub heap: Option<u64>,
    /// What is left of the heap, smaller first, with 0 for none.
    pub parts: Option<[u64; 2]>,
}

/// Reads `4`, `take 4`, `take 4 from 7`, `take 1 from 7 and leave 3 + 3` or `split 5 into 1 + 4`.
pub fn take(text: &str) -> Result<TypedTake, String> {
    let unknown = || format!("{} is no move", quoted(text));
    let count = |word: &str| match number(word) {
        Err(NumberFault::NotANumber) => Err(unknown()),
        count => count.map_err(|fault| format!("{} is no number of stones: {fault}", quoted(word))),
    };
    let spaced = text.replace('+', " ");
    let words = spaced.split_whitespace().map(|word| word.trim_end_matches(','));
    let words: Vec<&str> = words.filter(|word| !["take", "and", "stone", "stones"].contains(word)).collect();
    let end_of_take = words.iter().position(|word| ["leave", "leaving", "into"].contains(word));
    let (taken, left) = words.split_at(end_of_take.unwrap_or(words.len()));
    let parts = match left {
        [] => None,
        [_, "nothing"] => Some([0, 0]),
        [_, rest] => Some([0, count(rest)?]),
        [_, one, other] => {
            let mut parts = [count(one)?, count(other)?];
            parts.sort_unstable();
            Some(parts)
        }
        _ => return Err(unknown()),
    };
    let (stones, heap) = match taken {
        ["split"] => (0, None),
        ["split", heap] => (0, Some(count(heap)?)),
        [stones] => (count(stones)?, None),
        [stones, "from", heap] => (count(stones)?, Some(count(heap)?)),
        _ => return Err(unknown()),
    };
    Ok(TypedTake { stones, heap, parts })
}

/// Reads `4x1 at (5, 2)`, with or without its punctuation, or `5 2` for that disk alone.
pub fn flip(text: &str) -> Result<Flip, String> {
    let unknown = || format!("{} is no move", quoted(text));
    let spaced = text.replace(['(', ')', ','], " ").replace(['x', '×'], " x ");
    let words: Vec<&str> = spaced.split_whitespace().filter(|word| !["flip", "at"].contains(word)).collect();
    let numbers = match words[..] {
        [width, "x", height, x, y] => [width, height, x, y],
        [x, y] => ["1", "1", x, y],
        _ => return Err(unknown()),
    };
    let [width, height, x, y] = numbers.map(|word| number(word).map_err(|_| unknown()));
    Ok(Flip { x: x?, y: y?, width: width?, height: height? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_take_is_read_however_much_of_it_is_said() {
        for (text, stones, heap, parts) in [
            ("4", 4, None, None),
            ("take 1,000 stones", 1000, None, None),
            ("4 from 7", 4, Some(7), None),
            ("take 2 from 2 and leave nothing", 2, Some(2), Some([0, 0])),
            ("take 1 from 7, leaving 4+2", 1, Some(7), Some([2, 4])),
            ("take 1 and leave 6", 1, None, Some([0, 6])),
            ("split 5 into 4 and 1", 0, Some(5), Some([1, 4])),
        ] {
            assert_eq!(take(text), Ok(TypedTake { stones, heap, parts }), "{text}");
        }
        for text in ["take", "4 7", "from 7", "1 from", "1 leave", "1 leave 1 + 1 + 1", "-1", "1.5", "four"] {
            assert!(take(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_flip_is_read_as_the_command_and_the_page_write_it() {
        for text in ["4x1 at (5, 2)", "4 x 1 at (5, 2)", "flip 4×1 5,2"] {
            assert_eq!(flip(text), Ok(Flip { x: 5, y: 2, width: 4, height: 1 }), "{text}");
        }
        assert_eq!(flip("(5, 2)"), Ok(Flip { x: 5, y: 2, width: 1, height: 1 }));
        for text in ["4x1", "5 2 4 1", "4x1 at (5)", "a b", "1x1 at (-1, 2)"] {
            assert!(flip(text).is_err(), "{text}");
        }
    }
}
