//! One argument of a sum of different games: `GAME:HEAP[,HEAP...]`.

use super::games::game;
use super::number::number;
use super::quoted;
use super::set_text::SetText;

const FORM: &str = "write GAME:HEAP, as in kayles:7, squares:10,12 or all-but:2,3:9";
const GAMES: &str = "A game is a set, such as squares for Stone Game IV, or a code, such as 0.77 or kayles";

/// Some heaps of one game.
#[derive(Clone, Debug, PartialEq)]
pub struct Summand {
    /// The game, as it was typed.
    pub name: String,
    /// Its moves.
    pub game: SetText,
    /// The sizes of its heaps.
    pub heaps: Vec<u64>,
}

/// Reads a game and its heaps. The last colon ends the game, and commas part the heaps.
pub fn summand(text: &str) -> Result<Summand, String> {
    let (name, heaps) = text.rsplit_once(':').ok_or(FORM)?;
    let name = name.trim();
    if name.is_empty() || heaps.trim().is_empty() || name.eq_ignore_ascii_case("all-but") {
        return Err(FORM.to_owned());
    }
    let heaps = heaps.split(',').map(heap).collect::<Result<_, _>>()?;
    let game = game(name).map_err(|fault| format!("{fault}. {GAMES}"))?;
    Ok(Summand { name: name.to_owned(), game, heaps })
}

fn heap(text: &str) -> Result<u64, String> {
    if let [b'0', b'0'..=b'9', ..] = text.trim().as_bytes() {
        return Err(format!("{} looks like the end of a longer number, but commas part heaps here", quoted(text)));
    }
    number(text).map_err(|fault| format!("{} is no heap: {fault}", quoted(text)))
}
