//! The sections of a scan's report.

use mexwave_games::Measure;
use mexwave_text::duration;

use super::heaps::{self, Explained};
use super::rules::Rules;
use super::{Limits, checking, computing};
use crate::report::document::{Block, Card, Document, Picture, Section};
use crate::report::scan::ScanReport;
use crate::report::{terms, words};

pub fn document(report: &ScanReport, limits: Limits) -> Document {
    let code = &report.figures.game;
    let rules = Rules::of_code(code);
    let run = &report.run;
    let kernels = run.kernels.join(" and ");
    let time = duration(run.seconds);
    let computed = format!("Computed in {time}, with the {kernels} kernel (the processor instructions that it used)");
    Document {
        heading: heaps::heading(&rules, report.period.map(|found| (found, Measure::NimValues))),
        title: format!("scan --code {code}"),
        badge: checking::badge(report.checking.level),
        warning: checking::scan_warning(report),
        cards: cards(report, &rules),
        answers: vec![answer(report, &rules)],
        details: vec![
            values(report, limits),
            Section::new("computed", computed),
            checking::of_scan(report),
            computing::reproduce(&run.version, &run.command),
        ],
        is_live: false,
    }
}

fn cards(report: &ScanReport, rules: &Rules) -> Vec<Card> {
    let figures = &report.figures;
    let mut cards = vec![
        Card { title: "Scan", figure: format!("heaps 0 to {}", figures.max_heap), note: rules.moves() },
        Card {
            title: "Nim-values",
            figure: format!("largest = {}", figures.largest),
            note: format!("first at heap {}", figures.largest_first_at),
        },
    ];
    if let Some(found) = report.period {
        cards.insert(0, heaps::period_card(found, Measure::NimValues));
    }
    cards
}

fn answer(report: &ScanReport, rules: &Rules) -> Section {
    let figures = &report.figures;
    let heaps = format!("every heap from 0 to {}, {}", figures.max_heap, rules.moves());
    let mut section = Section::new("scan", "Scan (which keeps no table)").about(heaps);
    section.paragraph(rules.in_words());
    let points = figures.splitting.sample.clone();
    section.picture(Picture::Scatter { points, max_heap: figures.max_heap, largest: figures.largest });
    section.line(words::largest_value(figures.largest, figures.largest_first_at));
    section.term(terms::NIM_VALUE);
    match report.period {
        Some(found) => {
            section.line(words::period(found));
            section.paragraph(rules.proof(figures.max_heap, Measure::NimValues, found) + " The scan ended there.");
        }
        None => section.paragraph("These heaps prove no period."),
    }
    heaps::add_cold_and_rare(&mut section, &figures.splitting, Explained { game: false, nim_value: true });
    // Heap 0 has no place on a logarithmic axis.
    let records = figures.splitting.records.iter().skip(1).map(|&(heap, value)| (heap, value.into())).collect();
    heaps::add_records(&mut section, records, None);
    section.picture(Picture::Histogram(figures.splitting.histogram.clone()));
    section
}

fn values(report: &ScanReport, limits: Limits) -> Section {
    let figures = &report.figures;
    let mut section = Section::new("nim-values", "Nim-values");
    heaps::add_distribution(&mut section, &figures.splitting, limits);
    section.add(Block::Digest { of: None, digest: figures.digest.clone(), prefixes: figures.prefixes.clone() });
    section.term(terms::DIGEST);
    section.term(terms::PREFIXES);
    section
}
