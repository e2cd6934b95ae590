//! Accepting what workers found.
//!
//! A report is judged by the table prefix that it names, not by its lease. The first report for a shard is accepted, a
//! later one is compared with it, and one about a prefix that the tables do not have is dropped.

use mexwave_games::{Slice, first_implausible_entry};
use mexwave_proto::{CheckTask, Finding, Prefix, Report, ToWorker, WorkerId, unpack};

use super::audit::{Audit, Question};
use super::chores::{ChoreKey, RECHECK_COST};
use super::{Action, Coordinator, Ending, LOCAL_SESSION, SessionId};
use crate::ledger::{Blame, Doubt, Provenance, Reporter, Segment};

/// Spot checks are skipped while this many audits are pending, so that a large cluster cannot overload its coordinator.
pub(super) const MOST_OPEN_AUDITS: usize = 32;

/// Why a report is invalid: a correct worker on this job could not have sent it.
pub(super) type Refusal = &'static str;

impl Coordinator {
    pub(super) fn take_report(&mut self, session: SessionId, worker: WorkerId, report: Report) -> Result<(), Refusal> {
        let Report { job, lease, epoch, busy, processor_time, stamp, finding } = report;
        if job != self.job_id {
            return Err("it is for another job");
        }
        self.clocks.worked(self.now, processor_time);
        let reporter = Reporter { worker, stamp };
        // Finish the lease before recording its result, which would otherwise revoke it.
        let finish = |this: &mut Coordinator| this.scheduler.finish(this.now, worker, lease, busy);
        match finding {
            Finding::Entries { prefix, end, entries, overflowed } => {
                let slice = self.decode(&prefix, end, &entries, overflowed)?;
                if prefix.is_in(&self.tables) {
                    let is_next = self.tables[prefix.table].len() == prefix.len && !overflowed;
                    // A report under a current lease comes from this session, and no cut has crossed it.
                    let is_kept = epoch == self.roster.epoch && self.scheduler.is_held(worker, lease);
                    finish(self);
                    self.take_entries(reporter, prefix.table, &slice, overflowed);
                    if is_next
                        // The local worker does not pack its entries, and needs no feed.
                        && session != LOCAL_SESSION
                        && let Some(feed) = self.sessions.get_mut(&session).and_then(|session| session.feed.as_mut())
                    {
                        self.packed.insert(prefix.table, slice.range(), entries);
                        if is_kept {
                            feed.accept_own(prefix.table, slice.range());
                        }
                    }
                } else if epoch == self.roster.epoch {
                    return Err("it rests on entries that are not the coordinator's");
                }
            }
            Finding::Counts { task, subtotals } => {
                let counts = self.add_up(&task, &subtotals)?;
                finish(self);
                match counts {
                    Some(counts) => {
                        self.take_counts(reporter, &task, counts, &subtotals.counts);
                        self.unsettled.push((session, task));
                    }
                    None => self.send(session, ToWorker::Settled(task)),
                }
            }
            Finding::Contradiction { task, found } => {
                if found.option >= found.position || found.position >= task.prefix.len {
                    return Err("it names a position outside its shard");
                }
                finish(self);
                if task.prefix.is_in(&self.tables) {
                    self.take_contradiction(reporter, &task, found);
                }
            }
            Finding::Checked { task, first_wrong } => {
                if first_wrong.is_some_and(|position| position >= task.prefix.len) {
                    return Err("it names a position outside its shard");
                }
                finish(self);
                if task.prefix.is_in(&self.tables) {
                    self.take_check(reporter, &task, first_wrong);
                }
            }
        }
        Ok(())
    }

    fn decode(&self, prefix: &Prefix, end: u64, entries: &[u8], overflowed: bool) -> Result<Slice, Refusal> {
        let table = self.tables.get(prefix.table).ok_or("the job has no such table")?;
        let claimed_end = end.saturating_add(overflowed.into());
        let len = claimed_end.saturating_sub(prefix.len);
        if len == 0 || len > table.kind().longest_slice() || claimed_end > table.capacity() {
            return Err("its range is out of bounds");
        }
        match unpack(table.kind(), prefix.len..end, entries) {
            // Only a value can overflow.
            Ok(slice) if !overflowed || table.kind().holds_values() => Ok(slice),
            _ => Err("its entries are malformed"),
        }
    }

    fn take_entries(&mut self, reporter: Reporter, table: usize, slice: &Slice, overflowed: bool) {
        let entries = self.tables[table].clone();
        let frontier = entries.len();
        let end = slice.range().end;
        let short_of_table = Some(end).filter(|&end| overflowed && end < frontier);
        if let Some(position) = entries.slice(slice.range()).first_difference(slice).or(short_of_table) {
            return self.dispute(table, &[position], Some(reporter));
        }
        if end > frontier {
            let appended = if slice.range().start == frontier {
                entries.append(slice)
            } else {
                entries.append(&slice.part(frontier..end))
            };
            if let Err(error) = appended {
                return self.end(Ending::Failed(error.into()));
            }
            self.scheduler.advance(self.now, table, end);
            self.record_segment(reporter, table, frontier..end);
            self.plan_counts(false);
        }
        if overflowed {
            self.audit(table, Question::Overflow { position: end, claimant: Blame::IfIntact(reporter) });
        }
    }

    /// Has the reference decide on the first entry that contradicts the rules, in the segment that holds `position`.
    fn check_cheaply(&mut self, table: usize, position: u64) {
        let Some(Segment { range, .. }) = self.segments[table].holding(position).cloned() else { return };
        if let Some(suspect) = first_implausible_entry(&self.tables[table], range) {
            self.dispute(table, &[suspect], None);
        }
    }

    fn record_segment(&mut self, reporter: Reporter, table: usize, range: std::ops::Range<u64>) {
        let worker = reporter.worker;
        let work = self.segments[table].cost.work(range.clone());
        let contribution = self.roster.of(worker);
        contribution.table_shards += 1;
        contribution.work += work;
        let origin = Provenance { author: Some(worker), kernel: contribution.kernel.clone(), checker: None };
        let segment =
            Segment { range: range.clone(), digest: self.tables[table].digest(range.end).unwrap_or_default(), origin };
        self.unsaved.segments.push((table, segment.clone()));
        self.segments[table].push(segment);
        self.segments[table].doubts.insert(range.start, Doubt { reporter: Some(reporter), needs_check: false });
        self.plan_check(table, range.start);
        // The cheap checks run one segment behind, so that a second result for the same range is compared first.
        let is_last = range.end == self.tables[table].capacity();
        let due = [range.start.checked_sub(1), is_last.then_some(range.start)];
        for position in due.into_iter().flatten() {
            self.check_cheaply(table, position);
        }
        let mut positions = Vec::new();
        if self.open_audits < MOST_OPEN_AUDITS {
            let cost = &self.segments[table].cost;
            positions = self.sampler.positions(worker, table, &self.tables[table], range, cost);
        }
        if !positions.is_empty() {
            self.dispute(table, &positions, None);
        }
    }

    fn take_check(&mut self, reporter: Reporter, task: &CheckTask, first_wrong: Option<u64>) {
        let table = task.prefix.table;
        let range = task.start..task.prefix.len;
        if let Some(position) = first_wrong {
            self.remove_chore(ChoreKey::Segment(table, task.start));
            return self.dispute(table, &[position], Some(reporter));
        }
        let segments = &mut self.segments[table];
        if segments.holding(task.start).is_none_or(|segment| segment.range != range) {
            return;
        }
        let mut is_news = false;
        // The checker may be the author, with the same flipped bit. So its next inspection decides.
        if let Some(doubt) = segments.doubts.get_mut(&task.start).filter(|doubt| doubt.needs_check) {
            *doubt = Doubt { reporter: Some(reporter), needs_check: false };
            is_news = true;
        }
        if task.recheck_of.is_some()
            && let Some(segment) = segments.confirm(range.clone(), reporter.worker)
        {
            self.unsaved.segments.push((table, segment.clone()));
            is_news = true;
        }
        if is_news {
            self.credit_check(reporter.worker, self.segments[table].cost.work(range));
            self.plan_check(table, task.start);
        }
    }

    pub(super) fn credit_check(&mut self, worker: WorkerId, work: f64) {
        let contribution = self.roster.of(worker);
        contribution.check_shards += 1;
        contribution.work += RECHECK_COST * work;
    }

    /// Has the reference code decide whether the accepted entries at these ascending positions are right.
    pub(super) fn dispute(&mut self, table: usize, positions: &[u64], challenger: Option<Reporter>) {
        let entries = positions.iter().map(|&position| (position, self.segments[table].blame(position))).collect();
        self.audit(table, Question::Entries { entries, challenger: challenger.map(Blame::IfIntact) });
    }

    pub(super) fn audit(&mut self, table: usize, question: Question) {
        self.open_audits += 1;
        self.actions.push(Action::Audit(Audit { table, entries: self.tables[table].clone(), question }));
    }
}
