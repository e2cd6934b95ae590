//! Proved periods of heap games. Each kind of game has its own proof.

mod any_heap;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::splitting::{self, Code};
use crate::{Error, MAX_NIM_HEAP, MoveSet, Play, Table, TableKind, TableSpec, subtraction};
pub use any_heap::Periodic;

/// The longest move of a set whose period can be searched for. A few windows must fit in memory.
pub const MAX_PERIOD_MOVE: u64 = 1 << 26;

/// What is asked of each heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// Its nim-value.
    NimValues,
    /// 0 if the player to move loses, and otherwise 1.
    Outcomes,
    /// The same, when whoever cannot move wins.
    MisereOutcomes,
}

impl Measure {
    /// The moves that this measure is found with, and their code if they are not a set.
    fn played_with(self, moves: &MoveSet) -> Result<(MoveSet, Option<Code>), Error> {
        let moves = if self == Measure::MisereOutcomes { Play::Misere } else { Play::Normal }.moves_for(moves)?;
        Ok((moves.clone(), moves.code()))
    }

    /// What it is called in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Measure::NimValues => "nim-values",
            Measure::Outcomes => "outcomes",
            Measure::MisereOutcomes => "misère outcomes",
        }
    }
}

/// A proved period. In JSON both numbers are decimal strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Period {
    /// The least p for which heap n + p is like heap n, for all large n.
    #[serde(with = "decimal")]
    pub period: u64,
    /// The first heap from which that always holds.
    #[serde(with = "decimal")]
    pub preperiod: u64,
}

mod decimal {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(number: &u64, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}

/// Where `window` first occurs in `entries`, in linear time.
pub(crate) fn find(entries: &[u16], window: &[u16]) -> Option<usize> {
    let (bytes, mut from) = (bytemuck::cast_slice::<u16, u8>(entries), 0);
    let finder = memmem::Finder::new(bytemuck::cast_slice::<u16, u8>(window));
    loop {
        match from + finder.find(&bytes[from..])? {
            place if place % 2 == 0 => return Some(place / 2),
            place => from = place + 1,
        }
    }
}

/// Where `window` last occurs in `entries`.
pub(crate) fn find_last(entries: &[u16], window: &[u16]) -> Option<usize> {
    let (mut bytes, window) = (bytemuck::cast_slice::<u16, u8>(entries), bytemuck::cast_slice::<u16, u8>(window));
    let finder = memmem::FinderRev::new(window);
    loop {
        match finder.rfind(bytes)? {
            place if place % 2 == 0 => return Some(place / 2),
            place => bytes = &bytes[..place + window.len() - 1],
        }
    }
}

impl Period {
    /// The period of a finite set or an octal game, if the heaps `0..=up_to` prove it. For a set they must hold the
    /// preperiod, one period and the longest move. For a code they must hold about twice that.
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
        match measure.played_with(moves)? {
            (moves, Some(_)) => {
                let capacity = up_to.min(MAX_NIM_HEAP) + 1;
                Period::by_extending(
                    &Table::new(TableSpec { kind: TableKind::Nim, moves }, capacity)?,
                    measure,
                    carry_on,
                )
            }
            (moves, None) => subtraction::period::search_set(&moves, measure, up_to, &mut carry_on),
        }
    }

    /// The period of an octal game, from a table of its nim-values. The table is extended until it proves one, reaches
    /// its capacity, or `carry_on` returns `false` when it is told the table's length.
    pub fn by_extending(
        table: &Table,
        measure: Measure,
        mut carry_on: impl FnMut(u64) -> bool,
    ) -> Result<Option<Period>, Error> {
        let code = measure.played_with(&table.spec().moves)?.1;
        let code = code.ok_or_else(|| Error::WrongTable { table: table.spec().to_string() })?;
        splitting::period::by_extending(code, table, measure, &mut carry_on)
    }

    /// The period of the entries that the first `len` of a table prove, if any.
    pub(crate) fn in_table(table: &Table, len: u64) -> Option<Period> {
        let Some(code) = table.spec().moves.code() else { return subtraction::period::in_table(table, len) };
        let values = &table.values()[..len.min(table.len()) as usize];
        growing_prefixes(values.len()).find_map(|prefix| splitting::period::in_values(code, &values[..prefix]))
    }
}

/// The lengths at which to look for a period in `len` entries. Most periods are short, so they start small.
pub(crate) fn growing_prefixes(len: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(len.min(1 << 12)), move |&prefix| (prefix < len).then(|| len.min(8 * prefix)))
}
