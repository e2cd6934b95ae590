//! The sieve for a set with many moves, which works one residue class at a time.
//!
//! Cold heaps are concentrated in a few residue classes. A heap in any other class is marked hot many times over, and a
//! plain sieve spends nearly all its time on those repeated marks. Here a class is skipped once all its heaps are hot.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::chunk::Chunk;
use super::index::{Index, Indexes, cut};
use super::registry::SharedChunk;
use super::tile::{ROW, Tile};
use crate::Kernel;
use crate::recurrence::Purpose;
use crate::table::cold::ColdSet;
use crate::table::snapshot::Snapshot;

/// The longest range whose cold heaps go into one chunk while resolving. Offsets in a chunk must fit in 32 bits.
const LONGEST_CHUNK: u64 = 1 << 31;

pub(super) struct ClassSieve {
    kernel: Kernel,
    index: Arc<Index>,
    moves: Arc<[SharedChunk]>,
    tiles: Vec<Tile>,
    /// Each cold heap below this is in `pending`, or has been applied, or is too far back for any move to reach it.
    fetched: u64,
    /// Cold heaps still to apply, last first. Dense classes make most rows entirely hot at the least cost, and the
    /// others then skip those rows. So the densest tier goes first, and within a tier the nearest heaps, which mark the
    /// most of the range.
    pending: Vec<Part>,
    /// Where to resume the last pending part: the number of tiles finished, and of joins finished in the next tile.
    progress: (usize, usize),
}

/// The classes of a chunk of cold heaps that are in one tier.
struct Part {
    chunk: SharedChunk,
    residues: Vec<usize>,
    tier: u32,
}

/// Divides a chunk's classes into tiers, each about a quarter as dense as the one before.
fn tiers(chunk: &SharedChunk) -> impl Iterator<Item = Part> {
    let tier = |residue: &usize| {
        let class = &chunk.classes[*residue];
        (class.span / class.count as u64).ilog2().div_ceil(2)
    };
    let part =
        move |residues: &[usize]| Part { chunk: chunk.clone(), residues: residues.to_vec(), tier: tier(&residues[0]) };
    chunk.residues.chunk_by(move |a, b| tier(a) == tier(b)).map(part)
}

impl ClassSieve {
    pub(super) fn new(kernel: Kernel, table: Snapshot, range: Range<u64>, purpose: Purpose) -> ClassSieve {
        let index = table.solver_cache::<Indexes>().get(table, purpose);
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

    /// Marks the heaps that have a move to a cold heap below `known`, which is at most the start of the range.
    pub(super) fn absorb(&mut self, set: &ColdSet, known: u64, interrupted: &dyn Fn() -> bool) {
        loop {
            while let Some(Part { chunk, residues, .. }) = self.pending.last() {
                while let Some(tile) = self.tiles.get_mut(self.progress.0) {
                    if tile
                        .mark(self.kernel, chunk, residues, &self.moves, &mut self.progress.1, interrupted)
                        .is_break()
                    {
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
            self.pending = self.index.cold_heaps(set, self.fetched..known).iter().flat_map(tiers).collect();
            self.pending.sort_by_key(|part| Reverse(part.tier));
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

    /// Divide and conquer: solves the first half, marks the second half from its cold heaps, then solves the second.
    /// The recursion ends at a tile that is cheap to sieve in ascending order.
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
                let _never_interrupted = tile.mark(self.kernel, &cold, &cold.residues, &self.moves, &mut 0, &|| false);
            }
        }
        self.solve(second, found);
    }
}
