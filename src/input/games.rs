//! A list of games: a set or a code on each line.

use std::path::Path;

use mexwave_games::MoveSet;

use super::quoted;
use super::set_text::SetText;
use super::text::{self, Parsed};
use crate::Result;

const MOST_GAMES: usize = 1_000_000;
/// What a first line may say as the heading of a column.
const HEADINGS: [&str; 8] = ["game", "games", "code", "codes", "set", "sets", "take", "moves"];

/// The games of a file, in its order.
pub fn games(path: &Path) -> Result<Parsed<Vec<MoveSet>>> {
    text::load(path, parse)
}

fn parse(text: &str) -> Result<Parsed<Vec<MoveSet>>, String> {
    let mut parsed = Parsed::new(Vec::new(), Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        // A spreadsheet quotes a cell that has commas, and may add empty cells.
        let line = text::content(line).trim_matches(|c: char| c.is_whitespace() || ",;\"'".contains(c));
        if line.is_empty() || parsed.value.is_empty() && HEADINGS.contains(&line.to_lowercase().as_str()) {
            continue;
        }
        if parsed.value.len() == MOST_GAMES {
            return Err(format!("it has more than {MOST_GAMES} games"));
        }
        let refusal = |fault: &str| format!("line {number}: {} is no game: {fault}", quoted(line));
        let game = match game(line).map_err(|fault| refusal(&fault))? {
            SetText::File(_) => return Err(refusal("a list of games cannot name another file")),
            game => game.read_whole().map_err(|fault| format!("line {number}: {fault}"))?,
        };
        parsed.notes.extend(game.notes.iter().map(|note| format!("line {number}: {note}")));
        parsed.value.push(game.value);
    }
    if parsed.value.is_empty() { Err("it names no game".to_owned()) } else { Ok(parsed) }
}

/// One entry of a list of games, which may be a code or a set.
pub fn game(text: &str) -> Result<SetText, String> {
    match SetText::from_code(text) {
        Ok(code) => Ok(code),
        Err(error) if text.contains(['.', '\u{b7}']) && !text.starts_with('@') => {
            Err(format!("{error}; give one game in each entry of the list"))
        }
        // A move of 0 is no move, so this is a code from a spreadsheet that writes a comma for the point.
        Err(_) if text.trim_start().starts_with("0,") => {
            Err("if it is a code, write it with a point; if it is a set, leave out the 0".to_owned())
        }
        Err(_) => text.parse::<SetText>().map_err(|error| error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use mexwave_games::TREBLECROSS_NOTE;

    use super::*;

    #[test]
    fn a_list_may_mix_sets_and_codes_as_people_save_them() {
        let games = parse("Game\n.167 # open\n\n\"2,5,7\",,\nKayles\n{1, 3}\nsquares\n").unwrap().value;
        assert_eq!(Vec::from_iter(games.iter().map(MoveSet::to_string)), ["0.167", "2,5,7", "0.77", "1,3", "squares"]);
        assert_eq!(parse("0.007\nTreblecross").unwrap().notes, [format!("line 2: {TREBLECROSS_NOTE}")]);
        for (text, cause) in [
            ("0.6 0.14", "one game in each entry"),
            ("1\n0,167", "line 2"),
            ("@x.txt", "another file"),
            ("# none", "no game"),
        ] {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
