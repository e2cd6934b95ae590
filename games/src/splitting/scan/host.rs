//! What passes between a scan and its caller.

use super::snapshot::Snapshot;
use crate::Error;

/// What a scan needs from its caller, since this crate does no I/O and starts no threads.
pub trait Host {
    /// Calls `work` on each of one or more threads, and waits for all.
    fn on_each_thread(&self, work: &(dyn Fn() + Sync));
    /// The lengths of the stored snapshots, ascending.
    fn stored_lens(&self) -> Vec<u64>;
    /// One of them, unless it is damaged.
    fn load(&self, len: u64) -> Option<Snapshot<'static>>;
    /// Offers the scan's state before work that is long, and that spoils the scan if it is interrupted.
    fn before_replay(&self, snapshot: &Snapshot);
    /// Whether to stop.
    fn is_interrupted(&self) -> bool;
}

/// Why a scan cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// Too many of the heaps so far are rare under every mask.
    NotSparse,
    /// This heap is a new rare one, or has a witness beyond the window.
    BeyondWindow(u64),
    /// A snapshot does not fit the game, or the values before it.
    BadSnapshot,
    /// The portable kernel disagrees at this heap.
    SpotCheckFailed(u64),
    /// The host asked to stop.
    Interrupted,
    /// Memory ran out or has a flipped bit, or a value needs 17 bits.
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Failed(error)
    }
}
