//! What differs between Linux and macOS. The other crates use only what both systems share.
//!
//! | what | Linux | macOS |
//! |---|---|---|
//! | cores and memory | those of the machine, within the process's affinity and cgroups | those of the machine |
//! | syncing a file | `fdatasync` | `F_FULLFSYNC`, or `fsync` on a file system that lacks it |
//! | the lock of a killed process | free as soon as `/proc` shows that it has ended | free after 5 s of silence |
//! | SIGHUP | a clean stop, unless under `nohup` | left as it is, so it acts as a kill |

#![forbid(unsafe_code)]

mod disks;
mod files;
mod limits;
mod processes;
mod replace;
mod resources;

pub use disks::{FileSystem, disk, disk_of_file};
pub use files::{DESCRIPTOR_FOLDERS, is_in_process_folder, sync_directory, sync_file};
pub use limits::{raise_open_files, spare_address_space};
pub use processes::{heeds_hangup, is_dying, living_process, process_table};
pub use replace::{Owner, directory_of, replace_file};
pub use resources::{Room, address_space, cores, memory, thread_time};
