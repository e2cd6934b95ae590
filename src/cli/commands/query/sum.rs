//! `mexwave query sum`: a sum of heaps of different games.

use std::io::Write;

use anyhow::Result;
use mexwave_games::{MoveSet, Play, Solution};
use mexwave_text::printable;
use serde::Serialize;

use super::listing::{Listing, MORE_MOVES};
use crate::SumAnswer;
use crate::cli::args::{Common, SetArg, SumArgs};
use crate::render::versioned;
use crate::report::words::HeapMove;

pub fn run(common: &Common, args: &SumArgs, out: &mut dyn Write) -> Result<()> {
    let games: Vec<_> = args.summands.iter().map(|summand| Some(SetArg::from(summand.game.clone()))).collect();
    let run = common.directory(&games.iter().collect::<Vec<_>>())?;
    let mut heaps = Vec::new();
    let mut names = Vec::new();
    for (summand, game) in args.summands.iter().zip(games.iter().flatten()) {
        for &heap in &summand.heaps {
            heaps.push((game.load()?, heap));
            names.push(format!("{}:{heap}", printable(&summand.name)));
        }
    }
    let play = super::play(args.misere);
    let listing = Listing::new(common, args.max_moves);
    let mut answer = run.solve_sum(&heaps, play, listing.moves_to_find)?;
    if common.json {
        serde_json::to_writer(&mut *out, &versioned(&Json::new(&heaps, &answer)))?;
        return Ok(writeln!(out)?);
    }

    let has_more = listing.cut(&mut answer.solution);
    let solution = &answer.solution;
    let result = if solution.first_player_wins { "wins" } else { "loses" };
    let ending = solution.nim_value.map_or("misère".to_owned(), |value| format!("nim-value {value}"));
    writeln!(out, "{}: the first player {result} ({ending})", joined(&names, " + ", listing))?;
    writeln!(out, "{}", reason(&answer, play, listing))?;
    for (take, &parts) in solution.moves.iter().zip(&solution.leaves) {
        let (game, _) = &heaps[take.heap_index];
        let heap = &names[take.heap_index];
        writeln!(out, "  {}", HeapMove { heap, take: take.stones, parts: game.is_code().then_some(parts) })?;
    }
    if has_more {
        writeln!(out, "  ... {MORE_MOVES}")?;
    }
    Ok(())
}

/// Something of each heap, for as many of them as are shown.
fn joined(items: &[impl ToString], between: &str, listing: Listing) -> String {
    let mut shown: Vec<String> = items.iter().take(listing.most_heaps).map(ToString::to_string).collect();
    if shown.len() < items.len() {
        shown.push(format!("... ({} heaps)", items.len()));
    }
    shown.join(between)
}

/// How the heaps' values decide the position.
fn reason(answer: &SumAnswer, play: Play, listing: Listing) -> String {
    let xor = answer.nim_values.iter().fold(0, |xor, value| xor ^ value);
    let rule = match play {
        Play::Normal if xor == 0 => "every move leaves another XOR than 0",
        Play::Normal => "a move wins if it makes that 0",
        Play::Misere => "a lost position has the XOR 0, or 1 if no value is above 1",
    };
    format!("The heaps' nim-values give {} = {xor}; {rule}.", joined(&answer.nim_values, " XOR ", listing))
}

#[derive(Serialize)]
struct Json<'a> {
    games: Vec<String>,
    heaps: Vec<u64>,
    first_player_wins: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    nim_value: Option<u64>,
    nim_values: &'a [u64],
    moves: Vec<JsonMove>,
}

#[derive(Serialize)]
struct JsonMove {
    heap_index: usize,
    take: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    leave: Option<Vec<u64>>,
}

impl Json<'_> {
    fn new<'a>(heaps: &[(MoveSet, u64)], answer: &'a SumAnswer) -> Json<'a> {
        let Solution { first_player_wins, nim_value, moves, leaves, .. } = &answer.solution;
        let moves = moves.iter().zip(leaves).map(|(take, parts)| {
            let (game, _) = &heaps[take.heap_index];
            let leave = game.is_code().then(|| parts.iter().copied().filter(|&part| part > 0).collect());
            JsonMove { heap_index: take.heap_index, take: take.stones, leave }
        });
        Json {
            games: heaps.iter().map(|(game, _)| game.label()).collect(),
            heaps: heaps.iter().map(|&(_, heap)| heap).collect(),
            first_player_wins: *first_player_wins,
            nim_value: *nim_value,
            nim_values: &answer.nim_values,
            moves: moves.collect(),
        }
    }
}
