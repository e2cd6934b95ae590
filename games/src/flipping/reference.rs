//! The Flipping Game by its definitions, in plain and slow code.

use std::collections::HashMap;
use std::ops::Range;

use super::board::{Axis, Board};
use super::position::{Flip, Position};
use crate::game_tree::winning;
use crate::mex::SearchStart;
use crate::mex::reference::values;
use crate::{Error, MoveSet, Nimber};

/// For every value a, how many pairs of a position x and a move L ≤ x have `values[x] ^ values[x - L] == a`.
pub fn histogram(values: &[u16], positions: Range<u64>, moves: &[u64]) -> Vec<u64> {
    let mut counts = vec![0; 1 << 16];
    for &length in moves {
        for x in positions.start.max(length)..positions.end {
            counts[usize::from(values[x as usize] ^ values[(x - length) as usize])] += 1;
        }
    }
    counts
}

/// What [`count_pairs`](crate::count_pairs) computes.
pub fn count_pairs(values: &[u16], positions: Range<u64>, moves: &[u64], targets: &[u16]) -> Vec<u64> {
    let counts = histogram(values, positions, moves);
    targets.iter().map(|&target| counts[usize::from(target)]).collect()
}

/// The number of winning first moves on an all-white board, from the full histograms of both axes.
pub fn winning_move_count(board: &Board) -> Result<u128, Error> {
    let solve = |axis: Axis| {
        let moves = board.table(axis).moves;
        let side = board.side(axis);
        board.table(axis).check()?;
        let table = values(SearchStart::Previous, &moves, side + 1);
        let whole = *table.get(side as usize).ok_or(Error::ValueOverflow { position: table.len() as u64 })?;
        let counts = histogram(&table, 0..side + 1, &moves.up_to(side).collect::<Vec<_>>());
        let changes: Vec<(Nimber, u64)> = (0..=u16::MAX).map(Nimber).zip(counts).filter(|pair| pair.1 > 0).collect();
        Ok((Nimber(whole), changes))
    };
    let (width_value, across) = solve(Axis::Width)?;
    let (height_value, up) = solve(Axis::Height)?;
    let board_value = width_value * height_value;
    let pairs = across.iter().flat_map(|a| up.iter().map(move |b| (a, b)));
    Ok(pairs.filter(|(a, b)| a.0 * b.0 == board_value).map(|(a, b)| u128::from(a.1) * u128::from(b.1)).sum())
}

/// Every winning move of a position of the Flipping Game, ascending. Time and memory double with each disk.
///
/// # Panics
/// If the board has more than 32 disks.
pub fn winning_flips(position: &Position, widths: &MoveSet, heights: &MoveSet) -> Vec<Flip> {
    let disks: Vec<(u64, u64)> =
        (1..=position.width()).flat_map(|x| (1..=position.height()).map(move |y| (x, y))).collect();
    assert!(disks.len() <= 32, "the board is too large to search");
    let mask = |has: &dyn Fn(u64, u64) -> bool| disks.iter().fold(0, |mask, &(x, y)| mask << 1 | u32::from(has(x, y)));
    let mut flips = Vec::new();
    for &(x, y) in &disks {
        for (width, height) in widths.up_to(x).flat_map(|width| heights.up_to(y).map(move |height| (width, height))) {
            let flip = Flip { x, y, width, height };
            flips.push((flip, mask(&|column, row| (column, row) == (x, y)), mask(&|x, y| flip.covers(x, y))));
        }
    }
    let options = |&white: &u32| {
        let legal = flips.iter().filter(|(_, corner, _)| white & corner != 0);
        legal.map(|&(flip, _, turned)| (flip, white ^ turned)).collect()
    };
    winning(&mask(&|x, y| position.is_white(x, y)), &options, &mut HashMap::new())
}
