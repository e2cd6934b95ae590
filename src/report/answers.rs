//! The answers of a job or a scan without the rest of its report, as `verify` prints them.

use mexwave_games::Period;
use serde_json::{Map, Value, json};

use super::any::AnyReport;
use super::job::Report;
use super::scan::ScanReport;
use super::words;

/// The answers about one game or table.
pub struct Group {
    pub heading: String,
    pub answers: Vec<Answer>,
}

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

/// The answers, for a reader.
pub fn in_words(report: &AnyReport) -> Vec<Group> {
    match report {
        AnyReport::Job(report) => of_job(report),
        AnyReport::Scan(report) => vec![of_scan(report)],
    }
}

/// The answers, under the keys that the report's JSON has them at.
pub fn as_json(report: &AnyReport) -> Value {
    match report {
        AnyReport::Job(report) => job_json(report),
        AnyReport::Scan(report) => scan_json(report),
    }
}

fn of_job(report: &Report) -> Vec<Group> {
    let mut groups = Vec::new();
    if let Some(flip) = &report.flip {
        let answers = vec![answer(words::winning_moves(flip), flip.winning_move_count)];
        groups.push(Group { heading: "Flipping Game".to_owned(), answers });
    }
    if let Some(stones) = &report.stones {
        let mut answers = vec![
            answer(words::last_heap(stones), stones.max_heap),
            answer(words::cold_heaps(stones.cold_count, stones.last_cold), stones.cold_count),
        ];
        answers.extend(period(stones.period));
        groups.push(Group { heading: stones.game().name().to_owned(), answers });
    }
    if let Some(nim) = &report.nim_values {
        let mut answers = vec![
            answer(words::last_value(nim), nim.max_heap),
            answer(words::largest_value(nim.largest, nim.largest_first_at), nim.largest_first_at),
        ];
        answers.extend(period(nim.period));
        groups.push(Group { heading: "Nim-values".to_owned(), answers });
    }
    for table in &report.tables {
        groups.push(Group { heading: table.name.clone(), answers: vec![digest(&table.digest)] });
    }
    groups
}

fn of_scan(report: &ScanReport) -> Group {
    let figures = &report.figures;
    let splitting = &figures.splitting;
    let mut answers = vec![
        answer(words::largest_value(figures.largest, figures.largest_first_at), figures.largest_first_at),
        answer(words::cold_heaps(splitting.cold_count, splitting.last_cold), splitting.cold_count),
        answer(words::sparse_space(splitting), splitting.rare_count),
    ];
    answers.extend(period(report.period));
    answers.push(digest(&figures.digest));
    Group { heading: format!("Heaps 0 to {}", figures.max_heap), answers }
}

/// Those of these keys that an object has, with their values.
fn pick(object: &Value, keys: &[&str]) -> Value {
    let picked = keys.iter().filter_map(|&key| Some((key.to_owned(), object.get(key)?.clone())));
    Value::Object(picked.collect())
}

fn job_json(report: &Report) -> Value {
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

fn scan_json(report: &ScanReport) -> Value {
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
