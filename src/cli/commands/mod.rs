//! Each command: it reads its flags, calls the library and prints the result.

pub mod completions;
pub mod credentials;
mod dry_run;
pub mod export;
pub mod history;
pub mod launch;
pub mod period;
pub mod play;
pub mod query;
pub mod remove;
pub mod report;

mod retry;
pub mod status;

pub mod survey;
pub mod verify;
pub mod worker;
