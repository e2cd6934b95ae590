//! Deleting files without a single write, which works on a full disk.

use crate::manifest::MANIFEST;
use crate::record::twins;
use crate::store::{SET_ASIDE, files_found};
use crate::{Error, Storage};

/// Deletes files, each with what was set aside from it. The caller holds the directory's lock.
pub struct Eraser<'a>(&'a dyn Storage);

impl<'a> Eraser<'a> {
    /// It fails if any file of the directory has a newer format.
    pub fn new(storage: &'a dyn Storage) -> Result<Eraser<'a>, Error> {
        files_found(storage)?;
        Ok(Eraser(storage))
    }

    /// Deletes a file. If it is a log or a table, it counts as damage until the manifest is gone too.
    pub fn remove(&self, name: &str) -> Result<(), Error> {
        self.0.remove(name)?;
        self.0.remove(&format!("{name}{SET_ASIDE}"))
    }

    /// Deletes a record that is kept twice.
    pub fn remove_twin_record(&self, name: &str) -> Result<(), Error> {
        twins(name).iter().try_for_each(|twin| self.remove(twin))
    }

    /// Deletes the manifest, once no log or table is left.
    pub fn remove_manifest(&self) -> Result<(), Error> {
        self.remove_twin_record(MANIFEST)
    }
}
