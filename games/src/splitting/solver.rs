//! Computing one range of a game that splits heaps.
//!
//! While the range waits for the table, a dense game searches the splits whose parts are both known. A sparse game
//! guesses its way up to the range and through it, and proves the range's guesses. That proof counts only if the table,
//! once it arrives, equals the guesses before the range. So no guess ever leaves the solver.

use std::ops::Range;
use std::sync::PoisonError;

use super::guesses::{Guesses, SWEEP_LEN, Shared};
use super::history::History;
use super::vector::{Absorbed, FIRST_HEAP, Step, Sweep};
use super::{Code, reference};
use crate::kernel::simd::dispatch;
use crate::recurrence::{Purpose, Solver};
use crate::{Kernel, Slice, Table};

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

    fn period_after(&self, table: &Table, known: &[u16]) -> Option<usize> {
        let solve = |heaps: Range<usize>| {
            SplitSolver::new(self.kernel, self.code, heaps.start as u64..heaps.end as u64, Purpose::Verify).solve(table)
        };
        let mut repeat = table.solver_cache::<Shared>().repeat.lock().unwrap_or_else(PoisonError::into_inner);
        repeat.period_after(self.code, known, solve)
    }

    /// The values of the range, by the rules. The table must have reached it.
    fn solve(&mut self, table: &Table) -> Vec<u16> {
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
        let mut census = Shared::census(code, table, start);
        while (FIRST_HEAP..end).contains(&(start + later.len())) {
            let (step, history) = (
                Step::Solve(self.absorbed.get(later.len()..).unwrap_or_default()),
                History { known, later: &mut later },
            );
            census.extend(code, &history);
            let heaps = history.len()..end.min(census.next_review);
            if dispatch(self.kernel, Sweep { code, census: &census, history, heaps: heaps.clone(), step }) < heaps.end {
                break;
            }
        }
        later
    }

    fn guess_and_prove(&mut self, table: &Table, interrupted: &dyn Fn() -> bool) {
        let (kernel, code, start) = (self.kernel, self.code, self.range.start);
        let before_range = &table.values()[..start.min(table.len() as usize)];
        if self.guesses.as_ref().is_none_or(|guesses| !guesses.agree_with(before_range)) {
            let guesses = Shared::guess(kernel, code, table, self.range.end, interrupted);
            (self.guesses, self.proved) = (guesses.filter(|guesses| guesses.start <= start), start);
        }
        let Some(Guesses { census, start: first_guess, values }) = &mut self.guesses else { return };
        while self.proved < *first_guess + values.len() && !interrupted() {
            let heaps = self.proved..(*first_guess + values.len()).min(self.proved + SWEEP_LEN);
            let history = History { known: &table.values()[..*first_guess], later: values };
            self.proved = dispatch(kernel, Sweep { code, census, history, heaps: heaps.clone(), step: Step::Prove });
            if self.proved < heaps.end {
                values.truncate(self.proved - *first_guess);
            }
        }
    }
}

impl Solver for SplitSolver {
    fn absorb(&mut self, table: &Table, interrupted: &dyn Fn() -> bool) {
        let known = &table.values()[..self.range.start.min(table.len() as usize)];
        if self.period_after(table, known).is_some() {
            return;
        }
        let (code, census) = (self.code, &Shared::census(self.code, table, known.len()));
        let heaps = self.range.start + self.absorbed.len()..self.range.end;
        if census.mask.is_some() {
            self.guess_and_prove(table, interrupted);
        } else if known.len() >= FIRST_HEAP && heaps.start < known.len() + known.len() / 4 {
            let (history, step) =
                (History { known, later: &mut Vec::new() }, Step::Absorb(&mut self.absorbed, interrupted));
            dispatch(self.kernel, Sweep { code, census, history, heaps, step });
        }
    }

    fn resolve(mut self: Box<Self>, table: &Table) -> Slice {
        let (known, len) = (&table.values()[..self.range.start], self.range.len());
        let values = match self.period_after(table, known) {
            Some(period) => known[known.len() - period..].iter().copied().cycle().take(len).collect(),
            None => self.solve(table),
        };
        Slice::of_values(known.len() as u64, values)
    }
}
