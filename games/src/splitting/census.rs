//! What a table's values say about the best method: the mask, and the heaps that are rare under it.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use super::history::History;
use super::mask::Mask;
use super::witnesses::{self, Plan};
use crate::Error;
use crate::integrity::{Inspection, checksum, require_intact};
use crate::moves::Code;

/// A game is treated as sparse while fewer than one heap in this many is rare. Pairing a rare heap costs several times
/// as much as testing a split.
const SPARSE_FROM: u64 = 8;

pub(super) const PART: &str = "list of rare heaps";

#[derive(Clone, Debug, Default)]
pub(super) struct Census {
    len: usize,
    counts: Vec<[u64; 2]>,
    /// The length at which the mask is chosen again.
    pub next_review: usize,
    /// `None` while the game is dense.
    pub mask: Option<Mask>,
    /// All the heaps from 1 on that are rare under `mask`, ascending.
    pub rares: Vec<usize>,
    /// Made when it is first needed, and again after each review.
    pub plan: Arc<OnceLock<Plan>>,
    /// How many heaps there were at the last review.
    reviewed: usize,
    /// The mask that each review takes, in place of the best one.
    pinned_mask: Option<Mask>,
    /// The checksum of [`Census::essentials`]. It is `None` until they first change.
    checksum: Option<u32>,
    has_dropped_a_faulty_plan: bool,
}

impl Census {
    /// A census of no heaps, which takes this mask if one is given.
    pub fn new(pinned_mask: Option<Mask>) -> Census {
        Census { pinned_mask, ..Census::default() }
    }

    /// A census that is never extended, of a game whose rare heaps all lie below `len`.
    pub fn fixed(mask: Mask, rares: Vec<usize>, len: usize) -> Census {
        let mut census = Census { reviewed: len, next_review: usize::MAX, ..Census::default() };
        census.change(|census| (census.len, census.mask, census.rares) = (len, Some(mask), rares));
        census
    }

    /// What values depend on. The counts only choose the mask, and any mask is right.
    fn essentials(&self) -> impl Hash {
        (self.len, self.mask, &self.rares)
    }

    /// Makes a change, and keeps the checksum in step. A fault from before stays on record.
    fn change(&mut self, change: impl FnOnce(&mut Census)) {
        let fault = self.checksum.map_or(0, |expected| expected ^ checksum(&self.essentials()));
        change(self);
        let after = checksum(&self.essentials());
        self.checksum = Some(after ^ fault);
    }

    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        if let Some(expected) = self.checksum {
            inspection.compare(PART, &self.essentials(), expected)?;
        }
        require_intact(witnesses::PART, !self.has_dropped_a_faulty_plan)?;
        self.plan.get().map_or(Ok(()), |plan| plan.inspect(inspection))
    }

    fn forget_plan(&mut self) {
        if let Some(plan) = std::mem::take(&mut self.plan).get() {
            self.has_dropped_a_faulty_plan |= plan.inspect(&mut Inspection::default()).is_err();
        }
    }

    /// Adds a bit that no value has had to the mask, or takes it out. No heap changes its class by that.
    pub fn toggle_in_mask(&mut self, bit: u16) {
        self.change(|census| census.mask = census.mask.map(|mask| Mask { bits: mask.bits ^ bit, ..mask }));
        self.forget_plan();
    }

    pub fn reviewed(&self) -> usize {
        self.reviewed
    }

    /// How many heaps to guess or prove between two chances to stop. Each such sweep prepares its keys afresh.
    pub fn sweep_len(&self, code: Code) -> usize {
        let pairings = self.rares.len() * code.splitting_takes().count();
        ((1 << 26) / (pairings + 1).next_power_of_two()).clamp(1 << 12, 1 << 16)
    }

    /// Takes in the values that it has not seen. It may have seen more than the history holds.
    pub fn extend(&mut self, code: Code, history: &History) {
        if self.len < history.len() {
            self.change(|census| census.take_in(code, history));
        }
    }

    fn take_in(&mut self, code: Code, history: &History) {
        let new = self.len..history.len();
        let [known, later] = history.runs(new.clone());
        count(&mut self.counts, new.start, known);
        count(&mut self.counts, new.start + known.len(), later);
        let mut unlisted = new.clone();
        if new.end >= self.next_review {
            let (best, rare) = Mask::best(code, &self.counts);
            let mask = self.pinned_mask.or((rare * SPARSE_FROM < new.end as u64).then_some(best));
            if mask != self.mask {
                (self.mask, self.rares, unlisted) = (mask, Vec::new(), 0..new.end);
            }
            self.next_review = new.end + new.end / 4 + 256;
            self.reviewed = new.end;
            self.forget_plan();
        }
        if let Some(mask) = self.mask {
            let [known, later] = history.runs(unlisted.clone());
            list_rare(&mut self.rares, mask, unlisted.start, known);
            list_rare(&mut self.rares, mask, unlisted.start + known.len(), later);
        }
        self.len = new.end;
    }

    /// The rare heaps below `end`.
    pub fn rares_below(&self, end: usize) -> &[usize] {
        &self.rares[..self.rares.partition_point(|&heap| heap < end)]
    }
}

/// Adds the values of the heaps from `first` on to the counts of each value among even heaps and among odd ones.
pub(super) fn count(counts: &mut Vec<[u64; 2]>, first: usize, values: &[u16]) {
    let largest = values.iter().fold(0, |largest, &value| value.max(largest));
    counts.resize(counts.len().max(usize::from(largest) + 1), [0; 2]);
    (first..).zip(values).for_each(|(heap, &value)| counts[usize::from(value)][heap % 2] += 1);
}

/// Appends the rare heaps among those from `first` on, but for heap 0.
fn list_rare(rares: &mut Vec<usize>, mask: Mask, first: usize, values: &[u16]) {
    const BLOCK: usize = 256;
    for (start, block) in (first..).step_by(BLOCK).zip(values.chunks(BLOCK)) {
        // Most blocks have none, which this finds with vector instructions.
        let classes = [mask.rare_class(start), mask.rare_class(start + 1)];
        let (pairs, odd_one) = block.as_chunks::<2>();
        let has_rare =
            |found, pair: &[u16; 2]| found | (mask.class(pair[0]) == classes[0]) | (mask.class(pair[1]) == classes[1]);
        if !odd_one.is_empty() || pairs.iter().fold(false, has_rare) {
            let rare = (start..).zip(block).filter(|&(heap, &value)| heap > 0 && mask.is_rare(heap, value));
            rares.extend(rare.map(|(heap, _)| heap));
        }
    }
}
