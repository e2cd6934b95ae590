//! Guessing the values of a sparse game beyond the end of its table. All threads that work on the table share the
//! guesses, since guessing is serial and proving is not.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::census::Census;
use super::history::History;
use super::repeat::Repeat;
use super::vector::{FIRST_HEAP, Step, Sweep};
use crate::integrity::{Inspection, Sealed};
use crate::moves::Code;
use crate::recurrence::Purpose;
use crate::table::SolverCache;
use crate::table::snapshot::Snapshot;
use crate::{Error, Kernel};

/// Guesses of the heaps from `start` on. Each is the least common value that is no option, given the table's first
/// `start` values and the guesses before it.
#[derive(Clone, Debug, Default)]
pub(super) struct Guesses {
    /// The census of the table's first `start` values.
    pub census: Census,
    pub start: usize,
    pub values: Vec<u16>,
}

impl Guesses {
    /// Whether the table's values bear the guesses out, as far as both go.
    pub fn agree_with(&self, known: &[u16]) -> bool {
        known.iter().skip(self.start).zip(&self.values).all(|(known, guess)| known == guess)
    }

    /// Moves `start` up to the end of `known`, unless it is there already. Guesses that no longer hold are dropped.
    fn catch_up(&mut self, code: Code, known: &[u16]) {
        let (mask, hold) = (self.census.mask, self.agree_with(known));
        self.census.extend(code, &History { known, later: &mut Vec::new() });
        let passed = known.len().saturating_sub(self.start);
        self.values.drain(..if hold && mask == self.census.mask { passed } else { usize::MAX }.min(self.values.len()));
        self.start += passed;
    }
}

/// What the solvers of one table share.
#[derive(Debug, Default)]
pub(super) struct SharedGuesses {
    /// Held while waiting for `guesses`, so that a thread which guesses far ahead cannot keep the others out.
    turn: Mutex<()>,
    guesses: Mutex<Guesses>,
    pub repeat: Mutex<Sealed<Repeat>>,
}

/// The guesses are left out, since each lives only until its range is resolved.
impl SolverCache for SharedGuesses {
    fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.lock().census.inspect(inspection)?;
        self.repeat.lock().unwrap_or_else(PoisonError::into_inner).inspect("period of a table", inspection)
    }
}

impl SharedGuesses {
    fn lock(&self) -> MutexGuard<'_, Guesses> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        self.guesses.lock().unwrap_or_else(|poisoned| {
            // A sweep that panicked may have left any guesses. It only read the census, whose fault may be the cause.
            self.guesses.clear_poison();
            let mut guesses = poisoned.into_inner();
            guesses.values.clear();
            guesses
        })
    }

    /// A census of at least the table's first `len` values.
    pub fn census(code: Code, table: Snapshot, len: usize) -> Census {
        let mut guesses = table.solver_cache::<SharedGuesses>().lock();
        guesses.catch_up(code, &table.values()[..len]);
        guesses.census.clone()
    }

    /// Guesses of all the heaps from the end of the table to `end`, unless they are likely to fail or it is interrupted.
    pub fn guess(
        kernel: Kernel,
        code: Code,
        table: Snapshot,
        end: usize,
        interrupted: &dyn Fn() -> bool,
    ) -> Option<Guesses> {
        while !interrupted() {
            let mut guesses = table.solver_cache::<SharedGuesses>().lock();
            // Another thread may have moved the guesses on to entries that arrived after the snapshot.
            let known = table.latest().values();
            guesses.catch_up(code, known);
            let Guesses { census, start, values } = &mut *guesses;
            // Guess no further ahead than the last rare heap lies behind.
            let quiet_for = *start - census.rares.last().unwrap_or(&0);
            let wanted = end.checked_sub(*start).filter(|&wanted| wanted <= quiet_for && *start >= FIRST_HEAP)?;
            census.mask?;
            if let Some(values) = values.get(..wanted) {
                return Some(Guesses { census: census.clone(), start: *start, values: values.to_vec() });
            }
            let next = *start + values.len();
            let (history, heaps) = (History { known, later: values }, next..end.min(next + census.sweep_len(code)));
            if (Sweep { code, census, history, heaps, step: Step::Guess }).run_with(kernel, Purpose::Compute) == next {
                break;
            }
        }
        None
    }
}
