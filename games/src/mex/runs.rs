//! A list of runs, kept as offsets into the slice of entries that holds them.

use super::block::{BLOCK, Run};

/// How many copies of the last run pad a list. It is the size of the largest [`RunGroup`] read from the list's end.
const REPEATS: usize = 32;

/// Offsets are written this many at a time, so that few branches depend on how many there are.
const UNROLLED: usize = 8;

/// Builds lists of runs, one after another, in the same memory.
pub(super) struct RunList {
    offsets: Vec<usize>,
    len: usize,
    /// The largest offset in the list, or 0.
    largest: usize,
}

impl RunList {
    /// An empty list. Moves can be added while it has at most `limit` runs.
    pub(super) fn new(limit: usize) -> RunList {
        RunList { offsets: vec![0; limit + 64 + REPEATS], len: 0, largest: 0 }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Adds the run at `start - lengths[i]` for each set bit `i` of `chosen`.
    ///
    /// # Safety
    /// `lengths` must be sorted, since only the first and the last chosen are checked.
    #[inline(always)]
    pub(super) unsafe fn add(&mut self, start: usize, lengths: &[u64], mut chosen: u64) {
        let Some(last) = chosen.checked_ilog2() else { return };
        assert!(lengths[last as usize] <= start as u64, "a run starts before the entries");
        self.largest = self.largest.max(start - lengths[chosen.trailing_zeros() as usize] as usize);
        if let (u64::MAX, Some(all)) = (chosen, lengths.first_chunk::<64>()) {
            self.offsets[self.len..][..64].copy_from_slice(&all.map(|length| start - length as usize));
            self.len += 64;
            return;
        }
        let count = chosen.count_ones() as usize;
        for slots in self.offsets[self.len..][..count.next_multiple_of(UNROLLED)].as_chunks_mut::<UNROLLED>().0 {
            for slot in slots {
                // SAFETY: the index is at most `last`, which was checked above.
                *slot =
                    start - unsafe { *lengths.get_unchecked((chosen | 1 << last).trailing_zeros() as usize) } as usize;
                chosen &= chosen.wrapping_sub(1);
            }
        }
        self.len += count;
    }

    /// Returns the added runs, if any, as offsets into `entries`, and empties the list.
    #[inline(always)]
    pub(super) fn take<'a, T>(&'a mut self, entries: &'a [T]) -> Option<Runs<'a, T>> {
        let (len, largest) = (std::mem::take(&mut self.len), std::mem::take(&mut self.largest));
        let last = self.offsets[len.checked_sub(1)?];
        assert!(largest + BLOCK <= entries.len(), "a run ends past the entries");
        let offsets = &mut self.offsets[..len + REPEATS];
        offsets[len..].fill(last);
        Some(Runs { entries, offsets })
    }
}

/// A non-empty list of runs. It is padded with copies of the last, so that kernels can read whole groups.
/// The copies are harmless, since marking a run twice changes nothing.
#[derive(Clone, Copy)]
pub(super) struct Runs<'a, T = u16> {
    entries: &'a [T],
    /// Invariant: `offset + BLOCK <= entries.len()` for every offset.
    offsets: &'a [usize],
}

impl<'a, T> Runs<'a, T> {
    /// Their number, without the repeats.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.offsets.len() - REPEATS
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> &'a Run<T> {
        self.group::<1>(index).get(0)
    }

    /// The runs to prefetch: those from number `first` on, or the repeats if the list ends before it.
    #[inline(always)]
    pub(super) fn later<const N: usize>(&self, first: usize) -> RunGroup<'a, N, T> {
        self.group(first.min(self.len()))
    }

    /// The `N` runs from number `first` on.
    #[inline(always)]
    pub(super) fn group<const N: usize>(&self, first: usize) -> RunGroup<'a, N, T> {
        RunGroup {
            entries: self.entries,
            offsets: self.offsets[first..].first_chunk().expect("the last run is repeated"),
        }
    }
}

/// Consecutive runs of a list, which can be read with no bounds check.
#[derive(Clone, Copy)]
pub(super) struct RunGroup<'a, const N: usize, T = u16> {
    entries: &'a [T],
    offsets: &'a [usize; N],
}

impl<'a, const N: usize, T> RunGroup<'a, N, T> {
    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> &'a Run<T> {
        // SAFETY: the offsets are those of a `Runs`, which has a whole run at each.
        unsafe { &*self.entries.as_ptr().add(self.offsets[index]).cast() }
    }
}
