//! Notices where a file may hold two boards, one below the other. They must not be read as one.

use std::iter::Zip;
use std::ops::RangeFrom;
use std::str::Lines;

use super::syntax::Row;

/// Follows the rows of a board through its file.
pub(super) struct Parting<'a> {
    /// The lines after that of the last row.
    lines: Zip<RangeFrom<u64>, Lines<'a>>,
    last: Option<LastRow>,
    /// How many outermost lists have had a row.
    lists: usize,
}

#[derive(Clone, Copy)]
struct LastRow {
    line: u64,
    outer_lists: u64,
}

impl<'a> Parting<'a> {
    pub fn new(text: &'a str) -> Parting<'a> {
        Parting { lines: (1..).zip(text.lines()), last: None, lists: 0 }
    }

    /// Fails if this row could belong to another board than the first. With it, the board has `height` rows.
    pub fn check(&mut self, row: &Row, height: usize) -> Result<(), String> {
        let last = self.last.replace(LastRow { line: row.line, outer_lists: row.outer_lists });
        let is_on_a_new_line = last.is_none_or(|last| last.line < row.line);
        let gap = if is_on_a_new_line { self.gap_before(row.line) } else { None };

        let is_in_the_same_list = row.depth > 0 && last.is_some_and(|last| last.outer_lists == row.outer_lists);
        self.lists += usize::from(row.depth > 0 && !is_in_the_same_list);
        // Several lists are one board only if each is one row.
        if self.lists > 1 && (height > self.lists || row.depth > 1) {
            return Err(format!("line {}: a second list of rows could be another board, so keep one board", row.line));
        }
        match gap {
            Some(line) if last.is_some() && !is_in_the_same_list => Err(format!(
                "line {line} has no disks, and could part two boards; remove it, or keep one board in a file"
            )),
            _ => Ok(()),
        }
    }

    /// Passes over the lines up to `line`, and returns the last before it that is blank, or a comment that may head a board.
    fn gap_before(&mut self, line: u64) -> Option<u64> {
        let between = self.lines.by_ref().take_while(|&(number, _)| number < line);
        let gap = between.filter(|(_, text)| !is_comment(text) || names_a_board(text)).last();
        gap.map(|(number, _)| number)
    }
}

fn is_comment(line: &str) -> bool {
    line.contains('#') || line.contains("//")
}

fn names_a_board(comment: &str) -> bool {
    let first_word = comment.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    ["board", "position"].iter().any(|name| first_word.starts_with(name))
}
