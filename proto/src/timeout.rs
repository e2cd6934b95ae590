//! How long either side of a connection waits for the other.

use std::time::Duration;

/// How long silence is borne: 20 s by default. The related waits follow from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeout(pub Duration);

impl Default for Timeout {
    fn default() -> Timeout {
        Timeout(Duration::from_secs(20))
    }
}

impl Timeout {
    /// How long a ping may go unanswered, or a new connection unauthenticated, before it is closed.
    pub fn for_an_answer(self) -> Duration {
        self.0
    }

    /// How often either side pings a quiet connection, which also keeps it open through NAT.
    pub fn between_pings(self) -> Duration {
        self.0 / 2
    }

    /// How long a coordinator's loop may stand still before its health check fails.
    pub fn for_the_scheduler(self) -> Duration {
        self.0 / 2
    }
}
