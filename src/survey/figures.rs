//! The rows of a survey that have each game's figures.

use std::fmt::Write;

use mexwave_games::figures::{NimValues, ScanFigures};
use mexwave_games::{MAX_NIM_HEAP, Measure, MoveSet, Period, TableKind, TableSpec};
use serde::{Deserialize, Serialize};

use super::Survey;
use super::batch::{NOTHING_STORED, csv_quote};
use crate::render::versioned;
use crate::scan::Shelf;
use crate::scan_report::period_or_nulls;
use crate::values::Source;
use crate::{Error, Result};

const HEADER: &str =
    "game,period,preperiod,max_heap,largest,largest_first_at,cold_count,last_cold,mask,rare_count,last_rare,digest\n";

/// The figures of one game's nim-values. Only a code has a mask and rare heaps.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowFigures {
    /// The largest heap that they cover.
    pub max_heap: u64,
    /// The largest value.
    pub largest: u16,
    /// The first heap that has it.
    pub largest_first_at: u64,
    /// How many heaps have each value.
    pub histogram: Vec<u64>,
    /// How many heaps have the value 0.
    pub cold_count: u64,
    /// The largest of them.
    pub last_cold: u64,
    /// The mask that leaves the fewest rare heaps.
    pub mask: Option<u16>,
    /// The parity of the heaps for which rare and common swap, if any.
    pub mask_swaps_for: Option<String>,
    /// How many heaps are rare.
    pub rare_count: Option<u64>,
    /// The largest of them.
    pub last_rare: Option<u64>,
    /// The digest of a table of those heaps.
    pub digest: String,
}

impl From<ScanFigures> for RowFigures {
    fn from(figures: ScanFigures) -> RowFigures {
        let splitting = figures.splitting;
        RowFigures {
            max_heap: figures.max_heap,
            largest: figures.largest,
            largest_first_at: figures.largest_first_at,
            histogram: splitting.histogram,
            cold_count: splitting.cold_count,
            last_cold: splitting.last_cold,
            mask: Some(splitting.mask),
            mask_swaps_for: splitting.mask_swaps_for,
            rare_count: Some(splitting.rare_count),
            last_rare: splitting.last_rare,
            digest: figures.digest,
        }
    }
}

#[derive(Serialize)]
struct Row {
    game: String,
    #[serde(flatten, serialize_with = "period_or_nulls")]
    period: Option<Period>,
    #[serde(flatten)]
    figures: RowFigures,
}

impl Survey {
    /// The first line of its CSV.
    pub(super) fn header(&self) -> &'static str {
        if self.figures {
            HEADER
        } else if self.longest {
            "game,period,preperiod,lower_bound\n"
        } else {
            "game,period,preperiod\n"
        }
    }

    /// Adds a game's row, unless it is interrupted, and returns its period.
    pub(super) fn push_row_with_figures(
        &self,
        rows: &mut String,
        moves: &MoveSet,
        shelf: Option<&Shelf>,
        carry_on: &dyn Fn(f64) -> bool,
    ) -> Result<Option<Period>> {
        let (period, figures) = if moves.is_code() {
            let reached =
                NOTHING_STORED.scan_within(moves, self.up_to, self.place(shelf), &mut |share| carry_on(share))?;
            (reached.period, reached.figures.map(RowFigures::from))
        } else {
            let can_have_period = Measure::NimValues.proof_for(moves).is_ok();
            let period = if can_have_period { self.find_period(moves, None, &|_| carry_on(0.0))? } else { None };
            (period, self.figures_of_set(moves, carry_on)?)
        };
        let Some(figures) = figures else { return Ok(None) };
        let row = Row { game: moves.spelling(), period, figures };
        if self.json {
            *rows += &(serde_json::to_string(&versioned(&row)).map_err(Error::invalid)? + "\n");
        } else {
            push_csv(rows, &row);
        }
        Ok(period)
    }

    fn figures_of_set(&self, moves: &MoveSet, carry_on: &dyn Fn(f64) -> bool) -> Result<Option<RowFigures>> {
        let len = self.up_to.min(MAX_NIM_HEAP) + 1;
        let mut source = Source::open(&NOTHING_STORED, &TableSpec { kind: TableKind::Nim, moves: moves.clone() }, len)?;
        let share = source.share_of_work(len);
        let Some(table) = source.hold(len, &mut |len| carry_on(share(len)))? else { return Ok(None) };
        let NimValues { max_heap, largest, largest_first_at, .. } = NimValues::new(&table, len - 1)?;
        let values = &table.values()[..len as usize];
        let mut histogram = vec![0; usize::from(largest) + 1];
        values.iter().for_each(|&value| histogram[usize::from(value)] += 1);
        let digest = table.digest(len);
        table.inspect()?;
        Ok(digest.map(|digest| RowFigures {
            max_heap,
            largest,
            largest_first_at,
            cold_count: histogram[0],
            last_cold: values.iter().rposition(|&value| value == 0).unwrap_or(0) as u64,
            histogram,
            mask: None,
            mask_swaps_for: None,
            rare_count: None,
            last_rare: None,
            digest: digest.to_string(),
        }))
    }
}

fn push_csv(rows: &mut String, Row { game, period, figures }: &Row) {
    let quote = csv_quote(game);
    let numbers = [
        period.map(|found| found.period),
        period.map(|found| found.preperiod),
        Some(figures.max_heap),
        Some(figures.largest.into()),
        Some(figures.largest_first_at),
        Some(figures.cold_count),
        Some(figures.last_cold),
        figures.mask.map(u64::from),
        figures.rare_count,
        figures.last_rare,
    ];
    let cells = numbers.map(|number| number.map_or_else(String::new, |number| number.to_string())).join(",");
    // Writing to a string cannot fail.
    let _ = writeln!(rows, "{quote}{game}{quote},{cells},{}", figures.digest);
}
