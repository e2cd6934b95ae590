//! The answers of a job or a scan without the rest of its report, as `verify` prints them.

use mexwave_games::Period;
use serde_json::{Map, Value, json};

use super::words;
use crate::{Report, ScanReport};

/// One answer.
pub struct Answer {
    /// In the words of the text report of every release.
    pub text: String,
    /// Its most telling number, which every form of a report shows.
    pub number: String,
}

fn answer(text: String, number: impl ToString) -> Answer {
    Answer { text, number: number.to_string() }
}

fn digest(digest: &str) -> Answer {
    answer(format!("digest {digest}"), digest)
}

fn period(found: Option<Period>) -> Option<Answer> {
    found.map(|found| answer(words::period(found), found.period))
}

/// The answers of a job, in groups that each have a heading.
pub fn of_job(report: &Report) -> Vec<(String, Vec<Answer>)> {
    let mut groups = Vec::new();
    if let Some(flip) = &report.flip {
        groups.push(("Flipping Game".to_owned(), vec![answer(words::winning_moves(flip), flip.winning_move_count)]));
    }
    if let Some(stones) = &report.stones {
        let mut answers = vec![
            answer(format!("heap {}: {}", stones.max_heap, words::winner(stones)), stones.max_heap),
            answer(words::cold_heaps(stones.cold_count, stones.last_cold), stones.cold_count),
        ];
        answers.extend(period(stones.period));
        groups.push((stones.game().name().to_owned(), answers));
    }
    if let Some(nim) = &report.nim_values {
        let mut answers = vec![
            answer(words::last_value(nim), nim.max_heap),
            answer(words::largest_value(nim.largest, nim.largest_first_at), nim.largest_first_at),
        ];
        answers.extend(period(nim.period));
        groups.push(("Nim-values".to_owned(), answers));
    }
    groups.extend(report.tables.iter().map(|table| (table.name.clone(), vec![digest(&table.digest)])));
    groups
}

/// The same for a scan.
pub fn of_scan(report: &ScanReport) -> Vec<(String, Vec<Answer>)> {
    let figures = &report.figures;
    let splitting = &figures.splitting;
    let mut answers = vec![
        answer(words::largest_value(figures.largest, figures.largest_first_at), figures.largest_first_at),
        answer(words::cold_heaps(splitting.cold_count, splitting.last_cold), splitting.cold_count),
        answer(words::sparse_space(splitting), splitting.rare_count),
    ];
    answers.extend(period(report.period));
    answers.push(digest(&figures.digest));
    vec![(format!("Heaps 0 to {}", figures.max_heap), answers)]
}

/// Those of these keys that an object has, with their values.
fn pick(object: &Value, keys: &[&str]) -> Value {
    let picked = keys.iter().filter_map(|&key| Some((key.to_owned(), object.get(key)?.clone())));
    Value::Object(picked.collect())
}

/// A job's answers, under the keys that its report has them at.
pub fn job_json(report: &Report) -> Value {
    let whole = json!(report);
    let games: [(&str, &[&str]); 3] = [
        ("flip", &["width", "height", "winning_move_count", "first_player_wins", "board_value"]),
        ("stones", &["max_heap", "first_player_wins", "cold_count", "last_cold", "period", "preperiod"]),
        ("nim_values", &["max_heap", "last_value", "largest", "largest_first_at", "period", "preperiod"]),
    ];
    let mut answers = Map::new();
    for (game, keys) in games {
        answers.extend(whole.get(game).map(|figures| (game.to_owned(), pick(figures, keys))));
    }
    let tables = report.tables.iter().map(|table| pick(&json!(table), &["name", "entries", "digest"]));
    answers.insert("tables".to_owned(), tables.collect());
    Value::Object(answers)
}

/// The same for a scan.
pub fn scan_json(report: &ScanReport) -> Value {
    let keys = [
        "max_heap",
        "unfinished_to",
        "largest",
        "largest_first_at",
        "cold_count",
        "last_cold",
        "mask",
        "rare_count",
        "last_rare",
        "period",
        "preperiod",
        "digest",
    ];
    pick(&json!(report), &keys)
}
