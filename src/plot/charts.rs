//! The charts of a page, as inline SVG. Their colours come from the style sheet, so they follow the reader's theme.

use maud::{Markup, html};
use mexwave_games::Flip;
use mexwave_games::figures::PowerLaw;
use mexwave_text::percent;

use super::axis::{self, LinearAxis, LogAxis, VIEW_BOX, frame, round};

const HEAP: &str = "heap size n";

/// A log-log plot of points (n, y), with their fitted power law. The points must be positive, and ascend by n.
pub fn log_log(quantity: &str, points: &[(u64, u64)], fit: Option<PowerLaw>) -> Markup {
    let across = LogAxis::new(points.iter().map(|point| point.0), axis::LEFT, axis::RIGHT);
    let up = LogAxis::new(points.iter().map(|point| point.1), axis::BOTTOM, axis::TOP);
    let ends = points.first().zip(points.last()).map(|(first, last)| (first.0 as f64, last.0 as f64));
    html! {
        svg.log-log viewBox=(VIEW_BOX) role="img" aria-label={ "Log-log plot of the " (quantity) } {
            (frame((HEAP, &across), (quantity, &up)))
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

/// A plot with two linear axes from 0, each with its name and its largest value. `marks` draws the data.
fn linear(across: (&str, u64), up: (&str, u64), marks: impl Fn(&LinearAxis, &LinearAxis) -> Markup) -> Markup {
    let x_axis = LinearAxis::new(0..=across.1.into(), axis::LEFT, axis::RIGHT);
    let y_axis = LinearAxis::new(0..=up.1.into(), axis::BOTTOM, axis::TOP);
    html! {
        svg.linear viewBox=(VIEW_BOX) role="img" aria-label={ "Plot of " (up.0) " against " (across.0) } {
            (frame((across.0, &x_axis), (up.0, &y_axis)))
            (marks(&x_axis, &y_axis))
        }
    }
}

/// The outline of a path that has a dot at each point, if its line has round ends.
pub(super) fn dots(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    points.into_iter().map(|(x, y)| format!("M{x} {y}h0")).collect()
}

/// Dots are drawn larger if they are no more than this.
pub(super) const FEW_DOTS: usize = 300;

/// A scatter plot of heaps and their nim-values.
pub fn scatter(points: &[(u64, u16)], max_heap: u64, largest: u16) -> Markup {
    linear((HEAP, max_heap), ("nim-value G(n)", largest.into()), |across, up| {
        let places = points.iter().map(|&(heap, value)| (across.place(heap.into()), up.place(value.into())));
        html! { path.dots.few[points.len() <= FEW_DOTS] d=(dots(places)) {} }
    })
}

/// A histogram with a bar for each nim-value.
pub fn histogram(counts: &[u64]) -> Markup {
    linear(("nim-value", counts.len() as u64), ("heaps", counts.iter().copied().max().unwrap_or(0)), |across, up| {
        let bars = (0..).zip(counts).filter(|(_, count)| **count > 0).map(|(value, &count)| {
            let top = up.place(count.into()).min(axis::BOTTOM - 0.5);
            format!("M{} {}V{top}", across.place(value), axis::BOTTOM)
        });
        let width = round((0.008 * (across.place(100) - axis::LEFT)).clamp(0.5, 14.0));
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
