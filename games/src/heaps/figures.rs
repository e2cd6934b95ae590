//! Summary statistics of a heap game, each computed in one pass over its table.

use serde::{Deserialize, Serialize};

use super::fit::MOST_POINTS;
pub use super::fit::PowerLaw;
use super::periods::of_outcomes;
pub use crate::catalog::{Distribution, ScanFigures, Splitting};
use crate::table::snapshot::Snapshot;
use crate::{Error, Game, MoveSet, Period, Table, TableKind, TableSpec, catalog, sample};

/// How many of a table's first entries are shown.
const FIRST_ENTRIES: usize = 24;
const MODULI: [usize; 3] = [5, 7, 13];
/// Residues are tallied once, by the product of the moduli.
const PERIOD: usize = MODULI[0] * MODULI[1] * MODULI[2];

/// A report that release 0.1.1 or earlier stored has only the label of its moves.
fn game_of_older_report(label: &str) -> Game {
    let other = if label == MoveSet::SQUARES.label() { Game::StoneGameIv } else { Game::Subtraction };
    MoveSet::from_code(label).map_or(other, |moves| moves.game())
}

/// Who wins the heaps `0..=max_heap`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stones {
    /// The largest heap.
    pub max_heap: u64,
    /// The [`MoveSet::label`](crate::MoveSet::label) of the moves.
    pub take_set: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    game: Option<Game>,
    /// Whether the first player wins the largest heap.
    pub first_player_wins: bool,
    /// The fewest stones that a winning move takes from it, if that is among its first 2^20 moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub winning_take: Option<u64>,
    /// How many heaps the player to move loses, 0 included.
    pub cold_count: u64,
    /// How many heaps the player to move wins.
    pub hot_count: u64,
    /// The largest cold heap.
    pub last_cold: u64,
    /// Whether the first player wins, from heap 0 on.
    pub first_outcomes: Vec<bool>,
    /// A winning move from each of those heaps that is won. Release 0.1.2 stored none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub first_moves: Vec<Option<WinningMove>>,
    /// The smallest cold heaps.
    pub first_cold: Vec<u64>,
    /// Samples of (n, the number of cold heaps below n), where each n is a perfect cube.
    pub growth: Vec<(u64, u64)>,
    /// A power law fitted to `growth`, if one comes within a tenth of `cold_count` at the largest heap.
    pub fit: Option<PowerLaw>,
    /// The cold heaps by their residues, for a few moduli.
    pub residues: Vec<Residues>,
    /// The period of the outcomes, if these heaps prove one.
    #[serde(flatten)]
    pub period: Option<Period>,
}

/// A move that leaves the opponent a lost position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WinningMove {
    /// How many stones it takes: 0 if it only splits the heap.
    pub take: u64,
    /// The heaps that it leaves: none, one or two.
    pub leave: Vec<u64>,
}

/// How many cold heaps leave each remainder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Residues {
    /// The divisor.
    pub modulus: usize,
    /// A count for each remainder.
    pub counts: Vec<u64>,
}

impl Stones {
    /// Drops the law unless it holds at the largest heap. The cold heaps cannot outgrow all heaps, either.
    pub fn drop_unfit_law(&mut self) {
        self.fit = self.fit.filter(|law| law.exponent <= 1.0 && law.holds_at(self.max_heap, self.cold_count));
    }

    /// The game that the moves make.
    pub fn game(&self) -> Game {
        self.game.unwrap_or_else(|| game_of_older_report(&self.take_set))
    }

    /// The figures of a table of cold heaps, as far as it goes up to `max_heap`. For a code it is the table of
    /// nim-values.
    pub fn new(table: &Table, max_heap: u64) -> Result<Stones, Error> {
        table.spec().require_kind(&[TableSpec::serving(TableKind::Cold, &table.spec().moves).kind])?;
        let table = table.snapshot().before(max_heap.saturating_add(1));
        let max_heap = table.len().saturating_sub(1);
        let heaps = 0..max_heap + 1;
        let zeros = || heaps.clone().zip(table.values()).filter(|&(_, &value)| value == 0).map(|(heap, _)| heap);
        let cold_heaps = || table.cold_heaps(heaps.clone()).chain(zeros());
        let is_hot = |heap: u64| table.entry(heap) != Some(0);
        let as_outcomes =
            |found| if table.spec().kind.holds_values() { of_outcomes(table.values(), found) } else { found };
        let mut growth: Vec<(u64, u64)> = cubes(max_heap).map(|cube| (cube, 0)).collect();
        let mut cold_count = 0;
        let mut last_cold = 0;
        let mut passed = 0;
        let mut tally = [0; PERIOD];
        cold_heaps().for_each(|heap| {
            while let Some(sample) = growth.get_mut(passed).filter(|sample| sample.0 <= heap) {
                sample.1 = cold_count;
                passed += 1;
            }
            tally[(heap % PERIOD as u64) as usize] += 1;
            cold_count += 1;
            last_cold = heap;
        });
        for sample in growth[passed..].iter_mut() {
            sample.1 = cold_count;
        }
        let residues = MODULI.map(|modulus| Residues {
            modulus,
            counts: (0..modulus).map(|residue| tally[residue..].iter().step_by(modulus).sum()).collect(),
        });
        let mut figures = Stones {
            max_heap,
            take_set: table.spec().moves.label(),
            game: Some(table.spec().moves.game()),
            first_player_wins: is_hot(max_heap),
            winning_take: winning_move(table, max_heap).map(|found| found.take),
            cold_count,
            hot_count: heaps.end - cold_count,
            last_cold,
            first_outcomes: heaps.clone().take(FIRST_ENTRIES).map(is_hot).collect(),
            first_moves: heaps.clone().take(FIRST_ENTRIES).map(|heap| winning_move(table, heap)).collect(),
            first_cold: cold_heaps().take(FIRST_ENTRIES).collect(),
            fit: PowerLaw::fit(&growth),
            growth,
            residues: residues.into(),
            period: catalog::heap_game(&table.spec().moves).period_in(table).map(as_outcomes),
        };
        figures.drop_unfit_law();
        Ok(figures)
    }
}

/// The winning move that takes the fewest stones, if a heap has one among its first 2^20 moves.
fn winning_move(table: Snapshot, heap: u64) -> Option<WinningMove> {
    if table.entry(heap)? == 0 {
        return None;
    }
    let moves = &table.spec().moves;
    let value = |heap| table.entry(heap).map(u64::from).ok_or(());
    moves.takes(heap).take(1 << 20).find_map(|take| {
        let small = moves.small_parts(None, value, (heap, take), 0, 1).ok()?.pop()?;
        let leave = [small, heap - take - small].into_iter().filter(|&part| part > 0).collect();
        Some(WinningMove { take, leave })
    })
}

/// The positive cubes up to `limit`, thinned to at most [`MOST_POINTS`].
fn cubes(limit: u64) -> impl Iterator<Item = u64> {
    let all = (1u64..).map(|root| root.pow(3)).take_while(move |&cube| cube <= limit);
    let stride = all.clone().count().div_ceil(MOST_POINTS).max(1);
    all.step_by(stride)
}

/// The nim-values of the heaps `0..=max_heap`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NimValues {
    /// The largest heap.
    pub max_heap: u64,
    /// The [`MoveSet::label`](crate::MoveSet::label) of the moves.
    pub take_set: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    game: Option<Game>,
    /// The largest value.
    pub largest: u16,
    /// The first heap that has it.
    pub largest_first_at: u64,
    /// The value of the largest heap.
    pub last_value: u16,
    /// The values from heap 0 on.
    pub first_values: Vec<u16>,
    /// The first heap with the value 0, 1, 2 and so on. A game that splits heaps can skip a value, where this ends.
    pub first_occurrences: Vec<u64>,
    /// A power law fitted to [`NimValues::records`], if one comes within a tenth of `largest` at the largest heap.
    pub fit: Option<PowerLaw>,
    /// The period of the values, if these heaps prove one.
    #[serde(flatten)]
    pub period: Option<Period>,
    /// At most 2000 heaps, spread over the table, with their values. A code has them in `splitting`, and release 0.1.2
    /// stored none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sample: Vec<(u64, u16)>,
    /// More figures, if the game is given by a code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub splitting: Option<Splitting>,
}

/// For each value up to the largest, the first heap that has it.
pub(crate) fn first_heaps(values: &[u16]) -> Vec<Option<u64>> {
    const BLOCK: usize = 1024;
    let mut firsts = Vec::new();
    let mut least_missing = 0;
    for (start, block) in (0u64..).step_by(BLOCK).zip(values.chunks(BLOCK)) {
        // In a subtraction game most blocks hold no new value, which their maximum shows. Vector instructions find it.
        let largest = usize::from(block.iter().fold(0, |largest, &value| value.max(largest)));
        if largest >= least_missing {
            firsts.resize(firsts.len().max(largest + 1), None);
            for (heap, &value) in (start..).zip(block) {
                firsts[usize::from(value)].get_or_insert(heap);
            }
            least_missing += firsts[least_missing..].iter().take_while(|first| first.is_some()).count();
        }
    }
    firsts
}

impl NimValues {
    /// Drops the law unless it holds at the largest heap.
    pub fn drop_unfit_law(&mut self) {
        self.fit = self.fit.filter(|law| law.holds_at(self.max_heap, self.largest.into()));
    }

    /// The game that the moves make.
    pub fn game(&self) -> Game {
        self.game.unwrap_or_else(|| game_of_older_report(&self.take_set))
    }

    /// The figures of a table of nim-values, as far as it goes up to `max_heap`.
    pub fn new(table: &Table, max_heap: u64) -> Result<NimValues, Error> {
        table.spec().require_kind(&[TableKind::Nim])?;
        let table = table.snapshot().before(max_heap.saturating_add(1));
        let max_heap = table.len().saturating_sub(1);
        let values = table.values();
        let firsts = first_heaps(values);
        let mut figures = NimValues {
            max_heap,
            take_set: table.spec().moves.label(),
            game: Some(table.spec().moves.game()),
            largest: firsts.len().saturating_sub(1) as u16,
            largest_first_at: firsts.last().copied().flatten().unwrap_or(0),
            last_value: values.last().copied().unwrap_or(0),
            first_values: values.iter().copied().take(FIRST_ENTRIES).collect(),
            first_occurrences: firsts.iter().map_while(|&first| first).collect(),
            sample: if table.spec().moves.is_code() { Vec::new() } else { sample::of_values(values) },
            splitting: catalog::splitting_figures(&table.spec().moves, values),
            fit: None,
            period: catalog::heap_game(&table.spec().moves).period_in(table),
        };
        figures.fit = PowerLaw::fit(&figures.records());
        figures.drop_unfit_law();
        Ok(figures)
    }

    /// The heaps at which the largest value grows, each with that value, thinned to at most 1024.
    pub fn records(&self) -> Vec<(u64, u64)> {
        if let Some(Splitting { records, .. }) = &self.splitting {
            let stride = records.len().div_ceil(MOST_POINTS).max(1);
            return records.iter().skip(1).step_by(stride).map(|&(heap, value)| (heap, value.into())).collect();
        }
        let stride = usize::from(self.largest).div_ceil(MOST_POINTS).max(1);
        self.first_occurrences.iter().copied().zip(0..).skip(1).step_by(stride).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Kernel, MoveSet, reference, solve_table};

    fn solve(kind: TableKind, moves: &MoveSet, len: u64) -> Table {
        solve_table(Kernel::best(), TableSpec { kind, moves: moves.clone() }, len).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn figures_match_their_definitions(moves in prop::collection::vec(1..1500u64, 0..40), max_heap in 0..4000u64) {
            let moves = MoveSet::from_moves(moves).unwrap();
            let cold = reference::cold_heaps(&moves, max_heap + 1);
            let stones = Stones::new(&solve(TableKind::Cold, &moves, max_heap + 9), max_heap).unwrap();
            let count = |test: &dyn Fn(u64) -> bool| cold.iter().filter(|&&heap| test(heap)).count() as u64;
            prop_assert_eq!((stones.cold_count, Some(&stones.last_cold)), (cold.len() as u64, cold.last()));
            prop_assert_eq!(stones.winning_take, moves.up_to(max_heap).find(|take| cold.contains(&(max_heap - take))));
            for (heap, found) in (0..).zip(&stones.first_moves) {
                let take = moves.up_to(heap).find(|take| cold.contains(&(heap - take)));
                prop_assert_eq!(found.as_ref().map(|found| found.take), take);
            }
            for &(cube, below) in &stones.growth {
                prop_assert_eq!(below, count(&|heap| heap < cube));
            }
            for Residues { modulus, counts } in stones.residues {
                let expected: Vec<u64> = (0..modulus as u64).map(|r| count(&|heap| heap % modulus as u64 == r)).collect();
                prop_assert_eq!(counts, expected);
            }

            let values = reference::values(TableKind::Nim, &moves, max_heap + 1);
            let firsts: Vec<u64> = (0..).map_while(|v| values.iter().position(|&x| x == v)).map(|at| at as u64).collect();
            let nim = NimValues::new(&solve(TableKind::Nim, &moves, max_heap + 9), max_heap).unwrap();
            prop_assert!(!nim.sample.is_empty() && nim.sample.iter().all(|&(heap, value)| values[heap as usize] == value));
            prop_assert_eq!((nim.first_occurrences, Some(&nim.largest)), (firsts, values.iter().max()));
        }
    }

    #[test]
    fn all_cubes_are_sampled_up_to_the_size_of_the_published_fit() {
        assert_eq!(cubes(1 << 30).count(), 1024);
        assert!(cubes(crate::MAX_HEAP).count() <= MOST_POINTS);
        assert_eq!(cubes(0).count(), 0);
    }
}
