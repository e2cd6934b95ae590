//! A tile: a range of heaps being sieved, with one row of bits for each residue class.

use std::ops::{ControlFlow, Range};

use super::chunk::Chunk;
use super::index::overlapping;
use super::registry::SharedChunk;
use super::row::{Row, Side, Sumset};
use crate::Kernel;
use crate::table::bits;

/// The most heaps in a row. Longer rows amortise the cost of each move, but a row should fit in L1.
pub(super) const ROW: u64 = 1 << 18;

/// Bit `q` of row `r` stands for the heap `(base + q) * modulus + r`.
pub(super) struct Tile {
    pub range: Range<u64>,
    base: u64,
    rows: Vec<Row>,
}

impl Tile {
    pub fn new(modulus: u64, range: Range<u64>) -> Tile {
        let base = range.start / modulus;
        let words = (range.end.div_ceil(modulus) - base).div_ceil(64) as usize;
        let row = |residue: u64| {
            let bit_of = |heap: u64| heap.saturating_sub(residue).div_ceil(modulus) - base;
            let mut hot = vec![0; words];
            bits::fill(&mut hot, 0..bit_of(range.start));
            bits::fill(&mut hot, bit_of(range.end)..u64::MAX);
            Row::new(hot)
        };
        Tile { rows: (0..modulus).map(row).collect(), range, base }
    }

    fn modulus(&self) -> u64 {
        self.rows.len() as u64
    }

    /// Marks the heaps that have a move to one of `cold` with one of these residues. Those lie below the tile.
    ///
    /// The work is a fixed sequence of joins (see `row`). To resume after an interruption, it skips the first `done` of
    /// them, and updates `done` as it finishes more.
    pub fn mark(
        &mut self,
        kernel: Kernel,
        cold: &Chunk,
        residues: &[usize],
        moves: &[SharedChunk],
        done: &mut usize,
        interrupted: &dyn Fn() -> bool,
    ) -> ControlFlow<()> {
        let modulus = self.rows.len();
        let lengths = self.range.start + 1 - cold.range.end..self.range.end - cold.range.start;
        let mut step = 0;
        for moves in overlapping(moves, &lengths, |chunk| &chunk.range) {
            let move_sides: Vec<Side> = moves.classes.iter().map(Side::new).collect();
            let shift = (cold.base + moves.base) as i64 - self.base as i64;
            for &source in residues {
                let cold_side = Side::new(&cold.classes[source]);
                for &length in &moves.residues {
                    let carry = source + length >= modulus;
                    let row = &mut self.rows[source + length - if carry { modulus } else { 0 }];
                    step += 1;
                    if step > *done && row.max_survivors > 0 {
                        let sides = [&cold_side, &move_sides[length]];
                        row.join(kernel, Sumset { sides, shift: shift + i64::from(carry), interrupted })?;
                        *done = step;
                    }
                }
                if interrupted() {
                    return ControlFlow::Break(());
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// The words of a row that hold heaps.
    fn words(&self) -> usize {
        (self.range.end.div_ceil(self.modulus()) - self.base).div_ceil(64) as usize
    }

    pub fn can_be_halved(&self) -> bool {
        self.words() > 2
    }

    pub fn halves(&self) -> [Tile; 2] {
        let words = self.words() / 2;
        let base = self.base + 64 * words as u64;
        let middle = base * self.modulus();
        let half = |range, base, words: Range<usize>| Tile {
            range,
            base,
            rows: self.rows.iter().map(|row| row.part(words.clone())).collect(),
        };
        [half(self.range.start..middle, self.base, 0..words), half(middle..self.range.end, base, words..self.words())]
    }

    /// For each residue class, the moves shorter than the tile that connect it to a class with unmarked heaps,
    /// ascending. `None` if applying them to every unmarked heap would take more than `budget` marks.
    pub fn inner_moves(&self, shortest: &Chunk, mut budget: usize) -> Option<Vec<Vec<u32>>> {
        let modulus = self.rows.len();
        let quotients = 0..(self.range.end - self.range.start).div_ceil(self.modulus()) as i64;
        let left: Vec<usize> =
            self.rows.iter().map(|row| if row.max_survivors == 0 { 0 } else { bits::count_zeros(&row.hot) }).collect();
        // The list is repeated, so that the sum of two residues needs no reducing.
        let left = left.repeat(2);
        let mut moves = Vec::new();
        for &residue in &shortest.residues {
            let marks: usize =
                (0..modulus).filter(|source| left[source + residue] > 0).map(|source| left[source]).sum();
            for quotient in shortest.classes[residue].within(quotients.clone()).filter(|_| marks > 0) {
                budget = budget.checked_sub(marks)?;
                moves.push((quotient * modulus as u32 + residue as u32, residue as u32));
            }
        }
        moves.sort_unstable();
        // No branch could predict which moves are kept, so each is written, and the unwanted ones are overwritten.
        let leading_from = |source: usize| {
            let (mut list, mut len) = (vec![0; if left[source] > 0 { moves.len() } else { 0 }], 0);
            for &(length, residue) in &moves[..list.len()] {
                list[len] = length;
                len += usize::from(left[source + residue as usize] > 0);
            }
            list.truncate(len);
            list
        };
        Some((0..modulus).map(leading_from).collect())
    }

    /// Sieves the tile in ascending order, and appends its cold heaps to `found`. All the cold heaps below the tile
    /// must already have been passed to [`Tile::mark`].
    pub fn sweep(&self, inner_moves: &[Vec<u32>], found: &mut Vec<u64>) {
        let (modulus, origin) = (self.modulus(), self.base * self.modulus());
        let len = self.range.end - origin;
        let mut undecided = vec![0; len.div_ceil(64) as usize];
        for (residue, row) in (0..).zip(&self.rows).filter(|(_, row)| row.max_survivors > 0) {
            bits::zeros(&row.hot).for_each(|bit| bits::set(&mut undecided, bit * modulus + residue));
        }
        for index in 0..undecided.len() {
            while undecided[index] != 0 {
                let heap = 64 * index as u64 + u64::from(undecided[index].trailing_zeros());
                undecided[index] &= undecided[index] - 1;
                found.push(origin + heap);
                let moves = &inner_moves[(heap as u32 % modulus as u32) as usize];
                for sum in moves.iter().map(|&length| heap + u64::from(length)) {
                    let Some(word) = undecided.get_mut((sum / 64) as usize) else { break };
                    *word &= (!1_u64).rotate_left(sum as u32);
                }
            }
        }
    }
}
