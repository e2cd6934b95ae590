//! Files that hold one value. Reading them needs no lock and changes nothing.

use serde::Serialize;

use crate::{Error, FromPayload, Storage, seal, unseal};

/// The value in a record, if the file exists.
pub fn read_record<T: FromPayload>(storage: &dyn Storage, name: &str) -> Result<Option<T>, Error> {
    storage.read(name)?.map(|bytes| unseal(&storage.path(name), &bytes)).transpose()
}

/// Durably replaces a record.
pub fn write_record(storage: &dyn Storage, name: &str, value: &impl Serialize) -> Result<(), Error> {
    storage.replace(name, &seal(value))
}

/// The names of the two copies of a twin record, in the order in which they are written. A value that cannot be
/// computed again is stored twice.
pub(crate) fn twins(name: &str) -> [String; 2] {
    [name.to_owned(), format!("{name}.copy")]
}

/// What [`Store::save_twin_record`](crate::Store::save_twin_record) wrote, from whichever copy is sound.
pub fn read_twin_record<T: FromPayload>(storage: &dyn Storage, name: &str) -> Result<Option<T>, Error> {
    let [first, second] = twins(name);
    match read_record(storage, &first) {
        Ok(None) => read_record(storage, &second),
        Err(damage @ Error::Damaged { .. }) => read_record(storage, &second)?.ok_or(damage).map(Some),
        result => result,
    }
}
