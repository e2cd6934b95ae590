//! The sieve for a set with many moves, which works one residue class at a time.
//!
//! Cold heaps crowd into a few classes. A heap in any other is made hot many times over, and a plain sieve spends
//! nearly all its marks on those. Here a class stops taking marks once it has no survivor left.

use std::ops::Range;
use std::sync::Arc;

use super::chunk::Chunk;
use super::index::{Index, Indexes, cut};
use super::tile::{ROW, Tile};
use crate::recurrence::Opinion;
use crate::table::cold::ColdSet;
use crate::{Kernel, Table};

/// The most heaps whose cold ones are sorted into one chunk while a range is resolved.
const LONGEST_CHUNK: u64 = 1 << 31;

pub(super) struct ClassSieve {
    kernel: Kernel,
    index: Arc<Index>,
    moves: Arc<[Chunk]>,
    tiles: Vec<Tile>,
    /// The cold heaps below this are in `pending`, or have made their marks, or are too far away to make any.
    fetched: u64,
    /// The last is next: the nearest heaps have the most moves into the range.
    pending: Vec<Arc<Chunk>>,
    /// How far the next chunk has got: the tiles that it has marked, and the joins in the tile after them.
    progress: (usize, usize),
}

impl ClassSieve {
    pub(super) fn new(kernel: Kernel, table: &Table, range: Range<u64>, opinion: Opinion) -> ClassSieve {
        let index = table.solver_cache::<Indexes>().get(table, opinion);
        let moves = index.moves(table, range.end);
        let len = range.end - range.start;
        let span = len.div_ceil(len.div_ceil(ROW * index.modulus));
        ClassSieve {
            kernel,
            fetched: range.start.saturating_sub(moves.last().map_or(0, |last| last.range.end)),
            tiles: cut(range, span).map(|range| Tile::new(index.modulus, range)).collect(),
            index,
            moves,
            pending: Vec::new(),
            progress: (0, 0),
        }
    }

    /// Makes the marks of the cold heaps below `known`, which is at most the start of the range.
    pub(super) fn absorb(&mut self, set: &ColdSet, known: u64, interrupted: &dyn Fn() -> bool) {
        loop {
            while let Some(cold) = self.pending.last() {
                while let Some(tile) = self.tiles.get_mut(self.progress.0) {
                    if tile.mark(self.kernel, cold, &self.moves, &mut self.progress.1, interrupted).is_break() {
                        return;
                    }
                    self.progress = (self.progress.0 + 1, 0);
                }
                self.progress = (0, 0);
                self.pending.pop();
            }
            if self.fetched >= known || interrupted() {
                return;
            }
            self.pending = self.index.cold_heaps(set, self.fetched..known);
            self.fetched = known;
        }
    }

    /// The cold heaps of the range, once all those before it are absorbed.
    pub(super) fn resolve(mut self) -> Vec<u64> {
        let mut found = Vec::new();
        let mut tiles = std::mem::take(&mut self.tiles);
        self.solve(&mut tiles, &mut found);
        found
    }

    /// Solves the first half, lets its cold heaps mark the second, and solves that; down to a tile that is cheap to
    /// sweep in order.
    fn solve(&self, tiles: &mut [Tile], found: &mut Vec<u64>) {
        if let [tile] = tiles {
            let len = (tile.range.end - tile.range.start) as usize;
            let budget = if tile.can_be_halved() { len } else { usize::MAX };
            return match tile.inner_moves(&self.moves[0], budget) {
                Some(moves) => tile.sweep(&moves, found),
                None => self.solve(&mut tile.halves(), found),
            };
        }
        let (first, second) = tiles.split_at_mut(tiles.len() / 2);
        let (solved, before) = (first[0].range.start..second[0].range.start, found.len());
        self.solve(first, found);
        let mut heaps = found[before..].iter().copied().peekable();
        for range in cut(solved, LONGEST_CHUNK) {
            let members = std::iter::from_fn(|| heaps.next_if(|&heap| heap < range.end));
            let cold = Chunk::new(self.index.modulus, range.clone(), members);
            for tile in &mut *second {
                let _never_interrupted = tile.mark(self.kernel, &cold, &self.moves, &mut 0, &|| false);
            }
        }
        self.solve(second, found);
    }
}
