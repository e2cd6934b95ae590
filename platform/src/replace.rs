//! Replacing a file so that readers, and whoever comes after a crash, see either the old contents or the new.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::files::sync_file;

/// Whose file is replaced. That decides the name and the permissions of its draft.
#[derive(Clone, Copy, Debug)]
pub enum Owner {
    /// One process writes the file, under a lock. The draft is always `NAME.new`, so the next write removes one that a
    /// crash left behind.
    Program {
        /// The permissions, less the umask.
        mode: u32,
    },
    /// The user named the file, and may name it in two commands at once. So each draft has a name of its own, which
    /// ends in `.partial`. The file keeps its permissions.
    User,
}

/// The directory that holds a file.
pub fn directory_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// Lets `write` fill a draft beside `path`, syncs the draft and renames it. If anything fails, the draft is removed.
pub fn replace_file<T, E: From<io::Error>>(
    path: &Path,
    owner: Owner,
    write: impl FnOnce(&mut NamedTempFile) -> Result<T, E>,
) -> Result<T, E> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(path.file_name().unwrap_or_default());
    match owner {
        Owner::Program { mode } => {
            remove_leftover_draft(path)?;
            builder.rand_bytes(0).suffix(".new").permissions(Permissions::from_mode(mode))
        }
        Owner::User => builder.suffix(".partial").permissions(Permissions::from_mode(0o666)),
    };
    let mut draft = builder.tempfile_in(directory_of(path))?;
    if let Owner::User = owner
        && let Ok(replaced) = fs::metadata(path)
    {
        draft.as_file().set_permissions(replaced.permissions())?;
    }
    let written = write(&mut draft)?;
    sync_file(draft.as_file())?;
    draft.persist(path).map_err(io::Error::from)?;
    Ok(written)
}

fn remove_leftover_draft(path: &Path) -> io::Result<()> {
    let mut draft = path.as_os_str().to_owned();
    draft.push(".new");
    match fs::remove_file(draft) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
