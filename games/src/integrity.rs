//! Finding bits that have flipped in memory.
//!
//! Whatever lives long gets a checksum as it is written. An *inspection* reads it all again and compares. A result is
//! sound once the memory that it came from has passed an inspection that began after the result was made.
//!
//! A checksum is never taken afresh from memory that may be faulty. So a fault stays on record through later changes,
//! even if the faulty bytes are dropped.

use std::hash::{Hash, Hasher};
use std::hint::black_box;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use crate::Error;

/// The nominal speed of an inspection. Most processors are faster, and are bound by their memory.
const BYTES_PER_SECOND: f64 = 5e9;
/// The share of all threads' time that inspections may take. A larger one shortens the work that a kill leaves in doubt.
const SHARE_OF_TIME: f64 = 0.01;

/// How long `threads` threads should work between two inspections of this many bytes.
pub fn inspection_interval(bytes: u64, threads: u32) -> Duration {
    let seconds = bytes as f64 / BYTES_PER_SECOND;
    Duration::from_secs_f64(seconds / SHARE_OF_TIME / f64::from(threads.max(1)))
}

/// Does some work that a flipped bit could crash. If it panics and `inspect` then fails, that is the error.
pub fn explaining_a_crash<S, T>(
    state: &mut S,
    work: impl FnOnce(&mut S) -> T,
    inspect: impl FnOnce(&S) -> Result<(), Error>,
) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(|| work(state))).or_else(|panic| {
        inspect(state)?;
        resume_unwind(panic)
    })
}

/// Is shown each region that an inspection reads, with the name of the part that it belongs to.
type Observer<'a> = &'a mut dyn FnMut(&'static str, &[u8]);

/// One reading of some memory. Each check names its *part*, such as "entries of a table", for the error.
#[derive(Default)]
pub struct Inspection<'a> {
    bytes_read: u64,
    observer: Option<Observer<'a>>,
}

impl<'a> Inspection<'a> {
    /// An inspection that shows what it reads. Arrays are shown in place, and single numbers as copies.
    pub fn observed_by(observer: Observer<'a>) -> Inspection<'a> {
        Inspection { bytes_read: 0, observer: Some(observer) }
    }

    /// How much it has read so far.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// Accounts for a region. It returns the same bytes, which the compiler can no longer assume to be unchanged.
    pub(crate) fn read<'b, T: bytemuck::Pod>(&mut self, part: &'static str, region: &'b [T]) -> &'b [T] {
        self.bytes_read += size_of_val(region) as u64;
        if let Some(observer) = &mut self.observer {
            observer(part, bytemuck::cast_slice(region));
        }
        black_box(region)
    }

    /// Fails unless a value still has the [`checksum`] that it had.
    pub(crate) fn compare(&mut self, part: &'static str, value: &impl Hash, expected: u32) -> Result<(), Error> {
        let mut reader = Reader { inspection: self, part, crc: crc32fast::Hasher::new() };
        black_box(value).hash(&mut reader);
        require_intact(part, reader.crc.finalize() == expected)
    }
}

/// Turns the result of a comparison into the error for a flipped bit.
pub(crate) fn require_intact(part: &'static str, is_intact: bool) -> Result<(), Error> {
    if is_intact { Ok(()) } else { Err(Error::MemoryFault { part }) }
}

/// Takes a value's checksum on behalf of an inspection.
struct Reader<'a, 'b> {
    inspection: &'a mut Inspection<'b>,
    part: &'static str,
    crc: crc32fast::Hasher,
}

impl Hasher for Reader<'_, '_> {
    fn write(&mut self, bytes: &[u8]) {
        self.crc.update(self.inspection.read(self.part, bytes));
    }

    fn finish(&self) -> u64 {
        self.crc.finish()
    }
}

/// A CRC-32, which changes with any one bit. It differs between platforms, so it must stay in its process.
pub(crate) fn checksum(value: &impl Hash) -> u32 {
    let mut crc = crc32fast::Hasher::new();
    black_box(value).hash(&mut crc);
    crc.finalize()
}

/// A checksum that changes with any one bit, and that can be kept in step as words are added to or added up.
pub(crate) fn wrapping_sum(words: &[u64]) -> u64 {
    words.iter().fold(0, |sum, &word| sum.wrapping_add(word))
}

/// The CRC-32 of an array that only grows. Extending it costs only the new items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RunningChecksum(u32);

impl RunningChecksum {
    pub fn extend<T: bytemuck::Pod>(&mut self, items: &[T]) {
        let mut crc = crc32fast::Hasher::new_with_initial(self.0);
        crc.update(bytemuck::cast_slice(items));
        self.0 = crc.finalize();
    }

    /// Fails unless these are the items that it was given.
    pub fn compare<T: bytemuck::Pod>(
        self,
        part: &'static str,
        items: &[T],
        inspection: &mut Inspection,
    ) -> Result<(), Error> {
        let mut again = RunningChecksum::default();
        again.extend(inspection.read(part, items));
        require_intact(part, again == self)
    }
}

/// A value with its checksum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sealed<T> {
    value: T,
    checksum: u32,
}

impl<T: Hash> Sealed<T> {
    /// Seals a value that has just been made.
    pub fn new(value: T) -> Sealed<T> {
        Sealed { checksum: checksum(&value), value }
    }

    /// Changes the value, at the cost of reading all of it twice. If it was faulty before, it still is.
    pub fn change<R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        let fault = checksum(&self.value) ^ self.checksum;
        let result = change(&mut self.value);
        self.checksum = checksum(&self.value) ^ fault;
        result
    }

    /// Fails if a bit of the value has flipped.
    pub fn inspect(&self, part: &'static str, inspection: &mut Inspection) -> Result<(), Error> {
        inspection.compare(part, &self.value, self.checksum)
    }

    /// The value, unless a bit of it has flipped.
    pub fn open(self, part: &'static str) -> Result<T, Error> {
        self.inspect(part, &mut Inspection::default())?;
        Ok(self.value)
    }
}

impl<T: Hash + Default> Default for Sealed<T> {
    fn default() -> Sealed<T> {
        Sealed::new(T::default())
    }
}

impl<T> Deref for Sealed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flipped_bit_stays_on_record_when_its_value_is_changed_or_dropped() {
        let mut sealed = Sealed::new(vec![1_u16, 2, 3]);
        sealed.change(|values| values.push(4));
        assert_eq!(sealed.clone().open("values"), Ok(vec![1, 2, 3, 4]));
        sealed.value[1] ^= 1 << 9;
        sealed.change(Vec::clear);
        assert_eq!(sealed.open("values"), Err(Error::MemoryFault { part: "values" }));
    }
}
