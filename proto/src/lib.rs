//! What mexwave's coordinator and workers say to each other, and how they come to trust each other.
//!
//! Both sides work with the checked types [`FromWorker`] and [`ToWorker`]; the generated types in [`wire`] are used
//! only to send and receive. A [`Join`] file tells a worker where to [`connect`] and holds the secret, and
//! [`Credentials`] are the coordinator's matching certificate, key and secret.

#![forbid(unsafe_code)]

mod breakage;
mod client;
mod convert;
mod credentials;
mod join;
mod message;
mod packing;
mod secret;
mod status;
mod timeout;

pub use breakage::cause_of_break;
pub use client::{Client, ConnectError, connect};
pub use convert::Malformed;
pub use credentials::{Credentials, protocol_of};
pub use join::{Join, JoinError};
pub use message::{
    CheckTask, CountTask, Finding, FromWorker, Hello, Lease, LeaseId, Prefix, Report, Stamp, Task, ToWorker, WorkerId,
};
pub use packing::{pack, unpack};
pub use secret::Secret;
pub use status::{Phase, State, Status, Timeline, WorkerState, WorkerStatus};
pub use timeout::Timeout;

/// The code generated from `mexwave.proto`.
#[allow(missing_docs, clippy::all, reason = "generated")]
pub mod wire {
    tonic::include_proto!("mexwave.v1");
}

/// The version of the protocol. A coordinator refuses callers with any other.
pub const PROTOCOL_VERSION: u32 = 2;
/// The port that a coordinator listens on unless told otherwise.
pub const DEFAULT_PORT: u16 = 7459;
