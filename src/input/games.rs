//! A list of games: a set or a code on each line, a JSON array, or the rows that a survey wrote.

use std::fmt;
use std::path::Path;

use mexwave_games::MoveSet;
use serde::Deserialize;

use super::game_table::{self, Heading};
use super::label::check_title;
use super::moves::{looks_numeric, words};
use super::quoted;
use super::set_text::SetText;
use super::text::{self, Parsed};
use crate::Result;

const MOST_GAMES: usize = 1_000_000;
/// The most lines that may stand above the first game or the heading, beside comments.
const MOST_TITLES: usize = 10;

/// The games of a file, in its order.
pub fn games(path: &Path) -> Result<Parsed<Vec<MoveSet>>> {
    text::load(path, parse)
}

/// One entry of a list of games: a code or a set, after the word `code` or `take` or without it.
pub fn game(text: &str) -> Result<SetText, String> {
    match text.trim_start().split_once(char::is_whitespace) {
        Some((kind, set)) if kind.eq_ignore_ascii_case("take") => set_of(set),
        Some((kind, code)) if kind.eq_ignore_ascii_case("code") => {
            SetText::from_code(code).map_err(|error| error.to_string())
        }
        _ => code_or_set(text),
    }
}

fn code_or_set(text: &str) -> Result<SetText, String> {
    match SetText::from_code(text) {
        Ok(code) => Ok(code),
        Err(error) if text.contains(['.', '\u{b7}']) && !text.starts_with('@') => {
            Err(format!("{error}; give one game in each entry of the list"))
        }
        // A move of 0 is no move, so this is a code from a spreadsheet that writes a comma for the point.
        Err(_) if text.trim_start().starts_with("0,") => {
            Err("if it is a code, write it with a point; if it is a set, leave out the 0".to_owned())
        }
        Err(_) => set_of(text),
    }
}

fn set_of(text: &str) -> Result<SetText, String> {
    text.trim().parse::<SetText>().map_err(|error| error.to_string())
}

/// A line that is neither blank nor a comment.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    whole: &'a str,
    /// Without its comment, and without the empty cells that a spreadsheet may add.
    content: &'a str,
}

impl Line<'_> {
    /// What names its game. A spreadsheet quotes a cell that has commas.
    fn entry(&self) -> &str {
        self.content.trim_matches(|c: char| c.is_whitespace() || "\"'".contains(c))
    }
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let all = (1..).zip(text.lines()).map(|(number, whole)| {
        let content = text::content(whole).trim_matches(|c: char| c.is_whitespace() || ",;".contains(c));
        Line { number, whole, content }
    });
    all.filter(|line| !line.entry().trim_matches([',', ';', '"']).is_empty())
}

pub(super) fn parse(text: &str) -> Result<Parsed<Vec<MoveSet>>, String> {
    let mut list = GameList(Parsed::new(Vec::new(), Vec::new()));
    match serde_json::from_str::<Vec<JsonGame>>(text) {
        Ok(games) => list.add_array(&games)?,
        Err(_) => list.add_text(text)?,
    }
    if list.0.value.is_empty() { Err("it names no game".to_owned()) } else { Ok(list.0) }
}

/// Whether a line above the first game is words, and neither a game with a slip in it nor the heading of a table.
fn is_title(line: &Line) -> bool {
    let words: Vec<String> = words(line.entry()).map(str::to_lowercase).collect();
    let [first, second, ..] = &words[..] else { return game_table::names_games(line.entry()) };
    let begins_as_a_game = looks_numeric(first) || first == "take" || first == "code" || game(first).is_ok();
    let has_a_list = words.windows(2).any(|pair| looks_numeric(&pair[0]) && looks_numeric(&pair[1]));
    let has_a_code = words.iter().any(|word| looks_numeric(word) && SetText::from_code(word).is_ok());
    let heads_a_table = game_table::has_column_names(line.content)
        || second == "period"
        || words.iter().any(|word| word == "preperiod");
    !begins_as_a_game && !has_a_list && !has_a_code && !heads_a_table
}

/// An item of a JSON array of games.
#[derive(Deserialize)]
#[serde(untagged)]
enum JsonGame {
    Moves(Vec<u64>),
    Name(String),
    Row(JsonRow),
}

/// What a survey writes with `--json`.
#[derive(Deserialize)]
struct JsonRow {
    game: String,
}

fn read_line(line: &Line) -> Result<Parsed<MoveSet>, String> {
    // Serde would also take an array for a row.
    if line.content.starts_with('{')
        && let Ok(JsonRow { game }) = serde_json::from_str(line.content)
    {
        return read_entry(&game);
    }
    if game_table::could_be_a_row(line.content) {
        return Err(format!(
            "{} could be one game or a row of a table; keep only its game, or put a heading such as \
             game,period,preperiod above it",
            quoted(line.content)
        ));
    }
    read_entry(line.entry()).map_err(|fault| {
        if game_table::has_column_names(line.content) {
            format!("{} is no game; if it heads a table, call the column of games `game`", quoted(line.content))
        } else {
            fault
        }
    })
}

fn read_entry(entry: &str) -> Result<Parsed<MoveSet>, String> {
    let refusal = |fault: &str| format!("{} is no game: {fault}", quoted(entry));
    if has_several_lists(entry) || is_numbered(entry) {
        return Err(refusal("not all of its numbers may be moves, so give one game on each line, and nothing else"));
    }
    match game(entry).map_err(|fault| refusal(&fault))? {
        SetText::File(_) => Err(refusal("a list of games cannot name another file")),
        game => game.read_whole().map_err(|fault| fault.to_string()),
    }
}

/// Whether it is like `(2, 5), (4, 9)`.
fn has_several_lists(entry: &str) -> bool {
    let mut after_each_list = entry.split([']', '}', ')']).skip(1);
    after_each_list.any(|rest| rest.trim_start_matches([',', ';', ' ']).starts_with(['[', '{', '(']))
}

/// Whether it is like `1) 2 5`.
fn is_numbered(entry: &str) -> bool {
    entry.split_once(')').is_some_and(|(before, _)| before.parse::<u64>().is_ok())
}

/// The games read so far, and the notes on them.
struct GameList(Parsed<Vec<MoveSet>>);

impl GameList {
    fn add_array(&mut self, games: &[JsonGame]) -> Result<(), String> {
        for (number, game) in (1..).zip(games) {
            let game = match game {
                JsonGame::Moves(moves) => read_entry(&format!("take {moves:?}")),
                JsonGame::Name(game) | JsonGame::Row(JsonRow { game }) => read_entry(game),
            };
            self.add(format_args!("item {number}"), game)?;
        }
        Ok(())
    }

    /// Adds the games of a table, or one from each line.
    fn add_text(&mut self, text: &str) -> Result<(), String> {
        let above: Vec<Line> = lines(text).take_while(|line| read_line(line).is_err()).take(MOST_TITLES).collect();
        let table = above.iter().enumerate().find_map(|(index, line)| Some((index, Heading::of(line.whole)?)));
        if let Some((index, heading)) = table {
            self.skip_titles(&above[..index])?;
            let heading_line = above[index].number;
            self.0.notes.extend(heading.note().map(|note| format!("line {heading_line}: {note}")));
            let add_cell = |number, cell: &str| self.add(format_args!("line {number}"), read_entry(cell));
            return heading.for_each_game(text, heading_line, add_cell);
        }
        let last_heading = above.iter().rposition(|line| game_table::names_games(line.entry()));
        let sure_titles = last_heading.unwrap_or(0);
        let titles = sure_titles + above[sure_titles..].iter().take_while(|line| is_title(line)).count();
        self.skip_titles(&above[..titles])?;
        let are_codes = last_heading.is_some_and(|index| above[index].entry().to_lowercase().starts_with("code"));
        for line in lines(text).skip(titles) {
            let game = if are_codes && line.entry().chars().all(|digit| digit.is_ascii_digit()) {
                Err(format!("{} could be one move, or a code that has lost its point", quoted(line.entry())))
            } else {
                read_line(&line)
            };
            self.add(format_args!("line {}", line.number), game)?;
        }
        Ok(())
    }

    fn skip_titles(&mut self, titles: &[Line]) -> Result<(), String> {
        for line in titles.iter().filter(|line| !game_table::names_games(line.entry())) {
            check_title(line.entry()).map_err(|fault| format!("line {}: {fault}", line.number))?;
            self.0.notes.push(format!("line {}, {}, was taken for a title", line.number, quoted(line.entry())));
        }
        Ok(())
    }

    /// Adds a game. Its fault or its notes begin with its `place` in the file.
    fn add(&mut self, place: fmt::Arguments, game: Result<Parsed<MoveSet>, String>) -> Result<(), String> {
        let game = game.map_err(|fault| format!("{place}: {fault}"))?;
        if self.0.value.len() == MOST_GAMES {
            return Err(format!("it has more than {MOST_GAMES} games"));
        }
        self.0.notes.extend(game.notes.iter().map(|note| format!("{place}: {note}")));
        self.0.value.push(game.value);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use mexwave_games::TREBLECROSS_NOTE;

    use super::*;

    #[track_caller]
    fn names(text: &str) -> Vec<String> {
        parse(text).unwrap().value.iter().map(MoveSet::to_string).collect()
    }

    #[test]
    fn a_list_may_mix_sets_and_codes_as_people_save_them() {
        let text = "Game\n.167 # open\n\n\"2,5,7\",,\nKayles\n{1, 3}\nsquares\ntake 4,9,12\nCode 4.0\n";
        assert_eq!(names(text), ["0.167", "2,5,7", "0.77", "1,3", "squares", "4,9,12", "4.0"]);
        assert_eq!(parse("0.007\nTreblecross").unwrap().notes, [format!("line 2: {TREBLECROSS_NOTE}")]);
    }

    #[test]
    fn a_table_gives_its_column_of_games() {
        for text in [
            "game,period,preperiod\n\"take 4,9,12\",21,18\ntake 5,10,0\ncode 4.0,,\n",
            "game,period,preperiod\n\"4,9,12\",21,18\n5,10,0\n4.0,,\n",
            "sep=;\n73 games;;\n;;\n\"game\";\"period\"\ntake 4,9,12;21\n;;\ntake 5;10\ncode 4.0;\n",
            "\tgame\tperiod\n0\ttake 4,9,12\t21\n1\ttake 5\t10\n# a comment\n2\tcode 4.0\t\n",
            "note,Game\n\"two\nlines\",\"4,9,12\"\n,take 5\n\u{feff}note,Game\nx,4.0\n",
            "{\"format\":1,\"game\":\"4,9,12\",\"period\":\"21\"}\n{\"game\":\"5\"}\n{\"game\":\"4.0\"}\n",
            "[[4, 9, 12], [5], \"4.0\"]",
            "[\n {\"game\": \"4,9,12\"},\n \"take 5\",\n \"4.0\"\n]\n",
            "array([4, 9, 12], dtype=int64)\nc(5)\n4.0\n",
            "sep=,\nMy games of 2026\n\"4,9,12\"\n5\n4.0\n",
            "Results\ngames\n{\"moves\": [4, 9, 12]}\n5\n4.0\n",
        ] {
            assert_eq!(names(text), ["4,9,12", "5", "4.0"], "{text}");
        }
        assert_eq!(parse("Open games\nkayles").unwrap().notes, ["line 1, 'Open games', was taken for a title"]);
    }

    #[test]
    fn a_doubtful_list_is_refused_with_its_line() {
        for row in ["\"4,9,12\",21,18", "take 5,10,0", "1-3;4;0", "4,9,12;21;18", "4,9,12  21  18", "1-3,,,99,3"] {
            let fault = parse(&format!("1\n{row}\n")).unwrap_err();
            assert!(fault.starts_with("line 2: ") && fault.contains("a row of a table"), "{fault}");
            assert!(parse(row).is_err(), "{row}");
        }
        for (text, cause) in [
            ("0.6 0.14", "one game in each entry"),
            ("1\n0,167", "line 2"),
            ("@x.txt", "another file"),
            ("# none", "no game"),
            ("kayels\n0.6", "line 1: 'kayels' is no game"),
            ("code 4\n0.6", "line 1: 'code 4' is no game"),
            ("name,period\n5,10", "line 1: 'name,period' is no game"),
            ("game,period\n2,5,7,22", "line 2 has more cells than the heading"),
            ("game,period\n5,10\n,4", "line 3 has no game"),
            ("game,note\n5,\"open\n6,x\n", "a quote is not closed"),
            ("game;moves\n1;2,5,7", "line 2: '1' could be a row's number"),
            ("game,period,preperiod\n1100,101,0", "'1100' could be"),
            ("game,period,preperiod\n1-3,5,7", "'1-3' could be"),
            ("game,period,preperiod\ntake 2,5,7", "'take 2' could be"),
            ("Sets, sorted by size\n2,5", "'2' could be"),
            ("n, game, period\n1, \"2,5\", ", "only a part of a game"),
            ("id,subtraction set\n1,5", "call the column of games"),
            ("code\n0.6\n137", "line 3: '137' could be one move, or a code"),
            ("[(2, 5, 7), (4, 9, 12)]", "one game on each line"),
            ("1) 2 5 7", "one game on each line"),
            ("[[2, 5], \"kayels\"]", "item 2: 'kayels' is no game"),
            ("Not allowed\n2,3", "line 1: 'not' in 'Not allowed' may change"),
            ("Octal 0.77\n0.07", "line 1: 'Octal 0.77' is no game"),
        ] {
            let fault = parse(text).unwrap_err();
            assert!(fault.contains(cause), "{text}: {fault}");
        }
    }
}
