//! Making again the values of heaps that a scan has proved. With the rare heaps known, that takes only guessing.

use std::ops::Range;

use super::folded::Folded;
use super::host::{Halt, Host};
use super::setup::Setup;
use super::snapshot::{RareHeaps, Snapshot, state_len};
use crate::integrity::Inspection;
use crate::splitting::census::Census;
use crate::splitting::history::History;
use crate::splitting::reference;
use crate::splitting::vector::{FIRST_HEAP, Step, Sweep};
use crate::{Error, Period};

/// The heaps of two replays that are compared at once.
const COMPARED: u64 = 1 << 18;

pub(super) struct Replay<'a> {
    setup: Setup,
    rare: &'a RareHeaps,
    census: Census,
    host: &'a dyn Host,
    values: Folded,
}

impl<'a> Replay<'a> {
    /// A replay at heap 0, which keeps this many heaps at each end. No rare heap may lie beyond that depth.
    pub fn new(setup: Setup, rare: &'a RareHeaps, depth: usize, host: &'a dyn Host) -> Replay<'a> {
        Replay { setup, rare, census: rare.census(depth).unwrap_or_default(), host, values: Folded::new(depth) }
    }

    /// Goes on from the latest values of a snapshot. The replay must be at heap 0.
    pub fn start_from(&mut self, snapshot: &Snapshot) -> Result<(), Halt> {
        let first = snapshot.first_latest();
        let depth = self.values.depth as u64;
        // If all before them fits, none is left out.
        if first <= 2 * depth {
            self.extend_to(first)?;
            return Ok(self.values.push(&snapshot.latest)?);
        }
        self.extend_to(depth + 1)?;
        Ok(self.values.jump(first, &snapshot.latest)?)
    }

    /// Goes to a heap from the latest stored snapshot that is at most at `latest_start`, or else from heap 0.
    pub fn seek(&mut self, latest_start: u64, heap: u64) -> Result<(), Halt> {
        let state_len = state_len(self.setup.code, self.rare.last());
        let is_of_use = |snapshot: &Snapshot| {
            snapshot.is_sound(self.setup) && snapshot.latest.len() >= state_len && snapshot.len() <= latest_start
        };
        let stored = self.host.stored_lens().into_iter().rev().filter(|&len| len <= latest_start);
        if let Some(snapshot) = stored.filter_map(|len| self.host.load(len)).find(is_of_use) {
            self.start_from(&snapshot)?;
        }
        self.extend_to(heap)
    }

    pub fn extend_to(&mut self, len: u64) -> Result<(), Halt> {
        let Setup { code, kernel, purpose, .. } = self.setup;
        let mut later = Vec::new();
        while self.values.len() < len {
            if self.host.is_interrupted() {
                return Err(Halt::Interrupted);
            }
            let heap = self.values.len();
            self.values.fold_before(heap);
            let known = self.values.values();
            let next_rare = self.rare.heaps.get(self.rare.heaps.partition_point(|rare| (rare.0 as u64) < heap));
            later.clear();
            match next_rare {
                _ if known.len() < FIRST_HEAP => later.extend(reference::next_value(code, known)),
                Some(&(rare, value)) if rare as u64 == heap => later.push(value),
                _ => {
                    let end = next_rare.map_or(len, |rare| len.min(rare.0 as u64));
                    let heaps = known.len()..self.values.index(end.min(heap + self.census.sweep_len(code) as u64));
                    let history = History { known, later: &mut later };
                    Sweep { code, census: &self.census, history, heaps, step: Step::Guess }.run_with(kernel, purpose);
                }
            }
            if later.is_empty() {
                return Err(Error::ValueOverflow { position: heap }.into());
            }
            self.values.push(&later)?;
        }
        Ok(())
    }

    /// The values of some heaps, of which the first is the next or not far behind.
    fn read(&mut self, heaps: Range<u64>) -> Result<&[u16], Halt> {
        self.extend_to(heaps.end)?;
        Ok(self.values.get(heaps))
    }

    pub fn into_values(self) -> Folded {
        self.values
    }
}

/// The last of these heaps whose value differs from that `period` heaps later.
fn last_exception(
    setup: Setup,
    rare: &RareHeaps,
    host: &dyn Host,
    period: u64,
    heaps: Range<u64>,
) -> Result<Option<u64>, Halt> {
    let depth = state_len(setup.code, rare.last()).max(COMPARED as usize).next_power_of_two();
    let [mut earlier, mut later] = [(); 2].map(|()| Replay::new(setup, rare, depth, host));
    earlier.seek(heaps.start, heaps.start)?;
    later.seek(heaps.start + period, heaps.start + period)?;
    let mut last = None;
    for start in heaps.clone().step_by(COMPARED as usize) {
        let end = heaps.end.min(start + COMPARED);
        let earlier = earlier.read(start..end)?;
        let later = later.read(start + period..end + period)?;
        last = (0..earlier.len()).rfind(|&at| earlier[at] != later[at]).map(|at| start + at as u64).or(last);
    }
    for replay in [earlier, later] {
        replay.values.inspect(&mut Inspection::default())?;
        replay.census.inspect(&mut Inspection::default())?;
    }
    Ok(last)
}

/// Finds where the values start to repeat, given that the state before `periodic_from` recurs after `period` heaps.
pub(super) fn least_preperiod(
    setup: Setup,
    rare: &RareHeaps,
    host: &dyn Host,
    period: u64,
    periodic_from: u64,
) -> Result<Period, Halt> {
    let state_len = state_len(setup.code, rare.last()) as u64;
    let last_exception = |heaps| last_exception(setup, rare, host, period, heaps);
    // Past the rare heaps, a state that recurs is followed only by states that recur. So the first can be bisected.
    let mut starts = host.stored_lens();
    starts.retain(|&len| (2 * state_len..periodic_from).contains(&len));
    let mut candidates = &starts[..];
    let mut exceptions_within = 0..periodic_from;
    while let Some(&start) = candidates.get(candidates.len() / 2) {
        if last_exception(start..start + state_len)?.is_some() {
            exceptions_within.start = start;
            candidates = &candidates[candidates.len() / 2 + 1..];
        } else {
            exceptions_within.end = start;
            candidates = &candidates[..candidates.len() / 2];
        }
    }
    Ok(Period::plain(period, last_exception(exceptions_within)?.map_or(0, |heap| heap + 1)))
}

/// Whether the guesses repeat with this period and no shorter one, from just this preperiod on.
pub(super) fn confirms(setup: Setup, snapshot: &Snapshot, host: &dyn Host, claim: Period) -> Result<bool, Halt> {
    let state_len = state_len(setup.code, snapshot.rare.last()) as u64;
    let last_exception = |period, heaps| last_exception(setup, &snapshot.rare, host, period, heaps);
    // The values must agree until they are past the rare heaps, and then for a whole state.
    let settled = claim.preperiod.max(state_len);
    let state = settled..settled + state_len;
    if last_exception(claim.period, claim.preperiod.saturating_sub(1)..state.end)? != claim.preperiod.checked_sub(1) {
        return Ok(false);
    }
    for prime in prime_factors(claim.period) {
        if last_exception(claim.period / prime, state.clone())?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn prime_factors(mut number: u64) -> Vec<u64> {
    let mut primes = Vec::new();
    for divisor in 2..=number.isqrt() {
        primes.extend(number.is_multiple_of(divisor).then_some(divisor));
        while number.is_multiple_of(divisor) {
            number /= divisor;
        }
    }
    primes.extend((number > 1).then_some(number));
    primes
}
