//! The work that a scan's threads share between two meetings.
//!
//! One thread guesses the next heaps, which is serial. Meanwhile the others prove the guesses of the round before, in
//! pieces, and one sums those up in the hope that all are proved.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::folded::{Folded, Guesses};
use super::host::Host;
use super::setup::Setup;
use super::summary::Summary;
use crate::Error;
use crate::integrity::Sealed;
use crate::splitting::census::Census;
use crate::splitting::history::History;
use crate::splitting::vector::{Step, Sweep};

pub(super) struct Round<'a> {
    pub setup: Setup,
    pub census: &'a Census,
    pub values: &'a Folded,
    /// The summary of the heaps before those to prove.
    pub summary: &'a Sealed<Summary>,
    pub to_prove: Range<u64>,
    /// The heaps from the end of the values up to this one are guessed.
    pub guess_to: u64,
}

pub(super) struct Outcome {
    pub guesses: Guesses,
    /// The first heap that is not proved.
    pub proved_to: u64,
    /// The summary up to the end of the heaps to prove.
    pub summary: Result<Sealed<Summary>, Error>,
}

impl Round<'_> {
    pub fn run(&self, host: &dyn Host) -> Outcome {
        let Setup { code, kernel, purpose, .. } = self.setup;
        let census = self.census;
        let known = self.values.values();
        let sweep_len = census.sweep_len(code);
        let to_prove = self.values.index(self.to_prove.start)..self.values.index(self.to_prove.end);
        let deepest = self.values.deepest_from(self.to_prove.start);

        let guesses = OnceLock::new();
        let summary = OnceLock::new();
        let first_unproved = AtomicUsize::new(to_prove.end);
        let next_task = AtomicUsize::new(0);
        host.on_each_thread(&|| {
            loop {
                match next_task.fetch_add(1, Ordering::Relaxed) {
                    0 => _ = guesses.get_or_init(|| self.guess()),
                    1 => _ = summary.get_or_init(|| Summary::extended(self.summary, self.values, self.to_prove.end)),
                    task => {
                        let start = to_prove.start + (task - 2) * sweep_len;
                        if start >= first_unproved.load(Ordering::Relaxed) {
                            return;
                        }
                        let heaps = start..to_prove.end.min(start + sweep_len);
                        let history = History { known, later: &mut Vec::new() };
                        let sweep =
                            Sweep { code, census, history, heaps: heaps.clone(), step: Step::Prove { deepest } };
                        let reached = sweep.run_with(kernel, purpose);
                        if reached < heaps.end {
                            first_unproved.fetch_min(reached, Ordering::Relaxed);
                        }
                    }
                }
            }
        });
        let did_run = "the host runs the work on at least one thread";
        Outcome {
            guesses: guesses.into_inner().expect(did_run),
            proved_to: self.values.heap(first_unproved.into_inner()),
            summary: summary.into_inner().expect(did_run),
        }
    }

    /// It ends early at a value that needs 17 bits.
    fn guess(&self) -> Guesses {
        let Setup { code, kernel, purpose, .. } = self.setup;
        let census = self.census;
        let known = self.values.values();
        let end = self.values.index(self.guess_to).max(known.len());
        let mut guesses = Guesses::default();
        guesses.values.reserve_exact(end - known.len());
        for start in (known.len()..end).step_by(census.sweep_len(code)) {
            let heaps = start..end.min(start + census.sweep_len(code));
            let history = History { known, later: &mut guesses.values };
            let sweep = Sweep { code, census, history, heaps: heaps.clone(), step: Step::Guess };
            let reached = sweep.run_with(kernel, purpose);
            // A proof takes a guess for the least value that its splits leave, so it would not notice a flipped bit.
            guesses.seal();
            if reached < heaps.end {
                break;
            }
        }
        guesses
    }
}
