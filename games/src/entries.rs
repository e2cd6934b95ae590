//! Reading the entries of a finished table, whether it is in memory or on disk.

use crate::integrity::{Inspection, Sealed};
use crate::{Error, MoveSet, Period, Table, TableKind};

/// The longest table of cold heaps that is copied into a bitmap. Its bitmap takes 256 MiB.
const LONGEST_BITMAP: u64 = 1 << 31;
/// The most moves that are cached in a list. A larger set is iterated again for each query, to save memory.
const MOST_LISTED_MOVES: f64 = 4e6;

/// The entries of a table or of a periodic game. They may come from a disk, so reading can fail.
pub trait Entries {
    /// Why an entry could not be read.
    type Error: From<Error>;

    /// The legal moves.
    fn move_set(&self) -> &MoveSet;

    /// Fails unless the table is of one of these kinds. The default accepts any, for implementations that do not know
    /// their table's kind.
    fn require_kind(&self, _kinds: &[TableKind]) -> Result<(), Self::Error> {
        Ok(())
    }

    /// The entry at a position: a nim-value, or if only outcomes are known, 0 or 1.
    fn entry(&mut self, position: u64) -> Result<u64, Self::Error>;

    /// The `most` shortest moves that lead from `position` to an entry equal to `wanted`, ascending.
    fn moves_to(&mut self, position: u64, wanted: u64, most: usize) -> Result<Vec<u64>, Self::Error> {
        try_each_move(self, position, wanted, most)
    }

    /// The period of the entries, if one is known. It shortens the search of a large heap's splits.
    fn period(&self) -> Option<Period> {
        None
    }

    /// Says that the splits of this heap will be searched, which reads all entries up to it from both ends.
    fn will_search_splits(&mut self, _heap: u64) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// A plain implementation of [`Entries::moves_to`], which reads the entry that each move leads to.
///
/// In a game that splits heaps, it gives the numbers of stones after which some move leaves the value `wanted`.
pub fn try_each_move<T: Entries + ?Sized>(
    table: &mut T,
    position: u64,
    wanted: u64,
    most: usize,
) -> Result<Vec<u64>, T::Error> {
    table.move_set().clone().takes_to(None, |heap| table.entry(heap), position, wanted, most)
}

/// A table in memory, with a cached move list and a bitmap of cold heaps to speed up repeated queries.
#[derive(Clone, Debug)]
pub struct Lookup {
    table: Table,
    len: u64,
    /// A bit for each heap, set if it is cold. Empty for values, and for a table that is too long.
    cold: Sealed<Vec<u64>>,
    moves: Sealed<Option<Vec<u64>>>,
}

impl Lookup {
    /// A lookup of the entries that the table has now.
    pub fn new(table: Table) -> Lookup {
        let len = table.len();
        let set = &table.spec().moves;
        let mut cold = Vec::new();
        if !table.kind().holds_values() && len <= LONGEST_BITMAP {
            cold = vec![0; len.div_ceil(64) as usize];
            table.cold_heaps(0..len).for_each(|heap| cold[(heap / 64) as usize] |= 1 << (heap % 64));
        }
        let moves = (!set.is_code() && set.about_how_many(len) <= MOST_LISTED_MOVES).then(|| set.up_to(len).collect());
        Lookup { table, len, cold: Sealed::new(cold), moves: Sealed::new(moves) }
    }

    /// Fails if a bit has flipped in what it adds to the table.
    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.cold.inspect("bitmap of cold heaps", inspection)?;
        self.moves.inspect("list of moves", inspection)
    }

    /// The most memory that a lookup adds to a table of `len` entries.
    pub fn about_bytes(kind: TableKind, len: u64) -> f64 {
        if !kind.holds_values() && len <= LONGEST_BITMAP { len as f64 / 8.0 } else { 0.0 }
    }

    /// The table underneath.
    pub fn table(&self) -> &Table {
        &self.table
    }
}

fn is_set(bits: &[u64], index: u64) -> bool {
    bits[(index / 64) as usize] >> (index % 64) & 1 == 1
}

/// The first `most` of the moves that pass a test. Few pass, so 64 at a time are tested into a mask, without branching.
fn select(moves: &[u64], most: usize, passes: impl Fn(u64) -> bool) -> Vec<u64> {
    let mut found = Vec::with_capacity(most.min(32));
    for group in moves.chunks(64) {
        if found.len() >= most {
            break;
        }
        let mut passed = group.iter().rfold(0_u64, |passed, &length| passed << 1 | u64::from(passes(length)));
        while passed != 0 {
            found.push(group[passed.trailing_zeros() as usize]);
            passed &= passed - 1;
        }
    }
    found.truncate(most);
    found
}

impl Entries for Lookup {
    type Error = Error;

    fn move_set(&self) -> &MoveSet {
        &self.table.spec().moves
    }

    fn require_kind(&self, kinds: &[TableKind]) -> Result<(), Error> {
        self.table.spec().require_kind(kinds)
    }

    fn entry(&mut self, position: u64) -> Result<u64, Error> {
        if position < self.len && !self.cold.is_empty() {
            return Ok(u64::from(!is_set(&self.cold, position)));
        }
        match self.table.entry(position) {
            Some(entry) if position < self.len => Ok(entry.into()),
            _ => Err(Error::InvalidJob(format!("the table ends before position {position}"))),
        }
    }

    fn moves_to(&mut self, position: u64, wanted: u64, most: usize) -> Result<Vec<u64>, Error> {
        self.entry(position)?;
        let values = self.table.values();
        let cold = self.cold.as_slice();
        let legal = self.moves.as_ref().map(|moves| &moves[..moves.partition_point(|&length| length <= position)]);
        match legal {
            Some(legal) if !values.is_empty() => {
                Ok(select(legal, most, |length| u64::from(values[(position - length) as usize]) == wanted))
            }
            Some(legal) if !cold.is_empty() && wanted == 0 => {
                Ok(select(legal, most, |length| is_set(cold, position - length)))
            }
            _ => try_each_move(self, position, wanted, most),
        }
    }
}
