//! Streams table entries to one worker's replicas (its copies of the tables), no faster than it reads.

use std::collections::VecDeque;
use std::time::Duration;

use mexwave_games::Table;
use mexwave_proto::{Prefix, ToWorker};

/// The most bytes that may be sent and not yet acknowledged, which bounds the memory that a slow reader can cost. Over
/// a 20 ms link it allows 50 MB a second.
const WINDOW_BYTES: usize = 1 << 20;
/// A message takes up at least this much of the window, so that the number of tiny messages is bounded too.
const LEAST_BYTES: usize = 1 << 12;
/// The most bytes of entries in one message.
const MESSAGE_BYTES: usize = 1 << 18;

/// The state of the stream to one worker.
#[derive(Debug)]
pub(crate) struct Feed {
    /// For each table, how much the worker will have once it has read all that was sent.
    pub(crate) sent: Vec<u64>,
    /// The size of each unacknowledged message, and when it was sent.
    in_flight: VecDeque<(usize, Duration)>,
    shortest_round_trip: Duration,
}

impl Feed {
    pub(crate) fn new(sent: Vec<u64>) -> Feed {
        Feed { sent, in_flight: VecDeque::new(), shortest_round_trip: Duration::MAX }
    }

    /// The next message for one table, if any is due. Unless the worker is `waiting` for them, entries are gathered
    /// until they make a large message, so that many idle workers cost little.
    pub(crate) fn next(&mut self, now: Duration, table: usize, entries: &Table, waiting: bool) -> Option<ToWorker> {
        let (start, len, longest) = (self.sent[table], entries.len(), entries.kind().longest_slice());
        let is_due = start < len && (waiting || len == entries.capacity() || len - start >= longest / 8);
        if !is_due || self.in_flight.iter().map(|message| message.0).sum::<usize>() >= WINDOW_BYTES {
            return None;
        }
        let end = entries.end_within(start..start + longest, MESSAGE_BYTES);
        let (prefix, bytes) = (Prefix::of(table, entries, end)?, entries.slice(start..end).encode());
        self.sent[table] = end;
        self.in_flight.push_back((bytes.len().max(LEAST_BYTES), now));
        Some(ToWorker::Feed { start, prefix, entries: bytes })
    }

    /// Records that the worker has acknowledged the oldest message, and returns the shortest round trip so far.
    pub(crate) fn acknowledge(&mut self, now: Duration) -> Option<Duration> {
        let (_, sent_at) = self.in_flight.pop_front()?;
        self.shortest_round_trip = self.shortest_round_trip.min(now.saturating_sub(sent_at));
        Some(self.shortest_round_trip)
    }
}
