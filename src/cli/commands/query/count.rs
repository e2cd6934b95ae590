//! `mexwave query count`: how many positions of several heaps are lost.

use std::io::Write;

use anyhow::Result;
use mexwave_games::MoveSet;
use serde_json::json;

use crate::cli::args::{Common, CountArgs, load_or};
use crate::render::versioned;

pub fn run(common: &Common, args: &CountArgs, out: &mut dyn Write) -> Result<()> {
    let (&CountArgs { heaps, to, misere, .. }, take) = (args, load_or(&args.take, MoveSet::SQUARES)?);
    let count =
        common.directory(&[&args.take])?.heap_solver(take.clone()).count_lost(heaps, to, super::play(misere))?;
    let take = take.label();
    if common.json {
        let answer = json!({ "heap_count": heaps, "max_heap": to, "take_set": take, "misere": misere, "lost_position_count": count });
        return Ok(writeln!(out, "{}", serde_json::to_string(&versioned(&answer))?)?);
    }
    let (plural, ending) = (if heaps == 1 { "" } else { "s" }, if misere { ", misère" } else { "" });
    Ok(writeln!(out, "{heaps} heap{plural} of 0 to {to} stones, take: {take}{ending}\nlost positions = {count}")?)
}
