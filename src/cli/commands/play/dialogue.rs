//! The course of a game: whose turn it is, what the player asks for, and who has won.

use std::io::{self, Stdin, Write};

use anyhow::Result;
use mexwave_games::Play;
use mexwave_text::printable_start;
use serde::Serialize;

use super::game::{Advice, Game, Refusal};
use crate::cli::output::{SCREEN_WIDTH, wrapped};
use crate::cli::stderr;
use crate::input::{Turn, Turns};

const PROMPT: &str = "Your move: ";
const REQUESTS: &str = "Or type hint, auto (mexwave moves for you), undo or quit.";

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Player {
    You,
    Mexwave,
}

impl Player {
    fn opponent(self) -> Player {
        if self == Player::You { Player::Mexwave } else { Player::You }
    }
}

/// A game that has ended.
#[derive(Serialize)]
pub struct Record {
    winner: Player,
    /// Whether the player quit, or the input ended.
    resigned: bool,
    /// Those of both sides, in turn, without any that were undone.
    moves: Vec<String>,
}

/// What the player does with a turn.
enum Choice<M> {
    Move(M),
    Undo,
    Resign,
}

/// A position in which it was the player's turn.
struct Earlier<P> {
    position: P,
    moves_made: usize,
}

pub struct Dialogue<'a, G> {
    pub game: G,
    pub turns: Turns<Stdin>,
    /// Whether a terminal shows what the player types, among the output.
    pub is_echoed: bool,
    pub out: &'a mut dyn Write,
}

impl<G: Game> Dialogue<'_, G> {
    pub fn play(mut self, mut position: G::Position, first: Player) -> Result<Record> {
        self.explain(&position)?;
        let mut history: Vec<Earlier<G::Position>> = Vec::new();
        let mut moves = Vec::new();
        let mut to_move = first;
        let (winner, resigned) = loop {
            writeln!(self.out, "\n{}\n", self.game.draw(&position).join("\n"))?;
            let Some(advice) = self.game.advise(&position)? else {
                self.say(if to_move == Player::You { "You have no move." } else { "mexwave has no move." })?;
                break (if self.game.ending() == Play::Misere { to_move } else { to_move.opponent() }, false);
            };
            let choice = match to_move {
                Player::You => self.ask(&position, advice, !history.is_empty())?,
                Player::Mexwave => {
                    self.say(&format!("mexwave's move: {}", self.game.describe(&advice.chosen)))?;
                    Choice::Move(advice.chosen)
                }
            };
            match choice {
                Choice::Move(chosen) => {
                    if to_move == Player::You {
                        history.push(Earlier { position: position.clone(), moves_made: moves.len() });
                    }
                    moves.push(self.game.describe(&chosen));
                    position = self.game.after(&position, &chosen);
                    to_move = to_move.opponent();
                }
                Choice::Undo => {
                    if let Some(earlier) = history.pop() {
                        self.say(&format!("Taken back: {}.", moves[earlier.moves_made..].join(", and ")))?;
                        position = earlier.position;
                        moves.truncate(earlier.moves_made);
                    }
                }
                Choice::Resign => {
                    self.say("You resign.")?;
                    break (Player::Mexwave, true);
                }
            }
        };
        self.say(if winner == Player::You { "You win." } else { "mexwave wins." })?;
        Ok(Record { winner, resigned, moves })
    }

    fn say(&mut self, sentences: &str) -> io::Result<()> {
        writeln!(self.out, "{}", wrapped(sentences).join("\n"))
    }

    fn explain(&mut self, position: &G::Position) -> io::Result<()> {
        let result = if self.game.ending() == Play::Misere { "wins" } else { "loses" };
        self.say(&format!("{} Whoever cannot move {result}.", self.game.rules()))?;
        self.say(&format!("{} {REQUESTS}", self.game.how_to_move(position)))
    }

    /// Reads lines until one of them ends the player's turn.
    fn ask(&mut self, position: &G::Position, advice: Advice<G::Move>, can_undo: bool) -> Result<Choice<G::Move>> {
        loop {
            match self.read_turn()? {
                Turn::Move(text) => match self.game.read_move(position, &text) {
                    Ok(chosen) => return Ok(Choice::Move(chosen)),
                    Err(Refusal::Illegal(why)) => self.say(&format!("That is not allowed: {why}."))?,
                    Err(Refusal::Unreadable(why)) => {
                        self.say(&format!("{why}. {} {REQUESTS}", self.game.how_to_move(position)))?;
                    }
                },
                Turn::Hint => self.say(&self.hint(&advice, can_undo))?,
                Turn::Help => self.explain(position)?,
                Turn::Auto => {
                    self.say(&format!("Played for you: {}", self.game.describe(&advice.chosen)))?;
                    return Ok(Choice::Move(advice.chosen));
                }
                Turn::Undo if can_undo => return Ok(Choice::Undo),
                Turn::Undo => self.say("You have made no move to undo.")?,
                Turn::Quit => return Ok(Choice::Resign),
            }
        }
    }

    /// Prompts for a line. The end of the input counts as `quit`.
    fn read_turn(&mut self) -> Result<Turn> {
        stderr::flush();
        let mut needs_prompt = true;
        loop {
            if needs_prompt {
                write!(self.out, "{PROMPT}")?;
                self.out.flush()?;
            }
            let Some(line) = self.turns.next_line()? else {
                writeln!(self.out)?;
                return Ok(Turn::Quit);
            };
            if let Some(turn) = Turn::of_line(line) {
                if !self.is_echoed {
                    writeln!(self.out, "{}", printable_start(line, SCREEN_WIDTH - PROMPT.len()))?;
                }
                return Ok(turn);
            }
            // A terminal has gone on to a new line.
            needs_prompt = self.is_echoed;
        }
    }

    fn hint(&self, advice: &Advice<G::Move>, can_undo: bool) -> String {
        let chosen = self.game.describe(&advice.chosen);
        if !advice.wins {
            let way_back = if can_undo { " Or undo your last move." } else { "" };
            return format!(
                "Hint: no move wins, since mexwave has a reply to each. To play on, try {chosen}.{way_back}"
            );
        }
        let values = advice.nim_value.map_or(String::new(), |value| format!(" (its nim-value goes from {value} to 0)"));
        format!("Hint: {chosen}. That leaves mexwave a lost position{values}: whatever it does, you can still win.")
    }
}
