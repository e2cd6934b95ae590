//! Computing one range of a game that splits heaps.
//!
//! While the range waits for the table, a dense game searches the splits whose parts are both known. A sparse game
//! guesses its way up to the range and through it, and proves the range's guesses. That proof counts only if the table,
//! once it arrives, equals the guesses before the range. So no guess ever leaves the solver.

use std::ops::Range;
use std::sync::PoisonError;

use super::guesses::{Guesses, SharedGuesses};
use super::history::History;
use super::reference;
use super::vector::{Absorbed, FIRST_HEAP, Step, Sweep};
use crate::moves::Code;
use crate::recurrence::{Purpose, Solver};
use crate::table::snapshot::Snapshot;
use crate::{Kernel, Slice};

pub(super) struct SplitSolver {
    kernel: Kernel,
    code: Code,
    range: Range<usize>,
    purpose: Purpose,
    /// The first heaps of the range, if the game is dense.
    absorbed: Vec<Absorbed>,
    /// If the game is sparse, the guesses up to the end of the range, or to the first that was disproved.
    guesses: Option<Guesses>,
    /// The guesses of the range are proved up to this heap.
    proved: usize,
}

impl SplitSolver {
    pub fn new(kernel: Kernel, code: Code, range: Range<u64>, purpose: Purpose) -> SplitSolver {
        let range = range.start as usize..range.end as usize;
        SplitSolver { kernel, code, proved: range.start, range, purpose, absorbed: Vec::new(), guesses: None }
    }

    fn period_after(&self, table: Snapshot, known: &[u16]) -> Option<usize> {
        let solve = |heaps: Range<usize>| {
            SplitSolver::new(self.kernel, self.code, heaps.start as u64..heaps.end as u64, Purpose::Verify).solve(table)
        };
        let mut repeat = table.solver_cache::<SharedGuesses>().repeat.lock().unwrap_or_else(PoisonError::into_inner);
        repeat.change(|repeat| repeat.period_after(self.code, known, solve))
    }

    /// Computes the range's values without using a period. The table must have reached the start of the range.
    fn solve(&mut self, table: Snapshot) -> Vec<u16> {
        let (code, Range { start, end }) = (self.code, self.range.clone());
        // Verifying makes no guesses, but any that absorbing made must be compared with the table.
        if matches!(self.purpose, Purpose::Compute) || self.guesses.is_some() {
            self.guess_and_prove(table, &|| false);
        }
        let proved =
            self.guesses.as_ref().map(|guesses| &guesses.values[start - guesses.start..self.proved - guesses.start]);
        let (known, mut later) = (&table.values()[..start], proved.unwrap_or_default().to_vec());
        if start < FIRST_HEAP {
            let mut all = known.to_vec();
            while all.len() < end.min(FIRST_HEAP)
                && let Some(value) = reference::next_value(code, &all)
            {
                all.push(value);
            }
            later = all.split_off(start);
        }
        let mut census = SharedGuesses::census(code, table, start);
        while (FIRST_HEAP..end).contains(&(start + later.len())) {
            let (step, history) = (
                Step::Solve(self.absorbed.get(later.len()..).unwrap_or_default()),
                History { known, later: &mut later },
            );
            census.extend(code, &history);
            let heaps = history.len()..end.min(census.next_review).min(2 * history.len());
            let sweep = Sweep { code, census: &census, history, heaps: heaps.clone(), step };
            if sweep.run_with(self.kernel, self.purpose) < heaps.end {
                break;
            }
        }
        later
    }

    fn guess_and_prove(&mut self, table: Snapshot, interrupted: &dyn Fn() -> bool) {
        let (kernel, code, start) = (self.kernel, self.code, self.range.start);
        let before_range = table.before(start as u64).values();
        if self.guesses.as_ref().is_none_or(|guesses| !guesses.agree_with(before_range)) {
            let guesses = SharedGuesses::guess(kernel, code, table, self.range.end, interrupted);
            (self.guesses, self.proved) = (guesses.filter(|guesses| guesses.start <= start), start);
        }
        let Some(Guesses { census, start: first_guess, values }) = &mut self.guesses else { return };
        while self.proved < *first_guess + values.len() && !interrupted() {
            let heaps = self.proved..(*first_guess + values.len()).min(self.proved + census.sweep_len(code));
            // The guesses may rest on entries that have arrived since the snapshot.
            let history = History { known: &table.latest().values()[..*first_guess], later: values };
            let step = Step::Prove { deepest: usize::MAX };
            self.proved = Sweep { code, census, history, heaps: heaps.clone(), step }.run_with(kernel, self.purpose);
            if self.proved < heaps.end {
                values.truncate(self.proved - *first_guess);
            }
        }
    }
}

impl Solver for SplitSolver {
    fn absorb(&mut self, table: Snapshot, interrupted: &dyn Fn() -> bool) {
        let known = table.before(self.range.start as u64).values();
        if self.period_after(table, known).is_some() {
            return;
        }
        let (code, census) = (self.code, &SharedGuesses::census(self.code, table, known.len()));
        // Further ahead, too few of a heap's splits are known to be of use.
        let heaps = self.range.start + self.absorbed.len()..self.range.end.min(known.len() + known.len() / 4);
        if census.mask.is_some() {
            self.guess_and_prove(table, interrupted);
        } else if known.len() >= FIRST_HEAP {
            let (history, step) =
                (History { known, later: &mut Vec::new() }, Step::Absorb(&mut self.absorbed, interrupted));
            Sweep { code, census, history, heaps, step }.run_with(self.kernel, self.purpose);
        }
    }

    fn resolve(mut self: Box<Self>, table: Snapshot) -> Slice {
        let (known, len) = (&table.values()[..self.range.start], self.range.len());
        let values = match self.period_after(table, known) {
            Some(period) => known[known.len() - period..].iter().copied().cycle().take(len).collect(),
            None => self.solve(table),
        };
        Slice::of_values(known.len() as u64, values)
    }
}
