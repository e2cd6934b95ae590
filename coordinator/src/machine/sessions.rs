//! Opens and closes workers' sessions, and sends them leases and table entries.

use std::collections::BTreeSet;
use std::time::Duration;

use mexwave_proto::{CountTask, FromWorker, Hello, Lease, Prefix, Stamp, Task, ToWorker, WorkerId};

use super::doubts::Awaited;
use super::feed::Feed;
use super::{Action, Coordinator, Ending, LOCAL_SESSION, SessionId};
use crate::scheduler::{Order, Shard};
use crate::{Error, Notice, NoticeKind};

const MOST_THREADS: u32 = 4096;
/// The most prefixes examined in a `Ready` message, since each may cost a block of hashing.
const MOST_PREFIXES: usize = 256;
/// A worker that was heard from within this time counts as alive.
const ALIVE_WITHIN: Duration = Duration::from_secs(1);
/// A worker that has not been heard from for this long is said to be silent in the log.
const SILENT_AFTER: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct Session {
    pub(super) worker: WorkerId,
    pub(super) boot: u64,
    pub(super) threads: u32,
    pub(super) awaited: Awaited,
    /// Whether the same process had this worker's previous session, so that only the connection was lost.
    same_process: bool,
    /// `None` until the worker has sent `Ready`.
    pub(super) feed: Option<Feed>,
}

/// A worker that has been heard from since the coordinator started.
#[derive(Debug)]
pub(super) struct Contact {
    pub(super) session: Option<SessionId>,
    pub(super) heard: Duration,
    boot: u64,
    pub(super) was_lost: bool,
    /// Whether it has been said to be silent, and has not been heard from since.
    is_silent: bool,
}

/// How a session ended.
pub(super) enum Parting<'a> {
    /// On purpose, by either side.
    Left,
    /// Without a word, for this reason. The worker may have crashed.
    Lost(&'a str),
}

impl Coordinator {
    pub(super) fn receive(&mut self, id: SessionId, message: FromWorker) {
        let Some(session) = self.sessions.get_mut(&id) else {
            return match message {
                FromWorker::Hello(hello) => self.greet(id, hello),
                _ => self.actions.push(Action::Close(id)),
            };
        };
        let worker = session.worker;
        let boot = session.boot;
        let now = self.now;
        if let Some(contact) = self.contacts.get_mut(&worker) {
            contact.heard = now;
        }
        self.scheduler.hear(now, worker);
        match (message, &mut session.feed) {
            (FromWorker::Goodbye, _) => self.close(id, Parting::Left),
            (FromWorker::Intact(inspection), _) => self.take_passed_inspection(Stamp { boot, inspection }),
            (FromWorker::MemoryFault(part), _) => self.take_memory_fault(id, worker, part),
            (FromWorker::Ready { prefixes, begun }, None) => self.admit(id, &prefixes, &begun),
            // A repeat does no harm.
            (FromWorker::Hello(_) | FromWorker::Ready { .. }, _) | (_, None) => {}
            (FromWorker::Fed, Some(feed)) => {
                if let Some(round_trip) = feed.acknowledge(now) {
                    self.scheduler.set_round_trip(worker, round_trip);
                }
            }
            (FromWorker::Heartbeat(steps), _) => {
                for (lease, steps) in steps {
                    if self.scheduler.steps_of(lease).is_some_and(|before| before < steps) {
                        self.clocks.progressed(now);
                    }
                    self.scheduler.note_steps(now, worker, lease, steps);
                }
            }
            (FromWorker::Failed { lease, reason }, _) => {
                let name = self.roster.name(worker);
                self.note(
                    Notice::new(NoticeKind::ShardFailed, format!("worker {name} could not do a shard: {reason}"))
                        .about(&name),
                );
                self.clocks.shard_failed();
                self.scheduler.fail(now, worker, lease);
                // A replica that fails its digest may be due to a flipped bit here, so check this side's tables.
                self.suspect_own_memory();
            }
            // No inspection would vouch for it: its boot is over, or the run is about to be.
            (FromWorker::Report(report), _) if report.stamp.boot != boot || self.stop_by.is_some() => {}
            (FromWorker::Report(report), _) => {
                let lease = report.lease;
                session.awaited.add(report.stamp.inspection);
                if let Err(fault) = self.take_report(id, worker, report) {
                    let name = self.roster.name(worker);
                    self.note(
                        Notice::new(NoticeKind::ReportRefused, format!("refused a report from worker {name}: {fault}"))
                            .about(&name),
                    );
                    self.scheduler.fail(now, worker, lease);
                    self.close(id, Parting::Left);
                    self.suspect_own_memory();
                    if id == LOCAL_SESSION {
                        self.end(Ending::Failed(Error::LocalFault { what: "a shard".to_owned() }));
                    }
                }
            }
        }
    }

    /// Closing the session abandons all that the worker has not vouched for.
    fn take_memory_fault(&mut self, id: SessionId, worker: WorkerId, part: String) {
        if id == LOCAL_SESSION {
            return self.end(Ending::Failed(Error::MemoryFault { part }));
        }
        let name = self.roster.name(worker);
        let message = format!(
            "worker {name} has found a flipped bit in its memory, in the {part}; its latest results are done again"
        );
        self.note(Notice::new(NoticeKind::MemoryFault, message).about(&name));
        self.close(id, Parting::Left);
    }

    fn greet(&mut self, id: SessionId, Hello { id: claimed, boot, name, threads, kernel }: Hello) {
        // The local worker takes the lowest id that is not banned, so that it can work again after a wrong result.
        let fresh = (0..).map(WorkerId).find(|worker| !self.banned.contains(worker));
        // Two live processes with one id were started from copies of a directory. The second gets another id, so that
        // they do not evict each other.
        let is_alive = |other: &Contact| other.session.is_some() && self.now < other.heard + ALIVE_WITHIN;
        let is_duplicate = self.contacts.get(&claimed).is_some_and(|other| other.boot != boot && is_alive(other));
        let claimed = if is_duplicate { WorkerId(claimed.0 ^ boot) } else { claimed };
        let worker = if id == LOCAL_SESSION { fresh.unwrap_or(claimed) } else { claimed };
        let earlier = self.contacts.get(&worker);
        let same_process = earlier.is_some_and(|contact| contact.boot == boot);
        let earlier = earlier.and_then(|contact| contact.session);
        if self.banned.contains(&worker) {
            self.actions.push(Action::Send(id, ToWorker::Banned));
        }
        if self.banned.contains(&worker) || earlier == Some(LOCAL_SESSION) {
            return self.actions.push(Action::Close(id));
        }
        if let Some(earlier) = earlier {
            self.close(earlier, Parting::Lost(if same_process { "it has connected anew" } else { "it was restarted" }));
        }
        let threads = threads.clamp(1, MOST_THREADS);
        if id != LOCAL_SESSION {
            let message =
                format!("worker {name} joined: {threads} thread{}, {kernel}", if threads == 1 { "" } else { "s" });
            self.note(Notice::new(NoticeKind::WorkerJoined, message).about(&name));
        }
        let entry = self.roster.of(worker);
        entry.name = name;
        entry.kernel = kernel;
        entry.threads = threads;
        self.contacts
            .insert(worker, Contact { session: Some(id), heard: self.now, boot, was_lost: false, is_silent: false });
        self.sessions
            .insert(id, Session { worker, boot, threads, awaited: Awaited::default(), same_process, feed: None });
        self.send(id, ToWorker::Welcome { job: self.job.clone(), epoch: self.roster.epoch });
    }

    /// Opens a new session for the worker in this process, which gives it a new id.
    pub(super) fn restart_local_session(&mut self) {
        let Some(&Session { worker, boot, threads, .. }) = self.sessions.get(&LOCAL_SESSION) else { return };
        self.remove_session(LOCAL_SESSION, Parting::Left);
        let before = self.roster.of(worker);
        let hello = Hello { id: worker, boot, name: before.name.clone(), threads, kernel: before.kernel.clone() };
        self.greet(LOCAL_SESSION, hello);
    }

    /// Handles `Ready`: cuts each replica to the longest prefix that both sides have, and leases the worker the counts
    /// that it had begun.
    fn admit(&mut self, id: SessionId, prefixes: &[Prefix], begun: &[CountTask]) {
        let mut agreed = vec![0; self.tables.len()];
        for prefix in prefixes.iter().take(MOST_PREFIXES) {
            if agreed.get(prefix.table).is_some_and(|&len| len < prefix.len) && prefix.is_in(&self.tables) {
                agreed[prefix.table] = prefix.len;
            }
        }
        let Some(session) = self.sessions.get_mut(&id) else { return };
        let worker = session.worker;
        let threads = session.threads;
        session.feed = Some(Feed::new(agreed.clone()));
        self.scheduler.join(self.now, worker, threads, session.same_process);
        for (table, len) in agreed.into_iter().enumerate() {
            self.cut_replica(id, table, len);
        }
        self.scheduler.share_axes();
        for chore in begun.iter().filter_map(|task| self.chores.asking_for(task)).take(threads as usize) {
            self.scheduler.reclaim(self.now, worker, chore);
        }
    }

    /// Leaves a ready worker with at most `len` entries of a table. The local one gets the table itself.
    pub(super) fn cut_replica(&mut self, id: SessionId, table: usize, len: u64) {
        let Some(Session { worker, feed: Some(feed), .. }) = self.sessions.get_mut(&id) else { return };
        let entries = &self.tables[table];
        let (len, message) = match feed.sent[table].min(len) {
            _ if id == LOCAL_SESSION => (entries.len(), ToWorker::Share { table, entries: entries.clone() }),
            len => (len, ToWorker::Cut { table, len, epoch: self.roster.epoch }),
        };
        feed.cut(table, len);
        self.scheduler.set_replica(*worker, table, len);
        self.actions.push(Action::Send(id, message));
    }

    pub(super) fn close(&mut self, id: SessionId, parting: Parting) {
        self.remove_session(id, parting);
        self.actions.push(Action::Close(id));
    }

    pub(super) fn remove_session(&mut self, id: SessionId, parting: Parting) {
        let Some(Session { worker, .. }) = self.sessions.remove(&id) else { return };
        let crashed = matches!(parting, Parting::Lost(_));
        let name = self.roster.name(worker);
        if let Some(contact) = self.contacts.get_mut(&worker) {
            (contact.session, contact.was_lost) = (None, crashed);
        }
        self.scheduler.leave(self.now, worker, crashed);
        self.review_soon();
        let notice = match parting {
            Parting::Left => Notice::new(NoticeKind::WorkerLeft, format!("worker {name} left")),
            Parting::Lost(cause) => Notice::new(NoticeKind::WorkerLost, format!("worker {name} was lost: {cause}")),
        };
        self.note(notice.about(&name));
    }

    /// Says which workers have fallen silent, and which have been heard from again.
    fn note_silences(&mut self) {
        let mut notices = Vec::new();
        for (&worker, contact) in self.contacts.iter_mut().filter(|(_, contact)| contact.session.is_some()) {
            let is_silent = self.now > contact.heard + SILENT_AFTER;
            if is_silent != std::mem::replace(&mut contact.is_silent, is_silent) {
                let name = self.roster.name(worker);
                notices.push(
                    if is_silent {
                        Notice::new(
                            NoticeKind::WorkerSilent,
                            format!("worker {name} is silent, so it is frozen or cut off"),
                        )
                    } else {
                        Notice::new(NoticeKind::WorkerBack, format!("worker {name} answers again"))
                    }
                    .about(&name),
                );
            }
        }
        for notice in notices {
            self.note(notice);
        }
    }

    /// Sends table entries, so that the scheduler knows who has caught up; then the scheduler's leases and revocations;
    /// then the entries that the new leases are waiting for.
    pub(super) fn dispatch(&mut self) {
        self.note_silences();
        self.feed();
        let orders = self.scheduler.poll(self.now);
        let any = !orders.is_empty();
        for Order { worker, lease, shard } in orders {
            tracing::debug!(worker = self.roster.name(worker), lease, ?shard, "lease granted or revoked");
            let task = shard.and_then(|shard| match shard {
                Shard::Range { table, range } => Some(Task::Table { table, range }),
                Shard::Chore(chore) => self.chores.task(chore).cloned(),
            });
            let epoch = self.roster.epoch;
            let message =
                task.map_or(ToWorker::Revoke(lease), |task| ToWorker::Lease(Lease { id: lease, epoch, task }));
            if let Some(session) = self.contacts.get(&worker).and_then(|contact| contact.session) {
                self.send(session, message);
            }
        }
        self.free_replicas();
        if any {
            self.feed();
        }
    }

    /// Empties the replicas of the axes that their workers no longer work on. The leases on them have been revoked.
    fn free_replicas(&mut self) {
        let mut unneeded = Vec::new();
        for (&id, Session { worker, feed, .. }) in self.sessions.iter().filter(|(id, _)| **id != LOCAL_SESSION) {
            let held = feed.iter().flat_map(|feed| feed.sent.iter().enumerate().filter(|(_, sent)| **sent > 0));
            unneeded
                .extend(held.filter(|&(table, _)| !self.scheduler.needs(*worker, table)).map(|(table, _)| (id, table)));
        }
        for (id, table) in unneeded {
            self.cut_replica(id, table, 0);
        }
    }

    /// Sends each worker the entries that it lacks, starting with those whose ranges are nearest the frontier.
    fn feed(&mut self) {
        for table in 0..self.tables.len() {
            let mut served = BTreeSet::new();
            let waiting = self.scheduler.resolvers(table).filter_map(|worker| self.contacts.get(&worker)?.session);
            let queue = waiting.map(|id| (id, true)).chain(self.sessions.keys().map(|&id| (id, false)));
            for (id, waiting) in queue.filter(|(id, _)| served.insert(*id)).collect::<Vec<_>>() {
                let Some(Session { worker, feed: Some(feed), .. }) = self.sessions.get_mut(&id) else { continue };
                if id != LOCAL_SESSION {
                    while self.scheduler.needs(*worker, table)
                        && let Some(message) =
                            feed.next(self.now, (table, &self.tables[table]), waiting, &mut self.packed)
                    {
                        self.actions.push(Action::Send(id, message));
                        self.scheduler.set_replica(*worker, table, feed.sent[table]);
                    }
                } else if feed.sent[table] < self.tables[table].len() {
                    self.cut_replica(id, table, u64::MAX);
                }
            }
        }
    }
}
