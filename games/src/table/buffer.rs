//! A vector that one thread may extend while others read it.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use memmap2::{MmapOptions, MmapRaw};

use crate::Error;
use crate::integrity::{Inspection, RunningChecksum};

/// The size of a huge page on x86-64, and on aarch64 as it is usually set up.
const HUGE_PAGE: usize = 2 << 20;

/// The smallest buffer that asks for huge pages. Below it, zeroing a huge page costs more than the TLB misses saved.
const HUGE_PAGES_FROM: usize = HUGE_PAGE / 4;

/// An append-only array in reserved address space. It never moves, and takes memory only as it fills.
#[derive(Debug)]
pub(crate) struct AppendBuffer<T> {
    memory: MmapRaw,
    capacity: usize,
    /// The items below this are written, and never change again.
    len: AtomicUsize,
    /// That of the items below `len`. Its lock is held while they grow.
    checksum: Mutex<RunningChecksum>,
    items: PhantomData<T>,
}

impl<T: bytemuck::Pod> AppendBuffer<T> {
    pub(crate) fn with_capacity(capacity: u64) -> Result<AppendBuffer<T>, Error> {
        let bytes = capacity.saturating_mul(size_of::<T>() as u64).max(1);
        let refused = || Error::OutOfMemory { bytes };
        let size = usize::try_from(bytes).map_err(|_| refused())?;
        // Only the whole, aligned huge pages within a mapping are used. Linux aligns a mapping that is a multiple of
        // them.
        let unit = if size >= HUGE_PAGES_FROM { HUGE_PAGE } else { 1 };
        let size = size.checked_next_multiple_of(unit).ok_or_else(refused)?;
        let memory = MmapRaw::from(MmapOptions::new().len(size).no_reserve_swap().map_anon().map_err(|_| refused())?);
        #[cfg(target_os = "linux")]
        if size >= HUGE_PAGES_FROM {
            // The advice affects only speed, so a failure is ignored.
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        let capacity = capacity as usize;
        Ok(AppendBuffer { memory, capacity, len: AtomicUsize::new(0), checksum: Mutex::default(), items: PhantomData })
    }

    /// Adds the items, unless there is no room for them all.
    pub(crate) fn extend(&self, items: &[T]) -> Result<(), Error> {
        let mut checksum = self.checksum.lock().unwrap_or_else(PoisonError::into_inner);
        let len = self.len.load(Ordering::Relaxed);
        if items.len() > self.capacity - len {
            return Err(Error::OutOfMemory { bytes: ((len + items.len()) * size_of::<T>()) as u64 });
        }
        checksum.extend(items);
        // SAFETY: the place is inside the page-aligned mapping. No reader sees past `len`, and the lock keeps out
        // other writers.
        unsafe { self.memory.as_mut_ptr().cast::<T>().add(len).copy_from_nonoverlapping(items.as_ptr(), items.len()) };
        self.len.store(len + items.len(), Ordering::Release);
        Ok(())
    }

    /// Fails if a bit of the items has flipped. The buffer can grow meanwhile.
    pub(crate) fn inspect(&self, part: &'static str, inspection: &mut Inspection) -> Result<(), Error> {
        let lock = self.checksum.lock().unwrap_or_else(PoisonError::into_inner);
        let checksum = *lock;
        let items = self.as_slice();
        drop(lock);
        checksum.compare(part, items, inspection)
    }

    pub(crate) fn as_slice(&self) -> &[T] {
        // SAFETY: the items below `len` were written before it was published, and are never written again.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr().cast(), self.len.load(Ordering::Acquire)) }
    }
}
