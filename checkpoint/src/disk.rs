//! Storage in a real directory.

use std::collections::HashMap;

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use mexwave_platform::{Owner, directory_of, replace_file, sync_directory, sync_file};
use parking_lot::Mutex;

use crate::claim::Claim;
use crate::{DirectoryLock, Error, ReadAt, Storage};

/// The files of one directory. It is made at the first write, so that reading changes nothing.
#[derive(Clone, Debug)]
pub struct Disk {
    directory: PathBuf,
    /// A file stays open from a write until its sync. A write that fails late, as on a network file system, is
    /// reported only to a descriptor that was open at the time.
    unsynced: Arc<Mutex<HashMap<String, File>>>,
    /// The lock that must still be held at each change, if any, and the folder as it was at the first change.
    lock: Option<Claim>,
    folder: Arc<OnceLock<Claim>>,
}

impl Disk {
    /// The storage in `directory`.
    pub fn new(directory: impl Into<PathBuf>) -> Disk {
        Disk { directory: directory.into(), unsynced: Arc::default(), lock: None, folder: Arc::default() }
    }

    /// Makes every change fail with [`Error::Lost`] once the lock is lost, or the folder deleted or replaced.
    pub fn under(self, lock: &DirectoryLock) -> Disk {
        Disk { lock: Some(lock.claim.clone()), ..self }
    }

    /// Durably gives a file another name, if it exists. That needs no free space.
    pub fn rename(&self, name: &str, new_name: &str) -> Result<(), Error> {
        self.confirm_claims()?;
        let renamed = fs::rename(self.directory.join(name), self.directory.join(new_name));
        let synced = renamed.and_then(|()| sync_directory(&self.directory));
        unless_missing(synced).map(drop).map_err(Error::io("rename", self.path(name)))
    }

    fn confirm_claims(&self) -> Result<(), Error> {
        self.lock.iter().chain(self.folder.get()).try_for_each(Claim::confirm)
    }

    fn prepare_change(&self) -> Result<(), Error> {
        self.confirm_claims()?;
        if !self.directory.is_dir() {
            let made = fs::create_dir_all(&self.directory).and_then(|()| sync_directory(directory_of(&self.directory)));
            made.map_err(Error::io("create", self.directory.display()))?;
        }
        if self.lock.is_some() && self.folder.get().is_none() {
            let file = File::open(&self.directory).map_err(Error::io("read", self.directory.display()))?;
            self.folder.get_or_init(|| Claim { path: self.directory.clone(), file: Arc::new(file) });
        }
        Ok(())
    }

    fn take_unsynced(&self, name: &str) -> Option<File> {
        self.unsynced.lock().remove(name)
    }

    fn change(
        &self,
        name: &str,
        action: &'static str,
        with: impl FnOnce(&File) -> io::Result<()>,
    ) -> Result<File, Error> {
        self.prepare_change()?;
        let open = || OpenOptions::new().create(true).append(true).open(self.directory.join(name));
        let file = self.take_unsynced(name).map_or_else(open, Ok);
        file.and_then(|file| with(&file).map(|()| file)).map_err(Error::io(action, self.path(name)))
    }
}

impl Storage for Disk {
    fn path(&self, name: &str) -> String {
        self.directory.join(name).display().to_string()
    }

    fn list(&self) -> Result<Vec<String>, Error> {
        let entries = fs::read_dir(&self.directory).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = unless_missing(entries).map_err(Error::io("read", self.directory.display()))?.unwrap_or_default();
        let files = entries.iter().filter(|entry| entry.path().is_file());
        Ok(files.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect())
    }

    fn open(&self, name: &str) -> Result<Option<Box<dyn ReadAt>>, Error> {
        let opened = File::open(self.directory.join(name)).and_then(|file| {
            Ok(Box::new(OpenFile { size: file.metadata()?.len(), file, path: self.path(name) }) as Box<dyn ReadAt>)
        });
        unless_missing(opened).map_err(Error::io("read", self.path(name)))
    }

    fn append(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let file = self.change(name, "write", |mut file| file.write_all(bytes))?;
        self.unsynced.lock().insert(name.to_owned(), file);
        Ok(())
    }

    fn truncate(&self, name: &str, len: u64) -> Result<(), Error> {
        self.change(name, "write", |file| file.set_len(len)).map(drop)
    }

    fn sync(&self, name: &str) -> Result<(), Error> {
        self.change(name, "sync", sync_file).map(drop)
    }

    fn replace(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.prepare_change()?;
        self.take_unsynced(name);
        write_file(&self.directory.join(name), bytes, 0o666).or_else(|error| self.confirm_claims().and(Err(error)))
    }

    fn remove(&self, name: &str) -> Result<(), Error> {
        self.confirm_claims()?;
        self.take_unsynced(name);
        unless_missing(fs::remove_file(self.directory.join(name)))
            .map(drop)
            .map_err(Error::io("remove", self.path(name)))
    }
}

/// Durably replaces the file at `path` with one that has these permissions, less the umask.
///
/// Readers, and whoever comes after a crash, see either the old contents or the new.
pub fn write_file(path: &Path, bytes: &[u8], mode: u32) -> Result<(), Error> {
    let replaced = replace_file(path, Owner::Program { mode }, |draft| draft.as_file().write_all(bytes));
    replaced.and_then(|()| sync_directory(directory_of(path))).map_err(Error::io("write", path.display()))
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

struct OpenFile {
    file: File,
    size: u64,
    path: String,
}

impl ReadAt for OpenFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, len: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; self.size.saturating_sub(offset).min(len as u64) as usize];
        match self.file.read_exact_at(&mut bytes, offset) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Err(Error::damaged(&self.path, "it was cut short while it was being read"))
            }
            result => result.map(|()| bytes).map_err(Error::io("read", &self.path)),
        }
    }
}
