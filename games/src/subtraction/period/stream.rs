//! The entries of a game with finitely many moves, one after another, keeping only the last window of them.

use super::brent::Windowed;
use crate::{Error, Measure, MoveSet};

/// Stands for the heaps below 0, to which no move leads. With many moves it can be a real value too, so there those
/// heaps are known by their place.
const NO_HEAP: u16 = u16::MAX;
/// With at most this many moves, the values of a heap's options fit in the bits of a word, below that of `NO_HEAP`.
const MOST_LISTED: usize = 62;
/// About how many steps one call of `advance_at_most` takes, unless a window takes more.
const STEPS_AT_ONCE: usize = 1 << 18;

/// How many entries a window has, if the set is finite.
pub(super) fn window_of(moves: &MoveSet) -> Option<u64> {
    Some(moves.runs()?.last().map_or(1, |run| run.1))
}

pub(crate) struct Stream {
    measure: Measure,
    window: usize,
    /// The window before the last call of `advance`, and then what that call computed.
    entries: Vec<u16>,
    len: u64,
    options: Options,
}

/// How the values of a heap's options are gathered.
enum Options {
    /// By reading each: these are their places in the window.
    Listed(Vec<usize>),
    /// By counting. From one heap to the next, each run of moves gains one option and loses one.
    Counted {
        /// The places in the window of each run's nearest and farthest option.
        runs: Vec<(usize, usize)>,
        /// For each value, how many options have it, and a bit that says whether any do.
        counts: Vec<u32>,
        present: Vec<u64>,
    },
}

impl Stream {
    /// A stream before heap 0. The set must be finite, and its window fit in memory.
    pub(crate) fn new(moves: &MoveSet, measure: Measure) -> Stream {
        let window = window_of(moves).unwrap_or(1) as usize;
        let runs = moves.runs().unwrap_or_default();
        let count: usize = runs.iter().map(|(first, last)| (last - first + 1) as usize).sum();
        let place = |length: u64| window - length as usize;
        let options = if count <= MOST_LISTED {
            Options::Listed(runs.iter().flat_map(|&(first, last)| first..=last).map(place).collect())
        } else {
            let runs = runs.iter().map(|&(first, last)| (place(first), place(last))).collect();
            let values = count.min(usize::from(u16::MAX)) + 1;
            Options::Counted { runs, counts: vec![0; values], present: vec![0; values.div_ceil(64)] }
        };
        Stream { measure, window, entries: vec![NO_HEAP; window], len: 0, options }
    }

    /// Computes `count` more entries. Returns the window before them, followed by them.
    fn advance(&mut self, count: usize) -> Result<&[u16], Error> {
        let window = self.window;
        let measure = self.measure;
        self.entries.drain(..self.entries.len() - window);
        self.entries.resize(window + count, 0);
        let entry = |mex: u32, has_option: bool| match measure {
            Measure::NimValues => mex,
            Measure::Outcomes => mex.min(1),
            Measure::MisereOutcomes => u32::from(mex > 0 || !has_option),
        };
        match &mut self.options {
            Options::Listed(places) => {
                for next in 0..count {
                    let last = &self.entries[next..next + window];
                    let seen = places.iter().fold(0_u64, |seen, &place| seen | 1 << (last[place] % 64));
                    self.entries[next + window] = entry(seen.trailing_ones(), seen << 1 != 0) as u16;
                }
            }
            Options::Counted { runs, counts, present } => {
                for next in 0..count {
                    let last = &self.entries[next..next + window];
                    let place_of_heap_0 = (window as u64).saturating_sub(self.len + next as u64) as usize;
                    let values = |place: fn(&(usize, usize)) -> usize| {
                        let places = runs.iter().map(place).filter(move |&place| place >= place_of_heap_0);
                        places.map(|place| usize::from(last[place]))
                    };
                    for value in values(|run| run.0) {
                        counts[value] += 1;
                        present[value / 64] |= 1 << (value % 64);
                    }
                    let full = present.iter().take_while(|&&word| word == u64::MAX).count();
                    let mex = 64 * full as u32 + present.get(full).map_or(0, |word| word.trailing_ones());
                    let value = entry(mex, runs[0].0 >= place_of_heap_0);
                    for value in values(|run| run.1) {
                        counts[value] -= 1;
                        present[value / 64] &= !(u64::from(counts[value] == 0) << (value % 64));
                    }
                    if value > u32::from(u16::MAX) {
                        return Err(Error::ValueOverflow { position: self.len + next as u64 });
                    }
                    self.entries[next + window] = value as u16;
                }
            }
        }
        self.len += count as u64;
        Ok(&self.entries)
    }
}

impl Windowed for Stream {
    type Entry = u16;

    fn len(&self) -> u64 {
        self.len
    }

    fn window(&self) -> &[u16] {
        &self.entries[self.entries.len() - self.window..]
    }

    fn advance_at_most(&mut self, most: u64) -> Result<&[u16], Error> {
        let steps = match &self.options {
            Options::Listed(places) => places.len(),
            Options::Counted { runs, .. } => runs.len(),
        };
        // Each call copies and searches a window, so it must compute a fair share of one.
        let usual = (STEPS_AT_ONCE.max(4 * self.window) / steps.max(1)).max(1);
        self.advance(most.min(usual as u64) as usize)
    }
}
