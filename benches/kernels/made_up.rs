//! Times the ranges that follow a made-up strip, so that the costs of W(10^9) take seconds to find, and not hours.
//!
//! Each entry of such a strip is the one before, XORed with a geometric mex, and now and then with any value. The mean
//! mex of a real strip is about e^(moves / bound), where the bound is the power of two above its values. If that holds
//! for the made-up one, the entries that are computed after it go on in the same way, and cost what real ones do.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use mexwave_games::{Axis, Board, Error, Kernel, RangeSolver, Slice, Table, first_wrong_entry};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::common::{figure, print_table, size, verdict};
use crate::median::median;
use crate::probe::Probe;
use crate::timing::{Lease, timed};
use crate::{AHEAD, MANY_TARGETS};

/// A made-up strip leaps to any value this often.
const LEAP_EVERY: u64 = 50_000;
/// The positions in a range.
const STEP: u64 = 1 << 13;
/// Each figure is the median of this many ranges.
const RANGES: usize = 7;
/// Room for all the ranges that are computed after the strip.
const COMPUTED: u64 = 256 * STEP;

struct Strip {
    axis: Axis,
    len: u64,
    bound: u16,
    mean_mex: f64,
    /// How many times faster than commit 5850e51 the `avx2` kernel should resolve it, and absorb it from far ahead.
    targets: [f64; 2],
}

/// Each lies where three quarters of a board of 3·10^8 or of 10^9 are done.
const STRIPS: [Strip; 4] = [
    Strip { axis: Axis::Width, len: 225_000_000, bound: 4096, mean_mex: 39.0, targets: [0.95, 0.95] },
    Strip { axis: Axis::Width, len: 750_000_000, bound: 8192, mean_mex: 36.0, targets: [0.95, 0.95] },
    Strip { axis: Axis::Height, len: 225_000_000, bound: 4096, mean_mex: 180.0, targets: [3.0, 1.5] },
    Strip { axis: Axis::Height, len: 750_000_000, bound: 8192, mean_mex: 150.0, targets: [3.0, 1.5] },
];

/// Nanoseconds a pair, by the strip and the work.
pub type Figures = BTreeMap<String, f64>;

struct Line {
    work: String,
    /// For each position.
    nanoseconds: f64,
    /// How many times faster than the baseline it should be.
    target: Option<f64>,
}

/// Times every strip, and prints the figures beside those of the `baseline`.
pub fn measure(kernel: Kernel, baseline: &Figures) -> Result<Figures> {
    let mut figures = Figures::new();
    let mut rows = Vec::new();
    for strip in &STRIPS {
        let table = strip.table()?;
        let moves = table.moves().partition_point(|&length| length <= strip.len) as f64;
        let name = format!("{}s at {}", strip.axis.name(), size(strip.len));
        for Line { work, nanoseconds, target } in strip.lines(kernel, &table)? {
            let key = format!("{name}: {work}");
            let a_pair = nanoseconds / moves;
            let ratio = baseline.get(&key).map(|before| before / a_pair);
            let target = if kernel.name() == "avx2" { target } else { None };
            let judged = ratio.zip(target).map(|(ratio, least)| verdict(&least.to_string(), ratio >= least));
            let ratio = ratio.map(figure).unwrap_or_default();
            rows.push([name.clone(), work, figure(a_pair), ratio, judged.unwrap_or_default()]);
            figures.insert(key, a_pair);
        }
    }
    print_table(["made-up strip", "work", "ns a pair", "times faster", "target"], &rows);
    Ok(figures)
}

impl Strip {
    fn table(&self) -> Result<Table> {
        let table = Table::new(Board::square(self.len).table(self.axis), self.len + COMPUTED)?;
        // The quantiles of the geometric distribution.
        let quantile = |index: u32| 1.0 - self.mean_mex * ((f64::from(index) + 0.5) / 65536.0).ln();
        let mexes: Vec<u16> = (0..1 << u16::BITS).map(|index| quantile(index) as u16 % self.bound).collect();
        let mut random = SmallRng::seed_from_u64(1);
        let mut entry = 0;
        while table.len() < self.len {
            entry ^= random.random_range(0..self.bound);
            let next = |_| {
                entry ^= mexes[usize::from(random.random::<u16>())];
                entry
            };
            let entries = (0..LEAP_EVERY.min(self.len - table.len())).map(next).collect();
            table.append(&Slice::of_values(table.len(), entries))?;
        }
        Ok(table)
    }

    fn lines(&self, kernel: Kernel, table: &Table) -> Result<Vec<Line>> {
        let resolve = |len| RangeSolver::new(kernel, table, table.len()..len).resolve();
        let grow = |len| -> Result<(), Error> { table.append(&resolve(len)) };
        // An untimed range builds the kernel's indexes.
        grow(table.len() + STEP)?;
        let leases = |ahead| -> Result<Vec<Lease>> {
            let lease = |_| {
                let lease = Lease::time(kernel, table, STEP, ahead, grow)?;
                ensure!(lease.slice == resolve(table.len() + STEP), "a range came out differently");
                table.append(&lease.slice)?;
                Ok(lease)
            };
            (0..RANGES).map(lease).collect()
        };
        let [resolving_target, absorbing_target] = self.targets.map(Some);

        let resolving = median(leases(0)?.iter().map(|lease| lease.resolving));
        let mut lines = vec![Line { work: "resolve".into(), nanoseconds: resolving, target: resolving_target }];
        lines.push(Line { work: "verify".into(), nanoseconds: verifying(kernel, table)?, target: Some(0.95) });
        for (ahead, target) in AHEAD.into_iter().zip([Some(0.95), absorbing_target]) {
            let leases = leases(ahead)?;
            let absorbing = median(leases.iter().map(|lease| lease.absorbing));
            let left = median(leases.iter().map(|lease| lease.resolving));
            lines.push(Line { work: format!("absorb, {ahead} ahead"), nanoseconds: absorbing, target });
            lines.push(Line { work: format!("resolve what is left, {ahead} ahead"), nanoseconds: left, target: None });
        }
        let probe = Probe { kernel, table: table.clone(), step: STEP };
        if let Some(counting) = probe.count(MANY_TARGETS) {
            let moves = table.moves().partition_point(|&length| length <= self.len) as f64;
            let nanoseconds = counting * moves / probe.moves();
            lines.push(Line { work: format!("count {MANY_TARGETS} targets"), nanoseconds, target: Some(0.95) });
        }
        Ok(lines)
    }
}

/// The nanoseconds a position of verifying the table's last ranges.
fn verifying(kernel: Kernel, table: &Table) -> Result<f64> {
    let mut times = Vec::new();
    for index in 0..RANGES as u64 {
        let end = table.len() - index * STEP;
        let (wrong, nanoseconds) = timed(|| first_wrong_entry(kernel, table, end - STEP..end));
        ensure!(wrong.is_none(), "verifying refutes the entry at {wrong:?}");
        times.push(nanoseconds / STEP as f64);
    }
    Ok(median(times))
}
