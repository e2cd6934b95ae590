//! Where an export goes, and how much room there is. A file appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use rustix::fs::FileType;
use rustix::process::{Resource, getrlimit};

use crate::cli::failure::Failure;
use crate::cli::output::write_failure;
use crate::estimate::machine;

pub enum Destination {
    Stdout,
    /// A pipe or a device, which is written in place.
    Stream,
    /// A plain file, with links followed.
    File(PathBuf),
}

impl Destination {
    /// Whether the export goes to a plain file, by name or through stdout.
    fn is_file(output: Option<&Path>) -> bool {
        match output {
            Some(path) => fs::metadata(path).map_or(true, |found| found.is_file()),
            None => rustix::fs::fstat(io::stdout()).is_ok_and(|found| FileType::from_raw_mode(found.st_mode).is_file()),
        }
    }

    pub fn new(output: Option<&Path>, run_dir: &Path) -> Result<Destination, Failure> {
        let Some(path) = output else { return Ok(Destination::Stdout) };
        let refuse = |why: &str| Failure::Usage(format!("cannot write {}: {why}", path.display()));
        if path.is_dir() {
            return Err(refuse("it is a directory"));
        }
        // Replacing what /dev/stdout leads to would leave the shell holding a deleted file.
        if !Destination::is_file(output) || path.starts_with("/dev/fd") || path == Path::new("/dev/stdout") {
            return Ok(Destination::Stream);
        }
        let absolute = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        let absolute = absolute.map_err(|cause| refuse(&cause.to_string()))?;
        let parent = absolute.parent().and_then(|parent| fs::canonicalize(parent).ok());
        let parent = parent.ok_or_else(|| refuse("its directory does not exist"))?;
        if fs::canonicalize(run_dir.join("store")).is_ok_and(|store| store == parent) {
            return Err(refuse("the run's tables are kept in that directory"));
        }
        Ok(Destination::File(absolute))
    }

    /// How many bytes can be written, and what sets that bound.
    pub fn room(&self) -> Option<(u64, &'static str)> {
        let free = match self {
            Destination::File(path) => machine::disk(path),
            Destination::Stdout if Destination::is_file(None) => {
                let disk = rustix::fs::fstatvfs(io::stdout()).ok().filter(|disk| disk.f_blocks > 0);
                disk.map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize))
            }
            _ => return None,
        };
        let limit = getrlimit(Resource::Fsize).current;
        let bounds = [(free, "free on its disk"), (limit, "allowed by this process's file-size limit (ulimit -f)")];
        bounds.into_iter().filter_map(|(bytes, bound)| Some((bytes?, bound))).min()
    }

    /// Writes to the file that was given as `name`. `None` means that it is a pipe whose reader went away.
    pub fn write<T>(&self, name: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<Option<T>> {
        let result = match self {
            Destination::File(path) => replace(path, write),
            _ => File::options().append(true).open(name).map_err(Into::into).and_then(|mut file| write(&mut file)),
        };
        result.map(Some).or_else(|error| match write_failure(&error) {
            Some(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(None),
            Some(cause) => Err(anyhow!("cannot write {}: {cause}", name.display())),
            None => Err(error),
        })
    }
}

/// Writes a draft beside `path`, and renames it once it is whole.
fn replace<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut draft = tempfile::Builder::new()
        .prefix(path.file_name().unwrap_or_default())
        .suffix(".partial")
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(path))?;
    let written = write(draft.as_file_mut())?;
    draft.as_file().sync_data()?;
    draft.persist(path).map_err(io::Error::from)?;
    Ok(written)
}

/// How many bytes `write` writes.
pub fn size_of<T>(write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<u64> {
    struct Counter(u64);
    impl Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len() as u64;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    write(&mut counter).map(|_| counter.0)
}
