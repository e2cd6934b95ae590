//! The manifest: the record that says how much of each log and table file is committed.

use std::collections::BTreeMap;

use crate::{Error, Storage, read_twin_record};

/// The manifest's file name.
pub(crate) const MANIFEST: &str = "manifest";

/// The number of committed bytes of each log and table file, by file name.
pub(crate) type Manifest = BTreeMap<String, u64>;

/// Reads the manifest from whichever of its two copies is sound, if there is one.
pub(crate) fn read_manifest(storage: &dyn Storage) -> Result<Option<Manifest>, Error> {
    read_twin_record(storage, MANIFEST)
}
