//! Reading a log, which needs no lock and changes nothing.

use serde::de::DeserializeOwned;

use crate::frame::{HEADER_LEN, check_header, unframe};
use crate::manifest::read_manifest;
use crate::{Error, Storage};

/// The committed entries of a log. It is an error if any of them is damaged.
pub fn read_log<T: DeserializeOwned>(storage: &dyn Storage, name: &str) -> Result<Vec<T>, Error> {
    let Some(&size) = read_manifest(storage)?.sizes.get(name) else { return Ok(Vec::new()) };
    let path = storage.path(name);
    let bytes = storage.open(name)?.ok_or_else(|| Error::damaged(&path, "it is missing"))?.read_at(0, size as usize)?;
    check_header(&path, &bytes)?;
    let mut entries = Vec::new();
    let mut offset = HEADER_LEN;
    while (offset as u64) < size {
        let (entry, len) = unframe(&bytes[offset..]).ok_or_else(|| Error::damaged(&path, "an entry cannot be read"))?;
        entries.push(entry);
        offset += len;
    }
    Ok(entries)
}
