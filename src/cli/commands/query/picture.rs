//! An answer about the Flipping Game in words, with small boards drawn.

use std::io::{self, Write};

use mexwave_games::{Board, Flip, FlipAnswer};

const LINE_WIDTH: usize = 80;
const GAP: usize = 3;
/// The longest side of a board that is drawn.
const LARGEST_DRAWN: u64 = 32;
/// Each move gets a picture of its own while those take no more lines than this.
const MOST_LINES: usize = 60;

type IsWhite<'a> = &'a dyn Fn(u64, u64) -> bool;

pub fn write_answer(out: &mut dyn Write, board: &Board, is_white: IsWhite, answer: &FlipAnswer) -> io::Result<()> {
    let Board { width, height, widths, heights } = board;
    writeln!(out, "{width} x {height} board, widths: {}, heights: {}", widths.label(), heights.label())?;
    let small = *width.max(height) <= LARGEST_DRAWN;
    if small {
        writeln!(out, "\n{}\n", rows(board, is_white, None).join("\n"))?;
    }
    let count = answer.winning_move_count;
    let listed = answer.moves.len();
    let value = answer.value.0;
    match count {
        0 => return writeln!(out, "The first player loses: the nim-value is 0, and no move wins."),
        1 => writeln!(out, "The first player wins (nim-value {value}), with 1 winning move.")?,
        _ => writeln!(out, "The first player wins (nim-value {value}), with {count} winning moves.")?,
    }
    if listed == 0 {
        return Ok(());
    }
    if (listed as u128) < count {
        writeln!(out, "Here are {listed} of them; --max-moves lists more.")?;
    }
    writeln!(out, "A move is WIDTHxHEIGHT at (x, y), its upper right disk, counted from 1 at the lower left.")?;
    let longest_caption = answer.moves.iter().map(|flip| caption(flip).len()).max().unwrap_or(0);
    let column = longest_caption.max(2 * *width as usize - 1) + GAP;
    let side_by_side = (LINE_WIDTH + GAP) / column;
    if !small || listed.div_ceil(side_by_side) * (*height as usize + 2) > MOST_LINES {
        return answer.moves.iter().try_for_each(|flip| writeln!(out, "  {}", caption(flip)));
    }
    writeln!(out, "It turns over the disks marked *.")?;
    for group in answer.moves.chunks(side_by_side) {
        let pictures: Vec<Vec<String>> =
            group.iter().map(|flip| [vec![caption(flip)], rows(board, is_white, Some(flip))].concat()).collect();
        writeln!(out)?;
        for index in 0..=*height as usize {
            let line: String = pictures.iter().map(|picture| format!("{:column$}", picture[index])).collect();
            writeln!(out, "{}", line.trim_end())?;
        }
    }
    Ok(())
}

fn caption(Flip { x, y, width, height }: &Flip) -> String {
    format!("{width}x{height} at ({x}, {y})")
}

/// The board, top row first.
fn rows(board: &Board, is_white: IsWhite, flip: Option<&Flip>) -> Vec<String> {
    let disk = |x, y| match flip {
        Some(flip) if flip.covers(x, y) => "*",
        _ if is_white(x, y) => "O",
        _ => ".",
    };
    let row = |y| (1..=board.width).map(|x| disk(x, y)).collect::<Vec<_>>().join(" ");
    (1..=board.height).rev().map(row).collect()
}
