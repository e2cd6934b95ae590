//! Bits that flip in the memory of the simulated processes.

use mexwave_games::{Inspection, Table};
use mexwave_proto::{Finding, unpack};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::flips;
use crate::world::{SimEvent, World};

/// Parts that only the largest of these small jobs build. They are preferred, so that enough seeds flip a bit in them.
const SELDOM_THERE: [&str; 2] = ["outline of a table", "index of the sieve"];

/// Shows an inspection all that it can of some tables, although an earlier flip may stop it.
fn show_tables(tables: &[Table], inspection: &mut Inspection) {
    for table in tables {
        let _ = table.inspect_in(inspection);
    }
}

impl World<'_> {
    /// Flips a bit in any part of a worker's or the coordinator's memory. Half the time the process is killed soon after.
    pub fn flip_a_bit(&mut self) {
        let node = (!self.random.random_ratio(1, 3)).then(|| self.random.random_range(0..self.nodes.len()));
        let parts = flips::parts(|inspection| match node {
            Some(node) => {
                if let Some(process) = &self.nodes[node].process {
                    show_tables(process.worker.tables(), inspection);
                    let _ = process.worker.inspect_counts(inspection);
                }
            }
            None => {
                if let Some(process) = &self.coordinator_host.process {
                    show_tables(process.coordinator.tables(), inspection);
                    let _ = process.coordinator.inspect_counts(inspection);
                }
            }
        });
        // A move set shares its memory with the case, which all seeds use.
        let parts = parts.iter().filter(|(part, _)| **part != "move set");
        let weight = |part: &str| if SELDOM_THERE.contains(&part) { 20 } else { 1 };
        let parts: Vec<_> = parts.collect();
        let Ok((part, regions)) = parts.choose_weighted(&mut self.random, |(part, _)| weight(part)) else { return };
        // SAFETY: nothing has run since the inspection.
        unsafe { flips::flip_a_bit(&mut self.random, regions) };
        self.has_had_a_flip = true;
        self.count(&format!("flip in {} {part}", if node.is_some() { "a worker's" } else { "the coordinator's" }));
        if self.random.random_bool(0.5) {
            let remote = node.filter(|&node| !self.nodes[node].is_local);
            let boot = remote.map_or(self.coordinator_host.boot, |node| self.nodes[node].boot);
            self.after(0..1500, SimEvent::Kill { node: remote, boot });
        }
    }

    /// Kills a worker, or else the coordinator, unless it has gone down since its bit flipped.
    pub fn kill_after_a_flip(&mut self, node: Option<usize>, boot: u64) {
        let is_faulty = |tables: &[Table]| tables.iter().any(|table| table.inspect().is_err());
        match node {
            Some(node) if boot == self.nodes[node].boot => {
                if self.nodes[node].process.as_ref().is_some_and(|process| is_faulty(process.worker.tables())) {
                    self.count("kill before a flipped bit was found");
                }
                self.crash_node(node);
            }
            None if boot == self.coordinator_host.boot => self.crash_coordinator(),
            _ => {}
        }
    }

    /// Notes whether an honest worker's entries are wrong, which shows that the flips matter.
    pub fn note_if_spoilt(&mut self, finding: &Finding) {
        let Finding::Entries { prefix, end, entries, .. } = finding else { return };
        let kind = self.case.job.tables()[prefix.table].0.kind;
        if self.has_had_a_flip && !self.case.is_right(prefix.table, &unpack(kind, prefix.len..*end, entries).unwrap()) {
            self.count("result spoilt by a flipped bit");
        }
    }
}
