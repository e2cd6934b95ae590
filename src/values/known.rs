//! The entries that a request was given, and looking up single ones.

use mexwave_games::{Entries, Inspection, Measure, MoveSet, Period, Periodic, Table};

use super::reader::Reader;
use super::source::Source;
use crate::{Error, Result};

/// The first entries of one table, or all of them.
pub(crate) enum Values {
    /// The entries of every heap, and whether they are nim-values or outcomes.
    Periodic(Periodic, Measure),
    Table(Box<Reader>),
}

impl Values {
    pub(super) fn of_table(source: Source) -> Values {
        Values::Table(Box::new(Reader::new(source)))
    }

    /// The table that they come from, unless they are periodic.
    pub(super) fn into_source(self) -> Option<Source> {
        match self {
            Values::Periodic(..) => None,
            Values::Table(reader) => Some(reader.source),
        }
    }

    /// How many entries there are, or `None` if they have no end.
    pub fn len(&self) -> Option<u64> {
        match self {
            Values::Periodic(..) => None,
            Values::Table(reader) => Some(reader.source.len()),
        }
    }

    /// Fails if a bit has flipped in the entries that are held in memory.
    pub fn inspect(&self, inspection: &mut Inspection) -> Result<()> {
        match self {
            Values::Periodic(game, _) => Ok(game.inspect(inspection)?),
            Values::Table(reader) => reader.inspect(inspection),
        }
    }

    pub fn covers(&self, position: u64) -> bool {
        self.len().is_none_or(|len| position < len)
    }

    /// Whether the entries are values, and not just who wins.
    pub fn are_nim_values(&self) -> bool {
        match self {
            Values::Periodic(_, measure) => *measure == Measure::NimValues,
            Values::Table(reader) => reader.source.spec().kind.holds_values(),
        }
    }

    /// No entry before `end` is larger. If that takes more than 16 bits, one of them is as large.
    pub fn largest_below(&self, end: u64) -> u64 {
        match self {
            Values::Periodic(game, _) => game.largest_below(end),
            Values::Table(_) => u16::MAX.into(),
        }
    }

    /// For each value from 0 on, how many of the heaps `0..=last` have it.
    pub fn histogram(&self, last: u64) -> Result<Vec<u128>> {
        let source = match self {
            Values::Periodic(game, _) => return game.histogram(last).map_err(Error::invalid),
            Values::Table(reader) => &reader.source,
        };
        let mut counts = vec![0_u64; 1 << 16];
        for slice in source.slices(0..last + 1) {
            for &value in slice?.values().iter() {
                counts[usize::from(value)] += 1;
            }
        }
        let used = counts.iter().rposition(|&count| count > 0).map_or(0, |largest| largest + 1);
        Ok(counts[..used].iter().map(|&count| count.into()).collect())
    }

    /// The reader of a table. Strips have no period, so their values always have one.
    pub fn reader(&mut self) -> Result<&mut Reader> {
        match self {
            Values::Periodic(..) => Err(Error::invalid("a period has no table")),
            Values::Table(reader) => Ok(reader),
        }
    }

    /// The first `len` entries, as a table in memory.
    pub fn to_table(&self, len: u64) -> Result<Table> {
        let Values::Table(reader) = self else { return Err(Error::invalid("a period has no table")) };
        if len <= reader.source.held.len() {
            return Ok(reader.source.held.clone());
        }
        let table = Table::new(reader.source.spec().clone(), len)?;
        reader.source.slices(0..len).try_for_each(|slice| Ok::<_, Error>(table.append(&slice?)?))?;
        Ok(table)
    }
}

impl Entries for Values {
    type Error = Error;

    fn move_set(&self) -> &MoveSet {
        match self {
            Values::Periodic(game, _) => game.move_set(),
            Values::Table(reader) => reader.move_set(),
        }
    }

    fn entry(&mut self, heap: u64) -> Result<u64> {
        match self {
            Values::Periodic(game, _) => Ok(game.value(heap)),
            Values::Table(reader) => reader.entry(heap),
        }
    }

    fn moves_to(&mut self, heap: u64, wanted: u64, most: usize) -> Result<Vec<u64>> {
        match self {
            Values::Periodic(game, _) => Ok(Periodic::moves_to(game, heap, wanted, most)?),
            Values::Table(reader) => reader.moves_to(heap, wanted, most),
        }
    }

    fn period(&self) -> Option<Period> {
        if let Values::Periodic(game, _) = self { Entries::period(&game) } else { None }
    }

    fn will_search_splits(&mut self, heap: u64) -> Result<()> {
        match self {
            // Doubling keeps a series of growing heaps from copying the table for each one.
            Values::Table(reader) if reader.source.held.len() <= heap => {
                reader.load(reader.source.len().min(2 * reader.source.held.len()).max(heap + 1))
            }
            _ => Ok(()),
        }
    }
}
