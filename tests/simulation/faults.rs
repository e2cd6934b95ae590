//! The faults that the simulation injects.

use mexwave_checkpoint::{Memory, Storage};
use mexwave_coordinator::Event;
use mexwave_games::{Slice, TableKind};
use mexwave_proto::{Finding, FromWorker, unpack};
use mexwave_worker::Ending;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::world::World;

impl World<'_> {
    pub fn inject_fault(&mut self) {
        let node = self.random.random_range(0..self.nodes.len());
        match self.random.random_range(0..12) {
            0 | 1 => self.crash_coordinator(),
            2 => self.coordinator_event(Event::Stop),
            3 | 4 => self.replay_a_report(),
            _ if self.nodes[node].is_local => {}
            5..=7 => {
                self.count("worker crash");
                self.crash_node(node);
            }
            8 => self.node_event(node, mexwave_worker::Event::End(Ending::Stopped)),
            9 => {
                self.count("broken session");
                self.break_session(node);
            }
            _ => {
                self.count("partition");
                self.partition(node);
            }
        }
    }

    pub fn replay_a_report(&mut self) {
        let old = self.network.reports.choose(&mut self.random).cloned();
        if let Some((node, report)) = old.filter(|(node, _)| !self.nodes[*node].is_local) {
            self.count("replayed report");
            self.network.replayed_in.extend(self.nodes[node].session);
            self.carry_up(node, Some(FromWorker::Report(report)));
        }
    }

    /// One file is lost, cut short, partly zeroed or has a bit flipped.
    pub fn damage(&mut self, disk: &Memory) {
        let Some(name) = disk.list().unwrap().choose(&mut self.random).cloned() else { return };
        let mut bytes = disk.read(&name).unwrap().unwrap();
        let at = self.random.random_range(0..bytes.len().max(1));
        self.trace(format_args!("{name} is damaged at {at}"));
        match self.random.random_range(0..4) {
            0 => return disk.remove(&name).unwrap(),
            1 => bytes.truncate(at),
            2 => bytes.iter_mut().skip(at).take(100).for_each(|byte| *byte = 0),
            _ => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << self.random.random_range(0..8)),
        }
        disk.replace(&name, &bytes).unwrap();
    }

    /// Decides whether a lying worker falsifies this finding. A liar is banned at its first lie, so each seed lies
    /// about only one kind of finding, or the counts would never be reached.
    pub fn should_falsify(&mut self, finding: &Finding) -> bool {
        let (kind, probability) = match finding {
            Finding::Entries { .. } => (0, 0.3),
            Finding::Counts { .. } => (1, 0.9),
            Finding::Checked { .. } => (2, 0.3),
            Finding::Contradiction { .. } => return false,
        };
        // A worker that is alone stops lying when the faults stop, or the job could never finish.
        (self.nodes.len() > 1 || self.faults_are_on())
            && kind == self.kind_of_lie
            && self.random.random_bool(probability)
    }

    /// Makes a finding wrong, but well formed. No two wrong counts are the same, as with real faults.
    pub fn falsify(&mut self, finding: &mut Finding) {
        self.count("lie");
        self.network.lies += 1;
        match finding {
            Finding::Entries { prefix, end, entries, .. } => {
                let kind = self.case.job.tables()[prefix.table].0.kind;
                let range = prefix.len..*end;
                let position = self.random.random_range(range.clone());
                if kind == TableKind::Cold {
                    let mut heaps = Slice::decode(kind, range.clone(), entries).unwrap().cold_heaps().to_vec();
                    match heaps.binary_search(&position) {
                        Ok(index) => _ = heaps.remove(index),
                        Err(index) => heaps.insert(index, position),
                    }
                    *entries = Slice::of_cold(range, heaps).encode();
                } else {
                    let mut values = unpack(kind, range.clone(), entries).unwrap().values().to_vec();
                    values[(position - range.start) as usize] ^= 1 << self.random.random_range(0..8);
                    *entries = Slice::of_values(range.start, values).encode();
                }
            }
            Finding::Counts { subtotals, .. } => {
                let index = self.random.random_range(0..subtotals.counts.len());
                subtotals.counts[index] += self.network.lies;
                subtotals.checksum += self.network.lies;
            }
            Finding::Contradiction { .. } => unreachable!("it is never falsified"),
            Finding::Checked { task, first_wrong } => {
                first_wrong.get_or_insert(self.random.random_range(task.start..task.prefix.len));
            }
        }
    }
}
