//! Acts on a wrong result: cuts the table back so that the rest is computed again, and bans the author unless a flipped
//! bit explains the fault.

use std::time::Duration;

use mexwave_proto::{Prefix, ToWorker, WorkerId};

use super::sessions::Parting;
use super::{Coordinator, Ending, LOCAL_SESSION};
use crate::ledger::{Blame, Standing};
use crate::{Error, Notice, NoticeKind, Refutation, Verdict};

/// Under double-checking, the worker in this process gets a new id after a wrong result. The run fails at this many.
const MOST_LOCAL_FAULTS: u32 = 3;

impl Coordinator {
    pub(super) fn apply_verdict(&mut self, verdict: Verdict) {
        let Verdict { faults, wrong_entry, wrong_count, overflow, confirmed, memory_fault } = verdict;
        self.open_audits = self.open_audits.saturating_sub(1);
        self.roster.spot_checks += confirmed;
        if let Some(fault) = memory_fault {
            return self.end(Ending::Failed(fault.into()));
        }
        self.overflow = overflow.or(self.overflow);
        if faults.is_empty() {
            return;
        }
        for (blame, what) in faults {
            self.hold_to_account(blame, what);
        }
        if let Some((task, tally)) = wrong_count.zip(self.tally.as_mut()) {
            tally.forget(task.axis, task.start);
            self.unsaved.recount = true;
        }
        self.repair(wrong_entry.filter(|prefix| prefix.is_in(&self.tables)));
    }

    fn hold_to_account(&mut self, blame: Blame, what: String) {
        let culprit = match blame {
            Blame::Worker(worker) => Some(worker),
            Blame::IfIntact(reporter) if self.standing(reporter) == Standing::Vouched => Some(reporter.worker),
            Blame::IfIntact(reporter) => {
                self.inspections.suspects.push((reporter, what.clone()));
                None
            }
            Blame::LostMemory => None,
            Blame::Unknown => {
                // Its other results cannot be told apart, and may be wrong too.
                self.settings.double_check = true;
                None
            }
        };
        if !culprit.is_some_and(|worker| self.ban(worker, &what)) {
            self.note(Notice::new(
                NoticeKind::WrongResult,
                format!("the reference code disagrees with a result for {what}"),
            ));
        }
    }

    /// Bans a worker that was wrong about `what`, and returns whether that is new. A [`Coordinator::repair`] must follow.
    pub(super) fn ban(&mut self, worker: WorkerId, what: &str) -> bool {
        if !self.banned.insert(worker) {
            return false;
        }
        self.unsaved.bans.push(worker);
        let name = self.roster.name(worker);
        let message = format!("worker {name} was wrong about {what}, and is banned");
        self.note(Notice::new(NoticeKind::WorkerBanned, message).about(&name));
        match self.contacts.get(&worker).and_then(|contact| contact.session) {
            Some(LOCAL_SESSION) => {
                self.local_faults += 1;
                if self.settings.double_check && self.local_faults < MOST_LOCAL_FAULTS {
                    self.restart_local_session();
                } else {
                    self.end(Ending::Failed(Error::LocalFault { what: what.to_owned() }));
                }
            }
            Some(session) => {
                self.send(session, ToWorker::Banned);
                self.close(session, Parting::Left);
            }
            None => {}
        }
        true
    }

    /// Cuts each stored table to the length that matches its recorded digests, and acts on what `verify` found wrong:
    /// such a count is dropped, and such an entry is audited.
    pub(super) fn repair_at_start(&mut self, matching_lens: &[Option<u64>], refutations: &[Refutation]) {
        for (table, &len) in matching_lens.iter().enumerate().filter_map(|(table, len)| Some((table, len.as_ref()?))) {
            let message = format!("the stored {} are not those that were reported", self.tables[table].spec());
            self.note(Notice::new(NoticeKind::Damage, message));
            self.cut(table, len);
        }
        for refutation in refutations {
            if let (&Refutation::Count { axis, start, .. }, Some(tally)) = (refutation, &mut self.tally) {
                tally.forget(axis, start);
            }
            for table in 0..self.tables.len() {
                let entries = &self.tables[table];
                if let Some(position) = refutation.position_in(entries.spec()).filter(|&at| at < entries.len()) {
                    self.dispute(table, &[position], None);
                }
            }
        }
        self.repair(None);
    }

    /// Drops every unconfirmed result of a banned worker, the segment that holds the last entry of `wrong`, and all
    /// that depends on them. Then plans the chores again.
    pub(super) fn repair(&mut self, wrong: Option<Prefix>) {
        for table in 0..self.tables.len() {
            let segments = &mut self.segments[table];
            let wrong_segment =
                wrong.filter(|wrong| wrong.table == table).and_then(|wrong| segments.holding(wrong.len - 1));
            let wrong_from = wrong_segment.map(|segment| segment.range.start);
            if let Some(len) = segments.first_tainted(&self.banned).into_iter().chain(wrong_from).min() {
                self.cut(table, len);
            }
            self.segments[table].fit(&self.tables[table]);
        }
        if let Some(tally) = &mut self.tally {
            self.unsaved.recount |= tally.purge(&self.banned);
            tally.fit(&self.tables);
        }
        self.replan();
        self.next_save = Duration::ZERO;
    }

    fn cut(&mut self, table: usize, len: u64) {
        let spec = self.tables[table].spec().clone();
        let message = format!("cutting the {spec} back from {} entries to {len}", self.tables[table].len());
        self.note(Notice::new(NoticeKind::Cut, message));
        self.roster.epoch += 1;
        self.packed = Default::default();
        self.unsaved.cuts.push((spec.clone(), len));
        self.tables[table] = match self.tables[table].truncated(len) {
            Ok(shorter) => shorter,
            Err(error) => {
                self.failed_cuts.push((table, len));
                return self.end(Ending::Failed(error.into()));
            }
        };
        self.scheduler.advance(self.now, table, len);
        for session in self.sessions.keys().copied().collect::<Vec<_>>() {
            self.cut_replica(session, table, len);
        }
    }
}
