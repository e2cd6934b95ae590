//! The axes of a plot. Each writes all its numbers in one way.

use std::ops::RangeInclusive;

use maud::{Markup, html};

/// The size of a plot, and the edges of the area for its data.
pub const VIEW_BOX: &str = "0 0 800 388";
pub const LEFT: f64 = 96.0;
pub const RIGHT: f64 = 765.0;
pub const TOP: f64 = 16.0;
pub const BOTTOM: f64 = 330.0;

/// A label is smaller than this, so that it fits its margin on a phone too.
const LABEL_BOUND: i128 = 100_000;
const MOST_STEPS: i128 = 5;

/// A coordinate, with as many digits as a screen can show.
pub fn round(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}

fn power_of_ten(exponent: u32) -> Markup {
    html! { "10" tspan.power dy="-6" { (exponent) } }
}

pub trait Axis {
    /// The label and the coordinate of each tick.
    fn ticks(&self) -> Vec<(Markup, f64)>;

    /// What stands beside the axis: its quantity, and how to read the labels.
    fn caption(&self, quantity: &str) -> Markup;
}

/// The ticks, grid and captions of two axes.
pub fn frame(across: (&str, &impl Axis), up: (&str, &impl Axis)) -> Markup {
    html! {
        @for (label, x) in across.1.ticks() {
            line.grid x1=(x) x2=(x) y1=(BOTTOM) y2=(TOP) {}
            text.tick.middle x=(x) y=(BOTTOM + 24.0) { (label) }
        }
        @for (label, y) in up.1.ticks() {
            line.grid x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) {}
            text.tick.end x=(LEFT - 8.0) y=(y + 5.0) { (label) }
        }
        text.middle x="430" y="380" { (across.1.caption(across.0)) }
        text.middle transform="translate(16 173) rotate(-90)" { (up.1.caption(up.0)) }
    }
}

/// It maps the values from 1 to `10^decades` onto the coordinates from `from` to `to`.
pub struct LogAxis {
    decades: u32,
    from: f64,
    to: f64,
}

impl LogAxis {
    pub fn new(values: impl Iterator<Item = u64>, from: f64, to: f64) -> LogAxis {
        LogAxis { decades: (values.max().unwrap_or(0).max(2) - 1).ilog10() + 1, from, to }
    }

    pub fn place(&self, value: f64) -> f64 {
        round(self.from + (self.to - self.from) * value.log10() / f64::from(self.decades))
    }
}

impl Axis for LogAxis {
    fn ticks(&self) -> Vec<(Markup, f64)> {
        (0..=self.decades).map(|exponent| (power_of_ten(exponent), self.place(10f64.powf(exponent.into())))).collect()
    }

    fn caption(&self, quantity: &str) -> Markup {
        html! { (quantity) }
    }
}

/// It maps the values between two round numbers onto the coordinates from `from` to `to`.
///
/// Its labels are short whole numbers. A value is `origin` plus its label times the unit, and the caption says so.
pub struct LinearAxis {
    start: i128,
    step: i128,
    steps: i128,
    origin: i128,
    /// The unit is 1000 to this power.
    thousands: u32,
    from: f64,
    to: f64,
}

impl LinearAxis {
    pub fn new(values: RangeInclusive<i128>, from: f64, to: f64) -> LinearAxis {
        let (least, most) = values.into_inner();
        let start_for = |step: i128| least - least.rem_euclid(step);
        let steps_for = |step: i128| ((most - start_for(step) + step - 1) / step).max(1);
        let power = 10_i128.pow(((most - least) / MOST_STEPS).max(1).ilog10());
        let mut round_steps = [1, 2, 5, 10].into_iter().map(|factor| factor * power);
        let step = round_steps.find(|&step| steps_for(step) <= MOST_STEPS).unwrap_or_else(|| 20 * power);
        let start = start_for(step);
        let steps = steps_for(step);

        let fits = |origin: i128, thousands: u32| {
            let widest = (start - origin).abs().max((start + steps * step - origin).abs());
            widest / 1000_i128.pow(thousands) < LABEL_BOUND
        };
        let largest_unit = step.ilog10() / 3;
        let origin = if fits(0, largest_unit) { 0 } else { start };
        let thousands = if fits(origin, 0) { 0 } else { largest_unit };
        LinearAxis { start, step, steps, origin, thousands, from, to }
    }

    pub fn place(&self, value: i128) -> f64 {
        let share = (value - self.start) as f64 / (self.step * self.steps) as f64;
        round(self.from + (self.to - self.from) * share)
    }
}

impl Axis for LinearAxis {
    fn ticks(&self) -> Vec<(Markup, f64)> {
        let values = (0..=self.steps).map(|index| self.start + index * self.step);
        let label = |value: i128| (value - self.origin) / 1000_i128.pow(self.thousands);
        values.map(|value| (html! { (label(value)) }, self.place(value))).collect()
    }

    fn caption(&self, quantity: &str) -> Markup {
        html! {
            (quantity)
            @if self.origin > 0 { " − " (self.origin) } @else if self.origin < 0 { " + " (-self.origin) }
            @match self.thousands {
                0 => {}
                1 => { ", in thousands" }
                2 => { ", in millions" }
                thousands => { ", in units of " (power_of_ten(3 * thousands)) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(values: RangeInclusive<i128>) -> (String, String) {
        let axis = LinearAxis::new(values, 0.0, 100.0);
        let labels: Vec<String> = axis.ticks().into_iter().map(|(label, _)| label.0).collect();
        (labels.join(" "), axis.caption("n").0)
    }

    #[test]
    fn large_numbers_go_into_the_caption() {
        assert_eq!(read(0..=0), ("0 1".into(), "n".into()));
        assert_eq!(read(0..=47_000), ("0 10000 20000 30000 40000 50000".into(), "n".into()));
        assert_eq!(read(0..=1_000_000), ("0 200 400 600 800 1000".into(), "n, in thousands".into()));
        assert_eq!(read(1_000_000_003..=1_000_000_040), ("0 10 20 30 40".into(), "n − 1000000000".into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..Default::default() })]
        #[test]
        fn every_value_is_on_the_axis_and_every_label_is_short_and_exact(
            least in -(1_i128 << 63)..1 << 64, span in 0..1_i128 << 126, shifts in (0..64_u32, 0..126_u32),
        ) {
            let least = least >> shifts.0;
            let most = least + (span >> shifts.1);
            let axis = LinearAxis::new(least..=most, 0.0, 100.0);
            prop_assert!(0.0 <= axis.place(least) && axis.place(most) <= 100.0 && axis.steps <= MOST_STEPS);
            for (label, place) in axis.ticks() {
                let label: i128 = label.0.parse().unwrap();
                prop_assert!(label.abs() < LABEL_BOUND);
                prop_assert_eq!(axis.place(axis.origin + label * 1000_i128.pow(axis.thousands)), place);
            }
        }
    }
}
