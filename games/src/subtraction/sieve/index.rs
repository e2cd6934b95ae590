//! A table's cold heaps and moves, grouped by residue class. Threads share the index, and extend it on demand.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::chunk::Chunk;
use super::registry::{Registry, SharedChunk};
use super::{modulus, runs};
use crate::integrity::Inspection;
use crate::recurrence::Purpose;
use crate::table::SolverCache;
use crate::table::cold::ColdSet;
use crate::table::snapshot::Snapshot;
use crate::{Error, MoveSet};

/// The target number of members in a sparse chunk. Larger chunks need fewer joins, but a class should fit in L2.
const CHUNK_MEMBERS: f64 = (1 << 17) as f64;
/// The least and the greatest length of a full chunk's range. The least covers any tile, and the greatest keeps offsets
/// within 32 bits.
const CHUNK_SPANS: (u64, u64) = (1 << 26, 1 << 31);
/// The modulus is chosen again, and the moves are listed again, whenever the table has grown this many times.
const GROWTH: u64 = 4;

#[derive(Debug, Default)]
pub(crate) struct Indexes {
    /// One index for each [`Purpose`], so that verification can use a different modulus.
    choices: [Mutex<Option<Choice>>; 2],
    registry: Arc<Registry>,
}

/// The length of the table when a modulus was chosen, and the index by that modulus.
type Choice = (u64, Arc<Index>);

#[derive(Debug)]
pub(super) struct Index {
    pub modulus: u64,
    /// The chunks of cold heaps. Like those of `moves`, they cover consecutive ranges from 0.
    cold: Mutex<Vec<SharedChunk>>,
    moves: Mutex<Arc<[SharedChunk]>>,
    registry: Arc<Registry>,
}

impl SolverCache for Indexes {
    fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.registry.inspect(inspection)
    }
}

impl Indexes {
    /// Roughly how much memory one index takes for `len` heaps, of which `cold` are cold.
    pub(crate) fn about_bytes(moves: &MoveSet, len: u64, cold: f64) -> f64 {
        let bytes = |members: f64| (4.0 * members).min(len as f64 / 8.0);
        if runs::few_runs(moves, len).is_some() { 0.0 } else { bytes(cold) + bytes(moves.about_how_many(len)) }
    }

    pub(super) fn get(&self, table: Snapshot, purpose: Purpose) -> Arc<Index> {
        let mut slot = self.choices[purpose as usize].lock().unwrap_or_else(PoisonError::into_inner);
        let len = table.len();
        if let Some((chosen_at, index)) = &*slot
            && len / GROWTH < *chosen_at
        {
            return Arc::clone(index);
        }
        let modulus = modulus::two_best(table, len)[purpose as usize];
        let kept = slot.take().map(|(_, index)| index).filter(|index| index.modulus == modulus);
        let registry = Arc::clone(&self.registry);
        let empty = || Arc::new(Index { modulus, cold: Mutex::default(), moves: Mutex::default(), registry });
        let index = kept.unwrap_or_else(empty);
        *slot = Some((len, Arc::clone(&index)));
        index
    }
}

impl Index {
    /// Chunks that hold all moves below `end`.
    pub fn moves(&self, table: Snapshot, end: u64) -> Arc<[SharedChunk]> {
        let mut chunks = self.moves.lock().unwrap_or_else(PoisonError::into_inner);
        let set = &table.spec().moves;
        let past_longest = set.runs().and_then(<[_]>::last).map_or(u64::MAX, |run| run.1.saturating_add(1));
        if chunks.last().is_none_or(|last| last.range.end < end.min(past_longest)) {
            let end = end.saturating_mul(GROWTH).min(table.capacity()).min(past_longest);
            let mut moves = set.up_to(end).peekable();
            let chunk = |range: Range<u64>| {
                let members = std::iter::from_fn(|| moves.next_if(|&next| next < range.end));
                self.registry.add(|| Chunk::new(self.modulus, range.clone(), members))
            };
            *chunks = cut(0..end, chunk_span(set.about_how_many(end), end)).map(chunk).collect();
        }
        Arc::clone(&chunks)
    }

    /// Chunks that hold exactly the cold heaps in `range`, which the table must have reached. They ascend.
    pub fn cold_heaps(&self, set: &ColdSet, range: Range<u64>) -> Vec<SharedChunk> {
        let build =
            |range: Range<u64>| self.registry.add(|| Chunk::new(self.modulus, range.clone(), set.within(range)));
        let mut chunks = self.cold.lock().unwrap_or_else(PoisonError::into_inner);
        let mut start = chunks.last().map_or(0, |last| last.range.end);
        if start < range.end {
            // Merge the last chunks into the new one unless they are much longer than it. Each heap is then sorted into
            // classes only a logarithmic number of times.
            let longest = chunk_span(set.count() as f64, range.end);
            while let Some(last) = chunks.pop_if(|last| {
                start - last.range.start < 2 * (range.end - start) && range.end - last.range.start <= longest
            }) {
                start = last.range.start;
            }
            chunks.extend(cut(start..range.end, longest).map(build));
        }
        let mut found = overlapping(&chunks, &range, |chunk| &chunk.range).to_vec();
        drop(chunks);
        for chunk in &mut found {
            let part = chunk.range.start.max(range.start)..chunk.range.end.min(range.end);
            if part != chunk.range {
                *chunk = build(part);
            }
        }
        found
    }
}

/// Those of some consecutive chunks that overlap `range`.
pub(super) fn overlapping<'a, T>(chunks: &'a [T], range: &Range<u64>, extent: fn(&T) -> &Range<u64>) -> &'a [T] {
    let from = &chunks[chunks.partition_point(|chunk| extent(chunk).end <= range.start)..];
    &from[..from.partition_point(|chunk| extent(chunk).start < range.end)]
}

/// `range` in consecutive pieces of at most `span`.
pub(super) fn cut(range: Range<u64>, span: u64) -> impl Iterator<Item = Range<u64>> {
    range.clone().step_by(span as usize).map(move |start| start..range.end.min(start + span))
}

fn chunk_span(members: f64, len: u64) -> u64 {
    ((CHUNK_MEMBERS * len as f64 / members) as u64).clamp(CHUNK_SPANS.0, CHUNK_SPANS.1)
}
