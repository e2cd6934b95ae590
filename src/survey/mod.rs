//! The periods of a whole family of games.

mod batch;
mod checkpoint;
mod family;
mod figures;
mod rows;
mod under_way;
mod writing;

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use mexwave_games::{Kernel, Measure, MoveSet};
use mexwave_platform::{cores, thread_time};
use serde::Serialize;

use crate::{Error, Result};
pub use family::SetFamily;
pub use figures::RowFigures;
pub use rows::SurveyRow;

/// How long an estimate waits for one batch of games.
const LONGEST_SAMPLE: Duration = Duration::from_secs(3);
/// The usual [`Survey::up_to`].
const USUAL_FOR_SETS: u64 = 10_000_000;
const USUAL_FOR_CODES: u64 = 1 << 16;
const USUAL_FOR_EACH: u64 = 0;

/// What to survey, and how.
///
/// ```
/// use mexwave::{RunDirectory, SetFamily, Survey};
///
/// # let scratch = tempfile::tempdir()?;
/// let (mut survey, mut rows) = (Survey::new(SetFamily::Largest(7)), Vec::new());
/// survey.longest = true;
/// RunDirectory::new(scratch.path()).survey(&survey, &mut rows)?;
/// assert_eq!(rows, b"game,period,preperiod,lower_bound\n\"take 2,5,7\",22,0,false\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The games.
    pub family: SetFamily,
    /// Whose periods: those of the nim-values by default.
    pub measure: Measure,
    /// Whether to write only the first game with the longest period.
    pub longest: bool,
    /// A game counts as settled if the heaps up to this one prove its period: by default 10^7, or 2^16 for codes. In
    /// a list of both sets and codes the default is 0, which gives each game the default of its kind.
    pub up_to: u64,
    /// Which of how many consecutive parts of the family, counted from 1.
    pub part: (u64, u64),
    /// Whether rows are JSON Lines and not CSV.
    pub json: bool,
    /// How many threads compute: one for each core by default.
    pub threads: Option<u32>,
    /// The instruction set: the fastest by default.
    pub kernel: Option<Kernel>,
    /// Whether each row also has the figures of the game's nim-values, settled or not.
    pub figures: bool,
    /// The games of [`SetFamily::Listed`].
    list: Arc<[MoveSet]>,
    /// Whether they are both sets and codes.
    is_mixed: bool,
    /// Whether any is an all-but game.
    has_all_but: bool,
}

/// What a survey went through.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct SurveySummary {
    /// How many games.
    pub games: u64,
    /// How many of them were not settled. If there are any, the longest period is only a lower bound.
    pub unsettled: u64,
}

/// What a survey will take, judged from a sample of its games.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct SurveyEstimate {
    /// How many games it has.
    pub games: u64,
    /// Its time, on its threads. Rare games with very long periods can make it more.
    pub seconds: f64,
    /// The size of its rows.
    pub output_bytes: f64,
}

fn usual_limit(game: &MoveSet) -> u64 {
    if game.is_code() { USUAL_FOR_CODES } else { USUAL_FOR_SETS }
}

impl Survey {
    /// A row of CSV for the nim-values of each game.
    pub fn new(family: SetFamily) -> Survey {
        Survey {
            family,
            measure: Measure::NimValues,
            longest: false,
            up_to: if let SetFamily::Digits(_) = family { USUAL_FOR_CODES } else { USUAL_FOR_SETS },
            part: (1, 1),
            json: false,
            threads: None,
            kernel: None,
            figures: false,
            list: Arc::default(),
            is_mixed: false,
            has_all_but: false,
        }
    }

    /// The same for these sets or codes, in this order.
    pub fn of_games(games: Vec<MoveSet>) -> Survey {
        let codes = games.iter().filter(|game| game.is_code()).count();
        let is_mixed = 0 < codes && codes < games.len();
        let up_to = if is_mixed { USUAL_FOR_EACH } else { games.first().map_or(USUAL_FOR_SETS, usual_limit) };
        let usual = Survey::new(SetFamily::Listed { count: games.len() as u64 });
        let has_all_but = games.iter().any(|game| game.largest_excluded().is_some());
        Survey { up_to, list: games.into(), is_mixed, has_all_but, ..usual }
    }

    /// Whether its rows end with a saltus. Only the nim-values of an all-but game have one.
    fn has_saltuses(&self) -> bool {
        self.has_all_but && self.measure == Measure::NimValues
    }

    /// The limit of all its games, unless each has the default of its kind.
    pub(crate) fn common_limit(&self) -> Option<u64> {
        (!self.is_mixed || self.up_to != USUAL_FOR_EACH).then_some(self.up_to)
    }

    fn limit_of(&self, game: &MoveSet) -> u64 {
        self.common_limit().unwrap_or_else(|| usual_limit(game))
    }

    fn kernel(&self) -> Kernel {
        static BEST: LazyLock<Kernel> = LazyLock::new(Kernel::best);
        self.kernel.unwrap_or(*BEST)
    }

    fn thread_count(&self) -> u32 {
        self.threads.unwrap_or_else(cores).max(1)
    }

    /// The numbers of the games of its part.
    fn games(&self) -> Result<Range<u64>> {
        let size = self.family.size()?;
        let (part, parts) = self.part;
        if matches!(self.family, SetFamily::Digits(_)) && self.measure == Measure::MisereOutcomes {
            return Err(Error::invalid("misère play cannot be solved from nim-values in codes that split heaps"));
        }
        if self.figures && (self.longest || self.measure != Measure::NimValues) {
            return Err(Error::invalid("figures are of each game's nim-values, so they go with no other kind of row"));
        }
        // The figures of a game need no period.
        if !self.figures {
            for game in self.list.iter() {
                self.measure.proof_for(game).map_err(|error| Error::invalid(format!("{}: {error}", game.label())))?;
            }
        }
        if part == 0 || part > parts {
            return Err(Error::invalid(format!("there is no part {part} of {parts}; parts count from 1")));
        }
        let end_of = |part: u64| (u128::from(size) * u128::from(part) / u128::from(parts)) as u64;
        Ok(end_of(part - 1)..end_of(part))
    }

    /// Times a sample of its games, for about half a second.
    pub fn estimate(&self) -> Result<SurveyEstimate> {
        let games = self.games()?;
        let started = Instant::now();
        let len = self.batch_len().div_ceil(16);
        let size = games.end - games.start;
        let in_time = || started.elapsed() < Duration::from_millis(500);
        let mut sampled = 0;
        let mut bytes = 0;
        let mut seconds = 0.0;
        // Multiples of the golden ratio spread evenly, however few are taken.
        for share in (1..).map(|draw| (f64::from(draw) * 0.618_033_988_749_895).fract()) {
            if sampled >= size || sampled > 0 && !in_time() {
                break;
            }
            let start = (games.start + (share * size as f64) as u64).min(games.end - 1);
            let batch = start..games.end.min(start + len);
            sampled += batch.end - batch.start;
            // A long game is cut short, and its time is scaled up from the share that was done.
            let began = Instant::now();
            let used_before = thread_time();
            let share_done = Cell::new(1.0);
            let carry_on = |share: f64| {
                let has_time = began.elapsed() < LONGEST_SAMPLE;
                share_done.set(if has_time || len > 1 { 1.0 } else { share.max(1e-12) });
                has_time
            };
            bytes += self.settle(batch, None, &carry_on)?.encoded.len();
            seconds += (thread_time() - used_before).as_secs_f64() / share_done.get();
        }
        let scale = size as f64 / sampled.max(1) as f64;
        let threads = self.thread_count();
        let seconds = seconds * scale / f64::from(threads).min(size.max(1) as f64);
        Ok(SurveyEstimate { games: size, seconds, output_bytes: bytes as f64 * scale })
    }
}
