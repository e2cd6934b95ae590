//! Any position of the Flipping Game: its value and its winning moves.

use super::factors::strip_values;
use crate::{Error, Nimber, Table};

/// A flip of the rectangle whose upper right disk is in column `x` and row `y`, counted from 1 at the lower left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Flip {
    /// The column of the corner.
    pub x: u64,
    /// The row of the corner.
    pub y: u64,
    /// How many columns are flipped.
    pub width: u64,
    /// How many rows are flipped.
    pub height: u64,
}

impl Flip {
    /// Whether the disk in column `x` and row `y` is turned over.
    pub fn covers(&self, x: u64, y: u64) -> bool {
        x <= self.x && self.x - x < self.width && y <= self.y && self.y - y < self.height
    }
}

/// What is known of a position of the Flipping Game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FlipAnswer {
    /// The nim-value. The first player wins unless it is 0.
    pub value: Nimber,
    /// How many moves win.
    pub winning_move_count: u128,
    /// As many of them as were asked for, ascending.
    pub moves: Vec<Flip>,
}

/// A board of white and black disks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    width: usize,
    /// Whether each disk is white, top row first.
    white: Vec<bool>,
}

impl Position {
    /// The position with these disks, `true` for white, in reading order: the top row first, each from the left.
    pub fn new(width: usize, white: Vec<bool>) -> Result<Position, Error> {
        if white.is_empty() || !white.len().is_multiple_of(width) {
            return Err(Error::InvalidJob("a position needs one or more rows of one length".into()));
        }
        Ok(Position { width, white })
    }

    /// The number of columns.
    pub fn width(&self) -> u64 {
        self.width as u64
    }

    /// The number of rows.
    pub fn height(&self) -> u64 {
        (self.white.len() / self.width) as u64
    }

    /// Whether there is a white disk in column `x` and row `y`, counted from 1 at the lower left.
    pub fn is_white(&self, x: u64, y: u64) -> bool {
        let on_board = (1..=self.width()).contains(&x) && (1..=self.height()).contains(&y);
        on_board && self.white[((self.height() - y) * self.width() + x - 1) as usize]
    }

    /// The position after a move, whether or not the rules allow it.
    pub fn after(&self, flip: &Flip) -> Position {
        let disks = (1..=self.height()).rev().flat_map(|y| (1..=self.width()).map(move |x| (x, y)));
        Position { width: self.width, white: disks.map(|(x, y)| self.is_white(x, y) != flip.covers(x, y)).collect() }
    }

    /// How many disks are white.
    pub fn white_count(&self) -> usize {
        self.white.iter().filter(|&&white| white).count()
    }

    /// Each row's number, with the columns of its white disks.
    fn rows(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = usize>)> {
        let rows = (1..).zip(self.white.rchunks(self.width));
        rows.map(|(y, row)| (y, (1..).zip(row).filter_map(|(x, &white)| white.then_some(x))))
    }

    /// Counts the winning moves, and lists `most` of them. The strip tables must reach the sides of the board.
    ///
    /// ```
    /// use mexwave_games::{Axis, Board, Flip, Kernel, Position, solve_table};
    ///
    /// let table = |axis| solve_table(Kernel::best(), Board::square(2).table(axis), 3);
    /// let position = Position::new(2, vec![false, false, true, false])?;
    /// let answer = position.solve(&table(Axis::Width)?, &table(Axis::Height)?, 10)?;
    /// assert_eq!(answer.moves, [Flip { x: 1, y: 1, width: 1, height: 1 }]);
    /// # Ok::<(), mexwave_games::Error>(())
    /// ```
    pub fn solve(&self, width_table: &Table, height_table: &Table, most: usize) -> Result<FlipAnswer, Error> {
        let across = strip_values(width_table, self.width())?;
        let up = strip_values(height_table, self.height())?;
        let row_values = self.rows().map(|(y, columns)| {
            Nimber(columns.fold(0, |value, x| value ^ across[x] ^ across[x - 1])) * Nimber(up[y] ^ up[y - 1])
        });
        let value = row_values.fold(Nimber(0), |sum, row| sum + row);
        let mut answer = FlipAnswer { value, ..FlipAnswer::default() };
        if value == Nimber(0) {
            return Ok(answer);
        }

        // A move that changes the height table by b wins if it changes the width table by `partners[b]`.
        let changes = (0..=u16::MAX).take((usize::from(height_table.largest()) + 1).next_power_of_two());
        let partners: Vec<u16> = changes.map(|b| Nimber(b).inverse().map_or(0, |b| (value * b).0)).collect();
        let mut heights_for: Vec<Vec<u64>> =
            vec![Vec::new(); (usize::from(width_table.largest()) + 1).next_power_of_two()];
        let mut wanted = Vec::new();
        for (y, columns) in self.rows() {
            for (height, b) in changes_at(height_table, y) {
                let a = usize::from(partners[b]);
                if let Some(heights) = heights_for.get_mut(a) {
                    heights.push(height);
                    wanted.push(a);
                }
            }
            if wanted.is_empty() {
                continue;
            }
            for x in columns {
                for (width, a) in changes_at(width_table, x) {
                    answer.winning_move_count += heights_for[a].len() as u128;
                    if answer.moves.len() < most {
                        let heights = heights_for[a].iter().take(most - answer.moves.len());
                        answer.moves.extend(heights.map(|&height| Flip { x: x as u64, y: y as u64, width, height }));
                    }
                }
            }
            for a in wanted.drain(..) {
                heights_for[a].clear();
            }
        }
        answer.moves.sort_unstable();
        Ok(answer)
    }
}

/// Each length that can be flipped with its end at `position`, and how that changes the strip's value.
pub(crate) fn changes_at(table: &Table, position: usize) -> impl Iterator<Item = (u64, usize)> {
    let values = &table.values()[..=position];
    let moves = table.moves();
    let legal = &moves[..moves.partition_point(|&length| length <= position as u64)];
    let here = values[position];
    legal.iter().map(move |&length| (length, usize::from(here ^ values[position - length as usize])))
}
