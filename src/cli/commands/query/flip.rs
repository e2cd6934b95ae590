//! `mexwave query flip`: an all-white board, or a position from a file.

use std::io::{self, Write};

use anyhow::Result;
use mexwave_games::{Board, Flip, FlipAnswer, Nimber};
use serde::Serialize;

use super::picture::Explained;
use crate::cli::args::{Common, FlipArgs};
use crate::cli::output;
use crate::render::versioned;
use crate::report::BoardValues;

const USUAL_MOVES: u64 = 100;

pub fn run(common: &Common, args: &FlipArgs, out: &mut dyn Write) -> Result<()> {
    let (board, position) = args.start.load()?;
    let run = common.directory(&args.start.sets())?;
    let (answer, values) = run.explain_flip(&board, position.as_ref(), args.max_moves.unwrap_or(USUAL_MOVES))?;
    if common.json {
        return Ok(write_json(out, &board, &answer, &values)?);
    }
    let explained = Explained { board: &board, position: position.as_ref(), answer: &answer, values: &values };
    let must_fit = output::is_on_screen() && args.max_moves.is_none();
    for line in if must_fit { explained.for_a_screen() } else { explained.in_full() } {
        writeln!(out, "{line}")?;
    }
    Ok(())
}

fn write_json(out: &mut dyn Write, board: &Board, answer: &FlipAnswer, values: &BoardValues) -> io::Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        game: String,
        width: u64,
        height: u64,
        width_set: String,
        height_set: String,
        first_player_wins: bool,
        nim_value: u16,
        #[serde(flatten)]
        values: &'a BoardValues,
        winning_move_count: String,
        moves: &'a [Flip],
    }
    let json = Json {
        game: format!("--widths {} --heights {}", board.widths.label(), board.heights.label()),
        width: board.width,
        height: board.height,
        width_set: board.widths.label(),
        height_set: board.heights.label(),
        first_player_wins: answer.value != Nimber(0),
        nim_value: answer.value.0,
        values,
        winning_move_count: answer.winning_move_count.to_string(),
        moves: &answer.moves,
    };
    serde_json::to_writer(&mut *out, &versioned(&json))?;
    writeln!(out)
}
