//! Plots as inline SVG. Their colours come from the style sheet, so they follow the reader's theme.

use maud::{Markup, html};
use mexwave_games::Flip;
use mexwave_games::figures::PowerLaw;

use mexwave_text::percent;

/// A logarithmic axis, which maps the values from 1 to `10^decades` onto the coordinates from `from` to `to`.
struct LogAxis {
    decades: u32,
    from: f64,
    to: f64,
}

impl LogAxis {
    fn new(values: impl Iterator<Item = u64>, from: f64, to: f64) -> LogAxis {
        LogAxis { decades: (values.max().unwrap_or(0).max(2) - 1).ilog10() + 1, from, to }
    }

    fn place(&self, value: f64) -> f64 {
        round(self.from + (self.to - self.from) * value.log10() / f64::from(self.decades))
    }

    /// The exponent and the coordinate of each power of ten.
    fn ticks(&self) -> impl Iterator<Item = (u32, f64)> {
        (0..=self.decades).map(|power| (power, self.place(10f64.powf(power.into()))))
    }
}

fn round(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}

fn power_of_ten(power: u32) -> Markup {
    html! { @if power == 0 { "1" } @else { "10" @if power > 1 { tspan.power dy="-6" { (power) } } } }
}

/// A log-log plot of points (n, y), with their fitted power law. The points must be positive, and ascend by n.
pub fn log_log(quantity: &str, points: &[(u64, u64)], fit: Option<PowerLaw>) -> Markup {
    let across = LogAxis::new(points.iter().map(|point| point.0), 64.0, 780.0);
    let up = LogAxis::new(points.iter().map(|point| point.1), 330.0, 16.0);
    let ends = points.first().zip(points.last()).map(|(first, last)| (first.0 as f64, last.0 as f64));
    html! {
        svg.log-log viewBox="0 0 800 388" role="img" aria-label={ "Log-log plot of the " (quantity) } {
            @for (power, x) in across.ticks() {
                line.grid x1=(x) x2=(x) y1=(up.from) y2=(up.to) {}
                text.middle x=(x) y=(up.from + 22.0) { (power_of_ten(power)) }
            }
            @for (power, y) in up.ticks() {
                line.grid x1=(across.from) x2=(across.to) y1=(y) y2=(y) {}
                text.end x=(across.from - 8.0) y=(y + 5.0) { (power_of_ten(power)) }
            }
            text.middle x="422" y="380" { "heap size n" }
            text.middle transform="translate(16 173) rotate(-90)" { (quantity) }
            @for &(n, value) in points {
                circle.point cx=(across.place(n as f64)) cy=(up.place(value as f64)) r="3" { title { (n) ": " (value) } }
            }
            @if let Some((fit, (first, last))) = fit.zip(ends) {
                // The line starts where it rises above the bottom of the plot.
                @let first = if fit.exponent > 0.0 { first.max(fit.coefficient.powf(-1.0 / fit.exponent)) } else { first };
                line.fit x1=(across.place(first)) y1=(up.place(fit.at(first)))
                    x2=(across.place(last)) y2=(up.place(fit.at(last))) {}
            }
        }
    }
}

/// A linear axis, which maps the values from 0 to a round number onto the coordinates from `from` to `to`.
struct LinearAxis {
    step: u64,
    steps: u64,
    from: f64,
    to: f64,
}

impl LinearAxis {
    fn new(largest: u64, from: f64, to: f64) -> LinearAxis {
        let power = 10_u64.pow((largest / 5).max(1).ilog10());
        let step = [1, 2, 5].map(|factor| factor * power).into_iter().find(|step| largest.div_ceil(*step) <= 5);
        let step = step.unwrap_or(10 * power);
        LinearAxis { step, steps: largest.div_ceil(step).max(1), from, to }
    }

    fn place(&self, value: f64) -> f64 {
        round(self.from + (self.to - self.from) * value / (self.step as f64 * self.steps as f64))
    }

    /// The label and the coordinate of each tick. Large numbers are written as 2e6.
    fn ticks(&self) -> impl Iterator<Item = (String, f64)> {
        (0..=self.steps)
            .map(|index| index as f64 * self.step as f64)
            .map(|value| (if value < 1e4 { value.to_string() } else { format!("{value:e}") }, self.place(value)))
    }
}

/// A plot with two linear axes from 0, each with its name and its largest value. `marks` draws the data.
fn linear(across: (&str, u64), up: (&str, u64), marks: impl Fn(&LinearAxis, &LinearAxis) -> Markup) -> Markup {
    let x_axis = LinearAxis::new(across.1, 96.0, 765.0);
    let y_axis = LinearAxis::new(up.1, 330.0, 16.0);
    html! {
        svg.linear viewBox="0 0 800 388" role="img" aria-label={ "Plot of " (up.0) " against " (across.0) } {
            @for (label, x) in x_axis.ticks() { text.middle x=(x) y=(y_axis.from + 22.0) { (label) } }
            @for (label, y) in y_axis.ticks() {
                line.grid x1=(x_axis.from) x2=(x_axis.to) y1=(y) y2=(y) {}
                text.end x=(x_axis.from - 8.0) y=(y + 5.0) { (label) }
            }
            text.middle x="430" y="380" { (across.0) }
            text.middle transform="translate(16 173) rotate(-90)" { (up.0) }
            (marks(&x_axis, &y_axis))
        }
    }
}

/// A scatter plot of heaps and their nim-values.
pub fn scatter(points: &[(u64, u16)], max_heap: u64, largest: u16) -> Markup {
    linear(("heap size n", max_heap), ("G(n)", largest.into()), |across, up| {
        let dots =
            points.iter().map(|&(heap, value)| format!("M{} {}h0", across.place(heap as f64), up.place(value.into())));
        html! { path.dots d=(dots.collect::<String>()) {} }
    })
}

/// A histogram with a bar for each nim-value.
pub fn histogram(counts: &[u64]) -> Markup {
    linear(("nim-value", counts.len() as u64), ("heaps", counts.iter().copied().max().unwrap_or(0)), |across, up| {
        let bars = counts.iter().enumerate().filter(|(_, count)| **count > 0).map(|(value, &count)| {
            format!("M{} {}V{}", across.place(value as f64), up.from, up.place(count as f64).min(up.from - 0.5))
        });
        let width = round((0.008 * (across.place(100.0) - across.from)).clamp(0.5, 14.0));
        html! { path.columns stroke-width=(width) d=(bars.collect::<String>()) {} }
    })
}

/// A bar chart of `counts`, with the bars numbered from 0. The scale shows each count as a share of their sum.
pub fn bars(counts: &[u64]) -> Markup {
    const LEFT: f64 = 44.0;
    const RIGHT: f64 = 298.0;
    const BOTTOM: f64 = 150.0;
    const HEIGHT: f64 = 138.0;
    let total = counts.iter().map(|&count| count as f64).sum::<f64>().max(1.0);
    let top = (counts.iter().copied().max().unwrap_or(0) as f64 / total * 10.0).ceil().max(1.0) / 10.0;
    let slot = (RIGHT - LEFT) / counts.len() as f64;
    html! {
        svg viewBox="0 0 300 176" role="img" aria-label={ "Shares of the residues mod " (counts.len()) } {
            @for level in [0.0, 0.5, 1.0] {
                @let y = BOTTOM - level * HEIGHT;
                line.grid x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) {}
                text.end x=(LEFT - 6.0) y=(y + 5.0) { (format!("{:.0}%", 100.0 * level * top)) }
            }
            @for (residue, &count) in counts.iter().enumerate() {
                @let (x, share) = (LEFT + slot * residue as f64, count as f64 / total);
                @let height = round(HEIGHT * share / top);
                g {
                    title { (residue) ": " (count) " (" (percent(share)) ")" }
                    rect.bar x=(round(x + 0.15 * slot)) y=(round(BOTTOM - height)) width=(round(0.7 * slot)) height=(height) {}
                    text.middle x=(round(x + slot / 2.0)) y=(BOTTOM + 18.0) { (residue) }
                }
            }
        }
    }
}

/// A drawing of an all-white board after one move.
pub fn board(width: u64, height: u64, flip: &Flip) -> Markup {
    let centre = |x: u64, y: u64| (10 * x - 4, 10 * (height - y) + 6);
    html! {
        svg viewBox={ "0 0 " (10 * width + 2) " " (10 * height + 2) } role="img" aria-label="The board after the move" {
            rect.felt width="100%" height="100%" rx="2" {}
            @for (x, y) in (1..=width).flat_map(|x| (1..=height).map(move |y| (x, y))) {
                @let (across, down) = centre(x, y);
                circle.disk.black[flip.covers(x, y)].corner[(x, y) == (flip.x, flip.y)] cx=(across) cy=(down) r="4" {}
            }
        }
    }
}
