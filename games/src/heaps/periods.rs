//! Proving the period of any heap game.

use super::play::Play;
use crate::period::{Measure, Period, Proof};
use crate::solve::extend_table_in_steps;
use crate::{Error, MAX_NIM_HEAP, MoveSet, Table, TableKind, TableSpec, catalog};

/// The entries that are tried first for a proof from a table. Each later try has half as many again.
const FIRST_LEN: u64 = 1 << 8;

impl Measure {
    /// The moves that this measure is found with, and how its period is proved.
    pub fn proof_for(self, moves: &MoveSet) -> Result<(MoveSet, Proof), Error> {
        let moves = if self == Measure::MisereOutcomes { Play::Misere } else { Play::Normal }.moves_for(moves)?;
        let proof = catalog::heap_game(&moves).proof()?;
        Ok((moves, proof))
    }
}

impl Period {
    /// The period of a finite set, an all-but game or an octal game, if the heaps `0..=up_to` prove it. They must hold
    /// the preperiod, one period, and the longest move or twice the longest that is excluded. For a code they must hold
    /// about twice that.
    ///
    /// A set takes memory in proportion to its longest move, and a code two bytes a heap. `carry_on` is told now and
    /// then how many heaps have been computed, which for a set can reach three times `up_to`. If it returns `false`,
    /// the result is `None`.
    ///
    /// ```
    /// use mexwave_games::{Measure, MoveSet, Period};
    ///
    /// let found = Period::find(&MoveSet::from_moves([4, 9, 12])?, Measure::NimValues, 1000, |_| true)?.unwrap();
    /// assert_eq!((found.period, found.preperiod), (21, 18));
    /// # Ok::<(), mexwave_games::Error>(())
    /// ```
    pub fn find(
        moves: &MoveSet,
        measure: Measure,
        up_to: u64,
        mut carry_on: impl FnMut(u64) -> bool,
    ) -> Result<Option<Period>, Error> {
        match measure.proof_for(moves)? {
            (moves, Proof::Table) => {
                Ok(Period::in_a_new_table(&moves, measure, up_to, &mut carry_on)?.map(|found| found.0))
            }
            (moves, _) => catalog::heap_game(&moves).search_period(measure, up_to, &mut carry_on),
        }
    }

    /// The period of an octal game, from a table of its nim-values. The table is extended until it proves one, reaches
    /// its capacity, or `carry_on` returns `false` when it is told the table's length.
    pub fn by_extending(
        table: &Table,
        measure: Measure,
        mut carry_on: impl FnMut(u64) -> bool,
    ) -> Result<Option<Period>, Error> {
        if measure.proof_for(&table.spec().moves)?.1 != Proof::Table {
            return Err(Error::WrongTable { table: table.spec().to_string() });
        }
        let Some(last) = table.capacity().checked_sub(1) else { return Ok(None) };
        let grow = |len| Ok::<_, Error>(extend_table_in_steps(table, len, &mut carry_on)?.then(|| table.clone()));
        Ok(Period::in_growing_tables(measure, last, grow)?.map(|found| found.0))
    }

    /// The period that the heaps `0..=up_to` of an octal game prove, with a table that shows it. `grow` gives ever longer
    /// tables of nim-values, each with at least the entries asked for, or `None` to stop. Most periods are short, so it
    /// starts small.
    pub fn in_growing_tables<E: From<Error>>(
        measure: Measure,
        up_to: u64,
        mut grow: impl FnMut(u64) -> Result<Option<Table>, E>,
    ) -> Result<Option<(Period, Table)>, E> {
        let most = up_to.min(MAX_NIM_HEAP) + 1;
        let mut len = FIRST_LEN.min(most);
        while let Some(table) = grow(len)? {
            let known = table.snapshot().before(most);
            let found = catalog::heap_game(&known.spec().moves).period_in(known);
            if let Some(found) = found {
                let found = if measure == Measure::NimValues { found } else { of_outcomes(known.values(), found) };
                table.inspect()?;
                return Ok(Some((found, table)));
            }
            if known.len() == most {
                break;
            }
            len = most.min(known.len() + known.len() / 2);
        }
        Ok(None)
    }

    /// The same from a table that is computed here. It reserves memory only as it grows.
    pub(super) fn in_a_new_table(
        moves: &MoveSet,
        measure: Measure,
        up_to: u64,
        carry_on: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Option<(Period, Table)>, Error> {
        let mut table = Table::new(TableSpec { kind: TableKind::Nim, moves: moves.clone() }, 0)?;
        Period::in_growing_tables(measure, up_to, |len| {
            table = table.copied(len, len)?;
            Ok(extend_table_in_steps(&table, len, carry_on)?.then(|| table.clone()))
        })
    }
}

/// The least period and preperiod of which heaps are cold, from those of the values.
pub(crate) fn of_outcomes(values: &[u16], Period { period, preperiod, .. }: Period) -> Period {
    let differs = |heap: u64, distance: u64| (values[heap as usize] == 0) != (values[(heap + distance) as usize] == 0);
    let repeats =
        |&shorter: &u64| period % shorter == 0 && !(preperiod..preperiod + period).any(|heap| differs(heap, shorter));
    let period = (1..period).find(repeats).unwrap_or(period);
    Period::plain(period, (0..preperiod).rfind(|&heap| differs(heap, period)).map_or(0, |heap| heap + 1))
}
