//! Making the most of the limits that the process was started under.

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Raises the soft limit on open files to the hard one, since each worker takes one.
pub fn raise_open_files() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    // If the system refuses, the coordinator admits fewer workers.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum.or(Some(1 << 13)), maximum });
}

/// Under `ulimit -v`, starts the process afresh with an allocator that reserves little address space. Otherwise glibc
/// reserves 64 MB for each thread, until an allocation fails, and the static command's mimalloc 1 GB at once.
pub fn spare_address_space() {
    let (variable, value) = match (cfg!(target_env = "gnu"), cfg!(target_env = "musl")) {
        (true, _) => ("MALLOC_ARENA_MAX", "1"),
        (_, true) => ("MIMALLOC_ARENA_RESERVE", "32MiB"),
        _ => return,
    };
    let is_due = getrlimit(Resource::As).current.is_some() && std::env::var_os(variable).is_none_or(|set| set != value);
    if is_due && let Ok(program) = std::env::current_exe() {
        // The program may be Python, which finds its virtual environment by the name that it was started with.
        let mut arguments = std::env::args_os();
        let name = arguments.next().unwrap_or_default();
        // It returns only if it fails, and the job may well fit anyway.
        let _ = Command::new(program).arg0(name).args(arguments).env(variable, value).exec();
    }
}
