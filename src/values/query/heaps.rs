//! Queries about a heap game: who wins one heap or a sum of heaps, and how many positions are lost.

use std::ops::RangeInclusive;

use mexwave_games::{
    Heaps, Inspection, MAX_COUNTED_HEAPS, MoveSet, Play, PositionCounts, Solution, TableKind, count_positions,
};

use crate::remedy::{Argument, reason};
use crate::run::job_up_to;
use crate::values::known::Values;
use crate::values::provider::Provider;
use crate::values::request::{Need, Request};
use crate::{Error, Result, RunDirectory};

/// Solves positions of one heap game, and reuses its tables between queries.
pub struct HeapSolver {
    provider: Provider,
    take: MoveSet,
    /// What earlier queries were given: at most one set of nim-values, and one of outcomes.
    known: Vec<Values>,
    /// How many heaps have nim-values that are stored or cheap, once that has been looked up.
    nim_values_at_hand: Option<u64>,
}

impl RunDirectory {
    /// A solver for the game with these moves. It reads the stored tables, and computes what takes only seconds: a
    /// table, or a period.
    pub fn heap_solver(&self, take: MoveSet) -> HeapSolver {
        self.provider().heap_solver(take)
    }
}

impl Provider {
    /// See [`RunDirectory::heap_solver`].
    pub fn heap_solver(&self, take: MoveSet) -> HeapSolver {
        HeapSolver { provider: self.clone(), take, known: Vec::new(), nim_values_at_hand: None }
    }
}

impl HeapSolver {
    /// Solves a position in which a move takes from any one heap, and lists its first `most` winning moves.
    ///
    /// It then inspects the memory that the answer came from, which means reading the tables that it holds. A long
    /// series is faster with [`HeapSolver::solve_in_doubt`].
    pub fn solve(&mut self, heaps: &[u64], play: Play, most: usize) -> Result<Solution> {
        let solution = self.solve_in_doubt(heaps, play, most);
        self.inspect()?;
        solution
    }

    /// The same without the inspection. Trust the answer only once a later [`HeapSolver::inspect`] has passed.
    pub fn solve_in_doubt(&mut self, heaps: &[u64], play: Play, most: usize) -> Result<Solution> {
        play.moves_for(&self.take).map_err(Error::invalid)?;
        let is_sum = heaps.iter().filter(|&&heap| heap > 0).count() > 1;
        let index = self.prepare(heaps.iter().copied().max().unwrap_or(0), is_sum)?;
        let values = &mut self.known[index];
        let are_nim_values = values.are_nim_values();
        play.solve((values, are_nim_values), &self.take, heaps, most).map_err(with_advice)
    }

    /// The nim-values of the heaps up to `heap`, at least.
    pub(super) fn into_nim_values(mut self, heap: u64) -> Result<Values> {
        let index = self.prepare(heap, true)?;
        Ok(self.known.swap_remove(index))
    }

    /// Fails if a bit has flipped in the memory that the answers so far have come from.
    pub fn inspect(&self) -> Result<()> {
        self.known.iter().try_for_each(|values| values.inspect(&mut Inspection::default()))
    }

    /// How many positions of `heaps` heaps of `0..=last_heap` stones are lost, order ignored, in decimal.
    pub fn count_lost(&mut self, heaps: u64, last_heap: u64, play: Play) -> Result<String> {
        self.count_positions(heaps, 0..=last_heap, play, false).map(|counts| counts.lost.to_string())
    }

    /// How many positions of `heaps` heaps of these sizes there are, and how many are lost. If `is_ordered`, the heaps
    /// are told apart.
    #[doc(hidden)]
    pub fn count_positions(
        &mut self,
        heaps: u64,
        sizes: RangeInclusive<u64>,
        play: Play,
        is_ordered: bool,
    ) -> Result<PositionCounts> {
        let (first_heap, last_heap) = sizes.into_inner();
        if first_heap > last_heap {
            return Err(Error::invalid(format!("no heap has from {first_heap} to {last_heap} stones")));
        }
        if heaps > MAX_COUNTED_HEAPS {
            return Err(Error::invalid(format!("a counted position can have at most {MAX_COUNTED_HEAPS} heaps")));
        }
        play.moves_for(&self.take).map_err(Error::invalid)?;
        let index = self.prepare(last_heap, true)?;
        let mut histogram = self.known[index].histogram(last_heap)?;
        if let Some(before) = first_heap.checked_sub(1) {
            for (count, smaller) in histogram.iter_mut().zip(self.known[index].histogram(before)?) {
                *count -= smaller;
            }
        }
        self.inspect()?;
        Ok(count_positions(&histogram, heaps, play, is_ordered)?)
    }

    /// Finds entries that reach `heap`, and returns their place in `known`. A lone heap needs only the outcomes, but
    /// its answer says more with nim-values, so it gets those if they are at hand.
    fn prepare(&mut self, heap: u64, is_sum: bool) -> Result<usize> {
        let find = |known: &[Values], are_nim_values: bool| {
            known.iter().position(|values| values.are_nim_values() == are_nim_values && values.covers(heap))
        };
        if let Some(index) = find(&self.known, true) {
            return Ok(index);
        }
        let kind = if is_sum || heap < self.nim_values_at_hand()? { TableKind::Nim } else { TableKind::Cold };
        if kind == TableKind::Cold
            && let Some(index) = find(&self.known, false)
        {
            return Ok(index);
        }
        let spec = Heaps { max_heap: heap, take: self.take.clone() }.table(kind);
        let job = job_up_to(&spec, heap);
        let earlier = self.known.len();
        // Some of these entries are about to be dropped, and answers in doubt may have come from them.
        self.inspect()?;
        self.known.retain(|values| values.are_nim_values() != spec.kind.holds_values());
        let request = Request {
            tables: vec![(spec, heap.saturating_add(1))],
            need: if self.known.len() < earlier { Need::Growing } else { Need::Exact },
            prefers_nim_values: true,
            job: &job,
            refusal: &|_| format!("no stored run reaches heap {heap}, and computing it takes more than a few seconds"),
        };
        self.known.extend(self.provider.values(&request).map_err(|error| match error {
            Error::Invalid(limit) if is_sum && job.validate().is_err() => {
                Error::Invalid(reason!["a sum of heaps needs nim-values, and ", limit])
            }
            error => error,
        })?);
        Ok(self.known.len() - 1)
    }

    fn nim_values_at_hand(&mut self) -> Result<u64> {
        let spec = Heaps { max_heap: 0, take: self.take.clone() }.table(TableKind::Nim);
        let at_hand = match self.nim_values_at_hand.map_or_else(|| self.provider.entries_at_hand(&spec), Ok) {
            // A lone heap can do without nim-values. If it needs that table after all, the damage is reported then.
            Err(Error::Damaged { .. }) => 0,
            at_hand => at_hand?,
        };
        Ok(*self.nim_values_at_hand.insert(at_hand))
    }
}

/// Adds to the error for too many winning moves what to do about it.
pub(super) fn with_advice(error: Error) -> Error {
    match error {
        Error::Games(too_many @ mexwave_games::Error::TooManyMoves) => {
            Error::Invalid(reason![format!("{too_many}, so ask for fewer with "), Argument::MaxMoves])
        }
        error => error,
    }
}
