//! `mexwave query stones`: one heap or a sum of heaps.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use mexwave_games::Solution;

use crate::cli::args::{Common, SetArg, StonesArgs};
use crate::cli::output;
use crate::input::{self, HeapLines};
use crate::report::words;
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
        output::note(format_args!("For the game with {}", words::moves(take.game(), &label)));
    }
    let has_strips = args.game.given().as_ref().is_some_and(SetArg::is_treblecross);
    let push = if common.json { push_json } else { push_text };
    let solver = run.heap_solver(take);
    let mut answers = Answers { args, solver, has_strips, push, line_end, held: Vec::new(), out };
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
    push: fn(&mut Vec<u8>, &[u64], bool, &Solution),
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
        let most = self.args.max_moves.map_or(usize::MAX, |most| most.try_into().unwrap_or(usize::MAX));
        if self.args.each {
            // One table for all of them, and no answer unless there is one for each.
            self.solver.solve_in_doubt(&[heaps.iter().copied().max().unwrap_or(0)], play, 0)?;
        }
        for heaps in heaps.chunks(if self.args.each { 1 } else { heaps.len().max(1) }) {
            let answer = self.solver.solve_in_doubt(heaps, play, most)?;
            (self.push)(&mut self.held, heaps, self.has_strips, &answer);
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

// A million answers are written by hand, since the formatting machinery would take longer than finding them.

fn push_number(line: &mut Vec<u8>, before: &str, number: u64) {
    line.extend_from_slice(before.as_bytes());
    line.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// The heaps that a move leaves.
fn push_parts(line: &mut Vec<u8>, parts: &[u64; 2], between: &str) {
    for (index, &part) in parts.iter().filter(|&&part| part > 0).enumerate() {
        push_number(line, if index == 0 { "" } else { between }, part);
    }
}

fn push_json(line: &mut Vec<u8>, heaps: &[u64], has_strips: bool, answer: &Solution) {
    for (index, &heap) in heaps.iter().enumerate() {
        push_number(line, if index == 0 { r#"{"format":1,"heaps":["# } else { "," }, heap);
    }
    if has_strips {
        for (index, heap) in heaps.iter().enumerate() {
            push_number(line, if index == 0 { r#"],"strips":["# } else { "," }, heap.saturating_sub(2));
        }
    }
    line.extend_from_slice(br#"],"first_player_wins":"#);
    line.extend_from_slice(if answer.first_player_wins { b"true" } else { b"false" });
    if let Some(value) = answer.nim_value {
        push_number(line, r#","nim_value":"#, value);
    }
    line.extend_from_slice(br#","moves":["#);
    for (index, take) in answer.moves.iter().enumerate() {
        push_number(line, if index == 0 { r#"{"heap_index":"# } else { r#",{"heap_index":"# }, take.heap_index as u64);
        push_number(line, r#","take":"#, take.stones);
        if let Some(parts) = answer.leaves.get(index) {
            line.extend_from_slice(br#","leave":["#);
            push_parts(line, parts, ",");
            line.push(b']');
        }
        line.push(b'}');
    }
    for (index, &(take, reply)) in answer.replies.iter().enumerate() {
        push_number(line, if index == 0 { r#"],"replies":[{"take":"# } else { r#",{"take":"# }, take);
        match reply {
            Some(reply) => push_number(line, r#","reply":"#, reply),
            None => line.extend_from_slice(br#","reply":null"#),
        }
        line.push(b'}');
    }
    line.push(b']');
}

fn push_text(line: &mut Vec<u8>, heaps: &[u64], has_strips: bool, answer: &Solution) {
    for (index, &heap) in heaps.iter().enumerate() {
        push_number(line, if index == 0 { "" } else { " + " }, heap);
        if has_strips {
            push_number(line, " (a strip of ", heap.saturating_sub(2));
            line.push(b')');
        }
    }
    line.extend_from_slice(if answer.first_player_wins {
        b": the first player wins"
    } else {
        b": the first player loses"
    });
    if let Some(value) = answer.nim_value {
        push_number(line, " (nim-value ", value);
        line.push(b')');
    }
    for (take, parts) in answer.moves.iter().zip(&answer.leaves) {
        push_number(line, "; take ", take.stones);
        if heaps.len() > 1 {
            push_number(line, " from ", heaps[take.heap_index]);
        }
        line.extend_from_slice(if parts[1] == 0 { b" and leave nothing" } else { b" and leave " });
        push_parts(line, parts, " + ");
    }
    for takes in answer.moves[answer.leaves.len()..].chunk_by(|a, b| a.heap_index == b.heap_index) {
        for (index, take) in takes.iter().enumerate() {
            push_number(line, if index == 0 { "; take " } else { " or " }, take.stones);
        }
        if heaps.len() > 1 {
            push_number(line, " from ", heaps[takes[0].heap_index]);
        }
    }
    for (index, &(take, reply)) in answer.replies.iter().enumerate() {
        push_number(line, if index == 0 { "; taking " } else { ", " }, take);
        match reply {
            Some(reply) => push_number(line, " is answered by ", reply),
            None => line.extend_from_slice(b" is the last move"),
        }
    }
}
