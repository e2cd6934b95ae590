//! Streams table entries to one worker's replicas (its copies of the tables), no faster than it reads.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use mexwave_games::Table;
use mexwave_proto::{Prefix, ToWorker, pack};

/// The most bytes that may be sent and not yet acknowledged, which bounds the memory that a slow reader can cost. Over
/// a 20 ms link it allows 50 MB a second.
const WINDOW_BYTES: usize = 1 << 20;
/// A message takes up at least this much of the window, so that the number of tiny messages is bounded too.
const LEAST_BYTES: usize = 1 << 12;
/// The most bytes of entries that are read from a table for one message.
const MESSAGE_BYTES: usize = 1 << 18;
/// The most bytes of packed slices that are kept for other workers.
const CACHE_BYTES: usize = 1 << 24;

/// The slices that were packed or reported last, so that each is packed once, however many workers need it.
#[derive(Debug, Default)]
pub(crate) struct PackedSlices {
    /// By table and start: the end and the bytes.
    slices: BTreeMap<(usize, u64), (u64, Vec<u8>)>,
    /// Their keys and sizes, oldest first.
    ages: VecDeque<((usize, u64), usize)>,
    bytes: usize,
}

impl PackedSlices {
    pub(crate) fn insert(&mut self, table: usize, range: Range<u64>, packed: Vec<u8>) {
        let key = (table, range.start);
        let size = packed.len().max(LEAST_BYTES);
        self.slices.insert(key, (range.end, packed));
        self.ages.push_back((key, size));
        self.bytes += size;
        while self.bytes > CACHE_BYTES
            && let Some((oldest, size)) = self.ages.pop_front()
        {
            self.slices.remove(&oldest);
            self.bytes -= size;
        }
    }

    /// The end and the bytes of a slice from `range.start` on, within the range.
    fn get(&mut self, table: usize, entries: &Table, range: Range<u64>) -> (u64, Vec<u8>) {
        let next = self.slices.range((table, range.start)..(table, range.end)).next();
        let limit = match next {
            Some((&(_, start), _)) if start > range.start => start,
            Some((_, (end, packed))) if *end <= range.end => return (*end, packed.clone()),
            _ => range.end,
        };
        let end = entries.end_within(range.start..limit, MESSAGE_BYTES);
        let packed = pack(entries.kind(), &entries.slice(range.start..end));
        self.insert(table, range.start..end, packed.clone());
        (end, packed)
    }
}

/// The state of the stream to one worker.
#[derive(Debug)]
pub(crate) struct Feed {
    /// For each table, how much the worker will have once it has read all that was sent.
    pub(crate) sent: Vec<u64>,
    /// The slices beyond `sent` that the worker computed and still has: by table and start, their ends.
    own: BTreeMap<(usize, u64), u64>,
    /// The size of each unacknowledged message, and when it was sent.
    in_flight: VecDeque<(usize, Duration)>,
    shortest_round_trip: Duration,
}

impl Feed {
    pub(crate) fn new(sent: Vec<u64>) -> Feed {
        Feed { sent, own: BTreeMap::new(), in_flight: VecDeque::new(), shortest_round_trip: Duration::MAX }
    }

    /// Records that a slice which this worker reported has been appended to the table.
    pub(crate) fn accept_own(&mut self, table: usize, range: Range<u64>) {
        self.own.insert((table, range.start), range.end);
    }

    /// Records that the worker is told to keep only `len` entries. It then drops the slices that it has reported.
    pub(crate) fn cut(&mut self, table: usize, len: u64) {
        self.sent[table] = len;
        self.own.retain(|key, _| key.0 != table);
    }

    /// The next message for one table, if any is due. Unless the worker is `waiting` for them, entries are gathered
    /// until they make a large message, so that many idle workers cost little.
    pub(crate) fn next(
        &mut self,
        now: Duration,
        (table, entries): (usize, &Table),
        waiting: bool,
        cache: &mut PackedSlices,
    ) -> Option<ToWorker> {
        let start = self.sent[table];
        let len = entries.len();
        let longest = entries.kind().longest_slice();
        let own = self.own.range((table, start)..(table + 1, 0)).next().map(|(&(_, start), &end)| start..end);
        let is_due =
            start < len && (waiting || own.is_some() || len == entries.capacity() || len - start >= longest / 8);
        if !is_due || self.in_flight.iter().map(|message| message.0).sum::<usize>() >= WINDOW_BYTES {
            return None;
        }
        let limit = own.map_or(len, |own| own.start).min(start + longest);
        let (end, bytes) = match self.own.remove(&(table, start)) {
            Some(end) => (end, Vec::new()),
            None => cache.get(table, entries, start..limit),
        };
        let prefix = Prefix::of(table, entries, end)?;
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
