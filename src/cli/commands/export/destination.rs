//! Where an export goes, and how much room there is. A file appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use mexwave_coordinator::Archive;
use mexwave_platform::{self as platform, Owner};
use rustix::fs::FileType;
use rustix::process::{Resource, getrlimit};

use crate::Error;
use crate::cli::output::write_failure;
use crate::cli::signals::Trap;

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// The extensions of formats that a file of rows could be mistaken for.
const FORMATS: &str = "7z arrow avro br bz2 db doc docx eps feather gif gz h5 hdf5 htm html ipynb jpeg jpg json jsonl lz4 \
    mat ndjson npy npz numbers ods odt parquet pdf pickle pkl png ps rar rdata rds sqlite svg tar tgz tif tiff tsv webp xls \
    xlsx xml xz yaml yml zip zst";

/// The file that `--output` names. `-` is standard output.
pub fn named_file(output: &Option<PathBuf>) -> Option<&Path> {
    output.as_deref().filter(|path| path.as_os_str() != "-")
}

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
                Err(_) if is_in(&run_dir.join(Archive::FOLDER)) => {
                    return Err(refuse("the run's tables are kept in that directory"));
                }
                Err(_) => return Ok(Destination::File(folder.join(name))),
            }
        }
        Err(refuse("its links go round in a circle"))
    }

    /// Fails if it is a file whose extension names a format, other than those that are `written`.
    pub fn refuse_other_formats(&self, written: &[&str], what_is_written: &str) -> Result<(), Error> {
        let Destination::File(path) = self else { return Ok(()) };
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if FORMATS.split(' ').any(|format| format == extension) && !written.contains(&extension.as_str()) {
            return Err(Error::invalid(format!("cannot write a .{extension} file: {what_is_written}")));
        }
        Ok(())
    }

    /// How many bytes can be written, and what sets that bound.
    pub fn room(&self) -> Option<(u64, &'static str)> {
        let disk = match self {
            Destination::File(path) => platform::disk(path),
            Destination::Stdout if is_plain(io::stdout()) => platform::disk_of_file(io::stdout()),
            _ => return None,
        };
        let memory = disk.filter(|disk| disk.is_in_memory).and_then(|_| platform::memory());
        let bounds = [
            (disk.map(|disk| disk.room.free), "free on its disk"),
            (memory.map(|(room, _)| room.free), "free in memory, where its directory is kept"),
            (getrlimit(Resource::Fsize).current, "allowed by this process's file-size limit (ulimit -f)"),
        ];
        bounds.into_iter().filter_map(|(bytes, bound)| Some((bytes?, bound))).min()
    }

    /// Writes to the file that was given as `name`. `None` means that it is a pipe whose reader went away.
    pub fn write<T>(&self, name: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<Option<T>> {
        let result = match self {
            Destination::File(path) => replace_unless_stopped(path, write),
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

/// Replaces a file. A signal meanwhile ends the process, and leaves no draft behind.
fn replace_unless_stopped<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let trap = Trap::set()?;
    platform::replace_file(path, Owner::User, |draft| {
        trap.remove_and_exit(draft.path().to_owned())?;
        write(draft.as_file_mut())
    })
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
