//! Counting with any vector kernel, in one pass: each piece of a scan is counted as the plan for its window says.
//!
//! A piece whose window has no target is skipped. The `filter` can count any other. Two shortcuts are faster at the
//! extremes: to `compare` where the window has few targets, and a histogram of bytes where most of its changes are.

use std::cell::Cell;

use super::compare::{Batch, Matches, UNIT};
use super::filter::{Candidates, Filter, MOST_PAGES};
use super::planes::{self, Pairs, Planes, Scanner};
use super::scalar::Histogram;
use super::windows::{PIECE, Window, Windows};
use crate::kernel::simd::Simd;

/// The cost of [`Shortcut::Bytes`], as the vector instructions that take as long for each vector of 32 pairs.
const BYTES_COST: f32 = 70.0;

/// How the pieces with one window are counted.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    filter: Filter,
    /// It is faster than the filter, but takes only whole units.
    shortcut: Option<Shortcut>,
}

#[derive(Clone, Debug)]
enum Shortcut {
    Compare(Vec<Batch>),
    /// Count every change. This is for page 0 alone: the nimbers below 256 form a field, so if a board's value is one
    /// of them, all of 1 to 255 are targets.
    Bytes,
}

impl Plan {
    /// The fastest plan for each [`Window::index`], or `None` where the window has none of the ascending targets.
    pub fn for_each_window(targets: &[u16]) -> Vec<Option<Plan>> {
        let below = |page: usize| targets.partition_point(|&target| usize::from(target >> 8) < page);
        let plan = |index| {
            let pages = Window::pages_at(index);
            let places = Some(below(pages.start)..below(pages.end)).filter(|places| !places.is_empty())?;
            let filter = Filter::new(&targets[places.clone()], pages.len().min(MOST_PAGES));

            let batches = Batch::plan(targets, places, pages.len());
            let compare = (batches.iter().map(Batch::cost).sum::<f32>(), Shortcut::Compare(batches));
            let shortcuts = (pages == (0..1)).then_some((BYTES_COST, Shortcut::Bytes)).into_iter().chain([compare]);
            let shortcut = shortcuts.filter(|(cost, _)| *cost < filter.cost()).min_by(|a, b| a.0.total_cmp(&b.0));
            Some(Plan { filter, shortcut: shortcut.map(|(_, shortcut)| shortcut) })
        };
        (0..Window::COUNT).map(plan).collect()
    }
}

/// The count of each of the ascending `targets`, and the number of pairs visited.
#[inline(always)]
pub(super) fn count<S: Simd>(simd: S, pairs: Pairs, targets: &[u16], plans: &[Option<Plan>]) -> (Vec<u64>, u64) {
    thread_local! {
        /// Reused between calls. A count is made of many short calls, and each would otherwise map and zero new memory.
        static MEMORY: Cell<Option<Box<(Candidates, Histogram)>>> = const { Cell::new(None) };
    }
    let mut memory = MEMORY.take().unwrap_or_default();
    let (candidates, histogram) = &mut *memory;
    histogram.clear(targets);
    let matches = Matches::new(simd, targets.len());
    let mut counter = Counter { simd, plans, matches, candidates, histogram, visited: 0 };
    planes::sweep(&mut counter, pairs);
    let (mut counts, visited) = (counter.histogram.take(targets), counter.visited);
    for (place, count) in counts.iter_mut().enumerate() {
        *count += counter.matches.count(place);
    }
    MEMORY.set(Some(memory));
    (counts, visited)
}

struct Counter<'a, S: Simd> {
    simd: S,
    plans: &'a [Option<Plan>],
    matches: Matches<S>,
    candidates: &'a mut Candidates,
    histogram: &'a mut Histogram,
    visited: u64,
}

impl<S: Simd> Scanner for Counter<'_, S> {
    /// The planes are the low bytes and the high bytes.
    #[inline(always)]
    fn split(&self, values: &[u16], [low, high]: [&mut [u8]; 2], windows: &mut Windows) -> bool {
        let simd = self.simd;
        let planes = low.chunks_exact_mut(S::BYTES).zip(high.chunks_exact_mut(S::BYTES));
        for (values, (low, high)) in values.chunks_exact(S::BYTES).zip(planes) {
            let bytes = simd.split(values);
            simd.store(bytes[0], low);
            simd.store(bytes[1], high);
        }
        for at in values.len() / S::BYTES * S::BYTES..values.len() {
            [low[at], high[at]] = values[at].to_le_bytes();
        }
        windows.find(simd, high);
        true
    }

    #[inline(always)]
    fn scan(&mut self, upper: Planes, lower: Planes) {
        let window_at = |at: usize| upper.window(at).xor(lower.window(at)).index();
        let (len, mut start) = (upper.len(), 0);
        while start < len {
            let (window, mut end) = (window_at(start), start + PIECE);
            while end < len && window_at(end) == window {
                end += PIECE;
            }
            let pieces = start..end.min(len);
            if let Some(plan) = &self.plans[window] {
                self.follow(plan, upper.part(pieces.clone()), lower.part(pieces.clone()));
            }
            self.visited += pieces.len() as u64;
            start = end;
        }
        self.candidates.count(self.simd, self.histogram);
    }
}

impl<S: Simd> Counter<'_, S> {
    /// Counts some pieces that have the same window.
    #[inline(always)]
    fn follow(&mut self, plan: &Plan, upper: Planes, lower: Planes) {
        let len = upper.len();
        let in_units = if plan.shortcut.is_some() { len - len % UNIT } else { 0 };
        match &plan.shortcut {
            Some(Shortcut::Compare(batches)) => {
                for batch in batches {
                    self.matches.add(batch, upper, lower);
                }
            }
            Some(Shortcut::Bytes) => {
                self.histogram.add_bytes(&upper.bytes()[0][..in_units], &lower.bytes()[0][..in_units])
            }
            None => {}
        }
        if in_units < len {
            self.candidates.find(self.simd, &plan.filter, upper.part(in_units..len), lower.part(in_units..len));
        }
    }
}
