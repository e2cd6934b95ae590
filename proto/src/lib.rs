//! What mexwave's coordinator and workers say to each other, and how they come to trust each other.
//!
//! Both sides work with the checked types [`FromWorker`] and [`ToWorker`]; the generated types in [`wire`] are used
//! only to send and receive. A [`Join`] file tells a worker where to [`connect`] and holds the secret, and
//! [`Credentials`] are the coordinator's matching certificate, key and secret.
//!
//! Users need the `mexwave` crate, and of this one only what these pages show. The rest is plumbing between mexwave's
//! crates, and carries no promise.

#![forbid(unsafe_code)]

mod client;
mod convert;
mod credentials;
mod join;
mod message;
mod note;
mod packing;
mod secret;
mod status;
mod text;

pub use status::{Phase, State, Status, Timeline, WorkerStatus};
#[doc(hidden)]
pub use {
    client::{Client, ConnectError, connect},
    convert::Malformed,
    credentials::{Credentials, protocol_of},
    join::{Join, JoinError},
    message::{
        CheckTask, CountTask, Finding, FromWorker, Hello, Lease, LeaseId, Prefix, Report, Stamp, Task, ToWorker,
        WorkerId,
    },
    note::{Level, Note},
    packing::{pack, unpack},
    secret::Secret,
    status::WorkerState,
    text::as_text,
};

/// The code generated from `mexwave.proto`.
#[doc(hidden)]
#[allow(missing_docs, clippy::all, reason = "generated")]
pub mod wire {
    tonic::include_proto!("mexwave.v1");
}

/// The version of the protocol. A coordinator refuses callers with any other.
pub const PROTOCOL_VERSION: u32 = 2;
/// The port that a coordinator listens on unless told otherwise.
pub const DEFAULT_PORT: u16 = 7459;
/// How often either side pings a quiet connection, which also keeps it open through NAT.
#[doc(hidden)]
pub const KEEPALIVE_INTERVAL: std::time::Duration = std::time::Duration::from_secs(10);
/// How long a ping may go unanswered before the connection is given up.
#[doc(hidden)]
pub const KEEPALIVE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(20);

/// Makes text from a peer or a file safe to print: cuts it to `limit` characters, and replaces control characters and
/// text-direction overrides with `?`.
#[doc(hidden)]
pub fn printable(text: &str, limit: usize) -> String {
    let steers =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().take(limit).map(|letter| if steers(letter) { '?' } else { letter }).collect()
}
