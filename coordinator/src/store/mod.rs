//! The `store/` folder of a run directory. A [`Journal`] writes one job's checkpoints there, and an [`Archive`] reads
//! all that is stored.

mod archive;
mod journal;

mod refutation;
mod removal;
mod validity;

pub use archive::{Archive, CatalogEntry};
pub use journal::{Checkpoint, Journal, Restored};

pub use refutation::Refutation;
pub use removal::FileSizes;
pub use validity::{Validator, Validity};
