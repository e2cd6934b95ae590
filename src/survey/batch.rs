//! Settling consecutive games of a survey, on one thread.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use mexwave_games::{Measure, MoveSet, Period, outcome_periods};
use serde::{Deserialize, Serialize};

use super::{SetFamily, Survey};
use crate::scan::{ScanPlace, Shelf};
use crate::{Result, RunDirectory};

/// A survey has too many games to look for a stored table of each.
pub(super) static NOTHING_STORED: LazyLock<RunDirectory> = LazyLock::new(RunDirectory::in_memory);
/// How many games the vector kernel is given at once, so that its lists stay in the cache.
const GROUP_LEN: u64 = 1 << 11;

/// What is known of some games together.
#[derive(Clone, Copy, Debug, Default, Hash, Serialize, Deserialize)]
pub(super) struct Findings {
    pub unsettled: u64,
    /// The longest period, and the number of the first game that has it.
    pub longest: Option<(u64, u64)>,
}

impl Findings {
    /// Adds games that come later.
    pub fn add(&mut self, later: Findings) {
        self.unsettled += later.unsettled;
        if later.longest.map(|longest| longest.0) > self.longest.map(|longest| longest.0) {
            self.longest = later.longest;
        }
    }
}

impl Survey {
    /// How many games make a batch of a few milliseconds, if their periods are short.
    pub(super) fn batch_len(&self) -> u64 {
        match self.family {
            _ if self.figures => 1,
            SetFamily::Digits(_) | SetFamily::Listed { .. } => 1,
            _ if self.needs_only_outcome_periods() && self.family.words(0..0).is_some() => 1 << 17,
            _ => 1 << 8,
        }
    }

    fn needs_only_outcome_periods(&self) -> bool {
        self.longest && self.measure == Measure::Outcomes
    }

    pub(super) fn game(&self, number: u64) -> Result<MoveSet> {
        self.family.game(number, &self.list)
    }

    /// The findings and the rows of these games. A game that is scanned keeps its checkpoints in a folder of `scans`.
    ///
    /// `carry_on` is told the share of a game that is done. Once it has returned `false`, the results are of no use.
    pub(super) fn settle(
        &self,
        games: Range<u64>,
        scans: Option<&Path>,
        carry_on: &dyn Fn(f64) -> bool,
    ) -> Result<(Findings, String)> {
        let (mut findings, mut rows) = (Findings::default(), String::new());
        for start in games.clone().step_by(GROUP_LEN as usize) {
            self.settle_group(start..games.end.min(start + GROUP_LEN), scans, carry_on, (&mut findings, &mut rows))?;
        }
        Ok((findings, rows))
    }

    fn settle_group(
        &self,
        games: Range<u64>,
        scans: Option<&Path>,
        carry_on: &dyn Fn(f64) -> bool,
        (findings, rows): (&mut Findings, &mut String),
    ) -> Result<()> {
        let words = self.needs_only_outcome_periods().then(|| self.family.words(games.clone())).flatten();
        let periods = words.map(|words| outcome_periods(self.kernel(), &words, self.up_to)).unwrap_or_default();
        // Most groups hold neither an open game nor a new record.
        let record = findings.longest.map_or(0, |longest| longest.0.min(u32::MAX.into()) as u32);
        if !periods.is_empty() && periods.iter().fold(true, |all, period| all & (period.wrapping_sub(1) < record)) {
            return Ok(());
        }
        for (index, game) in games.enumerate() {
            let period = match periods.get(index) {
                Some(&period @ 1..) => Some(period.into()),
                _ => {
                    let moves = self.game(game)?;
                    let shelf =
                        scans.filter(|_| moves.is_code()).map(|scans| Shelf::new(scans.join(game.to_string()), &moves));
                    let found = if self.figures {
                        self.push_row_with_figures(rows, &moves, shelf.as_ref(), carry_on)?
                    } else {
                        let found = self.find_period(&moves, shelf.as_ref(), carry_on)?;
                        if !self.longest {
                            self.push_row(rows, &moves, found, None);
                        }
                        found
                    };
                    found.map(|found| found.period)
                }
            };
            findings.add(Findings { unsettled: period.is_none().into(), longest: period.map(|period| (period, game)) });
        }
        Ok(())
    }

    pub(super) fn place<'a>(&self, shelf: Option<&'a Shelf>) -> ScanPlace<'a> {
        ScanPlace { kernel: self.kernel(), threads: 1, shelf, takes_dense_games: self.figures }
    }

    pub(super) fn find_period(
        &self,
        moves: &MoveSet,
        shelf: Option<&Shelf>,
        carry_on: &dyn Fn(f64) -> bool,
    ) -> Result<Option<Period>> {
        NOTHING_STORED.search_period(moves, self.measure, self.up_to, self.place(shelf), &mut |share| carry_on(share))
    }

    /// Adds a game's row. The row of the longest period is given the number of `unsettled` games.
    pub(super) fn push_row(&self, rows: &mut String, moves: &MoveSet, found: Option<Period>, unsettled: Option<u64>) {
        let moves = moves.spelling();
        let quote = csv_quote(&moves);
        let key = if self.json { r#""lower_bound":"# } else { "" };
        let bound = unsettled.map_or_else(String::new, |count| format!(",{key}{}", count > 0));
        // Writing to a string cannot fail.
        let _ = match (found.map(|found| (found.period, found.preperiod)), self.json) {
            (Some((period, preperiod)), true) => {
                writeln!(
                    rows,
                    r#"{{"format":1,"game":"{moves}","period":"{period}","preperiod":"{preperiod}"{bound}}}"#
                )
            }
            (None, true) => writeln!(rows, r#"{{"format":1,"game":"{moves}","period":null,"preperiod":null{bound}}}"#),
            (Some((period, preperiod)), false) => writeln!(rows, "{quote}{moves}{quote},{period},{preperiod}{bound}"),
            (None, false) => writeln!(rows, "{quote}{moves}{quote},,{bound}"),
        };
    }
}

/// What stands before and after a game's spelling in CSV. A spelling may hold commas, but no quotes.
pub(super) fn csv_quote(game: &str) -> &'static str {
    if game.contains(',') { "\"" } else { "" }
}
