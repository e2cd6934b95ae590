//! Power laws, fitted as in Eppstein's "Faster Evaluation of Subtraction Games": a line through the log-log plot, by
//! Siegel's repeated medians. Unlike least squares, these ignore the small heaps that do not yet follow the law.

use serde::{Deserialize, Serialize};

/// The most points that are fitted or plotted. Fitting takes quadratic time, and 1024 allows every cube up to 2^30.
pub(super) const MOST_POINTS: usize = 1024;
/// With fewer points than this, no fit is reported.
const FEWEST_POINTS: usize = 4;

/// A law is stated only if it comes this near, as a share, to where the data end.
const TOLERANCE: f64 = 0.1;

/// y = coefficient · n^exponent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PowerLaw {
    /// The value at n = 1.
    pub coefficient: f64,
    /// The slope of the log-log plot.
    pub exponent: f64,
}

impl PowerLaw {
    /// Fits points (n, y). The n must be distinct, and no coordinate may be 0.
    pub(super) fn fit(points: &[(u64, u64)]) -> Option<PowerLaw> {
        let logs: Vec<(f64, f64)> = points.iter().map(|&(n, y)| ((n as f64).ln(), (y as f64).ln())).collect();
        let repeated_median = |of_line: fn((f64, f64), (f64, f64)) -> f64| {
            let through = |p: (f64, f64)| median(logs.iter().filter(|q| q.0 != p.0).map(|&q| of_line(p, q)).collect());
            median(logs.iter().filter_map(|&p| through(p)).collect())
        };
        let exponent = repeated_median(|p, q| (q.1 - p.1) / (q.0 - p.0))?;
        let coefficient = repeated_median(|p, q| (q.0 * p.1 - p.0 * q.1) / (q.0 - p.0))?.exp();
        let sound = points.len() >= FEWEST_POINTS && coefficient.is_finite() && exponent.is_finite();
        sound.then_some(PowerLaw { coefficient, exponent })
    }

    /// Whether the law holds at the point (n, y). Medians ignore the upper end if growth stops there, yet that is where
    /// a reader would use the law.
    pub(super) fn holds_at(self, n: u64, y: u64) -> bool {
        (self.at(n as f64) / y as f64 - 1.0).abs() <= TOLERANCE
    }

    /// The law's y at `n`.
    pub fn at(self, n: f64) -> f64 {
        self.coefficient * n.powf(self.exponent)
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let len = values.len();
    let (_, &mut low, above) = values.select_nth_unstable_by(len.checked_sub(1)? / 2, f64::total_cmp);
    Some(if len % 2 == 1 { low } else { low.midpoint(above.iter().copied().fold(f64::INFINITY, f64::min)) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outliers_do_not_move_the_law() {
        let points: Vec<_> = (1..=20).map(|n| (n, if n <= 6 { 1_000 } else { 3 * n * n })).collect();
        let law = PowerLaw::fit(&points).unwrap();
        assert!((law.exponent - 2.0).abs() < 1e-9 && (law.coefficient - 3.0).abs() < 1e-9, "{law:?}");
    }

    #[test]
    fn too_few_points_have_no_law() {
        assert_eq!(PowerLaw::fit(&[]), None);
        assert_eq!(PowerLaw::fit(&[(1, 1), (8, 4), (27, 10)]), None);
    }

    #[test]
    fn an_even_number_of_values_has_its_median_between_two() {
        assert_eq!(median(vec![9.0, 1.0, 4.0, 2.0]), Some(3.0));
    }
}
