//! Storage in memory that fails and crashes on request, for simulations.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use crate::{Error, ReadAt, Storage};

/// A directory that knows which of its bytes are synced. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Memory(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    files: BTreeMap<String, File>,
    writes_left: Option<u64>,
}

#[derive(Debug, Default)]
struct File {
    synced: Vec<u8>,
    current: Vec<u8>,
}

impl Memory {
    /// Lets this many more writes and syncs succeed. All later ones fail, until the next [`Memory::crash`].
    pub fn fail_after(&self, writes: u64) {
        self.state().writes_left = Some(writes);
    }

    /// Simulates a power failure. Each file's unsynced changes are lost, cut short, partly zeroed or kept, as `pick`
    /// decides: given n, it returns a number below n.
    pub fn crash(&self, mut pick: impl FnMut(usize) -> usize) {
        let mut state = self.state();
        state.writes_left = None;
        for File { synced, current } in state.files.values_mut().filter(|file| file.synced != file.current) {
            let same = synced.iter().zip(current.iter()).take_while(|(old, new)| old == new).count();
            let tear = same + pick(current.len() - same + 1);
            match pick(4) {
                0 => current.clone_from(synced),
                1 => current.truncate(tear),
                2 => current[same..tear].fill(0),
                _ => {}
            }
            synced.clone_from(current);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock()
    }

    fn change(&self, name: &str, with: impl FnOnce(&mut File)) -> Result<(), Error> {
        let mut state = self.state();
        if let Some(left) = &mut state.writes_left {
            *left =
                left.checked_sub(1).ok_or_else(|| Error::io("write", name)(io::Error::other("simulated failure")))?;
        }
        with(state.files.entry(name.to_owned()).or_default());
        Ok(())
    }
}

impl Storage for Memory {
    fn path(&self, name: &str) -> String {
        name.to_owned()
    }

    fn list(&self) -> Result<Vec<String>, Error> {
        Ok(self.state().files.keys().cloned().collect())
    }

    fn open(&self, name: &str) -> Result<Option<Box<dyn ReadAt>>, Error> {
        Ok(self.state().files.get(name).map(|file| Box::new(file.current.clone()) as Box<dyn ReadAt>))
    }

    fn append(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.change(name, |file| file.current.extend_from_slice(bytes))
    }

    fn truncate(&self, name: &str, len: u64) -> Result<(), Error> {
        self.change(name, |file| file.current.truncate(len as usize))
    }

    fn sync(&self, name: &str) -> Result<(), Error> {
        self.change(name, |file| file.synced.clone_from(&file.current))
    }

    fn replace(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.change(name, |file| *file = File { synced: bytes.to_vec(), current: bytes.to_vec() })
    }

    fn remove(&self, name: &str) -> Result<(), Error> {
        self.change(name, |_| {})?;
        self.state().files.remove(name);
        Ok(())
    }
}

impl ReadAt for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, len: usize) -> Result<Vec<u8>, Error> {
        let rest = self.get(offset as usize..).unwrap_or_default();
        Ok(rest[..len.min(rest.len())].to_vec())
    }
}
