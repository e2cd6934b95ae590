//! The manifest: the record that says how much of each log and table file is committed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, Migrated, Storage, read_twin_record};

/// The manifest's file name.
pub(crate) const MANIFEST: &str = "manifest";

/// Both maps are by file name. Its encoding with bincode is a storage format.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// The number of committed bytes of each log and table file.
    pub sizes: BTreeMap<String, u64>,
    /// For a table, the position from which its entries are *in doubt*: the memory that they came from has not passed
    /// an inspection since. A table that is not listed has no such entries.
    pub doubted_from: BTreeMap<String, u64>,
}

/// Format 1 has only the sizes.
pub(crate) type StoredManifest = Migrated<BTreeMap<String, u64>, Manifest>;

impl From<BTreeMap<String, u64>> for Manifest {
    fn from(sizes: BTreeMap<String, u64>) -> Manifest {
        Manifest { sizes, doubted_from: BTreeMap::new() }
    }
}

/// Reads the manifest from whichever of its two copies is sound. A directory that has none has committed nothing.
pub(crate) fn read_manifest(storage: &dyn Storage) -> Result<Manifest, Error> {
    let stored: Option<StoredManifest> = read_twin_record(storage, MANIFEST)?;
    Ok(stored.map(|stored| stored.value).unwrap_or_default())
}
