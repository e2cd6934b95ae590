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

/// Under `ulimit -v`, starts the process afresh with one heap for all threads. Otherwise glibc reserves 64 MB of address
/// space for each thread, until an allocation fails.
pub fn share_one_heap() {
    const VARIABLE: &str = "MALLOC_ARENA_MAX";
    let is_due = getrlimit(Resource::As).current.is_some() && std::env::var_os(VARIABLE).is_none_or(|most| most != "1");
    if let Some(program) = std::env::current_exe().ok().filter(|_| is_due && cfg!(target_env = "gnu")) {
        // It returns only if it fails, and the job may well fit anyway.
        let _ = Command::new(program).args(std::env::args_os().skip(1)).env(VARIABLE, "1").exec();
    }
}
