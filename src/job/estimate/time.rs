//! How long the work that is left takes on some number of cores.

use std::ops::Range;

use mexwave_games::{Cost, TableSpec};

use super::pace::Pace;

/// Starting, the syncs and the report.
const FIXED_SECONDS: f64 = 0.03;
/// From one range's last entry to the next worker's first, on a local network.
const HANDOVER_SECONDS: f64 = 0.0005;
/// A cluster is taken to be made of machines with this many cores, each fed its own copy of the tables over one link.
pub const CORES_PER_MACHINE: u32 = 16;
pub const GIGABITS_PER_SECOND: f64 = 10.0;

/// The work left in one table, in seconds of one thread.
#[derive(Clone, Copy, Debug)]
pub struct TableWork {
    /// If it is all resolved in order.
    pub resolving: f64,
    /// If it is all absorbed ahead of the frontier.
    pub absorbing: f64,
    /// What only the worker at the frontier can do.
    pub serial: f64,
    /// Sending the whole table to one machine.
    pub feeding: f64,
}

impl TableWork {
    /// The work in the part of a table that is `left`, which reaches to its end.
    pub(super) fn new(spec: &TableSpec, left: Range<u64>, pace: Pace) -> TableWork {
        let cost = Cost::of_table(spec, left.end);
        let work = cost.work(left.clone());
        // Shorter ranges leave less for the frontier's worker, and need more handovers.
        let paths = cost.serial_work_by_range().map(|(range, work)| {
            (left.end - left.start) as f64 / range as f64 * (pace.resolving * work + HANDOVER_SECONDS)
        });
        let resolving = work * pace.resolving;
        let feeding = spec.about_stored_bytes(left.end) * 8e-9 / GIGABITS_PER_SECOND;
        TableWork { resolving, absorbing: work * pace.absorbing, serial: paths.fold(resolving, f64::min), feeding }
    }

    /// The cores that finish it in `seconds`: one resolves, and any others absorb at their lower rate.
    fn cores_for(self, seconds: f64) -> f64 {
        let alone = self.resolving / seconds;
        if alone <= 1.0 { alone } else { 1.0 + (alone - 1.0) * self.absorbing / self.resolving }
    }
}

/// The seconds that `cores` take for the tables, side by side, and then for work that splits perfectly.
pub fn seconds(tables: &[TableWork], parallel: f64, cores: u32) -> f64 {
    let other_machines = f64::from(cores.saturating_sub(1) / CORES_PER_MACHINE);
    let feeding = other_machines * tables.iter().map(|table| table.feeding).sum::<f64>();
    let cores = f64::from(cores.max(1));
    let mut too_short = tables.iter().map(|table| table.serial).fold(0.0, f64::max);
    let mut enough: f64 = tables.iter().map(|table| table.resolving).sum();
    while enough > 1.001 * too_short + 1e-6 {
        let tried = too_short.midpoint(enough);
        let fits = tables.iter().map(|table| table.cores_for(tried)).sum::<f64>() <= cores;
        if fits {
            enough = tried;
        } else {
            too_short = tried;
        }
    }
    FIXED_SECONDS + enough.max(feeding) + parallel / cores
}

/// The seconds on the best number of cores. Past that, feeding each machine costs more than it gives.
pub fn least_seconds(tables: &[TableWork], parallel: f64) -> f64 {
    let sizes = (0..80).map(|quarters| 2f64.powf(f64::from(quarters) / 4.0) as u32);
    sizes.map(|cores| seconds(tables, parallel, cores)).fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cores_help_less_when_they_absorb_and_not_at_all_past_the_serial_path() {
        let table = TableWork { resolving: 1000.0, absorbing: 2000.0, serial: 50.0, feeding: 0.0 };
        let rounded = |tables: &[TableWork], parallel, cores| seconds(tables, parallel, cores).round();
        assert_eq!(rounded(&[table, table], 500.0, 1), 2500.0);
        assert!((1250.0..=1251.0).contains(&rounded(&[table, table], 500.0, 2)));
        assert_eq!(rounded(&[table], 0.0, 9), 200.0);
        assert_eq!(rounded(&[table], 0.0, 100_000), 50.0);
        assert_eq!(rounded(&[], 0.0, 0), 0.0);
    }

    #[test]
    fn too_many_machines_wait_for_their_copies() {
        let table = [TableWork { resolving: 1000.0, absorbing: 1000.0, serial: 1.0, feeding: 2.0 }];
        assert_eq!(seconds(&table, 0.0, 101 * CORES_PER_MACHINE).round(), 200.0);
        assert!((10.0..13.0).contains(&least_seconds(&table, 0.0)));
    }
}
