//! A game of heaps, for `play`.

use anyhow::Result;
use mexwave_games::{MoveSet, Play};

use super::game::{Advice, Game, MOST_COMPARED, Refusal};
use crate::HeapSolver;
use crate::cli::args::{Common, PlayStonesArgs};
use crate::cli::commands::query;
use crate::cli::output;
use crate::input::{self, TypedTake};
use crate::report::sections::Rules;
use crate::report::words::HeapMove;

/// The most stones of a heap, and the most heaps, that are drawn.
const MOST_STONES_DRAWN: u64 = 50;
const MOST_HEAPS_DRAWN: usize = 12;

pub struct HeapGame {
    moves: MoveSet,
    play: Play,
    solver: HeapSolver,
}

/// A move. Heaps of one size are alike, so the size says which is meant.
pub struct Move {
    heap: u64,
    take: u64,
    /// What is left of the heap, smaller first, with 0 for none.
    parts: [u64; 2],
}

impl HeapGame {
    /// The game, and its first position: the heaps that are not empty.
    pub fn new(common: &Common, args: &PlayStonesArgs) -> Result<(HeapGame, Vec<u64>)> {
        let moves = args.game.load()?;
        let solver = common.directory(&[args.game.given()])?.heap_solver(moves.clone());
        let heaps = args.heaps.iter().copied().filter(|&heap| heap > 0).collect();
        Ok((HeapGame { moves, play: query::play(args.misere), solver }, heaps))
    }

    /// The move that takes the fewest stones from the first heap that has one.
    fn small_move(&self, heaps: &[u64]) -> Option<Move> {
        heaps.iter().find_map(|&heap| self.moves.first_move(heap).map(|(take, parts)| Move { heap, take, parts }))
    }

    /// Why a move that the rules refuse is refused.
    fn why_not(&self, Move { heap, take, parts }: &Move, has_said_parts: bool) -> String {
        if *take == 0 && !self.moves.has_move(0) {
            return "a move must take at least one stone".to_owned();
        }
        if !self.moves.is_code() {
            return match parts {
                [0, _] => format!("a move cannot take {take}; {}", self.takes_from(*heap)),
                _ => "no move of this game splits a heap".to_owned(),
            };
        }
        if !has_said_parts && let Some(split) = self.split(*heap, *take) {
            return format!("that move must leave two heaps, so name them, as in `{}`", self.describe(&split));
        }
        let rule = format!("a move {}", Rules::of_moves(&self.moves).what_a_move_does());
        match self.small_move(&[*heap]) {
            Some(example) => format!("{rule}, as in `{}`", self.describe(&example)),
            None => format!("a heap of {heap} has no move, since {rule}"),
        }
    }

    /// The move that takes this many stones and splits one more off the rest, if the rules allow it.
    fn split(&self, heap: u64, take: u64) -> Option<Move> {
        let large = heap.checked_sub(take)?.checked_sub(1).filter(|&large| large > 0)?;
        self.moves.may_leave(take, [1, large]).then_some(Move { heap, take, parts: [1, large] })
    }

    /// The first few moves of a subtraction game from a heap, in words.
    fn takes_from(&self, heap: u64) -> String {
        const MOST_NAMED: usize = 10;
        let takes: Vec<String> = self.moves.up_to(heap).take(MOST_NAMED + 1).map(|take| take.to_string()).collect();
        match &takes[..] {
            [] => format!("a heap of {heap} has no move"),
            [only] => format!("from {heap} it can take only {only}"),
            [first @ .., _] if takes.len() > MOST_NAMED => format!("it can take {} and so on", first.join(", ")),
            [first @ .., last] => format!("from {heap} it can take {} or {last}", first.join(", ")),
        }
    }
}

/// The heap that a move is about. The player need not name it if only one size is possible.
fn heap_of(typed: TypedTake, heaps: &[u64]) -> Result<u64, String> {
    let TypedTake { stones, heap, parts } = typed;
    let total = parts.map(|[small, large]| u128::from(stones) + u128::from(small) + u128::from(large));
    match (heap, total) {
        (Some(heap), _) if !heaps.contains(&heap) => Err(format!("no heap has {heap} stones")),
        (Some(heap), _) if heap < stones => Err(format!("that heap has only {heap}")),
        (Some(heap), Some(total)) if total != heap.into() => {
            Err(format!("what is left of that heap must add up to {}", heap - stones))
        }
        (Some(heap), _) => Ok(heap),
        (None, Some(total)) => {
            let heap = heaps.iter().copied().find(|&heap| total == heap.into());
            heap.ok_or_else(|| format!("what is taken and left adds up to {total}, but no heap has that many"))
        }
        (None, None) => only_heap_with(stones, heaps),
    }
}

/// The size of the heaps that have at least so many stones, if they are all of one size.
fn only_heap_with(stones: u64, heaps: &[u64]) -> Result<u64, String> {
    let largest = heaps.iter().copied().max().unwrap_or(0);
    if largest < stones {
        return Err(format!("there are only {largest} stones in the largest heap"));
    }
    if heaps.iter().any(|heap| (stones..largest).contains(heap)) {
        return Err(format!("say which heap by its size, as in `take {stones} from {largest}`"));
    }
    Ok(largest)
}

impl Game for HeapGame {
    type Position = Vec<u64>;
    type Move = Move;

    fn rules(&self) -> String {
        let rules = Rules::of_moves(&self.moves);
        format!("{}: a move {}.", rules.name(), rules.what_a_move_does())
    }

    fn how_to_move(&self, heaps: &Vec<u64>) -> String {
        // A split shows the most of the notation.
        let split = heaps.iter().find_map(|&heap| (0..4).find_map(|take| self.split(heap, take)));
        let Some(example) = split.or_else(|| self.small_move(heaps)) else { return "There is no move.".to_owned() };
        if self.moves.is_code() || heaps.len() > 1 {
            format!("Type a move, such as `{}`.", self.describe(&example))
        } else {
            format!("Type how many stones you take, such as {}.", example.take)
        }
    }

    fn ending(&self) -> Play {
        self.play
    }

    fn draw(&self, heaps: &Vec<u64>) -> Vec<String> {
        if heaps.is_empty() {
            return vec!["  no stones".to_owned()];
        }
        if heaps.len() > MOST_HEAPS_DRAWN {
            let sizes: Vec<String> = heaps.iter().map(u64::to_string).collect();
            return output::indented(&sizes.join(" + "));
        }
        let width = heaps.iter().map(|heap| heap.to_string().len()).max().unwrap_or(0);
        let row = |&heap: &u64| {
            let drawn = if heap > MOST_STONES_DRAWN { 25 } else { heap as usize };
            let fives: Vec<String> = (0..drawn).step_by(5).map(|start| "o".repeat((drawn - start).min(5))).collect();
            format!("  {heap:>width$}  {}{}", fives.join(" "), if heap > MOST_STONES_DRAWN { " ..." } else { "" })
        };
        heaps.iter().map(row).collect()
    }

    fn read_move(&self, heaps: &Vec<u64>, text: &str) -> Result<Move, Refusal> {
        let typed = input::take(text).map_err(Refusal::Unreadable)?;
        let heap = heap_of(typed, heaps).map_err(Refusal::Illegal)?;
        let chosen = Move { heap, take: typed.stones, parts: typed.parts.unwrap_or([0, heap - typed.stones]) };
        if self.moves.may_leave(chosen.take, chosen.parts) {
            return Ok(chosen);
        }
        Err(Refusal::Illegal(self.why_not(&chosen, typed.parts.is_some())))
    }

    fn describe(&self, &Move { heap, take, parts }: &Move) -> String {
        HeapMove { heap, take, parts: self.moves.is_code().then_some(parts) }.to_string()
    }

    fn after(&self, heaps: &Vec<u64>, chosen: &Move) -> Vec<u64> {
        let mut heaps = heaps.clone();
        if let Some(index) = heaps.iter().position(|&heap| heap == chosen.heap) {
            heaps.splice(index..=index, chosen.parts.into_iter().filter(|&part| part > 0));
        }
        heaps
    }

    fn advise(&mut self, heaps: &Vec<u64>) -> Result<Option<Advice<Move>>> {
        let solution = self.solver.solve(heaps, self.play, MOST_COMPARED)?;
        let winning = solution.moves.iter().enumerate().map(|(index, take)| {
            let heap = heaps[take.heap_index];
            let parts = solution.leaves.get(index).copied().unwrap_or([0, heap - take.stones]);
            Move { heap, take: take.stones, parts }
        });
        let nim_value = solution.nim_value;
        Ok(match winning.max_by_key(|chosen| chosen.take) {
            Some(chosen) => Some(Advice { chosen, wins: true, nim_value }),
            None => self.small_move(heaps).map(|chosen| Advice { chosen, wins: false, nim_value }),
        })
    }
}
