//! An answer about one position of heaps, with its reason, for someone who reads it on a terminal.

use anyhow::Result;
use mexwave_games::{Play, Solution};

use super::lines::push_text;
use super::listing::Listing;
use crate::cli::output::{indented, wrapped};

const NIM_VALUE: &str =
    "A nim-value is the least number that is not the value of a position one move away; 0 means lost.";

pub struct Explained<'a> {
    pub heaps: &'a [u64],
    pub has_strips: bool,
    pub play: Play,
    pub answer: Solution,
    pub listing: Listing,
}

impl Explained<'_> {
    /// The line that a pipe would get, wrapped; and then why it holds.
    pub fn lines(mut self) -> Result<Vec<String>> {
        let mut line = Vec::new();
        push_text(&mut line, self.heaps, self.has_strips, &mut self.answer, self.listing);
        let mut lines = wrapped(str::from_utf8(&line)?);

        let mut reasons = Vec::new();
        if self.heaps.len() > 1 {
            reasons.push(
                "These heaps are one game, in which a move is made in any one; --each solves each alone.".to_owned(),
            );
        }
        reasons.extend(self.reason());
        if self.answer.nim_value.is_some() {
            reasons.push(NIM_VALUE.to_owned());
        }
        lines.extend(reasons.iter().flat_map(|reason| indented(reason)));
        Ok(lines)
    }

    fn reason(&self) -> Option<String> {
        let Solution { first_player_wins, moves, leaves, replies, .. } = &self.answer;
        match (self.heaps, moves.first(), replies.first()) {
            ([heap], Some(first), _) if leaves.is_empty() => {
                Some(format!("Taking {} leaves {}, which the opponent loses.", first.stones, heap - first.stones))
            }
            (_, Some(_), _) => Some("Each of these moves leaves a position that the opponent loses.".to_owned()),
            ([heap], None, Some(&(take, Some(reply)))) => {
                let left = heap - take;
                Some(format!("So {heap} goes to {left}, say, and then to {}, which is lost again.", left - reply))
            }
            _ if !first_player_wins && self.play == Play::Normal => {
                Some("No move leaves a position that the opponent loses.".to_owned())
            }
            _ => None,
        }
    }
}
