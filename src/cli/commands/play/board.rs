//! The Flipping Game, for `play`.

use std::path::Path;

use anyhow::Result;
use mexwave_games::{Board, Flip, MoveSet, Play, Position};

use super::game::{Advice, Game, MOST_COMPARED, Refusal};
use crate::cli::args::{Common, PlayFlipArgs};
use crate::report::words;
use crate::{Error, RunDirectory, input};

/// The longest side of a board. Columns and rows are numbered with two digits.
const LONGEST_SIDE: u64 = 99;

pub struct BoardGame {
    board: Board,
    run: RunDirectory,
}

impl BoardGame {
    /// The game, and its first position.
    pub fn new(common: &Common, args: &PlayFlipArgs) -> Result<(BoardGame, Position)> {
        if args.start.position.as_deref() == Some(Path::new("-")) {
            return Err(Error::invalid("the moves come from standard input, so the position must be in a file").into());
        }
        let (board, drawn) = args.start.load()?;
        if board.width.max(board.height) > LONGEST_SIDE {
            let limit =
                format!("a board to play on has sides of at most {LONGEST_SIDE}; `query flip` solves larger ones");
            return Err(Error::invalid(limit).into());
        }
        let start = match drawn {
            Some(position) => position,
            None => Position::new(board.width as usize, vec![true; (board.width * board.height) as usize])?,
        };
        Ok((BoardGame { board, run: common.directory(&args.start.sets())? }, start))
    }

    /// The smallest rectangle, at the last white disk that has room for it.
    fn small_move(&self, position: &Position) -> Option<Flip> {
        let Board { width: columns, height: rows, widths, heights } = &self.board;
        let width = widths.up_to(*columns).next()?;
        let height = heights.up_to(*rows).next()?;
        let mut corners = (height..=*rows).rev().flat_map(|y| (width..=*columns).rev().map(move |x| (x, y)));
        corners.find(|&(x, y)| position.is_white(x, y)).map(|(x, y)| Flip { x, y, width, height })
    }

    /// Why the rules refuse a move, if they do.
    fn why_not(&self, position: &Position, &Flip { x, y, width, height }: &Flip) -> Option<String> {
        let Board { width: columns, height: rows, widths, heights } = &self.board;
        Some(if !(1..=*columns).contains(&x) || !(1..=*rows).contains(&y) {
            format!("({x}, {y}) is not on the board, which goes from (1, 1) to ({columns}, {rows})")
        } else if !position.is_white(x, y) {
            format!("the upper right disk must be white, and ({x}, {y}) is black")
        } else if width > *columns || !widths.has_move(width) {
            format!("the width must be {}", lengths(widths, *columns))
        } else if height > *rows || !heights.has_move(height) {
            format!("the height must be {}", lengths(heights, *rows))
        } else if width > x {
            format!("({x}, {y}) is the upper right disk, so a width of {width} would pass the left edge")
        } else if height > y {
            format!("({x}, {y}) is the upper right disk, so a height of {height} would pass the bottom edge")
        } else {
            return None;
        })
    }
}

/// The lengths of a set that fit a side, in words.
fn lengths(set: &MoveSet, side: u64) -> String {
    const MOST_NAMED: usize = 12;
    let lengths: Vec<String> = set.up_to(side).map(|length| length.to_string()).collect();
    match &lengths[..] {
        [only] => only.clone(),
        [first @ .., last] if lengths.len() <= MOST_NAMED => format!("{} or {last}", first.join(", ")),
        _ => format!("in the set {}", set.label()),
    }
}

impl Game for BoardGame {
    type Position = Position;
    type Move = Flip;

    fn rules(&self) -> String {
        let widths = lengths(&self.board.widths, self.board.width);
        let heights = lengths(&self.board.heights, self.board.height);
        format!(
            "The Flipping Game: a move turns over a rectangle whose upper right disk is white (O, where a dot is \
             black). Its width is {widths}, and its height {heights}."
        )
    }

    fn how_to_move(&self, position: &Position) -> String {
        let Some(Flip { x, y, height, .. }) = self.small_move(position) else { return "There is no move.".to_owned() };
        // A wide one shows which number is the width.
        let width = self.board.widths.up_to(x).last().unwrap_or(1);
        let example = words::flip(&Flip { x, y, width, height });
        format!("Type a move, such as `{example}`: its width and height, and the column and row of that disk.")
    }

    fn ending(&self) -> Play {
        Play::Normal
    }

    fn draw(&self, position: &Position) -> Vec<String> {
        let line = |label: &str, cell: &dyn Fn(u64) -> String| {
            let cells: Vec<String> = (1..=self.board.width).map(cell).collect();
            format!("{label:>3}  {}", cells.join(" ")).trim_end().to_owned()
        };
        let mut lines = Vec::new();
        for y in (1..=self.board.height).rev() {
            lines.push(line(&y.to_string(), &|x| if position.is_white(x, y) { "O" } else { "." }.to_owned()));
        }
        // A column's number is written downwards.
        if self.board.width >= 10 {
            lines.push(line("", &|x| if x < 10 { " ".to_owned() } else { (x / 10).to_string() }));
        }
        lines.push(line("", &|x| (x % 10).to_string()));
        lines
    }

    fn read_move(&self, position: &Position, text: &str) -> Result<Flip, Refusal> {
        let flip = input::flip(text).map_err(Refusal::Unreadable)?;
        self.why_not(position, &flip).map_or(Ok(flip), |why| Err(Refusal::Illegal(why)))
    }

    fn describe(&self, flip: &Flip) -> String {
        words::flip(flip)
    }

    fn after(&self, position: &Position, flip: &Flip) -> Position {
        position.after(flip)
    }

    fn advise(&mut self, position: &Position) -> Result<Option<Advice<Flip>>> {
        let answer =
            self.run.solve_position(position, &self.board.widths, &self.board.heights, MOST_COMPARED as u64)?;
        let nim_value = Some(answer.value.0.into());
        Ok(match answer.moves.into_iter().min_by_key(|flip| position.after(flip).white_count()) {
            Some(chosen) => Some(Advice { chosen, wins: true, nim_value }),
            None => self.small_move(position).map(|chosen| Advice { chosen, wins: false, nim_value }),
        })
    }
}
