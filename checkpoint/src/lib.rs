//! Crash-safe storage, for the coordinator and the workers alike.
//!
//! Every file begins with a magic number, a format version and a checksum of both. There are three shapes:
//!
//! - a *record* holds one value and is replaced as a whole ([`read_record`], [`write_record`]);
//! - a *log* holds values that are only ever added to ([`Store::load_log`], [`Store::append`]);
//! - a *table file* holds a table in small pages, so that any part can be read alone ([`StoredTable`]).
//!
//! A [`Store`] is the one writer of a directory, and mends what it finds damaged. Anyone may read meanwhile.
//! All of it stands on the [`Storage`] trait: a [`Disk`], or a [`Memory`] that can be made to crash.

#![forbid(unsafe_code)]

mod claim;
mod disk;
mod eraser;
mod error;
mod frame;
mod heartbeat;
mod lock;
mod log;
mod manifest;
mod memory;
mod pages;
mod record;
mod salvage;
mod storage;
mod store;

pub use disk::{Disk, write_file};
pub use eraser::Eraser;
pub use error::Error;
pub use frame::{FromPayload, Migrated, seal, unseal};
pub use lock::{DirectoryLock, Unlocking};
pub use log::read_log;
pub use memory::Memory;
pub use pages::{StoredTable, file_name as table_file_name};
pub use record::{read_record, read_twin_record, write_record};
pub use storage::{ReadAt, Storage};
pub use store::Store;

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = 2;
