//! What mexwave's coordinator and workers say to each other, and how they come to trust each other.
//!
//! Both sides work with the checked types [`FromWorker`] and [`ToWorker`]; the generated types in [`wire`] are used
//! only to send and receive. A [`Join`] file tells a worker where to [`connect`] and holds the secret, and
//! [`Credentials`] are the coordinator's matching certificate, key and secret.

#![forbid(unsafe_code)]

mod client;
mod convert;
mod credentials;
mod features;
mod join;
mod message;
mod packing;
mod status;
mod text;

pub use client::{Client, ConnectError, connect};
pub use convert::Malformed;
pub use credentials::{Credentials, Secret};
pub use features::Features;
pub use join::{Join, JoinError};
pub use message::{
    CheckTask, CountTask, Finding, FromWorker, Hello, Lease, LeaseId, Prefix, Report, Task, ToWorker, WorkerId,
};
pub use packing::{pack, unpack};
pub use status::{Phase, State, Status, Timeline, WorkerStatus};
pub use text::as_text;

/// The code generated from `mexwave.proto`.
#[allow(missing_docs, clippy::all, reason = "generated")]
pub mod wire {
    tonic::include_proto!("mexwave.v1");
}

/// The version of the protocol. A coordinator refuses callers with any other.
pub const PROTOCOL_VERSION: u32 = 1;
/// The port that a coordinator listens on unless told otherwise.
pub const DEFAULT_PORT: u16 = 7459;
/// How often either side pings a quiet connection, which also keeps it open through NAT.
pub const KEEPALIVE_INTERVAL: std::time::Duration = std::time::Duration::from_secs(10);
/// How long a ping may go unanswered before the connection is given up.
pub const KEEPALIVE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(20);

/// Makes text from a peer or a file safe to print: cuts it to `limit` characters, and replaces control characters and
/// text-direction overrides with `?`.
pub fn printable(text: &str, limit: usize) -> String {
    let steers =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().take(limit).map(|letter| if steers(letter) { '?' } else { letter }).collect()
}
