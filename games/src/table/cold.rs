//! The cold heaps of a table, in memory: a list while they are sparse, a bitmap once that is smaller.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::buffer::AppendBuffer;
use crate::Error;
use crate::integrity::{Inspection, Sealed};

/// A list of up to this many heaps is never converted to a bitmap, since most sets start dense and thin out.
const SHORT_LIST: u64 = 1 << 17;
/// The most words of address space to reserve for either form.
const MOST_WORDS: u64 = 1 << 36;

/// A set that one thread may extend while others read it. Readers must ask only about what has been appended.
#[derive(Debug)]
pub(crate) struct ColdSet {
    /// Every heap, ascending, until `dense` is set.
    list: AppendBuffer<u64>,
    /// A bit for every heap from 0 on, once `dense` is set. It has whole words only.
    words: OnceLock<AppendBuffer<u64>>,
    most_words: u64,
    most_listed: u64,
    /// The incomplete word that follows `words`. Its lock is held while `words` grows.
    last_word: Mutex<Sealed<u64>>,
    dense: AtomicBool,
    count: AtomicU64,
}

impl ColdSet {
    pub(crate) fn new(capacity: u64) -> Result<ColdSet, Error> {
        let words = (capacity / 64).min(MOST_WORDS);
        let most_listed = ColdSet::most_listed(capacity);
        Ok(ColdSet {
            list: AppendBuffer::with_capacity(most_listed)?,
            words: OnceLock::new(),
            most_words: words,
            most_listed,
            last_word: Mutex::default(),
            dense: AtomicBool::new(false),
            count: AtomicU64::new(0),
        })
    }

    /// How many heaps the list reserves address space for. Under `ulimit -v` it takes at most a third of the limit.
    fn most_listed(capacity: u64) -> u64 {
        #[cfg(unix)]
        let limit = rustix::process::getrlimit(rustix::process::Resource::As).current;
        #[cfg(not(unix))]
        let limit = None::<u64>;
        (capacity / 64).min(limit.map_or(MOST_WORDS, |bytes| MOST_WORDS.min(bytes / 3 / 8))).max(SHORT_LIST)
    }

    /// Roughly how much address space a set of `count` among `len` heaps reserves and does not fill.
    pub(crate) fn about_spare_bytes(count: f64, len: u64) -> f64 {
        let list = ColdSet::most_listed(len) as f64;
        // A set that comes near to one cold heap in 64 is likely to have passed that early on, and become a bitmap.
        let is_bitmap = count > list || count > SHORT_LIST as f64 && count > len as f64 / 256.0;
        8.0 * list + if is_bitmap { len as f64 / 8.0 } else { 0.0 } - ColdSet::about_bytes(count, len)
    }

    /// Roughly how much memory a set of `count` among `len` heaps takes.
    pub(crate) fn about_bytes(count: f64, len: u64) -> f64 {
        (8.0 * count).min(len as f64 / 8.0)
    }

    /// Adds the ascending cold heaps of `range`, which starts where the last one ended.
    pub(crate) fn append(&self, range: Range<u64>, heaps: &[u64]) -> Result<(), Error> {
        let count = self.count() + heaps.len() as u64;
        if self.is_dense() {
            self.append_bits(range, &[], heaps)?;
        } else if count <= SHORT_LIST.max(range.end / 64).min(self.most_listed) {
            self.list.extend(heaps)?;
        } else {
            self.append_bits(0..range.end, self.list.as_slice(), heaps)?;
            self.dense.store(true, Ordering::Release);
        }
        self.count.store(count, Ordering::Relaxed);
        Ok(())
    }

    fn append_bits(&self, range: Range<u64>, earlier: &[u64], heaps: &[u64]) -> Result<(), Error> {
        let first = range.start / 64;
        let whole = (range.end / 64 - first) as usize;
        let mut words = vec![0; whole + 1];
        for run in [earlier, heaps].into_iter().flat_map(|heaps| heaps.chunk_by(|a, b| a / 64 == b / 64)) {
            words[(run[0] / 64 - first) as usize] |= run.iter().fold(0, |word, heap| word | 1 << (heap % 64));
        }
        let mut last_word = self.last_word.lock().unwrap_or_else(PoisonError::into_inner);
        words[0] |= **last_word;
        let bitmap = match self.words.get() {
            Some(bitmap) => bitmap,
            None => AppendBuffer::with_capacity(self.most_words).map(|new| self.words.get_or_init(|| new))?,
        };
        bitmap.extend(&words[..whole])?;
        last_word.change(|word| *word = words[whole]);
        Ok(())
    }

    /// Fails if a bit of either form has flipped. The list is kept once there is a bitmap, which was made from it.
    pub(crate) fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.list.inspect("list of cold heaps", inspection)?;
        let Some(words) = self.words.get() else { return Ok(()) };
        let part = "bitmap of cold heaps";
        words.inspect(part, inspection)?;
        self.last_word.lock().unwrap_or_else(PoisonError::into_inner).inspect(part, inspection)
    }

    /// Roughly how much memory it takes now.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.list.as_slice()) + self.words.get().map_or(0, |words| size_of_val(words.as_slice()))
    }

    /// How many cold heaps there are.
    pub(crate) fn count(&self) -> u64 {
        self.count.load(Ordering::Relaxed)
    }

    pub(crate) fn is_dense(&self) -> bool {
        self.dense.load(Ordering::Acquire)
    }

    /// Bit i says whether heap `64 * index + i` is cold. Only for a dense set.
    #[inline]
    pub(crate) fn word(&self, index: u64) -> u64 {
        let whole = || self.words.get()?.as_slice().get(index as usize).copied();
        whole().unwrap_or_else(|| {
            let last_word = self.last_word.lock().unwrap_or_else(PoisonError::into_inner);
            whole().unwrap_or(**last_word)
        })
    }

    pub(crate) fn contains(&self, heap: u64) -> bool {
        if self.is_dense() {
            self.word(heap / 64) >> (heap % 64) & 1 == 1
        } else {
            self.list.as_slice().binary_search(&heap).is_ok()
        }
    }

    /// The cold heaps in a range, ascending.
    pub(crate) fn within(&self, range: Range<u64>) -> impl Iterator<Item = u64> + '_ {
        let (listed, mapped) = if self.is_dense() {
            (&[][..], range)
        } else {
            let list = self.list.as_slice();
            let list = &list[..list.partition_point(|&heap| heap < range.end)];
            (&list[list.partition_point(|&heap| heap < range.start)..], 0..0)
        };
        listed.iter().copied().chain(super::bits::ones(mapped, |index| self.word(index)))
    }
}
