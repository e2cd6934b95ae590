//! Small jobs with dense moves, which cost for each pair what the largest jobs do.

use std::io;
use std::path::Path;

use mexwave_games::{Board, Heaps, MoveSet};

/// The last position of the strip and of the nim-values.
const LAST: u64 = 2_000_000;

/// The 1,500,000 × 1,500,000 board with the widths ⌊k^(7/5)⌋ and the heights ⌊k^(4/3)⌋. It has 1,032 targets, about as
/// many as W(10^9).
pub fn board() -> Board {
    const SIDE: u64 = 1_500_000;
    let moves = |power: u32, root: u32| {
        let mut length = 0_u128;
        let mut lengths = Vec::new();
        for base in 1_u128.. {
            while (length + 1).pow(root) <= base.pow(power) {
                length += 1;
            }
            if length > SIDE.into() {
                break;
            }
            lengths.push(length as u64);
        }
        MoveSet::from_moves(lengths).expect("no length is 0")
    };
    Board { widths: moves(7, 5), heights: moves(4, 3), ..Board::square(SIDE) }
}

/// A board of one column, with the heights ⌊k²/240⌋. Its searches grow as long as those of W(10^9).
pub fn strip() -> Board {
    Board { heights: scaled_squares(240), ..Board::new(1, LAST) }
}

/// Heaps with the moves ⌊k²/50⌋. Their nim-values reach 1516, as those of the squares would at about 5·10^8.
pub fn nim_values() -> Heaps {
    Heaps { max_heap: LAST, take: scaled_squares(50) }
}

fn scaled_squares(divisor: u64) -> MoveSet {
    let lengths = (1..).map(|root| root * root / divisor).skip_while(|&length| length == 0);
    MoveSet::from_moves(lengths.take_while(|&length| length < LAST)).expect("no length is 0")
}

/// Writes the files of moves that the jobs' arguments name.
pub fn write_moves(directory: &Path) -> io::Result<()> {
    let Board { widths, heights, .. } = board();
    let files = [
        ("width.txt", widths),
        ("height.txt", heights),
        ("strip.txt", strip().heights),
        ("nim.txt", nim_values().take),
    ];
    for (name, moves) in files {
        std::fs::write(directory.join(name), moves.to_string().replace(',', "\n"))?;
    }
    Ok(())
}
