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

/// Copies a CSV that an earlier release began. It gives each bare name its kind, and each row any saltus that it lacks.
pub(super) fn copy_in_todays_form(survey: &Survey, rows: impl Read, out: impl Write) -> io::Result<()> {
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(rows);
    let mut writer = csv::Writer::from_writer(out);
    let columns = survey.columns();
    writer.write_record(&columns)?;
    for row in reader.records() {
        let mut row = row?;
        if row.len() < columns.len() {
            // That release settled no game that has a saltus.
            let is_settled = row.get(1).is_some_and(|period| !period.is_empty());
            row.push_field(if is_settled { "0" } else { "" });
        }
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

    /// The cells are in the order of [`Survey::columns`].
    fn write_csv(&self, with_saltus: bool, out: &mut csv::Writer<impl Write>) -> csv::Result<()> {
        let start = (
            name_in_csv(&self.game, self.is_code),
            self.period.map(|found| found.period),
            self.period.map(|found| found.preperiod),
        );
        // One cell, or none.
        let saltus = with_saltus.then(|| self.period.map(|found| found.saltus));
        let end = saltus.as_slice();
        match (&self.figures, self.lower_bound) {
            (Some(figures), _) => {
                let values = (figures.max_heap, figures.largest, figures.largest_first_at);
                let cold = (figures.cold_count, figures.last_cold);
                let rare = (figures.mask, figures.rare_count, figures.last_rare);
                out.serialize((start, values, cold, rare, &figures.digest, end))
            }
            (None, Some(lower_bound)) => out.serialize((start, lower_bound, end)),
            (None, None) => out.serialize((start, end)),
        }
    }

    fn write_json(&self, with_saltus: bool, out: impl Write) -> serde_json::Result<()> {
        #[derive(Serialize)]
        struct WithSaltus<'a> {
            #[serde(flatten)]
            row: &'a SurveyRow,
            saltus: Option<String>,
        }
        if !with_saltus {
            return serde_json::to_writer(out, &versioned(self));
        }
        let saltus = self.period.map(|found| found.saltus.to_string());
        serde_json::to_writer(out, &versioned(&WithSaltus { row: self, saltus }))
    }
}

impl Survey {
    /// The headings of its CSV.
    fn columns(&self) -> Vec<&'static str> {
        let mut columns = vec!["game", "period", "preperiod"];
        if self.figures {
            columns.extend(["max_heap", "largest", "largest_first_at", "cold_count", "last_cold"]);
            columns.extend(["mask", "rare_count", "last_rare", "digest"]);
        }
        if self.longest {
            columns.push("lower_bound");
        }
        if self.has_saltuses() {
            columns.push("saltus");
        }
        columns
    }

    /// What stands before its first row.
    pub(super) fn header(&self) -> String {
        if self.json { String::new() } else { self.columns().join(",") + "\n" }
    }

    /// Some rows, in the form that it asks for.
    pub(super) fn encode(&self, rows: &[SurveyRow]) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.json {
            for row in rows {
                row.write_json(self.has_saltuses(), &mut bytes)?;
                bytes.push(b'\n');
            }
        } else {
            let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(&mut bytes);
            for row in rows {
                row.write_csv(self.has_saltuses(), &mut writer)?;
            }
            writer.flush()?;
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_from_before_there_were_saltuses_get_their_cell() {
        let all_but = MoveSet::all_but(&MoveSet::from_moves([1]).unwrap()).unwrap();
        let rows = "game,period,preperiod\n1-3,4,0\n2-,,\ntake 3-,3,0,1\n";
        let mut copy = Vec::new();
        copy_in_todays_form(&Survey::of_games(vec![all_but]), rows.as_bytes(), &mut copy).unwrap();
        assert_eq!(copy, b"game,period,preperiod,saltus\ntake 1-3,4,0,0\ntake 2-,,,\ntake 3-,3,0,1\n");
    }
}
