//! When the worker inspects its memory, and what it does about a flipped bit.
//!
//! Each report is stamped with the next inspection. That reads the counts, and every replica that a result has come from
//! since the one before began, even a replica that has been replaced meanwhile.

use std::time::Duration;

use mexwave_games::{Inspection, Table, inspection_interval};
use mexwave_proto::{FromWorker, Stamp};
use mexwave_text::NoteLevel;

use super::{Action, Ending, SessionState, Worker};
use crate::{Error, InspectionOutput, InspectionRun};

/// The least time between two inspections that nobody has asked for. Each is a message to the coordinator.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(50);
/// The worker gives up at this many flipped bits.
const MOST_FAULTS: u32 = 3;

/// The inspections of one boot.
#[derive(Default)]
pub(super) struct Inspections {
    begun: u64,
    /// It is one less than `begun` while an inspection runs.
    passed: u64,
    /// Whether anything relies on the next inspection.
    is_needed: bool,
    /// The replicas that it must read.
    tables: Vec<Table>,
    due: Duration,
}

impl Inspections {
    /// Makes the next inspection read this replica.
    pub fn include(&mut self, table: &Table) {
        self.is_needed = true;
        if !self.tables.iter().any(|other| other.shares_memory_with(table)) {
            self.tables.push(table.clone());
        }
    }

    /// Begins the next inspection as soon as anything relies on it.
    pub fn hurry(&mut self) {
        self.due = Duration::ZERO;
    }

    pub(crate) fn have_vouched_for_all(&self) -> bool {
        !self.is_needed && self.passed == self.begun
    }
}

impl Worker {
    /// The stamp for a result that is reported now.
    pub(super) fn stamp(&mut self) -> Stamp {
        self.inspections.is_needed = true;
        Stamp { boot: self.settings.boot, inspection: self.inspections.begun + 1 }
    }

    pub(super) fn hurry_inspection(&mut self, wanted: u64) {
        if wanted > self.inspections.begun {
            self.inspections.is_needed = true;
            self.inspections.hurry();
        }
    }

    /// Has all replicas inspected at once, after something went wrong that a flipped bit could explain.
    pub(super) fn suspect_memory(&mut self) {
        for table in &self.tables {
            self.inspections.include(table);
        }
        self.inspections.hurry();
    }

    /// Tells the coordinator how far the inspections have come, which it may have missed between two sessions.
    pub(super) fn vouch(&mut self) {
        if self.session == SessionState::Ready && self.inspections.passed > 0 {
            self.send(FromWorker::Intact(self.inspections.passed));
        }
    }

    /// Fails if a bit has flipped in the counts that it holds.
    pub fn inspect_counts(&self, inspection: &mut Inspection) -> Result<(), mexwave_games::Error> {
        self.counts.iter().try_for_each(|count| count.subtotals.inspect(inspection))
    }

    pub(super) fn begin_inspection_if_due(&mut self) {
        let Inspections { begun, passed, is_needed, due, .. } = self.inspections;
        if !is_needed || passed < begun || self.now < due {
            return;
        }
        if let Err(error) = self.inspect_counts(&mut Inspection::default()) {
            return self.take_table_error(error);
        }
        for count in &mut self.counts {
            count.inspected_len = count.subtotals.counts.len();
        }
        let stamp = self.stamp();
        let tables = std::mem::take(&mut self.inspections.tables);
        let bytes = tables.iter().map(Table::bytes_to_inspect).sum();
        self.inspections.begun = stamp.inspection;
        self.inspections.is_needed = false;
        self.inspections.due = self.now + inspection_interval(bytes, self.settings.threads).max(SHORTEST_INTERVAL);
        self.actions.push(Action::Inspect(InspectionRun { stamp, tables }));
    }

    pub(super) fn inspected(&mut self, InspectionOutput { stamp, verdict }: InspectionOutput) {
        if stamp.boot != self.settings.boot {
            return;
        }
        if let Err(error) = verdict {
            return self.take_table_error(error);
        }
        self.inspections.passed = stamp.inspection;
        for count in self.counts.iter_mut().filter(|count| count.sound_len < count.inspected_len) {
            count.sound_len = count.inspected_len;
            self.counts_changed = true;
        }
        self.vouch();
    }

    /// Starts over after a flipped bit, and ends after any other error.
    pub(super) fn take_table_error(&mut self, error: mexwave_games::Error) {
        let mexwave_games::Error::MemoryFault { part } = error else { return self.end(Ending::Failed(error.into())) };
        self.note(
            NoteLevel::Warning,
            format!("a bit has flipped in this machine's memory, in the {part}; the worker starts over"),
        );
        if self.session != SessionState::Down {
            self.send(FromWorker::MemoryFault(part.to_owned()));
        }
        self.hang_up();
        // The next session loads the last checkpoint. Its counts were vouched for, and its replicas are held against the
        // coordinator's digests.
        self.job = None;
        (self.tables, self.counts, self.inspections) = Default::default();
        self.settings.boot = self.settings.boot.wrapping_add(1);
        self.memory_faults += 1;
        if self.memory_faults >= MOST_FAULTS {
            self.end(Ending::Failed(Error::FaultyMemory { times: self.memory_faults }));
        }
    }
}
