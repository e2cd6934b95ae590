//! Going through the heaps of a sparse game in constant memory. `docs/algorithms.md` has the idea.
//!
//! A scan holds the first and the latest heaps up to some *depth*, which grows to the *window* once a game needs more.
//! Below the depth it solves as a table does, and follows new rare heaps and masks. Beyond it, each heap is guessed, and
//! proved by splits whose small part is at most the depth. It halts at a heap for which that fails.

mod folded;
mod host;
mod recurrence;
mod replay;
mod round;
mod setup;
mod snapshot;
mod summary;
mod verify;

use std::ops::Range;

use super::census::{self, Census};
use super::history::History;
use super::vector::{FIRST_HEAP, Step, Sweep};
use super::{period, reference, scalar};
use crate::integrity::{Inspection, Sealed};
use crate::recurrence::Purpose;
use crate::{Error, Period};
use folded::{Folded, MARGIN};
pub use host::{Halt, Host};
use recurrence::{State, digest_of};
use replay::Replay;
use round::Round;
pub use setup::{LEAST_WINDOW, MAX_SCANNED_HEAP, MAX_WINDOW, SPARSE_BY, Setup};
use snapshot::{RareHeaps, SHALLOW, state_len};
pub use snapshot::{ScanFigures, Snapshot};
use summary::Summary;

/// Within this many heaps of a rare one, guesses would fail too often, so each heap is solved before the next.
const QUIET: u64 = 1 << 12;
/// The sweeps in a round. More would leave the caches, and fewer would leave threads idle.
const SWEEPS_IN_ROUND: usize = 16;
/// The heaps at the end of each round that the portable kernel derives again.
const SPOT_CHECKED: u64 = 16;

/// A scan in progress.
pub struct Scan {
    setup: Setup,
    /// The proved values, and after them some guesses.
    values: Folded,
    /// It covers all proved heaps, or else is fixed. So every proved heap that it does not list is common.
    census: Census,
    summary: Sealed<Summary>,
    period: Option<Period>,
}

impl Scan {
    /// A scan at heap 0.
    pub fn new(setup: Setup) -> Scan {
        let summary = Sealed::new(Summary::new(setup.code));
        Scan {
            setup,
            values: Folded::new(setup.window.min(SHALLOW)),
            census: Census::new(setup.mask),
            summary,
            period: None,
        }
    }

    /// A scan that goes on from a snapshot. It guesses the first heaps again, up to the snapshot's depth.
    pub fn resume(mut setup: Setup, snapshot: &Snapshot, host: &dyn Host) -> Result<Scan, Halt> {
        if !snapshot.is_sound(setup) {
            return Err(Halt::BadSnapshot);
        }
        setup.window = setup.window.max(snapshot.depth);
        let summary = Sealed::new(snapshot.summary.clone());
        let mut replay = Replay::new(setup, &snapshot.rare, snapshot.depth, host);
        replay.start_from(snapshot)?;
        let mut scan = Scan { values: replay.into_values(), summary, ..Scan::new(setup) };
        match setup.purpose {
            Purpose::Compute => scan.period = snapshot.period,
            Purpose::Verify => scan.forget_reference(),
        }
        scan.adopt(&snapshot.rare)?;
        Ok(scan)
    }

    /// Checks first heaps that were made again against their digests, and takes the census again.
    fn adopt(&mut self, rare: &RareHeaps) -> Result<(), Halt> {
        let first = &self.values.values()[..(self.len() as usize).min(self.values.depth + 1)];
        let mut again = Summary::new(self.setup.code).digest;
        again.extend(first);
        if !self.summary.digest.starts_with(&again) {
            return Err(Halt::BadSnapshot);
        }
        self.census = rare.census(self.values.depth).unwrap_or_default();
        if self.len() <= self.values.depth as u64 {
            self.census = Census::new(self.setup.mask);
            self.extend_census();
            if RareHeaps::new(&self.census, self.values.values()) == *rare {
                // The same rare heaps give the same guesses, so the search for a recurrence still holds.
                return Ok(());
            }
            self.forget_reference();
        }
        Ok(())
    }

    /// How many heaps are proved, from heap 0 on.
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> u64 {
        self.summary.statistics.len
    }

    /// The period, once it is proved.
    pub fn period(&self) -> Option<Period> {
        self.period
    }

    /// Fails if a bit has flipped in anything that the scan's heaps so far have come from.
    pub fn inspect(&self, inspection: &mut Inspection) -> Result<(), Error> {
        self.values.inspect(inspection)?;
        self.census.inspect(inspection)?;
        self.summary.inspect(summary::PART, inspection)
    }

    /// The state to store. It fails if a bit has flipped in the scan's memory.
    pub fn snapshot(&self) -> Result<Snapshot<'_>, Error> {
        // The rare heaps serve as indices below.
        self.census.inspect(&mut Inspection::default())?;
        let wanted = Snapshot::latest_len(self.values.depth, self.state_len()) as u64;
        // Without a mask no value could be guessed again.
        let first = match self.len().checked_sub(wanted + 1) {
            Some(heap) if self.census.mask.is_some() => heap | 1,
            _ => 0,
        };
        let latest = self.values.get(first.max(self.values.first_latest())..self.len());
        let snapshot = Snapshot {
            game: self.setup.code.to_string(),
            summary: Summary::clone(&self.summary),
            rare: RareHeaps::new(&self.census, self.values.values()),
            depth: self.values.depth,
            latest: latest.into(),
            latest_digest: Some(digest_of(latest)),
            period: self.period,
        };
        self.inspect(&mut Inspection::default())?;
        Ok(snapshot)
    }

    /// Does a fraction of a second's work towards proving the heaps below `end`, unless it must make heaps again. After
    /// any halt but [`Halt::BeyondWindow`] the scan is spoilt.
    pub fn step(&mut self, end: u64, host: &dyn Host) -> Result<(), Halt> {
        let stepped = self.try_step(end, host);
        if stepped.is_err() {
            // A flipped bit can look like any other halt.
            self.inspect(&mut Inspection::default())?;
        }
        stepped
    }

    fn try_step(&mut self, end: u64, host: &dyn Host) -> Result<(), Halt> {
        let len = self.len();
        if self.period.is_some() || len >= end {
            return Ok(());
        }
        if self.is_proof_of_period_complete() {
            return self.find_preperiod(host);
        }
        if self.census.mask.is_none() {
            if len >= self.setup.sparse_by() {
                return Err(Halt::NotSparse);
            }
            if len >= self.values.depth as u64 {
                self.values.depth = self.setup.window;
            }
        }
        // Each power of two ends a step, since periods are looked for there.
        let step_end = end.min((len + 1).next_power_of_two());
        let is_below_depth = len < self.values.depth as u64;
        let is_unsettled = self.census.mask.is_none() || len < QUIET + self.last_rare() as u64;
        if is_below_depth && is_unsettled {
            self.solve(step_end)?;
        } else if let Some(heap) = self.guess_and_prove(step_end, end, host)? {
            if is_below_depth {
                self.solve(heap + 1)?;
            } else if self.widen_mask(heap) {
                self.values.truncate(heap);
            } else if self.values.deepest_from(len) < self.setup.window {
                host.before_replay(&self.snapshot()?);
                self.deepen(host)?;
            } else {
                return Err(Halt::BeyondWindow(heap));
            }
        }
        if self.len() > len && matches!(self.setup.purpose, Purpose::Compute) {
            self.look_for_period(end);
        }
        if self.is_proof_of_period_complete() && self.period.is_none() {
            host.before_replay(&self.snapshot()?);
            return self.find_preperiod(host);
        }
        Ok(())
    }

    fn last_rare(&self) -> usize {
        *self.census.rares.last().unwrap_or(&0)
    }

    fn state_len(&self) -> usize {
        state_len(self.setup.code, self.last_rare())
    }

    /// Solves some heaps below `end` one after another. They lie below the depth, so all their splits are at hand.
    fn solve(&mut self, end: u64) -> Result<(), Halt> {
        let Setup { code, kernel, purpose, .. } = self.setup;
        self.values.truncate(self.len());
        let start = self.len() as usize;
        let mut end = (end as usize).min(start + QUIET as usize);
        if start < FIRST_HEAP {
            end = end.min(FIRST_HEAP);
            for position in start as u64..end as u64 {
                let value =
                    reference::next_value(code, self.values.values()).ok_or(Error::ValueOverflow { position })?;
                self.values.push(&[value])?;
            }
        } else {
            end = end.min(self.census.next_review);
            let mut later = Vec::new();
            let history = History { known: self.values.values(), later: &mut later };
            let sweep = Sweep { code, census: &self.census, history, heaps: start..end, step: Step::Solve(&[]) };
            let position = sweep.run_with(kernel, purpose) as u64;
            if position < end as u64 {
                return Err(Error::ValueOverflow { position }.into());
            }
            self.values.push(&later)?;
        }
        self.summary = Summary::extended(&self.summary, &self.values, end as u64)?;
        self.review();
        Ok(())
    }

    /// One round, which proves heaps below `step_end` and guesses heaps below `end`. Returns a heap whose proof failed.
    fn guess_and_prove(&mut self, step_end: u64, end: u64, host: &dyn Host) -> Result<Option<u64>, Halt> {
        let len = self.len();
        self.values.fold_before(len);
        let round_len = (SWEEPS_IN_ROUND * self.census.sweep_len(self.setup.code)) as u64;
        let round_len = round_len.min((len - self.last_rare() as u64).max(QUIET));
        let to_prove = len..self.values.len().min(len + round_len).min(step_end).min(self.period_proved_at());
        let guess_to = end.min(to_prove.end + round_len);
        let census = &self.census;
        let values = &self.values;
        let round =
            Round { setup: self.setup, census, values, summary: &self.summary, to_prove: to_prove.clone(), guess_to };
        let outcome = round.run(host);
        if to_prove.is_empty() && outcome.guesses.values.is_empty() {
            return Err(Error::ValueOverflow { position: len }.into());
        }
        self.values.push_guesses(&outcome.guesses)?;
        let before = std::mem::replace(&mut self.summary, outcome.summary?);
        // The scan ends just where a period is proved, so that its figures do not depend on the rounds.
        let kept = outcome.proved_to.min(self.period_proved_at());
        if kept < to_prove.end {
            self.summary = Summary::extended(&before, &self.values, kept)?;
        }
        if kept >= len + SPOT_CHECKED {
            self.spot_check(kept - SPOT_CHECKED..kept)?;
        }
        self.review();
        Ok((outcome.proved_to < to_prove.end && !self.is_proof_of_period_complete()).then_some(outcome.proved_to))
    }

    fn spot_check(&mut self, heaps: Range<u64>) -> Result<(), Halt> {
        let code = self.setup.code;
        let census = &self.census;
        let indices = self.values.index(heaps.start)..self.values.index(heaps.end);
        let mut history = History { known: &self.values.values()[..indices.start], later: &mut Vec::new() };
        let guessed = indices.start..scalar::guess(code, census, &mut history, indices.end);
        let proved = scalar::prove(code, census, &history, guessed, self.values.deepest_from(heaps.start));
        let is_wrong = |&index: &usize| index >= proved || history.get(index) != self.values.values()[index];
        if let Some(index) = indices.clone().find(is_wrong) {
            return Err(Halt::SpotCheckFailed(self.values.heap(index)));
        }
        self.summary.change(|summary| summary.spot_checks += SPOT_CHECKED);
        Ok(())
    }

    fn extend_census(&mut self) {
        let known = &self.values.values()[..self.len() as usize];
        self.census.extend(self.setup.code, &History { known, later: &mut Vec::new() });
    }

    /// Takes the new heaps into the census, as long as they lie below the depth.
    fn review(&mut self) {
        if self.len() <= self.values.depth as u64 {
            let before = (self.census.mask, self.census.rares.len());
            self.extend_census();
            if (self.census.mask, self.census.rares.len()) != before {
                self.values.truncate(self.len());
                self.forget_reference();
            }
        }
    }

    /// The first value with a new top bit is that bit alone. The mask is still free to have the bit or not, since no
    /// other heap changes its class by it. So if this heap's guess has passed over that value, it is made a common one.
    fn widen_mask(&mut self, heap: u64) -> bool {
        let new_bit = self.summary.statistics.values.len().next_power_of_two();
        let is_passed_over = usize::from(self.values.get(heap..heap + 1)[0]) > new_bit;
        if is_passed_over {
            self.census.toggle_in_mask(new_bit as u16);
        }
        is_passed_over
    }

    fn forget_reference(&mut self) {
        self.summary.change(|summary| (summary.reference, summary.recurs_after) = (None, None));
    }

    /// Makes the heaps of the whole window again.
    fn deepen(&mut self, host: &dyn Host) -> Result<(), Halt> {
        let len = self.len();
        let window = self.setup.window;
        let rare = RareHeaps::new(&self.census, self.values.values());
        let last_values = self.values.get(len - FIRST_HEAP as u64..len).to_vec();
        self.values = Folded::new(window);
        let mut replay = Replay::new(self.setup, &rare, window, host);
        replay.seek(len.saturating_sub((window + MARGIN) as u64), len)?;
        self.values = replay.into_values();
        if !self.values.values().ends_with(&last_values) {
            return Err(Halt::BadSnapshot);
        }
        self.adopt(&rare)
    }

    fn look_for_period(&mut self, end: u64) {
        let len = self.len();
        if self.values.is_whole() && (len.is_power_of_two() && len >= 1 << 10 || len == end) {
            self.period = period::in_values(self.setup.code, self.values.get(0..len));
        }
        // From there on, a split with a rare part has no other rare part, nor two equal ones.
        let is_past_rare_heaps = self.census.mask.is_some() && len >= QUIET + 2 * self.state_len() as u64;
        if len.is_power_of_two() && is_past_rare_heaps && self.summary.recurs_after.is_none() {
            let state = State::before(&self.values, len, self.state_len());
            self.summary.change(|summary| summary.reference = Some(state));
        }
    }

    /// The number of proved heaps from which each later one has the witnesses of the heap one period before it.
    fn period_proved_at(&self) -> u64 {
        let (Some(reference), Some(period)) = (&self.summary.reference, self.summary.recurs_after) else {
            return u64::MAX;
        };
        (reference.heap + (self.values.depth + self.setup.code.longest_take()) as u64).saturating_add(period)
    }

    fn is_proof_of_period_complete(&self) -> bool {
        self.len() >= self.period_proved_at()
    }

    fn find_preperiod(&mut self, host: &dyn Host) -> Result<(), Halt> {
        if let (Some(reference), Some(period)) = (&self.summary.reference, self.summary.recurs_after) {
            let rare = Sealed::new(RareHeaps::new(&self.census, self.values.values()));
            let found = replay::least_preperiod(self.setup, &rare, host, period, reference.heap)?;
            rare.open(census::PART)?;
            self.period = Some(found);
        }
        Ok(())
    }
}
