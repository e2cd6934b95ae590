//! `mexwave query count`: how many positions of several heaps are lost.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::cli::args::{Common, CountArgs};
use crate::render::{versioned, words};

pub fn run(common: &Common, args: &CountArgs, out: &mut dyn Write) -> Result<()> {
    let (&CountArgs { heaps, to, misere, .. }, take) = (args, args.game.load()?);
    let count =
        common.directory(&[args.game.given()])?.heap_solver(take.clone()).count_lost(heaps, to, super::play(misere))?;
    let take = take.label();
    if common.json {
        let answer = json!({ "heap_count": heaps, "max_heap": to, "take_set": take, "misere": misere, "lost_position_count": count });
        return Ok(writeln!(out, "{}", serde_json::to_string(&versioned(&answer))?)?);
    }
    let (plural, ending) = (if heaps == 1 { "" } else { "s" }, if misere { ", misère" } else { "" });
    Ok(writeln!(
        out,
        "{heaps} heap{plural} of 0 to {to} stones, {}{ending}\nlost positions = {count}",
        words::moves(&take)
    )?)
}
