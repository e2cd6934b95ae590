//! Checksums of results that wait in memory, for a disk or for other work, before they are used.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;

use crate::Result;

/// The checksum of a value that is not meant to change. Reports hold floats, so it is taken of their `Debug` form.
pub(crate) struct Seal(u64);

impl Seal {
    pub fn of(value: &impl Debug) -> Seal {
        let mut hasher = DefaultHasher::new();
        format!("{:?}", black_box(value)).hash(&mut hasher);
        Seal(hasher.finish())
    }

    /// Fails if a bit of the value has flipped since it was sealed.
    pub fn inspect(&self, value: &impl Debug) -> Result<()> {
        if Seal::of(value).0 != self.0 {
            return Err(mexwave_games::Error::MemoryFault { part: "results of a job or scan" }.into());
        }
        Ok(())
    }
}
