//! `mexwave query stones`: one heap or a sum of heaps.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;

use super::explained::Explained;
use super::lines::{push_json, push_text};
use super::listing::Listing;
use crate::cli::args::{Common, SetArg, StonesArgs};
use crate::cli::output;
use crate::input::{self, HeapLines};
use crate::report::sections::Rules;
use crate::{Error, HeapSolver};

/// The most bytes of answers that wait for an inspection. Fewer would make inspections a larger share of the time.
const MOST_HELD: usize = 1 << 24;

pub fn run(common: &Common, args: &StonesArgs, out: &mut dyn Write) -> Result<()> {
    let from_stdin = args.heaps == ["-"];
    let typed = if from_stdin { &[] } else { &args.heaps[..] };
    let heaps: Vec<u64> = typed.iter().map(|text| input::heap(text)).collect::<Result<_, _>>()?;
    let run = common.directory(&[args.game.given()])?;
    let take = args.game.load()?;
    let label = take.label();
    let line_end = if common.json { format!(",\"game\":{}}}\n", serde_json::json!(label)) } else { "\n".to_owned() };
    // Scripts read the lines of text, so the game is named beside them, to whoever is watching.
    if !common.json && io::stderr().is_terminal() {
        output::note(format_args!("{}:", Rules::of_moves(&take).name()));
    }
    let has_strips = args.game.given().as_ref().is_some_and(SetArg::is_treblecross);
    let mut solver = run.heap_solver(take);
    let listing = Listing::new(common, args.max_moves);
    if !common.json && !from_stdin && !args.each && output::is_on_screen() {
        let play = super::play(args.misere);
        let answer = solver.solve(&heaps, play, listing.moves_to_find)?;
        let explained = Explained { heaps: &heaps, has_strips, play, answer, listing };
        return Ok(writeln!(out, "{}", explained.lines()?.join("\n"))?);
    }
    let mut answers =
        Answers { args, solver, has_strips, is_json: common.json, listing, line_end, held: Vec::new(), out };
    let answered = if from_stdin { answers.add_each_line() } else { answers.add(&heaps) };
    // The answers before a bad line stand.
    answers.release()?;
    answered
}

/// Prints answers, each once the memory that it came from has been inspected.
struct Answers<'a> {
    args: &'a StonesArgs,
    solver: HeapSolver,
    has_strips: bool,
    is_json: bool,
    listing: Listing,
    line_end: String,
    /// The lines that wait for an inspection.
    held: Vec<u8>,
    out: &'a mut dyn Write,
}

impl Answers<'_> {
    fn add_each_line(&mut self) -> Result<()> {
        let mut lines = HeapLines::new(io::stdin(), output::parser_note);
        // Whoever types or pipes one line at a time must see each answer before sending the next.
        loop {
            match lines.next(|| self.flush()) {
                Ok(Some(heaps)) => self.add(heaps)?,
                Ok(None) => return Ok(()),
                Err(fault) => {
                    if lines.has_refused_all() {
                        self.held.clear();
                    }
                    return Err(fault.into());
                }
            }
        }
    }

    /// Answers one position, or with `--each` every heap of it.
    fn add(&mut self, heaps: &[u64]) -> Result<()> {
        let play = super::play(self.args.misere);
        if self.args.each {
            // One table for all of them, and no answer unless there is one for each.
            self.solver.solve_in_doubt(&[heaps.iter().copied().max().unwrap_or(0)], play, 0)?;
        }
        for heaps in heaps.chunks(if self.args.each { 1 } else { heaps.len().max(1) }) {
            let mut answer = self.solver.solve_in_doubt(heaps, play, self.listing.moves_to_find)?;
            if self.is_json {
                push_json(&mut self.held, heaps, self.has_strips, &answer);
            } else {
                push_text(&mut self.held, heaps, self.has_strips, &mut answer, self.listing);
            }
            self.held.extend_from_slice(self.line_end.as_bytes());
            if self.held.len() >= MOST_HELD {
                self.release()?;
            }
        }
        Ok(())
    }

    fn release(&mut self) -> crate::Result<()> {
        self.solver.inspect()?;
        let written = self.out.write_all(&self.held);
        self.held.clear();
        written.map_err(Error::Write)
    }

    fn flush(&mut self) -> crate::Result<()> {
        self.release()?;
        self.out.flush().map_err(Error::Write)
    }
}
