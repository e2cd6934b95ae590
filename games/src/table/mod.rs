//! Append-only tables with an entry for each position of a game, from position 0 up.

pub(crate) mod bits;
pub(crate) mod buffer;
pub(crate) mod cold;
mod digest;
mod inspect;
mod rewind;
pub(crate) mod slice;
pub(crate) mod snapshot;
pub(crate) mod spec;

use std::any::Any;
use std::fmt::Debug;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::Error;
use crate::integrity::{Inspection, Sealed};
use buffer::AppendBuffer;
use cold::ColdSet;
use digest::Chain;
pub(crate) use digest::RunningDigest;
pub use digest::{Digest, PrefixDigest};
pub use slice::Slice;
pub(crate) use spec::Encoding;
pub use spec::{TableKind, TableSpec};

/// The finished prefix of a table. Clones share it, and any thread may read it while another appends.
#[derive(Clone, Debug)]
pub struct Table(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    spec: TableSpec,
    capacity: u64,
    written: Arc<Written>,
    /// Stored after the entries are written, so a reader that loads it can read all the entries below it.
    len: AtomicU64,
    moves: OnceLock<Sealed<Vec<u64>>>,
    chain: Chain,
    solver_cache: OnceLock<Box<dyn SolverCache>>,
    /// How much the last inspection read.
    inspected_bytes: AtomicU64,
}

/// The entries in memory. A table that was [rewound](Table::rewound) shares them, and shows only their start.
#[derive(Debug)]
struct Written {
    entries: Storage,
    /// The number of positions. Its lock is held while the entries grow.
    len: Mutex<u64>,
    largest: AtomicU16,
}

/// Any type that a solver may cache in a table. The bounds keep [`Table`] thread-safe and unwind-safe.
pub(crate) trait SolverCache: Any + Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Fails if a bit has flipped in anything that it holds, or that it has held and solvers may have read.
    fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error>;
}

#[derive(Debug)]
enum Storage {
    Values(AppendBuffer<u16>),
    Cold(Box<ColdSet>),
}

impl Table {
    /// An empty table that can grow to `capacity` entries. It takes memory only as it grows.
    ///
    /// A game that is given by a code has only a table of nim-values.
    pub fn new(spec: TableSpec, capacity: u64) -> Result<Table, Error> {
        spec.check()?;
        let entries = match spec.kind.encoding() {
            Encoding::ColdHeaps => Storage::Cold(Box::new(ColdSet::new(capacity)?)),
            Encoding::Values => Storage::Values(AppendBuffer::with_capacity(capacity)?),
        };
        let written = Written { entries, len: Mutex::new(0), largest: AtomicU16::new(0) };
        Ok(Table::showing(spec, capacity, Arc::new(written), 0))
    }

    /// A table of the first `len` written entries, from which nothing has been derived yet.
    fn showing(spec: TableSpec, capacity: u64, written: Arc<Written>, len: u64) -> Table {
        Table(Arc::new(Contents {
            spec,
            capacity,
            written,
            len: AtomicU64::new(len),
            moves: OnceLock::new(),
            chain: Chain::default(),
            solver_cache: OnceLock::new(),
            inspected_bytes: AtomicU64::new(0),
        }))
    }

    /// The table's kind and move set.
    pub fn spec(&self) -> &TableSpec {
        &self.0.spec
    }

    /// What the entries mean.
    pub fn kind(&self) -> TableKind {
        self.0.spec.kind
    }

    /// How long the table can grow.
    pub fn capacity(&self) -> u64 {
        self.0.capacity
    }

    /// The number of positions known, counting position 0.
    pub fn len(&self) -> u64 {
        self.0.len.load(Ordering::Acquire)
    }

    /// Whether no position is known yet.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The moves that are legal somewhere below the capacity, ascending. They are listed at the first call.
    pub fn moves(&self) -> &[u64] {
        self.0.moves.get_or_init(|| Sealed::new(self.0.spec.moves.up_to(self.0.capacity.saturating_sub(1)).collect()))
    }

    /// The values known; none if this is a table of cold heaps.
    pub fn values(&self) -> &[u16] {
        // The length is read first, so the buffer has at least that many.
        let len = self.len() as usize;
        match &self.0.written.entries {
            Storage::Values(values) => &values.as_slice()[..len],
            Storage::Cold(_) => &[],
        }
    }

    /// The largest value. If called after [`Table::values`] or [`Table::len`], it accounts for all the entries that
    /// those reported.
    pub fn largest(&self) -> u16 {
        self.0.written.largest.load(Ordering::Acquire)
    }

    /// Data that the table's solvers share, such as an index of its entries. Every caller must ask for the same `T`.
    pub(crate) fn solver_cache<T: SolverCache + Default>(&self) -> &T {
        let cache: &dyn Any = &**self.0.solver_cache.get_or_init(|| Box::new(T::default()));
        cache.downcast_ref().expect("a table has one kind of solver")
    }

    pub(crate) fn cold_set(&self) -> Option<&ColdSet> {
        match &self.0.written.entries {
            Storage::Values(_) => None,
            Storage::Cold(set) => Some(set),
        }
    }

    /// Whether this is a table of cold heaps that lists `heap`.
    pub fn is_cold(&self, heap: u64) -> bool {
        heap < self.len() && self.cold_set().is_some_and(|set| set.contains(heap))
    }

    /// The known cold heaps in a range, ascending; none if this is a table of values.
    pub fn cold_heaps(&self, range: Range<u64>) -> impl Iterator<Item = u64> + '_ {
        let range = self.known_part(range);
        self.cold_set().into_iter().flat_map(move |set| set.within(range.clone()))
    }

    /// The entry at a position, if it is known: the value, or 0 for a cold heap and 1 for a hot one.
    pub fn entry(&self, position: u64) -> Option<u16> {
        match self.kind().encoding() {
            Encoding::ColdHeaps => (position < self.len()).then(|| u16::from(!self.is_cold(position))),
            Encoding::Values => self.values().get(usize::try_from(position).ok()?).copied(),
        }
    }

    /// A copy of the known entries in a range.
    pub fn slice(&self, range: Range<u64>) -> Slice {
        let range = self.known_part(range);
        match self.kind().encoding() {
            Encoding::ColdHeaps => Slice::of_cold(range.clone(), self.cold_heaps(range).collect()),
            Encoding::Values => {
                Slice::of_values(range.start, self.values()[range.start as usize..range.end as usize].to_vec())
            }
        }
    }

    /// The end of a slice of known entries from `range.start` on that nearly fills `bytes` bytes when it is encoded.
    ///
    /// The result is at most `range.end`. Table files use this to choose their page boundaries.
    pub fn end_within(&self, range: Range<u64>, bytes: usize) -> u64 {
        let range = self.known_part(range);
        range.end.min(match self.kind().encoding() {
            Encoding::Values => range.start.saturating_add(bytes as u64 / 2),
            Encoding::ColdHeaps => {
                let mut previous = range.start;
                let mut used = 1;
                let first_left_out = self.cold_heaps(range.clone()).find(|&heap| {
                    // It wraps only after a flipped bit, which the next inspection finds.
                    used += heap.wrapping_sub(std::mem::replace(&mut previous, heap)).max(1).ilog2() as usize / 7 + 1;
                    used > bytes
                });
                // However many heaps are cold, a bitmap holds at least 7 to a byte.
                let in_a_bitmap = (bytes as u64).saturating_sub(2).saturating_mul(7);
                first_left_out.unwrap_or(range.end).max(range.start.saturating_add(in_a_bitmap))
            }
        })
    }

    fn known_part(&self, range: Range<u64>) -> Range<u64> {
        let end = range.end.min(self.len());
        range.start.min(end)..end
    }

    /// Extends the table by a slice that starts where the table ends. The entries are not checked.
    pub fn append(&self, slice: &Slice) -> Result<(), Error> {
        let mut written = self.0.written.len.lock().unwrap_or_else(PoisonError::into_inner);
        let range = slice.range();
        if range.start != self.len() || range.end > self.0.capacity || !slice.suits(self.kind()) {
            return Err(Error::InvalidSlice("it does not continue the table"));
        }
        if range.start == *written {
            self.write(slice)?;
        } else if self.differs_below(*written, slice) {
            return Err(Error::InvalidSlice("it differs from the entries that the table had before it was rewound"));
        } else if range.end > *written {
            self.write(&slice.part(*written..range.end))?;
        }
        *written = range.end.max(*written);
        self.0.len.store(range.end, Ordering::Release);
        Ok(())
    }

    /// Adds a slice that starts where the written entries end.
    fn write(&self, slice: &Slice) -> Result<(), Error> {
        match &self.0.written.entries {
            Storage::Values(values) => {
                let largest = slice.values().iter().fold(0, |largest, &value| value.max(largest));
                self.0.written.largest.fetch_max(largest, Ordering::Release);
                values.extend(slice.values())
            }
            Storage::Cold(set) => set.append(slice.range(), slice.cold_heaps()),
        }
    }

    /// A new table with a copy of the first `len` entries. This table is left unchanged, so its readers are unaffected.
    /// It fails if a bit of this table has flipped in memory.
    pub fn truncated(&self, len: u64) -> Result<Table, Error> {
        self.copied(len, self.capacity())
    }

    /// The same with another capacity.
    pub fn copied(&self, len: u64, capacity: u64) -> Result<Table, Error> {
        let copy = Table::new(self.spec().clone(), capacity)?;
        let len = len.min(self.len()).min(capacity);
        let mut appended = Ok(());
        while appended.is_ok() && copy.len() < len {
            appended = copy.append(&self.slice(copy.len()..len.min(copy.len() + self.kind().longest_slice())));
        }
        // The copy has checksums of its own, which would hide the fault.
        self.inspect_entries(&mut Inspection::default())?;
        appended.map(|()| copy)
    }

    /// The digest of the first `len` entries, if the table has that many.
    pub fn digest(&self, len: u64) -> Option<Digest> {
        (len <= self.len()).then(|| self.0.chain.digest(self, len))
    }
}
