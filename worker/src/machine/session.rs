//! Opening a session, and keeping the replicas in step with the coordinator's tables.

use std::time::Duration;

use mexwave_games::{Inspection, Job, Table};
use mexwave_proto::{FromWorker, Prefix, ToWorker, unpack};
use mexwave_text::NoteLevel;

use super::{Action, Ending, SessionState, Worker};
use crate::{Error, Restored};

/// A worker offers prefixes of each replica: the whole, then this many entries fewer, then twice as many fewer, and so
/// on.
const FIRST_STEP_BACK: u64 = 1 << 10;

/// Bounds the half-done counts in `Ready` to about 2 MB. A target takes up to 3 bytes, and the rest of a task about as
/// much as 40 targets.
const MOST_OFFERED_TARGETS: usize = 700_000;
const TASK_IN_TARGETS: usize = 40;

impl Worker {
    pub(super) fn receive(&mut self, message: ToWorker) {
        match (message, self.session) {
            (ToWorker::Done, session) if self.settings.stays => {
                if session == SessionState::Ready {
                    self.note(NoteLevel::Info, "The job is done. The replicas are kept for the next.");
                }
                self.actions.push(Action::HangUp);
                self.drop_session();
                self.next_save = Duration::ZERO;
            }
            (ToWorker::Done, _) => self.end(Ending::Done),
            (ToWorker::Refused(reason), _) => self.end(Ending::Failed(Error::Dismissed(reason))),
            (ToWorker::Banned, _) => self.end(Ending::Failed(Error::Banned)),
            (ToWorker::Inspect(inspection), SessionState::Ready) => self.hurry_inspection(inspection),
            // It takes on nothing more, so that one inspection covers all that it has done.
            _ if self.is_stopping => {}
            (ToWorker::Welcome { job, epoch }, SessionState::Greeting) => self.welcomed(job, epoch),
            // The coordinator in this process found a wrong result and restarted the session, so drop all old counts.
            (ToWorker::Welcome { job, epoch }, SessionState::Ready) if self.is_local => {
                self.drop_session();
                self.counts.clear();
                self.welcomed(job, epoch);
            }
            (ToWorker::Cut { table, len, epoch }, SessionState::Ready) if table < self.tables.len() => {
                self.epoch = self.epoch.max(epoch);
                self.cut(table, len);
            }
            (ToWorker::Feed { start, prefix, entries }, SessionState::Ready) if prefix.table < self.tables.len() => {
                self.extend(start, &prefix, &entries);
            }
            (ToWorker::Share { table, entries }, SessionState::Ready) if table < self.tables.len() => {
                self.tables[table] = entries;
                self.is_local = true;
            }
            (ToWorker::Lease(lease), SessionState::Ready) if lease.epoch >= self.epoch => self.accept_lease(lease),
            (ToWorker::Revoke(lease), _) => self.give_up(lease),
            (ToWorker::Settled(task), _) => self.forget_count(&task),
            // Left over from a session that this side has ended.
            _ => {}
        }
    }

    fn welcomed(&mut self, job: Job, epoch: u64) {
        self.epoch = epoch;
        if self.job == Some(job.id()) {
            return self.get_ready();
        }
        self.note(NoteLevel::Info, format!("working on {job}"));
        self.job = None;
        self.session = SessionState::Loading(job.id());
        (self.tables, self.counts, self.unsaved_cuts) = Default::default();
        match (self.settings.check_room)(&job, self.settings.threads) {
            Ok(()) => self.actions.push(Action::Load(job)),
            Err(refusal) => self.end(Ending::Failed(refusal)),
        }
    }

    pub(super) fn loaded(&mut self, Restored { job, tables, counts, notes }: Restored) {
        for note in notes {
            self.note(NoteLevel::Warning, note);
        }
        if self.session != SessionState::Loading(job) || self.is_stopping {
            return;
        }
        let entries: u64 = tables.iter().map(Table::len).sum();
        let finished = counts.iter().filter(|count| count.is_finished).count();
        if entries > 0 {
            let begun = counts.len() - finished;
            self.note(
                NoteLevel::Info,
                format!("kept {entries} table entries, {finished} finished and {begun} half-done count shards"),
            );
        }
        self.job = Some(job);
        self.tables = tables;
        self.counts = counts;
        self.get_ready();
    }

    /// Sends `Ready` with prefixes of the replicas and the half-done counts, then reports the finished counts. The
    /// prefixes are spaced so that the coordinator cuts off at most about twice as much as it must.
    fn get_ready(&mut self) {
        if let Err(error) = self.inspect_counts(&mut Inspection::default()) {
            return self.take_table_error(error);
        }
        let prefixes = self.tables.iter().enumerate().flat_map(|(index, table)| {
            let steps =
                std::iter::once(0).chain(std::iter::successors(Some(FIRST_STEP_BACK), |step| step.checked_mul(2)));
            steps
                .take_while(|&step| step < table.len())
                .filter_map(move |step| Prefix::of(index, table, table.len() - step))
        });
        let prefixes = prefixes.collect();
        // No more can be resumed than there are threads; the latest are the likeliest to be wanted.
        let begun = self.counts.iter().rev().filter(|count| !count.is_finished).take(self.settings.threads as usize);
        let mut targets = 0;
        let fitting = begun.take_while(|count| {
            targets += count.task.targets.len() + TASK_IN_TARGETS;
            targets <= MOST_OFFERED_TARGETS
        });
        let begun: Vec<_> = fitting.map(|count| count.task.clone()).collect();
        self.counts.retain(|count| count.is_finished || begun.contains(&count.task));
        self.session = SessionState::Ready;
        self.send(FromWorker::Ready { prefixes, begun });
        self.vouch();
        for count in self.counts.clone().into_iter().filter(|count| count.is_finished) {
            self.report_count(0, self.epoch, count);
        }
    }

    fn cut(&mut self, table: usize, len: u64) {
        self.reported.retain(|key, _| key.0 != table);
        if len < self.tables[table].len() {
            self.unsaved_cuts.push((self.tables[table].spec().clone(), len));
            let replica = &self.tables[table];
            // A cut to nothing is meant to free the memory.
            let shorter = if len == 0 { replica.truncated(0) } else { replica.rewound(len) };
            self.replace_replica(table, shorter);
        }
    }

    fn replace_replica(&mut self, table: usize, new: Result<Table, mexwave_games::Error>) {
        // The next inspection keeps the old one in memory.
        self.inspections.hurry();
        match new {
            Ok(new) => self.tables[table] = new,
            Err(error) => self.take_table_error(error),
        }
    }

    fn extend(&mut self, start: u64, prefix: &Prefix, bytes: &[u8]) {
        let replica = &self.tables[prefix.table];
        let is_repeat = prefix.len <= replica.len();
        let reported = self.reported.remove(&(prefix.table, start, prefix.len));
        let own = if bytes.is_empty() { reported } else { None };
        self.reported.retain(|&(table, _, end), _| table != prefix.table || end > prefix.len);
        let slice = (!is_repeat).then(|| unpack(replica.kind(), start..prefix.len, own.as_deref().unwrap_or(bytes)));
        let appended = match slice {
            Some(Ok(slice)) if replica.departs_from(&slice) => return self.drop_wrong_entries(prefix.table),
            Some(slice) => slice.and_then(|slice| replica.append(&slice)),
            None => Ok(()),
        };
        match appended {
            Err(error @ mexwave_games::Error::OutOfMemory { .. }) => self.end(Ending::Failed(error.into())),
            Ok(()) if prefix.is_in(&self.tables) => self.send(FromWorker::Fed),
            // The next session finds out how much of the replica is sound.
            _ => {
                let reason = format!("the replica of the {} differs from the coordinator's table", replica.spec());
                self.suspect_memory();
                self.note(NoteLevel::Warning, &reason);
                self.send(FromWorker::Failed { lease: 0, reason });
                self.hang_up();
            }
        }
    }

    /// Replaces a rewound replica, whose later entries have proved wrong, by a copy without them. The leases read the
    /// old one, so the session ends.
    fn drop_wrong_entries(&mut self, table: usize) {
        let replica = &self.tables[table];
        let copy = replica.truncated(replica.len());
        self.replace_replica(table, copy);
        self.hang_up();
    }

    /// Leases end with their session. Counts stay, since the next session may want them.
    pub(super) fn drop_session(&mut self) {
        self.session = SessionState::Down;
        self.reported.clear();
        self.release_all();
    }
}

#[cfg(test)]
mod tests {
    use mexwave_games::{Axis, Kernel, MoveSet, Slice, TableKind, TableSpec, solve_table};
    use mexwave_proto::{CountTask, WorkerId, pack};

    use super::*;
    use crate::Settings;
    use crate::store::Count;

    #[test]
    fn a_replica_that_is_cut_is_copied_only_if_it_was_wrong() {
        let right =
            solve_table(Kernel::best(), TableSpec { kind: TableKind::Nim, moves: MoveSet::SQUARES }, 900).unwrap();
        for was_wrong in [false, true] {
            let replica = right.truncated(700).unwrap();
            let last = right.values()[700] + u16::from(was_wrong);
            replica.append(&Slice::of_values(700, vec![last])).unwrap();
            let mut worker = Worker::new(Settings::new(WorkerId(1), "a".into()));
            worker.session = SessionState::Ready;
            worker.tables = vec![replica.clone()];

            worker.receive(ToWorker::Cut { table: 0, len: 500, epoch: 0 });
            assert_eq!(worker.tables[0].len(), 500);
            let feed = |range: std::ops::Range<u64>| ToWorker::Feed {
                start: range.start,
                prefix: Prefix::of(0, &right, range.end).unwrap(),
                entries: pack(TableKind::Nim, &right.slice(range)),
            };
            worker.receive(feed(500..600));
            worker.receive(feed(600..900));
            assert_eq!(worker.session == SessionState::Down, was_wrong);
            worker.session = SessionState::Ready;
            worker.receive(feed(600..900));
            assert_eq!(worker.tables[0].values(), right.values());
            let is_shared = |worker: &Worker| worker.tables[0].values().as_ptr() == replica.values().as_ptr();
            assert_eq!(is_shared(&worker), !was_wrong);

            worker.receive(ToWorker::Cut { table: 0, len: 0, epoch: 0 });
            assert!(!is_shared(&worker));
        }
    }

    #[test]
    fn ready_stays_within_the_size_that_any_coordinator_accepts() {
        let mut worker = Worker::new(Settings { threads: 64, ..Settings::new(WorkerId(1), "a".into()) });
        let prefix = Prefix { table: 0, len: 99, digest: Default::default() };
        let targets = (1..=u16::MAX).collect();
        let task = CountTask { axis: Axis::Width, start: 0, prefix, targets, recheck_of: None };
        worker.counts = (0..64).map(|start| Count::new(CountTask { start, ..task.clone() })).collect();
        worker.get_ready();
        let [Action::Send(FromWorker::Ready { begun, .. })] = &worker.actions[..] else { panic!("no Ready") };
        let bytes: usize = begun.iter().map(|task| 3 * task.targets.len()).sum();
        assert!((1..4 << 20).contains(&bytes), "{bytes}");
    }
}
