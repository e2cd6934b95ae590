//! The simulated host of the coordinator: its process, disk and crashes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use mexwave_checkpoint::Memory;
use mexwave_coordinator::{
    Action, Archive, Audit, CatalogEntry, Checkpoint, Coordinator, Ending, Error, Event, Journal, Notice, NoticeKind,
    Settings,
};
use rand::Rng;

use crate::world::{SimEvent, World};

#[derive(Default)]
pub struct CoordinatorHost {
    pub disk: Memory,
    /// How often it has gone down.
    pub boot: u64,
    /// The share of the work that it has said is safe on disk, which a restart must not lose.
    pub promised: f64,
    pub process: Option<Process>,
}

pub struct Process {
    pub coordinator: Coordinator,
    journal: Journal,
    started: Duration,
    saving: Option<Box<Checkpoint>>,
    audits: VecDeque<Audit>,
}

impl World<'_> {
    fn archive(&self) -> Archive {
        Archive::new(Arc::new(self.coordinator_host.disk.clone()))
    }

    fn has_liar(&self) -> bool {
        self.nodes.iter().any(|node| node.lies)
    }

    /// A lie is served until it is found, which is what `verify` is for.
    fn check_served(&self) {
        if !self.has_liar() {
            self.case.check_served(&self.archive());
        }
    }

    pub fn start_coordinator(&mut self) {
        let crashes_at_start = self.fault_occurs(0.1);
        if crashes_at_start {
            self.coordinator_host.disk.fail_after(self.random.random_range(0..8));
        }
        let opened = Journal::open(&self.archive(), CatalogEntry { job: self.case.job.clone(), launch: String::new() });
        if crashes_at_start {
            return self.coordinator_goes_down();
        }
        let (journal, restored) = opened.unwrap();
        for _ in restored.notes.iter() {
            self.count("damage noticed");
        }
        let settings = Settings {
            double_check: self.double_check,
            seed: self.random.random(),
            checkpoint_every: Duration::from_millis(self.random.random_range(100..2000)),
            ..Settings::default()
        };
        let mut coordinator = Coordinator::new(restored, settings);
        let kept = coordinator.status().computed;
        self.trace(format_args!("the coordinator starts with {kept:.3}"));
        assert!(
            self.has_liar() || self.has_had_a_flip || kept >= self.coordinator_host.promised - 0.01,
            "it promised {} and kept {kept}",
            self.coordinator_host.promised
        );
        self.coordinator_host.process =
            Some(Process { coordinator, journal, started: self.now, saving: None, audits: VecDeque::new() });
    }

    /// Loses power, perhaps in the middle of a checkpoint.
    pub fn crash_coordinator(&mut self) {
        let Some(mut process) = self.coordinator_host.process.take() else { return };
        self.count("coordinator crash");
        self.coordinator_host.promised = process.coordinator.status().progress;
        if let Some(checkpoint) = process.saving {
            self.coordinator_host.disk.fail_after(self.random.random_range(0..20));
            if process.journal.save(&checkpoint).is_err() {
                self.count("torn save");
            }
        }
        self.coordinator_goes_down();
    }

    fn coordinator_goes_down(&mut self) {
        self.coordinator_host.process = None;
        self.coordinator_host.boot += 1;
        self.coordinator_host.disk.crash(|n| self.random.random_range(0..n));
        self.check_served();
        if self.fault_occurs(0.2) {
            self.damage(&self.coordinator_host.disk.clone());
            self.coordinator_host.promised = 0.0;
        }
        self.drop_all_sessions();
        self.after(0..1500, SimEvent::StartCoordinator);
    }

    pub fn coordinator_event(&mut self, event: Event) {
        if let Some(process) = &mut self.coordinator_host.process {
            process.coordinator.handle(self.now - process.started, event);
            self.poll_coordinator();
        }
    }

    pub fn finish_coordinator_save(&mut self) {
        let process = self.coordinator_host.process.as_mut().unwrap();
        match process.journal.save(&process.saving.take().unwrap()).map_err(Error::from) {
            Ok(()) => {
                self.check_served();
                self.coordinator_event(Event::Saved);
            }
            Err(error) => self.coordinator_fails(error),
        }
    }

    /// It is resumed, as a user would, unless nothing explains the failure.
    fn coordinator_fails(&mut self, error: Error) {
        self.trace(format_args!("the coordinator fails: {error}"));
        match error {
            Error::MemoryFault { .. } if self.has_had_a_flip => self.count("coordinator's memory fault"),
            Error::LocalFault { .. } if self.has_liar() => {}
            // Random crashes can look just like a shard that kills its workers.
            Error::DeadlyShard { .. } => {}
            error => panic!("the coordinator failed: {error}"),
        }
        self.coordinator_ends();
    }

    fn coordinator_ends(&mut self) {
        self.coordinator_host.promised = self.coordinator_host.process.as_mut().unwrap().coordinator.status().progress;
        self.coordinator_goes_down();
    }

    pub fn finish_audit(&mut self) {
        let verdict = self.coordinator_host.process.as_mut().unwrap().audits.pop_front().unwrap().run();
        self.coordinator_event(Event::Audited(verdict));
    }

    pub fn poll_coordinator(&mut self) {
        let (boot, Some(process)) = (self.coordinator_host.boot, &mut self.coordinator_host.process) else { return };
        for action in process.coordinator.poll(self.now - process.started) {
            match action {
                Action::Send(session, message) => self.send_down(session, Some(message)),
                Action::Close(session) => self.send_down(session, None),
                Action::Audit(audit) => {
                    self.coordinator_host.process.as_mut().unwrap().audits.push_back(audit);
                    self.after(0..400, SimEvent::CoordinatorAudit { boot });
                }
                Action::Save(checkpoint) => {
                    assert!(self.coordinator_host.process.as_mut().unwrap().saving.replace(checkpoint).is_none());
                    self.after(1..500, SimEvent::CoordinatorDisk { boot });
                }
                Action::Note(Notice { kind, worker, message }) => {
                    self.trace(format_args!("coordinator: {message}"));
                    if kind == NoticeKind::Cut {
                        self.count("cut");
                        // The worst time for old reports is while the table grows back.
                        for _ in 0..30 {
                            self.after(0..5000, SimEvent::Replay);
                        }
                    }
                    if kind == NoticeKind::WorkerBanned {
                        self.count("ban");
                        let culprit = worker.unwrap();
                        assert!(self.nodes.iter().any(|node| node.lies && node.names.contains(&culprit)), "{message}");
                    }
                }
                Action::End(Ending::Finished(outcome)) => {
                    self.case.check(
                        &outcome,
                        self.coordinator_host.process.as_ref().unwrap().coordinator.tables(),
                        &self.archive(),
                    );
                    // A wrong entry whose author is not on record turns it on.
                    assert!(outcome.double_checked == self.double_check || self.has_had_a_flip && !self.double_check);
                    self.is_finished = true;
                }
                Action::End(Ending::Stopped) => self.coordinator_ends(),
                Action::End(Ending::Failed(error)) => self.coordinator_fails(error),
            }
        }
    }
}
