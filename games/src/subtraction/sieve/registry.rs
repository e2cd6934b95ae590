//! The chunks of a table's indexes, for as long as anything may read them.
//!
//! An index replaces its chunks as the table grows, and a solver may go on reading one that was replaced. So that no
//! flipped bit goes unseen, each chunk stays here until nobody else has it, and is inspected once more as it goes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::chunk::Chunk;
use crate::Error;
use crate::integrity::{Inspection, Sealed, require_intact};

const PART: &str = "index of the sieve";

/// A chunk that the registry watches over.
pub(super) type SharedChunk = Arc<Sealed<Chunk>>;

#[derive(Debug, Default)]
pub(super) struct Registry(Mutex<Chunks>);

#[derive(Debug, Default)]
struct Chunks {
    held: Vec<SharedChunk>,
    has_dropped_a_faulty_one: bool,
}

impl Registry {
    fn lock(&self) -> MutexGuard<'_, Chunks> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Frees the chunks that are no longer used, and then builds one more.
    pub fn add(&self, build: impl FnOnce() -> Chunk) -> SharedChunk {
        self.drop_unused();
        let chunk = Arc::new(Sealed::new(build()));
        self.lock().held.push(Arc::clone(&chunk));
        chunk
    }

    fn drop_unused(&self) {
        let Chunks { held, has_dropped_a_faulty_one } = &mut *self.lock();
        for unused in held.extract_if(.., |chunk| Arc::strong_count(chunk) == 1) {
            *has_dropped_a_faulty_one |= unused.inspect(PART, &mut Inspection::default()).is_err();
        }
    }

    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        let chunks = self.lock();
        require_intact(PART, !chunks.has_dropped_a_faulty_one)?;
        // Solvers can go on while the chunks are read.
        let held = chunks.held.clone();
        drop(chunks);
        held.iter().try_for_each(|chunk| chunk.inspect(PART, inspection))
    }
}
