//! Small jobs, with their answers from the reference code.

use mexwave_coordinator::{Archive, Outcome};
use mexwave_games::{Board, Family, Heaps, Job, MoveSet, Slice, Table, TableKind, reference};

pub struct Case {
    pub job: Job,
    tables: Vec<Slice>,
    winning_moves: Option<u128>,
}

pub fn all() -> Vec<Case> {
    let heaps = |max_heap, take| Some(Heaps { max_heap, take });
    let primes = MoveSet::from(Family::Primes);
    let few = MoveSet::from_moves([2, 5, 70]).unwrap();
    let code = |text| MoveSet::from_code(text).unwrap();
    let jobs = [
        Job { board: Some(Board::new(5000, 9000)), ..Job::default() },
        Job { board: Some(Board::square(7000)), ..Job::default() },
        Job { board: Some(Board::square(100)), stones: heaps(20_000, MoveSet::SQUARES), nim_values: None },
        Job { board: Some(Board { widths: primes.clone(), ..Board::new(7001, 30) }), ..Job::default() },
        Job { board: Some(Board { heights: MoveSet::SQUARES, ..Board::new(6000, 5003) }), ..Job::default() },
        Job { board: None, stones: heaps(9000, primes.clone()), nim_values: heaps(6000, primes) },
        Job { board: Some(Board::square(2)), stones: heaps(9000, few.clone()), nim_values: heaps(5000, few) },
        // Values that need an outline, and a set with no end.
        Job { board: Some(Board { widths: Family::All.into(), ..Board::new(4200, 3) }), ..Job::default() },
        Job { nim_values: heaps(9000, MoveSet::from_runs([1..=1, 4..=u64::MAX]).unwrap()), ..Job::default() },
        // A sparse game with rare heaps all along, one that has none after its start, and a dense one.
        Job { nim_values: heaps(7000, code(".127")), ..Job::default() },
        Job { board: None, stones: heaps(9000, code(".167")), nim_values: heaps(50, code(".167")) },
        Job { nim_values: heaps(5000, code(".06")), ..Job::default() },
    ];
    jobs.into_iter().map(Case::solve).collect()
}

impl Case {
    fn solve(job: Job) -> Case {
        let tables = job.tables().into_iter().map(|(spec, len)| match spec.kind {
            TableKind::Cold => Slice::of_cold(0..len, reference::cold_heaps(&spec.moves, len)),
            kind => Slice::of_values(0, reference::values(kind, &spec.moves, len)),
        });
        let winning_moves = job.board.as_ref().map(|board| reference::winning_move_count(board).unwrap());
        Case { tables: tables.collect(), winning_moves, job }
    }

    pub fn is_right(&self, table: usize, slice: &Slice) -> bool {
        self.tables[table].part(slice.range()) == *slice
    }

    /// Whatever a reader would be served now must be the reference's. It may be refused as damaged.
    pub fn check_served(&self, archive: &Archive) {
        for (index, (spec, _)) in self.job.tables().iter().enumerate() {
            let Ok((Some(table), len)) = archive.sound_prefix(spec, 0) else { continue };
            for slice in table.slices(0..len).map_while(Result::ok) {
                assert!(self.is_right(index, &slice), "wrong {spec} are served in {:?}", slice.range());
            }
        }
    }

    /// The answer, the tables in memory and those on disk must all be the reference's.
    pub fn check(&self, outcome: &Outcome, tables: &[Table], archive: &Archive) {
        assert_eq!(outcome.flip.as_ref().map(|flip| flip.winning_move_count), self.winning_moves);
        for ((table, expected), digest) in tables.iter().zip(&self.tables).zip(&outcome.digests) {
            let stored = archive.table(table.spec()).unwrap().unwrap().load(table.len()).unwrap();
            assert_eq!(archive.sound_prefix(table.spec(), 0).unwrap().1, table.len(), "some entries are in doubt");
            assert!(table.slice(0..u64::MAX) == *expected, "the {} are wrong", table.spec());
            assert_eq!(stored.digest(table.len()), Some(*digest), "the stored {} are wrong", table.spec());
        }
        assert_eq!(archive.outcome(&self.job).unwrap().map(|stored| stored.flip), Some(outcome.flip.clone()));
    }
}
