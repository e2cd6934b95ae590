//! Real processes of the real binary: answers, interruptions, damaged files, and the network.

mod advice;
mod answers;
mod checking;
mod codes;
mod connections;
mod history;
mod joining;
mod kills;
mod limits;
mod memory;
mod operating;
mod page;
mod periods;
mod readme;
mod releases;
mod resuming;
mod scan_files;
mod scans;
mod storage;
#[path = "../support/mod.rs"]
mod support;
mod surroundings;
mod unattended;
