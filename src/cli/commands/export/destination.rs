//! Where an export goes, and how much room there is. A file appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use mexwave_platform::{self as platform, Owner};
use rustix::fs::FileType;
use rustix::process::{Resource, getrlimit};

use crate::Error;
use crate::cli::output::write_failure;

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

pub enum Destination {
    /// No file was named.
    Stdout,
    /// The process's own stdout or stderr, by a name such as `/dev/stdout`. This is a copy of its descriptor, so what is
    /// written goes on where that has come to.
    Inherited(File),
    /// A pipe, a device or another open descriptor, which is added to.
    Stream,
    /// A plain file, which need not exist, with links followed.
    File(PathBuf),
}

fn is_plain(descriptor: impl AsFd) -> bool {
    rustix::fs::fstat(descriptor).is_ok_and(|found| FileType::from_raw_mode(found.st_mode).is_file())
}

impl Destination {
    pub fn new(output: Option<&Path>, run_dir: &Path) -> Result<Destination, Error> {
        let Some(given) = output else { return Ok(Destination::Stdout) };
        let refuse = |why: &str| Error::invalid(format!("cannot write {}: {why}", given.display()));
        if given.is_dir() || given.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(refuse("it is a directory"));
        }
        // Links are followed one at a time. The last may lead to no file yet, and one on the way may be an open
        // descriptor, whose file the shell would go on holding after it was replaced.
        let mut path = std::path::absolute(given).map_err(|cause| refuse(&cause.to_string()))?;
        for _ in 0..MOST_LINKS {
            let folder = path.parent().and_then(|parent| fs::canonicalize(parent).ok());
            let (folder, name) = folder.zip(path.file_name()).ok_or_else(|| refuse("its directory does not exist"))?;
            let is_in = |place: &Path| fs::canonicalize(place).is_ok_and(|place| place == folder);
            let is_own_descriptor = platform::DESCRIPTOR_FOLDERS.into_iter().map(Path::new).any(is_in);
            let inherited = match name.to_str() {
                Some("1") if is_own_descriptor => Some(io::stdout().as_fd().try_clone_to_owned()),
                Some("2") if is_own_descriptor => Some(io::stderr().as_fd().try_clone_to_owned()),
                _ => None,
            };
            if let Some(copy) = inherited {
                return copy
                    .map(|copy| Destination::Inherited(copy.into()))
                    .map_err(|cause| refuse(&cause.to_string()));
            }
            if is_own_descriptor || platform::is_in_process_folder(&folder) {
                return Ok(Destination::Stream);
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) if fs::metadata(&path).is_ok_and(|found| !found.is_file()) => return Ok(Destination::Stream),
                Err(_) if is_in(&run_dir.join("store")) => {
                    return Err(refuse("the run's tables are kept in that directory"));
                }
                Err(_) => return Ok(Destination::File(folder.join(name))),
            }
        }
        Err(refuse("its links go round in a circle"))
    }

    /// How many bytes can be written, and what sets that bound.
    pub fn room(&self) -> Option<(u64, &'static str)> {
        let free = match self {
            Destination::File(path) => platform::disk(path).map(|room| room.free),
            Destination::Stdout if is_plain(io::stdout()) => {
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
            Destination::File(path) => platform::replace_file(path, Owner::User, |draft| write(draft)),
            Destination::Inherited(file) => write(&mut &*file),
            _ => File::options().append(true).open(name).map_err(Into::into).and_then(|mut file| write(&mut file)),
        };
        result.map(Some).or_else(|error| match write_failure(&error) {
            Some(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(None),
            Some(cause) => Err(anyhow!("cannot write {}: {cause}", name.display())),
            None => Err(error),
        })
    }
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
