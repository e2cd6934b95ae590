//! Confirming what a snapshot says, by making its heaps again.

use super::{Halt, Host, Scan, Setup, Snapshot, replay};
use crate::splitting::period;

impl Scan {
    /// Whether the heaps from `start`, or else from heap 0, up to `end` come out as `end` says. `on_progress` is told
    /// how many more of them are done. A halt that the scan did not meet is a mismatch too.
    pub fn confirms_stretch(
        setup: Setup,
        start: Option<&Snapshot>,
        end: &Snapshot,
        host: &dyn Host,
        on_progress: &dyn Fn(u64),
    ) -> Result<bool, Halt> {
        // Which mask a scan chooses depends on where it was stopped. No value depends on the mask, but whether a heap
        // beyond the depth can be settled does. So this takes the mask that the scan had there.
        let mask = if end.len() > end.depth() { end.rare.mask } else { None };
        let setup = Setup { window: end.depth, mask, ..setup.verifying() };
        let mut scan = match start {
            Some(start) if mask.is_none() || can_take_mask(start, end) => Scan::resume(setup, start, host)?,
            _ => Scan::new(setup),
        };
        let mut reported = start.map_or(0, Snapshot::len);
        while scan.len() < end.len() {
            if host.is_interrupted() {
                return Err(Halt::Interrupted);
            }
            scan.step(end.len(), host)?;
            on_progress(scan.len().saturating_sub(reported));
            reported = reported.max(scan.len());
        }
        Ok(scan.snapshot()?.agrees_with(end))
    }

    /// Whether the values repeat as a snapshot's period says, with no shorter period and from no earlier heap. It relies
    /// on the stored snapshots.
    pub fn confirms_period(setup: Setup, snapshot: &Snapshot, host: &dyn Host) -> Result<bool, Halt> {
        let Some(claim) = snapshot.period else { return Ok(true) };
        let values = Scan::resume(setup, snapshot, host)?.values;
        if values.is_whole() && period::in_values(setup.code, values.values()) == Some(claim) {
            return Ok(true);
        }
        drop(values);
        let needed = claim.preperiod.max(1) + claim.period + (snapshot.depth + setup.code.longest_take()) as u64;
        Ok(snapshot.rare.mask.is_some() && snapshot.len() >= needed && replay::confirms(setup, snapshot, host, claim)?)
    }
}

/// Whether a scan that goes on from `start` can have the mask of `end`. Past its depth, a mask can only gain new bits.
fn can_take_mask(start: &Snapshot, end: &Snapshot) -> bool {
    let used_bits = (start.summary.statistics.values.len().next_power_of_two() - 1) as u16;
    let classes = |snapshot: &Snapshot| snapshot.rare.mask.map(|mask| (mask.bits & used_bits, mask.swaps));
    start.len() <= start.depth() || classes(start) == classes(end)
}
