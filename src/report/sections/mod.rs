//! What a report says, and in which order. Each section is worded once here, for the text and for the page.

mod board;
mod checking;
mod computing;
mod heaps;
mod live;
mod rules;
mod scan;

use mexwave_games::{Measure, Period};

use super::any::AnyReport;
use super::document::Document;
use super::job::Report;
use heaps::Explained;
#[cfg(feature = "cli")]
pub use live::live_document;
pub use rules::Rules;

/// How many items of a long list are shown.
#[derive(Clone, Copy)]
pub struct Limits {
    factors: usize,
    heaps: usize,
}

impl Limits {
    pub const TEXT: Limits = Limits { factors: 6, heaps: 16 };
    pub const PAGE: Limits = Limits { factors: 16, heaps: 32 };
}

pub fn document(report: &AnyReport, limits: Limits) -> Document {
    match report {
        AnyReport::Job(report) => job_document(report, limits),
        AnyReport::Scan(report) => scan::document(report, limits),
    }
}

/// What the reader must know before the answers.
pub fn warning(report: &AnyReport) -> Option<String> {
    match report {
        AnyReport::Job(report) => checking::job_warning(report),
        AnyReport::Scan(report) => checking::scan_warning(report),
    }
}

fn job_document(report: &Report, limits: Limits) -> Document {
    let mut cards = Vec::from_iter(period_of(report).map(|(found, of)| heaps::period_card(found, of)));
    let mut answers = Vec::new();
    let mut details = Vec::new();
    // Nothing is counted on a board that is lost.
    let counted = report.flip.as_ref().filter(|flip| !flip.count_shards.is_empty());

    if let Some(flip) = &report.flip {
        cards.push(board::card(flip));
        answers.push(board::answer(flip));
    }
    if let Some(flip) = counted {
        details.push(board::factors(flip, limits));
    }
    if let Some(stones) = &report.stones {
        cards.push(heaps::stones_card(stones));
        answers.push(heaps::stones_answer(stones));
        details.push(heaps::stones_table(stones, report));
    }
    if let Some(nim) = &report.nim_values {
        let explained = Explained { game: report.stones.is_some(), nim_value: report.flip.is_some() };
        cards.push(heaps::nim_card(nim));
        answers.push(heaps::nim_answer(nim, explained));
        details.push(heaps::nim_table(nim, limits));
    }
    if let Some(flip) = counted {
        details.push(board::merge(flip));
    }
    details.push(computing::tables(report));
    details.push(computing::workers(&report.run));
    details.push(checking::of_job(report));
    details.push(computing::reproduce(&report.run.version, &report.run.command));
    Document {
        heading: heading(report),
        title: report.job.clone(),
        badge: checking::badge(report.checking.level),
        warning: checking::job_warning(report),
        cards,
        answers,
        details,
        is_live: false,
    }
}

/// The period of a job's nim-values, or else of its outcomes, if one is proved.
fn period_of(report: &Report) -> Option<(Period, Measure)> {
    let of_values = report.nim_values.as_ref().and_then(|nim| Some((nim.period?, Measure::NimValues)));
    of_values.or_else(|| Some((report.stones.as_ref()?.period?, Measure::Outcomes)))
}

/// The names of a job's games.
fn heading(report: &Report) -> String {
    let of_stones = report.stones.as_ref().map(|stones| Rules::of_label(stones.game(), &stones.take_set));
    let of_values = report.nim_values.as_ref().map(|nim| Rules::of_label(nim.game(), &nim.take_set));
    let heap_game = of_values.or(of_stones).map(|rules| heaps::heading(&rules, period_of(report)));
    let board = report.flip.as_ref().map(|_| "The Flipping Game".to_owned());
    Vec::from_iter(board.into_iter().chain(heap_game)).join(" and ")
}
