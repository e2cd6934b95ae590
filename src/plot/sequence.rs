//! The plot of a sequence of any length, as an SVG file of bounded size.

use std::ops::Range;

use maud::{PreEscaped, html};
use mexwave_text::printable_start;

use super::axis::{BOTTOM, LEFT, LinearAxis, RIGHT, TOP, frame};
use super::charts::{FEW_DOTS, dots};

/// The terms are cut into this many stretches, each about as wide as a pixel.
const MOST_COLUMNS: u64 = 660;
/// The dots for a stretch, beside its least and its largest term.
const DOTS_IN_A_COLUMN: u64 = 14;
/// The characters that fit under the title.
const LONGEST_GAME: usize = 100;

const STYLE: &str = "text{font:13px sans-serif;fill:#586274}.title{font-size:15px;fill:#1b2230}.power{font-size:10px}\
    .middle{text-anchor:middle}.end{text-anchor:end}.grid{stroke:#dbe0e8}\
    .dots{stroke:#1f66c1;stroke-width:2;stroke-linecap:round}.few{stroke-width:5}";

/// A term with its place, counted from the first that is plotted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    value: u128,
    place: u64,
}

/// The words of a plot.
pub struct Captions<'a> {
    /// What the terms are.
    pub title: &'a str,
    /// The options that name the game.
    pub game: &'a str,
    /// How the terms that are drawn were chosen, if not all are.
    pub choice: &'a str,
    /// The names of the two axes.
    pub quantities: [&'a str; 2],
}

/// Takes terms in order, and keeps a few of each stretch.
pub struct SequencePlot {
    count: u64,
    column_len: u64,
    kept: Vec<Term>,
    /// The least and the largest term of the stretch under way.
    extremes: Option<[Term; 2]>,
    /// The place at which that stretch ends.
    column_end: u64,
    /// The place of the next term that is kept whatever its value.
    next_dot: u64,
}

impl SequencePlot {
    /// No file is larger.
    pub const MOST_BYTES: u64 = 200_000;

    /// For a sequence of `count` terms.
    pub fn new(count: u64) -> SequencePlot {
        let column_len = count.div_ceil(MOST_COLUMNS).max(1);
        SequencePlot { count, column_len, kept: Vec::new(), extremes: None, column_end: 0, next_dot: 0 }
    }

    /// The places of each stretch.
    pub fn columns(&self) -> impl Iterator<Item = Range<u64>> + use<> {
        let SequencePlot { count, column_len, .. } = *self;
        (0..count).step_by(column_len as usize).map(move |start| start..count.min(start.saturating_add(column_len)))
    }

    /// Takes the term at a place. Of its stretch, `read` terms are given in all.
    pub fn add(&mut self, place: u64, value: u128, read: u64) {
        let term = Term { value, place };
        if place >= self.column_end {
            self.kept.extend(self.extremes.take().into_iter().flatten());
            self.column_end = (place - place % self.column_len).saturating_add(self.column_len);
            self.next_dot = place;
        }
        let [least, largest] = self.extremes.unwrap_or([term; 2]);
        self.extremes = Some([least.min(term), largest.max(term)]);
        if place >= self.next_dot {
            self.kept.push(term);
            // The stride varies, since a fixed one would show only some residues of a period.
            let stride = read.div_ceil(DOTS_IN_A_COLUMN);
            let jitter = (place.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24) % stride.div_ceil(2);
            self.next_dot = place.saturating_add(stride + jitter);
        }
    }

    /// How many terms a stretch has, but for the last.
    pub fn column_len(&self) -> u64 {
        self.column_len
    }

    /// The file, given the index of the first term.
    pub fn draw(mut self, captions: &Captions, first_index: i128) -> String {
        let Captions { title, game, choice, quantities } = *captions;
        self.kept.extend(self.extremes.into_iter().flatten());
        self.kept.sort_unstable_by_key(|term| term.place);
        self.kept.dedup();
        // The largest term of all, a count of moves, is below 2^127.
        let values = self.kept.iter().map(|term| term.value as i128);
        let least = values.clone().min().unwrap_or(0);
        let largest = values.max().unwrap_or(0);
        let last_index = first_index + i128::from(self.count.saturating_sub(1));
        let across = LinearAxis::new(first_index..=last_index, LEFT, RIGHT);
        // An axis begins at 0, unless that would squeeze all terms into its upper half.
        let up = LinearAxis::new(if least <= largest / 2 { 0 } else { least }..=largest, BOTTOM, TOP);
        let place_of = |term: &Term| (across.place(first_index + i128::from(term.place)), up.place(term.value as i128));

        let shown = self.kept.len();
        let terms = if shown as u64 == self.count {
            format!("Terms: {shown}, all drawn.")
        } else {
            format!("Terms: {}. {shown} are drawn, {choice}.", self.count)
        };
        let game = printable_start(game, LONGEST_GAME);
        let file = html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 -62 808 454" width="808" height="454" role="img" {
                title { (title) ": " (game) }
                style { (PreEscaped(STYLE)) }
                rect x="-8" y="-62" width="808" height="454" fill="#fff" {}
                text.title x="6" y="-40" { (title) }
                text x="6" y="-21" { "Game: " (game) }
                text x="6" y="-3" { (terms) }
                (frame((quantities[0], &across), (quantities[1], &up)))
                path.dots.few[shown <= FEW_DOTS] d=(dots(self.kept.iter().map(place_of))) {}
            }
        };
        file.into_string() + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_peak_among_a_million_terms_is_drawn_in_a_small_file() {
        let mut plot = SequencePlot::new(1_000_001);
        for place in 0..=1_000_000 {
            plot.add(place, if place == 500_000 { 1000 } else { (place * place % 499).into() }, plot.column_len());
        }
        let file = plot.draw(&Captions { title: "a < b", game: "", choice: "", quantities: ["n", "G(n)"] }, 0);
        assert!(file.contains("M430.5 16h0") && file.contains("a &lt; b"));
        assert!((50_000..SequencePlot::MOST_BYTES).contains(&(file.len() as u64)), "{}", file.len());
    }
}
