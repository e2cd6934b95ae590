//! The two files that let workers in: the coordinator's keys, and the join file.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use mexwave_checkpoint::{Error as StorageError, seal, unseal, write_file};
use mexwave_games::Job;
use mexwave_proto::{Credentials, Join};
use mexwave_worker::JoinSource;

use crate::{Error, Result, RunDirectory};

pub const KEYS: &str = "credentials";
const JOIN: &str = "join";
const OWNER_ONLY: u32 = 0o600;

/// The keys in a file that the user named.
pub fn read_keys(path: &Path) -> Result<Credentials> {
    if path.is_file() && matches!(JoinSource::File(path.to_owned()).read(None), Ok(Some(_))) {
        return Err(Error::invalid(format!("--credentials takes the file called `{KEYS}`, not the join file")));
    }
    read(path).map_err(|error| Error::invalid(format!("--credentials: {error}")))
}

fn read(path: &Path) -> Result<Credentials, StorageError> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(Join::LONGEST).read_to_end(&mut bytes));
    read.map_err(|cause| StorageError::Io { action: "read", path: name.clone(), cause })?;
    unseal(&name, &bytes)
}

/// A directory's keys, which are made if it has no sound ones. The caller holds its lock.
pub fn keys_of(run: &RunDirectory) -> Result<Credentials> {
    let path = run.path().join(KEYS);
    let loss = match read(&path) {
        Err(StorageError::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
            format!("{} is missing", path.display())
        }
        Err(damage @ StorageError::Damaged { .. }) => {
            fs::rename(&path, path.with_extension("damaged"))
                .map_err(Error::system(format!("set {} aside", path.display())))?;
            format!("{damage}, and is set aside")
        }
        keys => return Ok(keys?),
    };
    if run.path().join(JOIN).exists() {
        run.context.warn(format!("{loss}; the keys are new, so workers need the new join file"));
    }
    let keys = Credentials::generate().map_err(Error::system("make keys"))?;
    write_file(&path, &seal(&keys), OWNER_ONLY)?;
    Ok(keys)
}

/// Replaces a directory's join file, and returns its path.
pub fn write_join(dir: &Path, join: &Join) -> Result<PathBuf> {
    let path = dir.join(JOIN);
    write_file(&path, join.to_text().as_bytes(), OWNER_ONLY)?;
    Ok(path)
}

/// Makes the directory's join file, if it has one, tell the workers that did not hear it that the job is finished.
pub fn mark_finished(dir: &Path, job: &Job) -> Result<()> {
    let Ok(Some(mut join)) = JoinSource::File(dir.join(JOIN)).read(None) else { return Ok(()) };
    join.finished = Some(job.id());
    write_join(dir, &join).map(drop)
}
