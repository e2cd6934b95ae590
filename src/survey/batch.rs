//! Settling consecutive games of a survey, on one thread.

use std::fmt::Write;
use std::ops::Range;

use mexwave_games::{Kernel, Measure, MoveSet, Period, outcome_periods};
use serde::{Deserialize, Serialize};

use super::{SetFamily, Survey};
use crate::Result;

/// How many games the vector kernel is given at once, so that its lists stay in the cache.
const GROUP_LEN: u64 = 1 << 11;

/// What is known of some games together.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub unsettled: u64,
    /// The longest period, and the number of the first game that has it.
    pub longest: Option<(u64, u64)>,
}

impl Tally {
    /// Adds games that come later.
    pub fn add(&mut self, later: Tally) {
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
            SetFamily::Digits(_) => 1,
            _ if self.needs_only_outcome_periods() && self.family.words(0..0).is_some() => 1 << 17,
            _ => 1 << 8,
        }
    }

    fn needs_only_outcome_periods(&self) -> bool {
        self.longest && self.measure == Measure::Outcomes
    }

    /// The tally and the rows of these games. Once `carry_on` has returned `false`, they are of no use.
    pub(super) fn settle(
        &self,
        kernel: Kernel,
        games: Range<u64>,
        carry_on: &dyn Fn() -> bool,
    ) -> Result<(Tally, String)> {
        let (mut tally, mut rows) = (Tally::default(), String::new());
        for start in games.clone().step_by(GROUP_LEN as usize) {
            self.settle_group(kernel, start..games.end.min(start + GROUP_LEN), carry_on, (&mut tally, &mut rows))?;
        }
        Ok((tally, rows))
    }

    fn settle_group(
        &self,
        kernel: Kernel,
        games: Range<u64>,
        carry_on: &dyn Fn() -> bool,
        (tally, rows): (&mut Tally, &mut String),
    ) -> Result<()> {
        let words = self.needs_only_outcome_periods().then(|| self.family.words(games.clone())).flatten();
        let periods = words.map(|words| outcome_periods(kernel, &words, self.up_to)).unwrap_or_default();
        // Most groups hold neither an open game nor a new record.
        let record = tally.longest.map_or(0, |longest| longest.0.min(u32::MAX.into()) as u32);
        if !periods.is_empty() && periods.iter().fold(true, |all, period| all & (period.wrapping_sub(1) < record)) {
            return Ok(());
        }
        for (index, game) in games.enumerate() {
            let period = match periods.get(index) {
                Some(&period @ 1..) => Some(period.into()),
                _ => {
                    let (moves, found) = self.settle_one(game, carry_on)?;
                    if !self.longest {
                        self.push_row(rows, &moves, found, None);
                    }
                    found.map(|found| found.period)
                }
            };
            tally.add(Tally { unsettled: period.is_none().into(), longest: period.map(|period| (period, game)) });
        }
        Ok(())
    }

    pub(super) fn settle_one(&self, game: u64, carry_on: &dyn Fn() -> bool) -> Result<(MoveSet, Option<Period>)> {
        let moves = self.family.game(game)?;
        let found = Period::find(&moves, self.measure, self.up_to, |_| carry_on())?;
        Ok((moves, found))
    }

    /// Adds a game's row. The row of the longest period is given the number of `unsettled` games.
    pub(super) fn push_row(&self, rows: &mut String, moves: &MoveSet, found: Option<Period>, unsettled: Option<u64>) {
        let quote = if moves.runs().is_some_and(|runs| runs.len() > 1) { "\"" } else { "" };
        let bound = unsettled.map_or_else(String::new, |count| format!(r#","lower_bound":{}"#, count > 0));
        // Writing to a string cannot fail.
        let _ = match (found.map(|found| (found.period, found.preperiod)), self.json) {
            (Some((period, preperiod)), true) => {
                writeln!(
                    rows,
                    r#"{{"format":1,"game":"{moves}","period":"{period}","preperiod":"{preperiod}"{bound}}}"#
                )
            }
            (None, true) => writeln!(rows, r#"{{"format":1,"game":"{moves}","period":null,"preperiod":null{bound}}}"#),
            (Some((period, preperiod)), false) => writeln!(rows, "{quote}{moves}{quote},{period},{preperiod}"),
            (None, false) => writeln!(rows, "{quote}{moves}{quote},,"),
        };
    }
}
