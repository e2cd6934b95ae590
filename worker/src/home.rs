//! Finding a directory that no other worker is using.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mexwave_checkpoint::{DirectoryLock, Disk, Error};
use mexwave_proto::WorkerId;

use crate::WorkerStore;

/// A worker's own folder: a numbered, locked subfolder of the directory that workers were given.
pub struct Home {
    /// The folder.
    pub path: PathBuf,
    /// The worker's id, which is the same after a restart in this folder.
    pub id: WorkerId,
    /// The worker's name, made of the host name and the start of the id.
    pub name: String,
    /// The worker's checkpoints in this folder.
    pub store: WorkerStore,
    /// The folder's lock. Keep it for as long as the store is in use.
    pub lock: DirectoryLock,
}

impl Home {
    /// The id of a worker that is known by this name, whatever its folder and host.
    pub fn id_of(name: &str) -> WorkerId {
        WorkerId(blake3::hash(name.as_bytes()).as_bytes()[..8].iter().fold(0, |id, &byte| id << 8 | u64::from(byte)))
    }

    /// Takes the first free folder, so that a restarted worker finds a replica.
    pub fn take(directory: &Path) -> Result<Home, Error> {
        let host = gethostname::gethostname().to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let mut slot = 0u32;
        let (path, lock) = loop {
            slot += 1;
            let path = directory.join(format!("slot-{slot}"));
            // Look first: that is quick, while a failed `acquire` waits a moment for each slot.
            if DirectoryLock::holder(&path).is_some() {
                continue;
            }
            match DirectoryLock::acquire(&path) {
                Err(Error::Locked { .. }) => {}
                lock => break (path, lock?),
            }
        };
        let store = WorkerStore::open(Arc::new(Disk::new(&path).under(&lock)), rand::random())?;
        // Hash in the host name, so that copies of one directory on several machines get different ids.
        let mut hasher = blake3::Hasher::new();
        hasher.update(&store.identity().to_le_bytes()).update(host.as_bytes());
        let mut id = [0; 8];
        hasher.finalize_xof().fill(&mut id);
        let name = format!("{host}-{:02x}{:02x}", id[0], id[1]);
        Ok(Home { path, id: WorkerId(u64::from_be_bytes(id)), name, store, lock })
    }
}
