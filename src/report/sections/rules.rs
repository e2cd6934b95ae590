//! A heap game's rules and the proof of its period, in words for a reader who does not know the notation.

use mexwave_games::{Family, Game, Measure, MoveSet, Period, TREBLECROSS_NOTE};

use crate::report::words;

/// The digits of 0.007.
const TREBLECROSS: [u8; 4] = [0, 0, 0, 7];

/// The rules of a heap game.
pub struct Rules {
    game: Game,
    label: String,
    /// Those of an octal code, from the one before its point.
    digits: Vec<u8>,
}

impl Rules {
    /// A stored report has only the label of its moves, which for an octal game is the whole code.
    pub fn of_label(game: Game, label: &str) -> Rules {
        let digits = match MoveSet::from_code(label) {
            Ok(code) if game == Game::Octal => code.digits(),
            _ => Vec::new(),
        };
        Rules { game, label: label.to_owned(), digits }
    }

    /// The rules of a scan, whose report has only its code.
    pub fn of_code(code: &str) -> Rules {
        Rules::of_label(MoveSet::from_code(code).map_or(Game::Octal, |moves| moves.game()), code)
    }

    pub fn of_moves(moves: &MoveSet) -> Rules {
        Rules::of_label(moves.game(), &moves.label())
    }

    /// What the game is called: by its own name if it has one, and otherwise by its kind and its moves.
    pub fn name(&self) -> String {
        let own_name = MoveSet::from_code(&self.label).ok().and_then(|code| code.title());
        match (self.game, own_name) {
            (Game::StoneGameIv | Game::Grundy, _) => self.game.name().to_owned(),
            (Game::Octal, Some(name)) => name.to_owned(),
            (Game::Subtraction, _) if self.label == Family::All.name() => "Nim".to_owned(),
            (Game::Octal | Game::Subtraction, _) => format!("{} {}", self.game.name(), self.label),
        }
    }

    /// `take: squares` or `code: 0.77`.
    pub fn moves(&self) -> String {
        words::moves(self.game, &self.label)
    }

    pub fn in_words(&self) -> String {
        let start = if self.game == Game::Octal { "In this octal game, a move" } else { "A move" };
        format!("{start} {}. Whoever cannot move loses.", self.what_a_move_does())
    }

    /// The rest of a sentence that begins with "a move".
    pub fn what_a_move_does(&self) -> String {
        match self.game {
            Game::Octal => self.octal_moves(),
            Game::Grundy => "splits a heap into two of different sizes".to_owned(),
            Game::StoneGameIv => "takes a square number of stones (1, 4, 9, ...) from a heap".to_owned(),
            Game::Subtraction => format!("takes from a heap a number of stones that is in the set ({})", self.label),
        }
    }

    fn octal_moves(&self) -> String {
        let mut takes = Vec::new();
        for (take, &digit) in self.digits.iter().enumerate().skip(1) {
            let leftovers = [(1, "nothing"), (2, "one heap"), (4, "two heaps")];
            let allowed: Vec<_> = leftovers.iter().filter(|(bit, _)| digit & bit != 0).map(|(_, left)| *left).collect();
            if !allowed.is_empty() {
                let plural = if take == 1 { "" } else { "s" };
                let left =
                    if allowed.len() == leftovers.len() { "up to two heaps".to_owned() } else { allowed.join(" or ") };
                takes.push(format!("{take} stone{plural}, leaving {left}"));
            }
        }
        let mut moves = Vec::new();
        if self.digits.first().is_some_and(|&digit| digit != 0) {
            moves.push("splits a heap in two".to_owned());
        }
        if !takes.is_empty() {
            moves.push(format!("takes from one heap {}", takes.join("; or ")));
        }
        if moves.is_empty() { "is never possible".to_owned() } else { moves.join(", or ") }
    }

    /// In Treblecross, which strip a heap stands for.
    pub fn strip_of(&self, heap: u64) -> Option<String> {
        let strip = heap.saturating_sub(2);
        (self.digits == TREBLECROSS).then(|| format!("Heap {heap} is a strip of {strip}: {TREBLECROSS_NOTE}."))
    }

    /// What a period says, and what proves it, given the heaps up to `max_heap`. `of` is what repeats.
    pub fn proof(&self, max_heap: u64, of: Measure, found: Period) -> String {
        let longest_take = self.digits.len().saturating_sub(1) as u64;
        let enough = 2 * (found.preperiod.max(1) + found.period) + longest_take;
        let reason = match self.game {
            Game::Octal if of != Measure::NimValues => {
                "the theorem of Guy and Smith, applied to the nim-values".to_owned()
            }
            Game::Octal if enough <= max_heap + 1 => format!(
                "the theorem of Guy and Smith, since they repeat within the first {enough} heaps: twice the \
                 preperiod, twice the period and the longest take"
            ),
            Game::Octal | Game::Grundy => "Flammenkamp's test. Only splits with a rare or a small part decided these \
                values, and all values that such splits read have come again, so each later heap is decided by the \
                same splits as the heap one period before it"
                .to_owned(),
            Game::StoneGameIv | Game::Subtraction => "induction: a stretch as long as the longest move has come \
                again, and such a stretch fixes all that follows"
                .to_owned(),
        };
        let repeat = match found.period {
            1 => "are all the same".to_owned(),
            period => format!("repeat every {period} heaps"),
        };
        format!(
            "From heap {} on, the {} {repeat}. Given the computed values, that is proved for all heaps by {reason}.",
            found.preperiod,
            of.name()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_spelt_out() {
        assert_eq!(
            Rules::of_label(Game::Octal, "4.305").in_words(),
            "In this octal game, a move splits a heap in two, or takes from one heap 1 stone, leaving nothing or \
             one heap; or 3 stones, leaving nothing or two heaps. Whoever cannot move loses."
        );
    }
}
