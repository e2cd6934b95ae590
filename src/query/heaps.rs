//! Queries about a subtraction game: who wins one heap, or a sum of heaps.

use mexwave_games::{Heaps, HeapsAnswer, Job, MoveSet, TableKind, TableSpec, solve_heaps};

use super::reader::{PATIENCE, Reader, Source};
use crate::{Error, Result, RunDirectory};

/// Solves positions of one subtraction game, and reuses its tables between queries.
pub struct HeapSolver {
    run: RunDirectory,
    take: MoveSet,
    cold: Option<Reader>,
    nim: Option<Reader>,
}

impl RunDirectory {
    /// A solver for the game with these moves. It reads the stored tables, and computes what takes only seconds.
    pub fn heap_solver(&self, take: MoveSet) -> HeapSolver {
        HeapSolver { run: self.clone(), take, cold: None, nim: None }
    }
}

impl HeapSolver {
    /// Solves a position in which a move takes from any one heap, and lists its first `most` winning moves.
    ///
    /// If only one heap has stones, the answer's value may be 1 in place of any nim-value above 0.
    pub fn solve(&mut self, heaps: &[u64], most: usize) -> Result<HeapsAnswer> {
        let is_sum = heaps.iter().filter(|&&heap| heap > 0).count() > 1;
        solve_heaps(self.table(heaps.iter().copied().max().unwrap_or(0), is_sum)?, heaps, most)
    }

    /// A table that reaches `heap`. A sum needs nim-values; for a single heap, a table of cold heaps also works.
    fn table(&mut self, heap: u64, is_sum: bool) -> Result<&mut Reader> {
        let covers = |slot: &Option<Reader>| slot.as_ref().is_some_and(|reader| reader.covers(heap));
        let kind = if !is_sum && covers(&self.cold) {
            TableKind::Cold
        } else if covers(&self.nim) {
            TableKind::Nim
        } else {
            self.open(heap, is_sum)?
        };
        Ok(self.slot(kind).as_mut().expect("the table was found or opened"))
    }

    fn slot(&mut self, kind: TableKind) -> &mut Option<Reader> {
        if kind.holds_values() { &mut self.nim } else { &mut self.cold }
    }

    fn open(&mut self, heap: u64, is_sum: bool) -> Result<TableKind> {
        let heaps = Some(Heaps { max_heap: heap, take: self.take.clone() });
        let job =
            if is_sum { Job { nim_values: heaps, ..Job::default() } } else { Job { stones: heaps, ..Job::default() } };
        let purpose = if is_sum { "a sum of heaps needs nim-values, and " } else { "" };
        job.validate().map_err(|error| Error::Invalid(format!("{purpose}{error}")))?;

        let len = heap + 1;
        let find = |kind| Source::find(&self.run, TableSpec { kind, moves: self.take.clone() });
        let mut kind = if is_sum { TableKind::Nim } else { TableKind::Cold };
        let mut source = find(kind)?;
        if !is_sum && source.len < len {
            let values = find(TableKind::Nim)?;
            if values.len >= len {
                (kind, source) = (TableKind::Nim, values);
            }
        }
        if source.seconds(len) > PATIENCE {
            let why = format!("no stored run reaches heap {heap}, and computing it takes more than a few seconds");
            return Err(self.run.needs_run(&why, &job));
        }
        // Ask for twice the length, so that a series of growing heaps does not recompute the table for each one.
        let wished = if self.slot(kind).take().is_some() { 2 * len } else { len };
        *self.slot(kind) = Some(source.reader(len, wished)?);
        Ok(kind)
    }
}
