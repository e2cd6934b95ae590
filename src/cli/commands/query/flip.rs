//! `mexwave query flip`: an all-white board, or a position from a file.

use std::io::{self, Write};

use anyhow::Result;
use mexwave_games::{Board, Flip, FlipAnswer, MoveSet, Nimber};
use serde::Serialize;

use super::picture;
use crate::Error;
use crate::cli::args::{Common, FlipArgs, load_or};
use crate::cli::output;
use crate::input;
use crate::render::versioned;

pub fn run(common: &Common, args: &FlipArgs, out: &mut dyn Write) -> Result<()> {
    let position = args.position.as_deref().map(input::position).transpose()?.map(output::with_notes);
    let sides = position.as_ref().map(|position| (position.width(), position.height())).or(args.board);
    let (width, height) = sides.ok_or(Error::invalid("give --board or --position"))?;
    let widths = load_or(&args.widths, MoveSet::SQUARES)?;
    let heights = load_or(&args.heights, MoveSet::TRIANGULAR)?;
    let board = Board { width, height, widths, heights };
    let run = common.directory(&[&args.widths, &args.heights])?;
    let answer = match &position {
        Some(position) => run.solve_position(position, &board.widths, &board.heights, args.max_moves)?,
        None => run.solve_board(&board, args.max_moves)?,
    };
    if common.json {
        return Ok(write_json(out, &board, &answer)?);
    }
    let is_white = |x, y| position.as_ref().is_none_or(|position| position.is_white(x, y));
    Ok(picture::write_answer(out, &board, &is_white, &answer)?)
}

fn write_json(out: &mut dyn Write, board: &Board, answer: &FlipAnswer) -> io::Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        game: String,
        width: u64,
        height: u64,
        width_set: String,
        height_set: String,
        first_player_wins: bool,
        nim_value: u16,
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
        winning_move_count: answer.winning_move_count.to_string(),
        moves: &answer.moves,
    };
    serde_json::to_writer(&mut *out, &versioned(&json))?;
    writeln!(out)
}
