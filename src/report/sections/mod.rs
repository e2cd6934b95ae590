//! What a report says, and in which order. Each section is worded once here, for the text and for the page.

mod board;
mod checking;
mod computing;
mod heaps;
mod live;
mod rules;
mod scan;

use super::any::AnyReport;
use super::document::Document;
use super::job::Report;
use heaps::Explained;
#[cfg(feature = "cli")]
pub use live::live_document;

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

fn job_document(report: &Report, limits: Limits) -> Document {
    let mut cards = Vec::new();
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
        title: report.job.clone(),
        badge: checking::badge(report.checking.level),
        warning: checking::job_warning(report),
        cards,
        answers,
        details,
        is_live: false,
    }
}
