//! Settling consecutive games of a survey, on one thread.

use std::ops::Range;
use std::path::Path;

use mexwave_games::Error::ValueOverflow;
use mexwave_games::{Measure, MoveSet, Period, outcome_periods};
use serde::{Deserialize, Serialize};

use super::figures::RowFigures;
use super::rows::SurveyRow;
use super::{SetFamily, Survey};
use crate::report::words;
use crate::scan::{ScanSettings, SnapshotStore, scan_within};
use crate::values::Provider;
use crate::{Error, Result};

/// How many games the vector kernel is given at once, so that its lists stay in the cache.
const GROUP_LEN: u64 = 1 << 11;

/// What is known of some games together. Its encoding with bincode is a storage format.
#[derive(Clone, Copy, Debug, Default, Hash, Serialize, Deserialize)]
pub(super) struct Findings {
    pub unsettled: u64,
    pub longest: Option<Longest>,
}

/// The longest period of some games.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub(super) struct Longest {
    pub period: u64,
    /// The number of the first game that has it.
    pub game: u64,
}

/// Consecutive games that are settled, or given up.
#[derive(Default)]
pub(super) struct Batch {
    /// The number of the game after them.
    pub end: u64,
    pub findings: Findings,
    pub rows: Vec<SurveyRow>,
    /// The rows in the survey's form. Encoding them is a good part of the work, so it is done side by side too.
    pub encoded: Vec<u8>,
    /// One for each game that was cut short by a value past 16 bits.
    pub warnings: Vec<String>,
}

impl Findings {
    /// Adds games that come later.
    pub fn add(&mut self, later: Findings) {
        self.unsettled += later.unsettled;
        if later.longest.map(|longest| longest.period) > self.longest.map(|longest| longest.period) {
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

    /// Settles these games. A game that is scanned keeps its checkpoints in a folder of `scans`.
    ///
    /// `carry_on` is told the share of a game that is done. Once it has returned `false`, the batch is of no use.
    pub(super) fn settle(
        &self,
        games: Range<u64>,
        scans: Option<&Path>,
        carry_on: &dyn Fn(f64) -> bool,
    ) -> Result<Batch> {
        let settler = Settler::new(self, scans, carry_on);
        let mut batch = Batch { end: games.end, ..Batch::default() };
        for start in games.clone().step_by(GROUP_LEN as usize) {
            settler.settle_group(start..games.end.min(start + GROUP_LEN), &mut batch)?;
        }
        batch.encoded = self.encode(&batch.rows).map_err(Error::Write)?;
        Ok(batch)
    }

    /// The row of the game with the longest period. It comes from another method than the vector kernel's, so it also
    /// checks that.
    pub(super) fn row_of_longest(&self, longest: Longest, unsettled: u64) -> Result<SurveyRow> {
        let moves = self.game(longest.game)?;
        let found = Settler::new(self, None, &|_| true).find_period(&moves, self.limit_of(&moves), None)?;
        if found.map(|found| found.period) != Some(longest.period) {
            let cause = format!("two methods disagree on the period of {moves}; test this machine");
            return Err(Error::Refuted(cause.into()));
        }
        Ok(SurveyRow { lower_bound: Some(unsettled > 0), ..SurveyRow::new(&moves, found) })
    }
}

fn overflow_warning(game: &MoveSet, heap: u64, effect: &str) -> String {
    let kind = words::kind_of_moves(game.game());
    format!("the value of heap {heap} of {kind} {} does not fit in 16 bits, so {effect}", game.label())
}

/// Settles games of one survey.
struct Settler<'a> {
    survey: &'a Survey,
    /// It has no directory, since a survey has too many games to look for a stored table of each.
    provider: Provider,
    scans: Option<&'a Path>,
    carry_on: &'a dyn Fn(f64) -> bool,
}

impl<'a> Settler<'a> {
    fn new(survey: &'a Survey, scans: Option<&'a Path>, carry_on: &'a dyn Fn(f64) -> bool) -> Settler<'a> {
        Settler { survey, provider: Provider::default(), scans, carry_on }
    }

    fn settle_group(&self, games: Range<u64>, batch: &mut Batch) -> Result<()> {
        let periods = self.quick_periods(games.clone());
        // Most groups hold neither an open game nor a new record. Without a branch, this takes vector instructions.
        let record = batch.findings.longest.map_or(0, |longest| longest.period.min(u32::MAX.into()) as u32);
        if !periods.is_empty() && periods.iter().fold(true, |all, period| all & (period.wrapping_sub(1) < record)) {
            return Ok(());
        }
        for (index, game) in games.enumerate() {
            let period = match periods.get(index) {
                Some(&period @ 1..) => Some(period.into()),
                _ => self.settle_game(game, batch)?.map(|found| found.period),
            };
            let longest = period.map(|period| Longest { period, game });
            batch.findings.add(Findings { unsettled: period.is_none().into(), longest });
        }
        Ok(())
    }

    /// The periods from the vector kernel, with 0 where it found none. They are empty if it cannot serve this survey.
    fn quick_periods(&self, games: Range<u64>) -> Vec<u32> {
        let survey = self.survey;
        if survey.needs_only_outcome_periods()
            && let Some(words) = survey.family.words(games)
        {
            return outcome_periods(survey.kernel(), &words, survey.up_to);
        }
        Vec::new()
    }

    /// Finds one game's period, and adds its row if the survey has one for each game.
    fn settle_game(&self, number: u64, batch: &mut Batch) -> Result<Option<Period>> {
        let moves = self.survey.game(number)?;
        let store = match self.scans {
            Some(scans) if moves.is_code() => Some(SnapshotStore::new(scans.join(number.to_string()), &moves)),
            _ => None,
        };
        let store = store.as_ref();
        let up_to = self.survey.limit_of(&moves);
        if self.survey.figures {
            let row = match self.row_with_figures(&moves, up_to, store) {
                Err(Error::Games(ValueOverflow { position })) => {
                    batch.warnings.push(overflow_warning(&moves, position, "its figures end before it"));
                    self.row_with_figures(&moves, position - 1, store)?
                }
                row => row?,
            };
            let period = row.as_ref().and_then(|row| row.period);
            batch.rows.extend(row);
            return Ok(period);
        }
        let period = match self.find_period(&moves, up_to, store) {
            Err(Error::Games(ValueOverflow { position })) => {
                batch.warnings.push(overflow_warning(&moves, position, "it is not settled"));
                None
            }
            period => period?,
        };
        if !self.survey.longest {
            batch.rows.push(SurveyRow::new(&moves, period));
        }
        Ok(period)
    }

    fn scan_settings<'b>(&self, store: Option<&'b SnapshotStore>) -> ScanSettings<'b> {
        ScanSettings { kernel: self.survey.kernel(), threads: 1, store, takes_dense_games: self.survey.figures }
    }

    fn find_period(&self, moves: &MoveSet, up_to: u64, store: Option<&SnapshotStore>) -> Result<Option<Period>> {
        let measure = self.survey.measure;
        self.provider
            .search_period(moves, measure, up_to, self.scan_settings(store), &mut |share| (self.carry_on)(share))
    }

    /// It is `None` if the game was interrupted.
    fn row_with_figures(
        &self,
        moves: &MoveSet,
        up_to: u64,
        store: Option<&SnapshotStore>,
    ) -> Result<Option<SurveyRow>> {
        let (period, figures) = if moves.is_code() {
            let settings = self.scan_settings(store);
            let reached =
                scan_within(&self.provider.context, moves, up_to, settings, &mut |share| (self.carry_on)(share))?;
            (reached.period, reached.figures.map(RowFigures::from))
        } else {
            // The search is short beside the table, so only the table counts as progress.
            let still_at_start = |_| (self.carry_on)(0.0);
            let searcher = Settler::new(self.survey, None, &still_at_start);
            let can_have_period = Measure::NimValues.proof_for(moves).is_ok();
            let period = match can_have_period.then(|| searcher.find_period(moves, up_to, None)) {
                // The search looks past `up_to`. The table fails too if the value lies within it.
                None | Some(Err(Error::Games(ValueOverflow { .. }))) => None,
                Some(period) => period?,
            };
            (period, RowFigures::of_set(&self.provider, moves, up_to, self.carry_on)?)
        };
        Ok(figures.map(|figures| SurveyRow { figures: Some(figures), ..SurveyRow::new(moves, period) }))
    }
}
