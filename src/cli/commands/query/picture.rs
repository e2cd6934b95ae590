//! An answer about the Flipping Game in words, with small boards drawn.

use mexwave_games::{Board, Flip, FlipAnswer, Position};

use crate::cli::output::{SCREEN_WIDTH, wrapped};
use crate::report::{BoardValues, board_reason, words};

/// The lines of the smallest usual terminal, less one for the prompt.
const SCREEN_HEIGHT: usize = 23;
const GAP: usize = 3;
/// The longest side of a board that is drawn.
const LARGEST_DRAWN: u64 = 32;
/// Where there is no screen to fit, each move gets a picture of its own while those take no more lines than this.
const MOST_LINES: usize = 60;

/// A position with its answer.
pub struct Explained<'a> {
    pub board: &'a Board,
    /// Its disks, unless all are white.
    pub position: Option<&'a Position>,
    pub answer: &'a FlipAnswer,
    pub values: &'a BoardValues,
}

/// What is shown of an answer.
#[derive(Clone, Copy)]
struct Layout {
    draws_board: bool,
    draws_moves: bool,
    listed: usize,
}

impl Explained<'_> {
    /// The answer with all the moves that were asked for.
    pub fn in_full(&self) -> Vec<String> {
        let listed = self.answer.moves.len();
        let picture_lines = listed.div_ceil(self.side_by_side()) * (self.board.height as usize + 2);
        let draws_moves = self.is_small() && picture_lines <= MOST_LINES;
        self.lines(Layout { draws_board: self.is_small(), draws_moves, listed })
    }

    /// As much of it as fits a screen.
    pub fn for_a_screen(&self) -> Vec<String> {
        const FEWEST_MOVES: usize = 3;
        let all = self.answer.moves.len();
        let mut layouts = Vec::new();
        if self.is_small() {
            layouts.push(Layout { draws_board: true, draws_moves: true, listed: all });
            layouts.push(Layout { draws_board: false, draws_moves: true, listed: all });
            let counts = (all.min(FEWEST_MOVES)..=all).rev();
            layouts.extend(counts.map(|listed| Layout { draws_board: true, draws_moves: false, listed }));
        }
        let plainest = Layout { draws_board: false, draws_moves: false, listed: 0 };
        layouts.extend((1..=all).rev().map(|listed| Layout { listed, ..plainest }));
        let fitting = layouts.into_iter().map(|layout| self.lines(layout)).find(|lines| lines.len() <= SCREEN_HEIGHT);
        fitting.unwrap_or_else(|| self.lines(plainest))
    }

    fn is_small(&self) -> bool {
        self.board.width.max(self.board.height) <= LARGEST_DRAWN
    }

    fn lines(&self, layout: Layout) -> Vec<String> {
        let Board { width, height, widths, heights } = self.board;
        let title = format!("{width} x {height} board, widths: {}, heights: {}", widths.label(), heights.label());
        let mut lines = wrapped(&title);
        if layout.draws_board {
            lines.push(String::new());
            lines.extend(self.rows(None));
            lines.push(String::new());
        }
        lines.push(self.verdict());
        lines.extend(self.reasons().iter().flat_map(|reason| wrapped(reason)));
        let moves = &self.answer.moves[..layout.listed];
        if moves.is_empty() {
            return lines;
        }
        if (moves.len() as u128) < self.answer.winning_move_count {
            lines.push(format!("Here are {} of the winning moves; --max-moves lists more.", moves.len()));
        }
        lines.push("A move is WIDTHxHEIGHT at (x, y), its upper right disk; (1, 1) is bottom left.".to_owned());
        if layout.draws_moves {
            lines.push("It turns over the disks marked *.".to_owned());
            lines.extend(self.pictures(moves));
        } else {
            lines.extend(moves.iter().map(|flip| format!("  {}", words::flip(flip))));
        }
        lines
    }

    fn verdict(&self) -> String {
        let value = self.answer.value.0;
        match self.answer.winning_move_count {
            0 => "The first player loses: the nim-value is 0, and no move wins.".to_owned(),
            1 => format!("The first player wins (nim-value {value}), with 1 winning move."),
            count => format!("The first player wins (nim-value {value}), with {count} winning moves."),
        }
    }

    fn reasons(&self) -> Vec<String> {
        let value = self.answer.value.0;
        let mut sentences = match self.position {
            Some(_) => board_reason::of_position(value),
            None => board_reason::of_white_board(self.values, self.board.width, self.board.height),
        };
        let mut reasons = board_reason::value_lines(self.values);
        if value != 0 {
            sentences = format!("{sentences} {}", board_reason::winning_rule(value));
        }
        reasons.push(sentences);
        reasons
    }

    /// The width of a move's picture, with the gap after it.
    fn column_width(&self) -> usize {
        let longest_caption = self.answer.moves.iter().map(|flip| words::flip(flip).len()).max().unwrap_or(0);
        longest_caption.max(2 * self.board.width as usize - 1) + GAP
    }

    fn side_by_side(&self) -> usize {
        ((SCREEN_WIDTH + GAP) / self.column_width()).max(1)
    }

    /// The board with each move marked, several abreast.
    fn pictures(&self, moves: &[Flip]) -> Vec<String> {
        let column = self.column_width();
        let mut lines = Vec::new();
        for group in moves.chunks(self.side_by_side()) {
            let pictures: Vec<Vec<String>> =
                group.iter().map(|flip| [vec![words::flip(flip)], self.rows(Some(flip))].concat()).collect();
            lines.push(String::new());
            for index in 0..=self.board.height as usize {
                let line: String = pictures.iter().map(|picture| format!("{:column$}", picture[index])).collect();
                lines.push(line.trim_end().to_owned());
            }
        }
        lines
    }

    /// The board, top row first.
    fn rows(&self, flip: Option<&Flip>) -> Vec<String> {
        let disk = |x, y| match flip {
            Some(flip) if flip.covers(x, y) => "*",
            _ if self.position.is_none_or(|position| position.is_white(x, y)) => "O",
            _ => ".",
        };
        let row = |y| (1..=self.board.width).map(|x| disk(x, y)).collect::<Vec<_>>().join(" ");
        (1..=self.board.height).rev().map(row).collect()
    }
}
