//! The rows of a survey, and their two forms: CSV and JSON Lines.

use std::io::{self, Read, Write};

use mexwave_games::{MoveSet, Period};
use serde::{Deserialize, Serialize};

use super::Survey;
use super::figures::RowFigures;
use crate::render::versioned;
use crate::report::scan::period_or_nulls;

const TAKE: &str = "take ";
const CODE: &str = "code ";

/// One game of a survey.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SurveyRow {
    /// Its moves or its code.
    pub game: String,
    /// Its period, if it is settled.
    #[serde(flatten, serialize_with = "period_or_nulls")]
    pub period: Option<Period>,
    /// In the row of the longest period, whether some game is not settled and could have a longer one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lower_bound: Option<bool>,
    /// Its figures, if they were asked for.
    #[serde(flatten)]
    pub figures: Option<RowFigures>,
    /// Only a CSV says so.
    #[serde(skip)]
    pub(super) is_code: bool,
}

/// A game with `take` or `code` before it. A spreadsheet would make a number or a date of `4.0`, `1,100` or `1-3` alone.
fn name_in_csv(game: &str, is_code: bool) -> String {
    [if is_code { CODE } else { TAKE }, game].concat()
}

fn has_its_kind(name: &str) -> bool {
    name.starts_with(TAKE) || name.starts_with(CODE)
}

/// Whether a CSV was begun by release 0.1.2 or earlier, which wrote the names of games bare.
pub(super) fn begins_with_a_bare_name(rows: impl Read) -> io::Result<bool> {
    let first = csv::Reader::from_reader(rows).into_records().next().transpose()?;
    Ok(first.is_some_and(|row| !has_its_kind(&row[0])))
}

/// Copies a CSV, and gives each bare name its kind.
pub(super) fn copy_with_full_names(rows: impl Read, out: impl Write) -> io::Result<()> {
    let mut reader = csv::Reader::from_reader(rows);
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(reader.headers()?)?;
    for row in reader.records() {
        let row = row?;
        let game = &row[0];
        let name =
            if has_its_kind(game) { game.to_owned() } else { name_in_csv(game, MoveSet::from_code(game).is_ok()) };
        writer.write_record([name.as_str()].into_iter().chain(row.iter().skip(1)))?;
    }
    writer.flush()
}

impl SurveyRow {
    pub(super) fn new(moves: &MoveSet, period: Option<Period>) -> SurveyRow {
        SurveyRow { game: moves.spelling(), period, lower_bound: None, figures: None, is_code: moves.is_code() }
    }

    /// The cells are in the order of [`Survey::header`].
    fn write_csv(&self, out: &mut csv::Writer<impl Write>) -> csv::Result<()> {
        let start = (
            name_in_csv(&self.game, self.is_code),
            self.period.map(|found| found.period),
            self.period.map(|found| found.preperiod),
        );
        match (&self.figures, self.lower_bound) {
            (Some(figures), _) => {
                let values = (figures.max_heap, figures.largest, figures.largest_first_at);
                let cold = (figures.cold_count, figures.last_cold);
                let rare = (figures.mask, figures.rare_count, figures.last_rare);
                out.serialize((start, values, cold, rare, &figures.digest))
            }
            (None, Some(lower_bound)) => out.serialize((start, lower_bound)),
            (None, None) => out.serialize(start),
        }
    }
}

impl Survey {
    /// What stands before its first row.
    pub(super) fn header(&self) -> &'static str {
        if self.json {
            ""
        } else if self.figures {
            "game,period,preperiod,max_heap,largest,largest_first_at,cold_count,last_cold,mask,rare_count,last_rare,digest\n"
        } else if self.longest {
            "game,period,preperiod,lower_bound\n"
        } else {
            "game,period,preperiod\n"
        }
    }

    /// Some rows, in the form that it asks for.
    pub(super) fn encode(&self, rows: &[SurveyRow]) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.json {
            for row in rows {
                serde_json::to_writer(&mut bytes, &versioned(row))?;
                bytes.push(b'\n');
            }
        } else {
            let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(&mut bytes);
            for row in rows {
                row.write_csv(&mut writer)?;
            }
            writer.flush()?;
        }
        Ok(bytes)
    }
}
