//! `mexwave query count`: how many positions of several heaps are lost.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::cli::args::{Common, CountArgs};
use crate::cli::output;
use crate::render::versioned;
use crate::report::words;

pub fn run(common: &Common, args: &CountArgs, out: &mut dyn Write) -> Result<()> {
    let &CountArgs { heaps, from, to, ordered, misere, .. } = args;
    let take = args.game.load()?;
    let mut solver = common.directory(&[args.game.given()])?.heap_solver(take.clone());
    let counts = solver.count_positions(heaps, from..=to, super::play(misere), ordered)?;
    let lost = counts.lost.to_string();
    let won = (counts.all - counts.lost).to_string();
    let label = take.label();
    if common.json {
        let answer = json!({
            "game": label, "heap_count": heaps, "min_heap": from, "max_heap": to, "ordered": ordered, "take_set": label,
            "misere": misere, "lost_position_count": lost, "won_position_count": won,
        });
        return Ok(writeln!(out, "{}", serde_json::to_string(&versioned(&answer))?)?);
    }
    let plural = if heaps == 1 { "" } else { "s" };
    let ending = if misere { ", misère" } else { "" };
    let order = if ordered { " ordered" } else { "" };
    let game = words::moves(take.game(), &label);
    writeln!(out, "{heaps}{order} heap{plural} of {from} to {to} stones, {game}{ending}")?;
    // Scripts take the last line for the lost positions.
    Ok(writeln!(out, "won positions = {}\nlost positions = {}", shown(&won), shown(&lost))?)
}

/// A number in full, unless two of its length would fill the terminal.
fn shown(digits: &str) -> String {
    const MOST_DIGITS: usize = 400;
    const AT_EACH_END: usize = 20;
    let len = digits.len();
    if len <= MOST_DIGITS || !output::is_on_screen() {
        return digits.to_owned();
    }
    let start = &digits[..AT_EACH_END];
    let end = &digits[len - AT_EACH_END..];
    format!("{start}...{end}\n  ({len} digits; a pipe, a file or --json gets them all)")
}
