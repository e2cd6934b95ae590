//! The file operations that the rest of the crate is built on.

use crate::Error;

/// A flat directory of files.
///
/// What is appended to a file, or cut from it, may be undone by a crash until the file is synced.
pub trait Storage: Send + Sync {
    /// How to name a file to the user.
    fn path(&self, name: &str) -> String;
    /// The names of all files.
    fn list(&self) -> Result<Vec<String>, Error>;
    /// Opens a file for reading, if it exists.
    fn open(&self, name: &str) -> Result<Option<Box<dyn ReadAt>>, Error>;
    /// Adds bytes to the end of a file, which is made if need be.
    fn append(&self, name: &str, bytes: &[u8]) -> Result<(), Error>;
    /// Shortens a file, which is made if need be.
    fn truncate(&self, name: &str, len: u64) -> Result<(), Error>;
    /// Makes a file's present contents survive a crash. A new file's name is durable only after a later `replace`.
    fn sync(&self, name: &str) -> Result<(), Error>;
    /// Durably replaces a file. A crash leaves either the old contents or the new.
    fn replace(&self, name: &str, bytes: &[u8]) -> Result<(), Error>;
    /// Removes a file, if it exists.
    fn remove(&self, name: &str) -> Result<(), Error>;

    /// The whole of a file, if it exists.
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        self.open(name)?.map(|file| file.read_at(0, usize::MAX)).transpose()
    }
}

/// An open file.
pub trait ReadAt: Send + Sync {
    /// Its length when it was opened.
    fn size(&self) -> u64;
    /// Up to `len` bytes from `offset` on; fewer only at the end of the file.
    fn read_at(&self, offset: u64, len: usize) -> Result<Vec<u8>, Error>;
}
