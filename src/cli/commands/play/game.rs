//! What the dialogue of `play` needs to know of a game.

use anyhow::Result;
use mexwave_games::Play;

/// The rules of a game, and its solver.
pub trait Game {
    type Position: Clone;
    type Move;

    /// What a move may do, in sentences.
    fn rules(&self) -> String;

    /// How to type a move in this position, in a sentence.
    fn how_to_move(&self, position: &Self::Position) -> String;

    fn ending(&self) -> Play;

    fn draw(&self, position: &Self::Position) -> Vec<String>;

    /// The move that a line names. The error says why the line or the move is refused.
    fn read_move(&self, position: &Self::Position, text: &str) -> Result<Self::Move, Refusal>;

    /// A move as [`Game::read_move`] reads it.
    fn describe(&self, chosen: &Self::Move) -> String;

    fn after(&self, position: &Self::Position, chosen: &Self::Move) -> Self::Position;

    /// The solver's move. It is `None` if there is no move at all.
    fn advise(&mut self, position: &Self::Position) -> Result<Option<Advice<Self::Move>>>;
}

/// Why a line is no move that can be made.
pub enum Refusal {
    /// It cannot be read as a move.
    Unreadable(String),
    /// It is a move, but not one that the rules allow here.
    Illegal(String),
}

/// The solver's move. If it can win, that is a move which hastens the end. If not, it is a small one, which leaves the
/// opponent the most chances to go wrong.
pub struct Advice<M> {
    pub chosen: M,
    pub wins: bool,
    /// That of the position before the move, if it is known.
    pub nim_value: Option<u64>,
}

/// The solver chooses among this many winning moves.
pub const MOST_COMPARED: usize = 200;
