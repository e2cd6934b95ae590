//! Simulated sessions. Like gRPC streams they keep messages in order, but they can be slow, stall, break and deliver
//! duplicates. "Up" is towards the coordinator, and "down" towards a worker.

use std::collections::BTreeMap;
use std::time::Duration;

use mexwave_coordinator::{Event, LOCAL_SESSION, SessionId};
use mexwave_proto::{Finding, FromWorker, Report, Task, ToWorker, wire};
use mexwave_worker::Event as NodeEvent;
use rand::Rng;

use crate::world::{SimEvent, World};

#[derive(Default)]
pub struct Network {
    /// The sessions that the coordinator takes to be open.
    open: BTreeMap<SessionId, Link>,
    last_session: SessionId,
    /// Every report that was ever sent, with its sender, to be sent again at a bad time.
    pub reports: Vec<(usize, Report)>,
    /// The sessions that one of them was slipped into.
    pub replayed_in: Vec<SessionId>,
    pub lies: u64,
}

struct Link {
    node: usize,
    /// When the last message of each direction arrives.
    up_at: Duration,
    down_at: Duration,
    /// For each table, how much the worker has been sent.
    fed: BTreeMap<usize, u64>,
    /// That of the last cut. It stays the same if a replica is cut and the table is not.
    epoch: u64,
}

impl World<'_> {
    pub fn dial(&mut self, node: usize) {
        if self.coordinator_host.process.is_none() {
            return self.after(50..500, SimEvent::Dial { node, boot: self.nodes[node].boot });
        }
        self.network.last_session += 1;
        let session = if self.nodes[node].is_local { LOCAL_SESSION } else { self.network.last_session };
        self.network
            .open
            .insert(session, Link { node, up_at: self.now, down_at: self.now, fed: BTreeMap::new(), epoch: 0 });
        self.nodes[node].session = Some(session);
        self.node_event(node, NodeEvent::Connected);
    }

    /// When a message that is sent now arrives, and how many copies of it.
    fn plan_delivery(&mut self, session: SessionId, is_up: bool) -> Option<(Duration, usize)> {
        let is_remote = session != LOCAL_SESSION;
        let longest = if is_remote && self.fault_occurs(0.02) { 800_000 } else { 6000 };
        let copies = 1 + usize::from(is_remote && self.fault_occurs(0.05));
        let delay = Duration::from_micros(if is_remote { self.random.random_range(3000..longest) } else { 0 });
        let link = self.network.open.get_mut(&session)?;
        let last = if is_up { &mut link.up_at } else { &mut link.down_at };
        *last = (self.now + delay).max(*last);
        Some((*last, copies))
    }

    pub fn send_up(&mut self, node: usize, mut message: Option<FromWorker>) {
        match &mut message {
            Some(FromWorker::Report(report)) => {
                self.note_if_spoilt(&report.finding);
                match &report.finding {
                    Finding::Contradiction { .. } => self.count("contradiction"),
                    Finding::Checked { task, .. } if task.recheck_of.is_none() => {
                        self.count("check of a segment in doubt")
                    }
                    _ => {}
                }
                if self.nodes[node].lies && self.should_falsify(&report.finding) {
                    self.falsify(&mut report.finding);
                }
                self.network.reports.push((node, report.clone()));
            }
            Some(FromWorker::Ready { begun, .. }) if !begun.is_empty() => self.count("resumed count"),
            Some(FromWorker::MemoryFault(_)) => {
                assert!(self.has_had_a_flip, "worker {node} has found a fault that is not there");
                self.count("worker's memory fault");
            }
            Some(FromWorker::Failed { .. }) if self.has_had_a_flip => {}
            // A lie is put in on the way, so the liar's own entries do not match what it is told to append.
            Some(FromWorker::Failed { lease: 0, .. }) if self.nodes[node].lies => {}
            // If the roster was lost, an old report can pass for one of this session, which the worker would still hold.
            Some(FromWorker::Failed { lease: 0, .. })
                if self.nodes[node].session.is_some_and(|session| self.network.replayed_in.contains(&session)) => {}
            Some(FromWorker::Failed { reason, .. }) => panic!("worker {node} could not do a shard: {reason}"),
            _ => {}
        }
        self.carry_up(node, message.map(|message| wire::FromWorker::from(message).try_into().unwrap()));
    }

    pub fn carry_up(&mut self, node: usize, message: Option<FromWorker>) {
        let Some(session) = self.nodes[node].session else { return };
        if let Some((time, copies)) = self.plan_delivery(session, true) {
            for _ in 0..copies {
                self.at(time, SimEvent::Up(session, message.clone()));
            }
        }
    }

    pub fn send_down(&mut self, session: SessionId, mut message: Option<ToWorker>) {
        let Some((time, copies)) = self.plan_delivery(session, false) else { return };
        let link = self.network.open.get_mut(&session).unwrap();
        let fed = &mut link.fed;
        match &message {
            None => _ = self.network.open.remove(&session),
            Some(ToWorker::Feed { prefix, entries, .. }) => {
                fed.insert(prefix.table, prefix.len);
                if entries.is_empty() {
                    self.count("own slice");
                }
            }
            Some(ToWorker::Cut { table, len: 0, epoch }) => {
                let was_fed = fed.remove(table).is_some();
                if std::mem::replace(&mut link.epoch, *epoch) == *epoch && was_fed {
                    self.count("axis dropped");
                }
            }
            Some(ToWorker::Cut { epoch, .. }) => link.epoch = *epoch,
            Some(ToWorker::Lease(lease)) => {
                if let Task::Table { table, range } = &lease.task
                    && fed.get(table).is_some_and(|&len| len < range.start)
                {
                    self.count("range ahead");
                }
            }
            _ => {}
        }
        if session != LOCAL_SESSION {
            let read =
                message.map(|message| ToWorker::try_from(wire::ToWorker::try_from(message).unwrap())).transpose();
            // A flipped bit in a task can make it malformed. The worker then hangs up.
            assert!(read.is_ok() || self.has_had_a_flip, "{read:?}");
            if read.is_err() {
                self.at(time, SimEvent::Up(session, None));
            }
            message = read.unwrap_or(None);
        }
        for _ in 0..copies {
            self.at(time, SimEvent::Down(session, message.clone()));
        }
    }

    pub fn arrive_up(&mut self, session: SessionId, message: Option<FromWorker>) {
        match message {
            _ if !self.network.open.contains_key(&session) => {}
            Some(message) => self.coordinator_event(Event::Message(session, message)),
            None => {
                self.send_down(session, None);
                self.coordinator_event(Event::Closed(session));
            }
        }
    }

    pub fn arrive_down(&mut self, session: SessionId, message: Option<ToWorker>) {
        let Some(node) = self.nodes.iter().position(|node| node.session == Some(session)) else { return };
        match message {
            Some(message) => self.node_event(node, NodeEvent::Message(message)),
            None => self.disconnect(node),
        }
    }

    fn disconnect(&mut self, node: usize) {
        self.nodes[node].session = None;
        self.after(20..500, SimEvent::Dial { node, boot: self.nodes[node].boot });
        self.node_event(node, NodeEvent::Disconnected);
    }

    /// Holds back a worker's messages in both directions for a while, then delivers them all.
    pub fn partition(&mut self, node: usize) {
        let healed = self.now + Duration::from_millis(self.random.random_range(200..6000));
        for link in self.network.open.values_mut().filter(|link| link.node == node) {
            link.up_at = link.up_at.max(healed);
            link.down_at = link.down_at.max(healed);
        }
    }

    /// The worker loses its session and the messages on their way to it. The coordinator may notice only after the
    /// worker has opened a new one.
    pub fn break_session(&mut self, node: usize) {
        if let Some(session) = self.nodes[node].session {
            self.after(0..4000, SimEvent::Up(session, None));
            self.disconnect(node);
        }
    }

    pub fn drop_all_sessions(&mut self) {
        for (session, link) in std::mem::take(&mut self.network.open) {
            if session == LOCAL_SESSION {
                self.crash_node(link.node);
            } else {
                self.after(0..2000, SimEvent::Down(session, None));
            }
        }
    }
}
